"""A query with measures, from its groups to its table."""

import math
from typing import Any

from core.models import SiteSettings
from core.refusals import NotRecorded
from domains.catalog import Agg, Role
from domains.query import caveats, describe, grains, shaping
from domains.query.conditions import currency_to_compare
from domains.query.figures import Group, is_a_level
from domains.query.grouping import MAX_GROUPS, Grouping
from domains.query.selection import Selection, iso
from domains.query.shaping import Row
from domains.query.showing import rounded
from domains.query.spec import DEFAULT_ROWS, Filter, Query
from domains.query.table import Column, Table
from domains.units import find_unit

MAX_POINTS = 6000  # in a chart whose table is cut


def measure(selection: Selection) -> Table:
    query = selection.query
    grouping = Grouping(selection)
    _refuse_if_nothing_recorded(grouping)
    summary = {"splits": grouping.splits} | _totals(grouping) | ({"shared": grouping.shared} if grouping.shared else {})
    _add_shares(grouping)
    first, columns, keys = query.measures[0].column, grouping.columns, [*grouping.splits, *query.group_by]
    candidates = _candidates(grouping)
    rows = _passing(grouping, candidates)
    if query.rollup:
        columns, rows = _rolled_up(grouping, candidates, rows)
        keys, first = keys[:-1], "groups" if query.rollup == Agg.COUNT else first
    elif query.bucket and len(rows) > 1 and (valued := _valued(rows, "share" if query.share else first)):
        valued = shaping.in_order(valued, "share" if query.share else first, descending=True)
        summary |= {"highest": valued[0], "lowest": valued[-1]}
    caveats.note_all(grouping)
    is_cut_series = query.bucket and not query.limit and DEFAULT_ROWS < len(rows) <= MAX_POINTS
    return Table(
        subject=query.subject,
        columns=columns,
        rows=_ranked_and_cut(grouping, query, rows, keys, first),
        uncut=_ranked_and_cut(grouping, query.but(limit=MAX_POINTS), rows, keys, first) if is_cut_series else [],
        row_count=len(rows),
        matched=grouping.matched,
        understood="",
        summary=summary,
        span=_span(grouping),
    )


def picked(grouping: Grouping, is_cut: bool) -> list[tuple[Row, Group]]:
    """The groups that the result rests on: those that pass its conditions and, if `is_cut`, its limit."""
    query = grouping.query if is_cut else grouping.query.but(limit=MAX_GROUPS, offset=0)
    _add_shares(grouping)
    first, keys = query.measures[0].column, [*grouping.splits, *query.group_by]
    candidates = _candidates(grouping)
    rows = _passing(grouping, candidates)
    if query.rollup:
        _columns, rolled = _rolled_up(grouping, candidates, rows)
        rolled = _ranked_and_cut(grouping, query, rolled, keys[:-1], "groups" if query.rollup == Agg.COUNT else first)
        inner = shaping.partition(_valued(rows, first), keys[:-1])
        rows = [row for outer in shaping.partition(rolled, keys[:-1]) for row in inner.get(outer, ())]
    else:
        rows = _ranked_and_cut(grouping, query, rows, keys, first)
    groups = {id(row): group for row, group in zip(grouping.rows, grouping.groups, strict=True)}
    return [(row, groups[id(row)]) for row in rows]


def _valued(rows: list[Row], name: str) -> list[Row]:
    return [row for row in rows if row[name] is not None]


def _totals(grouping: Grouping) -> dict[str, Any]:
    """The sums over all the groups, where groups may be added."""
    first, *others = (m.column for m in grouping.query.measures)
    if not grouping.query.group_by or grouping.apart or not grouping.figures[first].is_additive:
        return {}

    def total(name: str) -> float:
        return rounded(math.fsum(row[name] or 0 for row in grouping.rows))

    others = [name for name in others if grouping.figures[name].is_additive and any(r[name] for r in grouping.rows)]
    return {"total": total(first), "other_totals": {name: total(name) for name in others}}


def _add_shares(grouping: Grouping) -> None:
    query = grouping.query
    first = query.measures[0].column
    if not query.share:
        if not query.share_of_total:
            return
        if not grouping.figures[first].is_additive:
            grouping.scope.note("no_shares")
            return
        if query.group_by and set(query.group_by) <= set(grouping.apart):
            raise _unmixable(grouping, query.group_by[0])
    grouping.columns.append(Column(name="share", label=grouping.scope.say("share"), type="number", unit="%"))
    for members in shaping.partition(grouping.rows, grouping.apart).values():
        total = sum(row[first] or 0 for row in members)
        for row in members:
            row["share"] = shaping.percent(row[first], row["whole"] if query.share else total)


def _unmixable(grouping: Grouping, name: str) -> NotRecorded:
    return NotRecorded(grouping.scope.say("never_mixed", field=grouping.scope.label(name)))


def _candidates(grouping: Grouping) -> list[Row]:
    """The groups that belong in the answer, before any condition on their figures."""
    query, rows = grouping.query, grouping.rows
    if query.order and query.is_ranking and query.order.by not in query.group_by:
        rows = _rankable(grouping, rows)
    named = {f.field for f in query.filters if f.op == "in"}
    if query.group_by and not query.bucket and not named & set(query.group_by):  # such as gas wells in a table of oil
        rows = [row for row in rows if any(row[m.column] is not None for m in query.measures)]
    return rows


