"""Who plans a question: the parser, a language model, or one after the other."""

from django.conf import settings

from asking.model.planner import plan_with_model
from asking.replies import Parsed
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
    planned = _by_model(asked, parsed, caller, usage) if _is_for_the_model(asked, parsed) else Planned(parsed)
    understanding = planned.understanding
    if len(understanding.plan.routes) > settings.PLAN_MAX_ROUTES:
        understanding.notes.append(_CUT[understanding.lang].format(limit=settings.PLAN_MAX_ROUTES))
    understanding.plan = normalize(understanding.plan, asked.question)
    return planned


def _is_for_the_model(asked: Asked, parsed: Parsed) -> bool:
    """What the parser is sure must be refused or asked back, no model overrules."""
    wanted = parsed.unsure or (settings.PLANNER == "llm" and not parsed.outcome)
    return llm.is_configured() and wanted and not asked.subject


def _by_model(asked: Asked, parsed: Parsed, caller: Caller, usage: llm.Usage) -> Planned:
    try:
        understanding = plan_with_model(asked.question, asked.earlier, parsed, caller, usage)
    except llm.ModelFailure as failure:
        metrics.MODEL_FALLBACKS.labels("plan").inc()
        parsed.plan.fallback = True
        return Planned(parsed, warning=str(failure))
    return Planned(understanding, "model") if understanding else Planned(parsed)


def _parsed(asked: Asked, caller: Caller) -> Parsed:
    parsed = understand(asked.question, caller, asked.memory, asked.lang, asked.day)
    if asked.subject == DOCUMENTS:
        plan = Plan(mode="rag", routes=[Route(kind="rag", query=asked.question)])
        return Parsed(parsed.lang, plan, understood=asked.question, subjects=[DOCUMENTS])
    if asked.subject and asked.subject not in parsed.subjects:
        label = SUBJECTS[asked.subject].label(parsed.lang)
        return understand(f"{label} {asked.question}", caller, {}, parsed.lang, asked.day)
    return parsed
