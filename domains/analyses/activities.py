"""A well's drilling events in order: the hole that each made, and the jobs that they add up to."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any

from django.db.models import QuerySet

from core.caller import Caller
from core.phrases import Phrases
from domains.meanings import Meanings
from domains.query import Query, records
from domains.subjects.drilling import JOB_KINDS

tell = Phrases(Path(__file__).with_name("rig_work.toml"))

BETWEEN_JOBS = timedelta(days=14)  # a well that is left alone for longer has no rig on it
FASTEST_BIT = 150  # metres an hour: faster is running into a hole that was there, as a sidetrack's reports begin
_COLUMNS = ("pk", "well__name", "start_time", "end_time", "event_type", "sub_cause", "rig__name", "cost_usd", "depth_m")


@dataclass
class Activity:
    pk: int
    well: str
    start: datetime
    end: datetime
    type: str
    detail: str
    rig: str | None
    cost: Any
    depth: float | None  # as reported, which in a trip is the bit's
    hole_before: float = 0
    is_drilling: bool = False

    @property
    def hole(self) -> float:
        return max(self.hole_before, self.depth or 0)

    @property
    def hours(self) -> float:
        return (self.end - self.start) / timedelta(hours=1)

    @property
    def made(self) -> float:
        """The metres of new hole."""
        gain = self.hole - self.hole_before
        return gain if self.is_drilling and gain <= FASTEST_BIT * self.hours else 0


Spell = list[Activity]  # with no long break in it


@dataclass
class DerivedJob:
    spells: list[Spell]
    type: str

    @property
    def activities(self) -> list[Activity]:
        return [activity for spell in self.spells for activity in spell]

    @property
    def days(self) -> float:
        return sum(map(days_of, self.spells))


def is_kind(kind: str, word: str) -> bool:
    return bool(re.search(JOB_KINDS[kind], word))


def days_of(spell: Spell) -> float:
    return (max(activity.end for activity in spell) - spell[0].start) / timedelta(days=1)


def histories(events: QuerySet[Any], caller: Caller) -> dict[str, list[Activity]]:
    """All the activities of the wells that these events are on, by well."""
    wells = set(events.values_list("well", flat=True).distinct())
    rows = records(Query(subject="drilling_events"), caller).filter(well__in=wells).order_by("start_time", "pk")
    by_well: dict[str, list[Activity]] = defaultdict(list)
    for pk, well, start, end, *rest in rows.values_list(*_COLUMNS):
        activity, before = Activity(pk, well, start, end or start, *rest), by_well[well]
        activity.hole_before = before[-1].hole if before else 0
        before.append(activity)
    for activities in by_well.values():
        _mark_drilling(activities)
    return by_well


def _mark_drilling(activities: list[Activity]) -> None:
    """Some reports call the whole phase drilling, and tell the bit's work from casing or tripping in a second code."""
    of_phase = [activity for activity in activities if is_kind("drilling", activity.type)]
    is_coded = any(is_kind("drilling", activity.detail) for activity in of_phase)
    for activity in of_phase:
        activity.is_drilling = not (is_coded and activity.detail) or is_kind("drilling", activity.detail)


def spells_of(activities: list[Activity]) -> list[Spell]:
    spells: list[Spell] = []
    end = None
    for activity in activities:
        if end is None or activity.start - end > BETWEEN_JOBS:
            spells.append([])
        spells[-1].append(activity)
        end = max(end or activity.end, activity.end)
    return spells


def derived_jobs(activities: list[Activity], meanings: Meanings) -> list[DerivedJob]:
    """A job for each spell, but a well that was drilled in stages was drilled once. NPT alone shows no job."""
    jobs: list[DerivedJob] = []
    for spell in spells_of(activities):
        work = [activity for activity in spell if meanings.of(activity.type) != "npt"]
        deepening = next((activity for activity in work if activity.made), None)
        if deepening and jobs and is_kind("drilling", jobs[-1].type):
            jobs[-1].spells.append(spell)
        elif work:
            jobs.append(DerivedJob([spell], deepening.type if deepening else _main_type(work)))
    return jobs


def _main_type(work: list[Activity]) -> str:
    """A workover's tripping may take longer than the workover itself."""
    hours: Counter[str] = Counter()
    for activity in work:
        hours[activity.type] += round(60 * activity.hours)
    types = [name for name, _ in hours.most_common()]
    if work[-1].hole and not all(is_kind("drilling", name) for name in types):  # it would have gained depth
        types = [name for name in types if not is_kind("drilling", name)]
    return next((name for name in types if any(is_kind(kind, name) for kind in JOB_KINDS)), types[0])
