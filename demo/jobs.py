"""The rig jobs as their planners recorded them, each with a plan and an AFE that allow for a little trouble."""

from collections import Counter
from collections.abc import Iterator
from decimal import Decimal

from django.utils import timezone

from demo.basics import dice, fixture, quantity
from demo.operations import Operations
from domains.models import DrillingJob

_CONTINGENCY = (1.05, 1.25)


def drilling_jobs(operations: Operations, ids: dict[str, int], rig_ids: dict[str, int]) -> Iterator[DrillingJob]:
    numbers: Counter[str] = Counter()
    for job in sorted(operations.jobs, key=lambda job: job.start):
        first, last = timezone.localdate(job.start), timezone.localdate(job.end)
        if first > operations.until:
            return
        programme, roll = fixture("operations")["programmes"][job.programme], dice("plan", job.well, first)
        hours = sum(step[1] for step in programme["steps"]) * roll.uniform(*_CONTINGENCY)
        depth = round(operations.wells[job.well].depth, -2) if job.programme == "drilling" else None
        series = f"{programme['code']}-{first:%y}"
        numbers[series] += 1
        yield DrillingJob(
            job_id=f"{series}-{numbers[series]:02}",
            well_id=ids[job.well],
            type=programme["type"],
            rig_id=rig_ids[job.rig],
            start_date=first,
            end_date=last if last <= operations.until else None,
            planned_days=round(hours / 24) or None,
            afe_usd=Decimal(round(hours * programme["usd_per_hour"] * 1.1, -3)),
            **quantity("planned_depth", depth, "m", "m"),
        )
