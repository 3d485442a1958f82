"""Lowering a question about what an item costs, or when it was last bought."""

from pydantic_core import to_jsonable_python

from asking.grammar.frames import Frame
from core.caller import Caller
from domains.catalog import Entity, Role
from mcp_router.plans import Route

_OF_A_QUERY = {"aggs", "thresholds", "share", "count_of", "ratio"}


def each_item_apart(frame: Frame, caller: Caller) -> Frame:
    """The mean of a bolt's price and a pump's is no price."""
    price, item = map(frame.about.name_of, (Role.PRICE, Role.DESCRIPTION))
    is_averaged = price and price in frame.measures and (frame.aggs or frame.group_by)
    return frame.but(group_by=[item, *frame.group_by]) if is_averaged and item not in frame.group_by else frame


def price_routes(frame: Frame, caller: Caller) -> list[Route]:
    if not frame.about.name_of(Role.PRICE) or not (view := _view(frame)):
        return []
    given = {
        "filters": frame.filters,
        "view": view,
        "unit": next(iter(frame.units), None),
        "highest_first": any(rank.descending for rank in frame.ranks),
    }
    periods = tuple(frame.periods) or (None,)
    calls = ({name: value for name, value in (given | {"period": period}).items() if value} for period in periods)
    return [Route(tool="item_prices", params=to_jsonable_python(call, exclude_none=True)) for call in calls]


def _names_an_item(frame: Frame) -> bool:
    subject = frame.about
    return any(f.op == "contains" or (f.field, f.op) == (subject.name_of(Role.ITEM_CODE), "in") for f in frame.filters)


def _view(frame: Frame) -> str:
    """Blank where a plain query answers."""
    subject, pick = frame.about, frame.pick
    price, vendor = subject.name_of(Role.PRICE), subject.name_of(Entity.VENDOR)
    asks_a_price = price in (*frame.measures, *(rank.by for rank in frame.ranks))
    if frame.filled & _OF_A_QUERY or frame.has("count", "often", "none") or frame.named(subject.key[0]):
        return ""
    if pick:
        is_the_last = pick.descending and (asks_a_price or _names_an_item(frame)) and not frame.has("since_last")
        return "last" if is_the_last and pick.limit == 1 and not (frame.ranks or frame.group_by) else ""
    if not asks_a_price or set(frame.measures) - {price}:
        return ""
    # A price "per day" is a hire rate.
    groups = {*frame.group_by, *frame.which, *(name for name in frame.shown if name == vendor)} - {"day"}
    if groups == {vendor} or (frame.has("compare") and frame.named(vendor)[1:]):
        return "vendors"
    if frame.ranks or groups - {subject.name_of(Role.DESCRIPTION)}:
        return ""
    return "history" if frame.has("trend", "change", "rise", "fall", "compare") else "last"
