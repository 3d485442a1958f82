"""A change that converts many values is made in a job."""

from collections.abc import Sequence
from typing import Any

from django.utils import translation

from core import jobs
from core.models import Job, User
from core.models.jobs import PRIVATE_KINDS
from core.refusals import Refusal
from importing.redefining.edits import Edit

JOB = "redefine"
MOST_ROWS_AT_ONCE = 10_000
PRIVATE_KINDS.add(JOB)


def is_large(model: Any) -> bool:
    return bool(model.objects.order_by()[MOST_ROWS_AT_ONCE:].exists())


def start(name: str, edits: Sequence[Edit], user: User, agreed: str, undoes: int | None) -> None:
    spelt = [each.model_dump() for each in edits]
    jobs.enqueue(JOB, user, subject=name, edits=spelt, agreed=agreed, undoes=undoes, lang=translation.get_language())


@jobs.handler(JOB)
def run_change(job: Job) -> None:
    from importing.redefining.changing import change  # every process registers this job, and few run it

    given = job.payload
    if job.created_by is None:
        raise jobs.PermanentFailure("The user who asked for this change is gone.")
    edits = [Edit(**each) for each in given["edits"]]
    with translation.override(given["lang"]):
        try:
            change(given["subject"], edits, job.created_by, given["agreed"], given["undoes"])
        except Refusal as refusal:
            raise jobs.PermanentFailure(str(refusal)) from None
