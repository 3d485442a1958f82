"""Well tests: each well's latest, the wells that lack one, and tests against allocated production."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from typing import Any, ClassVar, Literal, get_args

from django.db.models import Max, OuterRef, QuerySet, Subquery
from pydantic import Field

from core import formats
from core.access import can
from core.caller import Caller
from core.refusals import NotRecorded
from domains.analyses.common import Limit
from domains.analyses.indicators import finished, some_of
from domains.analyses.on_stream import PRODUCED, SHUT_IN
from domains.analyses.performance.common import (
    RateParams,
    Stream,
    WellsParams,
    column,
    in_own_units,
    percent,
    say,
    table_of,
)
from domains.keys import name_key
from domains.models import Production
from domains.models.base import Grain, days_in_month
from domains.query import Chart, Filter, Measure, Order, Period, Query, Table, records, run
from domains.query.describe import period_text
from domains.query.spec import MAX_ROWS
from domains.sql import MonthStart

TESTS = "well_tests"
Told = Literal["oil", "gas", "water", "water_cut", "choke", "wellhead_pressure"]
_TOLD = get_args(Told)
_TOLD_IN_FULL = 3  # wells
_STILL_A_PRODUCER = timedelta(days=365)  # since it last produced, counted back from the latest production of any well
_AGREES = 10  # % either way


class LatestTestParams(WellsParams):
    subject = TESTS
    yields_to_queries: ClassVar[bool] = True

    picks_the_latest: ClassVar[bool] = True

    measures: list[Told] = Field([], description="What to tell; by default all. The first is ranked.")
    rank: Literal["highest", "lowest"] | None = None
    top: Limit = Field(1, description="How many of the ranking to name.")


class UntestedParams(WellsParams):
    subject = TESTS

    period: Period | None = Field(None, description="By default the last `days`, today included.")
    days: int = Field(30, ge=1, le=3660)


class AllocationParams(RateParams):
    subject = TESTS

    period: Period | None = Field(
        None, description="Of the tests. One day sets its allocation against the latest tests."
    )


def _tests(params: WellsParams, caller: Caller, period: Period | None = None) -> QuerySet[Any]:
    if not records(Query(subject=TESTS, all_quality=True), caller).exists():
        raise NotRecorded(say(caller.lang, "no_tests"))
    return params.rows(caller, TESTS, period).filter(test_date__lte=caller.today)


def _last_days(tests: QuerySet[Any]) -> dict[str, date]:
    return dict(tests.values_list("well__name").annotate(Max("test_date")).order_by("well__name"))


def _only_these(last_days: dict[str, date]) -> Query:
    """The query for one test of each of these wells."""
    by_day: dict[date, list[Any]] = {}
    for well, day in last_days.items():
        by_day.setdefault(day, []).append(well)
    parts = [
        Query(subject=TESTS, filters=[Filter(field="well_id", values=wells)], period=Period.of_days(day, day))
        for day, wells in by_day.items()
    ]
    return Query(subject=TESTS, behind=parts)


def latest_well_tests(params: LatestTestParams, caller: Caller) -> Table:
    lang, last_days = caller.lang, _last_days(_tests(params, caller, params.period))
    behind = _only_these(last_days) if last_days else params.query(period=params.period)
    table = table_of("latest_well_tests", params, behind, caller)
    if not last_days:
        return table
    order = Order(by="test_date", descending=True)
    found = run(behind.but(order=order, limit=MAX_ROWS), caller)
    if params.rank:
        sentences = _ranked(params, found, table, caller)
    elif len(found.rows) <= _TOLD_IN_FULL:
        sentences = [_test_told(row, found, params.measures or _TOLD, caller) for row in found.rows]
    else:
        newest, oldest = (_dated(row["well_id"], row["test_date"], caller) for row in (found.rows[0], found.rows[-1]))
        facts = {"where": params.where(caller), "newest": newest, "oldest": oldest}
        sentences = [say(lang, "latest_tests", n=len(found.rows), **facts)]
    table.notes = _rejected_since(params, last_days, caller)
    table.chart = _tests_drawn(params, found, caller)
    return finished(table, found.columns, found.rows, *sentences)


def _ranked(params: LatestTestParams, found: Table, table: Table, caller: Caller) -> list[str]:
    """It puts the rows in that order, and leaves out those that lack the figure."""
    told = params.measures or _TOLD
    valued = (row for row in found.rows if row.get(told[0]) is not None)
    found.rows = sorted(valued, key=lambda row: row[told[0]], reverse=params.rank == "highest")
    if not (picked := found.rows[: params.top]):
        return []
    table.summary["picked"] = {"well_id": [row["well_id"] for row in picked]}
    lead = say(caller.lang, f"tests_{params.rank}", what=found.column(told[0]).label, n=len(found.rows))
    return [f"{lead}: {'; '.join(_test_told(row, found, told, caller) for row in picked)}"]


def _dated(well: str, day: str, caller: Caller) -> str:
    return f"{well} ({formats.day(date.fromisoformat(day), caller.lang)})"


def _test_told(row: dict[str, Any], table: Table, told: Sequence[str], caller: Caller) -> str:
    lang, columns = caller.lang, [each for each in table.columns if each.name in told and row[each.name] is not None]
    figures = ", ".join(f"{each.label} {formats.amount(row[each.name], each.unit, lang)}" for each in columns)
    day = date.fromisoformat(row["test_date"])
    facts = {"well": row["well_id"], "day": formats.day(day, lang), "n": (caller.today - day).days}
    return say(lang, "latest_test", **facts) + f": {figures}" * bool(figures)


def _rejected_since(params: WellsParams, last_days: dict[str, date], caller: Caller) -> list[str]:
    every = records(params.query(period=params.period, all_quality=True), caller).filter(test_date__lte=caller.today)
    later = [_dated(w, str(day), caller) for w, day in _last_days(every).items() if day > last_days.get(w, date.min)]
    return [say(caller.lang, "rejected_since", tests=some_of(later, caller))] if later else []


def _tests_drawn(params: WellsParams, latest: Table, caller: Caller) -> Chart | None:
    """Several wells side by side, or one well's tests over time."""
    drawn = [name for name in ("oil", "gas", "water") if any(row.get(name) for row in latest.rows)]
    if not drawn or latest.rows[1:]:
        return Chart(kind="bar", x="well_id", y=drawn[:1]) if drawn else None
    shown = [Measure(name=name, unit=latest.column(name).unit) for name in drawn]
    history = run(params.query(show=shown, order=Order(by="test_date", descending=True)), caller).rows
    points = [{name: row[name] for name in ("test_date", *drawn)} for row in history]
    return Chart(kind="line", x="test_date", y=drawn, points=points, step_seconds=366 * 86_400) if points[1:] else None


