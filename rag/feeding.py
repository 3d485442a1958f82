"""Documents as a kind of feed. A file's place in its folder says which document it is a revision of."""

from pathlib import Path

from django.contrib.auth.models import Group
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from core.refusals import Refusal
from importing.feeds.models import Feed
from importing.feeds.receivers import Receiver
from rag import extraction, ingest


def receive(feed: Feed, origin: str, copy: Path) -> tuple[bool, str]:
    groups = list(Group.objects.filter(pk__in=feed.audience))
    if feed.audience and not groups:
        raise Refusal(_("The groups that this feed's documents are limited to no longer exist. Choose others."))
    with copy.open("rb") as file:
        received = ingest.receive(origin, file, groups=groups or None, path=origin)
    return received.changed, " ".join([f"{received.document.doc_id}.", *received.notes])


RECEIVER = Receiver(gettext_lazy("documents"), extraction.READERS, ingest.check_file, receive)
