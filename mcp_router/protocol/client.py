"""Connections to outside MCP servers, for synchronous callers. One server's failure never touches another."""

import json
import tempfile
from collections.abc import AsyncIterator, Iterator
from contextlib import AsyncExitStack, asynccontextmanager, contextmanager, suppress
from typing import Any, TextIO

import anyio
import httpx2
from anyio.from_thread import BlockingPortal, start_blocking_portal
from mcp import Client, StdioServerParameters, types
from mcp.client.stdio import stdio_client
from mcp.client.streamable_http import streamable_http_client

from core import tracing
from core.refusals import Refusal
from core.version import VERSION
from mcp_router.protocol.servers_file import ServerEntry

MAX_PAGES_OF_TOOLS = 20


class ServerFailure(Refusal):
    reason = "server_failed"
    status = 502


class Connection:
    def __init__(self, name: str, entry: ServerEntry, portal: BlockingPortal, stderr: TextIO) -> None:
        self.name, self.entry, self._portal, self._stderr = name, entry, portal, stderr
        self.tools: list[types.Tool] = []

    @asynccontextmanager
    async def _opened(self, seconds: float, headers: dict[str, str]) -> AsyncIterator[None]:
        entry = self.entry
        async with AsyncExitStack() as stack:
            if entry.url:
                http = httpx2.AsyncClient(headers=entry.headers | headers, timeout=seconds)
                await stack.enter_async_context(http)
                transport = streamable_http_client(entry.url, http_client=http, keep_open_on_network_error=True)
            else:
                command = StdioServerParameters(command=entry.command, args=entry.args, env=entry.env, cwd=entry.cwd)
                transport = stdio_client(command, errlog=self._stderr)
            sumur = types.Implementation(name="sumur", version=VERSION)
            self._client = await stack.enter_async_context(
                Client(transport, read_timeout_seconds=seconds, client_info=sumur)
            )
            cursor = None
            for _ in range(MAX_PAGES_OF_TOOLS):
                page = await self._client.list_tools(cursor=cursor)
                self.tools += page.tools
                if not (cursor := page.next_cursor):
                    break
            yield

    def call(self, tool: str, arguments: dict[str, Any], seconds: float) -> Any:
        """Return the tool's JSON or text. Raises a Refusal with its own error, or a ServerFailure."""
        meta: Any = {tracing.META_KEY: tracing.trace_id()}

        async def called() -> types.CallToolResult:
            with anyio.fail_after(seconds):
                return await self._client.call_tool(tool, arguments, meta=meta)

        try:
            result = self._portal.call(called)
        except Exception as error:
            raise self._failure(error) from None
        texts = [getattr(getattr(p, "resource", p), "text", f"[{p.type}, not shown]") for p in result.content]
        text = self.entry.without_secrets("\n".join(texts) or json.dumps(result.structured_content))
        if result.is_error:
            raise Refusal(text)
        try:
            return json.loads(text)
        except (ValueError, RecursionError):
            return text

    def _failure(self, error: BaseException) -> ServerFailure:
        while isinstance(error, BaseExceptionGroup):
            error = error.exceptions[0]
        cause = "it did not answer in time" if isinstance(error, TimeoutError) else str(error) or type(error).__name__
        self._stderr.seek(0)
        if last_words := self._stderr.read().strip().rpartition("\n")[2]:
            cause += f" (it last printed: {self.entry.without_secrets(last_words)[:300]})"
        return ServerFailure(f"The MCP server {self.name} failed: {self.entry.without_secrets(cause)}")


@contextmanager
def connected(name: str, entry: ServerEntry, seconds: float) -> Iterator[Connection]:
    """Start or reach the server and list its tools, or raise a ServerFailure."""
    with start_blocking_portal() as portal, tempfile.TemporaryFile("a+", errors="replace") as stderr:
        connection = Connection(name, entry, portal, stderr)
        session = portal.wrap_async_context_manager(connection._opened(seconds, tracing.outgoing_headers()))
        try:
            session.__enter__()
        except Exception as error:
            raise connection._failure(error) from None
        try:
            yield connection
        finally:
            with suppress(Exception):  # a server that has died has been reported already
                session.__exit__(None, None, None)
