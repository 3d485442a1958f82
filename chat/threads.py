"""Asking a question again with the meaning that it had.

A follow-up means something only after the questions that it builds on, and their periods may be relative. So a pin and
"Ask again" keep that thread of questions, and read it afresh from its start. A corrected answer starts a thread:
its plan is kept, with the words for its periods.
"""

from datetime import date
from typing import Any, NotRequired

from django.utils.translation import gettext as _
from typing_extensions import TypedDict

from asking.chosen.answering import understanding_of
from asking.chosen.plans import Chosen
from asking.memory import Memory, remember
from asking.replies import Parsed
from asking.understanding import understand
from chat.alerts.wishes import question_in
from chat.conversations import earlier_for_a_model
from chat.models import Turn
from core.caller import Caller
from domains.query import Table
from mcp_router.executor import execute
from mcp_router.planning import Asked
from mcp_router.plans import Plan
from mcp_router.tools.queries import query_in

TURNS_TRACED = 40  # a longer thread starts from what was remembered at that point, with its dates as they were


class Step(TypedDict):
    question: str
    memory: dict[str, Any]  # what came before it, when it was first asked
    earlier: NotRequired[list[str]]  # where a model planned it, the questions that the model saw
    chosen: NotRequired[dict[str, Any]]  # where its plan was chosen by hand, that plan
    others: NotRequired[list[dict[str, Any]]]  # and the plans that it was chosen over
    is_own_wording: NotRequired[bool]  # and whether the question was typed, and stood alone


def thread_of(turn: Turn, caller: Caller) -> list[Step]:
    """The turn's question, after those that it builds on."""
    turns = turn.conversation.turns.filter(number__lte=turn.number).exclude(outcome="").order_by("-number")
    steps: list[Step] = []
    before: dict[str, Any] = {}
    for question, memory, thread in reversed(turns.values_list("question", "memory", "thread")[: TURNS_TRACED + 1]):
        steps, before = thread or [*steps, Step(question=question_in(question), memory=before)], memory
    if not turn.thread and turn.reply and turn.reply.get("planner") == "model":
        steps[-1]["earlier"] = [each["question"] for each in earlier_for_a_model(turn, caller.user)]
    return needed(steps[-TURNS_TRACED:], caller)


def needed(steps: list[Step], caller: Caller) -> list[Step]:
    """The last step, after those without which it would mean something else."""
    kept: list[Step] = []
    for step in reversed(steps):
        before = Memory.read(step["memory"])
        if kept and before.frames == Memory.read(kept[0]["memory"]).frames:
            continue  # thanks, or a question asked back: it left the one before it standing
        if "chosen" in step:
            return [step, *kept]
        parsed = understand(step["question"], caller, step["memory"])
        afresh = Memory(lang=parsed.lang).stored()
        alone = understand(parsed.question, caller, afresh)
        stands_alone = (alone.plan, alone.outcome) == (parsed.plan, parsed.outcome)
        memory = afresh if stands_alone else before.model_copy(update={"pending": None}).stored()
        kept.insert(0, {**step, "question": parsed.question, "memory": memory})
        if stands_alone:
            break
    return kept


def heading_of(thread: list[Step]) -> str:
    corrected = _("%(question)s (corrected)")
    return " › ".join(corrected % step if step.get("others") is not None else step["question"] for step in thread)


def _as_chosen(step: Step, caller: Caller, day: date | None) -> Parsed:
    chosen = Chosen.model_validate(step["chosen"])
    routes = chosen.on(caller, day).routes
    parsed = understanding_of(routes, Memory.read(step["memory"]).lang, caller)
    if routes == chosen.routes:  # or they would be of other dates
        parsed.other_plans = [Plan.model_validate(plan) for plan in step.get("others", ())]
    return parsed


def asked_again(thread: list[Step], caller: Caller, day: date | None = None) -> Asked:
    """The thread's last question, with the memory that the earlier ones leave when they are asked now."""
    *earlier, last = thread
    asked = Asked(last["question"], memory=thread[0]["memory"], day=day)
    asked.earlier = [{"question": question} for question in last.get("earlier", ())]
    asked.chosen = _as_chosen(last, caller, day) if "chosen" in last else None
    for step in earlier:
        is_chosen = "chosen" in step
        parsed = (
            _as_chosen(step, caller, day) if is_chosen else understand(step["question"], caller, asked.memory, day=day)
        )
        # Without this step, the follow-up would answer some other question.
        if parsed.outcome or not Memory.read(parsed.memory).frames:
            why = (parsed.otherwise or parsed).message
            asked.obstacle = f"{_('This follows on from a question that can no longer be answered.')} {why}".strip()
            break
        asked.memory = parsed.memory
        routes = [route for route in parsed.plan.routes if route.tool]
        for route in list(filter(query_in, routes)) or routes:
            if "columns" in (data := execute(Plan(routes=[route]), caller)[0].data or {}):
                asked.memory = remember(asked.memory, query_in(route), Table.model_validate(data))
                break
    return asked
