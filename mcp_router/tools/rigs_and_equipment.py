"""The indicators of drilling and maintenance, as tools."""

from domains.analyses import depth_curves, job_figures, reliability, rig_work
from domains.models import DrillingEvent, DrillingJob, WorkOrder
from domains.query import Table
from mcp_router.registry import Tool, register

register(
    Tool(
        "depth_drilled",
        "Metres or feet drilled in a period: each well's gain in depth.",
        rig_work.DepthParams,
        rig_work.depth_drilled,
        Table,
        reads=(DrillingEvent,),
    )
)
register(
    Tool(
        "rate_of_penetration",
        "ROP, overall and by well: the new hole that the Drilling events made, over their hours.",
        rig_work.PenetrationParams,
        rig_work.rate_of_penetration,
        Table,
        reads=(DrillingEvent,),
    )
)
register(
    Tool(
        "rig_jobs",
        "Workovers and wells drilled, as jobs: days against plan, cost against AFE, cost per metre. "
        "Filter on the flag workover or drilling. Where no jobs are loaded, they are derived from the events.",
        job_figures.JobParams,
        job_figures.rig_jobs,
        Table,
        reads=(DrillingJob, DrillingEvent),
    )
)
register(
    Tool(
        "days_against_depth",
        "The days-against-depth curve of the wells asked for, by default the latest, beside offset wells.",
        depth_curves.CurveParams,
        depth_curves.days_against_depth,
        Table,
        reads=(DrillingJob, DrillingEvent),
    )
)
register(
    Tool(
        "reliability",
        "MTBF, with the breakdowns, MTTR and downtime behind it, overall and by asset.",
        reliability.ReliabilityParams,
        reliability.reliability,
        Table,
        reads=(WorkOrder,),
    )
)
