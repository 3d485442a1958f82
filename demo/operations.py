"""The rig jobs and outages from which production, deferments, sensors and rig hours all follow."""

from collections import defaultdict
from dataclasses import dataclass, replace
from datetime import date, datetime, timedelta
from typing import Any

from django.utils import timezone

from demo.basics import DAY, HOUR, STORY_MONTH, at, dice, fixture, instant, months
from demo.reservoir import DemoWell, first_wells, infill_well

_SHIFT_HOURS = 12
_MONTHS_BETWEEN_SPUDS = 4
_TROUBLES = {"drilling": (4, 8), "workover": (1, 3), "intervention": (0, 1)}  # fewest and most a job


@dataclass(frozen=True)
class Activity:
    type: str
    cause: str
    start: datetime
    end: datetime
    depth: float
    description: str


@dataclass(frozen=True)
class RigJob:
    well: str
    programme: str
    rig: str
    activities: list[Activity]

    @property
    def start(self) -> datetime:
        return self.activities[0].start

    @property
    def end(self) -> datetime:
        return self.activities[-1].end


@dataclass(frozen=True)
class Outage:
    cause: str
    start: datetime
    end: datetime
    share: float = 1  # of the rate that is lost; below 1 the well stays on stream

    def hours_on(self, day: date) -> float:
        return max(0.0, (min(self.end, at(day + DAY)) - max(self.start, at(day))) / HOUR)


class Operations:
    """Everything that happens up to the end of the month of `until`. No month depends on a later one."""

    def __init__(self, until: date) -> None:
        self.until = until
        self.wells = {well.name: well for well in first_wells()}
        self.jobs: list[RigJob] = []
        self.outages: dict[str, list[Outage]] = defaultdict(list)
        for count, month in enumerate(months(until)):
            if count % _MONTHS_BETWEEN_SPUDS == 0:
                self._drill(infill_well(count // _MONTHS_BETWEEN_SPUDS + 1, month.replace(day=5)))
            if month == STORY_MONTH:
                self._follow_script(fixture("operations")["september"])
            else:
                self._draw_month(month)

    def outages_on(self, well: str, day: date) -> list[Outage]:
        start, end = at(day), at(day + DAY)
        return [outage for outage in self.outages[well] if outage.start < end and outage.end > start]

    def _drill(self, well: DemoWell) -> None:
        job = self._add_job(well, "drilling", at(well.spud, 6), _draw_troubles("drilling", well.spud))
        self.wells[well.name] = replace(well, first_day=timezone.localdate(job.end) + 4 * DAY)

    def _follow_script(self, script: dict[str, Any]) -> None:
        for job in script["jobs"]:
            self._add_job(self.wells[job["well"]], job["programme"], instant(job["start"]), job["npt"], job.get("rig"))
        for entry in script["outages"]:
            for well in entry["wells"]:
                self._stop(
                    well, Outage(entry["cause"], instant(entry["start"]), instant(entry["end"]), entry.get("share", 1))
                )

    def _draw_month(self, month: date) -> None:
        roll = dice("month", month)
        flowing = [well for well in self.wells.values() if well.flows_on(month)]
        for programme, day, kind in (("intervention", 1, "gas"), ("workover", 12, "oil"), ("intervention", 22, "gas")):
            start = month.replace(day=day if day == 1 else day + roll.randrange(4))
            well = roll.choice([well for well in flowing if well.type == kind])
            self._add_job(well, programme, at(start, 7), _draw_troubles(programme, start))
        for field, causes in fixture("operations")["outages"].items():
            wells = [well.name for well in flowing if well.field == field]
            for cause, hours, whole_field in roll.choices(causes, k=roll.randint(2, 3)):
                begin = at(month.replace(day=roll.randint(1, 26)), roll.randrange(24), roll.randrange(60))
                end = begin + timedelta(minutes=round(hours * 60 * roll.uniform(0.5, 1.7)))
                for name in wells if whole_field else [roll.choice(wells)]:
                    self._stop(name, Outage(cause, begin, end))

    def _stop(self, well: str, outage: Outage) -> None:
        """A well that is already down loses nothing more."""
        if not any(other.start < outage.end and outage.start < other.end for other in self.outages[well]):
            self.outages[well].append(outage)

    def _add_job(
        self, well: DemoWell, name: str, start: datetime, troubles: list[Any], rig: str | None = None
    ) -> RigJob:
        programme = fixture("operations")["programmes"][name]
        activities: list[Activity] = []
        depth = 0.0

        def do(kind: str, cause: str, hours: float, description: str) -> None:
            begin = activities[-1].end if activities else start
            activities.append(Activity(kind, cause, begin, begin + hours * HOUR, depth, description))

        for step, (kind, hours, reach, description) in enumerate(programme["steps"]):
            for _step, cause, lost, story in (trouble for trouble in troubles if trouble[0] == step):
                do("NPT", cause, lost, story)
            top = depth
            for done in range(0, int(hours), _SHIFT_HOURS):
                spent = min(_SHIFT_HOURS, hours - done)
                depth = round(top + (well.depth * reach - top) * ((done + spent) / hours if kind == "Drilling" else 1))
                do(kind, "", spent, description)
        job = RigJob(well.name, name, rig or programme["rig"], activities)
        self.jobs.append(job)
        if cause := programme.get("cause"):
            self._stop(well.name, Outage(cause, job.start, job.end))
        return job


def _draw_troubles(programme: str, day: date) -> list[Any]:
    roll, operations = dice("troubles", programme, day), fixture("operations")
    return [
        (roll.choice(steps), cause, round(hours * roll.uniform(0.4, 1.8) * 4) / 4, description)
        for cause, hours, steps, description in roll.choices(
            operations["troubles"][programme], k=roll.randint(*_TROUBLES[programme])
        )
    ]