def wells_not_tested(params: UntestedParams, caller: Caller) -> Table:
    lang, today = caller.lang, caller.today
    period = params.period or Period.of_days(today - timedelta(days=params.days - 1), today)
    end = min(period.last_day or today, today)
    last_days = _last_days(_tests(params, caller).filter(test_date__lte=end))
    table = table_of("wells_not_tested", params, params.query(period=period), caller)
    producers, shut_in = _producers(params, end, caller)
    if not producers and not shut_in:
        return table
    late = [well for well in producers if well not in last_days or last_days[well] < (period.first_day or date.min)]
    late.sort(key=lambda well: (last_days.get(well, date.min), well))
    rows = [
        {"well_id": well, "last_test": day and day.isoformat(), "days_since": day and (end - day).days}
        for well in late
        for day in [last_days.get(well)]
    ]
    told = [f"{well} ({_last_told(last_days.get(well), end, caller)})" for well in late]
    facts = {"of": len(producers), "where": params.where(caller), "when": period_text(period, lang, True)}
    table.summary |= {"has_data": True, "subjects": ["production"] if can(caller.user, "view", Production) else []}
    table.chart = Chart(kind="bar", x="well_id", y=["days_since"]) if len(last_days.keys() & late) > 1 else None
    return finished(
        table,
        [column("well_id", lang), column("last_test", lang, "date"), column("days_since", lang, "number")],
        rows,
        say(lang, "n_untested", n=len(late), **facts) + f": {some_of(told, caller)}" * bool(late),
        say(lang, "shut_in", wells=some_of(shut_in, caller)) if shut_in else "",
    )


def _producers(params: WellsParams, end: date, caller: Caller) -> tuple[list[str], list[str]]:
    """The wells that are to be tested, and those that are shut in. With no production, any that was ever tested."""
    rows = records(params.query(all_quality=True), caller)
    if can(caller.user, "view", Production):
        produced = records(Query(subject="production"), caller).filter(date__lte=end)
        if latest := produced.aggregate(last=Max("date"))["last"]:
            rows = params.rows(caller).filter(PRODUCED, date__range=(latest - _STILL_A_PRODUCER, end))
    wells = dict(rows.values_list("well__name", "well__status").distinct().order_by("well__name"))
    shut_in = [well for well, status in wells.items() if name_key(status) in SHUT_IN]
    return [well for well in wells if well not in shut_in], shut_in


def _last_told(day: date | None, end: date, caller: Caller) -> str:
    if day is None:
        return say(caller.lang, "never_tested")
    return say(caller.lang, "last_tested", day=formats.day(day, caller.lang), n=(end - day).days)


