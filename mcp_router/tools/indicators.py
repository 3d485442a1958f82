"""The operator's indicators, as tools."""

from domains.analyses import compliance, on_stream, outages, safe_hours
from domains.models import Deferment, ExposureHours, Incident, Production, WorkOrder
from domains.query import Table
from mcp_router.registry import Tool, register

register(
    Tool(
        "wells_down",
        "The producers with 0 hours on stream, for how long and why; by default on the latest day with data.",
        on_stream.DownParams,
        on_stream.wells_down,
        Table,
        reads=(Production,),
    )
)
register(
    Tool(
        "wells_online",
        "The producers that were on stream; by default on the latest day with data.",
        on_stream.StreamParams,
        on_stream.wells_online,
        Table,
        reads=(Production,),
    )
)
register(
    Tool(
        "count_outages",
        "Trips and outages: deferments with one cause and one start, counted once.",
        outages.OutageParams,
        outages.count_outages,
        Table,
        reads=(Deferment,),
    )
)
register(
    Tool(
        "safe_hours",
        "Safe man-hours: the exposure hours since the last LTI.",
        safe_hours.SafeHoursParams,
        safe_hours.safe_hours,
        Table,
        reads=(Incident, ExposureHours),
    )
)
register(
    Tool(
        "work_compliance",
        "Work orders completed by their due date, over those due up to yesterday. Filter on type for PM compliance.",
        compliance.ComplianceParams,
        compliance.work_compliance,
        Table,
        reads=(WorkOrder,),
    )
)
