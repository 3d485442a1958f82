"""A feed's state. It is worked out when it is asked for, so that it is right while no worker runs."""

from datetime import datetime, timedelta
from itertools import pairwise

from django.db import models
from django.utils.translation import gettext_lazy as _

from domains.catalog import SUBJECTS, Purpose, Shape
from importing.models import Delivery, Feed

USUAL_PATIENCE = {Shape.SAMPLED: timedelta(hours=6), Shape.PERIODIC: timedelta(hours=48)}
RUNS_MISSED = 3
QUEUE_TIME = timedelta(hours=1)  # a run may wait behind a large import
GAPS_REMEMBERED = 10


class State(models.TextChoices):
    CURRENT = "current", _("current")
    PAUSED = "paused", _("paused")
    WAITING = "waiting", _("waits for a person")
    FAILING = "failing", _("failing")
    STALLED = "stalled", _("not running")
    LATE = "late", _("late")

    @property
    def is_trouble(self) -> bool:
        return self not in (State.CURRENT, State.PAUSED)


def state_of(feed: Feed, now: datetime) -> tuple[State, datetime | None]:
    """With the time that tells how long it has been so: of the last success, run or data, or when the wait began."""
    every = timedelta(minutes=feed.every_minutes)
    if not feed.is_active:
        return State.PAUSED, None
    if feed.failure:
        return State.FAILING, feed.last_success_at
    if feed.waiting_since:
        return State.WAITING, feed.waiting_since
    if now - (ran := feed.last_run_at or feed.created_at) > RUNS_MISSED * every + QUEUE_TIME:
        return State.STALLED, ran
    arrived = feed.last_data_at or feed.created_at
    return (State.LATE, arrived) if _is_late(feed, now - arrived, every) else (State.CURRENT, None)


def _is_late(feed: Feed, silence: timedelta, every: timedelta) -> bool:
    """Unless a limit is set, only figures that go on can be late: a week with no incident is no fault."""
    if feed.late_after_hours:
        return silence > timedelta(hours=feed.late_after_hours)
    subject = SUBJECTS.get(feed.kind)
    if not subject or subject.purpose == Purpose.PLANS or subject.shape not in USUAL_PATIENCE:
        return False
    return silence > max(USUAL_PATIENCE[subject.shape], 2 * every) and silence > 1.5 * _longest_recent_gap(feed)


def _longest_recent_gap(feed: Feed) -> timedelta:
    """A feed of monthly files is not late after two days, however many come at once."""
    stored = Delivery.objects.filter(feed=feed, state=Delivery.State.STORED)
    runs = stored.values("run").annotate(time=models.Max("created_at")).order_by("-time")
    times = [run["time"] for run in runs[: GAPS_REMEMBERED + 1]]
    return max((later - earlier for later, earlier in pairwise(times)), default=timedelta())
