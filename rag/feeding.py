"""Documents as a kind of feed. A file's place in its folder says which document it is a revision of."""

from functools import partial

from django.contrib.auth.models import Group
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from core.refusals import Refusal
from importing.feeds.addresses import Address
from importing.feeds.models import Delivery, Feed
from importing.feeds.parcels import Parcel
from importing.feeds.receivers import Receiver
from rag import arrivals, extraction, ingest


def receive(feed: Feed, parcel: Parcel) -> tuple[bool, str]:
    groups = list(Group.objects.filter(pk__in=feed.audience))
    if feed.audience and not groups:
        raise Refusal(_("The groups that this feed's documents are limited to no longer exist. Choose others."))
    origin, has_left = _folder_of(feed) + parcel.name, partial(_has_left, feed, parcel)
    with parcel.path.open("rb") as file:
        received = ingest.receive(origin, file, groups=groups or None, path=origin, has_left=has_left)
    return received.changed, " ".join([f"{received.document.doc_id}.", *received.notes])


def _folder_of(feed: Feed) -> str:
    return Address.parse(feed.address).folder


def _has_left(feed: Feed, parcel: Parcel, path: str) -> bool:
    """A file that the feed brought before, from another address, has moved with it."""
    if path.startswith(folder := _folder_of(feed)):
        return not parcel.folder_has(path.removeprefix(folder))
    brought = Delivery.objects.filter(
        feed=feed, name=parcel.name, state__in=[Delivery.State.STORED, Delivery.State.KNOWN]
    )
    return (path.endswith(f"/{parcel.name}") and brought.exists()) or arrivals.has_left_this_host(path)


RECEIVER = Receiver(gettext_lazy("documents"), extraction.READERS, ingest.check_file, receive)
