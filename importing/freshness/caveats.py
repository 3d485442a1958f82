"""The sentences that qualify an answer. They give no address and no cause, which may quote rows and file names."""

from collections.abc import Collection
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any

from django.apps import apps
from django.db.models import QuerySet
from django.db.models.signals import post_save
from django.dispatch import receiver
from django.utils import timezone

from core import formats, generations
from core.access import can
from core.caller import Caller
from core.limits import limits_of
from core.models import User
from core.phrases import Phrases
from domains.catalog import SUBJECTS, Shape
from importing.feeds.memory import open_deliveries
from importing.feeds.models import DOCUMENTS, Feed
from importing.freshness.states import State, state_of

say = Phrases(Path(__file__).with_name("phrases.toml"))

DOCUMENT_KINDS = (DOCUMENTS, "doc_chunks")
CORRECTIONS_TAKE = timedelta(days=7)
_UNUSED = ("address", "secrets", "host_key", "query", "nodes", "position")

FEEDS = "feeds"
_kinds_fed = generations.Cached(FEEDS, lambda: frozenset(Feed.objects.values_list("kind", flat=True)))


@receiver(post_save, sender=Feed)
def _note_its_kind(**_: Any) -> None:
    generations.bump(FEEDS)


def caveats(kinds: Collection[str], caller: Caller, until: datetime | None = None) -> list[str]:
    """One for each feed of these kinds that is in trouble. `until` ends the period that is asked about."""
    wanted = _kinds_fed.get() & {*kinds, *(DOCUMENT_KINDS if DOCUMENTS in kinds else ())}  # mostly none, and no query
    return _caveats(Feed.objects.filter(kind__in=wanted), caller, until) if wanted else []


def caveats_for_all(caller: Caller, until: datetime | None = None) -> list[str]:
    return _caveats(Feed.objects.all(), caller, until)


def may_know_of(feed: Feed, user: User) -> bool:
    """Whether the user may read what it brings."""
    if feed.kind not in DOCUMENT_KINDS:
        return feed.kind in SUBJECTS and can(user, "view", SUBJECTS[feed.kind].model)
    if feed.audience and not user.is_superuser:
        return user.groups.filter(pk__in=feed.audience).exists()
    return can(user, "view", apps.get_model("rag", "Document"))


def may_know_name_of(feed: Feed, user: User) -> bool:
    """Its name may be that of an oil field outside the user's."""
    return may_know_of(feed, user) and not limits_of(user)


def _caveats(feeds: QuerySet[Feed], caller: Caller, until: datetime | None) -> list[str]:
    now, found = timezone.now(), []  # a feed's trouble is of today, whatever day a question is counted from
    for feed in feeds.filter(is_active=True).defer(*_UNUSED):
        state, since = state_of(feed, now)
        if state.is_trouble and not _is_past(feed, until) and may_know_of(feed, caller.user):
            found.append(caveat_of(feed, state, since, caller))
    return list(dict.fromkeys(found))


def _is_past(feed: Feed, until: datetime | None) -> bool:
    """Whether the period was complete well before the feed last brought data with nothing amiss.

    What waits for a person or was refused may be of any period, and a register's rows change whatever their dates.
    """
    subject = SUBJECTS.get(feed.kind)
    if not (until and subject and feed.last_data_at and feed.last_success_at) or subject.shape == Shape.REGISTER:
        return False
    is_old = until <= min(feed.last_data_at, feed.last_success_at) - CORRECTIONS_TAKE
    return is_old and not (feed.waiting_since or open_deliveries(feed).exists())


def caveat_of(feed: Feed, state: State, since: datetime | None, caller: Caller) -> str:
    lang = caller.lang
    what = SUBJECTS[feed.kind].label(lang) if feed.kind in SUBJECTS else say(lang, "documents")
    which = say(lang, "named" if may_know_name_of(feed, caller.user) else "unnamed", name=feed.name, what=what)
    if since is None:
        return say(lang, "never_worked", feed=which)
    return say(lang, state.value, feed=which, time=formats.moment(since.replace(second=0), lang))
