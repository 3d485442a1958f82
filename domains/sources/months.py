"""One source's months against another's days. They are different rows, so no `Difference` tells of them."""

from collections.abc import Iterator
from typing import Any

from django.db.models import Exists, F, FloatField, Func, Q, Subquery

from core import formats
from domains.catalog import Agg, Field, Kind
from domains.models import Source
from domains.query.grains import DAILY, MONTHLY, same_month
from domains.query.selection import Selection
from domains.query.showing import shown_in
from domains.query.versions import according_to, given_by
from domains.sources.telling import say
from domains.sql import DaysInMonth


def outranked_months(selection: Selection, fields: list[Field]) -> Iterator[dict[str, Any]]:
    """What to tell of each source whose month gives way to days that others gave, and that add up to another figure."""
    lang = selection.scope.lang
    added = [
        f for f in fields if f.kind == Kind.NUMBER and f.aggregate == Agg.SUM and f.name in selection.scope.counted
    ]
    for source in Source.ranked() if added else ():
        found = {field: months for field in added if (months := _differing(selection, source, field))}
        if not found:
            continue
        rows = len({pk for months in found.values() for pk in months})
        figures = "; ".join(_totals(selection, field, list(months.values())) for field, months in found.items())
        yield {
            "text": say(lang, "months_differ", source=source, n=rows, figures=figures),
            "source": source.name,
            "rows": rows,
            "settled": 0,
            "fields": [field.name for field in found],
            "figures": [],
        }


def _differing(selection: Selection, source: Source, field: Field) -> dict[int, tuple[float, float]]:
    """By the month's row, the total of its days and its own figure."""
    valued = Q(**{f"{field.attr}__isnull": False})
    days = same_month(selection.scope).filter(DAILY, valued)

    def of_days(function: str) -> Subquery:
        return Subquery(days.annotate(n=Func(F(field.attr), function=function, output_field=FloatField())).values("n"))

    months = according_to(source, selection.rows.filter(MONTHLY, valued)).order_by()
    months = months.exclude(Exists(days.filter(given_by(source, days.model))))
    covered = months.alias(daily_rows=of_days("COUNT")).filter(daily_rows=DaysInMonth("date"))
    return {
        pk: (ours, theirs)
        for pk, ours, theirs in covered.values_list("pk", of_days("SUM"), field.attr)
        if 100 * abs(theirs - ours) > max(source.tolerance, 1e-9) * max(abs(ours), abs(theirs))
    }


def _totals(selection: Selection, field: Field, months: list[tuple[float, float]]) -> str:
    asked = next((each.unit for each in selection.query.measures if each.name == field.name), None)
    days = selection.rows.filter(DAILY).order_by()
    arrived_in = list(days.values_list(field.unit_attr, flat=True).distinct()) if field.unit_attr else []
    shown = shown_in(selection.scope, field, asked, arrived_in, rate=False)
    lang, what = selection.scope.lang, selection.scope.label(field.name)
    ours, theirs = (formats.amount(shown(sum(figures)), shown.label, lang) for figures in zip(*months, strict=True))
    return say(lang, "month_and_days", what=what, month=theirs, days=ours)
