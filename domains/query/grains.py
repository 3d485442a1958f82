"""Rows for days beside rows for months: nothing counts twice, and a month's actual is never split."""

from datetime import date, timedelta
from typing import Any

from django.db.models import Case, Exists, F, Func, OuterRef, Q, Subquery, UniqueConstraint, When
from django.db.models.lookups import Exact

from core.refusals import NotRecorded
from domains.catalog import Kind
from domains.models.base import Grain, days_in_month
from domains.query.conditions import within
from domains.query.scope import Scope
from domains.query.spec import Period
from domains.sql import DaysInMonth, MonthEnd, MonthStart

DAILY, MONTHLY = Q(grain=Grain.DAY), Q(grain=Grain.MONTH)


def days_of(day: date, grain: str, period: Period | None = None) -> list[date]:
    """The days of the period that a row stands for."""
    days = [day + timedelta(days=n) for n in range(days_in_month(day) if grain == Grain.MONTH else 1)]
    first, last = (period.first_day, period.last_day) if period else (None, None)
    return [d for d in days if (not first or d >= first) and (not last or d <= last)]


def reconcile(scope: Scope, chosen: Q, period: Period | None, by_day: bool) -> Q:
    """Return the period's condition, and make the scope count each month once."""
    in_period = within(scope, period) if period else Q()
    cut = _cut_months(period)
    monthly = scope.select(MONTHLY, chosen, in_period | Q(date__in=cut) if period else Q())
    if not monthly.exists():
        return in_period
    if scope.subject.spread_months and not by_day:
        in_period |= MONTHLY & Q(date__in=cut) if cut else Q()
        unsplit, weights = Q(), cut
    else:
        needed = monthly if by_day else monthly.filter(date__in=cut)
        if needed.exclude(Exists(_same_month(scope).filter(DAILY, in_period))).exists():
            raise NotRecorded(scope.say("only_monthly"))
        if by_day:
            return in_period & DAILY
        in_period &= ~(MONTHLY & Q(date__in=cut))
        unsplit, weights = ~Q(*(Q(date__range=(m, days_of(m, Grain.MONTH)[-1])) for m in cut), _connector=Q.OR), {}

    overlap = monthly.filter(Exists(_same_month(scope).filter(DAILY))).exists()
    for field in scope.subject.fields:
        if field.kind == Kind.NUMBER and field.is_stored and (overlap or weights):
            value: Any = F(field.attr)
            if weights:
                value *= Case(*(When(MONTHLY, date=m, then=weight) for m, weight in weights.items()), default=1.0)
            scope.counted[field.name] = Case(When(_wins(scope, field.attr, unsplit), then=value)) if overlap else value
    return in_period


def _cut_months(period: Period | None) -> dict[date, float]:
    """The months that the period holds only a part of, with that part."""
    edges = filter(None, (period.first_day, period.last_day)) if period else ()
    months = {edge.replace(day=1) for edge in edges}
    parts = {month: len(days_of(month, Grain.MONTH, period)) / days_in_month(month) for month in months}
    return {month: part for month, part in parts.items() if part < 1}


def _same_month(scope: Scope) -> Any:
    """The rows of the outer row's month, and of its well or location."""
    meta = scope.subject.model._meta
    key = next(constraint for constraint in meta.constraints if isinstance(constraint, UniqueConstraint))
    owner = {name: OuterRef(name) for name in key.fields if name not in ("date", "grain")}
    return scope.all.filter(**owner, date__gte=MonthStart(OuterRef("date")), date__lte=MonthEnd(OuterRef("date")))


def _wins(scope: Scope, attr: str, unsplit: Q) -> Q:
    """Daily rows win when they cover their month or it has no monthly value."""
    valued = _same_month(scope).filter(**{f"{attr}__isnull": False})
    daily_rows = Subquery(valued.filter(DAILY).annotate(n=Func("pk", function="COUNT")).values("n"))
    covered = Q(Exact(daily_rows, DaysInMonth("date")))
    outranked = unsplit & Q(Exists(valued.filter(MONTHLY, date=MonthStart(OuterRef("date"))))) & ~covered
    return DAILY & ~outranked | MONTHLY & ~covered
