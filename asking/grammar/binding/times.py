"""Binding periods: which dates, in which zone, and on which of the subject's date fields."""

from contextlib import suppress
from dataclasses import replace
from datetime import datetime, timedelta, timezone
from itertools import permutations
from typing import Any, NamedTuple

from django.utils.timezone import localtime

from asking import site
from asking.grammar.frames import Unclear
from asking.grammar.reading import Reading, Span
from asking.tagging.dates import DAY, Clock, Point, When, calendar_unit, completed, resolve, shifted
from asking.tokens import grammar
from domains.catalog import Kind, Purpose, Role
from domains.query import Filter, Period, Query
from domains.query.spec import Op

_BEFORE_A_MONTH = {"in", "on", "during", "pada", "selama", "di", "since", "until"}
_YEAR_ON_YEAR = ("yoy", "year on year", "year over year")


class Calendar(NamedTuple):
    """How to read dates for one field."""

    ahead: bool  # with no year an ETA is the nearest such date, and an event the latest past one
    has_time: bool
    zone: timezone | None


def bind_periods(reading: Reading, earlier: list[Period], usual_date: str | None = None) -> None:
    """`earlier` are the periods of the turn before, which supply a missing day, month or year."""
    mentions = _mentions(reading)
    clocks = _clocks(reading, list(mentions))
    field = _date_field(reading, next(iter(mentions))) if mentions else None
    if len(mentions) == 2:
        _bind_second_date(reading, mentions, field)
    if not mentions and clocks and earlier and (first := earlier[-1].first_day) and (last := earlier[-1].last_day):
        mentions = {clocks[0][0]: When(Point(fixed=(first, last)))}  # "and at 14:00?"
    if not mentions and earlier:
        mentions = _bare_days(reading) or _so_far(reading, earlier[-1])
    if earlier and [when.so_far for when in mentions.values()] == [True]:
        reading.frame.cues.add("same_time")
    if not (mentions or clocks) or not reading.subject.time:
        return
    calendar = _calendar(reading, field or usual_date or reading.subject.time)
    if len(clocks) == 1 and _bind_hours_of_each_day(reading, *clocks[0], list(mentions.values()), calendar):
        clocks = []
    if not mentions:
        return

    periods: list[Period] = []
    dated = list(zip(mentions, completed(list(mentions.values()), earlier), strict=True))
    if len(dated) == 2 and _is_last_year(reading, dated[0][1]) and dated[1][1].left and dated[1][1].left.month:
        dated.reverse()  # "against last year, how was May?"
    for span, when in dated:
        own = [clock for at, clock in clocks if min(mentions, key=lambda mention: _apart(mention, at)) is span]
        shared = [clock for _, clock in clocks] if len(clocks) == 1 else []
        try:
            periods += _periods(reading, when, own or shared, periods or earlier, calendar, is_alone=len(mentions) == 1)
        except (ValueError, OverflowError):
            reading.doubts.append(Unclear("bad_date", text=reading.tagged.typed(span.start, span.end)))
    for span in (*mentions, *(span for span, _ in clocks)):
        span.used = True
    for span, _ in reading.unused("work_shift"):
        span.used = _has_clock_times(mentions, clocks)
    unique = {(p.start, p.end): p.model_copy(update={"field": field}) for p in _combined(reading, periods)}
    reading.frame.periods = list(unique.values())


def bind_the_present(reading: Reading) -> None:
    """ "Wells with a water cut above 80% at the moment" are judged on the latest day with data."""
    frame, subject = reading.frame, reading.subject
    is_of_now = frame.thresholds and subject.is_periodic and frame.has("current") and not frame.periods
    if is_of_now and site.may_read(reading.caller.user, subject):
        latest = site.latest_period(Query(subject=subject.name, filters=frame.names), reading.caller)
        frame.periods = [latest] if latest else []


def _bind_second_date(reading: Reading, mentions: dict[Span, When], field: str | None) -> None:
    """In "ordered in May and delivered in June", the second period is of another date than the first."""
    first, second = mentions
    verb = reading.beside(second, -1)
    date = reading.field_of(verb.get("field", "weak_field")) if verb and not verb.used else None
    is_another = date and date.is_time and date.name != (field or reading.subject.time)
    if not (verb and date and is_another and verb.start > first.start and reading.is_recorded(date.name)):
        return
    if reading.any("compare", "or") or any(span.get("count", "amount", "not") for span in reading.between(first, verb)):
        reading.doubts.append(Unclear("cannot_combine"))
        return
    with suppress(ValueError, OverflowError):
        when = completed(list(mentions.values()), [])[1]
        period = resolve(when, reading.tagged.today, _calendar(reading, date.name).ahead)
        edges: dict[Op, Any] = {"gte": period.first_day, "lte": period.last_day}
        reading.frame.filters += [Filter(field=date.name, op=op, values=[str(day)]) for op, day in edges.items() if day]
        verb.used = second.used = bool(mentions.pop(second))


