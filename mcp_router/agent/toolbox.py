"""The tools that the agent is offered, Sumur's and outside servers' alike."""

import json
import re
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any

from django.conf import settings

from core.caller import Caller
from core.refusals import Refusal
from mcp_router.executor import audited, call_tool, watched
from mcp_router.protocol.servers_file import listed_servers
from mcp_router.registry import tools_for
from mcp_router.schemas import input_schema

if TYPE_CHECKING:
    from mcp_router.protocol.client import Connection

_NAME_LENGTH = 64  # OpenAI's limit


@dataclass(frozen=True)
class Offered:
    name: str
    description: str
    schema: dict[str, Any]
    read_only: bool
    run: Callable[[dict[str, Any], float], Any]  # takes the arguments and the seconds left

    def as_function(self) -> dict[str, Any]:
        function = {"name": self.name, "description": self.description, "parameters": self.schema}
        return {"type": "function", "function": function}


@contextmanager
def toolbox(caller: Caller, warn: Callable[[str], None]) -> Iterator[dict[str, Offered]]:
    """An outside tool is named <server>__<tool>. A server that does not start is reported and left out."""
    tools = {
        name: Offered(name, tool.description, input_schema(tool), tool.read_only, partial(_run_own, name, caller))
        for name, tool in tools_for(caller.user).items()
    }
    with ExitStack() as stack:
        for server, entry in listed_servers().items():
            from mcp_router.protocol.client import connected

            try:
                connection = stack.enter_context(connected(server, entry, settings.ROUTE_TIMEOUT_SECONDS))
            except Refusal as failure:
                warn(str(failure))
                continue
            for tool in connection.tools:
                name = re.sub(r"[^\w-]", "_", f"{server}__{tool.name}", flags=re.ASCII)[:_NAME_LENGTH]
                if name in tools:
                    warn(f"Two tools would be named {name}; the second is left out.")
                    continue
                schema = json.loads(entry.without_secrets(json.dumps(tool.input_schema)))
                read_only = bool(tool.annotations and tool.annotations.read_only_hint)
                run = partial(_run_outside, name, connection, tool.name, caller)
                tools[name] = Offered(name, entry.without_secrets(tool.description or ""), schema, read_only, run)
        yield tools


def _run_own(name: str, caller: Caller, arguments: dict[str, Any], seconds: float) -> Any:
    return call_tool(name, arguments, caller, via="agent")


def _run_outside(
    name: str, connection: "Connection", tool: str, caller: Caller, arguments: dict[str, Any], seconds: float
) -> Any:
    with audited(name, arguments, caller, via="agent"), watched(name):
        return connection.call(tool, arguments, min(seconds, settings.ROUTE_TIMEOUT_SECONDS))
