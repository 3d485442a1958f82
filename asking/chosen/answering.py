"""A chosen plan as the understanding of a question."""

from contextlib import suppress

from asking import site
from asking.chosen.parameters import field_selected_by, label_of, periods_in, selections_in, subjects_in
from asking.grammar.lowering.chosen import frame_of
from asking.memory import Memory
from asking.replies import Parsed
from asking.tokens import VOCABULARY
from core.caller import Caller
from core.formats import Lang
from core.phrases import Phrases, listed
from core.refusals import Refusal
from domains.phrases import say as say_of_records
from domains.query import Period
from domains.query.describe import period_text, understood
from mcp_router.plans import Plan, Route
from mcp_router.registry import tools
from mcp_router.tools.queries import query_in

say = Phrases(VOCABULARY / "chosen.toml")


def understanding_of(routes: list[Route], lang: Lang, caller: Caller) -> Parsed:
    """A plan may be old, or another user's: what it names may be gone, or closed to this caller."""
    closed = [subject for subject in subjects_in(routes) if not site.may_read(caller.user, subject)]
    if closed:
        parsed = _stopped(lang, say_of_records(lang, "forbidden", subject=closed[0].label(lang)))
        parsed.is_forbidden = True
        return parsed
    if lacking := [_label(route, name, lang) for route in routes for name in missing_from(route)]:
        parsed = _stopped(lang, say(lang, "choose", parts=listed(lacking, lang)))
        parsed.outcome = "clarify"
        return parsed
    if not all(map(is_valid, routes)):
        return _stopped(lang, say(lang, "outdated"))
    frames = list(filter(None, map(frame_of, routes)))
    return Parsed(
        lang,
        Plan(routes=routes),
        understood="; ".join(described(route, lang) for route in routes),
        subjects=list(dict.fromkeys(frame.subject for frame in frames)),
        memory=Memory(lang=lang, frames=frames, routes=routes).stored(),
    )


def missing_from(route: Route) -> list[str]:
    """The parameters without which its tool cannot run."""
    declared = tool.params.model_fields if (tool := tools().get(route.tool or "")) else {}
    return [name for name, field in declared.items() if field.is_required() and not route.params.get(name)]


def is_valid(route: Route) -> bool:
    with suppress(Refusal, KeyError):
        tools()[route.tool or ""].validate(route.params)
        return True
    return False


def described(route: Route, lang: Lang) -> str:
    if query := query_in(route):
        return understood(query, lang)
    names = (str(value) for each in selections_in([route]) for value in each.values if isinstance(value, str))
    periods = (period_text(Period.model_validate(node), lang) for node, _subject in periods_in([route]))
    return " · ".join([label_of(route.tool or "", lang), *names, *periods])


def _label(route: Route, parameter: str, lang: Lang) -> str:
    if selected := field_selected_by(route.tool, parameter):
        return selected[0].label(lang, selected[1].name)
    return say_of_records(lang, "period") if parameter == "period" else parameter.replace("_", " ")


def _stopped(lang: Lang, message: str) -> Parsed:
    return Parsed(lang, outcome="declined", message=message, memory=Memory(lang=lang, was_unanswered=True).stored())
