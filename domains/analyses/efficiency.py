"""How much of what could have been done was done: production efficiency, and maintenance compliance."""

from typing import ClassVar, Literal

from core import formats
from core.caller import Caller
from core.refusals import NotRecorded
from domains.analyses.common import local_day
from domains.analyses.indicators import IndicatorParams, begun, finished, heading, say
from domains.query import Filter, Measure, Period, Query, Table, records, run
from domains.query.describe import days_text
from domains.query.scope import Scope


class EfficiencyParams(IndicatorParams):
    subject = "production"


class ComplianceParams(IndicatorParams):
    subject = "work_orders"
    yields_to_queries: ClassVar = True

    measures: list[Literal["compliance"]] = []


def production_efficiency(params: EfficiencyParams, caller: Caller) -> Table:
    lang, losses = caller.lang, Query(subject="deferments")
    if not records(losses, caller).exists():
        raise NotRecorded(say(lang, "no_deferments"))
    if any(not params.query().about.by_name[condition.field].is_dimension for condition in params.filters):
        raise NotRecorded(say(lang, "only_by_well"))
    table = begun(params, "production_efficiency", params.period, caller)
    if not table.span:
        return table
    first, last = map(local_day, table.span)
    losses = Query(subject="deferments", filters=params.filters, period=Period.of_days(first, last))
    rows, sentences = [], []
    for product in ("oil", "gas"):
        if not all(Scope(query.about, caller).is_recorded(product) for query in (params.query(), losses)):
            continue
        made = run(params.query(measures=[Measure(name=product)], period=params.period), caller)
        actual, unit = made.rows[0][product], made.column(product).unit
        if not actual:
            continue
        deferred = run(losses.but(measures=[Measure(name=product, unit=unit)]), caller).rows[0][product] or 0
        percent, label = formats.tidy(100 * actual / (actual + deferred)), made.column(product).label
        rows.append({"product": label, "percent": percent, "actual": actual, "deferred": deferred, "unit": unit})
        figures = {name: formats.amount(rows[-1][name], unit, lang) for name in ("actual", "deferred")}
        facts = {"product": label, "where": params.where(caller), "when": days_text(first, last, lang)}
        sentences.append(say(lang, "efficiency", percent=formats.amount(percent, "%", lang), **figures, **facts))
    volumes = [
        heading(name, caller, "number").model_copy(update={"unit_from": "unit"}) for name in ("actual", "deferred")
    ]
    columns = [heading("product", caller), heading("percent", caller, "number", "%"), *volumes, heading("unit", caller)]
    return finished(table, columns, rows, *sentences)


def work_compliance(params: ComplianceParams, caller: Caller) -> Table:
    lang = caller.lang
    fell_due = [
        Filter(field="due_date", op="lt", values=[caller.today.isoformat()]),
        Filter(field="status", op="not_in", values=["cancelled"]),
    ]
    table = begun(params, "work_compliance", params.period, caller)
    due = params.query(filters=[*params.filters, *fell_due], measures=[Measure(name="count")], period=params.period)
    counted = run(due, caller)
    on_time = run(due.but(filters=[*due.filters, Filter(field="on_time", values=[True])]), caller).matched
    if not counted.span:
        return table
    table.matched, table.admin_url = counted.matched, counted.admin_url
    percent = formats.tidy(100 * on_time / counted.matched)
    first, last = map(local_day, counted.span)
    facts = {"where": params.where(caller), "when": days_text(first, last, lang)}
    return finished(
        table,
        [heading("percent", caller, "number", "%"), *(heading(name, caller, "number") for name in ("on_time", "due"))],
        [{"percent": percent, "on_time": on_time, "due": counted.matched}],
        say(lang, "compliance", percent=formats.amount(percent, "%", lang), done=on_time, n=counted.matched, **facts),
    )
