"""One trace id from a request through its plan, tools and jobs."""

import logging
import re
import time
import uuid
from collections.abc import Awaitable, Callable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

from django.http import HttpRequest, HttpResponseBase
from django.utils.decorators import async_only_middleware

HEADER = "X-Request-ID"
META_KEY = "sumur/trace_id"
_SAFE = re.compile(r"[\w.:-]{1,128}", re.ASCII)
_TRACEPARENT = re.compile(r"[0-9a-f]{2}-([0-9a-f]{32})-")
_PROBES = ("health", "healthz", "readyz", "metrics")
_events = logging.getLogger("sumur")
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


def adopt(wanted: object) -> None:
    """Take the id in a request's body for the rest of that request, if it is safe."""
    if isinstance(wanted, str) and _SAFE.fullmatch(wanted):
        _trace_id.set(wanted)


def forget() -> None:
    _trace_id.set("")


def outgoing_headers() -> dict[str, str]:
    return {HEADER: trace_id()} if trace_id() else {}


def id_in(headers: Mapping[str, str]) -> str | None:
    parent = _TRACEPARENT.match(headers.get("traceparent", ""))
    return headers.get(HEADER) or (parent[1] if parent else None)


def id_in_meta(meta: Mapping[str, Any] | None) -> str | None:
    """Of an MCP request, which on standard input has no headers."""
    return id_in({HEADER: str((meta or {}).get(META_KEY, "")), "traceparent": str((meta or {}).get("traceparent", ""))})


Handler = Callable[[HttpRequest], Awaitable[HttpResponseBase]]


@async_only_middleware
def trace_middleware(get_response: Handler) -> Handler:
    async def middleware(request: HttpRequest) -> HttpResponseBase:
        started = time.perf_counter()
        with traced(id_in(request.headers) or request.GET.get("trace_id")) as chosen:
            response = await get_response(request)
        response.headers.setdefault(HEADER, chosen)
        with traced(response[HEADER]):  # a view may have taken another id from the request's body
            _log_request(request, response, started)
        return response

    return middleware


def _log_request(request: HttpRequest, response: HttpResponseBase, started: float) -> None:
    """By its route, since a path or a query string can hold a question or a title."""
    if match := request.resolver_match:
        is_probe = match.route.strip("/").endswith(_PROBES) and response.status_code == 200
        fields: dict[str, Any] = {"method": request.method, "route": f"/{match.route}", "status": response.status_code}
        fields["duration_ms"] = round((time.perf_counter() - started) * 1000, 1)
        _events.log(logging.DEBUG if is_probe else logging.INFO, "http.request", extra={"fields": fields})
