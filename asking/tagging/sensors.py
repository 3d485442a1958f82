"""A sensor by its well or asset, and by the words of its name, description or unit: "vibration on K-101"."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache
from itertools import product

from asking.tagging.directory import Directory, Sensor
from asking.tagging.entries import SHORT, stems, synonyms
from asking.tagging.mentions import Match, is_plain, words_for
from asking.tagging.tags import Tag
from asking.tagging.words import CLEAR, lexicon
from asking.tokens import Token, vocabulary
from domains.catalog import SUBJECTS, Entity, Purpose, split_words

Phrase = tuple[str, ...]  # as stems
_LONGEST_DESCRIPTION = 5  # words


@dataclass(frozen=True)
class Traits:
    phrases: set[Phrase]  # all that is true of a sensor
    heads: set[Phrase]  # those that say what it measures: its pressure, but not its discharge


@dataclass(frozen=True)
class Description:
    start: int
    end: int
    fitting: frozenset[str]  # the tags of which it is true
    has_a_head: bool


def narrowed(tags: list[Tag], tokens: list[Token], known: Directory) -> list[Tag]:
    """Leave each well or asset only the sensors that the question describes, and tag the words that do."""
    tags = [tag for tag in tags if not _is_a_wells_output(tag, tags, tokens)]
    owners = [tag for tag in tags if _owns_sensors(tag)]
    if not owners or not known.sensors:
        return [*tags, *_misfits(tags, tokens, known)]
    traits = {name: _traits_of(known.sensors[name]) for tag in owners for name in tag.sense.value.values}
    groups = _grouped(_descriptions(tokens, owners, traits), tokens)
    if not groups:
        return tags
    ends = sorted({tag.end for tag in owners if not any(o.start <= tag.start and tag.end < o.end for o in owners)})
    found = [tag for tag in tags if not _owns_sensors(tag) and not _is_a_part_of_a_tags_name(tag)]
    for owner in owners:
        # "The pressure of A and the temperature of B" are two sensors, not four.
        place = next(n for n, end in enumerate(ends) if end >= owner.end)
        found += _described(owner, [groups[place]] if len(groups) == len(ends) else groups, tokens)
    return _united(found)


def _is_a_wells_output(tag: Tag, tags: list[Tag], tokens: list[Token]) -> bool:
    """ "Oil K-2", typed as two words, is that well's production even where a sensor is called OIL_K2."""
    word, at = tokens[tag.start], tag.start + 1
    if _entity_of(tag) != Entity.TAG or at == tag.end or tokens[at].glued:
        return False
    senses = [each.sense for each in lexicon().tags([word]) if each.sense.field]
    outputs = [sense for sense in senses if SUBJECTS[sense.subject].purpose == Purpose.OUTPUT]
    is_of_a_well = any((t.start, t.end) == (at, tag.end) and _entity_of(t) == Entity.WELL for t in tags)
    return is_of_a_well and any(sense.field in SUBJECTS[sense.subject].summary for sense in outputs)


def _misfits(tags: list[Tag], tokens: list[Token], known: Directory) -> Iterator[Tag]:
    """The "temperature" of a tag that is kept in psi describes no sensor, and must not pass as idle."""
    named = [tag for tag in tags if _entity_of(tag) == Entity.TAG and not _is_a_part_of_a_tags_name(tag)]
    sensors = [known.sensors[name] for tag in named for name in tag.sense.value.values if name in known.sensors]
    units = {unit for _words, _with_unit, its in _measures() for unit in its}
    if not sensors or any(sensor.unit.casefold() not in units for sensor in sensors):
        return
    loose = set.intersection(*(_also_called(sensor.unit) for sensor in sensors))
    for part in _descriptions(tokens, named, {sensor.name: _traits_of(sensor) for sensor in sensors}):
        kinds = {tag.sense.kind for tag in lexicon().tags(tokens[part.start : part.end])}
        is_a_measure = any(kind.startswith("measures_") and kind not in loose for kind in kinds)
        for tag in named if is_a_measure and not part.fitting else ():
            yield Tag(part.start, part.end, replace(tag.sense, value=Match((), SHORT, through=Entity.TAG), weight=0))


def _also_called(unit: str) -> set[str]:
    measures = vocabulary("sensors")["measures"].values()
    own = (measure for measure in measures if unit.casefold() in split_words(measure.get("units", "").casefold()))
    return {cue for measure in own for cue in split_words(measure.get("also_called", ""))}


def _entity_of(tag: Tag) -> Entity | None:
    return SUBJECTS[tag.sense.subject].entity_of(tag.sense.field)


def _owns_sensors(tag: Tag) -> bool:
    return tag.sense.value.through is not None and _entity_of(tag) == Entity.TAG


def _is_a_part_of_a_tags_name(tag: Tag) -> bool:
    return _entity_of(tag) == Entity.TAG and tag.sense.value.closeness < SHORT


def _described(owner: Tag, groups: list[list[Description]], tokens: list[Token]) -> Iterator[Tag]:
    match: Match = owner.sense.value
    each = [set(match.values).intersection(*(part.fitting for part in group)) for group in groups]
    values = tuple(sorted(set().union(*each))) if all(each) else ()
    most = max(len(match.wells), 1)
    match = replace(match, values=values, means_all=match.means_all and all(len(one) <= most for one in each))
    if not values and not SUBJECTS[owner.sense.subject].is_series:
        match = replace(match, wells=())  # or its list of tags would be searched for the well's name
    yield replace(owner, sense=replace(owner.sense, value=match))
    for part in (part for group in groups for part in group):
        is_in_doubt = match.through != Entity.ASSET and _is_of_other_records(tokens[part.start : part.end])
        weight = 0 if is_in_doubt else CLEAR
        described = Match(values, SHORT, means_all=True, through=Entity.TAG)
        yield Tag(part.start, part.end, replace(owner.sense, value=described, weight=weight))


