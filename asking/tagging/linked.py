"""A name in records that have no column for it: a field among incidents is the locations that are linked to it."""

from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache

from asking.tagging.directory import Directory
from asking.tagging.entries import EXACT, PART, SHORT, domain_of
from asking.tagging.mentions import Match, Mention, is_also_a_word, words_for
from asking.tagging.tags import Sense, Tag
from asking.tagging.words import lexicon
from asking.tokens import VOCABULARY, Token
from core.formats import Lang
from core.phrases import Phrases
from domains.catalog import SUBJECTS, Entity, Field, Shape, Subject
from domains.keys import name_key
from domains.names import naming, short_name

say = Phrases(VOCABULARY / "links.toml")

LINKED_WEIGHT = 0.1  # the name says next to nothing about which records are meant
_NOT_LINKED = PART - 1  # any other reading of the words comes first
_NAMES_IN_A_NOTE = 8
# What each may hold, the nearest first.
_HOLDS = {
    Entity.AREA: (Entity.LOCATION,),
    Entity.FIELD: (Entity.LOCATION, Entity.ASSET),
    Entity.WELL: (Entity.LOCATION, Entity.TAG, Entity.ASSET),
    Entity.RIG: (Entity.LOCATION, Entity.ASSET),
    Entity.LOCATION: (Entity.ASSET,),
    Entity.ASSET: (Entity.TAG,),
}


def field_linked_to(entity: Entity, subject: Subject) -> Field | None:
    """The field through which a subject that has none for this entity reaches it."""
    held = (subject.field_for(other) for other in _HOLDS.get(entity, ()))
    return None if subject.field_for(entity) else next(filter(None, held), None)


def linked_tags(
    mention: Mention, tokens: list[Token], subjects: list[Subject], known: Directory, may_name_wells: bool
) -> Iterator[Tag]:
    if mention.entity not in _HOLDS or (mention.closeness == PART and not _is_a_telling_part(mention, tokens)):
        return
    assert mention.entity
    is_a_word = mention.entity != Entity.WELL and is_also_a_word(mention, tokens, is_a_name=True)
    for subject in subjects:
        if field := field_linked_to(mention.entity, subject):
            field, match = _match(mention, subject, field, known)
            if not may_name_wells:
                match = replace(match, wells=())
            if match.values or not is_a_word:
                sense = Sense(
                    "value", replace(match, is_also_a_word=is_a_word), subject.name, field.name, LINKED_WEIGHT
                )
                yield from (Tag(start, end, sense) for start, end in with_labels(mention, tokens))


def carried(entity: Entity, names: list[str], subject: Subject, known: Directory) -> tuple[str, tuple[str, ...]] | None:
    """For a follow-up: the field and the values that stand for the last question's names, where that is no guess."""
    if entity == Entity.TAG and (asset := subject.field_for(Entity.ASSET)):
        field, values = asset, known.linked(Entity.ASSET, entity, names)
    elif (held := field_linked_to(entity, subject)) and held.entity and not subject.field_for(Entity.AREA):
        field, values = held, known.linked(held.entity, entity, names)
    else:
        return None
    return (field.name, tuple(values)) if values else None


def note_on(match: Match, typed: str, lang: Lang) -> str:
    """For the answer, where the link is more than the question said."""
    more = len(match.values) - _NAMES_IN_A_NOTE
    meant = ", ".join(match.values[:_NAMES_IN_A_NOTE]) + (f" +{more}" if more > 0 else "")
    return say(lang, match.taken_as, typed=typed, meant=meant)


def _is_a_telling_part(mention: Mention, tokens: list[Token]) -> bool:
    """People call a rig or a site by one word of its name."""
    is_own = any(token.text not in lexicon().known for token in tokens[mention.start : mention.end])
    return mention.entity in (Entity.RIG, Entity.LOCATION) and len(mention.values) == 1 and is_own


def _match(mention: Mention, subject: Subject, field: Field, known: Directory) -> tuple[Field, Match]:
    entity, names = mention.entity, mention.values
    assert entity and field.entity
    is_unclear = len(names) > 1 and not mention.is_range
    values = tuple(known.linked(field.entity, entity, names))
    match = Match(values, min(mention.closeness, SHORT), means_all=not is_unclear, through=entity)
    if entity == Entity.WELL:
        # Written with its underscore, WELL_D01 is the well and not the location "Well D01".
        closeness = EXACT + 1 if "_" in mention.typed else SHORT
        is_safe = values or not _resembles_another(names, known.as_one_text(domain_of(subject, field)))
        return field, replace(match, closeness=closeness, wells=names if is_safe else ())
    if subject.shape == Shape.SAMPLED:
        return field, match
    if (area := subject.field_for(Entity.AREA)) and (entity == Entity.FIELD or not values) and len(names) == 1:
        areas = _areas_of(entity, names[0], known.values(domain_of(subject, area)), known)
        if areas:
            return _in_areas(match, (entity, names[0]), areas, subject, known)
    if subject.is_own and field.entity == Entity.ASSET and not values and len(names) == 1:
        values = _assets_in_the_area(entity, names[0], known)
        match = replace(match, values=values)
    return field, replace(match, taken_as="taken_as_linked") if values else replace(match, closeness=_NOT_LINKED)


