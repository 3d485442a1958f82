from datetime import date
from typing import Any, Literal

from django.db.models import F
from pydantic import Field
from typing_extensions import TypedDict

from core.caller import Caller
from core.refusals import Refusal
from core.validation import Day, Name, Params
from domains.models import WorkOrder
from mcp_router.named.base import (
    Offset,
    Statuses,
    between,
    check_statuses,
    compared,
    named_tool,
    one_of,
    refuse_hidden,
    select,
)

_SOONEST = F("due_date").asc(nulls_last=True)
_SORTS = {
    "due_asc": [_SOONEST],
    "due_desc": [F("due_date").desc(nulls_last=True)],
    "prio_asc": [F("priority").asc(nulls_last=True), _SOONEST],
    "prio_desc": [F("priority").desc(nulls_last=True), _SOONEST],
    "created_desc": [F("pk").desc()],
}


class WorkOrderParams(Params):
    asset_id: Name | None = Field(None, description="Any part of it.")
    area: Name | None = Field(None, description="Any part of it.")
    status: Statuses = Field([], description="Any of these, such as open, in-progress and closed.")
    min_priority: int | None = Field(None, ge=0, le=1000, description="1 is the most urgent.")
    max_priority: int | None = Field(None, ge=0, le=1000)
    due_start: Day | None = Field(None, description="Due on or after this day.")
    due_end: Day | None = Field(None, description="Due before this day.")
    limit: int = Field(100, ge=1, le=500)
    offset: Offset = 0
    sort: Literal["due_asc", "due_desc", "prio_asc", "prio_desc", "created_desc"] = "due_asc"


class WorkOrderRow(TypedDict):
    wo_id: str
    asset_id: str
    area: str
    priority: int | None
    status: str
    due_date: date | None


@named_tool(WorkOrder)
def search_work_orders(params: WorkOrderParams, caller: Caller) -> list[WorkOrderRow]:
    """List maintenance work orders. For counts, backlog and what is overdue use query_work_orders."""
    if params.max_priority is not None and params.max_priority < (params.min_priority or 0):
        raise Refusal("max_priority: must not be below min_priority")
    if params.sort.startswith("prio"):
        refuse_hidden("work_orders", caller, "priority")
    check_statuses("work_orders", caller, "status", params.status)
    filters = [
        compared("asset_id", "contains", params.asset_id),
        compared("area", "contains", params.area),
        one_of("status", *params.status),
        compared("priority", "gte", params.min_priority),
        compared("priority", "lte", params.max_priority),
    ]
    rows = select("work_orders", caller, filters, between(params.due_start, params.due_end, ("due_start", "due_end")))
    ordered: Any = rows.order_by(*_SORTS[params.sort], "wo_id").values(*WorkOrderRow.__annotations__, "asset__name")
    page = list(ordered[params.offset : params.offset + params.limit])
    for row in page:
        row["asset_id"] = row.pop("asset__name") or ""
    return page
