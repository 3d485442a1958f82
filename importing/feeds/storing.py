"""From a parcel to stored rows, by the ordinary importer."""

import logging
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from django.core.files import File as StoredFile
from django.db import Error as DatabaseFailure
from django.db.models import Q
from django.utils import timezone
from django.utils.translation import gettext as _

from core.access import operator
from core.refusals import Refusal
from domains.journal.ledger import PAGE
from domains.models import Import, Layer
from importing.feeds import guards, memory
from importing.feeds.models import Delivery, Feed, FeedRun
from importing.feeds.parcels import Parcel, decimal_mark
from importing.feeds.receivers import RECEIVERS
from importing.files import File
from importing.kinds import find_kind
from importing.options import Options
from importing.report import NoRows, Report
from importing.run import Run

logger = logging.getLogger(__name__)

State = Delivery.State


class MustWait(Exception):
    pass


def deliver(run: FeedRun, parcel: Parcel, is_by_hand: bool) -> Delivery:
    """Store a parcel, or keep it for a person, unless it has been delivered before."""
    feed, earlier = run.feed, memory.latest(run.feed, parcel.name)
    was_unfetched = bool(earlier and earlier.is_unfetched)
    if earlier and was_unfetched and not parcel.problem:
        earlier.delete()  # the file may be just as it was before that
        earlier = memory.latest(feed, parcel.name)
    if earlier and _repeats(earlier, parcel) and not memory.is_to_retry(earlier, is_by_hand):
        Delivery.objects.filter(pk=earlier.pk, checksum=parcel.checksum).update(stamp=parcel.stamp)
        return earlier
    delivery = _begin(run, parcel)
    storing = Storing(run, delivery, parcel, earlier, was_unfetched)
    if parcel.problem:
        storing.leave_open(State.REFUSED, parcel.problem, keeps_copy=False)
    elif not earlier and (moved := _before_moving(feed, parcel)):
        delivery.message = _("It was read as %(name)s.") % {"name": moved}
        storing.finish(State.KNOWN)
    else:
        storing.store()
    return delivery


def deliver_kept(run: FeedRun, delivery: Delivery, scratch: Path) -> None:
    """Try the copy of an open delivery. An accepted one is stored if what it would overwrite is still as shown."""
    with delivery.copy.open("rb") as copy, (scratch / "kept").open("wb") as file:
        shutil.copyfileobj(copy, file)
    delivery.run, delivery.feed = run, run.feed
    Storing(run, delivery, Parcel(delivery.name, scratch / "kept", delivery.checksum)).store()


def preview(feed: Feed, parcel: Parcel) -> Delivery:
    """What would become of a parcel. Nothing is saved."""
    delivery = _begin(FeedRun(feed=feed), parcel)
    try:
        if parcel.problem:
            raise Refusal(parcel.problem)
        if receiver := RECEIVERS.get(feed.kind):
            receiver.check(parcel.name, parcel.path.stat().st_size)
        else:
            _preview_rows(delivery, parcel)
    except NoRows as nothing:
        delivery.state, delivery.message = State.SKIPPED, str(nothing)
    except Refusal as refusal:
        delivery.state, delivery.message = State.REFUSED, str(refusal)
    return delivery


def _preview_rows(delivery: Delivery, parcel: Parcel) -> None:
    options = _options(delivery.feed)
    if delivery.feed.type != Feed.Type.FOLDER:
        options.overlap = "append"  # these are only the first rows
    run = _importer(delivery, options)
    try:
        run.perform([File(delivery.name, parcel.path)], dry_run=True)
    finally:
        delivery.report = run.report.model_dump()
    delivery.columns = guards.columns_of(run)
    if reasons := " ".join(guards.reasons_to_wait(run, delivery, is_overtaken=False, new_rows=parcel.new_rows)):
        delivery.state, delivery.message = State.WAITING, reasons


