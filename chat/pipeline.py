"""The one way from a question to its answer. The chat page, the APIs, MCP and `ask` only adapt its events."""

import time
from collections.abc import Generator
from dataclasses import asdict, replace
from datetime import datetime
from typing import Any, NamedTuple

from django.utils import timezone
from django.utils.translation import gettext as _

from asking.composing import Composed, compose
from chat.alerts.in_chat import with_wish
from chat.conversations import abandon_turn, begin_turn, earlier_for_a_model, finish_turn, memory_before
from chat.models import Turn
from chat.replies import Reply
from chat.threads import asked_again
from core import audit, generations, llm, metrics, rates, tracing
from core.api.errors import as_refusal
from core.caller import Caller
from core.formats import Lang
from core.logs import log_event, milliseconds_since
from core.models import User
from core.refusals import Forbidden, Refusal
from core.steady import steady
from core.validation import MAX_QUESTION_LENGTH
from core.version import VERSION
from mcp_router.executor import execute
from mcp_router.llm import writer
from mcp_router.llm.claims import CITATION, sentences
from mcp_router.planning import Asked, Planned, plan_question
from mcp_router.plans import Source
from mcp_router.registry import tools_for


class Event(NamedTuple):
    name: str
    data: Any


Events = Generator[Event, None, None]


def admit(question: str, user: User) -> str:
    """Return the question, trimmed, or raise the Refusal that says why it cannot be asked."""
    question = question.strip()
    if not question:
        raise Refusal(_("Type a question."))
    if len(question) > MAX_QUESTION_LENGTH:
        raise Refusal(_("A question may have %(limit)d characters at most.") % {"limit": MAX_QUESTION_LENGTH})
    rates.count_question(user)
    return question


def events(turn: Turn, caller: Caller, lang: Lang | None = None) -> Events:
    """Answer a turn and save it. The last event is `done` or `error`. Closing the generator stops the work."""
    try:
        yield from _Answer(asked_in(turn, caller, lang), caller, turn).events(is_streamed=True)
    except Exception as error:
        yield Event("error", {"message": str(as_refusal(error))})


def ask(
    question: str,
    user: User,
    *,
    session_id: str = "",
    now: datetime | None = None,
    lang: Lang | None = None,
    subject: str = "",
    explain: bool = False,
) -> dict[str, Any]:
    """Return the whole reply to a conversation's next question."""
    with tracing.traced(), steady():
        generations.catch_up()  # a batch of questions may outlast a change
        turn, caller = begin_turn(user, question, session_id), Caller(user, now or timezone.now())
        return _last_reply(_Answer(asked_in(turn, caller, lang, subject), caller, turn), explain)


def reply_to(asked: Asked, caller: Caller, explain: bool = False) -> dict[str, Any]:
    """The same, outside any conversation: no turn is saved."""
    with tracing.traced(), steady():
        return _last_reply(_Answer(asked, caller), explain)


def _last_reply(answer: "_Answer", explain: bool) -> dict[str, Any]:
    *_steps, done = answer.events()
    reply = {name: value for name, value in done.data.items() if name != "final"}
    return reply | {"explanation": answer.planned.understanding.explain()} if explain and answer.planned else reply


def asked_in(turn: Turn, caller: Caller, lang: Lang | None = None, subject: str = "") -> Asked:
    """The turn's question, with what came before it."""
    if turn.thread:
        return with_wish(asked_again(turn.thread, caller), turn, caller.user)
    asked = Asked(turn.question, lang, subject, memory_before(turn, caller.user) if turn.number > 1 else {})
    if llm.is_configured():
        asked.earlier = earlier_for_a_model(turn, caller.user)
    return with_wish(asked, turn, caller.user)