def _bind_hours_of_each_day(reading: Reading, span: Span, clock: Clock, whens: list[When], calendar: Calendar) -> bool:
    """ "Between 22:00 and 06:00 last week" is those hours of each of its days."""
    today = reading.tagged.today
    if not calendar.has_time or clock.is_vague or not (clock.end - clock.start) % DAY:
        return False
    try:
        periods = [resolve(when, today, calendar.ahead) for when in whens if not when.previous]
    except (ValueError, OverflowError):
        return False
    is_a_range = (clock.end - clock.start) % DAY > timedelta(minutes=1) and clock.end != DAY
    is_open = not whens or any(when.mode for when in whens)
    if len(periods) < len(whens) or (is_open and not is_a_range) or any(p.first_day == p.last_day for p in periods):
        return False
    midnight = datetime.combine(today, datetime.min.time(), calendar.zone or localtime().tzinfo)
    edges = [localtime(midnight + edge).time().isoformat() for edge in (clock.start, clock.end)]
    reading.frame.filters.append(Filter(field=reading.subject.time, op="time_of_day", values=[*edges]))
    for each in (span, *(shift for shift, _ in reading.unused("work_shift"))):
        each.used = True
    return True


def _mentions(reading: Reading) -> dict[Span, When]:
    for span, _ in list(reading.unused("period")):
        _settle_name_or_month(reading, span)
    mentions = {span: sense.value for span, sense in reading.unused("period") if reading.subject.time}
    if any(when.right and when.right.clock for when in mentions.values()):  # "last night, from 22:00 on the 3rd to ..."
        for span in [
            span for span, when in mentions.items() if when.left and when.left.clock and when.left.clock.is_vague
        ]:
            span.used = bool(mentions.pop(span))
    return mentions


def _bare_days(reading: Reading) -> dict[Span, When]:
    """The follow-up "and 11-20?"."""
    spans = [
        span for span in reading.spans if not (span.is_idle or span.get("mark", "follow", "and", "doing", "between"))
    ]
    amounts = [sense.value for span in spans if (sense := span.get("number"))]
    if len(spans) != 2 or len(amounts) != 2 or not all(each.is_whole and 0 < each.value < 32 for each in amounts):
        return {}
    if reading.word_before(spans[1]) not in ("-", "–", "to", "sampai"):
        return {}
    spans[1].used = True
    return {spans[0]: When(Point(day=int(amounts[0].value)), Point(day=int(amounts[1].value)))}


def _so_far(reading: Reading, earlier: Period) -> dict[Span, When]:
    """After a question on this month, "and so far?" is this month's."""
    first, last = earlier.first_day, earlier.last_day
    if not (first and last and first < reading.tagged.today <= last):
        return {}
    spans = (span for span, _ in reading.unused("all_time") if span.text in grammar("so_far"))
    return {span: When(Point(fixed=(first, last))) for span in spans}


def _has_clock_times(mentions: dict[Span, When], clocks: list[tuple[Span, Clock]]) -> bool:
    own = [point.clock for when in mentions.values() for point in (when.left, when.right) if point and point.clock]
    return any(not clock.is_vague for clock in (*own, *(clock for _, clock in clocks)))


def _calendar(reading: Reading, name: str) -> Calendar:
    field = reading.subject.by_name[name]
    has_time = field.kind == Kind.TIME
    hours = next((tag.sense.value for tag in reading.tagged.tags if tag.sense.kind == "zone"), None)
    for span, _ in reading.unused("zone"):
        span.used = True
    falls_back_on_etas = not field.is_stored and not reading.is_recorded(reading.subject.name_of(Role.START))
    return Calendar(
        ahead=bool(reading.entry(name).get("ahead")) or falls_back_on_etas,
        has_time=has_time,
        zone=timezone(timedelta(hours=hours)) if has_time and hours is not None else None,
    )


def _combined(reading: Reading, periods: list[Period]) -> list[Period]:
    if len(periods) == 2 and not periods[0].end and not periods[1].start:  # "after 3 May and before 9 May"
        return [Period(start=periods[0].start, end=periods[1].end)]
    if len(periods) == 2 and not reading.any("compare", "change", "fall", "rise", "and", "or"):
        for whole, part in permutations(periods):  # "this month up to yesterday"
            edges = [edge for edge in (part.start, part.end) if edge]
            if whole.start and whole.end and len(edges) == 1 and whole.start < edges[0] < whole.end:
                return [Period(start=part.start or whole.start, end=part.end or whole.end)]
    is_year_on_year = any(span.text in _YEAR_ON_YEAR for span in reading.spans)
    if len(periods) == 1 and is_year_on_year and periods[0].start and periods[0].end:
        return [*periods, shifted(periods[0], "year")]
    return periods


def _apart(mention: Span, clock: Span) -> float:
    return clock.start - mention.end if clock.start >= mention.end else mention.start - clock.end + 0.5


