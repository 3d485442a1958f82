"""What a measured result owns up to."""

from datetime import date, timedelta

from django.db.models import Count
from django.utils import timezone

from core import formats
from core.phrases import listed
from core.refusals import NotRecorded
from domains.catalog import Agg, Entity, Kind, Role
from domains.query import describe
from domains.query.buckets import Bucket
from domains.query.figures import VOLUMES, QuotientFigure
from domains.query.grouping import Grouping
from domains.query.production_days import by_the_clock
from domains.query.selection import Selection, as_time, iso
from domains.query.spec import CALENDAR_BUCKETS, RATIO
from domains.rollups import reading as rollups
from domains.units import SCF_PER_BOE, Quantity

_EVENTS_NAMED = 3
_PICK_DAYS = (Kind.NUMBER, Kind.TEXT, Kind.DATE)  # days that such a filter leaves out are not missing


def note_all(grouping: Grouping) -> None:
    selection, scope, query, subject = grouping.selection, grouping.scope, grouping.query, grouping.selection.subject
    is_latest = all(figure.agg == Agg.LATEST for figure in grouping.figures.values())
    if selection.trust and not is_latest and (bad := rollups.count(selection.with_untrusted.exclude(selection.trust))):
        scope.note("bad_quality", n=bad)
    if not grouping.matched:
        return
    for figure in grouping.figures.values():
        field = figure.field
        if not field or figure.only or figure.measure.terms or figure.agg in (Agg.COUNT, Agg.DISTINCT):
            continue
        valued = sum(figure.part(group, "n") or 0 for group in grouping.groups)
        if not subject.is_series and 0 < valued < grouping.matched and field.quantity not in VOLUMES:
            scope.note("missing_values", n=grouping.matched - valued, field=scope.label(field.name))
        if field.quantity == Quantity.EQUIVALENT:
            scope.note("boe_factor", n=SCF_PER_BOE)
        if field.is_money and grouping.apart:
            scope.note("currencies_apart")
        flag, asked = subject.mention, {*query.group_by, *(condition.field for condition in query.filters)}
        if (
            field.is_money
            and flag
            and flag not in scope.hidden
            and subject.name_of(Role.STATUS) not in asked
            and (held := selection.rows.filter(scope[flag]).count())
        ):
            scope.note("includes", n=held, flag=scope.label(flag), noun=subject.noun(scope.lang, held))
    _note_terms(grouping)
    _note_coverage(grouping)
    _note_partial_buckets(grouping)


def _note_terms(grouping: Grouping) -> None:
    """A single ratio is told with the two figures that it comes from."""
    ratio, scope = grouping.figures.get(RATIO), grouping.scope
    if not isinstance(ratio, QuotientFigure) or len(grouping.groups) > 1:
        return
    sides = [(side.shown(grouping.groups), side.value(grouping.groups[0], grouping.rows_of)) for side in ratio.sides]
    over, under = (formats.amount(shown(value or 0), shown.label, scope.lang) for shown, value in sides)
    if sides[1][1] == 0 and len(grouping.figures) == 1:
        labels = [describe.term_label(scope.subject, term, scope.lang) for term in ratio.measure.terms]
        raise NotRecorded(scope.say("nothing_to_divide_by", over=labels[0], under=labels[1], figure=over))
    if grouping.rows[0][RATIO] is not None:
        scope.note("ratio_terms", over=over, under=under)


def _note_coverage(grouping: Grouping) -> None:
    """Say so when the data covers only a part of the period."""
    selection, scope, period = grouping.selection, grouping.scope, grouping.query.period
    if not period or not period.first_day or not period.last_day or not selection.covers:
        return
    if not selection.subject.is_series or any(figure.agg == Agg.LATEST for figure in grouping.figures.values()):
        return
    first, last = (timezone.localdate(as_time(edge)) for edge in selection.covers)
    if first > period.first_day:
        scope.note("starts_on", day=formats.day(first, scope.lang))
    if last < period.last_day:
        scope.note("so_far" if (scope.today - last).days <= 1 else "runs_to", day=formats.day(last, scope.lang))
    by_value = any(selection.subject.by_name[f.field].kind in _PICK_DAYS for f in grouping.query.filters)
    if selection.subject.is_periodic and not by_value and not any(g.get("last_month") for g in grouping.groups):
        expected = _days(max(first, period.first_day), min(last, period.last_day))
        if expected > 1 and (have := _days_with_rows(grouping)) < expected:
            scope.note("missing_days", have=have, n=_days(period.first_day, period.last_day))


