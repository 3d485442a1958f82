"""The pipeline as a tool."""

from typing import Any

from chat.replies import Ask, Reply
from core.caller import Caller
from mcp_router.registry import Tool


def ask(params: Ask, caller: Caller) -> dict[str, Any]:
    from chat import pipeline  # with the parser, too much to load for every command

    question = pipeline.admit(params.question, caller.user)
    return pipeline.ask(question, caller.user, session_id=params.session_id, now=params.now, lang=params.lang)


ASK = Tool(
    "ask",
    "Answer a question in English or Indonesian from the operator's records and documents, such as "
    '"Which well lost the most oil last month?". The figures in `answer` are computed, and `sources` holds their rows '
    "and passages. An `outcome` of clarify, no_data or declined means that there is no answer: pass that on, and do "
    "not guess. Send a reply's `session_id` again to ask a follow-up.",
    Ask,
    ask,
    Reply,
    plannable=False,
)
