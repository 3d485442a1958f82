"""What was recorded on some wells in a period: deferments, NPT and work orders, in order of time."""

from typing import Any

from django.db.models.functions import Coalesce
from pydantic import Field

from core import formats
from core.caller import Caller
from core.phrases import listed, sentence
from core.refusals import Forbidden, NotRecorded
from domains.analyses.common import Limit, column, only, scope_text
from domains.catalog import SUBJECTS, Entity
from domains.limits import known_names
from domains.limits.rows import among
from domains.linking import links
from domains.models import Asset, Well
from domains.names import find_ids
from domains.phrases import say
from domains.query import Filter, Period, Query, Table, records
from domains.query.describe import when_text
from domains.query.production_days import by_the_clock, day_start
from domains.query.selection import iso
from domains.query.spec import DEFAULT_ROWS, Strict, midnight

NAMED_IN_HEADLINE = 4


class EventParams(Strict):
    wells: list[str] = Field([], description="By default, all.")
    period: Period
    limit: Limit = DEFAULT_ROWS


def well_events(params: EventParams, caller: Caller) -> Table:
    lang, finders = caller.lang, {"deferments": _deferments, "drilling_events": _npt, "work_orders": _work_orders}
    subjects = []
    rows: list[dict[str, Any]] = []
    forbidden: list[Forbidden] = []
    for subject, find in finders.items():
        try:
            found = find(params, caller)
        except Forbidden as refusal:
            forbidden.append(refusal)
        except NotRecorded:  # the others still stand
            continue
        else:
            rows += found
            subjects += [subject] if found else []
    if len(forbidden) == len(finders):
        raise forbidden[0]
    rows.sort(key=lambda row: row["start"])
    return Table(
        subject="wells",
        columns=[
            column("start", lang, "time"),
            *(column(name, lang) for name in ("well_id", "record", "what")),
            column("duration", lang, "number", say(lang, "hours")),
        ],
        rows=rows[: params.limit],
        row_count=len(rows),
        matched=len(rows),
        understood=scope_text(caller, say(lang, "events"), *params.wells, period=params.period),
        headline=coincided(rows, params.wells, caller, sees_all=not forbidden),
        notes=[str(refusal) for refusal in forbidden],
        method=say(lang, "method_events"),
        summary={"has_data": True, "subjects": subjects},
    )


def coincided(rows: list[dict[str, Any]], wells: list[str], caller: Caller, sees_all: bool = True) -> str:
    """Name the longest events. They are set beside a change, and never given as its cause."""
    lang = caller.lang
    where = say(lang, "on_wells", wells=listed(wells, lang)) if wells else ""
    if not rows:
        return sentence(say(lang, "nothing_coincided" if sees_all else "nothing_visible_coincided", where=where))
    longest = sorted(rows, key=lambda row: -(row["duration"] or 0))[:NAMED_IN_HEADLINE]
    texts = []
    for row in sorted(longest, key=lambda row: row["start"]):
        facts = [when_text(row["start"], "time" if row["duration"] is not None else "date", lang)]
        facts += [formats.amount(round(row["duration"], 2), say(lang, "hours"), lang)] if row["duration"] else []
        facts += [row["well_id"]] if len(wells) != 1 else []
        texts.append(f"{row['record']} “{row['what']}” ({', '.join(facts)})")
    if len(rows) > len(texts):
        texts.append(say(lang, "more", n=len(rows) - len(texts)))
    return sentence(say(lang, "coincided", where=where, events="; ".join(texts)))


def _intervals(query: Query, what: str, record: str, params: EventParams, caller: Caller) -> list[dict[str, Any]]:
    """Those that overlap the period: an outage that began the night before still bears on it."""
    rows = records(query.but(filters=[*query.filters, *only("well_id", params.wells)]), caller)
    period = by_the_clock(params.period, day_start())
    if end := period.end:
        rows = rows.filter(start_time__lt=end)
    if start := period.start:
        rows = rows.filter(start_time__gte=start) | rows.filter(end_time__gt=start)
    return [
        {
            "start": iso(begun),
            "well_id": well,
            "record": record,
            "what": text or say(caller.lang, "blank"),
            "duration": formats.tidy((ended - begun).total_seconds() / 3600) if ended else None,
        }
        for begun, ended, well, text in rows.values_list("start_time", "end_time", "well__name", what)
    ]


def _deferments(params: EventParams, caller: Caller) -> list[dict[str, Any]]:
    return _intervals(Query(subject="deferments"), "cause", say(caller.lang, "deferment"), params, caller)


def _npt(params: EventParams, caller: Caller) -> list[dict[str, Any]]:
    query = Query(subject="drilling_events", filters=[Filter(field="npt", values=[True])])
    return _intervals(query, "sub_cause", "NPT", params, caller)


def _work_orders(params: EventParams, caller: Caller) -> list[dict[str, Any]]:
    """Those on the wells and their equipment, dated by their completion or else their due date."""
    orders = records(Query(subject="work_orders"), caller).annotate(day=Coalesce("completed_date", "due_date"))
    bounds = {"day__gte": params.period.first_day, "day__lte": params.period.last_day}
    orders = orders.filter(day__isnull=False, **{lookup: day for lookup, day in bounds.items() if day})
    wanted = set(Well.objects.filter(pk__in=find_ids(Well, params.wells).values()).values_list("name", flat=True))
    if params.wells:  # no index holds the day
        assets = find_ids(Asset, links.get().linked(Entity.ASSET, Entity.WELL, wanted))
        orders = orders.filter(among("asset", list(assets.values())))
    found = list(orders.order_by("pk").values_list("day", "asset__name", "wo_id", "description"))
    places = links.get().places_by_name(Entity.ASSET, {asset for _, asset, _, _ in found if asset})
    known = known_names(caller.user, Entity.WELL)
    linked = ((asset, name) for asset, its in places.items() for kind, name in sorted(its) if kind == Entity.WELL)
    wells: dict[str, list[str]] = {}  # equipment on a shared pad is on each of its wells
    for asset, name in linked:
        if (known is None or name in known) and (not params.wells or name in wanted):
            wells.setdefault(asset, []).append(name)
    record = SUBJECTS["work_orders"].noun(caller.lang, 1)
    return [
        {
            "start": iso(midnight(day)),
            "well_id": ", ".join(wells[asset]),
            "record": record,
            "what": f"{number} {text}".strip(),
            "duration": None,
        }
        for day, asset, number, text in found
        if asset in wells
    ]
