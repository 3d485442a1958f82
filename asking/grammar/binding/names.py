"""Settling which of the company's values a mention means, or that it is unclear."""

from asking import site
from asking.completion import near_names
from asking.grammar.frames import Unclear
from asking.grammar.reading import Reading, Span
from asking.tagging.entries import PART
from asking.tagging.linked import note_on
from asking.tagging.mentions import Match
from asking.tagging.tags import Sense
from asking.tokens import chunks, say
from domains.catalog import SUBJECTS, Entity, Field, Kind
from domains.query import Filter, Query

_MAX_CHOICES_TRIED = 40
_NEAR_NAMES_OFFERED = 5
_FAR_COMMONER = 3  # times


def values_meant(reading: Reading, span: Span, sense: Sense) -> tuple[str, ...]:
    match: Match = sense.value
    field, typed = reading.subject.by_name[sense.field], reading.tagged.typed(span.start, span.end)
    if match.through == Entity.TAG and _has_an_owner(reading, span):
        return ()  # these words have narrowed the well's or the asset's tags already
    values = _with_rows(reading, field, match.values) if _is_one_of_several(field, match) else match.values
    if doubt := _doubt(reading, span, field, match, values):
        reading.doubts.append(doubt)
    elif len(values) > 1 and (match.through or match.closeness == PART):
        reading.frame.pooled.append(field.name)
    reading.frame.wells += match.wells or (values if field.entity == Entity.WELL else ())
    was_corrected = any(i in reading.tagged.corrected for i in range(span.start, span.end))
    if match.taken_as:
        reading.notes.append(note_on(match, typed, reading.tagged.lang))
    elif values and (was_corrected or len(values) < len(match.values)):
        reading.notes.append(say(reading.tagged.lang, "read_as", typed=typed, meant=", ".join(values)))
    return values


def near_name(reading: Reading) -> Unclear | None:
    """Where a code is all that is unknown and a stored name is nearly the same, that name is offered: A12 for A13."""
    tagged = reading.tagged
    unknown = [(a, b) for a, b in chunks(tagged.tokens) if any(a <= span.start < b for span in reading.leftovers)]
    if len(unknown) != 1 or any(t.sense.kind == "value" and (t.start, t.end) == unknown[0] for t in tagged.tags):
        return None
    entity, names = near_names(typed := tagged.typed(*unknown[0]), reading.caller.user)
    subject = next((each for each in SUBJECTS.values() if entity and each.field_for(entity)), None)
    if not (subject and entity):
        return None
    what = subject.label(tagged.lang, subject.name_of(entity))
    return Unclear("unknown_name", unknown[0], tuple(names[:_NEAR_NAMES_OFFERED]), text=typed, what=what)


def _has_an_owner(reading: Reading, span: Span) -> bool:
    senses = (other.get("value") for other in reading.spans if other is not span)
    return any(sense and sense.value.through in (Entity.WELL, Entity.ASSET) for sense in senses)


def _is_one_of_several(field: Field, match: Match) -> bool:
    """A part of several vendors' names means one of them, but "pumps" means every asset that is called so."""
    is_a_kind = field.entity == Entity.ASSET and match.closeness == PART
    return field.kind == Kind.NAME and len(match.values) > 1 and not (match.means_all or is_a_kind)


def _with_rows(reading: Reading, field: Field, values: tuple[str, ...]) -> tuple[str, ...]:
    def has_rows(value: str) -> bool:
        return site.exists(_query(reading, Filter(field=field.name, values=[value])), reading.caller)

    return (tuple(filter(has_rows, values)) if len(values) <= _MAX_CHOICES_TRIED else ()) or values


def _doubt(reading: Reading, span: Span, field: Field, match: Match, values: tuple[str, ...]) -> Unclear | None:
    lang, stretch = reading.tagged.lang, (span.start, span.end)
    typed, what = reading.tagged.typed(*stretch), reading.subject.label(lang, field.name)
    if len(match.wells) > 1 and not match.means_all:
        return Unclear("ambiguous", stretch, match.wells, text=typed, what=what)
    if not values and match.through == Entity.TAG:
        return Unclear("not_understood", stretch, words=f"“{typed}”", subject=reading.subject.label(lang))
    if not values and (match.wells or field.entity == Entity.TAG):
        return Unclear("none_for_well", what=what, well=match.wells[0] if match.wells else typed)
    if not values:
        return Unclear("nothing_linked", what=what, text=typed, subject=reading.subject.label(lang))
    if len(values) > 1 and _is_one_of_several(field, match):
        return Unclear("ambiguous", stretch, values, text=typed, what=what)
    if match.closeness == PART and _is_commoner_in_texts(reading, field, values, typed):
        return Unclear("only_a_part", stretch, values, text=typed, what=what)
    return None


def _is_commoner_in_texts(reading: Reading, field: Field, values: tuple[str, ...], word: str) -> bool:
    """In a register of pipeline incidents, "pipeline" hardly means the one rare cause that has the word."""
    text = next((f.name for f in reading.subject.fields if f.kind == Kind.TEXT), None)
    is_a_kind = field.kind == Kind.CATEGORY or field.entity == Entity.ASSET
    if not text or not is_a_kind or len(reading.subject.key) > 1 or " " in word or not reading.is_recorded(text):
        return False
    in_texts, in_field = (
        site.count(_query(reading, condition), reading.caller)
        for condition in (Filter(field=text, op="contains", values=[word]), Filter(field=field.name, values=[*values]))
    )
    return in_texts > _FAR_COMMONER * in_field


def _query(reading: Reading, condition: Filter) -> Query:
    return Query(subject=reading.subject.name, filters=[condition])
