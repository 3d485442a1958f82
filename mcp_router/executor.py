"""Runs tools: one on its own, or a plan's routes side by side."""

import logging
import time
from collections.abc import Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import AbstractContextManager, contextmanager
from contextvars import copy_context
from typing import Any

from django.conf import settings
from django.db import connection
from django.utils import translation

from core import audit, metrics
from core.caller import Caller
from core.deadlines import TimedOut, database_deadline
from core.logs import log_event, milliseconds_since
from core.refusals import Refusal
from core.steady import steady
from domains.catalog import SUBJECTS
from domains.own.metrics import OWN_TABLES
from importing.freshness import caveats
from mcp_router.freshness import with_caveats
from mcp_router.normalizer import OTHER_NAMES, SEARCH_TOOL
from mcp_router.passages import quote_route
from mcp_router.plans import DOCUMENTS, Plan, Route, Source
from mcp_router.registry import Tool, tools
from mcp_router.tools.queries import PREFIX

logger = logging.getLogger(__name__)

FAILED = "failed"
_AUDITED_CHARACTERS = 2000


class UnknownTool(Refusal):
    reason = "unknown_tool"
    status = 404


def find_tool(name: str) -> Tool:
    if tool := tools().get(OTHER_NAMES.get(name, name)):
        return tool
    raise UnknownTool(f"tool not found: {name}")


def call_tool(name: str, arguments: Mapping[str, Any], caller: Caller, via: str) -> Any:
    """Run a tool that a client named, and audit the call. Returns JSON values, or raises a Refusal."""
    with audited(OTHER_NAMES.get(name, name), arguments, caller, via):
        tool = find_tool(name)
        with watched(tool.name):
            return tool.call(arguments, caller)


def audited(name: str, arguments: Mapping[str, Any], caller: Caller, via: str) -> AbstractContextManager[None]:
    target = name[:_AUDITED_CHARACTERS]
    return audit.recording(caller.user, audit.Action.TOOL_CALL, target, arguments=_brief(arguments), via=via)


def execute_audited(plan: Plan, caller: Caller, via: str) -> list[Source]:
    """For a plan that came with no question, which would have been audited itself."""
    sources = execute(plan, caller)
    for source in sources:
        route, outcome = source.route, audit.outcome_of(source.status)
        detail = {"arguments": _brief(route.params), "via": via} | ({"reason": source.reason} if source.error else {})
        target = (route.tool or route.kind)[:_AUDITED_CHARACTERS]
        audit.record(caller.user, audit.Action.TOOL_CALL, target, outcome, **detail)
    return sources


def _brief(arguments: Mapping[str, Any]) -> dict[str, Any]:
    return {key: v if len(str(v)) <= _AUDITED_CHARACTERS else "(too long to keep)" for key, v in arguments.items()}


def execute(plan: Plan, caller: Caller) -> list[Source]:
    """Return a source for each route, in order. A route that fails or is late leaves the others standing."""
    # A lone route gains nothing from a thread, and no other thread would see an open transaction's rows.
    if len(plan.routes) < 2 or connection.in_atomic_block:
        return [_run(route, caller) for route in plan.routes]
    connection.close()  # or a burst of plans could hold every connection while each waits for more
    pool = ThreadPoolExecutor(len(plan.routes), "route")
    running = [pool.submit(copy_context().run, _run_in_thread, route, caller) for route in plan.routes]
    pool.shutdown(wait=False)
    finished, _ = wait(running, settings.ROUTE_TIMEOUT_SECONDS)
    late = TimedOut(settings.ROUTE_TIMEOUT_SECONDS)
    return [
        future.result() if future in finished else _refused(route, late)
        for route, future in zip(plan.routes, running, strict=True)
    ]


def _run_in_thread(route: Route, caller: Caller) -> Source:
    try:
        return _run(route, caller)
    finally:
        connection.close()


def _run(route: Route, caller: Caller) -> Source:
    try:
        with translation.override(caller.lang):
            return Source(route=route, data=_data(route, caller))
    except Refusal as refusal:
        return _refused(route, refusal)
    except Exception:
        logger.exception("The route to %s failed", route.tool)
        return Source(route=route, error=f"{route.tool or route.kind} failed.", reason=FAILED, status=500)


def _data(route: Route, caller: Caller) -> Any:
    if route.kind == "rag":
        with watched(SEARCH_TOOL):
            quoted = quote_route(route, caller).model_dump(mode="json")
            return quoted if route.params.get("related") else with_caveats(quoted, caveats([DOCUMENTS], caller))
    if route.kind != "mcp":
        raise UnknownTool(f"unknown route kind: {route.kind}")
    tool = find_tool(route.tool or "")
    with watched(tool.name):
        return tool.call(route.params, caller)


def _refused(route: Route, refusal: Refusal) -> Source:
    return Source(route=route, error=str(refusal), reason=refusal.reason, status=refusal.status)


@contextmanager
def watched(tool: str) -> Iterator[None]:
    """Limit a tool's time in the database, and log and count how it ended."""
    started, result = time.perf_counter(), FAILED
    try:
        with database_deadline(settings.ROUTE_TIMEOUT_SECONDS), steady():
            yield
        result = "ok"
    except Refusal as refusal:
        result = refusal.reason
        raise
    finally:
        metrics.TOOL_SECONDS.labels(_public_name(tool), result).observe(time.perf_counter() - started)
        log_event("tool.call", tool=tool, result=result, duration_ms=milliseconds_since(started))


def _public_name(tool: str) -> str:
    is_own = tool.startswith(PREFIX) and tool.removeprefix(PREFIX) not in SUBJECTS.declared
    return OWN_TABLES if is_own else tool
