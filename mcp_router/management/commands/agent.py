import json
import sys
from dataclasses import asdict
from fnmatch import fnmatchcase
from typing import Any

from django.conf import settings
from django.core.management.base import CommandError, CommandParser

from core import audit, llm
from core.acting import USER_HELP, acting_user
from core.caller import Caller
from core.commands import BaseCommand
from core.terminal import plain
from mcp_router.agent.loop import Agent
from mcp_router.agent.toolbox import toolbox


class Command(BaseCommand):
    help = "Have the language model do a task with Sumur's tools and those of the servers in MCP_SERVERS_FILE."

    def add_arguments(self, parser: CommandParser) -> None:
        patterns: dict[str, Any] = {"action": "append", "default": [], "metavar": "PATTERN"}
        parser.add_argument("task")
        parser.add_argument("--yes", action="store_true", help="run tools that may change things without asking")
        parser.add_argument("--allow", **patterns, help="the same, for these tools only, such as files__write_file")
        parser.add_argument("--tool", **patterns, help="offer only these tools, such as ask or 'files__*'")
        parser.add_argument("--max-steps", type=int, default=settings.AGENT_MAX_STEPS, metavar="N")
        parser.add_argument("--max-seconds", type=float, default=settings.AGENT_MAX_SECONDS, metavar="N")
        parser.add_argument("--user", metavar="NAME", help=USER_HELP)

    def handle(self, task: str, max_steps: int, max_seconds: float, **options: Any) -> None:
        if not llm.is_configured():
            raise CommandError(
                "The agent needs a language model: set OPENAI_API_KEY or OPENAI_BASE_URL. `ask` needs none."
            )
        if not task.strip() or max_steps < 1 or not max_seconds > 0:
            raise CommandError("Give a task, and limits above zero.")
        self.allowed = ["*"] if options["yes"] else options["allow"]
        caller = Caller(acting_user(options["user"]))
        with toolbox(caller, self.note) as tools:
            offered = {name: tool for name, tool in tools.items() if _matches(name, options["tool"] or ["*"])}
            if not offered:
                raise CommandError(f"--tool matches none of: {', '.join(tools)}.")
            agent = Agent(offered, caller, self)
            try:
                agent.run(task, max_steps, max_seconds)
            except llm.ModelFailure as failure:
                raise CommandError(str(failure)) from None
            finally:
                audit.record(caller.user, audit.Action.QUESTION, task, via="agent", **asdict(agent.usage))

    def say(self, text: str) -> None:
        self.stdout.write(plain(text), ending="")
        self.stdout.flush()

    def note(self, text: str) -> None:
        self.stderr.write(plain(text), style_func=str)

    def confirm(self, tool: str, arguments: dict[str, Any]) -> bool:
        if _matches(tool, self.allowed):
            return True
        if not sys.stdin.isatty():
            self.note(f"There is no terminal to ask at. --yes or --allow {tool} would let it run.")
            return False
        self.note(f"{json.dumps(arguments, indent=2, ensure_ascii=False)}\n{tool} may change something. Run it? [y/N]")
        return sys.stdin.readline().strip().lower() in ("y", "yes")


def _matches(name: str, patterns: list[str]) -> bool:
    return any(fnmatchcase(name, pattern) for pattern in patterns)
