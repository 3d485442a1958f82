"""Follow-ups to a plan that was chosen by hand.

A frame cannot hold all that a route can. So it keeps the route, and only what a follow-up changes in the frame is
changed in the route.
"""

from collections.abc import Callable
from typing import Any, get_origin

from asking.chosen.parameters import EXCEPT, field_selected_by, is_a_query, selections_in, subjects_read
from asking.grammar.frames import Frame, Rank, Unclear
from asking.grammar.lowering.queries import queries_for
from core.caller import Caller
from domains.catalog import Agg, Entity, Subject
from domains.query import Filter, Period, Query
from domains.query.spec import COUNT, RATIO
from mcp_router.plans import Route
from mcp_router.registry import tools
from mcp_router.tools.queries import query_in, route_for

_NARROWING = {"filters", "periods", "wells", "pooled", "cues"}


def frame_of(route: Route) -> Frame | None:
    if query := query_in(route):
        frame = _of_a_query(query)
    elif subjects := subjects_read(route.tool):
        frame = _of_an_analysis(route, subjects[0])
    else:
        return None
    return frame.but(wells=frame.named(Entity.WELL), chosen=route)


def followed_up(frame: Frame, caller: Caller, lower: Callable[[Frame, Caller], list[Route]]) -> list[Route]:
    """`lower` is how any other frame becomes routes."""
    route = frame.chosen
    first = route and frame_of(route)
    assert route and first
    old, new = first.but(chosen=None), frame.but(chosen=None)
    only_narrows = old.model_dump(exclude=_NARROWING) == new.model_dump(exclude=_NARROWING)
    if (new.subject, new.analysis) != (old.subject, old.analysis):
        return lower(new, caller)
    if old.analysis and only_narrows:
        return _narrowed(route, old, new)
    try:
        was = lower(old, caller)
    except Unclear:
        if not only_narrows:
            raise
        return _narrowed(route, old, new)
    now = lower(new, caller)
    if was == [route]:
        return now
    if is_a_query(route.tool) and [each.tool for each in was] == [each.tool for each in now] != [route.tool]:
        was, now = ([route_for(query) for query in queries_for(each, caller)][-1:] for each in (old, new))
    if [each.tool for each in (*was, *now)] != [route.tool] * 2:
        raise Unclear("cannot_combine")
    return [_merged(route, was[0], now[0], new)]


def _merged(chosen: Route, was: Route, now: Route, frame: Frame) -> Route:
    """The chosen route, with each parameter in which the follow-up made a difference."""
    changed = {name for name in {*was.params, *now.params} if was.params.get(name) != now.params.get(name)}
    lost = {name for name in {*was.params, *chosen.params} if was.params.get(name) != chosen.params.get(name)}
    if changed & {"measures", "group_by"} and lost & {"rollup", "having", "share", "group_by"}:
        raise Unclear("cannot_combine")  # they would apply to something else than was chosen
    if "measures" in changed and bool(now.params.get("measures")) != bool(chosen.params.get("measures")):
        changed |= {"show", "only_shown", "order"}  # a list's are no figure's
    params = {name: value for name, value in chosen.params.items() if name not in changed}
    params |= {name: value for name, value in now.params.items() if name in changed}
    if "filters" in changed & lost:
        params["filters"] = dumped(frame.filters)
    return _valid(Route(tool=chosen.tool, params=params))


def _narrowed(route: Route, old: Frame, new: Frame) -> list[Route]:
    """With the frame's filters and periods, and nothing else changed."""
    params, declared = dict(route.params), tools()[route.tool or ""].params.model_fields
    if new.filters != old.filters:
        params = params | {"filters": dumped(new.filters)} if "filters" in declared else with_names(route, new)
    if new.periods == old.periods:
        return [_valid(Route(tool=route.tool, params=params))]
    if "period" not in declared:
        raise Unclear("cannot_combine")
    others = {name: value for name, value in params.items() if name not in ("period", "baseline", "compare_with")}
    calls = [others | {"period": period} for period in dumped(new.periods)] or [others]
    return [_valid(Route(tool=route.tool, params=call)) for call in calls]


