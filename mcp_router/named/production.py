from datetime import timedelta
from typing import Any, NotRequired

from pydantic import AliasChoices, Field
from typing_extensions import TypedDict

from core.caller import Caller
from core.formats import tidy
from core.validation import Day, Name, Params
from domains.limits import known_ids
from domains.models import Production, Well
from domains.models.base import Grain, days_in_month
from domains.query import Filter
from domains.units import BBL_PER_SM3, SCF_PER_SM3
from mcp_router.named.base import Offset, between, named_tool, select

DEFAULT_DAYS = 30
_LIQUIDS = {"oil_bopd": "oil_sm3", "condensate_bpd": "condensate_sm3", "water_bwpd": "water_sm3"}


class ProductionParams(Params):
    well_id: Name | None = Field(
        None, validation_alias=AliasChoices("well_id", "well"), description="A well's name, or any part of it."
    )
    start: Day | None = Field(None, description=f"The first day. With no start and no end, the last {DEFAULT_DAYS}.")
    end: Day | None = Field(None, description="The day after the last.")
    limit: int = Field(200, ge=1, le=1000)
    offset: Offset = 0


class ProductionRow(TypedDict):
    date: str
    well_id: str
    gas_mmscfd: float | None
    oil_bopd: NotRequired[float]
    condensate_bpd: NotRequired[float]
    water_bwpd: NotRequired[float]
    average_of_month: NotRequired[bool]


@named_tool(Production)
def get_production(params: ProductionParams, caller: Caller) -> list[ProductionRow]:
    """List wells' daily production rates, newest first. A row recorded for a month gives its daily average.
    For totals, averages and rankings use query_production, which covers every row."""
    start, end = params.start, params.end
    if not start and not end:
        start, end = caller.today - timedelta(days=DEFAULT_DAYS - 1), caller.today + timedelta(days=1)
    rows = select("production", caller, [_well_named_like(params.well_id, caller)], between(start, end))
    rows = rows.order_by("-date", "well__name", "pk").values(
        "date", "well__name", "grain", "gas_sm3", *_LIQUIDS.values()
    )
    return list(map(_rates, rows[params.offset : params.offset + params.limit]))


def _well_named_like(name: str | None, caller: Caller) -> Filter | None:
    if not name:
        return None
    by_alias = [Filter(field="well_id", values=[name])] if known_ids(caller.user, Well, [name]) else []
    return Filter(field="well_id", op="contains", values=[name], alternatives=by_alias)


def _rates(row: dict[str, Any]) -> Any:
    days = days_in_month(row["date"]) if row["grain"] == Grain.MONTH else 1
    gas = None if row["gas_sm3"] is None else tidy(row["gas_sm3"] * SCF_PER_SM3 / 1e6 / days)
    liquids = {key: tidy(row[at] * BBL_PER_SM3 / days) for key, at in _LIQUIDS.items() if row[at] is not None}
    monthly = {"average_of_month": True} if days > 1 else {}
    return {"date": row["date"].isoformat(), "well_id": row["well__name"], "gas_mmscfd": gas, **liquids, **monthly}
