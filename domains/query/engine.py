"""Running a query."""

from typing import Any

from django.db.models import Model, QuerySet

from core.caller import Caller
from core.models import User
from core.refusals import Refusal
from domains.catalog import SUBJECTS, Agg, Role, subject_of
from domains.phrases import say
from domains.query import caveats, describe
from domains.query.charts import chart_for
from domains.query.links import admin_url, query_behind
from domains.query.listing import list_records
from domains.query.measuring import MAX_POINTS, measure
from domains.query.nesting import resolved, selection_for
from domains.query.selection import iso
from domains.query.spec import Filter, Measure, Query
from domains.query.table import Column, Table
from domains.query.versions import SourceScope, source_called


def records(query: Query, caller: Caller) -> QuerySet[Any]:
    """The records that the caller may see and the query's filters and period select."""
    return selection_for(resolved(query, caller), caller).rows


def records_behind(token: str, user: User, model: type[Model]) -> QuerySet[Any]:
    """The records that an answer's link stands for, as far as this user may see them."""
    query, caller = query_behind(token, user)
    if subject_of(model) is not query.about:
        raise Refusal(say("en", "bad_link"))
    return records(Query(subject=query.subject, behind=[query]), caller)


def run(query: Query, caller: Caller) -> Table:
    """Return the query's result, or raise a Refusal that says why there is none."""
    asked = query.filters
    link, query = admin_url(query, caller), resolved(query, caller)
    table = _compare(query, caller) if query.compare_with else _run_one(query, caller)
    table.understood = describe.understood(query, caller.lang)
    table.method = describe.method(query, table.matched, caller.lang)
    table.admin_url = link
    table.notes += describe.limits_notes(query, caller.lang)
    if query.source:
        key = "filled_in" if query.fills_in else "according_to"
        table.notes.insert(0, say(caller.lang, key, source=source_called(query.source, caller.lang)))
    if members := _members(asked, query.filters):
        table.summary["members"] = members
    table.chart = chart = chart_for(query, table, caller.lang)
    if chart and chart.kind == "line" and not query.limit and len(table.rows) < table.row_count <= MAX_POINTS:
        drawn = {chart.x, *chart.y, chart.series, "unit"}
        whole = table.uncut or (_compare if query.compare_with else _run_one)(query.but(limit=MAX_POINTS), caller).rows
        chart.points = [{name: value for name, value in row.items() if name in drawn} for row in whole]
    return table


def _members(asked: list[Filter], found: list[Filter]) -> dict[str, list[Any]]:
    """By field, the values that all of its inner queries picked."""
    members: dict[str, list[Any]] = {}
    for given, each in zip(asked, found, strict=True):
        if given.among and each.op == "in":
            members[each.field] = [value for value in each.values if value in members.get(each.field, [value])]
    return members


def _run_one(query: Query, caller: Caller) -> Table:
    selection = selection_for(query, caller)
    if selection.exchange.wanted:
        selection.exchange.account_for(selection.scope, selection.rows)
    table = measure(selection) if query.measures else list_records(selection)
    if isinstance(selection.scope, SourceScope) and not query.fills_in:
        selection.scope.account_for(selection_for(query.but(source=None), caller).rows, table.matched)
    selection.note_undecided()
    selection.note_left_out()
    caveats.note_production_days(selection)
    caveats.note_running_on(selection)
    table.notes = selection.scope.notes
    table.covers = (iso(selection.covers[0]), iso(selection.covers[1])) if selection.covers else None
    table.summary["has_data"] = bool(table.matched) or selection.has_data()
    subject, listed = query.about, {column.name for column in table.columns}
    adding_up = {field.name for field in subject.fields if field.aggregate == Agg.SUM} & listed
    totals = [Measure(name=name) for name in subject.summary if name in adding_up]
    # Under a ranking, the total of all the rows would be taken for that of the top few.
    if not query.measures and not query.is_ranking and not subject.is_series and table.matched > 1 and totals:
        added = measure(selection_for(query.but(measures=totals, order=None, offset=0, limit=None), caller))
        table.summary["totals"] = added.model_dump(include={"columns", "rows"})
    if subject.trusted and table.matched and any(subject.role_of(f.field) == Role.VALUE for f in query.filters):
        table.summary["step_seconds"] = selection.step_seconds()
    return table


def _left_unsaid(table: Table) -> dict[str, Any]:
    """A period with one currency, plan or tag has no column for it, though another period may need one."""
    shared = dict(table.summary.get("shared", {}))
    currency = SUBJECTS[table.subject].name_of(Role.CURRENCY) if table.subject else ""
    unit = shared.get(currency) or next((column.unit for column in table.columns if column.unit), None)
    return shared | {"unit": unit}


def _compare(query: Query, caller: Caller) -> Table:
    periods = [period for period in (query.period, *query.compare_with) if period]
    tables = [_run_one(query.but(period=period, compare_with=[]), caller) for period in periods]
    fullest = max(tables, key=lambda table: (bool(table.matched), len(table.columns)))
    # Periods whose data arrived in different units must not be compared in them.
    measured = {m.column for m in query.measures}
    units = {column.name: column.unit for column in fullest.columns if column.name in measured}
    if any(t.matched and c.unit != units.get(c.name, c.unit) for t in tables for c in t.columns):
        alike = [m.model_copy(update={"unit": units.get(m.column) or m.unit}) for m in query.measures]
        tables = [_run_one(query.but(period=period, compare_with=[], measures=alike), caller) for period in periods]

    rows, notes = [], []
    for period, table in zip(periods, tables, strict=True):
        label = describe.period_text(period, caller.lang)
        for row in table.rows or ([] if query.group_by and not query.rollup else [{}]):
            values = _left_unsaid(table) | row if table.summary["has_data"] else {}
            rows.append({"period": label} | {column.name: values.get(column.name) for column in fullest.columns})
        notes += [f"{label}: {note}" for note in table.notes]
    spans = [table.span for table in tables if table.span]
    return fullest.model_copy(
        update={
            "columns": [Column(name="period", label=say(caller.lang, "period")), *fullest.columns],
            "rows": rows,
            "uncut": [],
            "row_count": sum(max(table.row_count, 1) for table in tables),
            "matched": sum(table.matched for table in tables),
            "notes": notes,
            "summary": {"splits": fullest.summary["splits"], "has_data": any(t.summary["has_data"] for t in tables)},
            "span": (min(span[0] for span in spans), max(span[1] for span in spans)) if spans else None,
        }
    )
