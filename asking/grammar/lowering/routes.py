"""Lowering a frame to routes: an analysis where one is asked for, else queries."""

from datetime import timedelta
from typing import Any

from pydantic_core import to_jsonable_python

from asking import site
from asking.cues import Cue
from asking.grammar.frames import Frame, Unclear
from asking.grammar.lowering.draft import Draft
from asking.grammar.lowering.indicators import as_a_query, indicator_routes, told_by_its_tool
from asking.grammar.lowering.prices import price_routes
from asking.grammar.lowering.queries import queries_for
from asking.grammar.lowering.rules import asks_why_it_was_down, with_the_present
from core.caller import Caller
from domains.analyses.attainment import GROUPS as ATTAINMENT_GROUPS
from domains.analyses.common import period_before
from domains.analyses.safety import GROUPS as SAFETY_GROUPS
from domains.analyses.safety import year_to
from domains.catalog import Agg, Entity, Kind, Purpose, Role, Subject
from domains.query import Period, Query
from domains.units import Quantity
from mcp_router.plans import Route
from mcp_router.tools.queries import route_for

_DIRECTIONS: tuple[Cue, ...] = ("fall", "rise")
_RATES: tuple[Cue, ...] = ("trir", "ltif")
_BEYOND = {"gt": "high", "lt": "low"}
_SIDES: dict[Cue, str] = {"high_alarm": "high", "low_alarm": "low"}
_ANOMALIES: dict[Cue, list[str]] = {
    "anomaly": ["spike", "shift", "drift", "gap", "frozen", "stopped"],
    "spike": ["spike"],
    "gap": ["gap", "stopped"],
    "stopped": ["stopped"],
    "drift": ["drift"],
    "frozen": ["frozen", "shift"],
    "shift": ["shift"],
    "fall": ["shift", "spike", "drift"],
    "rise": ["shift", "spike", "drift"],
    "change": ["shift", "drift"],
    "why": ["shift", "spike", "drift", "gap"],
}


def routes_for(frame: Frame, caller: Caller) -> list[Route]:
    if frame.analysis and (routes := indicator_routes(frame)):
        return routes
    frame = with_the_present(as_a_query(frame), caller)
    for analysis in (
        told_by_its_tool,
        _attainment,
        _injury_rates,
        _change,
        _overview,
        price_routes,
        _correlation,
        _alarms,
        _anomalies,
        _sensor_trend,
    ):
        if routes := analysis(frame, caller):
            return routes
    return [route_for(query) for query in queries_for(frame, caller)]


def _call(tool: str, **params: Any) -> Route:
    given = {name: value for name, value in params.items() if value}
    return Route(tool=tool, params=to_jsonable_python(given, exclude_none=True))


def _only(frame: Frame, *taken: Entity | Role) -> None:
    """An analysis takes few filters, and must not drop the others."""
    fields = [frame.about.name_of(each) for each in taken]
    if frame.thresholds or any(
        f.field not in fields or f.among or f.alternatives for f in (*frame.filters, *frame.share)
    ):
        raise Unclear("cannot_combine")


def _each_period(frame: Frame) -> list[Period | None]:
    return [*frame.periods] or [None]


def _one_group(frame: Frame, entities: dict[Entity, str], *buckets: str) -> str | None:
    """The one breakdown that is asked for. `entities` are those that the analysis offers, with its word for each."""
    fields = {frame.about.name_of(entity): word for entity, word in entities.items()}
    is_pooled = frame.has("together") or Agg.SUM in frame.aggs
    several = {name for name in fields if frame.named(name)[1:] and name not in frame.pooled and not is_pooled}
    tells_them_apart = frame.ranks or frame.has("plural", "list", "met", "missed")
    mentioned = {
        name for name in list(fields)[:1] if name in frame.shown and tells_them_apart and not frame.named(name)
    }
    groups = ({*frame.group_by, *frame.which, frame.count_of} - {""}) or several or mentioned
    if len(groups) > 1 or not groups <= {*fields, *buckets}:
        raise Unclear("cannot_combine")
    return next((fields.get(name, name) for name in groups), None)


def _is_against_the_plan(frame: Frame) -> bool:
    """As opposed to asking what the target is."""
    names_the_output = frame.has("borrowed") and (frame.has("of") or bool(frame.ranks))
    return names_the_output or frame.has("actual", "met", "missed", "compare", "share", "doing", "why")