@dataclass(frozen=True)
class Pair:
    """A test's rate, and the rate while flowing that was allocated to its well."""

    well: str
    day: date
    stream: Stream
    tested: float
    allocated: float
    allocated_on: date

    @property
    def difference(self) -> float:
        return round(100 * (self.allocated / self.tested - 1), 2)


def tests_against_allocation(params: AllocationParams, caller: Caller) -> Table:
    lang, period = caller.lang, params.period
    on = period.first_day if period and period.first_day == period.last_day else None
    tests = _tests(params, caller, Period(end=period.end) if period and on else period)
    if "condensate" in params.measures:
        raise NotRecorded(say(lang, "tests_lack_condensate"))
    streams, last_days = params.streams_by("well__name", tests, lang), _last_days(tests)
    every = [pair for stream in set(streams.values()) for pair in _pairs(tests, stream, streams, on, caller)]
    every.sort(key=lambda pair: pair.day)
    latest = sorted({pair.well: pair for pair in every}.values(), key=lambda pair: (-abs(pair.difference), pair.well))
    if last_days and not latest:
        raise NotRecorded(say(lang, "no_allocation", wells=some_of(list(last_days), caller)))
    is_of_one = len(latest) == 1 and not on
    behind = params.query(period=period) if is_of_one or not latest else _only_these({p.well: p.day for p in latest})
    table = table_of("tests_against_allocation", params, behind, caller)
    if not latest:
        return table
    sentences = [say(lang, "test_and_allocation", **_facts(pair)) for pair in latest]
    if len(latest) > _TOLD_IN_FULL:
        furthest = [say(lang, "pair", **_facts(pair)) for pair in latest[:_TOLD_IN_FULL]]
        counts = {"n": sum(abs(pair.difference) > _AGREES for pair in latest), "of": len(latest), "most": _AGREES}
        sentences = [say(lang, "tests_differ", where=params.where(caller), furthest="; ".join(furthest), **counts)]
    if lacking := sorted(last_days.keys() - {pair.well for pair in latest}):
        table.notes.append(say(lang, "no_allocation", wells=some_of(lacking, caller)))
    table.chart = Chart(kind="bar", x="well_id", y=["difference"])
    if is_of_one:
        drawn = Chart(kind="line", x="date", y=["tested", "allocated"], step_seconds=366 * 86_400)
        table.chart = drawn if every[1:] else None
    columns = [column("well_id", lang), column("date", lang, "date"), *in_own_units(lang, "tested", "allocated")]
    columns.append(column("difference", lang, "number", "%"))
    return finished(table, columns, list(map(_row, every[::-1] if is_of_one else latest)), *sentences)


def _pairs(
    tests: QuerySet[Any], stream: Stream, streams: dict[Any, Stream], on: date | None, caller: Caller
) -> list[Pair]:
    """Each test against the allocation `on` a day, or on its own. A day with no row has its month's."""
    flowed = records(Query(subject="production"), caller).filter(well=OuterRef("well"))
    of_the_day = flowed.filter(grain=Grain.DAY, date=on or OuterRef("test_date"))
    of_the_month = flowed.filter(grain=Grain.MONTH, date=on.replace(day=1) if on else MonthStart(OuterRef("test_date")))
    beside = [Subquery(rows.values(name)) for rows in (of_the_day, of_the_month) for name in (stream.attr, "hours_on")]
    pairs = []
    for well, day, rate, *found in tests.filter(stream.flows).values_list(
        "well__name", "test_date", stream.attr, *beside
    ):
        volume, hours, days = (*found[:2], 1) if found[0] is not None else (*found[2:], days_in_month(on or day))
        if streams[well] == stream and volume and hours != 0:
            pairs.append(Pair(well, day, stream, rate, volume / (hours / 24 if hours else days), on or day))
    return pairs


def _facts(pair: Pair) -> dict[str, str]:
    stream, lang = pair.stream, pair.stream.lang
    rates = {"tested": stream.rate(pair.tested), "allocated": stream.rate(pair.allocated), "product": stream.label}
    rates["on"] = formats.day(pair.allocated_on, lang)
    return rates | {"well": pair.well, "day": formats.day(pair.day, lang), "by": percent(pair.difference, lang, True)}


def _row(pair: Pair) -> dict[str, Any]:
    stream = pair.stream
    return {
        "well_id": pair.well,
        "date": pair.day.isoformat(),
        "product": stream.label,
        "tested": stream.shown(pair.tested),
        "allocated": stream.shown(pair.allocated),
        "unit": stream.rate_unit,
        "difference": pair.difference,
    }
