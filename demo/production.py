"""Wells, their production, targets and deferments, and the rig's activities."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from datetime import date
from decimal import Decimal
from typing import Any

from django.utils import timezone

from demo.basics import DAY, FIRST_DAY, HOUR, at, days, dice, fixture, months, quantity
from demo.operations import Operations
from demo.reservoir import AREAS, DemoWell, unit_of
from domains.models import Deferment, DrillingEvent, Production, Target, Well, WellTest
from domains.models.base import Grain, days_in_month

PLAN = "WP&B"
_DAYS_BETWEEN_TESTS = 28
_OFF_THE_ROTA = {"WELL_C03": date(2025, 8, 6)}  # its only test, so that there is a well to find
_PSI_PER_METRE = {"oil": 0.95, "gas": 0.16, "water injector": 1.42, "gas injector": 0.25}


def wells(operations: Operations) -> Iterator[Well]:
    for well in operations.wells.values():
        if well.spud <= operations.until:
            is_drilled = well.first_day <= operations.until
            yield Well(
                name=well.name,
                long_name=well.long_name,
                field=well.field,
                area=AREAS[well.field],
                type=well.type,
                status=well.status if is_drilled else "drilling",
                spud_date=well.spud,
                **quantity("total_depth", well.depth if is_drilled else None, "m", "m"),
            )


def production(operations: Operations, ids: dict[str, int]) -> Iterator[Production]:
    for day in days(FIRST_DAY, operations.until):
        length = (at(day + DAY) - at(day)) / HOUR
        for well in (well for well in operations.wells.values() if well.flows_on(day)):
            outages = operations.outages_on(well.name, day)
            hours_on = length - sum(outage.hours_on(day) for outage in outages if outage.share == 1)
            flowed = (length - sum(outage.hours_on(day) * outage.share for outage in outages)) / 24
            pressure = well.wellhead_pressure(day) if hours_on else None
            yield Production(
                well_id=ids[well.name],
                date=day,
                hours_on=round(hours_on, 2),
                choke=well.choke if hours_on else 0,
                remarks="; ".join(dict.fromkeys(outage.cause for outage in outages)),
                **_volumes({stream: rate * flowed for stream, rate in well.potential(day).items()}),
                **quantity("wellhead_pressure", pressure, "psi", "bar"),
                **quantity(
                    "downhole_pressure", pressure and pressure + well.depth * _PSI_PER_METRE[well.type], "psi", "bar"
                ),
            )


def well_tests(operations: Operations, ids: dict[str, int]) -> Iterator[WellTest]:
    """Each producer is tested about every four weeks, unless it is down. A test far from the usual is rejected."""
    for well in (well for well in operations.wells.values() if well.is_producer and well.name not in _OFF_THE_ROTA):
        turn = dice("test day", well.name).randrange(_DAYS_BETWEEN_TESTS)
        for day in list(days(FIRST_DAY, operations.until))[turn::_DAYS_BETWEEN_TESTS]:
            if well.flows_on(day) and not operations.outages_on(well.name, day):
                yield _well_test(well, day, ids[well.name])
    for name, day in _OFF_THE_ROTA.items():
        if day <= operations.until:
            yield _well_test(operations.wells[name], day, ids[name])


def _well_test(well: DemoWell, day: date, well_id: int) -> WellTest:
    roll, rates = dice("test", well.name, day), well.potential(day)
    is_rejected = roll.random() < 0.08
    error = roll.uniform(0.6, 0.75) if is_rejected else roll.gauss(1.03, 0.04)
    rates["oil"] = rates.pop("condensate", 0) or rates["oil"]  # a test separator does not tell them apart
    return WellTest(
        well_id=well_id,
        test_date=day,
        hours=roll.choice([8, 12, 24]),
        choke=well.choke,
        status="Rejected" if is_rejected else "Accepted",
        remarks="Separator level was unstable" if is_rejected else "",
        **_volumes({stream: rate * error for stream, rate in rates.items()}),
        **quantity("wellhead_pressure", well.wellhead_pressure(day), "psi", "bar"),
    )


def targets(operations: Operations, ids: dict[str, int]) -> Iterator[Target]:
    """Each well's target for a month, and each field's, which is their sum."""
    for month in months(operations.until):
        fields: dict[str, Counter[str]] = defaultdict(Counter)
        for well in operations.wells.values():
            if well.is_producer and well.flows_on(month.replace(day=10)):
                volumes = _planned(well, month)
                fields[well.field].update(volumes)
                yield Target(well_id=ids[well.name], plan=PLAN, date=month, grain=Grain.MONTH, **_volumes(volumes))
        for field, total in fields.items():
            yield Target(field=field, plan=PLAN, date=month, grain=Grain.MONTH, **_volumes(total))


def _planned(well: DemoWell, month: date) -> dict[str, Any]:
    hope = dice("plan", well.name, month.year).uniform(0.94, 1.04)
    rates = well.trend(month.replace(day=15))
    return {
        s: round(rates[s] * hope * days_in_month(month), -1 if s == "oil" else 1) for s in ("oil", "gas") if s in rates
    }


def deferments(operations: Operations, ids: dict[str, int]) -> Iterator[Deferment]:
    for name, outages in operations.outages.items():
        well = operations.wells[name]
        for outage in outages:
            first, last = timezone.localdate(outage.start), timezone.localdate(outage.end)
            if not well.is_producer or first > operations.until:
                continue
            lost: dict[str, float] = defaultdict(float)
            for day in days(first, last):
                for stream, rate in well.potential(day).items():
                    lost[stream] += rate * outage.hours_on(day) * outage.share / 24
            volumes = _volumes({stream: lost[stream] for stream in ("oil", "gas") if stream in lost})
            yield Deferment(
                well_id=ids[name], start_time=outage.start, end_time=outage.end, cause=outage.cause, **volumes
            )


def rigs(operations: Operations) -> list[str]:
    begun = (job for job in operations.jobs if timezone.localdate(job.activities[0].start) <= operations.until)
    return sorted({job.rig for job in begun})


def drilling_events(operations: Operations, ids: dict[str, int], rig_ids: dict[str, int]) -> Iterator[DrillingEvent]:
    for job in operations.jobs:
        programme = fixture("operations")["programmes"][job.programme]
        for activity in job.activities:
            if (day := timezone.localdate(activity.start)) > operations.until:
                break
            hourly = programme["usd_per_hour"] * dice("cost", job.well, day, activity.description).uniform(0.9, 1.25)
            yield DrillingEvent(
                well_id=ids[job.well],
                event_type=activity.type,
                sub_cause=activity.cause,
                start_time=activity.start,
                end_time=activity.end,
                cost_usd=Decimal(round(hourly * ((activity.end - activity.start) / HOUR), -1)),
                rig_id=rig_ids[job.rig],
                contractor=programme["contractor"],
                description=activity.description,
                report_date=day,
                **quantity("depth", activity.depth or None, "m", "m"),
            )


def _volumes(streams: dict[str, Any]) -> dict[str, Any]:
    return {k: v for stream, volume in streams.items() for k, v in quantity(stream, volume, unit_of(stream)).items()}
