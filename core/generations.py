"""Per-process caches that any process can make stale through the database."""

import threading
import uuid
from collections.abc import Callable
from typing import Any, Generic, TypeVar

from django.db import connection
from django.http import HttpRequest
from django.utils.deprecation import MiddlewareMixin

from core.models import Generation
from core.prepared import Prepared
from core.steady import look_again, once, steady

T = TypeVar("T")
Note = dict[str, Any]  # what one writer changed
_NOTES_KEPT = 100  # a process that has missed more builds its caches again
_WITHOUT_THE_DATABASE = ("/healthz", "/readyz", "/metrics")  # these answer when it does not
_marks = Prepared(lambda: Generation.objects.values_list("name", "mark"))


def bump(name: str, note: Note | None = None) -> None:
    """Call it after the change. Without a note, anything under this name may have changed."""
    # Random, not counted: a count can come round again after a rollback or a restore.
    mark, row = uuid.uuid4().hex, Generation.objects.filter(name=name)
    last = row.values_list("mark", "trail").first() if note else None
    if last and row.filter(mark=last[0]).update(mark=mark, trail=[*last[1], [last[0], note]][-_NOTES_KEPT:]):
        look_again()
    else:
        set_mark(name, mark)


def set_mark(name: str, mark: str) -> None:
    if not Generation.objects.filter(name=name).update(mark=mark, trail=[]):
        # One statement: on MySQL, writers that insert and then lock the same new row deadlock.
        key = ["name"] if connection.features.supports_update_conflicts_with_target else None
        Generation.objects.bulk_create(
            [Generation(name=name, mark=mark)],
            update_conflicts=True,
            update_fields=["mark", "trail"],
            unique_fields=key,
        )
    look_again()


def lock(name: str) -> None:
    """Keep others that lock or bump this name waiting until the transaction ends."""
    if not Generation.objects.select_for_update().filter(name=name).exists():
        bump(name)
    look_again()


def current(name: str) -> str:
    return once(Generation, _read_marks).get(name, "")


def _read_marks() -> dict[str, str]:
    return dict(_marks.values())


def notes_between(name: str, earlier: str, later: str) -> list[Note] | None:
    """What changed from one mark to another, or None if that is not known."""
    if earlier == later:
        return []
    last, trail = Generation.objects.filter(name=name).values_list("mark", "trail").first() or ("", [])
    marks = [*(before for before, _note in trail), last]
    if earlier not in marks or later not in marks[marks.index(earlier) :]:
        return None
    return [note for _before, note in trail[marks.index(earlier) : marks.index(later)]]


class Cached(Generic[T]):
    """A value that is built once for each generation of `name`, or updated from the writers' notes if it can be."""

    def __init__(
        self, name: str, build: Callable[[], T], update: Callable[[T, list[Note]], None] | None = None
    ) -> None:
        self._name = name
        self._build = build
        self._update = update
        self._lock = threading.Lock()
        self._held: tuple[list[str], T] | None = None

    def get(self) -> T:
        marks = self._wanted()
        with self._lock:
            # Another thread may be ahead of this one, and must not be set back.
            if self._held and self._held[0] != marks:
                if once(Generation, _read_marks) != _read_marks():
                    look_again()
                marks = self._wanted()
            if self._held is None or self._held[0] != marks:
                self._held = (marks, self._brought_to(marks))
            return self._held[1]

    def _wanted(self) -> list[str]:
        # A request that is under way at a change builds from the old definitions, and that must not outlast them.
        return [current(self._name), *(other._built_for for other in FOLLOWED if other is not self)]

    def _brought_to(self, marks: list[str]) -> T:
        if self._held and self._update and self._held[0][1:] == marks[1:]:
            (earlier, *_), value = self._held
            if (notes := notes_between(self._name, earlier, marks[0])) is not None:
                self._update(value, notes)
                return value
        return self._build()

    @property
    def _built_for(self) -> str:
        return held[0][0] if (held := self._held) else ""

    def forget(self) -> None:
        self._held = None


FOLLOWED: list[Cached[None]] = []  # built for what they do to the process, which nothing would ask them for


def catch_up() -> None:
    """Call it as a request, a job or a command starts, and never inside a transaction that writes."""
    with steady():
        for followed in FOLLOWED:
            followed.get()


class CatchUpMiddleware(MiddlewareMixin):
    def process_request(self, request: HttpRequest) -> None:
        if not request.path.rstrip("/").endswith(_WITHOUT_THE_DATABASE):
            catch_up()