def _united(found: list[Tag]) -> list[Tag]:
    """Words that describe a sensor on each of two wells get one tag, with both."""
    united: dict[tuple[int, int, str], Tag] = {}
    for tag in (tag for tag in found if tag.sense.value.through == Entity.TAG):
        other = united.get(key := (tag.start, tag.end, tag.sense.subject), tag)
        values = tuple(sorted({*tag.sense.value.values, *other.sense.value.values}))
        united[key] = replace(tag, sense=replace(tag.sense, value=replace(tag.sense.value, values=values)))
    return [*(tag for tag in found if tag.sense.value.through != Entity.TAG), *united.values()]


def _is_of_other_records(words: list[Token]) -> bool:
    """Production has its gas and its wellhead pressure too, so those words do not point at a sensor."""
    senses = (tag.sense for tag in lexicon().tags(words) if tag.end == len(words) and tag.sense.subject)
    return any(sense.field and not SUBJECTS[sense.subject].field_for(Entity.TAG) for sense in senses)


def _descriptions(tokens: list[Token], owners: list[Tag], traits: dict[str, Traits]) -> Iterator[Description]:
    """The longest runs of words that are true of a sensor, and measures that none has."""
    free = [token.is_word and not any(tag.start <= i < tag.end for tag in owners) for i, token in enumerate(tokens)]
    start = 0
    while start < len(tokens):
        # "Current" describes a sensor in "motor current", and not in "the current pressure".
        opens_a_measure = stems(" ".join(token.text for token in tokens[start : start + 2])) in _measure_words()
        may_open = free[start] and (not is_plain([tokens[start]]) or (opens_a_measure and start + 1 < len(tokens)))
        ends = range(min(len(tokens), start + _LONGEST_DESCRIPTION), start, -1) if may_open else ()
        found = (_description(tokens, start, end, traits) for end in ends if all(free[start:end]))
        description = next(filter(None, found), None)
        yield from [description] if description else ()
        start = description.end if description else start + 1


def _description(tokens: list[Token], start: int, end: int, traits: dict[str, Traits]) -> Description | None:
    words = stems(" ".join(token.text for token in tokens[start:end]))
    fitting = {name: each for name, each in traits.items() if _is_made_of(words, each.phrases)}
    if not fitting:
        return Description(start, end, frozenset(), True) if words in _measure_words() else None
    has_a_head = any(not each.heads.isdisjoint(_runs(words)) for each in fitting.values())
    return Description(start, end, frozenset(fitting), has_a_head)


def _is_made_of(words: Phrase, phrases: set[Phrase]) -> bool:
    return not words or any(words[:n] in phrases and _is_made_of(words[n:], phrases) for n in range(1, len(words) + 1))


def _runs(words: Phrase) -> set[Phrase]:
    return {words[a:b] for a, b in product(range(len(words) + 1), repeat=2) if 0 < b - a <= _LONGEST_DESCRIPTION}


def _grouped(descriptions: Iterator[Description], tokens: list[Token]) -> list[list[Description]]:
    """One list for each sensor that is meant: "and" parts two, and "the pressure at the discharge" is one."""
    groups: list[list[Description]] = []
    for each in descriptions:
        between = tokens[groups[-1][-1].end : each.start] if groups else []
        if not groups or any(token.text in words_for("joins_a_list") or token.text == "," for token in between):
            groups.append([])
        groups[-1].append(each)
    return [group for group in groups if any(each.has_a_head for each in group)]


@cache
def _measures() -> list[tuple[set[Phrase], set[Phrase], set[str]]]:
    """For each: its words, those that count only with a unit, and its units."""

    def phrases(text: str) -> set[Phrase]:
        return set(map(stems, split_words(text)))

    return [
        (phrases(m["words"]), phrases(m.get("with_unit", "")), set(split_words(m.get("units", "").casefold())))
        for m in vocabulary("sensors")["measures"].values()
    ]


@cache
def _measure_words() -> set[Phrase]:
    return {phrase for words, with_unit, _ in _measures() for phrase in words | with_unit}


@cache
def _alike() -> dict[Phrase, set[Phrase]]:
    groups = [set(map(stems, split_words(group))) for group in vocabulary("sensors")["groups"]]
    return {phrase: group for group in groups for phrase in group}


def _traits_of(sensor: Sensor) -> Traits:
    """Only a description's first phrase says what is measured: limits and remarks follow it."""
    named = stems(sensor.name), stems(sensor.full_name)
    written = set().union(*map(_runs, (*named, stems(re.split(r"[;,(]|\. ", sensor.description)[0]))))
    phrases = written | {other for phrase in written for other in _alike().get(phrase, ())}
    phrases |= {stems(other) for phrase in written for other in synonyms().get(phrase, ())}
    heads = {(word,) for word in named[0]} | {named[1][-1:]}
    heads -= {phrase for _, with_unit, _ in _measures() for phrase in with_unit if sensor.unit} | _alike().keys()
    for words, with_unit, units in _measures():
        has_the_unit = sensor.unit.casefold() in units
        if has_the_unit or not words.isdisjoint(written):
            heads |= words | (with_unit if has_the_unit or words & _runs(named[1]) else set())
    return Traits(phrases | heads, heads)
