"""Lowering a frame whose example names the tool that answers it."""

from contextlib import suppress
from typing import Any

from pydantic import ValidationError
from pydantic_core import to_jsonable_python

from asking.grammar.frames import Frame, Rank, Unclear
from core.caller import Caller
from domains.catalog import Agg, Entity
from mcp_router.plans import Route
from mcp_router.registry import tools

_PASSED_ON = {"subject", "analysis", "cues", "filters", "periods", "wells", "pooled", "units", "pick", "ranks", "days"}


def indicator_routes(frame: Frame) -> list[Route]:
    """Such a tool takes filters and a period. What a follow-up asks beyond its parameters is not dropped.

    There are no routes where a plain query can answer that instead.
    """
    params: Any = tools()[frame.analysis].params
    given = _parameters(frame, params)
    if "group_by" in params.model_fields and len(groups := _groups(frame)) == 1:
        given["group_by"], frame = groups.pop(), frame.but(group_by=[], which=[])
    calls = [given | {"period": period} for period in frame.periods] or [given]
    if _asks_no_more(frame, params) and _takes(params, calls[0]):
        return [Route(tool=frame.analysis, params=to_jsonable_python(call, exclude_none=True)) for call in calls]
    if getattr(params, "yields_to_queries", False) and (
        frame.filled & {"measures", "units", "pick"} or frame.has("count", "list")
    ):
        return []
    raise Unclear("cannot_combine")


def as_a_query(frame: Frame) -> Frame:
    """A follow-up that the tool of the latest rows cannot take is still about the latest, unless it adds them up."""
    is_of_the_latest = frame.analysis and getattr(tools()[frame.analysis].params, "picks_the_latest", False)
    adds_up = frame.filled & {"aggs", "group_by", "ranks", "pick"} or frame.has("count", "list", "trend")
    return frame.but(pick=Rank(descending=True)) if is_of_the_latest and not adds_up else frame


def told_by_its_tool(frame: Frame, caller: Caller) -> list[Route]:
    """A subject's words may name a tool that tells its rows better than a query does, wherever that tool can."""
    tool = tools().get(frame.about.words.get("told_by", ""))
    if not tool or not tool.is_open_to(caller.user) or frame.count_of or frame.periods[1:]:
        return []
    if frame.has("current", "since_last", "upcoming", "why", "split", "rate") or (frame.aggs and not frame.measures):
        return []
    with suppress(Unclear):
        return indicator_routes(frame.but(analysis=tool.name))
    return []


def _groups(frame: Frame) -> set[str]:
    """Wells or fields that are named side by side are each given their own figure."""
    names = (frame.about.name_of(entity) for entity in (Entity.WELL, Entity.FIELD))
    several = {
        name for name in names if frame.named(name)[1:] and name not in frame.pooled and not frame.has("together")
    }
    return {*frame.group_by, *frame.which} or several


def _measures(frame: Frame) -> list[str]:
    """With the one that is ranked first."""
    return list(dict.fromkeys([*(rank.by for rank in frame.ranks if rank.by), *frame.measures]))


def _parameters(frame: Frame, params: Any) -> dict[str, Any]:
    given: dict[str, Any] = {
        "filters": frame.filters,
        "unit": next(iter(frame.units), None),
        "latest": bool(frame.pick),
        "measures": _measures(frame),
        "days": frame.days,
    }
    for rank in frame.ranks[:1]:
        is_judged = rank.seeks_the_best is not None and getattr(params, "higher_is_better", False)
        descending = rank.seeks_the_best if is_judged else rank.descending
        given |= {"rank": "highest" if descending else "lowest", "top": rank.limit != 1 and rank.limit}
    return {name: value for name, value in given.items() if value}


def _asks_no_more(frame: Frame, params: Any) -> bool:
    """Its answer names its members, by default wells, in any case. One that takes measures totals and averages them."""
    members = frame.about.name_of(getattr(params, "members", Entity.WELL))
    is_by_member = hasattr(params, "members") and frame.group_by == [members]
    is_added = "measures" in params.model_fields and set(frame.aggs) <= {Agg.SUM, Agg.MEAN}
    ranks_a_measure = "measures" in params.model_fields and not getattr(params, "ranks_its_own_figure", False)
    others = frame.model_dump(exclude={*_PASSED_ON, "measures", *["aggs"] * is_added}, exclude_defaults=True)
    return not (
        any(value not in (members, [members]) for value in others.values())
        or (frame.group_by and not is_by_member)
        or frame.ranks[1:]
        or (frame.ranks and ranks_a_measure and not _measures(frame))
        or (frame.pick and (frame.pick.limit != 1 or not frame.pick.descending))
        or frame.has("share", "trend", "fall", "rise", "change", "none")
    )


def _takes(params: Any, given: dict[str, Any]) -> bool:
    try:
        params.model_validate(given)
    except ValidationError:
        return False
    return set(given) <= set(params.model_fields)
