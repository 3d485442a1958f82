"""One run of a feed at a time. The lock ends with the process that holds it, so a killed worker delays nothing."""

import hashlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from django.conf import settings
from django.db import DatabaseError, connection
from django.utils.translation import gettext as _
from filelock import FileLock, Timeout

from core.refusals import Refusal
from importing.feeds.models import Feed

PATIENCE_SECONDS = 600


@contextmanager
def turn_of(feed: Feed) -> Iterator[None]:
    lock = _on_the_server if connection.vendor == "mysql" else _on_this_host
    with lock(f"feed-{feed.pk}") as is_held:
        if not is_held:
            raise Refusal(_("Another run of %(feed)s is still under way.") % {"feed": feed})
        yield


@contextmanager
def _on_this_host(name: str) -> Iterator[bool]:
    lock = FileLock(settings.SUMUR_HOME / "locks" / name, timeout=PATIENCE_SECONDS)
    with suppress(Timeout):
        lock.acquire()
    try:
        yield lock.is_locked
    finally:
        lock.release()


@contextmanager
def _on_the_server(name: str) -> Iterator[bool]:
    # A lock's name holds for the whole server, and has at most 64 characters.
    name = hashlib.sha256(f"{connection.settings_dict['NAME']} {name}".encode()).hexdigest()
    with connection.cursor() as cursor:
        cursor.execute("SELECT GET_LOCK(%s, %s)", [name, PATIENCE_SECONDS])
        (is_held,) = cursor.fetchone()
    try:
        yield bool(is_held)
    finally:
        with suppress(DatabaseError), connection.cursor() as cursor:  # a lost connection has released it
            cursor.execute("SELECT RELEASE_LOCK(%s)", [name])