def _days_with_rows(grouping: Grouping) -> int:
    selection, subject = grouping.selection, grouping.selection.subject
    plain = (f for f in grouping.query.filters if f.op == "in" and len(f.values) == 1 and not f.alternatives)
    named = {f.field for f in plain if subject.by_name[f.field].kind == Kind.NAME}
    if named | {selection.time} >= set(subject.key):  # one well has one row a day
        return int(grouping.matched)
    return int(rollups.aggregate(selection.rows, n=Count("date", distinct=True))["n"])


def _days(first: date, last: date) -> int:
    return (last - first).days + 1


def _note_partial_buckets(grouping: Grouping) -> None:
    """A month with fewer days than the others ranks low, and fails a threshold, for that reason alone."""
    query, selection, lang = grouping.query, grouping.selection, grouping.scope.lang
    is_judged = query.order or query.having or query.rollup
    adds_up = grouping.figures[query.measures[0].column].is_additive
    if query.bucket not in CALENDAR_BUCKETS[1:] or not (is_judged and adds_up and selection.covers):
        return
    bucket, (first, last) = Bucket(query.bucket), _days_known(selection)
    for number in sorted({bucket.number_at(as_time(day)) for day in (first, last)}):
        start, end = bucket.start(number), bucket.start(number + 1) - timedelta(days=1)
        if 0 < (have := _days(max(start, first), min(end, last))) < _days(start, end):
            when = describe.when_text(iso(start), bucket.column_type, lang, bucket.name)
            grouping.scope.note("partial_bucket", when=when, have=have, n=_days(start, end))


def _days_known(selection: Selection) -> tuple[date, date]:
    """The first and last day that the result can speak of. In a log, a day with no rows is known too."""
    assert selection.covers
    period, today = selection.query.period, selection.scope.today
    first, last = (timezone.localdate(as_time(edge)) for edge in selection.covers)
    if not selection.subject.is_series:
        first, last = first.replace(month=1, day=1), max(last, today)
    return max(first, (period and period.first_day) or first), min(last, (period and period.last_day) or last)


def note_production_days(selection: Selection) -> None:
    query, start = selection.query, selection.scope.day_start
    if start and ((query.period and query.period.is_whole_days) or query.bucket in CALENDAR_BUCKETS):
        selection.scope.note("production_days", hour=f"{start.seconds // 3600:02}:00")


def note_running_on(selection: Selection) -> None:
    """An event belongs to the period in which it starts, so name those that began earlier and ran into this one."""
    subject, scope, period = selection.subject, selection.scope, selection.query.period
    start, end = subject.name_of(Role.START), subject.name_of(Role.END)
    if not (end and period and period.start and selection.time == start) or subject.is_own:
        return
    period = by_the_clock(period, scope.day_start)
    bounds = {f"{scope.path(start)}__lt": period.start, f"{scope.path(end)}__gt": period.start}
    earlier = selection.in_any_period.filter(**bounds).order_by(scope.path(start), "pk")
    if not (count := earlier.count()):
        return
    names = filter(None, (subject.name_of(Entity.WELL), subject.name_of(Role.CAUSE)))
    events = [
        scope.say(
            "event_from", what=" ".join(filter(None, what)), start=formats.moment(timezone.localtime(began), scope.lang)
        )
        for began, *what in earlier.values_list(scope.shown(start), *map(scope.shown, names))[:_EVENTS_NAMED]
    ]
    more = [scope.say("more", n=count - _EVENTS_NAMED)] if count > _EVENTS_NAMED else []
    scope.note("ran_on", n=count, events=listed([*events, *more], scope.lang))