def _passing(grouping: Grouping, rows: list[Row]) -> list[Row]:
    columns = {column.name: column for column in grouping.columns}
    for condition in grouping.query.having:
        column, figure = columns[condition.field], grouping.figures[condition.field]
        if condition.than:
            rows = _beyond_their_limits(grouping, rows, condition, column)
            continue
        is_amount = figure.field and figure.field.is_money and figure.agg not in (Agg.COUNT, Agg.DISTINCT)
        if is_amount and (condition.unit or any(condition.values)):
            currencies = [row.get(column.unit_from, column.unit) for row in rows]
            currency = currency_to_compare(grouping.scope, sorted(set(currencies) - {""}), condition.unit)
            rows = [row for row, its in zip(rows, currencies, strict=True) if its == currency]
        elif condition.unit:
            for unit in {row.get(column.unit_from, column.unit) for row in rows if row[column.name] is not None}:
                _require_convertible(grouping, unit, condition.unit)
        rows = [row for row in rows if shaping.satisfies(row, condition, column, is_a_level(figure.agg))]
    return rows


def _beyond_their_limits(grouping: Grouping, rows: list[Row], condition: Filter, column: Column) -> list[Row]:
    """Each group is compared with the figure for its own well, day or currency. With none there, it is left out."""
    keys, shared = [key for key in condition.limits[0].group if key in grouping.keys], grouping.shared
    limits = {tuple(limit.group[key] for key in keys): limit.comparison for limit in condition.limits}
    if len(limits) < len(condition.limits):
        raise NotRecorded(grouping.scope.say("several_to_compare"))
    passed = []
    for row in _valued(rows, column.name):
        if limit := limits.get(tuple((shared | row).get(key) for key in keys)):
            _require_convertible(grouping, row.get(column.unit_from, column.unit), limit.unit or "")
            if shaping.satisfies(row, limit, column, is_a_level(grouping.figures[condition.field].agg)):
                passed.append(row)
    return passed


def _require_convertible(grouping: Grouping, have: str, want: str) -> None:
    shown, given = find_unit(have), find_unit(want)
    if have.casefold() != want.casefold() and not (shown and given and set(shown.quantities) & set(given.quantities)):
        raise NotRecorded(grouping.scope.say("no_conversion", have=have or grouping.scope.say("no_unit"), want=want))


def _rolled_up(grouping: Grouping, candidates: list[Row], passed: list[Row]) -> tuple[list[Column], list[Row]]:
    query, scope = grouping.query, grouping.scope
    *outer, inner = (*grouping.splits, *query.group_by)
    mixes_units = any(column.unit_from for column in grouping.columns)
    if inner in grouping.apart and query.rollup != Agg.COUNT and (mixes_units or query.rollup == Agg.SUM):
        raise _unmixable(grouping, inner)
    first = query.measures[0].column
    rows = shaping.roll_up(query, _valued(candidates, first), _valued(passed, first), outer)
    columns = [
        *(column for column in grouping.columns if column.name in (rows[0] if rows else outer)),
        Column(name="groups", label=describe.groups_noun(query.about, inner, scope.lang), type="number"),
        Column(name="out_of", label=scope.say("whole"), type="number"),
    ]
    return columns, rows


def _ranked_and_cut(grouping: Grouping, query: Query, rows: list[Row], keys: list[str], first: str) -> list[Row]:
    """Each currency, plan or tag has a ranking of its own. The site's currency comes first."""
    figure = "share" if query.share else first
    if query.share and query.order and query.order.by == first:
        query = query.but(order=query.order.model_copy(update={"by": "share"}))
    tied_on = query.order.by if query.order and rows and query.order.by in rows[0] else figure
    apart = [*grouping.splits, *filter(None, [query.limit_per])]
    for name in reversed(apart):
        rows = shaping.in_order(rows, name, descending=False)
        if query.about.role_of(name) == Role.CURRENCY:
            own = SiteSettings.current().currency
            rows.sort(key=lambda row: row[name] != own)
    rankings = (shaping.arrange(query, part, keys, figure) for part in shaping.partition(rows, apart).values())
    return [row for ranking in rankings for row in shaping.cut(query, ranking, tied_on)]


def _refuse_if_nothing_recorded(grouping: Grouping) -> None:
    """A measure that was never recorded is refused; beside others that were, it is only owned up to."""
    scope = grouping.scope
    empty = [f for name, f in grouping.figures.items() if not any(row[name] for row in grouping.rows)]
    never = [f.measure.name for f in empty if not scope.is_recorded(f.measure.name)]
    if never and len(never) == len(grouping.figures):
        scope.require(never[0])
    for name in never if grouping.matched else ():
        scope.note("hidden" if name in scope.hidden else "not_recorded_here", field=scope.label(name))


def _rankable(grouping: Grouping, rows: list[Row]) -> list[Row]:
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
    first, period = min(group["first"] for group in dated), grouping.query.period
    months = [grains.days_of(group["last_month"], "month")[-1] for group in dated if group.get("last_month")]
    last = max([*(group["last"] for group in dated), *months])
    if months and period:  # a prorated month stands only for the days asked about
        first, last = max(first, period.first_day or first), min(last, period.last_day or last)
    return iso(first), iso(last)
