from datetime import timedelta

from django.db.models import F, Sum
from django.db.models.functions import Lower
from pydantic import AliasChoices, Field
from typing_extensions import TypedDict

from core.caller import Caller
from core.validation import Name, Params, Time
from domains.models import DrillingEvent
from domains.sql import hours_between
from mcp_router.named.base import Offset, between, in_utc, money, named_tool, one_of, refuse_hidden, select

DEFAULT_WINDOW = timedelta(days=30)


class EventsOfAWell(Params):
    well_id: Name | None = Field(None, validation_alias=AliasChoices("well_id", "well"))
    start: Time | None = Field(None, description="Events that start at or after this time.")
    end: Time | None = Field(None, description="Events that start before this time.")


class EventsParams(EventsOfAWell):
    event_type: Name | None = Field(None, description="Such as NPT.")
    limit: int = Field(100, ge=1, le=1000)
    offset: Offset = 0


class EventRow(TypedDict):
    well_id: str
    event_type: str
    sub_cause: str
    start_time: str
    end_time: str | None
    cost_usd: float | None


@named_tool(DrillingEvent)
def get_drilling_events(params: EventsParams, caller: Caller) -> list[EventRow]:
    """List drilling events, newest first. For hours, costs and counts use query_drilling_events."""
    filters = [one_of("well_id", params.well_id), one_of("event_type", params.event_type)]
    events = select("drilling_events", caller, filters, between(params.start, params.end))
    return [
        EventRow(
            well_id=event.well.name,
            event_type=event.event_type,
            sub_cause=event.sub_cause,
            start_time=in_utc(event.start_time),
            end_time=in_utc(event.end_time) if event.end_time else None,
            cost_usd=None if event.cost_usd is None else money(event.cost_usd),
        )
        for event in events.select_related("well").order_by("-start_time", "-pk")[params.offset :][: params.limit]
    ]


class NptParams(EventsOfAWell):
    top_k: int = Field(3, ge=1, le=10, description="How many causes to name as levers.")


class Cause(TypedDict):
    sub_cause: str
    hours: float | None
    cost_usd: float | None


class NptSummary(TypedDict):
    breakdown: list[Cause]
    top_3_levers: list[str]


@named_tool(DrillingEvent)
def summarize_npt_events(params: NptParams, caller: Caller) -> NptSummary:
    """Give the hours and cost of non-productive time by cause, most hours first. An event counts whole in the period
    in which it starts. By default the period ends now, and starts 30 days before its end."""
    refuse_hidden("drilling_events", caller, "sub_cause", "end_time")
    end = params.end or caller.now
    period = between(params.start or end - DEFAULT_WINDOW, end)
    events = select("drilling_events", caller, [one_of("well_id", params.well_id), one_of("npt", True)], period)
    totals = events.values_list(Lower("sub_cause")).annotate(
        lost=Sum(hours_between(F("start_time"), F("end_time"))), spent=Sum("cost_usd")
    )
    breakdown = [
        Cause(
            sub_cause=cause or "unknown",
            hours=hours and round(hours, 4),
            cost_usd=cost if cost is None else money(cost),
        )
        for cause, hours, cost in sorted(totals.order_by(), key=lambda row: (-(row[1] or 0), row[0]))
    ]
    return NptSummary(breakdown=breakdown, top_3_levers=[cause["sub_cause"] for cause in breakdown[: params.top_k]])
