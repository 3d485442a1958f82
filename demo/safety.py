"""Hours worked, and the incidents that happen in them."""

from collections import Counter
from collections.abc import Iterator
from datetime import date
from decimal import Decimal
from typing import Any

from django.utils import timezone

from demo.basics import FIRST_DAY, STORY_MONTH, at, days, dice, fixture, instant, quantity
from demo.operations import Operations
from domains.models import ExposureHours, Incident

_INCIDENTS_A_DAY = 0.2

Hours = dict[date, dict[str, int]]


def hours_worked(operations: Operations) -> Hours:
    """Each day's hours by location. A rig's location is named after the well that it stands on."""
    safety = fixture("safety")
    usual = {day: dict(safety["hours"]) for day in days(FIRST_DAY, operations.until)}
    for job in operations.jobs:
        for day in days(timezone.localdate(job.start), min(timezone.localdate(job.end), operations.until)):
            if crew := safety["rig_hours"].get(job.programme):
                usual[day][job.well.replace("WELL_", "Rig ")] = crew
    return {
        day: {place: round(hours * dice("hours", place, day).uniform(0.9, 1.1)) for place, hours in places.items()}
        for day, places in usual.items()
    }


def exposure_hours(worked: Hours, ids: dict[str, int]) -> Iterator[ExposureHours]:
    for day, places in worked.items():
        yield from (ExposureHours(date=day, location_id=ids[place], hours=hours) for place, hours in places.items())


def incidents(worked: Hours, ids: dict[str, int]) -> Iterator[Incident]:
    until = max(worked)
    numbers: Counter[int] = Counter()
    for day, places in worked.items():
        for event in _happenings(day, places):
            numbers[day.year] += 1
            age, days_to_close = (until - day).days, dice("closing", day).randint(7, 60)
            yield Incident(
                incident_id=f"INC-{day.year}-{numbers[day.year]:03}",
                location_id=ids[event["location"]],
                status="Closed" if age > days_to_close else "Under Investigation" if age > 3 else "Open",
                injuries=event.get("injuries", 0),
                fatalities=0,
                lost_days=event.get("lost_days", 0),
                cost_usd=Decimal(round(event.get("cost", 0), -1)),
                **{key: event[key] for key in ("event_time", "category", "severity", "cause", "description")},
                **quantity("spill_volume", event.get("spill"), "bbl"),
            )


def _happenings(day: date, places: dict[str, int]) -> list[dict[str, Any]]:
    kinds = fixture("safety")["incidents"]
    if day.replace(day=1) == STORY_MONTH:
        return [{**e, "event_time": instant(e["time"])} for e in kinds["september"] if e["time"].date() == day]
    roll = dice("incident", day)
    if roll.random() > _INCIDENTS_A_DAY:
        return []
    [kind] = roll.choices(kinds["usual"], [kind["weight"] for kind in kinds["usual"]])
    [place] = roll.choices(list(places), list(places.values()))
    size = roll.uniform(0.5, 1.8)
    sized = {key: kind[key] * size for key in ("cost", "spill") if key in kind}
    return [{"location": place, **kind, **sized, "event_time": at(day, roll.randint(6, 21), roll.randrange(0, 60, 5))}]
