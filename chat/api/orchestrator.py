"""For bots and messaging channels: text in, text out, with a conversation for each of their users."""

import logging
import time
from typing import Annotated, Any, Literal, cast

from pydantic import AfterValidator, BaseModel, Field
from rest_framework.request import Request
from rest_framework.response import Response

from chat import pipeline
from core.api.errors import as_refusal
from core.api.views import ApiView
from core.formats import Lang
from core.logs import log_event, milliseconds_since
from core.models import User
from core.refusals import Refusal
from core.signin import bots
from core.validation import Params, Question
from domains.catalog import SUBJECTS
from mcp_router.plans import DOCUMENTS, Outcome

NO_INTENT = "unknown"
NO_ROUTE = "fallback"


class Unprocessable(Refusal):
    status = 422


def _known_intent(intent: str) -> str:
    if intent not in (*SUBJECTS, DOCUMENTS):
        raise ValueError(f"must be one of {', '.join(SUBJECTS)} or {DOCUMENTS}")
    return intent


Intent = Annotated[str, AfterValidator(_known_intent)]
# Together these fit a conversation's session id.
UserId = Annotated[
    str, Field(max_length=80, description="The bot's user. One who is linked to an account asks with its rights.")
]
Channel = Annotated[str, Field(max_length=24)]
SessionId = Annotated[str, Field(max_length=105)]
TraceId = Annotated[str, Field(max_length=128)]


class Message(Params):
    text: Question
    user_id: UserId
    channel: Channel = "web"
    session_id: SessionId | None = Field(None, description="By default <user_id>:<channel>.")
    trace_id: TraceId | None = None
    intent_override: Intent | None = Field(None, description="The subject to read the text as, or documents.")
    lang: Lang | None = None


class Decision(BaseModel):
    decision: Literal["reply"] = "reply"
    reply_text: str
    outcome: Outcome
    session_id: str
    turn: int
    route: str = Field(description=f"The first tool that ran, or {NO_ROUTE}.")
    intent: str = Field(description=f"A subject, {DOCUMENTS} or {NO_INTENT}.")
    intent_confidence: float = Field(description="1 where every word was accounted for, 0 with no intent.")
    citations: list[str]
    suggestions: list[str]
    trace_id: str


def orchestrate(message: Message, request: Request) -> tuple[Decision, dict[str, Any]]:
    """Return the decision, and the pipeline's reply behind it."""
    started = time.perf_counter()
    session_id = message.session_id or f"{message.user_id}:{message.channel}"
    # Two of a bot's users who send the same session id must not share a conversation.
    conversation = f"{message.user_id}:{session_id.removeprefix(f'{message.user_id}:')}"

    def log(event_type: str, io: str, level: int = logging.INFO, **fields: Any) -> None:
        common = {"service_type": "orchestrator", "sync_mode": "sync", "user": message.user_id}
        fields |= {"session_id": session_id, "channel": message.channel, **common}
        log_event(f"orchestrator.{event_type}", level, event_type=event_type, io=io, **fields)

    log("input", "in", text=message.text)
    try:
        user = bots.asker(cast(User, request.user), cast(str | None, request.auth), message.channel, message.user_id)
        question, subject = pipeline.admit(message.text, user), message.intent_override or ""
        reply = pipeline.ask(question, user, session_id=conversation, lang=message.lang, subject=subject)
    except Exception as error:
        refusal = as_refusal(error)
        log("error", "out", logging.WARNING, reason=refusal.reason, latency_ms=milliseconds_since(started))
        raise refusal from None
    # Whatever fits no subject goes to the documents, so that is an intent only if they answer.
    intents = [name for name in reply["subjects"] if name != DOCUMENTS or reply["citations"]]
    decision = Decision(
        reply_text=reply["answer"],
        session_id=session_id,
        route=next((source["route"].get("tool") for source in reply["sources"]), NO_ROUTE),
        intent=next(iter(intents), NO_INTENT),
        intent_confidence=round(reply["confidence"], 2) if intents else 0,
        trace_id=message.trace_id or reply["trace_id"],
        **{name: reply[name] for name in ("outcome", "turn", "citations", "suggestions")},
    )
    logged = decision.model_dump(include={"outcome", "turn", "route", "intent", "intent_confidence"})
    log("output", "out", **logged, latency_ms=milliseconds_since(started))
    return decision, reply


class Orchestrate(ApiView):
    """Answer one message of a conversation."""

    params, output, invalid, tag = Message, Decision, Unprocessable, "questions"

    def post(self, request: Request) -> Response:
        decision, _ = orchestrate(self.given(), request)
        return Response(decision.model_dump())


class Health(ApiView):
    """Says that the process answers."""

    authentication_classes = permission_classes = ()
    output, tag = dict[str, str], "operations"

    def get(self, request: Request) -> Response:
        return Response({"status": "ok", "service": "sumur"})
