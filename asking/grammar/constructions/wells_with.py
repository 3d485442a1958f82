"""Wells picked by other records: "wells with both NPT and incidents", "oil of the wells with no deferments"."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

from asking import site
from asking.grammar.clauses import ENOUGH_EVIDENCE
from asking.grammar.constructions.sentence import Sentence, combined
from asking.grammar.frames import Unclear
from asking.grammar.reading import Reading
from asking.tagging.names import WELLS
from asking.tagging.tags import tokens_of
from asking.tagging.words import CLEAR
from asking.tokens import grammar
from domains.catalog import SUBJECTS, Entity, Shape, Subject, register_of
from domains.query import Filter, Measure, Period, Query
from domains.query.spec import COUNT

_AT_A_WELL = (Entity.WELL, Entity.LOCATION, Entity.ASSET, Entity.TAG)
_MAX_ENDS_TRIED = 4


@dataclass
class Condition:
    reading: Reading
    is_lacked: bool
    is_alternative: bool  # "or" joins it to the one before


def read(sentence: Sentence) -> Reading | None:
    noun = _the_wells(sentence)
    start = noun and _start_of_conditions(sentence, noun)
    if not noun or not start:
        return None
    for places in _possible_conditions(sentence, start):
        conditions = _conditions(sentence, noun, places)
        main = conditions and _main_part(sentence, noun, sentence.without(places))
        if conditions and main and _needs_other_rows(sentence, main, conditions):
            _narrow(sentence, main, conditions)
            return combined(main, *(condition.reading for condition in conditions))
    return None


def _the_wells(sentence: Sentence) -> range | None:
    """The word "wells" itself, and not that of "by well", "well A12" or "well status"."""
    fields = sentence.tags("field")
    for tag in (tag for tag in fields if SUBJECTS[tag.sense.subject].entity_of(tag.sense.field) == Entity.WELL):
        is_part = any(other.start <= tag.start and tag.end < other.end for other in fields)
        is_a_label = any(name.start == tag.end and name.sense.value.wells for name in sentence.tags("value"))
        if not (is_part or is_a_label or any(by.end == tag.start for by in sentence.tags("by"))):
            return range(tag.start, tag.end)
    return None


def _start_of_conditions(sentence: Sentence, noun: range) -> int | None:
    """At "with" or "that", past the "in Kenari" of the wells; or at the verb of "which wells produced"."""
    link = next((each.start for each in sentence.find("opens_a_condition") if each.start >= noun.stop), None)
    if link and sentence.read([i for i in sentence.before(link) if i >= noun.start], register_of(Entity.WELL)):
        return link
    return noun.stop if any(tag.end <= noun.start for tag in sentence.tags("which", "count")) else None


def _possible_conditions(sentence: Sentence, start: int) -> Iterator[list[int]]:
    """The main part may go on after them: "which wells with deferments made the most oil"."""
    tail = sentence.after(start)
    ends = {tag.start for tag in sentence.tags("hint", "field") if tag.sense.weight >= CLEAR and tag.start > start + 1}
    yield tail
    if any(start <= link.start <= start + 1 for link in sentence.find("opens_a_short_condition")):
        yield from ([i for i in tail if i < end] for end in sorted(ends)[:_MAX_ENDS_TRIED])


def _conditions(sentence: Sentence, noun: range, places: list[int]) -> list[Condition] | None:
    ranges = tokens_of(sentence.tags("period", "or_more", "or_less"))
    joints = [each.start for each in sentence.find("joins_conditions") if each.start in places[1:]]
    if not places:
        return None
    found: list[Condition] = []
    for start, end in pairwise([places[0], *(i for i in joints if i not in ranges), places[-1] + 1]):
        words = [i for i in places if start <= i < end]
        if {_word(sentence, i) for i in words} <= {"but", "and", "tapi", "dan", "that", "yang"}:
            continue  # the "but" of "but without"
        if not (condition := _condition(sentence, noun, words, found[-1] if found else None)):
            return None
        found.append(condition)
    return found


def _word(sentence: Sentence, place: int) -> str:
    return sentence.tagged.tokens[place].text


def _condition(sentence: Sentence, noun: range, places: list[int], last: Condition | None) -> Condition | None:
    """ "No NPT or incidents" lacks both, and "NPT in May but not in June" is twice about NPT."""
    content = min((t.start for t in sentence.tagged.tags if t.start in places and t.sense.weight), default=places[-1])
    longer = [range(tag.start, tag.end) for tag in sentence.tags("not", "gte", "lte")]  # "not counting", "no more than"
    negations = [
        i
        for i in places
        if i < content and _word(sentence, i) in grammar("lacks_rows") and not any(i in each[:-1] for each in longer)
    ]
    is_or = _word(sentence, places[0]) in ("or", "atau")
    words = [
        i for i in places if i not in negations and _word(sentence, i) not in grammar("joins_conditions") | {"both"}
    ]
    reading = sentence.read(words)
    if last and (not reading or not reading.evidence) and (alone := sentence.read(words, last.reading.subject)):
        reading = alone if alone.frame.filled == {"periods"} else None
        alone.frame = last.reading.frame.but(periods=alone.frame.periods)
    elif not reading or reading.evidence < ENOUGH_EVIDENCE or reading.subject.lists:
        return None
    elif reading.subject.field_for(Entity.WELL):  # with the noun, "over 30 hours of NPT" is about each well's total
        reading = sentence.read([*noun, *words], reading.subject)
    if not reading or not _place_of(reading.subject) or _asks_something(reading):
        return None
    is_lacked = bool(negations) or bool(last and last.is_lacked and is_or)
    return Condition(reading, is_lacked, is_or and not is_lacked)


def _asks_something(reading: Reading) -> bool:
    frame = reading.frame
    others = {*frame.which, *frame.shown} - {frame.about.name_of(Entity.WELL)}
    slots = frame.filled & {"ranks", "pick", "group_by", "count_of", "share", "ratio"}
    is_empty = not (frame.filters or frame.measures or frame.thresholds or reading.any("hint"))
    return bool(others or slots or is_empty or frame.has("count", "amount", "when", "why", "none", "fall", "rise"))


def _place_of(subject: Subject) -> str:
    """The field through which a subject's rows are at a well."""
    return next(filter(None, map(subject.name_of, _AT_A_WELL)), "")


