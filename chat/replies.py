"""What goes into the pipeline and what comes out, as every client sees them."""

from typing import Any

from pydantic import AliasChoices, BaseModel, Field, model_validator

from core.formats import Lang
from core.validation import Params, Question, Time
from mcp_router.plans import Outcome, PlannedBy


class Ask(Params):
    question: Question = Field(validation_alias=AliasChoices("question", "q"), description="English or Indonesian.")
    session_id: str = Field("", max_length=190, description="A reply's own, to ask a follow-up. By default a new one.")
    lang: Lang | None = Field(None, description="Of the answer. By default the question's.")
    now: Time | None = Field(None, description='The time from which "yesterday" and "late" are counted.')

    @model_validator(mode="before")
    @classmethod
    def _flattened(cls, given: Any) -> Any:
        """Some clients nest the options under `params`."""
        if isinstance(given, dict) and isinstance(given.get("params"), dict):
            nested = {name: value for name, value in given["params"].items() if value not in (None, "")}
            return nested | {name: value for name, value in given.items() if name != "params"}
        return given


class Reply(BaseModel):
    outcome: Outcome
    lang: Lang
    answer: str
    understood: str = Field(description="The measure, names and period that the question was taken to mean.")
    plan: dict[str, Any]
    other_plans: list[dict[str, Any]] = Field(description="Other readings of the question that passed the check.")
    sources: list[dict[str, Any]] = Field(description="Each route with its `data` or its `error`.")
    citations: list[str]
    suggestions: list[str] = Field(description="Each can be sent as the next question.")
    subjects: list[str]
    confidence: float = Field(
        description="1 where the parser accounted for every word, and at most 0.5 where it could not."
    )
    planner: PlannedBy = Field(description="With `verified`, staff approved the plan; with `user`, it was edited.")
    warnings: list[str] = Field(description="Why a language model's work was set aside.")
    usage: dict[str, int] = Field(description="The language model's tokens.")
    session_id: str
    turn: int
    trace_id: str
    duration_ms: float