def _repeats(earlier: Delivery, parcel: Parcel) -> bool:
    """Rows from beyond a position are new, even if they look like the last."""
    may_repeat = parcel.position is None or earlier.state in Delivery.OPEN
    return may_repeat and bool(parcel.checksum) and earlier.checksum == parcel.checksum


def _begin(run: FeedRun, parcel: Parcel) -> Delivery:
    return Delivery(
        feed=run.feed,
        run_id=run.pk,
        name=parcel.name,
        state=State.STORED,
        stamp=parcel.stamp,
        checksum=parcel.checksum,
        position_before=parcel.start,
        position_after=parcel.position,
    )


def _before_moving(feed: Feed, parcel: Parcel) -> Delivery | None:
    """Documents follow their files themselves."""
    is_of_rows = parcel.stamp and feed.kind not in RECEIVERS
    return memory.before_moving(feed, parcel.checksum, parcel.stamp) if is_of_rows else None


def _importer(delivery: Delivery, options: Options) -> Run:
    source = Import(kind=delivery.feed.kind, files=[delivery.name])
    return Run(source, options, operator(), lambda fraction: None)


def _options(feed: Feed) -> Options:
    given: dict[str, Any] = {"source": feed.source} if feed.source else {}
    if feed.type != Feed.Type.FOLDER:
        given |= {"encoding": "utf-8", "decimal": decimal_mark(feed)}
    if feed.resumes:  # a batch is a part of its period, and never the whole truth about it
        given |= {"overlap": "append"}
    options = Options(**given).over(feed.profile.options if feed.profile else {})
    if feed.resumes and options.on_duplicate == "sum":
        raise Refusal(_("Rows that come in batches cannot be added up by the profile. Add them up in the query."))
    if feed.type == Feed.Type.OPCUA:
        options.on_duplicate = "last"  # values within one microsecond
    if feed.resumes and "grain" not in options.set | options.map and (grain := _grain_so_far(feed)):
        options.set = options.set | {"grain": grain}
    return options


def _grain_so_far(feed: Feed) -> str:
    """A few rows that happen to be dated the first of their months must not be taken for whole months."""
    kind, last = find_kind(feed.kind), memory.last_import(feed)
    if last is None or not kind.is_periodic or not feed.position:  # from its start, it may be another query
        return ""
    if "grain" in last.report["columns"] and "grain" not in last.options.get("set", {}):
        return ""  # a column tells
    # A row that it found unchanged, or that another source outranks it in, is not its own but has its layer.
    layered = Layer.objects.filter(change__source=last, model=kind.model._meta.label_lower)
    its_rows = Q(last_import=last), Q(pk__in=list(layered.values_list("row_id", flat=True)[:PAGE]))
    grains = {g for rows in its_rows for g in kind.model.objects.filter(rows).values_list("grain", flat=True)[:PAGE]}
    return grains.pop() if len(grains) == 1 else ""


