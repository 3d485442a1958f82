"""Follow-ups, which edit the frame before them, and clauses, which borrow from their neighbours."""

from datetime import datetime
from typing import Any

from pydantic import BaseModel

from domains.catalog import Kind
from domains.query import Filter, Period, Query, Table
from domains.query.spec import is_bucket
from mcp_router.parser.assembly.binding.thresholds import fits
from mcp_router.parser.assembly.frames import Frame, Unclear
from mcp_router.parser.assembly.lowering.routes import wells_of
from mcp_router.parser.tagging.dates import calendar_unit
from mcp_router.parser.tagging.directory import Directory
from mcp_router.parser.tagging.names import filter_for, standing_for

_ASKING = ("count", "often", "list", "share", "why", "trend", "when", "since_last", "anomaly", "spike", "gap", "frozen")
_OF_ONE_TURN = {"follow", "that", "possessed", "only", "same_time", "of", "show", "exists", "doing", "current"}


class Focus(BaseModel):
    """What the last answer picked out: "that well", "that day"."""

    members: dict[str, list[str]] = {}
    period: Period | None = None


def focus_of(query: Query, table: Table) -> Focus:
    subject = query.about
    is_pick = query.limit or query.having or (not query.measures and len(table.rows) == 1)
    if not is_pick or not table.rows or query.rollup:
        return Focus()
    names = query.group_by or [f.name for f in subject.fields if f.kind in (Kind.NAME, Kind.ID)]
    members = {
        name: list(dict.fromkeys(str(r[name]) for r in table.rows if r.get(name)))
        for name in names
        if not is_bucket(name)
    }
    focus = Focus(members={name: values for name, values in members.items() if values})
    when = table.rows[0].get(query.bucket or subject.time)
    if when and len(table.rows) == 1 and (unit := query.bucket or "day") in ("day", "week", "month", "quarter", "year"):
        focus.period = Period.of_days(*calendar_unit(unit, datetime.fromisoformat(when).date()))
    return focus


def is_complete(frame: Frame) -> bool:
    """Whether a question stands alone, and so replaces the one before."""
    if frame.has("afresh"):
        return True
    points_back = frame.has("follow", "same_time") or (frame.has("that") and not _names_in(frame))
    narrows = frame.has("only") and not frame.has("count", "amount", "list", "noun")
    if points_back or narrows:
        return False
    has_a_noun = frame.has("noun", "trir", "ltif") or any(
        "noun" in frame.about.words["fields"][f.field] for f in frame.filters
    )
    is_located = bool(_names_in(frame) or frame.periods)
    asks = bool(frame.measures or frame.aggs or frame.shown or frame.ranks or frame.pick or frame.has(*_ASKING))
    if frame.has("possessed") and not is_located and not frame.which and not frame.ranks:
        return False
    names_a_tag = bool(frame.about.trusted and frame.named("tag_id"))
    return (
        has_a_noun
        or (bool(frame.measures) and (is_located or bool(frame.which)))
        or (asks and bool(_names_in(frame)) and (names_a_tag or len(frame.about.key) == 1))
    )


def _names_in(frame: Frame) -> list[Filter]:
    return [f for f in frame.filters if frame.about.by_name[f.field].kind in (Kind.NAME, Kind.ID) and f.op == "in"]


