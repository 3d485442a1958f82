"""What a person may decide about a delivery. The feed then runs, and goes on from there."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.db import transaction
from django.utils.translation import gettext as _

from core import audit
from core.access import can
from core.admin.stale import mark
from core.models import User
from core.refusals import Forbidden, Refusal
from importing.feeds import memory, scheduling
from importing.feeds.models import Delivery, Feed
from importing.kinds import importable_by

State = Delivery.State


def may_operate(user: User, feed: Feed) -> bool:
    """Whether the user may try, run and pause a feed that they see, and decide on its deliveries."""
    return user.is_superuser or (can(user, "change", Feed) and feed.kind in importable_by(user))


def mark_of(delivery: Delivery) -> str:
    """What a page carries, so that nobody agrees to other rows than it showed."""
    return mark([delivery.state, delivery.checksum, delivery.message, delivery.report.get("overwrites")])


def can_accept(delivery: Delivery) -> bool:
    """Of a refused one, the good rows."""
    rejected, read = delivery.report.get("rejected", 0), delivery.report.get("read", 0)
    has_good_rows = delivery.state == State.REFUSED and 0 < 2 * rejected <= read
    return bool(delivery.copy) and (delivery.state == State.WAITING or has_good_rows)


def can_skip(delivery: Delivery) -> bool:
    return delivery.state in (State.WAITING, State.REFUSED)


def can_read_again(delivery: Delivery) -> bool:
    if delivery.state in (State.ACCEPTED, State.REPLACED):
        return False
    return delivery.feed.resumes or memory.latest(delivery.feed, delivery.name) == delivery


def accept(delivery: Delivery, user: User, shown: str) -> None:
    with _deciding(delivery, user, shown, "accepted"):
        _require(can_accept(delivery))
        delivery.state, delivery.decided_by = State.ACCEPTED, user
        delivery.save()


def skip(delivery: Delivery, user: User, shown: str) -> None:
    """Its rows are never stored. A file is read again once it changes."""
    with _deciding(delivery, user, shown, "skipped"):
        _require(can_skip(delivery))
        memory.move_to(delivery.feed, delivery.position_after)
        delivery.decided_by = user
        memory.close(delivery, State.SKIPPED)


def read_again(delivery: Delivery, user: User, shown: str) -> None:
    """An undo leaves the feed's memory alone, or the next run would bring the rows back. This forgets."""
    with _deciding(delivery, user, shown, "read again"):
        _require(can_read_again(delivery))
        if delivery.feed.type != Feed.Type.FOLDER:
            memory.rewind(delivery.feed, delivery.position_before or {}, delivery.pk)
        elif delivery.state in Delivery.OPEN:
            memory.withdraw(delivery)
        else:
            Delivery.objects.filter(pk=delivery.pk).update(stamp="", checksum="")


@contextmanager
def _deciding(delivery: Delivery, user: User, shown: str, decision: str) -> Iterator[None]:
    feed = delivery.feed
    if not may_operate(user, feed):
        raise Forbidden(_("You may not run this feed."))
    with transaction.atomic():
        memory.interrupt(feed)
        now = Delivery.objects.filter(pk=delivery.pk).first()
        _require(now is not None and mark_of(now) == mark_of(delivery) == shown)
        yield
        audit.record(user, audit.Action.FEED, f"feed {feed}", delivery=delivery.pk, decision=decision)
        scheduling.start(feed, user)


def _require(holds: bool) -> None:
    if not holds:
        raise Refusal(_("Nothing was done: this changed after you opened the page. Check it again."))
