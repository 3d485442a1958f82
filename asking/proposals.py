"""A proposal is one whole plan for a question, before it is checked."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Literal

from asking.grammar.frames import Frame
from mcp_router.plans import Route
from mcp_router.tools.queries import query_in

if TYPE_CHECKING:
    from asking.checking import Fault

Proposer = Literal["example", "grammar", "table", "model"]


@dataclass
class Proposal:
    by: Proposer
    routes: list[Route]
    frames: list[Frame] = field(default_factory=list)  # what a follow-up edits
    # By token: what an example's or a model's words became. The grammar vouches for no word.
    effects: dict[int, str] = field(default_factory=dict)
    remarks: list[range] = field(default_factory=list)  # the tokens that were set aside
    notes: list[str] = field(default_factory=list)  # shown with the answer
    follows_up: bool = False  # it edits the last plan
    verdict: bool | None = None  # the answer opens with Yes or No
    example: str = ""  # the wording that matched
    likeness: float = 0  # of the question to that wording, up to 1

    @property
    def subject(self) -> str:
        """That of its first query."""
        return next((query.subject for query in map(query_in, self.routes) if query), "")


@dataclass
class Trial:
    proposal: Proposal
    faults: list["Fault"]  # none if it passed the check

    @property
    def passes_but_for_remarks(self) -> bool:
        return all(fault.rule == "remark" for fault in self.faults)
