"""Running a query."""

from typing import Any

from django.db.models import QuerySet

from core.caller import Caller
from domains.phrases import say
from domains.query import describe
from domains.query.charts import chart_for
from domains.query.links import admin_url
from domains.query.listing import list_records
from domains.query.measuring import measure
from domains.query.selection import Selection, iso
from domains.query.spec import MAX_ROWS, Filter, Query
from domains.query.table import Column, Table


def records(query: Query, caller: Caller) -> QuerySet[Any]:
    """The records that the caller may see and the query's filters and period select."""
    return Selection(resolved(query, caller), caller).rows


def run(query: Query, caller: Caller) -> Table:
    """Return the query's result, or raise a Refusal that says why there is none."""
    query = resolved(query, caller)
    table = _compare(query, caller) if query.compare_with else _run_one(query, caller)
    table.understood = describe.understood(query, caller.lang)
    table.method = describe.method(query, table.matched, caller.lang)
    table.admin_url = admin_url(query, caller)
    table.chart = chart_for(query, table)
    return table


def resolved(query: Query, caller: Caller) -> Query:
    """Replace each `among` with the members that its own query gives."""

    def resolve(condition: Filter) -> Filter:
        changes: dict[str, Any] = {"alternatives": [resolve(other) for other in condition.alternatives]}
        if inner := condition.among:
            rows = run(inner.but(limit=inner.limit or MAX_ROWS), caller).rows
            changes |= {"among": None, "values": [v for row in rows if (v := row[inner.group_by[0]]) is not None]}
        return condition.model_copy(update=changes)

    return query.but(filters=[resolve(f) for f in query.filters], share=[resolve(f) for f in query.share])


def _run_one(query: Query, caller: Caller) -> Table:
    selection = Selection(query, caller)
    table = measure(selection) if query.measures else list_records(selection)
    selection.note_undecided()
    table.notes = selection.scope.notes
    table.covers = (iso(selection.covers[0]), iso(selection.covers[1])) if selection.covers else None
    table.summary["has_data"] = bool(table.matched) or selection.has_data()
    return table


def _compare(query: Query, caller: Caller) -> Table:
    periods = [period for period in (query.period, *query.compare_with) if period]
    tables = [_run_one(query.but(period=period, compare_with=[]), caller) for period in periods]
    fullest = max(tables, key=lambda table: (bool(table.matched), len(table.columns)))
    # Periods whose data arrived in different units must not be compared in them.
    units = (
        {m.column: fullest.column(m.column).unit for m in query.measures if m.column in fullest.rows[0]}
        if fullest.rows
        else {}
    )
    if any(t.matched and t.column(name).unit != unit for t in tables for name, unit in units.items()):
        alike = [m.model_copy(update={"unit": units.get(m.column) or m.unit}) for m in query.measures]
        tables = [_run_one(query.but(period=period, compare_with=[], measures=alike), caller) for period in periods]

    rows, notes = [], []
    for period, table in zip(periods, tables, strict=True):
        label = describe.period_text(period, caller.lang)
        for row in table.rows or ([] if query.group_by and not query.rollup else [{}]):
            values = row if table.summary["has_data"] else {}
            rows.append({"period": label} | {column.name: values.get(column.name) for column in fullest.columns})
        notes += [f"{label}: {note}" for note in table.notes]
    spans = [table.span for table in tables if table.span]
    return fullest.model_copy(
        update={
            "columns": [Column(name="period", label=say(caller.lang, "period")), *fullest.columns],
            "rows": rows,
            "row_count": sum(max(table.row_count, 1) for table in tables),
            "matched": sum(table.matched for table in tables),
            "notes": notes,
            "summary": {"splits": fullest.summary["splits"], "has_data": any(t.summary["has_data"] for t in tables)},
            "span": (min(span[0] for span in spans), max(span[1] for span in spans)) if spans else None,
        }
    )
