"""Status and exceptions, as tools."""

from domains.analyses import on_stream
from domains.analyses.status import freshness, open_items, rigs, summary
from domains.models import DrillingEvent, Production
from domains.query import Table
from mcp_router.registry import Tool, register

register(
    Tool(
        "operations_status",
        "How things stand: production against target, wells down, rigs, incidents and what is overdue. "
        "By default the latest day and the month to date.",
        summary.StandingParams,
        summary.operations_status,
        Table,
    )
)
register(
    Tool(
        "what_changed",
        "A period against the one before, across subjects; by default the last 7 days against the 7 before.",
        summary.ChangesParams,
        summary.what_changed,
        Table,
    )
)
register(
    Tool(
        "rig_status",
        "Where each rig is, its last report, and its job's days against plan and cost against AFE.",
        rigs.RigParams,
        rigs.rig_status,
        Table,
        reads=(DrillingEvent,),
    )
)
register(
    Tool(
        "wells_not_reported",
        "The wells that usually report production and have not; by default on the latest day with data.",
        on_stream.StreamParams,
        on_stream.wells_not_reported,
        Table,
        reads=(Production,),
    )
)
register(
    Tool(
        "open_items",
        "How many work orders, purchase orders, incidents and other records have been open for over some days.",
        open_items.OpenItemParams,
        open_items.open_items,
        Table,
    )
)
register(
    Tool(
        "last_updated",
        "When records were last updated: the newest record, the last import and the last edit.",
        freshness.FreshnessParams,
        freshness.last_updated,
        Table,
    )
)