def with_names(route: Route, frame: Frame) -> dict[str, Any]:
    """An analysis's parameters, with the frame's filters in those that select names."""
    declared = tools()[route.tool or ""].params.model_fields
    selecting = {name: found[1].name for name in declared if (found := field_selected_by(route.tool, name))}
    selecting = {name: field for name, field in selecting.items() if field in frame.about.by_name}
    params = {name: value for name, value in route.params.items() if name not in selecting}
    for condition in frame.filters:
        fitting = (n for n, field in selecting.items() if (field, _op_of(n)) == (condition.field, condition.op))
        name = next(fitting, None)
        if not name or name in params or condition.among or condition.alternatives:
            raise Unclear("cannot_combine")
        is_one = get_origin(declared[name].annotation) is not list and len(condition.values) == 1
        params[name] = condition.values[0] if is_one else condition.values
    return params


def _op_of(parameter: str) -> Any:
    return "not_in" if parameter.startswith(EXCEPT) else "in"


def _valid(route: Route) -> Route:
    """Raises the ValidationError that a frame which makes no query raises."""
    tools()[route.tool or ""].params.model_validate(route.params)
    return route_for(query) if (query := query_in(route)) else route


def dumped(parts: list[Filter] | list[Period]) -> list[Any]:
    return [part.model_dump(mode="json", exclude_defaults=True) for part in parts]


def _of_an_analysis(route: Route, subject: Subject) -> Frame:
    filters = [Filter.model_validate(each) for each in route.params.get("filters", ())]
    filters += [
        Filter(field=each.field.name, op=_op_of(each.key), values=each.values)
        for each in selections_in([route])
        if each.holder is route.params and each.field.name in subject.by_name
    ]
    periods = [Period.model_validate(period)] if (period := route.params.get("period")) else []
    return Frame(subject=subject.name, filters=filters, periods=periods, analysis=route.tool or "")


def _of_a_query(query: Query) -> Frame:
    named = [m for m in query.measures if m.name not in (COUNT, RATIO) and m.agg not in (Agg.COUNT, Agg.DISTINCT)]
    names = {measure.column: measure.name for measure in query.measures}
    frame = Frame(
        subject=query.subject,
        filters=query.filters,
        thresholds=[each.model_copy(update={"field": names[each.field]}) for each in query.having],
        periods=list(filter(None, (query.period, *query.compare_with))),
        pooled=[each.field for each in query.filters if len(each.values) > 1 and each.field not in query.group_by],
        measures=list(dict.fromkeys(measure.name for measure in named)),
        aggs=list(dict.fromkeys(measure.agg for measure in named if measure.agg)),
        units=list(dict.fromkeys(measure.unit for measure in (*query.measures, *query.show) if measure.unit)),
        group_by=query.group_by,
        count_of=next((measure.name for measure in query.measures if measure.agg == Agg.DISTINCT), ""),
        share=query.share,
    )
    holds: dict[Any, Any] = {
        "list": not query.measures,
        "count": COUNT in names,
        "rows": COUNT in names and query.about.is_periodic,
        "share": query.share or query.share_of_total,
        "all_quality": query.all_quality,
    }
    frame.cues = {cue for cue, value in holds.items() if value}
    return _ranked(_rolled_up(frame, query), query)


def _rolled_up(frame: Frame, query: Query) -> Frame:
    if query.rollup == Agg.COUNT:
        return frame.but(count_of=query.group_by[-1], group_by=query.group_by[:-1])
    return frame.but(aggs=[query.rollup]) if query.rollup else frame


def _ranked(frame: Frame, query: Query) -> Frame:
    if not (order := query.order) or not (query.limit or query.measures):  # a sorted list is no ranking
        return frame
    rank = Rank(descending=order.descending, limit=query.limit)
    if not query.measures and query.about.by_name[order.by].is_time:
        return frame.but(pick=rank.model_copy(update={"by": order.by}))
    if not query.measures:
        descending = query.about.is_top_first(order.by, order.descending)
        return frame.but(ranks=[Rank(descending=descending, limit=query.limit, by=order.by, of_rows=True)])
    if order.by != query.measures[0].column or not frame.group_by:
        return frame
    each = [name for name in frame.group_by if name == query.limit_per]
    return frame.but(ranks=[rank], which=[name for name in frame.group_by if name not in each], group_by=each)