def edit(old: Frame, new: Frame, focus: Focus) -> Frame:
    """Change the slots that the follow-up fills, and keep the rest."""
    frame = old.but(cues=old.cues - _OF_ONE_TURN)
    picked = bool(old.ranks or old.pick or (old.which and focus.members))
    asks = bool(
        new.measures
        or new.aggs
        or new.shown
        or new.which
        or new.group_by
        or new.count_of
        or (new.units and not old.measures)
        or new.has(*_ASKING)
    )
    if (
        picked
        and asks
        and not new.ranks
        and not new.pick
        and (new.has("that", "possessed") or not new.has("follow"))
        and (focus.members or focus.period)
    ):
        frame = _narrowed(frame, new, focus)

    adds = new.has("compare", "together")
    for condition in new.filters:
        same = next((f for f in frame.filters if _rivals(frame, f, condition)), None)
        if (
            same
            and (adds or condition.op == "not_in")
            and same.op == condition.op
            and same.field == condition.field
            and condition.values not in ([True], [False])
        ):
            same.values += [value for value in condition.values if value not in same.values]
        elif same and same.op == "in" and condition.op == "not_in" and set(same.values) > set(condition.values):
            same.values = [value for value in same.values if value not in condition.values]
        else:
            narrows = new.has("that", "only") and frame.about.by_name[condition.field].kind == Kind.FLAG
            frame.filters = [
                f
                for f in frame.filters
                if (narrows and f.field != condition.field)
                or not _rivals(frame, f, condition, by_scale=not new.has("that", "only"))
            ] + [condition]
    frame.wells = [*frame.wells, *new.wells] if adds else new.wells or frame.wells
    frame.pooled = [name for name in frame.pooled if not new.named(name)] + new.pooled
    if new.periods:
        field = frame.periods[0].field if frame.periods else None
        periods = [period.model_copy(update={"field": period.field or field}) for period in new.periods]
        frame.periods = (
            [*frame.periods[-1:], *periods] if new.has("compare", "change") and len(periods) == 1 else periods
        )
    elif new.has("all_time"):
        frame.periods = []
    if len(frame.periods) < 2 and new.periods:
        frame.cues -= {"compare"} if not old.named("well_id")[1:] else set()

    if (
        (new.has("list", "when") and not new.has("count"))
        or new.pick
        or (new.which and new.which[0] in old.about.key and len(old.about.key) == 1)
    ):
        frame = frame.but(
            aggs=[], count_of="", share=[], cues=frame.cues - {"count", "often", "amount", "share", "summary"}
        )
        if not frame.about.is_series:
            frame = frame.but(measures=[], units=[], group_by=[], ranks=frame.ranks if not new.pick else [])
        if new.pick and not new.group_by:
            frame = frame.but(
                group_by=[],
                ranks=[],
                which=[],
                periods=frame.periods if new.periods or not frame.about.is_periodic else [],
            )
        if old.count_of and new.has("list", "when") and not new.which:
            frame.which = [old.count_of]
    elif new.measures or new.aggs or (new.has("count", "often", "amount") and not new.units):
        keeps = new.has("amount") and not new.measures and not new.aggs and not new.has("count")
        frame.cues -= set() if keeps else {"list", "count", "often", "share"} - ({"share"} if frame.share else set())
    if new.measures or (new.has("count", "often") and not frame.about.is_periodic and not new.units):
        frame.measures, frame.paired = new.measures, new.paired
        frame.units = [unit for unit in frame.units if _suits(frame, unit)]
        frame.aggs = frame.aggs if new.has("follow") else []
    if (
        new.units
        and not new.measures
        and not all(_suits(frame, unit) for unit in new.units)
        and not frame.about.is_series
    ):
        frame.measures, frame.cues = [], frame.cues - {"count"}
    if new.aggs or (new.ranks and frame.about.is_series and not new.which):
        frame.aggs, frame.ranks = new.aggs, [] if not frame.which else frame.ranks
        frame.units = [unit for unit in frame.units if new.aggs != ["sum"] or not unit.endswith(("/d", "D"))]
    if new.group_by and not new.ranks and not frame.which:
        frame.ranks = []
    if (new.which and not new.ranks and not picked) or (new.ranks and new.which):
        frame.group_by = []
    if new.ranks and not new.which and len(frame.group_by) == 1:
        frame.which, frame.group_by = frame.group_by, []
    for slot in ("thresholds", "units", "group_by", "which", "count_of", "shown", "ranks", "pick", "share", "base"):
        setattr(frame, slot, getattr(new, slot) or getattr(frame, slot))
    if new.has("trir", "ltif"):
        frame.cues -= {"trir", "ltif"}
    frame.cues |= new.cues - {"doing", "exists"}
    return frame


def _suits(frame: Frame, unit: str) -> bool:
    return any(fits(frame.about.by_name[name], unit) for name in frame.measures if name in frame.about.by_name)


