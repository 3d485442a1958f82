"""Per-process caches that any process can make stale through the database."""

import threading
import uuid
from collections.abc import Callable
from typing import Generic, TypeVar

from django.db import connection
from django.http import HttpRequest
from django.utils.deprecation import MiddlewareMixin

from core.models import Generation

T = TypeVar("T")
_WITHOUT_THE_DATABASE = ("/healthz", "/readyz", "/metrics")  # these answer when it does not


def bump(name: str) -> None:
    # Random, not counted: a count can come round again after a rollback or a restore.
    mark = uuid.uuid4().hex
    if not Generation.objects.filter(name=name).update(mark=mark):
        # One statement: on MySQL, writers that insert and then lock the same new row deadlock.
        key = ["name"] if connection.features.supports_update_conflicts_with_target else None
        Generation.objects.bulk_create(
            [Generation(name=name, mark=mark)], update_conflicts=True, update_fields=["mark"], unique_fields=key
        )


def current(name: str) -> str:
    return Generation.objects.filter(name=name).values_list("mark", flat=True).first() or ""


class Cached(Generic[T]):
    """A value that is built once for each generation of `name`."""

    def __init__(self, name: str, build: Callable[[], T]) -> None:
        self._name = name
        self._build = build
        self._lock = threading.Lock()
        self._held: tuple[list[str], T] | None = None

    def get(self) -> T:
        # A request that is under way at a change builds from the old definitions, and that must not outlast them.
        marks = [current(self._name), *(other._built_for for other in FOLLOWED if other is not self)]
        with self._lock:
            if self._held is None or self._held[0] != marks:
                self._held = (marks, self._build())
            return self._held[1]

    @property
    def _built_for(self) -> str:
        return held[0][0] if (held := self._held) else ""

    def forget(self) -> None:
        self._held = None


FOLLOWED: list[Cached[None]] = []  # built for what they do to the process, which nothing would ask them for


def catch_up() -> None:
    """Call it as a request, a job or a command starts, and never inside a transaction that writes."""
    for followed in FOLLOWED:
        followed.get()


class CatchUpMiddleware(MiddlewareMixin):
    def process_request(self, request: HttpRequest) -> None:
        if not request.path.rstrip("/").endswith(_WITHOUT_THE_DATABASE):
            catch_up()
