"""Work that needs the same small facts again and again, such as a question or a report, reads each of them once."""

from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager, nullcontext
from contextvars import ContextVar
from typing import Any, TypeVar

from django.http import HttpRequest, HttpResponseBase
from django.utils.decorators import async_only_middleware

from core.tracing import Handler

T = TypeVar("T")

_read: ContextVar[dict[Hashable, Any] | None] = ContextVar("read", default=None)
_ONLY_ASK = "/api/ask"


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


@async_only_middleware
def steady_middleware(get_response: Handler) -> Handler:
    """A request that only reads, or only asks, is one piece of work, templates included."""

    async def middleware(request: HttpRequest) -> HttpResponseBase:
        with steady() if request.method == "GET" or request.path.rstrip("/").endswith(_ONLY_ASK) else nullcontext():
            return await get_response(request)

    return middleware
