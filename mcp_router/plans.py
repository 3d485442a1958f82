"""What a planner makes of a question."""

from dataclasses import dataclass, field
from typing import Any, Literal

from pydantic import BaseModel

from core.formats import Lang

Outcome = Literal["answered", "no_data", "clarify", "declined"]
PlannedBy = Literal["parser", "model", "verified", "user"]
DOCUMENTS = "documents"  # stands among the subjects of a question for the documents


class Route(BaseModel):
    """A call of a tool, or with kind "rag" a question for the documents."""

    kind: str = "mcp"
    tool: str | None = None
    endpoint: str | None = None
    params: dict[str, Any] = {}
    query: str | None = None
    top_k: int | None = None


class Plan(BaseModel):
    mode: Literal["mcp", "rag", "hybrid"] = "mcp"
    routes: list[Route] = []
    reason: str | None = None
    fallback: bool | None = None


class Source(BaseModel):
    """What one route gave: its data, or an error with a Refusal's reason, "timeout" or "failed"."""

    route: Route
    data: Any = None
    error: str | None = None
    reason: str | None = None
    status: int = 200


@dataclass
class Understanding:
    """A plan to execute or, where `outcome` is set, a reply that needs none."""

    lang: Lang
    plan: Plan = field(default_factory=Plan)
    understood: str = ""
    outcome: Outcome | None = None
    message: str = ""  # the reply, where `outcome` is set
    suggestions: list[str] = field(default_factory=list)  # each can be sent as the next question
    notes: list[str] = field(default_factory=list)  # such as a misspelling that was resolved
    unsure: bool = False  # part of the question was beyond the parser, so near questions are offered
    confidence: float = 1.0  # how the plan was decided on; at most 0.5 where none passed the check
    subjects: list[str] = field(default_factory=list)
    names: list[str] = field(default_factory=list)  # found in the database
    memory: dict[str, Any] = field(default_factory=dict)  # JSON that the next turn's parser gets back
    other_plans: list[Plan] = field(default_factory=list)  # readings that passed the check too
    is_verified: bool = False  # staff approved this plan for the question's wording
    is_forbidden: bool = False  # declined because the asker may not read what it is about

    def explain(self) -> list[str]:
        """How it was reached, in lines for a person."""
        return []