def _rivals(frame: Frame, old: Filter, new: Filter, by_scale: bool = True) -> bool:
    """Whether the new filter takes the old one's place: the same field, or another word on the same scale."""
    if old.field == new.field:
        return old.op[:2] == new.op[:2] or {old.op, new.op} == {"in", "not_in"}

    def worded(condition: Filter) -> set[str]:
        field = frame.about.by_name[condition.field]
        names = [name for need in field.needs for name in need.split("|")] or [field.name]
        return {frame.about.by_name[name].scale for name in names} - {""}

    wider = {old.field, new.field} == {"well_id", "field"}
    return by_scale and new.op == "in" and new.values != [False] and (wider or bool(worded(old) & worded(new)))


def _narrowed(frame: Frame, new: Frame, focus: Focus) -> Frame:
    """Turn "which well made the most" into a question about that well."""
    own = frame.about.key[0] if len(frame.about.key) == 1 else None
    is_a_row = bool(
        frame.pick or (frame.ranks and (frame.ranks[0].of_rows or not (frame.which or frame.group_by or frame.shown)))
    )
    if is_a_row and not frame.about.is_series and not new.has("count", "often") and not new.aggs and not new.group_by:
        return frame.but(
            which=[],
            ranks=[
                rank.model_copy(update={"of_rows": True, "by": rank.by or (frame.measures or [""])[0]})
                for rank in frame.ranks
            ],
        )
    members = {name: values for name, values in focus.members.items() if name != own or not new.has("count")}
    filters = [f for f in frame.filters if f.field not in members] + [
        Filter(field=n, values=list(v)) for n, v in members.items()
    ]
    periods = (
        [focus.period]
        if focus.period and (not members or (new.has("same_time") and not frame.periods))
        else frame.periods
    )
    cleared: dict[str, Any] = {"ranks": [], "pick": None, "which": [], "shown": [], "group_by": [], "thresholds": []}
    return frame.but(filters=filters, periods=periods, wells=members.get("well_id", frame.wells), **cleared)


def borrow(frame: Frame, lender: Frame, known: Directory, focus: Focus | None = None) -> Frame:
    """Give a frame the wells, other names and period that it lacks and its neighbour has."""
    frame, subject = frame.but(), frame.about
    members = (
        focus.members
        if focus and focus.members
        else {f.field: list(map(str, f.values)) for f in lender.filters if f.op == "in" and not f.among}
    )
    wells = (
        members.get("well_id")
        or ([] if focus and focus.members else lender.wells)
        or wells_of(members.get("tag_id", []))
    )
    if not _names_in(frame):
        shared = [
            n
            for n in members
            if n in subject.by_name
            and (subject.by_name[n].kind == Kind.NAME or (n in ("field", "area") and not frame.named(n)))
        ]
        shared = [
            n for n in shared if n not in (*frame.which, *frame.group_by) and (n != "area" or subject is lender.about)
        ]
        frame.filters += [Filter(field=name, values=list(members[name])) for name in shared]
        frame.pooled += [name for name in shared if name in lender.pooled]
        if wells and not shared and not frame.which and (found := standing_for(tuple(wells), subject, known)):
            if not found[1] and subject.is_series:
                raise Unclear("none_for_well", what=subject.label("en", found[0]), well=wells[0])
            frame.filters.append(filter_for(*found, tuple(wells)))
            frame.pooled += [found[0]] if len(wells) == 1 else []
        frame.wells = wells
    lends_time = (
        subject.name != "wells" and lender.subject != "wells" and subject.time and not frame.has("all_time", "current")
    )
    if not frame.periods and lends_time:
        periods = (
            [focus.period]
            if focus and focus.period and ((frame.has("same_time") and not lender.periods) or not focus.members)
            else lender.periods
        )
        whole_days = frame.has("same_time") or subject.by_name[subject.time].kind == Kind.DATE
        for period in periods:
            if whole_days and period.first_day and period.last_day:
                period = Period.of_days(period.first_day, period.last_day)
            frame.periods.append(period.model_copy(update={"field": period.field if subject is lender.about else None}))
    return frame
