"""When alerts are checked and sent.

Whatever changes records or documents leaves a new mark in the database, in its own transaction. These jobs look at the
marks from outside, so no way of writing can forget to tell them, and none waits for them.
"""

import hashlib
from datetime import timedelta

from django.db.models import Q, QuerySet
from django.utils import timezone

from chat.alerts.models import Alert, Notice
from core import generations, jobs
from core.models import Job
from domains.models import RECORDS
from importing.models import Delivery, FeedRun
from rag.index.changes import DOCUMENTS

QUIET = timedelta(seconds=5)
LONGEST_WAIT = timedelta(minutes=5)  # for data that never stops arriving


def data_mark() -> str:
    """It changes with the hour too: periods move, and orders fall overdue, with no new data."""
    marks = [generations.current(RECORDS), generations.current(DOCUMENTS), f"{timezone.localtime():%F %H}"]
    return hashlib.blake2b(" ".join(marks).encode(), digest_size=16).hexdigest()


def _has_unchecked_alerts() -> bool:
    running = Alert.objects.running()
    return running.exists() and running.exclude(checked_mark=data_mark()).exists()


def _a_feed_is_storing() -> bool:
    """Its next file may take longer to read than the pause between two runs."""
    return Delivery.objects.filter(run__state=FeedRun.State.RUNNING, state=Delivery.State.STORED).exists()


@jobs.handler("check_alerts", every=QUIET, only_if=_has_unchecked_alerts)
def check_alerts(job: Job) -> None:
    """An alert waits until two runs see the same data, or half of a day's files would pass for a fall."""
    from chat.alerts.checking import check  # every command loads this module, and few need the parser

    now, mark = timezone.now(), data_mark()
    unchecked = Alert.objects.running().exclude(checked_mark=mark)
    is_due = Q(noticed_at__lte=now - LONGEST_WAIT) | (Q() if _a_feed_is_storing() else Q(noticed_mark=mark))
    due = list(unchecked.filter(is_due).order_by("checked_at").values_list("pk", flat=True))
    unchecked.filter(noticed_at=None).update(noticed_at=now)
    unchecked.update(noticed_mark=mark)
    for pk in due:
        if alert := unchecked.select_related("user").filter(pk=pk).first():  # with its owner as they are by now
            check(alert, mark)


def _due_notices() -> QuerySet[Notice]:
    unsent = Notice.objects.filter(state__in=[Notice.State.WAITING, Notice.State.SENDING], due_at__lte=timezone.now())
    return unsent.filter(alert__in=Alert.objects.running())


@jobs.handler("send_alerts", every=timedelta(seconds=1), only_if=lambda: _due_notices().exists())
def send_alerts(job: Job) -> None:
    from chat.alerts.sending import send

    for pk in list(_due_notices().order_by("pk").values_list("pk", flat=True)):
        if notice := _due_notices().select_related("alert__user").filter(pk=pk).first():
            send(notice)