class Storing:
    """`earlier` is the delivery that this one is a newer version of."""

    def __init__(
        self,
        run: FeedRun,
        delivery: Delivery,
        parcel: Parcel,
        earlier: Delivery | None = None,
        was_unfetched: bool = False,
    ) -> None:
        self.run, self.feed, self.delivery, self.parcel = run, run.feed, delivery, parcel
        self.earlier, self.was_unfetched = earlier, was_unfetched
        self.agreed = Report(**delivery.report) if delivery.state == State.ACCEPTED else None

    def store(self) -> None:
        try:
            if self.feed.kind in RECEIVERS:
                self._hand_over()
            else:
                self._import()
        except MustWait as reasons:
            self.leave_open(State.WAITING, str(reasons))
        except NoRows as nothing:  # as a daily export of incidents mostly is
            self.delivery.message = str(nothing)
            self.finish(State.SKIPPED)
        except Refusal as refusal:
            self.leave_open(State.REFUSED, str(refusal), keeps_copy=self.feed.kind not in RECEIVERS)
        except (memory.Interrupted, DatabaseFailure, OSError):
            raise
        except Exception as error:  # a file that trips a reader must not stop those after it
            logger.exception("Feed %s failed on %s", self.feed, self.delivery)
            if not self.delivery.stored_as_id:
                self.leave_open(State.REFUSED, f"{type(error).__name__}: {error}", keeps_copy=False)

    def _hand_over(self) -> None:
        is_news, self.delivery.message = RECEIVERS[self.feed.kind].receive(self.feed, self.parcel)
        self.finish(State.STORED if is_news else State.KNOWN)

    def _import(self) -> None:
        options = _options(self.feed)
        options.skip_bad |= bool(self.agreed and self.agreed.rejected)
        importer = _importer(self.delivery, options)
        try:
            importer.perform(
                [File(self.delivery.name, self.parcel.path)], False, around_commit=self._committing(importer)
            )
        except (Refusal, MustWait):
            self.delivery.report = importer.report.model_dump()
            raise

    @contextmanager
    def _committing(self, importer: Run) -> Iterator[None]:
        delivery = self.delivery
        delivery.columns = guards.columns_of(importer)
        if reasons := " ".join(self._reasons_to_wait(importer)):
            raise MustWait(reasons)
        with memory.writing_for(self.run):
            yield
            importer.source.report["feed"] = self.feed.name
            importer.source.save(update_fields=["report"])
            delivery.stored_as, delivery.report, delivery.message = importer.source, {}, ""
            self.finish(State.STORED if self._is_news(importer.report) else State.KNOWN)

    def _is_news(self, report: Report) -> bool:
        """An export that repeats its last rows must not keep a feed from being late."""
        if report.created or report.updated or report.removed:
            return True
        repeated = memory.imported(self.feed).filter(checksum=self.delivery.checksum)
        return bool(report.source) and not repeated.exists()  # that it agrees with another source is news

    def _reasons_to_wait(self, importer: Run) -> Iterator[str]:
        if not self.agreed or self.agreed.error:  # whoever left out the bad rows has not seen what the rest would do
            yield from guards.reasons_to_wait(importer, self.delivery, self._is_overtaken(), self.parcel.new_rows)
        elif importer.report.overwrites != self.agreed.overwrites or importer.report.updated > self.agreed.updated:
            yield _("The stored rows changed after it was shown. Check it again.")

    def _is_overtaken(self) -> bool:
        refused = self.delivery if self.delivery.pk else self.earlier
        imported = memory.imported(self.feed)
        if refused and refused.state in Delivery.OPEN and refused.checksum == self.delivery.checksum:
            return imported.filter(pk__gt=refused.pk).exists()
        if not (self.was_unfetched or memory.was_shut_in(self.feed, self.delivery.name)):
            return False
        times = map(memory.time_in, imported.values_list("stamp", flat=True)[: memory.RECENT])
        return max(times, default=0) > memory.time_in(self.delivery.stamp)

    def finish(self, state: str) -> None:
        with memory.writing_for(self.run):
            self._replace_earlier()
            memory.move_to(self.feed, self.delivery.position_after)
            memory.close(self.delivery, state)
            if state == State.STORED:
                Feed.objects.filter(pk=self.feed.pk).update(last_data_at=timezone.now())

    def leave_open(self, state: str, message: str, keeps_copy: bool = True) -> None:
        delivery = self.delivery
        delivery.state, delivery.message = state, message
        with memory.writing_for(self.run):
            self._replace_earlier()
            if keeps_copy and not delivery.copy:
                with self.parcel.path.open("rb") as file:
                    delivery.copy.save(uuid.uuid4().hex, StoredFile(file), save=False)
            delivery.save()

    def _replace_earlier(self) -> None:
        """The same refusal, met again, takes the row of the last."""
        earlier = self.earlier
        if earlier and earlier.state == State.REFUSED == self.delivery.state:
            memory.discard_copy(earlier)
            if earlier.checksum == self.delivery.checksum:
                self.delivery.pk = earlier.pk
            else:
                earlier.delete()
        elif earlier and earlier.state in Delivery.OPEN:
            memory.withdraw(earlier)