def _assets_in_the_area(entity: Entity, name: str, known: Directory) -> tuple[str, ...]:
    """Those that shipped records put in a place's area, as work orders put the tanks at the terminal."""
    found: set[str] = set()
    for subject in SUBJECTS.declared.values():
        if (area := subject.field_for(Entity.AREA)) and subject.field_for(Entity.ASSET):
            areas = set(_areas_of(entity, name, known.values(domain_of(subject, area)), known))
            found.update(asset for asset, its in known.areas_by_asset(subject).items() if its <= areas)
    return tuple(sorted(found))


@lru_cache(maxsize=4)  # each subject that has assets asks
def _resembles_another(wells: tuple[str, ...], written: str) -> bool:
    """With nothing linked, a well is looked for by its name. That must find nothing, not F-11 for F-1."""
    return any(short_name(well).casefold() in written for well in wells)


def _areas_of(entity: Entity, name: str, recorded: list[str], known: Directory) -> list[str]:
    """The recorded areas that are this field's and no other's, or this site's and no other's."""
    if entity == Entity.FIELD:
        keys = set(map(name_key, known.areas_only_of(name)))
        return [area for area in recorded if name_key(area) in keys]
    if entity != Entity.LOCATION or not _sites([name], known):
        return []
    if fields := known.linked(Entity.FIELD, entity, [name]):
        sites = _sites(known.linked(entity, Entity.FIELD, fields), known)
        return _areas_of(Entity.FIELD, fields[0], recorded, known) if sites == [name] and len(fields) == 1 else []
    return [area for area in recorded if naming(area, [name]) and naming(area, known.names(entity)) == [name]]


def _sites(locations: list[str], known: Directory) -> list[str]:
    """The stations and platforms, rather than wells' pads and rigs."""
    places = known.places_by_name(Entity.LOCATION, locations)
    return [name for name in locations if not any(kind in (Entity.WELL, Entity.RIG) for kind, _ in places[name])]


def _in_areas(
    match: Match, place: tuple[Entity, str], areas: list[str], subject: Subject, known: Directory
) -> tuple[Field, Match]:
    """The rows of these areas, unless an asset's own link says otherwise."""
    area, asset = subject.field_for(Entity.AREA), subject.field_for(Entity.ASSET)
    assert area and asset
    recorded = known.areas_by_asset(subject)
    inside = {name for name, its in recorded.items() if not its.isdisjoint(areas)}
    own = {place, *known.places_by_name(place[0], [place[1]])[place[1]]}
    places = known.places_by_name(Entity.ASSET, inside)
    sites = set(_sites(list({name for its in places.values() for kind, name in its if kind == place[0]}), known))

    def is_elsewhere(name: str) -> bool:
        return any(kind == Entity.FIELD or (kind == place[0] and other in sites) for kind, other in places[name] - own)

    elsewhere = set(filter(is_elsewhere, inside))
    outside = {name for name in match.values if not recorded.get(name, set()) <= set(areas)}
    if not (elsewhere or outside):
        return area, replace(match, values=tuple(areas), taken_as="taken_as_area")
    assets = tuple(sorted((inside - elsewhere) | set(match.values)))
    return asset, replace(match, values=assets, taken_as="taken_as_linked_or_in_area")


def with_labels(mention: Mention, tokens: list[Token]) -> Iterator[tuple[int, int]]:
    """The name, and the name with its label: "the Merak field", "lapangan Merak", "pump P-3"."""
    yield mention.start, mention.end
    if mention.entity == Entity.WELL:
        return
    labels = {
        word.casefold()
        for subject in SUBJECTS.values()
        if mention.entity and (field := subject.field_for(mention.entity))
        for word in (subject.label("en", field.name), subject.label("id", field.name))
    }
    labels |= set(words_for("equipment")) if mention.entity == Entity.ASSET else set()
    if mention.start and tokens[mention.start - 1].text in labels:
        yield mention.start - 1, mention.end
    if mention.end < len(tokens) and tokens[mention.end].text in labels:
        yield mention.start, mention.end + 1
