"""Days picked by other records: "oil on days with deferments", "pressure on days without NPT"."""

from asking.grammar.borrowing import borrow
from asking.grammar.clauses import ENOUGH_EVIDENCE
from asking.grammar.constructions.sentence import Sentence, combined
from asking.grammar.frames import Unclear
from asking.grammar.reading import Reading
from domains.catalog import Entity, Role, Shape
from domains.query import Filter, Measure, Query
from domains.query.spec import COUNT


def read(sentence: Sentence) -> Reading | None:
    for words, is_lacked in (("days_without", True), ("days_with", False)):
        for joint in sentence.find(words):
            main = sentence.read_over_time(sentence.before(joint.start))
            event = sentence.read(sentence.after(joint.stop))
            if main and event and _is_a_series(main) and _is_a_kind_of_event(event):
                _narrow(sentence, main, event, is_lacked)
                return combined(main, event)
    return None


def _is_a_series(main: Reading) -> bool:
    return main.subject.is_series and bool(main.evidence >= ENOUGH_EVIDENCE or main.frame.named(Entity.TAG))


def _is_a_kind_of_event(event: Reading) -> bool:
    is_named = event.any("hint", "flag") or any(not event.subject.entity_of(f.field) for f in event.frame.filters)
    is_of_one_day = event.subject.shape == Shape.LOG and not event.subject.name_of(Role.DONE_DATE)
    return bool(is_named and is_of_one_day) and event.frame.filled <= {"filters", "periods", "wells", "pooled"}


def _narrow(sentence: Sentence, main: Reading, event: Reading, is_lacked: bool) -> None:
    """A well or a period that is said once holds for both parts."""
    frame, known, caller = main.frame, sentence.tagged.known, sentence.caller
    if len(event.frame.periods) > 1 or (frame.periods and event.frame.periods):
        raise Unclear("cannot_combine")
    events = (
        borrow(event.frame, frame.but(periods=[]), known, caller)
        if event.subject.field_for(Entity.WELL)
        else event.frame
    )
    days = Query(subject=events.subject, filters=events.filters, measures=[Measure(name=COUNT)], group_by=["day"])
    if main.subject.field_for(Entity.WELL) and event.subject.field_for(Entity.WELL):
        frame = borrow(frame, event.frame.but(periods=[]), known, caller)
    frame.periods = frame.periods or [period.model_copy(update={"field": None}) for period in event.frame.periods]
    frame.filters.append(Filter(field=frame.about.time, op="not_in" if is_lacked else "in", among=days))
    main.frame = frame
