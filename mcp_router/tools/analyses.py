"""The analyses, as tools."""

from domains.analyses import alarms, attainment, change, events, overview, prices, safety, sensors
from domains.models import ExchangeRate, ExposureHours, Incident, OrderLine, Production, Reading, Signal, Target, Well
from domains.query import Table
from mcp_router.registry import Tool, register

register(
    Tool(
        "target_attainment",
        "Oil or gas production against target, for the same wells and days: in all or by well, field, day or month.",
        attainment.AttainmentParams,
        attainment.target_attainment,
        Table,
        reads=(Production, Target),
    )
)
register(
    Tool(
        "safety_rates",
        "TRIR and LTIF: recordable and lost-time cases for each million exposure hours, also over rolling 12 months.",
        safety.SafetyParams,
        safety.safety_rates,
        Table,
        reads=(Incident, ExposureHours),
    )
)
register(
    Tool(
        "explain_change",
        "Why production rose or fell between two periods: the change by well, split into uptime and rate.",
        change.ChangeParams,
        change.explain_change,
        Table,
        reads=(Production,),
    )
)
register(
    Tool(
        "well_events",
        "The deferments, NPT and work orders recorded on some wells in a period, in order of time.",
        events.EventParams,
        events.well_events,
        Table,
        reads=(Well,),
    )
)
register(
    Tool(
        "well_overview",
        "How one well is doing: its production, deferments, NPT, incidents and maintenance backlog.",
        overview.OverviewParams,
        overview.well_overview,
        Table,
        reads=(Well,),
    )
)
register(
    Tool(
        "data_coverage",
        "Which subjects have data that the caller may read, and the first and last date of each.",
        overview.CoverageParams,
        overview.data_coverage,
        Table,
    )
)
register(
    Tool(
        "sensor_trend",
        "Sensor tags over a period: mean, lowest and highest of every reading, and a series thinned for drawing.",
        sensors.TrendParams,
        sensors.sensor_trend,
        sensors.Trend,
        reads=(Signal, Reading),
    )
)
register(
    Tool(
        "find_anomalies",
        "Spikes, level shifts, drifts, gaps, frozen values and tags that have stopped, each with its start and length.",
        sensors.AnomalyParams,
        sensors.find_anomalies,
        Table,
        reads=(Signal, Reading),
    )
)
register(
    Tool(
        "correlate_tags",
        "How closely sensor tags move together (Pearson's r), strongest pair first.",
        sensors.CorrelationParams,
        sensors.correlate_tags,
        Table,
        reads=(Signal, Reading),
    )
)
register(
    Tool(
        "beyond_limits",
        "The intervals in which sensor readings were beyond their tag's high or low alarm limit.",
        alarms.AlarmParams,
        alarms.beyond_limits,
        Table,
        reads=(Signal, Reading),
    )
)
register(
    Tool(
        "alarm_limits",
        "The high and low alarm limits of sensor tags. Filter on tag_id.",
        alarms.LimitParams,
        alarms.alarm_limits,
        Table,
        reads=(Signal, Reading),
    )
)
register(
    Tool(
        "item_prices",
        "An item's last unit price, its price history, or each vendor's last price. Filter on description or material.",
        prices.PriceParams,
        prices.item_prices,
        Table,
        reads=(OrderLine,),
    )
)
register(
    Tool(
        "exchange_rate",
        "What one US dollar buys today or at the end of a period, with the period's rates.",
        prices.RateParams,
        prices.exchange_rate,
        Table,
        reads=(ExchangeRate,),
    )
)
