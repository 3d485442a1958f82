"""In a question about production, days run from the production day's hour."""

from dataclasses import replace

from asking import site
from asking.checking.outline import Outline
from core.caller import Caller
from mcp_router.plans import Route
from mcp_router.tools.queries import query_in


def _takes_production_days(routes: list[Route]) -> bool:
    plan = Outline.of(routes)
    is_of_days = bool(plan.periods) and all(period.is_whole_days for period in plan.periods)
    return is_of_days and any(subject.purpose for subject in plan.subjects.values())


def on_the_production_day(routes: list[Route], caller: Caller) -> Caller | None:
    """Before that hour it is still the day before, from which "yesterday" is then to be counted."""
    earlier = replace(caller, now=caller.now - site.production_day_start())
    return earlier if earlier.today < caller.today and _takes_production_days(routes) else None


def align_days(routes: list[Route]) -> None:
    """Readings and events that stand beside production take its days."""
    if routes[1:] and site.production_day_start() and _takes_production_days(routes):
        for route in filter(query_in, routes):
            route.params["production_days"] = True
