"""Feeds as jobs. A job holds only its feed's number."""

from datetime import timedelta

from django.db import transaction
from django.utils import timezone, translation

from core import jobs
from core.models import Job, User
from core.refusals import Refusal
from importing import advice
from importing.feeds import memory
from importing.feeds.models import Feed

JOB = "feed"
TICK = timedelta(minutes=1)


@transaction.atomic
def start(feed: Feed, user: User | None = None) -> None:
    """Queue a run, unless one is queued already. With a user it is a run by hand."""
    memory.lock(feed)
    current = Job.objects.filter(pk__in=Feed.objects.filter(pk=feed.pk).values("job"))
    payload = {"feed": feed.pk, "is_by_hand": bool(user), "lang": translation.get_language()}
    if not current.filter(state=Job.State.QUEUED, payload__is_by_hand=bool(user)).exists():
        Feed.objects.filter(pk=feed.pk).update(job=jobs.enqueue(JOB, user, **payload))


@jobs.handler("start_feeds", every=TICK, only_if=lambda: Feed.objects.filter(is_active=True).exists())
def start_due_feeds(job: Job) -> None:
    soon = timezone.now() + TICK / 2  # or a run that began just after its tick would miss the next
    for feed in Feed.objects.filter(is_active=True).select_related("job").defer("position"):
        is_due = not feed.last_run_at or feed.last_run_at + timedelta(minutes=feed.every_minutes) <= soon
        if is_due and not feed.is_busy:
            start(feed)
    Job.objects.filter(kind=JOB, state=Job.State.DONE).delete()  # a feed's runs are its record


@jobs.handler("prune_deliveries", every=timedelta(days=1))
def prune_deliveries(job: Job) -> None:
    for feed in Feed.objects.defer("position"):
        memory.prune(feed)


@jobs.handler(JOB)
def run_job(job: Job) -> None:
    # Every process registers this job, and few run it.
    from importing.feeds.running import run_feed

    feed, is_by_hand = Feed.objects.filter(pk=job.payload["feed"]).first(), job.payload["is_by_hand"]
    if feed and (feed.is_active or is_by_hand):
        try:
            with translation.override(job.payload["lang"]), advice.on_a_page():
                run_feed(feed, is_by_hand)
        except Refusal:  # another run is at it
            return