def _attainment(frame: Frame, caller: Caller) -> list[Route]:
    if frame.about.purpose != Purpose.PLANS or not _is_against_the_plan(frame):
        return []
    frame = frame.but(filters=[*frame.filters, *frame.share], share=[])
    _only(frame, Entity.WELL, Entity.FIELD, Role.PLAN)
    group = _one_group(frame, ATTAINMENT_GROUPS, "day", "month")
    selects = group and not (frame.group_by or frame.ranks) and frame.filled & {"which", "count_of", "shown"}
    kept = "below" if frame.has("missed") else "met" if frame.has("met") else None
    rank = frame.ranks[0] if frame.ranks else None
    return [
        _call(
            "target_attainment",
            products=frame.measures,
            wells=frame.named(Entity.WELL),
            except_wells=frame.named(Entity.WELL, "not_in"),
            fields=frame.named(Entity.FIELD),
            plan=plan,
            period=period,
            group_by=group,
            keep=selects and kept,
            rank=rank and ("worst" if rank.descending == frame.has("missed", "fall") else "best"),
            limit=rank and rank.limit,
            unit=frame.units and frame.units[0],
        )
        for period in _each_period(frame)
        for plan in frame.named(Role.PLAN) or [None]  # type: ignore[list-item]
    ]


def _injury_rates(frame: Frame, caller: Caller) -> list[Route]:
    if not frame.has(*_RATES):
        return []
    _only(frame, Entity.LOCATION)
    group = _one_group(frame, SAFETY_GROUPS, "month", "year") or ("month" if frame.has("trend") else None)
    return [
        _call(
            "safety_rates",
            rates=list(filter(frame.has, _RATES)),
            locations=frame.named(Entity.LOCATION),
            except_locations=frame.named(Entity.LOCATION, "not_in"),
            period=period,
            group_by=group,
            lowest_first=frame.ranks and not frame.ranks[0].descending,
            per_hours=frame.base and int(frame.base),
            rolling=frame.has("rolling"),
        )
        for period in (_ends_of_windows(frame, caller) if frame.has("rolling") else _each_period(frame))
    ]


def _ends_of_windows(frame: Frame, caller: Caller) -> list[Period | None]:
    """Beside another period, the "12 months" of a rolling rate is its length, and no period of its own."""
    others: list[Period | None] = [period for period in frame.periods if period != year_to(caller.today)]
    return others or _each_period(frame)


def _asks_what_changed(frame: Frame) -> bool:
    """Why production moved, or which well moved most."""
    is_by_field = frame.about.name_of(Entity.FIELD) in frame.which and len(frame.periods) > 1
    if frame.about.purpose != Purpose.OUTPUT or is_by_field or asks_why_it_was_down(frame):
        return False
    if frame.asks_for(Entity.WELL):
        asks_whose = bool(frame.ranks or frame.which)
    else:
        asks_whose = len(frame.periods) == 2 and frame.filled & {"ranks", "which", "shown", "group_by"} == {"ranks"}
    return frame.has("why") or (asks_whose and frame.has("change", "fall", "rise"))


def _change(frame: Frame, caller: Caller) -> list[Route]:
    if not _asks_what_changed(frame):
        return []
    _only(frame.but(thresholds=[t for t in frame.thresholds if t.values != [0]]), Entity.WELL, Entity.FIELD)
    if any(f.op != "in" for f in frame.filters) or not all(period.start and period.end for period in frame.periods):
        raise Unclear("cannot_combine")
    if frame.has("baseline") and len(frame.periods) == 1:
        raise Unclear("cannot_combine")  # "compared to January" does not say which period is compared with it
    draft, wells = Draft(frame, caller), frame.named(Entity.WELL)
    *earlier, period = draft.periods or [_latest_week(frame, caller)]
    change = _call(
        "explain_change",
        product=_volume_asked(draft),
        period=period,
        baseline=earlier[-1] if earlier else period_before(period),
        wells=wells,
        fields=frame.named(Entity.FIELD),
        unit=frame.units and frame.units[0],
        towards=next(filter(frame.has, _DIRECTIONS), None),
        lead_with_wells=frame.asks_for(Entity.WELL) and not frame.has("why"),
    )
    return [change, _call("well_events", wells=wells, period=period)]


def _volume_asked(draft: Draft) -> str:
    field = draft.subject.by_name.get((draft.names or draft.usual_measures())[0])
    if not field or not (field.role in (Role.PRODUCT, Role.INJECTION) or field.quantity == Quantity.EQUIVALENT):
        raise Unclear("cannot_combine")
    return field.name


