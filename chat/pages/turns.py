"""Saved turns, as the chat page shows them: each with its reply, and the controls that correct it."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from django.urls import reverse

from asking.chosen.answering import described, missing_from
from asking.chosen.plans import Chosen
from chat.access import reply_for
from chat.alerts import in_chat, wishes
from chat.editing.editor import Editor, can_edit
from chat.models import Pin, Turn, VerifiedQuestion
from chat.pages.links import explore_url
from chat.pages.replies import Reply, present
from chat.pages.requests import Request
from core.access import visible
from core.caller import Caller
from mcp_router.plans import Plan, Route

MAX_COMMENT_LENGTH = 2000


@dataclass(frozen=True)
class Answered:
    """A turn with a reply that its reader may see."""

    turn: Turn
    saved: dict[str, Any]
    asker: Caller  # at the question's time, and in the reply's language

    @classmethod
    def of(cls, turn: Turn, request: Request) -> "Answered | None":
        saved = reply_for(request.user, turn)
        return cls(turn, saved, Caller(request.user, turn.asked_at, saved["lang"])) if saved else None

    @cached_property
    def reply(self) -> Reply:
        return present(self.saved, self.asker, f"turn-{self.turn.pk}")

    @cached_property
    def routes(self) -> list[Route]:
        """Those that read the records, if they can be edited. An unfinished plan was never run."""
        is_unfinished = self.turn.is_corrected and not self.saved["plan"].get("routes")
        plan = Plan.model_validate(self.turn.thread[-1]["chosen"] if is_unfinished else self.saved["plan"])
        routes = [Route(tool=route.tool, params=route.params) for route in plan.routes if route.kind != "rag"]
        return routes if not self.is_small_talk and can_edit(routes, self.asker) else []

    @property
    def is_small_talk(self) -> bool:
        return self.saved["outcome"] == "answered" and self.saved.get("understood") == ""

    @cached_property
    def wish(self) -> wishes.Wish | None:
        """For an alert, if that is what was typed."""
        return wishes.read(self.turn.question)

    @cached_property
    def can_be_watched(self) -> bool:
        return in_chat.watched_under(self.turn, self.asker.user) is not None

    @property
    def is_verified(self) -> bool:
        return self.saved.get("planner") == "verified"

    @property
    def edit_url(self) -> str:
        return f"{reverse('chat:edit', args=[self.turn.pk])}?"

    @cached_property
    def editor(self) -> Editor | None:
        return Editor(Chosen(routes=self.routes), self.asker, self.edit_url) if self.routes else None

    @property
    def explore_url(self) -> str:
        return explore_url(Chosen(routes=self.routes))

    @cached_property
    def other_plans(self) -> list[Plan]:
        plans = map(Plan.model_validate, self.saved.get("other_plans", ()))
        return [plan for plan in plans if can_edit(plan.routes, self.asker) and not any(map(missing_from, plan.routes))]

    @property
    def other_readings(self) -> list[tuple[int, str]]:
        """Each with its place among the other plans. Those that read alike are offered once."""
        found = {self.saved.get("understood"): -1}
        for number, plan in enumerate(self.other_plans):
            found.setdefault("; ".join(described(route, self.asker.lang) for route in plan.routes), number)
        return [(number, str(text)) for text, number in found.items() if number >= 0]

    @property
    def can_be_proposed(self) -> bool:
        return (
            self.turn.is_corrected
            and "others" in self.turn.thread[-1]
            and self.saved["outcome"] in ("answered", "no_data")
        )

    @cached_property
    def proposal(self) -> VerifiedQuestion | None:
        return VerifiedQuestion.objects.filter(turn=self.turn).first() if self.turn.is_corrected else None


def shown(request: Request, turns: Iterable[Turn]) -> dict[str, Any]:
    """The context of chat/turns.html."""
    turns = list(turns)
    replaced = {turn.replaces for turn in turns}
    return {
        "turns": [(turn, Answered.of(turn, request)) for turn in turns if turn.number not in replaced],
        "pinned": set(visible(request.user, Pin).values_list("turn_id", flat=True)),
        "max_comment_length": MAX_COMMENT_LENGTH,
    }
