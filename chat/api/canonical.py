"""The canonical v1.1 envelope around the orchestrator. The HTTP status is always the envelope's `code`."""

import time
import uuid
from typing import Any, Literal

from django.utils import timezone
from pydantic import BaseModel, Field
from rest_framework.request import Request
from rest_framework.response import Response

from chat.api.orchestrator import Channel, Intent, Message, SessionId, TraceId, Unprocessable, UserId, orchestrate
from core import tracing
from core.api.errors import Failure, retry_headers
from core.api.views import ApiView
from core.deadlines import TimedOut
from core.logs import milliseconds_since
from core.refusals import Refusal
from core.validation import MAX_QUESTION_LENGTH, Params, Time

RETRYABLE = (429, 502, 503, 504)
_BROKEN_SOURCES = {TimedOut.reason: 504, Failure.reason: 502}


class ModelHints(Params):
    """Echoed, and not obeyed: the site chooses the model."""

    model_hint: str | None = None
    temperature: float | None = None
    top_p: float | None = None
    extra: dict[str, Any] | None = None


class Context(Params):
    channel: Channel = "web"
    device: str | None = None
    locale: str | None = None
    tenant: str | None = None
    client_app: str | None = None
    llm: ModelHints | None = None


class Session(Params):
    session_id: SessionId
    user_id: UserId
    conversation_id: str | None = None
    turn: int = Field(0, description="In a response, the number of this turn, from 1.")
    route: str | None = None


class Content(Params):
    type: str = Field("text", description="text, or audio with its transcript.")
    text: str | None = Field(None, max_length=MAX_QUESTION_LENGTH)
    transcript: str | None = Field(None, max_length=MAX_QUESTION_LENGTH)
    audio_url: str | None = Field(None, description="Never fetched.")
    image_url: str | None = Field(None, description="Never fetched.")
    alt_text: str | None = None
    intent_override: Intent | None = None
    metadata: dict[str, Any] | None = None

    def question(self) -> str:
        if self.type not in ("text", "audio"):
            raise Refusal("request.type: must be text or audio")
        wording = [self.transcript, self.text] if self.type == "audio" else [self.text]
        if question := next((text for text in wording if text and text.strip()), ""):
            return question
        raise Refusal("request.transcript: audio needs one" if self.type == "audio" else "request.text: is empty")


class Observability(Params):
    trace_id: TraceId | None = None
    message_id: str = Field(default_factory=lambda: f"msg-{uuid.uuid4().hex}")
    span_id: str | None = None


class Envelope(Params):
    version: Literal["1.1"] = "1.1"
    timestamp: Time | None = None
    context: Context
    session: Session
    request: Content
    observability: Observability = Field(default_factory=Observability)


class Result(BaseModel):
    status: Literal["success", "error"]
    code: int
    type: Literal["text"] = "text"
    text: str | None = None
    metadata: dict[str, Any]


class Fault(BaseModel):
    type: str = "MCP_ORCHESTRATOR_ERROR"
    code: int
    message: str
    retryable: bool
    details: dict[str, Any]


class Answered(BaseModel):
    version: Literal["1.1"] = "1.1"
    timestamp: Time = Field(default_factory=timezone.now)
    context: Context
    session: Session
    observability: Observability
    response: Result
    error: Fault | None = None


class Canonical(ApiView):
    """Answer one message in the canonical envelope. A failure comes in the envelope too, with `error.retryable`."""

    params, output, invalid, tag = Envelope, Answered, Unprocessable, "questions"

    def post(self, request: Request) -> Response:
        self.started = time.perf_counter()
        sent: Envelope = self.given()
        wanted = sent.observability.trace_id or tracing.id_in(request.headers) or f"trace-{tracing.trace_id()}"
        sent.observability.trace_id = wanted
        tracing.adopt(wanted)
        message = Message(
            text=sent.request.question(),
            user_id=sent.session.user_id,
            channel=sent.context.channel,
            session_id=sent.session.session_id,
            intent_override=sent.request.intent_override,
        )
        try:
            return self._answer(sent, message)
        except Refusal as refusal:
            return self._fail(sent, refusal.status, str(refusal), refusal.reason, retry_headers(refusal))

    def _answer(self, sent: Envelope, message: Message) -> Response:
        decision, reply = orchestrate(message, self.request)
        sent.session.turn, sent.session.route = decision.turn, decision.route
        reasons = [source.get("reason") for source in reply["sources"]]
        if reasons and all(reason in _BROKEN_SOURCES for reason in reasons):
            return self._fail(sent, _BROKEN_SOURCES[reasons[0]], decision.reply_text, reasons[0], {})
        told = decision.model_dump(include={"outcome", "intent", "intent_confidence", "citations", "suggestions"})
        metadata = {"source": "mcp_orchestrator", "duration_ms": milliseconds_since(self.started), **told}
        return _enveloped(sent, Result(status="success", code=200, text=decision.reply_text, metadata=metadata))

    def _fail(self, sent: Envelope, code: int, message: str, reason: str, headers: dict[str, str]) -> Response:
        sent.session.route = None
        metadata = {"source": "mcp_adapter", "duration_ms": milliseconds_since(self.started)}
        fault = Fault(code=code, message=message, retryable=code in RETRYABLE, details={"reason": reason})
        return _enveloped(sent, Result(status="error", code=code, metadata=metadata), fault, headers)


def _enveloped(sent: Envelope, result: Result, fault: Fault | None = None, headers: Any = None) -> Response:
    answered = Answered(
        context=sent.context, session=sent.session, observability=sent.observability, response=result, error=fault
    )
    return Response(answered.model_dump(mode="json"), result.code, headers=headers)
