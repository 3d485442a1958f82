from core.models import Job
from tests.sites import wait_for


def test_a_job_queued_by_another_process_is_picked_up(server):
    job = Job.objects.create(kind="no_such_kind")
    wait_for(lambda: Job.objects.get(pk=job.pk).message)