class _Answer:
    def __init__(self, asked: Asked, caller: Caller, turn: Turn | None = None) -> None:
        self.asked, self.caller, self.turn = asked, caller, turn
        self.started = time.perf_counter()
        self.usage = llm.Usage()
        self.warnings: list[str] = []
        self.has_text = False
        self.planned: Planned | None = None

    def events(self, is_streamed: bool = False) -> Events:
        outcome: str = Turn.State.FAILED.value
        sources: list[Source] = []
        try:
            yield Event("server_info", {"build": VERSION, "time": timezone.now().isoformat(timespec="seconds")})
            with steady():
                planned = self.planned = plan_question(self.asked, self.caller, self.usage)
            planned.understanding.notes += self.asked.notes
            self.caller = replace(self.caller, lang=planned.understanding.lang)
            self.warnings += filter(None, [planned.warning])
            yield from self._announce(planned) if is_streamed else ()
            yield Event("phase", "exec_start")
            sources = [] if planned.understanding.outcome else execute(planned.understanding.plan, self.caller)
            self.usage.include(each.data["usage"] for each in sources if each.route.kind == "rag" and each.data)
            yield Event("sources", list(map(_as_sent, sources)))
            yield Event("phase", "exec_done")
            composed = compose(planned.understanding, sources, self.caller)
            yield Event("phase", "llm_start")
            text = yield from self._phrase(composed, planned, sources)
            reply = self._reply(planned, sources, composed, text)
            if self.turn:
                finish_turn(self.turn, reply, composed.memory)
            outcome = composed.outcome
        except GeneratorExit:
            outcome = Turn.State.STOPPED.value
            raise
        finally:
            self._record(outcome, self.planned, sources)
        yield Event("done", {"final": text, **reply})

    def _announce(self, planned: Planned) -> Events:
        names = list(tools_for(self.caller.user))
        yield Event("meta", {"lang": self.caller.lang})
        yield Event("phase", "plan_start")
        yield Event("planner_info", {"planner": planned.by})
        yield Event("planner_tools", {"count": len(names), "names": names})
        if planned.warning:
            yield Event("warn", {"message": planned.warning})
        plan = planned.understanding.plan.model_dump(mode="json", exclude_none=True)
        yield Event("plan", plan | {"understood": planned.understanding.understood})

    def _phrase(self, composed: Composed, planned: Planned, sources: list[Source]) -> Generator[Event, None, str]:
        """Stream the model's prose where there is a plain result to phrase, else the template's. Return the text."""
        is_whole = composed.outcome == "answered" and sources and not any(source.error for source in sources)
        is_small_talk = not planned.understanding.understood
        fits_the_question = planned.by != "user"  # an edited plan may answer something else than the words asked
        if llm.is_configured() and is_whole and fits_the_question and not is_small_talk and not self.warnings:
            text, results = "", [source.data for source in sources]
            try:
                for sentence in writer.write(self.asked.question, composed.text, results, self.caller.lang, self.usage):
                    text += sentence
                    yield self._delta(sentence)
            except llm.ModelFailure as failure:
                metrics.MODEL_FALLBACKS.labels("write").inc()
                yield self._warn(str(failure), restart=bool(text))
            else:
                for note in _notes(planned, sources):
                    if note not in text:
                        text += f" {note}"
                        yield self._delta(f" {note}")
                return text
        for sentence in sentences([composed.text]):
            yield self._delta(sentence)
        return composed.text

    def _delta(self, text: str) -> Event:
        if not self.has_text:
            self.has_text = True
            metrics.FIRST_TEXT.observe(time.perf_counter() - self.started)
        return Event("delta", {"delta": text})

    def _warn(self, message: str, restart: bool = False) -> Event:
        self.warnings.append(message)
        return Event("warn", {"message": message} | ({"restart": True} if restart else {}))

    def _reply(self, planned: Planned, sources: list[Source], composed: Composed, text: str) -> dict[str, Any]:
        understanding = planned.understanding
        cited = composed.citations if text == composed.text else list(dict.fromkeys(CITATION.findall(text)))
        reply = Reply(
            outcome=composed.outcome,
            lang=understanding.lang,
            answer=text,
            understood=understanding.understood,
            plan=understanding.plan.model_dump(mode="json", exclude_none=True),
            other_plans=[plan.model_dump(mode="json", exclude_none=True) for plan in understanding.other_plans],
            sources=list(map(_as_sent, sources)),
            citations=cited,
            suggestions=composed.suggestions,
            subjects=understanding.subjects,
            confidence=understanding.confidence,
            planner=planned.by,
            warnings=self.warnings,
            usage=asdict(self.usage),
            session_id=self.turn.conversation.session_id if self.turn else "",
            turn=self.turn.number if self.turn else 1,
            trace_id=tracing.trace_id(),
            duration_ms=milliseconds_since(self.started),
        )
        return dict(reply)

    def _record(self, outcome: str, planned: Planned | None, sources: list[Source]) -> None:
        by = planned.by if planned else "parser"
        tools = [route.tool for route in planned.understanding.plan.routes] if planned else []
        metrics.QUESTIONS.labels(outcome, by).inc()
        log_event(
            "question",
            question=self.asked.question,
            user=self.caller.user.username,
            session_id=self.turn and self.turn.conversation.session_id,
            turn=self.turn and self.turn.number,
            outcome=outcome,
            decision_by=by,
            tools=tools,
            duration_ms=milliseconds_since(self.started),
        )
        detail = {"outcome": outcome, "tools": tools} | (asdict(self.usage) if llm.is_configured() else {})
        audit.record(
            self.caller.user, audit.Action.QUESTION, self.asked.question, _ended(outcome, planned, sources), **detail
        )
        if self.turn and outcome in (Turn.State.FAILED, Turn.State.STOPPED):
            abandon_turn(self.turn, Turn.State(outcome))


def _ended(outcome: str, planned: Planned | None, sources: list[Source]) -> audit.Outcome:
    """A question that is declined or asked back was still done. It is refused where rights were lacking."""
    if (planned and planned.understanding.is_forbidden) or any(source.reason == Forbidden.reason for source in sources):
        return audit.Outcome.REFUSED
    has_failed = outcome == Turn.State.FAILED or any(source.status >= 500 for source in sources)
    return audit.Outcome.FAILED if has_failed else audit.Outcome.DONE


def _as_sent(source: Source) -> dict[str, Any]:
    route = source.route.model_dump(mode="json", exclude_none=True)
    if source.error:
        return {"route": route, "error": source.error, "reason": source.reason}
    return {"route": route, "data": source.data}


def _notes(planned: Planned, sources: list[Source]) -> list[str]:
    """The caveats that change what a figure means. They are not left to a model."""
    of_sources = (source.data.get("notes", ()) for source in sources if isinstance(source.data, dict))
    return [*planned.understanding.notes, *(note for notes in of_sources for note in notes)]
