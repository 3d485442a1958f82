"""The analyses of wells' performance, as tools."""

from domains.analyses.performance import decline, efficiency, first_rates, outlook, well_tests, workovers
from domains.models import Deferment, Production, Target, WellTest
from domains.query import Table
from mcp_router.registry import Tool, register

register(
    Tool(
        "latest_well_tests",
        "Each well's latest accepted test, with its rates a day.",
        well_tests.LatestTestParams,
        well_tests.latest_well_tests,
        Table,
        reads=(WellTest,),
    )
)
register(
    Tool(
        "wells_not_tested",
        "The producers with no accepted well test in some days, by default the last 30, and when each had one.",
        well_tests.UntestedParams,
        well_tests.wells_not_tested,
        Table,
        reads=(WellTest,),
    )
)
register(
    Tool(
        "tests_against_allocation",
        "Each well's latest test against the rate while flowing that it was allocated on that day.",
        well_tests.AllocationParams,
        well_tests.tests_against_allocation,
        Table,
        reads=(WellTest, Production),
    )
)
register(
    Tool(
        "production_decline",
        "An estimate of the effective decline a year, from an exponential fit to the rate while flowing.",
        decline.DeclineParams,
        decline.production_decline,
        Table,
        reads=(Production,),
    )
)
register(
    Tool(
        "production_outlook",
        "An estimate of a month's or a year's production, against the plan, with the rate that the plan requires.",
        outlook.OutlookParams,
        outlook.production_outlook,
        Table,
        reads=(Production,),
    )
)
register(
    Tool(
        "required_rate",
        "The rate a day that the rest of a month or a year needs, to reach its target.",
        outlook.OutlookParams,
        outlook.required_rate,
        Table,
        reads=(Production, Target),
    )
)
register(
    Tool(
        "workover_gain",
        "A well's average rate in the days before each workover and in those after, by default 30.",
        workovers.GainParams,
        workovers.workover_gain,
        Table,
        reads=(Production,),
    )
)
register(
    Tool(
        "initial_production",
        "IP30: a new well's average rate over its first 30 days with production, or another number of days.",
        first_rates.FirstRateParams,
        first_rates.initial_production,
        Table,
        reads=(Production,),
    )
)
register(
    Tool(
        "production_efficiency",
        "Production over production plus deferments, for oil and for gas: in all, or by well, field or month.",
        efficiency.EfficiencyParams,
        efficiency.production_efficiency,
        Table,
        reads=(Production, Deferment),
    )
)
