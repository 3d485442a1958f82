"""How often equipment breaks down, and for how long."""

from datetime import date
from pathlib import Path
from typing import Any, ClassVar, Literal

from django.db.models import Avg, Count, Min, Sum
from pydantic import Field

from core import formats
from core.caller import Caller
from core.phrases import Phrases
from domains.analyses.common import Limit
from domains.analyses.indicators import IndicatorParams, begun, finished, heading, some_of
from domains.catalog import SUBJECTS, Entity
from domains.query import Chart, Filter, Period, Table, records
from domains.query.describe import days_text
from domains.query.scope import Scope

say = Phrases(Path(__file__).with_suffix(".toml"))
_BROKE_DOWN = Filter(field="broke_down", values=[True])
_FIGURES = {"breakdowns": Count("pk"), "mttr": Avg("downtime_hours"), "downtime": Sum("downtime_hours")}


class ReliabilityParams(IndicatorParams):
    subject = "work_orders"
    members: ClassVar = Entity.ASSET
    yields_to_queries: ClassVar = True
    higher_is_better: ClassVar = True

    unit: Literal["days", "hours"] = Field("days", description="Of the MTBF.")
    rank: Literal["highest", "lowest"] | None = Field(None, description="Order the assets by their MTBF.")
    top: Limit = Field(1, description="How many of the ranking to name.")


def reliability(params: ReliabilityParams, caller: Caller) -> Table:
    lang, scope = caller.lang, Scope(SUBJECTS["work_orders"], caller)
    for name in ("breakdown", "created_date"):
        scope.require(name, even_if_empty=True)
    first, last = _days_on_record(params.period or Period(), scope)
    period = Period.of_days(first, last) if first <= last else params.period or Period()
    period = period.model_copy(update={"field": "created_date"})
    others = params.model_copy(update={"filters": [each for each in params.filters if each != _BROKE_DOWN]})
    broken = params.model_copy(update={"filters": [*others.filters, _BROKE_DOWN]})
    table = begun(broken, "reliability", period, caller)
    if first > last:
        return table
    days, orders = (last - first).days + 1, records(broken.query(period=period), caller)
    time = days * (24 if params.unit == "hours" else 1)
    by_asset = orders.values("asset__name").annotate(**_FIGURES).order_by("-breakdowns", "asset__name")
    rows = [{"asset_id": row["asset__name"]} | _figures(row, time) for row in by_asset if row["asset__name"]]
    rows = rows[::-1] if params.rank == "highest" else rows
    units = {
        "mtbf": scope.say(params.unit),
        "breakdowns": "",
        "mttr": scope.say("hours"),
        "downtime": scope.say("hours"),
    }

    def told(row: dict[str, Any]) -> dict[str, Any]:
        return {name: formats.amount(row[name], unit, lang) for name, unit in units.items()} | {"n": row["breakdowns"]}

    overall = _figures(orders.aggregate(**_FIGURES), time)
    facts = {"where": others.where(caller), "when": days_text(first, last, lang), "days": formats.number(days, lang)}
    assets = [say(lang, "of_asset", asset=row["asset_id"], **told(row)) for row in rows]
    if params.rank and rows:
        picked = [row for n, row in enumerate(rows) if n < params.top or row["mtbf"] == rows[0]["mtbf"]]
        table.summary["picked"] = {"asset_id": [row["asset_id"] for row in picked]}
        sentences = [say(lang, params.rank, assets=some_of(assets[: len(picked)], caller), **facts)]
    elif overall["breakdowns"]:
        each = say(lang, "by_asset", assets=some_of(assets, caller)) * bool(rows[1:])
        together = say(lang, "together" if rows[1:] else "mtbf", **facts, **told(overall))
        is_compared = any(f.field == "asset_id" and f.op == "in" for f in params.filters)
        sentences = [each, together] if is_compared else [together, each]
        sentences += [say(lang, "mttr", **told(overall))] * (overall["mttr"] is not None)
    else:
        sentences = [say(lang, "none", **facts)]
    table.chart = Chart(kind="bar", x="asset_id", y=["mtbf"])
    columns = [
        heading("asset_id", caller.lang),
        *(heading(name, caller.lang, "number", unit) for name, unit in units.items()),
    ]
    return finished(table, columns, rows, *sentences)


def _days_on_record(period: Period, scope: Scope) -> tuple[date, date]:
    """Days before the first work order or after today could have no breakdown, and would lengthen the MTBF."""
    since = scope.all.aggregate(first=Min("created_date"))["first"]
    return max(period.first_day or since, since), min(period.last_day or scope.today, scope.today)


def _figures(sums: dict[str, Any], time: int) -> dict[str, Any]:
    figures = {"mtbf": time / sums["breakdowns"] if sums["breakdowns"] else None} | {n: sums[n] for n in _FIGURES}
    return {name: formats.tidy(value) if isinstance(value, float) else value for name, value in figures.items()}
