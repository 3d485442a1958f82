"""A query with measures, from its groups to its table."""

from datetime import date
from typing import Any

from django.db.models import Count
from django.utils import timezone

from core import formats
from core.formats import tidy
from domains.catalog import Agg, Kind
from domains.query import describe, grains, shaping
from domains.query.figures import VOLUMES
from domains.query.grouping import Grouping
from domains.query.selection import Selection, as_time, iso
from domains.query.table import Column, Table
from domains.units import SCF_PER_BOE, Quantity


def measure(selection: Selection) -> Table:
    query, scope = selection.query, selection.scope
    grouping = Grouping(selection)
    _refuse_if_nothing_recorded(grouping)
    first = query.measures[0].column
    columns, rows, keys = grouping.columns, grouping.rows, [*grouping.splits, *query.group_by]
    summary: dict[str, Any] = {"splits": grouping.splits}
    if grouping.figures[first].is_additive and query.group_by and not grouping.splits and not _mixes_units(grouping):
        summary["total"] = tidy(sum(row[first] or 0 for row in rows))
        others = [m.column for m in query.measures[1:] if grouping.figures[m.column].is_additive]
        summary["other_totals"] = {
            name: tidy(sum(row[name] or 0 for row in rows)) for name in others if any(row[name] for row in rows)
        }

    if query.share or (query.share_of_total and grouping.figures[first].is_additive):
        columns.append(Column(name="share", label=scope.say("share"), type="number", unit="%"))
        for members in shaping.partition(rows, grouping.splits).values():
            total = sum(row[first] or 0 for row in members)
            for row in members:
                row["share"] = shaping.percent(row[first], row["whole"] if query.share else total)
    if query.order and query.limit and query.order.by not in query.group_by:
        rows = _rankable(grouping, rows)

    named = {f.field for f in query.filters if f.op == "in"}
    if query.group_by and not query.bucket and not named & set(query.group_by):  # such as gas wells in a table of oil
        rows = [row for row in rows if any(row[m.column] is not None for m in query.measures)]
    everything = [row for row in rows if row[first] is not None]
    by_name = {column.name: column for column in columns}
    rows = [row for row in rows if all(shaping.satisfies(row, c, by_name[c.field]) for c in query.having)]
    if query.rollup:
        inner, keys = keys[-1], keys[:-1]
        rows = shaping.roll_up(query, everything, [row for row in rows if row[first] is not None], keys)
        kept = [c for c in columns if c.name in (rows[0] if rows else keys)]
        columns = [
            *kept,
            Column(name="groups", label=describe.groups_noun(selection.subject, inner, scope.lang), type="number"),
            Column(name="out_of", label=scope.say("whole"), type="number"),
        ]
        first = "groups" if query.rollup == Agg.COUNT else first

    by = "share" if query.share else first
    if query.share and query.order and query.order.by == first:
        query = query.but(order=query.order.model_copy(update={"by": "share"}))
    parts = shaping.partition(shaping.in_order(rows, keys[0], False) if grouping.splits else rows, grouping.splits)
    ranked = [shaping.arrange(query, members, keys, by) for members in parts.values()]
    by = query.order.by if query.order and rows and query.order.by in rows[0] else by
    shown = [row for members in ranked for row in shaping.cut(query, members, by)]
    if query.bucket and len(rows) > 1 and not query.rollup:
        valued = shaping.in_order([row for row in rows if row[first] is not None], first, descending=True)
        summary |= {"highest": valued[0], "lowest": valued[-1]} if valued else {}
    _add_caveats(grouping)
    return Table(
        subject=query.subject,
        columns=columns,
        rows=shown,
        row_count=len(rows),
        matched=grouping.matched,
        understood="",
        summary=summary,
        span=_span(grouping),
    )


def _mixes_units(grouping: Grouping) -> bool:
    return any(column.unit_from for column in grouping.columns)


def _refuse_if_nothing_recorded(grouping: Grouping) -> None:
    """A measure that was never recorded is refused; beside others that were, it is only owned up to."""
    scope = grouping.scope
    empty = [f for name, f in grouping.figures.items() if not any(row[name] for row in grouping.rows)]
    never = [f.measure.name for f in empty if not scope.is_recorded(f.measure.name)]
    if never and len(never) == len(grouping.figures):
        scope.require(never[0])
    for name in never if grouping.matched else ():
        scope.note("not_recorded_here", field=scope.label(name))


def _rankable(grouping: Grouping, rows: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """A blank is no answer to "which"."""
    query = grouping.query
    assert query.order
    for name in query.group_by:
        if blank := sum(g["matched"] for g, r in zip(grouping.groups, grouping.rows, strict=True) if r[name] is None):
            grouping.scope.note("blank_group", n=blank, field=grouping.scope.label(name))
    return [row for row in rows if all(row[name] is not None for name in (*query.group_by, query.order.by))]


def _span(grouping: Grouping) -> tuple[str, str] | None:
    dated = [group for group in grouping.groups if group.get("first")]
    if not dated:
        return None
    months = [grains.days_of(group["last_month"], "month")[-1] for group in dated if group.get("last_month")]
    return iso(min(group["first"] for group in dated)), iso(max([*(group["last"] for group in dated), *months]))


def _add_caveats(grouping: Grouping) -> None:
    selection, scope, query, subject = grouping.selection, grouping.scope, grouping.query, grouping.selection.subject
    is_latest = all(figure.agg == Agg.LATEST for figure in grouping.figures.values())
    if selection.trust and not is_latest and (bad := selection.with_untrusted.exclude(selection.trust).count()):
        scope.note("bad_quality", n=bad)
    if not grouping.matched:
        return
    for figure in grouping.figures.values():
        field = figure.field
        if not field or figure.only or figure.agg in (Agg.COUNT, Agg.DISTINCT):
            continue
        valued = sum(figure.part(group, "n") or 0 for group in grouping.groups)
        if not subject.is_series and 0 < valued < grouping.matched and field.quantity not in VOLUMES:
            scope.note("missing_values", n=grouping.matched - valued, field=scope.label(field.name))
        if field.quantity == Quantity.EQUIVALENT:
            scope.note("boe_factor", n=SCF_PER_BOE)
        if field.is_money and grouping.splits:
            scope.note("currencies_apart")
        flag, asked = subject.mention, {*query.group_by, *(condition.field for condition in query.filters)}
        if field.is_money and flag and "status" not in asked and (held := selection.rows.filter(scope[flag]).count()):
            scope.note("includes", n=held, flag=scope.label(flag), noun=subject.noun(scope.lang, held))
    _note_coverage(grouping)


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
    by_value = any(selection.subject.by_name[f.field].kind in (Kind.NUMBER, Kind.TEXT) for f in grouping.query.filters)
    if selection.subject.is_periodic and not by_value and not any(g.get("last_month") for g in grouping.groups):
        expected = _days(max(first, period.first_day), min(last, period.last_day))
        if expected > 1 and (have := selection.rows.aggregate(n=Count("date", distinct=True))["n"]) < expected:
            scope.note("missing_days", have=have, n=_days(period.first_day, period.last_day))


def _days(first: date, last: date) -> int:
    return (last - first).days + 1
