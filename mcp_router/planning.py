"""What a planner is given and returns. The app that understands questions registers itself as the planner."""

from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import date
from typing import Any

from core import llm
from core.caller import Caller
from core.formats import Lang
from mcp_router.plans import PlannedBy, Understanding


@dataclass
class Asked:
    """A question in its conversation."""

    question: str
    lang: Lang | None = None  # guessed unless given
    subject: str = ""  # where a client insists on one, or on the documents
    memory: dict[str, Any] = field(default_factory=dict)
    earlier: list[dict[str, Any]] = field(default_factory=list)  # the latest questions and their plans, for a model
    day: date | None = None  # from which "this month" is counted, if not today
    obstacle: str = ""  # why it cannot be answered, where that is known beforehand
    chosen: Understanding | None = None  # its plan, where the user chose that by hand
    notes: list[str] = field(default_factory=list)  # to be said after the answer


@dataclass
class Planned:
    understanding: Understanding
    by: PlannedBy = "parser"
    warning: str = ""


Planner = Callable[[Asked, Caller, llm.Usage], Planned]
_planners: list[Planner] = []


def register(planner: Planner) -> None:
    _planners.append(planner)


def plan_question(asked: Asked, caller: Caller, usage: llm.Usage) -> Planned:
    return Planned(asked.chosen, "user") if asked.chosen else _planners[-1](asked, caller, usage)
