"""One trace id from a request through its plan, tools and jobs."""

import re
import uuid
from collections.abc import Awaitable, Callable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar

from django.http import HttpRequest, HttpResponseBase
from django.utils.decorators import async_only_middleware

HEADER = "X-Request-ID"
_SAFE = re.compile(r"[\w.:-]{1,128}", re.ASCII)
_TRACEPARENT = re.compile(r"[0-9a-f]{2}-([0-9a-f]{32})-")
_trace_id: ContextVar[str] = ContextVar("trace_id", default="")


def trace_id() -> str:
    return _trace_id.get()


@contextmanager
def traced(wanted: str | None = None) -> Iterator[str]:
    """Run under the wanted id if it is safe in a header and a log, else the current one, else a new one."""
    chosen = wanted if wanted and _SAFE.fullmatch(wanted) else trace_id() or uuid.uuid4().hex
    token = _trace_id.set(chosen)
    try:
        yield chosen
    finally:
        _trace_id.reset(token)


def id_in(headers: Mapping[str, str]) -> str | None:
    parent = _TRACEPARENT.match(headers.get("traceparent", ""))
    return headers.get(HEADER) or (parent[1] if parent else None)


Handler = Callable[[HttpRequest], Awaitable[HttpResponseBase]]


@async_only_middleware
def trace_middleware(get_response: Handler) -> Handler:
    async def middleware(request: HttpRequest) -> HttpResponseBase:
        with traced(id_in(request.headers) or request.GET.get("trace_id")) as chosen:
            response = await get_response(request)
        response.headers.setdefault(HEADER, chosen)
        return response

    return middleware