def _latest_week(frame: Frame, caller: Caller) -> Period:
    covers = site.covers(Query(subject=frame.subject, filters=frame.filters), caller)
    last = min(caller.today, covers[1].date()) if covers else caller.today
    return Period.of_days(last - timedelta(days=6), last)


def is_about_wells(subject: Subject) -> bool:
    """Whether a well's bare name is a question for it."""
    return subject.lists == Entity.WELL or subject.purpose == Purpose.OUTPUT


def _overview(frame: Frame, caller: Caller) -> list[Route]:
    wells = frame.named(Entity.WELL)
    asks_more = (
        frame.filled - {"filters", "periods", "wells", "pooled", "shown"}
        or any(frame.about.entity_of(name) != Entity.WELL for name in frame.shown)
        or frame.has("noun", "count", "when", "compare", "trend")
    )
    if not is_about_wells(frame.about) or asks_more or not wells or len(frame.filters) > 1:
        return []
    if frame.has("list") and frame.periods:
        return [_call("well_events", wells=wells, period=period) for period in frame.periods]
    if frame.periods and not frame.has("doing", "summary"):
        return []
    return [_call("well_overview", well=well, period=period) for well in wells for period in _each_period(frame)]


def _correlation(frame: Frame, caller: Caller) -> list[Route]:
    if not frame.about.trusted or not frame.has("correlation"):
        return []
    _only(frame, Entity.TAG)
    return [_call("correlate_tags", tags=frame.named(Entity.TAG), period=period) for period in _each_period(frame)]


def _alarms(frame: Frame, caller: Caller) -> list[Route]:
    if not frame.has("alarm"):
        return []
    limit = next((f for f in frame.filters if frame.about.role_of(f.field) == Role.VALUE and f.op in _BEYOND), None)
    _only(frame.but(filters=[f for f in frame.filters if f != limit]), Entity.TAG)
    if set(frame.aggs) - {Agg.SUM}:
        raise Unclear("cannot_combine")
    _one_group(frame, {Entity.TAG: "tag"})
    sides = [_BEYOND[limit.op]] if limit else [side for cue, side in _SIDES.items() if frame.has(cue)]
    tags, unit = frame.named(Entity.TAG), limit and limit.unit
    routes = [
        _call("beyond_limits", tags=tags, period=period, sides=sides, unit=unit) for period in _each_period(frame)
    ]
    for route in routes if limit else ():
        route.params["threshold"] = limit and limit.values[0]  # which may be 0
    return routes


def _takes_every_reading(frame: Frame) -> bool:
    """With no statistic, and no condition on their values."""
    is_statistic = frame.filled & {"aggs", "ranks", "group_by"} or len(frame.periods) > 1 or frame.has("share")
    return not is_statistic and all(frame.about.by_name[f.field].kind == Kind.NAME for f in frame.filters)


def _anomalies(frame: Frame, caller: Caller) -> list[Route]:
    kinds = list(dict.fromkeys(kind for cue in filter(frame.has, _ANOMALIES) for kind in _ANOMALIES[cue]))
    names_a_kind = frame.has("anomaly", "spike", "gap", "frozen", "shift", "drift", "stopped", "why") and not frame.aggs
    if not (frame.about.trusted and kinds and (names_a_kind or _takes_every_reading(frame))):
        return []
    _only(frame.but(filters=[f for f in frame.filters if f.values != [0]]), Entity.TAG)
    tags = frame.named(Entity.TAG)
    routes = [_call("find_anomalies", tags=tags, period=period, kinds=kinds) for period in _each_period(frame)]
    if frame.has("why") and len(frame.periods) == 1 and (wells := frame.wells or site.wells_of(caller.user, tags)):
        routes.append(_call("well_events", wells=wells, period=frame.periods[0]))
    return routes


def _sensor_trend(frame: Frame, caller: Caller) -> list[Route]:
    tags, is_now = frame.named(Entity.TAG), frame.has("current") and not frame.periods
    asks_more = frame.filled & {"pick", "which", "count_of", "thresholds"} or frame.has("count", "often") or is_now
    if not (frame.about.trusted and tags and _takes_every_reading(frame)) or asks_more:
        return []
    return [_call("sensor_trend", tags=tags, period=_each_period(frame)[0], unit=frame.units and frame.units[0])]
