from celery import shared_task

from core import jobs


@shared_task
def work() -> None:
    # One job for each message, so that a worker told to stop need not empty the queue first.
    if jobs.run_next():
        jobs.wake_worker()
