"""A period that an event gives: "on the day of the stuck pipe", "after the workover", "since the last LTI"."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime, timedelta
from itertools import pairwise

from django.utils import timezone

from asking import site
from asking.grammar.borrowing import borrow
from asking.grammar.clauses import ENOUGH_EVIDENCE
from asking.grammar.constructions.sentence import Sentence, combined
from asking.grammar.frames import Frame, Unclear
from asking.grammar.reading import Reading
from asking.tagging.dates import DAY
from asking.tagging.periods.symbols import days_ending_at
from asking.tagging.words import WEAK
from asking.tokens import say
from domains.catalog import Agg, Entity, Kind, Role, Shape
from domains.query import Filter, Order, Period, Query, describe
from domains.query.spec import MAX_PERIODS, MAX_ROWS, midnight

DAYS_EACH_SIDE = 30
_MINUTE = timedelta(minutes=1)  # what an event with no end is taken to last


@dataclass
class Event:
    start: datetime
    end: datetime
    well: str = ""  # if it was on just one


def read(sentence: Sentence) -> Reading | None:
    for joint, relation in sorted(_joints(sentence), key=lambda each: (each[0].start, -len(each[0]))):
        start, days = days_ending_at(sentence.tagged.tokens, joint.start)
        if not relation.startswith(("before", "after")):
            start, days = joint.start, None
        stop = next((i for i in sentence.after(joint.stop) if sentence.tagged.tokens[i].text in ",?"), None)
        about_the_event = [i for i in sentence.after(joint.stop) if stop is None or i < stop]
        event = sentence.read(about_the_event)
        main = event and sentence.read_over_time(sentence.without(range(start, joint.stop), about_the_event))
        if event and main and _is_an_event(event, relation) and _takes_a_period(main):
            if relation == "during" and _is_all_of_the_log(event, main):
                continue
            _set_periods(sentence, main, event, relation, days)
            typed = sentence.tagged.typed(start, about_the_event[-1] + 1)
            meant = "; ".join(describe.period_text(period, sentence.tagged.lang) for period in main.frame.periods)
            main.notes.append(say(sentence.tagged.lang, "read_as", typed=typed, meant=meant))
            return combined(main, event)
    return None


def _joints(sentence: Sentence) -> Iterator[tuple[range, str]]:
    cues = sentence.tags("on_the_day", "before", "after", "since")
    yield from ((range(tag.start, tag.end), tag.sense.kind) for tag in cues)
    yield from ((joint, "during") for joint in sentence.find("during"))
    for one, other in pairwise(cues):
        if (one.sense.kind, other.sense.kind) == ("before", "after") and other.start <= one.end + 1:
            yield range(one.start, other.end), "before_and_after"


def _is_an_event(reading: Reading, relation: str) -> bool:
    frame = reading.frame
    if relation == "on_the_day":  # which may be the best day of production, too
        return bool(frame.filters or frame.ranks or frame.pick or frame.has("noun"))
    is_singled_out = frame.pick or frame.ranks or any(not frame.about.entity_of(f.field) for f in frame.filters)
    return frame.about.shape == Shape.LOG and bool(is_singled_out or frame.has("noun")) and not frame.thresholds


def _is_all_of_the_log(event: Reading, main: Reading) -> bool:
    """ "Stuck pipe during drilling" only says which records to read."""
    words = [span for span in event.spans if not (span.is_idle or span.get("mark"))]
    return event.subject is main.subject and bool(words) and bool((hint := words[0].get("hint")) and hint.weight > WEAK)


def _takes_a_period(reading: Reading) -> bool:
    frame = reading.frame
    is_placed = reading.evidence >= ENOUGH_EVIDENCE or frame.named(Entity.TAG)
    return bool(is_placed and frame.about.time and not frame.about.lists and not frame.periods)


def _set_periods(sentence: Sentence, main: Reading, event: Reading, relation: str, days: int | None) -> None:
    known, subject = sentence.tagged.known, main.subject
    query, events = _events_meant(sentence, main.frame, event.frame)
    if (relation != "on_the_day" and subject.is_series) or main.frame.has("that", "possessed"):
        main.frame = borrow(main.frame, event.frame.but(periods=[]), known, sentence.caller)
    is_of_no_place = not any(subject.entity_of(each.field) for each in main.frame.filters)
    if relation == "before_and_after" and is_of_no_place and (well := subject.name_of(Entity.WELL)) and events[0].well:
        main.frame.filters.append(Filter(field=well, values=[events[0].well]))  # the well that was worked over
    if relation == "on_the_day":
        periods = [Period.of_days(day, day) for day in sorted({each.start.date() for each in events})]
    elif len(events) > 1:
        starts = ", ".join(describe.when_text(each.start.isoformat(), "date", main.tagged.lang) for each in events[-3:])
        raise Unclear("which_event", n=len(events), starts=starts)
    else:
        is_bounded = relation == "before_and_after" or subject.is_series
        by_date = subject.by_name[subject.time].kind == Kind.DATE
        periods = _around(events[0], relation, days or (DAYS_EACH_SIDE if is_bounded else None), by_date)
    if len(periods) > MAX_PERIODS:
        raise Unclear("too_many_periods", n=MAX_PERIODS)
    main.frame.periods = [period.model_copy(update={"of_event": query}) for period in periods]
    main.frame.cues -= {"that", "possessed"}
    if relation == "before_and_after" and subject.is_periodic and not main.frame.aggs:
        main.frame.aggs = [Agg.MEAN]  # the data may end sooner than the days after do


def _events_meant(sentence: Sentence, main: Frame, event: Frame) -> tuple[Query, list[Event]]:
    """ "A12's oil after the workover" means A12's workover. Another well's event will do if there is only that one."""
    own = borrow(event, main, sentence.tagged.known, sentence.caller) if event.about.field_for(Entity.WELL) else event
    query, events = _events(sentence, own)
    if not events and own.filters != event.filters and not (event.pick or event.ranks):
        query, events = _events(sentence, event)
        events = events if len(events) == 1 else []
    if not events:
        raise Unclear("no_such_day")
    return query, events


def _events(sentence: Sentence, frame: Frame) -> tuple[Query, list[Event]]:
    """The query for an event, and each time that it happened, in order."""
    subject, pick = frame.about, frame.pick if not frame.about.is_series else None
    query = sentence.query_for(frame.but(pick=None) if pick else frame)
    if not query.is_ranking and not query.having:
        query = Query(subject=subject.name, filters=query.filters, period=query.period)
    listing = query if query.is_ranking or query.having else query.but(order=Order(by=subject.time), limit=MAX_ROWS)
    when, events = query.bucket or subject.time, list[Event]()
    rows = [row for row in site.result(listing, sentence.caller).rows if row.get(when)]
    for row in sorted(rows, key=lambda row: _moment(row[when])):
        start, last = _moment(row[when]), row.get(subject.name_of(Role.END) or subject.name_of(Role.DONE_DATE))
        end = _moment(last) + DAY * (len(last) == len("YYYY-MM-DD")) if last else start  # a last day is part of it
        event = Event(start, end, row.get(subject.name_of(Entity.WELL), ""))
        if events and _continues(events[-1], event):
            events[-1].end = max(events[-1].end, end)
            events[-1].well = event.well if event.well == events[-1].well else ""
        elif start <= sentence.caller.now:
            events.append(event)
    if pick:
        events = events[-(pick.limit or 1) :] if pick.descending else events[: pick.limit]
    return (sentence.query_for(frame) if pick else query), events


def _continues(earlier: Event, later: Event) -> bool:
    """A workover is recorded day by day, and a trip once for each well that it stopped."""
    lasts = earlier.end > earlier.start
    return later.start == earlier.start or (lasts and later.well == earlier.well and later.start - earlier.end < DAY)


def _moment(text: str) -> datetime:
    moment = datetime.fromisoformat(text)
    return timezone.localtime(moment) if moment.tzinfo else timezone.make_aware(moment)


def _around(event: Event, relation: str, days: int | None, by_date: bool) -> list[Period]:
    """Records that are kept by date leave the event's own days out of both sides."""
    start, end = event.start, max(event.end, event.start + _MINUTE)
    if by_date or (relation == "during" and event.end == event.start):
        start, end = midnight(start.date()), midnight((end - timedelta.resolution).date() + DAY)
    before = Period(start=start - days * DAY if days else None, end=start)
    after = Period(start=end, end=end + days * DAY if days else None)
    since = Period(start=start if by_date else end)
    periods = {"before": [before], "after": [after], "since": [since], "during": [Period(start=start, end=end)]}
    return periods.get(relation, [before, after])
