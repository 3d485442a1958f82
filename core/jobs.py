"""Leased background jobs. A dead worker's lease runs out, and the job runs again: handlers must be idempotent."""

import logging
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta
from typing import Any

from celery import current_app
from django.conf import settings
from django.db import DatabaseError, connection, transaction
from django.db.models import F, Q, QuerySet
from django.utils import timezone
from kombu.exceptions import OperationalError as BrokerError

from core import audit, generations, tracing
from core.models import Job, User
from core.outages import is_disk_full

logger = logging.getLogger(__name__)

LEASE = timedelta(seconds=settings.JOB_LEASE_SECONDS)
RETRY_AFTER = LEASE / 4
MAX_ATTEMPTS = 3
_UNFINISHED = [Job.State.QUEUED, Job.State.RUNNING]

Handler = Callable[[Job], Any]
HANDLERS: dict[str, Handler] = {}
SCHEDULE: dict[str, timedelta] = {}
CONDITIONS: dict[str, Callable[[], bool]] = {}


class PermanentFailure(Exception):
    """Trying again cannot help. The message is shown to staff."""


def handler(
    kind: str, every: timedelta | None = None, only_if: Callable[[], bool] | None = None
) -> Callable[[Handler], Handler]:
    """Register the function that does this kind of job, on a schedule if `every` is given.

    `only_if` tells whether there is work, so that a frequent job writes no rows while there is none.
    """

    def register(function: Handler) -> Handler:
        HANDLERS[kind] = function
        if every:
            SCHEDULE[kind] = every
        if only_if:
            CONDITIONS[kind] = only_if
        return function

    return register


def enqueue(kind: str, user: User | None = None, **payload: Any) -> Job:
    job = Job.objects.create(
        kind=kind, payload=payload, created_by_id=user.pk if user else None, trace_id=tracing.trace_id()
    )
    transaction.on_commit(wake_worker)
    return job


def run_now(kind: str, user: User | None = None, **payload: Any) -> Job:
    """Do a job in this thread, and return its row. For commands, which finish their work before they exit."""
    job = Job.objects.create(
        kind=kind,
        payload=payload,
        created_by_id=user.pk if user else None,
        trace_id=tracing.trace_id(),
        state=Job.State.RUNNING,
        attempts=MAX_ATTEMPTS,  # whoever started it sees it fail or kills it: no worker may repeat it unasked
        due_at=timezone.now() + LEASE,
    )
    _perform(job)
    job.refresh_from_db()
    return job


def retry(job: Job) -> None:
    failed = Job.objects.filter(pk=job.pk, state=Job.State.FAILED)
    if failed.update(state=Job.State.QUEUED, attempts=0, due_at=timezone.now(), finished_at=None, message=""):
        transaction.on_commit(wake_worker)


def report_progress(job: Job, fraction: float, message: str = "") -> None:
    _held(job).update(progress=fraction, message=message)


def run(job_id: int) -> bool:
    """Claim a job and do it. The claim matches nothing if another worker holds the job or has finished it."""
    job = _claimable().filter(pk=job_id).first()
    if job is None:
        return False
    unclaimed = _due().filter(pk=job_id, attempts=job.attempts)
    if not unclaimed.update(state=Job.State.RUNNING, attempts=F("attempts") + 1, due_at=timezone.now() + LEASE):
        return False
    job.attempts += 1
    _perform(job)
    return True


def run_next() -> bool:
    """Do the oldest due job that no other worker claims first, and tell whether there was one."""
    while job_id := _claimable().order_by("pk").values_list("pk", flat=True).first():
        if run(job_id):
            return True
    return False


def expire_leases() -> None:
    """For the only worker of a site, as it starts: whatever seems to be running died with the one before."""
    Job.objects.filter(state=Job.State.RUNNING, attempts__lt=MAX_ATTEMPTS).update(due_at=timezone.now())


def sweep() -> None:
    """Wake workers for what is due: jobs whose message was lost, retries, expired leases and schedules."""
    now = timezone.now()
    abandoned = _due().filter(attempts__gte=MAX_ATTEMPTS)
    if abandoned.exists():  # on SQLite even an update of no rows waits for the write lock
        message = "The process doing this job stopped before it finished."
        abandoned.update(state=Job.State.FAILED, finished_at=now, message=message)
    for kind, interval in SCHEDULE.items():
        if kind in CONDITIONS and not CONDITIONS[kind]():
            continue
        if not Job.objects.filter(Q(created_at__gt=now - interval) | Q(state__in=_UNFINISHED), kind=kind).exists():
            Job.objects.filter(kind=kind, state=Job.State.DONE).delete()
            Job.objects.create(kind=kind)
    if _claimable().exists():
        wake_worker()


def wake_worker() -> None:
    try:
        current_app.send_task("core.tasks.work", retry=False)
    except BrokerError:
        logger.warning("The broker is down; jobs wait for the next sweep")


def _due() -> QuerySet[Job]:
    return Job.objects.filter(state__in=_UNFINISHED, due_at__lte=timezone.now())


def _claimable() -> QuerySet[Job]:
    return _due().filter(attempts__lt=MAX_ATTEMPTS)


def _held(job: Job) -> QuerySet[Job]:
    """The job's row, for as long as this attempt is the latest one."""
    return Job.objects.filter(pk=job.pk, state=Job.State.RUNNING, attempts=job.attempts)


def _perform(job: Job) -> None:
    with tracing.traced(job.trace_id), audit.acting_as(job.created_by, f"job {job}"):
        try:
            if job.kind not in HANDLERS:
                raise PermanentFailure(f"This release has no job called {job.kind}.")
            generations.catch_up()
            with _keeping_lease(job):
                result = HANDLERS[job.kind](job)
        except Exception as error:
            permanent = isinstance(error, PermanentFailure)
            if not permanent:
                logger.exception("Job %s failed", job)
            if permanent or job.attempts >= MAX_ATTEMPTS:
                _held(job).update(state=Job.State.FAILED, message=str(error), finished_at=timezone.now())
            else:
                attempts = job.attempts - is_disk_full(error)  # that is no fault of the job, which waits for room
                due_at = timezone.now() + RETRY_AFTER
                _held(job).update(state=Job.State.QUEUED, message=str(error), attempts=attempts, due_at=due_at)
        else:
            _held(job).update(state=Job.State.DONE, progress=1, result=result, finished_at=timezone.now())


@contextmanager
def _keeping_lease(job: Job) -> Iterator[None]:
    finished = threading.Event()

    def renew() -> None:
        while not finished.wait(LEASE.total_seconds() / 4):
            with suppress(DatabaseError):  # the next beat tries again
                _held(job).update(due_at=timezone.now() + LEASE)
            connection.close()

    threading.Thread(target=renew, name=f"lease-{job.pk}", daemon=True).start()
    try:
        yield
    finally:
        finished.set()
