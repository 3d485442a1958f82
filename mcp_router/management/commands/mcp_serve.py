import sys
from typing import Any

from asgiref.sync import async_to_sync
from django.core.management.base import CommandParser

from core import tracing
from core.acting import USER_HELP, acting_user
from core.commands import BaseCommand


class Command(BaseCommand):
    help = "Serve the Model Context Protocol on standard input and output."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--user", metavar="NAME", help=USER_HELP)

    def handle(self, user: str | None, **_: Any) -> None:
        acting_user(user)  # fail now, and not at the first request
        sys.stdout.reconfigure(line_buffering=True)  # type: ignore[union-attr]  # or a stray print reaches the client
        async_to_sync(_serve)(user)


async def _serve(username: str | None) -> None:
    from mcp.server.stdio import stdio_server

    from mcp_router.protocol.server import server_for

    tracing.forget()  # each request is a trace of its own
    server = server_for(lambda: acting_user(username))
    async with stdio_server() as (read, write):
        await server.run(read, write, server.create_initialization_options())
