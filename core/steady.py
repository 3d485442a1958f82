"""Work that needs the same small facts again and again, such as a question or a report, reads each of them once."""

from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, TypeVar

T = TypeVar("T")

_read: ContextVar[dict[Hashable, Any] | None] = ContextVar("read", default=None)


@contextmanager
def steady() -> Iterator[None]:
    """Within it, `once` remembers. It must not span a generator's `yield`."""
    token = _read.set({} if _read.get() is None else _read.get())
    try:
        yield
    finally:
        _read.reset(token)


def once(key: Hashable, read: Callable[[], T]) -> T:
    if (known := _read.get()) is None:
        return read()
    try:
        value: T = known[key]
    except KeyError:
        value = known[key] = read()
    return value


def look_again() -> None:
    """After a write."""
    if known := _read.get():
        known.clear()
