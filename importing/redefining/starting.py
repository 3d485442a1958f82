"""The jobs of a change: the whole of one that converts many values, and what must follow its transaction."""

from collections.abc import Sequence
from typing import Any

from django.utils import translation

from core import jobs
from core.models import Job, User
from core.models.jobs import PRIVATE_KINDS
from core.refusals import Refusal
from domains.models import Claim
from domains.own.loading import model_of
from domains.sources import ranks
from importing.redefining.edits import Edit

JOB, CLAIMS_JOB = "redefine", "renew_claims"
MOST_ROWS_AT_ONCE = 10_000
PRIVATE_KINDS.update([JOB, CLAIMS_JOB])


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


def renew_claims(name: str) -> Job | None:
    """What sources gave is kept by column, and the process knows the new columns only once they are committed.

    The job is committed with them, so a worker does it if this process dies first.
    """
    has_claims = Claim.objects.filter(model=model_of(name)._meta.label_lower).exists()
    return jobs.enqueue(CLAIMS_JOB, subject=name) if has_claims else None


@jobs.handler(CLAIMS_JOB)
def run_renewal(job: Job) -> None:
    ranks.work_out_again([model_of(job.payload["subject"])])
