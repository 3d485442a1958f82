"""One run of a feed, and a trial that stores nothing."""

import logging
import tempfile
import traceback
from collections.abc import Generator, Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass, field
from functools import partial
from importlib import import_module
from itertools import islice
from pathlib import Path

from django.db import transaction
from django.utils import timezone
from django.utils.text import Truncator
from django.utils.translation import gettext as _

from core.refusals import Refusal
from domains.journal.ledger import pages
from domains.models import Source
from importing.feeds import drivers, memory, storing
from importing.feeds.addresses import Address
from importing.feeds.models import Delivery, Feed, FeedRun
from importing.feeds.parcels import Parcel, Visit
from importing.feeds.receivers import RECEIVERS
from importing.feeds.turns import turn_of
from importing.kinds import find_kind

logger = logging.getLogger(__name__)

# By name, since their libraries are extras.
READERS = {Feed.Type.FOLDER: "folders", Feed.Type.SQL: "databases", Feed.Type.OPCUA: "historians"}
TRIAL_FILES = 3
IDLE_RUNS_KEPT = 50
LONGEST_MESSAGE = 2000

State = Delivery.State


def run_feed(feed: Feed, is_by_hand: bool = False) -> FeedRun:
    """Read all that is new. A run by hand also tries refused files again, and takes those that were just written."""
    with turn_of(feed):
        run = _begin(feed)
        notes: list[str] = []
        failure = ""
        try:
            with _visiting(feed, notes, is_by_hand=is_by_hand) as visit:
                _deliver_all(run, visit)
        except Refusal as refusal:
            failure = str(refusal)
        with suppress(memory.Interrupted), memory.writing_for(run):
            _finish(run, failure, notes)
    return FeedRun.objects.filter(pk=run.pk).first() or run


@transaction.atomic
def _begin(feed: Feed) -> FeedRun:
    """Whatever seems to be running has died. That is a failure, or a file that kills each worker would go unnoticed."""
    row, now = Feed.objects.filter(pk=feed.pk), timezone.now()
    if memory.interrupt(feed):
        row.update(failure=_("Its last run stopped before it finished."), last_failure_at=now)
    row.update(last_run_at=now)
    feed.refresh_from_db()
    return FeedRun.objects.create(feed=feed, started_at=now)


@dataclass
class Trial:
    deliveries: list[Delivery] = field(default_factory=list)  # unsaved
    notes: list[str] = field(default_factory=list)
    failure: str = ""


def try_feed(feed: Feed) -> Trial:
    """What the next run would make of its first files or rows."""
    trial = Trial()
    try:
        with _visiting(feed, trial.notes, is_by_hand=True, is_trial=True) as visit, closing(_read(visit)) as parcels:
            for parcel in islice(parcels, TRIAL_FILES if feed.type == Feed.Type.FOLDER else 1):
                trial.deliveries.append(storing.preview(feed, parcel))
    except Refusal as refusal:
        trial.failure = str(refusal)
    return trial


@contextmanager
def _visiting(feed: Feed, notes: list[str], is_by_hand: bool, is_trial: bool = False) -> Iterator[Visit]:
    """Whatever goes wrong inside leaves as a refusal that holds no secret."""
    address = Address.of(feed)
    try:
        if feed.kind not in RECEIVERS:
            find_kind(feed.kind)
            _require_source(feed)
        drivers.require(feed, address)
        with tempfile.TemporaryDirectory(prefix="sumur-feed-") as scratch:
            yield Visit(feed, address, Path(scratch), is_by_hand, is_trial, notes)
    except memory.Interrupted:
        return
    except Exception as error:
        cause = str(error)
        if not isinstance(error, Refusal):
            cause = f"{address}: {cause or type(error).__name__}"
            logger.warning("Feed %s failed: %s", feed, address.scrub(traceback.format_exc()))
        raise Refusal(Truncator(address.scrub(cause)).chars(LONGEST_MESSAGE)) from None


def _require_source(feed: Feed) -> None:
    """The importer would make it anew, ranked last, and its corrections would then correct nothing."""
    name = feed.source or (feed.profile and feed.profile.options.get("source"))
    if name and not Source.called(name):
        message = _("There is no source “%(name)s”. Name another in the feed's settings, or add it under Sources.")
        raise Refusal(message % {"name": name})


def _read(visit: Visit) -> Generator[Parcel, None, None]:
    return import_module(f"importing.feeds.{READERS[Feed.Type(visit.feed.type)]}").read(visit)


def _deliver_all(run: FeedRun, visit: Visit) -> None:
    """Files do not wait for one another. Rows do: to go on would leave a gap."""
    unsettled, is_in_order = memory.open_deliveries(run.feed), run.feed.type != Feed.Type.FOLDER
    _deliver_accepted(run, visit)
    if is_in_order and unsettled.filter(state=State.WAITING).exists():
        return
    is_empty, visit.remember = True, partial(memory.remember, run)
    with closing(_read(visit)) as parcels:
        for parcel in parcels:
            delivery, is_empty = storing.deliver(run, parcel, visit.is_by_hand), False
            if is_in_order and delivery.state in Delivery.OPEN:
                return
    if is_in_order and is_empty:  # the refused rows have left the source
        memory.withdraw_missing(run.feed, ())


def _deliver_accepted(run: FeedRun, visit: Visit) -> None:
    """To accept one file's new columns accepts them in the files that wait behind it."""
    known = []
    for delivery in memory.open_deliveries(run.feed).order_by("pk"):
        if delivery.state == State.ACCEPTED:
            known.append(delivery.columns)
        if delivery.state != State.REFUSED and delivery.columns in known:
            storing.deliver_kept(run, delivery, visit.scratch)


def _finish(run: FeedRun, failure: str, notes: list[str]) -> None:
    """A feed fails for as long as anything that it was refused is unsettled, since those rows are missing."""
    now, unsettled = timezone.now(), memory.open_deliveries(run.feed).order_by("pk")
    waiting = unsettled.filter(state=State.WAITING).first()
    failure = failure or _refusals(list(unsettled.filter(state=State.REFUSED)))
    run.state = FeedRun.State.FAILED if failure else FeedRun.State.WAITING if waiting else FeedRun.State.DONE
    run.message, run.finished_at = "\n".join(filter(None, [failure, *notes])), now
    run.save()
    times = {"last_failure_at": now} if failure else {} if waiting else {"last_success_at": now}
    Feed.objects.filter(pk=run.feed_id).update(failure=failure, waiting_since=waiting and waiting.created_at, **times)
    idle = FeedRun.objects.filter(feed=run.feed, deliveries=None).values_list("pk", flat=True)
    for page in pages(idle[IDLE_RUNS_KEPT:]):
        FeedRun.objects.filter(pk__in=page).delete()


def _refusals(refused: list[Delivery]) -> str:
    if not refused:
        return ""
    first = refused[0]
    reason = first.message.partition("\n")[0]
    reason = reason if first.name in reason else f"{first.name}: {reason}"
    return reason + (" " + _("Other files refused: %(count)d.") % {"count": len(refused) - 1} if refused[1:] else "")
