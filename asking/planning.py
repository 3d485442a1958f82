"""Who plans a question: the parser, a language model, or one after the other."""

from django.conf import settings

from asking import site
from asking.memory import Memory
from asking.model.planner import plan_with_model
from asking.replies import Confidence, Parsed
from asking.tagging.words import CLEAR
from asking.tokens import say
from asking.understanding import understand
from core import llm, metrics
from core.caller import Caller
from domains.catalog import SUBJECTS
from mcp_router.normalizer import normalize
from mcp_router.planning import Asked, Planned
from mcp_router.plans import DOCUMENTS, Plan, Route, Understanding

_CUT = {
    "en": "Only the first {limit} parts of the question were looked up.",
    "id": "Hanya {limit} bagian pertama dari pertanyaan yang dicari.",
}


def plan_question(asked: Asked, caller: Caller, usage: llm.Usage) -> Planned:
    if asked.obstacle:
        return Planned(Understanding(asked.lang or caller.lang, outcome="declined", message=asked.obstacle))
    parsed = _parsed(asked, caller)
    if parsed.is_verified:
        return Planned(parsed, "verified")
    planned = _by_model(asked, parsed, caller, usage) if _is_for_the_model(asked, parsed, caller) else Planned(parsed)
    understanding = planned.understanding
    if len(understanding.plan.routes) > settings.PLAN_MAX_ROUTES:
        understanding.notes.append(_CUT[understanding.lang].format(limit=settings.PLAN_MAX_ROUTES))
    understanding.plan = normalize(understanding.plan, asked.question)
    return planned


def _is_for_the_model(asked: Asked, parsed: Parsed, caller: Caller) -> bool:
    """All but a plan that alone passed the check, small talk, a request for a change, and what is not the asker's."""
    if not llm.is_configured() or asked.subject or parsed.tagged is None:
        return False
    if not parsed.outcome and Memory.read(parsed.memory).of_sources:  # `tagged` lacks the words that name them
        return False
    named = {tag.sense.subject for tag in parsed.tagged.tags if tag.sense.subject and tag.sense.weight >= CLEAR}
    if parsed.outcome == "declined" and named and named.isdisjoint(site.readable(caller.user)):
        return False
    return settings.PLANNER == "llm" or not _is_sure(parsed)


def _is_sure(parsed: Parsed) -> bool:
    return not parsed.outcome and parsed.confidence == Confidence.ONLY_PLAN


def _by_model(asked: Asked, parsed: Parsed, caller: Caller, usage: llm.Usage) -> Planned:
    try:
        understanding = plan_with_model(parsed.question, asked.earlier, parsed, caller, usage)
    except llm.ModelFailure as failure:
        metrics.MODEL_FALLBACKS.labels("plan").inc()
        parsed.plan.fallback = True
        return Planned(parsed, warning=str(failure))
    if understanding:
        return Planned(understanding, "model")
    if parsed.outcome or _is_sure(parsed):
        return Planned(parsed)
    # It has seen the records and the titles and found nothing, so no doubtful plan or quotation answers.
    memory = Memory(lang=parsed.lang, was_unanswered=True).stored()
    declined = Parsed(parsed.lang, outcome="declined", message=say(parsed.lang, "beyond_the_site"), memory=memory)
    return Planned(parsed.otherwise or declined, "model")


def _parsed(asked: Asked, caller: Caller) -> Parsed:
    parsed = understand(asked.question, caller, asked.memory, asked.lang, asked.day)
    if asked.subject == DOCUMENTS:
        plan = Plan(mode="rag", routes=[Route(kind="rag", query=asked.question)])
        return Parsed(parsed.lang, plan, understood=asked.question, subjects=[DOCUMENTS])
    if asked.subject and asked.subject not in parsed.subjects:
        label = SUBJECTS[asked.subject].label(parsed.lang)
        return understand(f"{label} {asked.question}", caller, {}, parsed.lang, asked.day)
    return parsed