def _main_part(sentence: Sentence, noun: range, places: list[int]) -> Reading | None:
    if wells := sentence.read(places, register_of(Entity.WELL)):
        return wells
    main = sentence.read(places) or sentence.read([i for i in places if i not in noun])
    return main if main and main.evidence >= ENOUGH_EVIDENCE and _place_of(main.subject) else None


def _needs_other_rows(sentence: Sentence, main: Reading, conditions: list[Condition]) -> bool:
    """One subject can say by itself which wells had NPT, or which made oil and gas."""
    subjects = {condition.reading.subject for condition in conditions}
    if not main.subject.lists:
        frames = [condition.reading.frame for condition in conditions]
        is_of_another_measure = any(
            f.thresholds and main.frame.measures and f.measures != main.frame.measures for f in frames
        )
        return subjects != {main.subject} or is_of_another_measure
    if len(conditions) == 1:
        return bool(main.frame.measures) or not conditions[0].reading.subject.field_for(Entity.WELL)
    return len(subjects) > 1 or bool(sentence.find("both")) or any(condition.is_lacked for condition in conditions)


def _narrow(sentence: Sentence, main: Reading, conditions: list[Condition]) -> None:
    """A period that is said once holds for every part, but for what stands today, such as open work orders."""
    frame, picks = main.frame, list[Filter]()
    said = [*frame.periods, *(period for each in conditions for period in each.reading.frame.periods)]
    shared = [period.model_copy(update={"field": None}) for period in said] if len(said) == 1 else []
    if not main.subject.lists:
        frame.periods = frame.periods or shared
    elif not any(sense.field == main.subject.time for span in main.spans for sense in span.senses):
        frame.periods = []
    else:
        shared = []  # "wells spudded in 2019 with NPT"
    for condition in conditions:
        among = _wells_of(sentence, condition, shared)
        pick = Filter(field=_place_of(main.subject), op="not_in" if condition.is_lacked else "in", among=among)
        (picks[-1].alternatives if condition.is_alternative and picks else picks).append(pick)
    frame.filters += picks
    frame.cues -= {"that", "follow"}
    frame.cues |= {"noun", "exists"} if main.subject.lists else set()  # so that none is an answer


def _require_a_link(sentence: Sentence, subject: Subject, place: str) -> None:
    """Where no location is at a well, "no well had an incident" would only show what the records do not say."""
    entity, lang = subject.by_name[place].entity, sentence.tagged.lang
    assert entity
    if entity != Entity.WELL and not site.linked(
        sentence.caller.user, entity, Entity.WELL, sentence.tagged.known.values(WELLS)
    ):
        raise Unclear("not_linked_to_wells", subject=subject.label(lang), what=subject.label(lang, place))


def _wells_of(sentence: Sentence, condition: Condition, shared: list[Period]) -> Query:
    frame, subject = condition.reading.frame, condition.reading.subject
    place = _place_of(subject)
    stands_today = subject.shape == Shape.REGISTER and frame.filters
    periods = frame.periods or ([] if stands_today else shared)
    if len(periods) > 1 or (frame.thresholds and subject.entity_of(place) != Entity.WELL):
        raise Unclear("cannot_combine")  # a well may have several locations, whose figures would have to be added
    _require_a_link(sentence, subject, place)
    query = sentence.query_for(frame.but(periods=periods, which=[place], shown=[], cues=frame.cues - {"list", "show"}))
    if query.having:
        return query.but(measures=[m for m in query.measures if any(m.column == h.field for h in query.having)])
    counted = [Measure(name=COUNT)]
    return Query(subject=subject.name, measures=counted, filters=query.filters, period=query.period, group_by=[place])
