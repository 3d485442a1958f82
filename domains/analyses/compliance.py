"""Maintenance compliance: how much of the work that fell due was done on time."""

from typing import ClassVar, Literal

from core import formats
from core.caller import Caller
from domains.analyses.common import local_day
from domains.analyses.indicators import IndicatorParams, begun, finished, heading, say
from domains.query import Filter, Measure, Table, run
from domains.query.describe import days_text


class ComplianceParams(IndicatorParams):
    subject = "work_orders"
    yields_to_queries: ClassVar = True

    measures: list[Literal["compliance"]] = []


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
        [
            heading("percent", caller.lang, "number", "%"),
            *(heading(name, caller.lang, "number") for name in ("on_time", "due")),
        ],
        [{"percent": percent, "on_time": on_time, "due": counted.matched}],
        say(lang, "compliance", percent=formats.amount(percent, "%", lang), done=on_time, n=counted.matched, **facts),
    )
