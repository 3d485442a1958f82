import errno
import threading
from datetime import timedelta

import pytest
from django.db import connection
from django.utils import timezone
from kombu.exceptions import OperationalError

from core import jobs, tracing
from core.models import Job
from tests.sites import wait_for

pytestmark = pytest.mark.django_db


@pytest.fixture(autouse=True)
def messages(monkeypatch):
    """No handlers or schedules but the test's own, and the messages that it sends to workers."""
    sent = []
    monkeypatch.setattr(jobs, "HANDLERS", {})
    monkeypatch.setattr(jobs, "SCHEDULE", {})
    monkeypatch.setattr("celery.Celery.send_task", lambda app, name, **options: sent.append(name))
    return sent


def failing(error):
    def handle(job):
        raise error

    return handle


def let_time_pass():
    Job.objects.update(due_at=timezone.now() - timedelta(seconds=1))


def test_a_job_runs_once_with_its_input_under_the_trace_that_queued_it(engineer):
    seen = []
    jobs.handler("double")(lambda job: seen.append(tracing.trace_id()) or job.payload["n"] * 2)
    with tracing.traced("trace-7"):
        job = jobs.enqueue("double", engineer, n=21)

    assert [jobs.run(job.pk), jobs.run(job.pk)] == [True, False]
    job.refresh_from_db()
    assert (job.state, job.result, job.progress, job.created_by) == ("done", 42, 1, engineer)
    assert seen == ["trace-7"]


def test_a_worker_is_woken_only_once_the_job_is_committed(messages, django_capture_on_commit_callbacks):
    with django_capture_on_commit_callbacks(execute=True):
        jobs.enqueue("any")
        assert messages == []
    assert messages == ["core.tasks.work"]


def test_a_job_is_kept_when_the_broker_is_down(monkeypatch, django_capture_on_commit_callbacks):
    def refuse(*args, **options):
        raise OperationalError("connection refused")

    monkeypatch.setattr("celery.Celery.send_task", refuse)
    with django_capture_on_commit_callbacks(execute=True):
        jobs.enqueue("any")
    assert Job.objects.get().state == "queued"


def test_jobs_run_oldest_first():
    order = []
    jobs.handler("note")(lambda job: order.append(job.payload["n"]))
    for n in range(3):
        jobs.enqueue("note", n=n)
    while jobs.run_next():
        pass
    assert order == [0, 1, 2]


def test_a_crash_is_retried_after_a_pause_and_then_given_up():
    jobs.handler("crash")(failing(RuntimeError("no route to the printer")))
    jobs.enqueue("crash")
    states = []
    for _ in range(jobs.MAX_ATTEMPTS):
        assert [jobs.run_next(), jobs.run_next()] == [True, False]
        states.append(Job.objects.get().state)
        let_time_pass()
    assert states == ["queued", "queued", "failed"]
    assert Job.objects.get().message == "no route to the printer"


def test_a_permanent_failure_waits_for_staff_to_retry_it():
    jobs.handler("read")(failing(jobs.PermanentFailure("The file is locked.")))
    job = jobs.enqueue("read")
    jobs.run_next()
    let_time_pass()
    assert not jobs.run_next()
    assert Job.objects.values_list("state", "attempts", "message").get() == ("failed", 1, "The file is locked.")

    jobs.handler("read")(lambda job: "read")
    jobs.retry(job)
    jobs.run_next()
    assert Job.objects.values_list("state", "message", "result").get() == ("done", "", "read")


def test_a_dead_workers_job_runs_again_once_its_lease_ends(messages):
    jobs.handler("any")(lambda job: job.attempts)
    Job.objects.create(kind="any", state="running", attempts=1, due_at=timezone.now() + jobs.LEASE)
    jobs.sweep()
    assert (messages, jobs.run_next()) == ([], False)

    let_time_pass()
    jobs.sweep()
    assert (messages, jobs.run_next()) == (["core.tasks.work"], True)
    assert Job.objects.get().result == 2


def test_a_job_that_kills_every_worker_fails_with_a_reason():
    Job.objects.create(kind="any", state="running", attempts=jobs.MAX_ATTEMPTS)
    jobs.sweep()
    job = Job.objects.get()
    assert (job.state, job.message) == ("failed", "The process doing this job stopped before it finished.")


def test_a_worker_that_lost_its_lease_cannot_overwrite_its_successors_result():
    @jobs.handler("slow")
    def slow(job):
        if job.attempts == 1:
            let_time_pass()
            jobs.run_next()
            jobs.report_progress(job, 0.5, "stale")
        return f"attempt {job.attempts}"

    jobs.run(jobs.enqueue("slow").pk)
    assert Job.objects.values_list("result", "progress", "message").get() == ("attempt 2", 1, "")


def test_a_commands_own_job_is_never_repeated_by_a_worker():
    jobs.handler("load")(failing(KeyboardInterrupt()))
    with pytest.raises(KeyboardInterrupt):
        jobs.run_now("load")
    jobs.expire_leases()
    let_time_pass()
    assert not jobs.run_next()


def test_a_schedule_makes_one_job_in_each_interval():
    jobs.handler("tidy", every=timedelta(hours=1))(lambda job: None)
    jobs.sweep()
    jobs.run_next()
    jobs.sweep()
    assert list(Job.objects.values_list("state", flat=True)) == ["done"]

    Job.objects.update(created_at=timezone.now() - timedelta(minutes=61))
    jobs.sweep()
    assert list(Job.objects.values_list("state", flat=True)) == ["queued"]

    Job.objects.update(created_at=timezone.now() - timedelta(days=1))  # as when no worker runs
    jobs.sweep()
    assert Job.objects.count() == 1


def test_a_job_outwaits_a_full_disk():
    jobs.handler("write")(failing(OSError(errno.ENOSPC, "No space left on device")))
    jobs.enqueue("write")
    for _ in range(jobs.MAX_ATTEMPTS + 1):
        assert jobs.run_next()
        let_time_pass()
    jobs.handler("write")(lambda job: "written")
    jobs.run_next()
    assert Job.objects.get().result == "written"


@pytest.mark.django_db(transaction=True)
def test_a_long_job_keeps_its_lease(monkeypatch):
    monkeypatch.setattr(jobs, "LEASE", timedelta(seconds=0.4))

    @jobs.handler("long")
    def long(job):
        first = Job.objects.get().due_at
        return wait_for(lambda: Job.objects.get().due_at > first, 10)

    assert jobs.run_now("long").result is True


@pytest.mark.django_db(transaction=True)
def test_rival_workers_do_each_job_once():
    done = []
    jobs.handler("note")(lambda job: done.append(job.pk))
    queued = [jobs.enqueue("note").pk for _ in range(30)]

    def work():
        while jobs.run_next():
            pass
        connection.close()

    rivals = [threading.Thread(target=work) for _ in range(4)]
    for rival in rivals:
        rival.start()
    for rival in rivals:
        rival.join()
    assert sorted(done) == queued
