"""Trips and outages, each counted once however many wells it hit."""

from collections import Counter
from typing import Any

from django.db.models import Count

from core.caller import Caller
from domains.analyses.indicators import IndicatorParams, begun, finished, heading, say, some_of
from domains.query import Chart, Table, records
from domains.query.describe import period_text
from domains.query.selection import iso


class OutageParams(IndicatorParams):
    subject = "deferments"


def count_outages(params: OutageParams, caller: Caller) -> Table:
    lang, period = caller.lang, params.period
    table = begun(params, "count_outages", period, caller)
    if not table.summary["has_data"]:
        return table
    outages = records(params.query(period=period), caller).values_list("start_time", "cause").annotate(n=Count("pk"))
    rows = [{"start": iso(start), "cause": cause, "wells": n} for start, cause, n in outages.order_by("-start_time")]
    when = period_text(period, lang, with_preposition=True) if period else say(lang, "in_all")
    by_cause = Counter(row["cause"] for row in rows if row["cause"]).most_common()
    causes = [f"{cause} {n}" for cause, n in by_cause]
    table.chart = _drawn(by_cause, rows, caller)
    headline = say(lang, "n_outages", n=len(rows), where=params.where(caller), when=when)
    return finished(
        table,
        [heading("start", caller.lang, "time"), heading("cause", caller.lang), heading("wells", caller.lang, "number")],
        rows,
        f"{headline}: {some_of(causes, caller)}" if causes[1:] else headline,
        say(lang, "counted_once", n=table.matched) if table.matched > len(rows) else "",
    )


def _drawn(by_cause: list[tuple[str, int]], rows: list[dict[str, Any]], caller: Caller) -> Chart:
    """How many had each cause or, where they all had one, how many wells each hit."""
    if not by_cause[1:]:
        return Chart(kind="bar", x="start", y=["wells"])
    name = say(caller.lang, "count_outages")
    return Chart(kind="bar", x="cause", y=[name], points=[{"cause": cause, name: n} for cause, n in by_cause])
