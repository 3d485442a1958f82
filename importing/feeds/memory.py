"""What a feed has read: its deliveries and its position. They change in the transaction that stores the rows."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from datetime import timedelta
from functools import partial

from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils import timezone

from domains.journal.ledger import pages
from domains.models import Import
from importing.feeds.models import Delivery, Feed, FeedRun

RETRY_AFTER = timedelta(hours=1)  # what a file was refused for may lie in the site, and have been mended

KEPT_FOR = timedelta(days=90)
RECENT = 500  # imports, by which a feed knows what is usual
State = Delivery.State


class Interrupted(Exception):
    """A person changed the feed, or another run took its place."""


@contextmanager
def writing_for(run: FeedRun) -> Iterator[None]:
    """A transaction that fails unless this is still the feed's current run."""
    with transaction.atomic():
        lock(run.feed)
        if not FeedRun.objects.filter(pk=run.pk, state=FeedRun.State.RUNNING).exists():
            raise Interrupted
        yield


def lock(feed: Feed) -> None:
    Feed.objects.select_for_update().filter(pk=feed.pk).values("pk").first()


def interrupt(feed: Feed) -> bool:
    """Within a transaction: keep a run that is under way from storing anything more, and tell if there was one."""
    lock(feed)
    running = FeedRun.objects.filter(feed=feed, state=FeedRun.State.RUNNING)
    return bool(running.update(state=FeedRun.State.INTERRUPTED, finished_at=timezone.now()))


def stamp(size: int, modified: float, version: object) -> str:
    return f"{size} {modified}|{version}"


def time_in(stamp: str) -> float:
    """When a file was last changed, or 0 if its stamp has been blanked."""
    return float(stamp.partition("|")[0].partition(" ")[2] or 0)


def settled_stamps(feed: Feed, retries: bool) -> dict[str, str]:
    """Of each file that needs no reading while it stays as it is."""
    deliveries = Delivery.objects.filter(feed=feed).only("name", "stamp", "checksum", "state", "created_at")
    return {d.name: "" if is_to_retry(d, retries) else d.stamp for d in deliveries.order_by("pk").iterator()}


def is_to_retry(delivery: Delivery, is_by_hand: bool) -> bool:
    is_due = is_by_hand or delivery.is_unfetched or delivery.created_at < timezone.now() - RETRY_AFTER
    return delivery.state == State.REFUSED and is_due


def latest(feed: Feed, name: str) -> Delivery | None:
    deliveries = Delivery.objects.filter(feed=feed)
    return (deliveries.filter(name=name) if feed.type == Feed.Type.FOLDER else deliveries).first()


def before_moving(feed: Feed, checksum: str, stamp: str) -> Delivery | None:
    """The same file under an earlier name. Moving keeps its time, where the same figures sent again have a new one."""
    same = Delivery.objects.filter(feed=feed, checksum=checksum, stamp__startswith=stamp.partition("|")[0] + "|")
    return same.filter(state__in=[State.STORED, State.KNOWN, State.SKIPPED]).first()


def move_to(feed: Feed, position: dict | None) -> None:
    if position is not None:
        feed.position = position
        Feed.objects.filter(pk=feed.pk).update(position=position)


def remember(run: FeedRun, position: dict) -> None:
    with writing_for(run):
        move_to(run.feed, position)


def imported(feed: Feed) -> QuerySet[Delivery]:
    """Whether or not they held anything new."""
    return Delivery.objects.filter(feed=feed).exclude(stored_as=None)


def last_import(feed: Feed) -> Import | None:
    """That has not been undone."""
    stored = Delivery.objects.filter(feed=feed, stored_as__state=Import.State.DONE)
    return Import.objects.filter(pk__in=list(stored.values_list("stored_as", flat=True)[:1])).first()


def was_shut_in(feed: Feed, name: str) -> bool:
    """Whether a folder that this file lies in could once not be opened."""
    folders = [name[: at + 1] for at, letter in enumerate(name) if letter == "/"]
    return Delivery.objects.filter(feed=feed, name__in=folders).exists()


def open_deliveries(feed: Feed) -> QuerySet[Delivery]:
    return Delivery.objects.filter(feed=feed, state__in=Delivery.OPEN)


def close(delivery: Delivery, state: str) -> None:
    discard_copy(delivery)
    delivery.state, delivery.position_after = state, None
    delivery.save()


def discard_copy(delivery: Delivery) -> None:
    if delivery.copy:
        transaction.on_commit(partial(delivery.copy.storage.delete, delivery.copy.name))
        delivery.copy = ""


def withdraw(delivery: Delivery) -> None:
    """Close it so that the same rows are judged anew, should they come again."""
    delivery.stamp = delivery.checksum = ""
    close(delivery, State.REPLACED)


def withdraw_missing(feed: Feed, names: Collection[str]) -> None:
    """A refused file that was taken out of the folder needs no more attention, nor does a subfolder that opens now."""
    unopened = tuple(name for name in names if name.endswith("/"))
    for delivery in Delivery.objects.filter(
        Q(state=State.REFUSED) | Q(state=State.SKIPPED, name__endswith="/"), feed=feed
    ):
        if delivery.name not in names and not delivery.name.startswith(unopened):
            withdraw(delivery)


def forget_files(feed: Feed) -> None:
    Delivery.objects.filter(feed=feed, state__in=[State.STORED, State.KNOWN]).update(stamp="", checksum="")


def rewind(feed: Feed, position: dict, first: int = 0) -> None:
    """What was read beyond this position, from the delivery numbered `first` on, will be read again."""
    move_to(feed, position)
    # To read again from one of these must not skip what is due before it, nor use another query's position.
    Delivery.objects.filter(feed=feed, pk__gte=first).update(position_before=position)
    for delivery in open_deliveries(feed):
        withdraw(delivery)
    if last := latest(feed, ""):
        Delivery.objects.filter(pk=last.pk).update(checksum="")


def prune(feed: Feed) -> None:
    """Each file's last delivery stays, even once the file has gone: should it come back, it is still known."""
    settled = Delivery.objects.filter(feed=feed).exclude(state__in=Delivery.OPEN)
    last_of_each = dict(settled.order_by("pk").values_list("name", "pk"))
    kept = {*last_of_each.values(), *imported(feed).values_list("pk", flat=True)[:RECENT]}
    old = settled.filter(created_at__lt=timezone.now() - KEPT_FOR).values_list("pk", flat=True)
    for page in pages(pk for pk in old if pk not in kept):
        Delivery.objects.filter(pk__in=page).delete()
