from pydantic import Field
from typing_extensions import TypedDict

from core.caller import Caller
from core.validation import Name, Params, Time
from domains.models import Incident
from mcp_router.named.base import Offset, between, compared, in_utc, named_tool, one_of, select


class IncidentParams(Params):
    category: Name | None = None
    severity: Name | None = None
    status: Name | None = None
    location: Name | None = Field(None, description="Any part of its name.")
    start: Time | None = Field(None, description="Included.")
    end: Time | None = Field(None, description="Not included.")
    limit: int = Field(100, ge=1, le=1000)
    offset: Offset = 0


class IncidentRow(TypedDict):
    incident_id: str
    event_time: str
    category: str
    severity: str
    status: str
    location: str | None
    description: str


@named_tool(Incident)
def search_hsse_incidents(params: IncidentParams, caller: Caller) -> list[IncidentRow]:
    """List health, safety, security and environment incidents, newest first. For counts use query_hsse_incidents."""
    filters = [one_of(name, getattr(params, name)) for name in ("category", "severity", "status")]
    filters.append(compared("location", "contains", params.location))
    incidents = select("hsse_incidents", caller, filters, between(params.start, params.end)).select_related("location")
    return [
        IncidentRow(
            incident_id=incident.incident_id,
            event_time=in_utc(incident.event_time),
            category=incident.category,
            severity=incident.severity,
            status=incident.status,
            location=incident.location.name if incident.location else None,
            description=incident.description,
        )
        for incident in incidents.order_by("-event_time", "-pk")[params.offset : params.offset + params.limit]
    ]