def _periods(
    reading: Reading, when: When, clocks: list[Clock], beside: list[Period], calendar: Calendar, is_alone: bool
) -> list[Period]:
    today, (ahead, has_time, zone) = reading.tagged.today, calendar
    if beside and _means_a_year_earlier(reading, when, beside[-1]):
        return [shifted(beside[-1], "year")]
    if when.so_far and beside and (first := beside[-1].first_day) and first <= today < (beside[-1].last_day or today):
        return [shifted(Period.of_days(first, today), when.previous)]
    if when.counts_back and beside and when.left and when.left.fixed and (first := beside[-1].first_day):
        return [Period.of_days(*(day - (today - first) - DAY for day in when.left.fixed))]
    if when.previous:
        if beside:
            return [shifted(beside[-1], when.previous, 1 if when.forwards else -1)]
        if when.previous == "period" or (when.so_far and not (when.previous == "year" and reading.any("compare"))):
            raise ValueError("nothing to come before")
        return [Period.of_days(*calendar_unit(when.previous, today, 1 if when.forwards else -1))]
    if not has_time and when.left and when.left.clock and when.left.clock.is_vague and not when.left.clock.start:
        when = replace(when, left=replace(when.left, clock=None))  # "this morning" is today
    if when.is_pair and is_alone and when.left and when.right and _compares_times(reading, when):
        whole = resolve(when, today, ahead, zone)
        assert whole.last_day
        return [
            resolve(When(point), min(whole.last_day, today), ahead, zone)
            for point in (when.left.like(when.right), when.right)
        ]
    precise = [clock for clock in clocks if not clock.is_vague]
    return [resolve(when, today, ahead, zone, clock) for clock in precise or clocks] or [
        resolve(when, today, ahead, zone)
    ]


def _is_last_year(reading: Reading, when: When) -> bool:
    return when == When(Point(fixed=calendar_unit("year", reading.tagged.today, -1)))


def _means_a_year_earlier(reading: Reading, when: When, beside: Period) -> bool:
    """ "May against last year" is against last May, and the year so far against as much of the last."""
    today, first, last = reading.tagged.today, beside.first_day, beside.last_day
    is_a_part = bool(first and last and first.year == last.year == today.year and (last.month, last.day) != (12, 31))
    compares = reading.any("compare") or reading.frame.has("compare")
    return _is_last_year(reading, when) and is_a_part and compares and not (reading.any("mean") or reading.frame.aggs)


def _compares_times(reading: Reading, when: When) -> bool:
    """Whether "from 2014 to 2015" names two periods, which it does when nothing else is compared."""
    is_from_a_day = when.left and (when.left.day or (when.left.fixed and when.left.fixed[0] == when.left.fixed[1]))
    if (reading.any("every", "trend") and not reading.any("which")) or reading.subject.purpose == Purpose.PLANS:
        return False
    if (reading.any("why") or reading.frame.has("why")) and is_from_a_day:
        return False  # "why was it down from 3 May to 9 May"
    names = sum(bool(span.get("value")) for span in reading.spans)
    is_a_change = reading.any("change", "fall", "rise") or reading.frame.has("fall", "rise")
    return is_a_change or (reading.any("compare") and names < 2)


def _clocks(reading: Reading, mentions: list[Span]) -> list[tuple[Span, Clock]]:
    found = []
    for span, sense in reading.unused("clock"):
        if not sense.value.is_vague or any(_go_together(reading, span, mention) for mention in mentions):
            found.append((span, sense.value))
        elif span is reading.spans[0]:
            span.used = True  # "Morning, ..."
    return found


def _go_together(reading: Reading, one: Span, other: Span) -> bool:
    between = reading.tagged.tokens[min(one.end, other.end) : max(one.start, other.start)]
    return reading.distance(one, other) <= 2 and not any(token.text in ".!?," for token in between)


def _settle_name_or_month(reading: Reading, span: Span) -> None:
    """A vendor may be called NOV."""
    value = span.get("value")
    if not value:
        return
    tokens = reading.tagged.tokens
    led = span.start and tokens[span.start - 1].text in _BEFORE_A_MONTH
    span.drop("value" if led and not tokens[span.start].raw.isupper() else "period")


def _date_field(reading: Reading, mention: Span) -> str | None:
    """The date that the question names: "ordered in May", "delivered late last year", "ETA next week"."""
    words = reading.subject.words["fields"]
    named = []
    for span, sense in reading.unused("field", "weak_field"):
        field = reading.field_of(sense)
        is_status = span.get("value", "flag") and (
            reading.distance(span, mention) > 3
            or reading.sense_beside(span, -1, "not", "not_yet", "field")
            or not reading.is_recorded(sense.field)
        )
        if field and field.is_time and not is_status and (sense.kind == "field" or reading.is_recorded(field.name)):
            asked_for = sense.kind == "field" and span.start > mention.start and reading.distance(span, mention) > 2
            named += [] if asked_for else [(reading.distance(span, mention), span, field.name)]
    if named:
        _, span, name = min(named, key=lambda each: each[0])
        span.used = name != reading.subject.time or not span.get("start")
        return None if name == reading.subject.time else name
    dated = (words[s.field].get("dated") for span in reading.spans for s in span.senses if s.kind in ("flag", "field"))
    return next(filter(None, dated), None)
