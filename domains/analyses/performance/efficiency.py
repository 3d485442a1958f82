"""Production efficiency: what was produced, of what could have been."""

from typing import Any, Literal

from pydantic import Field

from core import formats
from core.caller import Caller
from core.refusals import NotRecorded
from domains.analyses.common import local_day, log_begins
from domains.analyses.indicators import finished, some_of
from domains.analyses.performance.common import RankedParams, Span, column, in_own_units, percent, say, table_of
from domains.query import Chart, Measure, Query, Table, run
from domains.query.describe import days_text, when_text
from domains.query.scope import Scope
from domains.query.spec import MAX_ROWS

Row = dict[str, Any]
_COLUMN_TYPES = {"day": "date", "month": "month"}


class EfficiencyParams(RankedParams):
    measures: list[Literal["oil", "gas"]] = Field([], max_length=2, description="By default both.")  # type: ignore[assignment]
    group_by: Literal["well_id", "field", "day", "month"] | None = None


def production_efficiency(params: EfficiencyParams, caller: Caller) -> Table:
    lang, key = caller.lang, params.group_by or ("well_id" if params.rank else None)
    if not (log := log_begins("deferments", caller)):
        raise NotRecorded(say(lang, "no_deferments"))
    table = table_of("production_efficiency", params, params.query(period=params.period), caller)
    if not table.span:
        return table
    span = Span(*map(local_day, table.span))
    first_row, known = log
    if span.first < known or span.last < first_row:  # those days would seem perfect
        begin = say(lang, "deferments_begin", day=formats.day(first_row, lang))
        if span.last < first_row:
            raise NotRecorded(begin)
        table = production_efficiency(params.model_copy(update={"period": Span(known, span.last).period}), caller)
        table.notes.append(begin)
        return table
    subjects = [Scope(Query(subject=name).about, caller) for name in ("production", "deferments")]
    products = [name for name in params.products() if all(scope.is_recorded(name) for scope in subjects)]
    by_product = [rows for name in products if (rows := _rows(params, name, key, span, caller))]
    if not by_product:
        return table
    facts = {"where": params.where(caller), "when": days_text(*span, lang)}
    columns = [column("efficiency", lang, "number", "%"), *in_own_units(lang, "produced", "deferred")]
    rows = [row for each in by_product for row in each]
    if key is None:
        table.chart = Chart(kind="bar", x="product", y=["efficiency"])
        return finished(
            table, columns, rows, *(say(lang, "efficiency", **_figures(row, caller), **facts) for row in rows)
        )
    sentences = [_groups_told(each, key, params.top, facts, caller) for each in by_product]
    table.summary["picked"] = {key: [rows[0][key]]} if params.rank and key not in _COLUMN_TYPES else {}
    kind: Any = "line" if key in _COLUMN_TYPES and not params.rank else "bar"
    table.chart = Chart(kind=kind, x=key, y=["efficiency"], series="product", points=rows)
    return finished(table, [column(key, lang, _COLUMN_TYPES.get(key, "text")), *columns], rows, *sentences)


def _rows(params: EfficiencyParams, product: str, key: str | None, span: Span, caller: Caller) -> list[Row]:
    """The deferments are those of the days that have production figures."""
    measure = Measure(name=product, unit=params.unit)
    query = params.query(measures=[measure], group_by=[key] if key else [], period=params.period, limit=MAX_ROWS)
    made = run(query, caller)
    unit, label = made.column(product).unit, query.about.label(caller.lang, product)
    losses = query.but(subject="deferments", measures=[Measure(name=product, unit=unit)], period=span.period)
    lost = {row.get(key or ""): row[product] or 0 for row in run(losses, caller).rows}
    rows = []
    for member, actual in ((row.get(key or ""), row[product]) for row in made.rows if row[product] is not None):
        if could := actual + (deferred := lost.get(member, 0)):
            figures = {"efficiency": formats.tidy(100 * actual / could), "produced": actual, "deferred": deferred}
            rows.append(({key: member} if key else {}) | figures | {"product": label, "unit": unit})
    is_in_time = key in _COLUMN_TYPES and not params.rank
    return rows if is_in_time else sorted(rows, key=lambda row: -row["efficiency"] * params.sign)


def _figures(row: Row, caller: Caller) -> dict[str, str]:
    volumes = {name: formats.amount(row[name], row["unit"], caller.lang) for name in ("produced", "deferred")}
    return volumes | {"product": row["product"], "percent": percent(row["efficiency"], caller.lang)}


def _groups_told(rows: list[Row], key: str, top: int | None, facts: dict[str, str], caller: Caller) -> str:
    lang, kind = caller.lang, _COLUMN_TYPES.get(key)
    names = [when_text(row[key], kind, lang) if kind else row[key] or "–" for row in rows]
    told = [f"{name} {percent(row['efficiency'], lang)}" for name, row in zip(names, rows, strict=True)]
    return say(lang, "efficiencies", product=rows[0]["product"], told=some_of(told[:top], caller), **facts)
