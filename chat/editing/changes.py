"""From a changed part to the new plan, in which the other parts still make sense."""

from typing import Any

from asking.chosen.parameters import Json, ends_of, field_selected_by, with_periods_moved
from asking.chosen.plans import Chosen, with_baselines
from chat.editing.figures import query_of
from chat.editing.places import RANKING, Place, Step
from core.validation import validated
from domains.query import Measure, Period, Query, run
from domains.query.scope import Scope
from domains.query.spec import COUNT
from mcp_router.plans import Route
from mcp_router.tools.queries import route_for

_NEED_A_MEASURE = ("group_by", "having", "share", "share_of_total", "compare_with", "rollup")
_PERIODS = ("period", "compare_with")


def changed(place: Place, params: Json, worded: dict[str, Period]) -> Chosen:
    """The plan with these parameters for the place's route. Raises a Refusal if they make no query."""
    chosen = place.step.chosen
    routes = chosen.routes if params == place.step.params else _routes_with(place, params)
    kept = chosen.worded
    if isinstance(place.held, dict):  # where it was a period, it may now be dates that stay
        kept = {words: period for words, period in kept.items() if ends_of(period) != ends_of(place.held)}
    return chosen.with_routes(routes, kept | worded)


def _routes_with(place: Place, params: Json) -> list[Route]:
    step = place.step
    route = Route(tool=step.tool, params=params)
    if step.query:
        route = route_for(validated(Query, _settled(place, params) | {"subject": step.subject.name}))
    routes = [route if n == step.number else _beside(other, place, route) for n, other in enumerate(step.chosen.routes)]
    if place.name == "period":
        routes[step.number] = _with_inner_periods_moved(step.route, route)
    return list(map(_in_order_of_time, routes)) if place.name in _PERIODS else routes


def _beside(other: Route, place: Place, route: Route) -> Route:
    """Another route of the same answer follows where it had the same period, or an analysis the same names."""
    name, old = place.name, place.step.params.get(place.name)
    new = route.params.get(name)
    is_shared = (name == "period" or field_selected_by(other.tool, name)) and other.params.get(name) == old
    if not old or not is_shared or (isinstance(new, dict) and new.get("field") != old.get("field")):
        return other
    rest = {key: value for key, value in other.params.items() if key != name}
    return Route(tool=other.tool, params=rest if new is None else rest | {name: new})


def _with_inner_periods_moved(old: Route, new: Route) -> Route:
    """ "Oil in May of the wells with NPT in May" is about one month, and its change is from the month before."""
    was, now = (route.params.get("period") for route in (old, new))
    if not (was and now):
        return new
    params, moves = new.params, {ends_of(was): ends_of(now)}
    for names, own in ((("filters", "having"), moves), (("baseline",), with_baselines(moves))):
        inner = Route(params={name: params[name] for name in names if name in params})
        params = params | with_periods_moved([inner], own)[0].params
    return Route(tool=new.tool, params=params)


def _in_order_of_time(route: Route) -> Route:
    """An answer tells of the change from the first period to the next."""
    if not route.params.get("compare_with"):
        return route
    periods = [route.params["period"], *route.params["compare_with"]]
    if not all(period.get("start") for period in periods):
        return route
    first, *others = sorted(periods, key=lambda period: ends_of(period)[:1])
    return Route(tool=route.tool, params=route.params | {"period": first, "compare_with": others})


def _settled(place: Place, params: Json) -> Json:
    """What rested on a part that was replaced rests on the new one, and goes with one that was removed."""
    params = dict(params)
    if not params.get("measures") and place.name in _NEED_A_MEASURE and params.get(place.name):
        params["measures"] = [{"name": _usual_measure(place.step)}]
    if "period" not in params and (others := params.pop("compare_with", None)):
        params |= {"period": others[0], "compare_with": others[1:]}
    if place.name in _PERIODS and params.get("compare_with"):
        params |= _of_one_date(place, params)
    if bool(params.get("measures")) != bool(query_of(place.step).measures):
        dropped = ("show", *RANKING) if params.get("measures") else (*_NEED_A_MEASURE, *RANKING)
        return {name: value for name, value in params.items() if name not in dropped}
    return _with_references_kept(place, params) if place.name in ("measures", "group_by") and place.held else params


def _of_one_date(place: Place, params: Json) -> Json:
    """Periods that are compared apply to the same date: work completed in May is not set against work due in June."""
    periods, before = [params["period"], *params["compare_with"]], query_of(place.step)
    if len(periods) <= len(before.compare_with):  # one was removed
        return {}
    field = periods[0 if place.index is None else place.index + 1].get("field")
    first, *others = (period | {"field": field} for period in periods)
    return {"period": first, "compare_with": others}


def _usual_measure(step: Step) -> str:
    return next((name for name in step.subject.summary if Scope(step.subject, step.caller).is_recorded(name)), COUNT)


def _with_references_kept(place: Place, params: Json) -> Json:
    def column(item: Any) -> str:
        return Measure.model_validate(item).column if place.name == "measures" else str(item)

    items, old = params.get(place.name, []), column(place.held)
    if old in map(column, items):
        limits = params.get("having", []) if place.name == "measures" else []
        return params | {"having": [_with_its_unit(each, place.step) for each in limits]} if limits else params
    new = column(items[place.index]) if len(items) == len(place.step.params[place.name]) else None
    # A limit on one figure says nothing of another.
    params["having"] = [each for each in params.get("having", []) if each["field"] != old]
    if params.get("limit_per") == old:
        params["limit_per"] = new
    if params.get("order", {}).get("by") == old:
        params["order"] = new and params["order"] | {"by": new}
    is_ungrouped = not params.get("group_by")
    gone = [*RANKING] * (is_ungrouped or ("order" in params and not params["order"]))
    gone += ["rollup", "having", "share_of_total"] * is_ungrouped
    return {name: value for name, value in params.items() if name not in gone}


def _with_its_unit(limit: Json, step: Step) -> Json:
    """A bare "above 500" is in the unit that the answer showed, and stays in it when the figure takes another."""
    query = query_of(step)
    measure = next(measure for measure in query.measures if measure.column == limit["field"])
    declared = query.about.by_name.get(measure.name) or query.about.ratio_by_name.get(measure.name)
    if limit.get("unit") or not limit.get("values") or not (declared and declared.quantity):
        return limit
    columns = run(query.but(having=[], rollup=None), step.caller).columns
    return limit | {"unit": next((each.unit for each in columns if each.name == measure.column), "") or None}
