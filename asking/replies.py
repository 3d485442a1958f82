"""The shapes that an understanding takes: a plan, a question back, a refusal, or a search of the documents."""

from dataclasses import dataclass, field

from asking import documents, site
from asking.explain import explain
from asking.grammar.frames import Frame, Unclear
from asking.memory import Memory, Pending
from asking.proposals import Proposal, Trial
from asking.quoting import BEYOND_DOUBT, Demands
from asking.tagging import Tagged
from asking.tokens import say
from core.caller import Caller
from core.phrases import listed, sentence
from domains.catalog import Kind, Role
from domains.query.describe import period_text, understood
from mcp_router.plans import DOCUMENTS, Outcome, Plan, Route, Understanding
from mcp_router.tools.queries import query_in

MAX_CHOICES = 10
_HOLDS_TODAY = (Role.UNFINISHED, Role.OVERDUE, Role.TIME_OVERDUE)  # no document says which rows these are
_BEYOND_THE_PARSER = ("not_understood", "cannot_combine", "bad_date")


class Confidence:
    ONLY_PLAN = 1.0  # one plan passed the check, or all that did are about the same records
    ONE_OF_SEVERAL = 0.8  # others passed too, or it is a model's or a loosely matching example's
    QUOTATION = 0.5
    NONE_PASSED = 0.3


@dataclass
class Parsed(Understanding):
    question: str = ""  # in whole, where the message only picked a name for it
    otherwise: Understanding | None = None  # the reply if the documents turn out not to say
    demands: Demands = field(default_factory=Demands)  # on a passage that stands in for the records
    is_backed_by_documents: bool = False  # the last route answers only if the tables cannot
    yields_to_documents: bool = False  # the last route answers alone if it can
    tagged: Tagged | None = None
    trials: list[Trial] = field(default_factory=list)
    failure: Exception | None = None  # why the grammar had no plan

    def explain(self) -> list[str]:
        return explain(self)


def _names_in(frames: list[Frame]) -> list[str]:
    names: list[str] = []
    for frame in frames:
        named = [f for f in frame.filters if frame.about.by_name[f.field].kind in (Kind.NAME, Kind.ID)]
        names += frame.wells or [str(value) for f in named for value in f.values]
    return names


class Replies:
    def __init__(self, tagged: Tagged, caller: Caller, before: Memory) -> None:
        self.tagged, self.caller, self.before, self.lang = tagged, caller, before, tagged.lang

    def plain(self, outcome: Outcome | None, message: str, pending: Pending | None = None) -> Parsed:
        """It leaves the last question standing for a follow-up, unless this one is declined and so takes its place."""
        kept = Memory() if outcome == "declined" else self.before
        was_unanswered = outcome in ("clarify", "declined") or self.before.was_unanswered
        memory = kept.model_copy(update={"lang": self.lang, "pending": pending, "was_unanswered": was_unanswered})
        return Parsed(self.lang, outcome=outcome, message=message, memory=memory.stored())

    def social(self, cue: str) -> Parsed:
        if cue == "thanks":
            return self.plain("answered", say(self.lang, "welcome"))
        parsed = self.plain(None, say(self.lang, "hello") if cue == "greeting" else "")
        parsed.plan = Plan(routes=[Route(tool="data_coverage")])
        return parsed

    def clarify(self, doubt: Unclear, so_far: list[Frame]) -> Parsed:
        choices, pending = list(doubt.choices[:MAX_CHOICES]), None
        values = {"choices": listed(choices, self.lang, "or"), **doubt.values}
        message = say(self.lang, doubt.key, **values)
        if doubt.key == "unknown_name" or (choices and doubt.key == "not_understood"):
            message += " " + sentence(say(self.lang, "did_you_mean" if choices else "which_name", **values))
        if len(doubt.choices) > len(choices):
            message += " " + say(self.lang, "more_choices", shown=len(choices), n=len(doubt.choices))
        if doubt.span:
            text, first, last = (
                self.tagged.text,
                self.tagged.tokens[doubt.span[0]],
                self.tagged.tokens[doubt.span[1] - 1],
            )
            pending = Pending(before=text[: first.start], after=text[last.end :], choices=choices)
        parsed = self.plain("clarify", message, pending)
        parsed.suggestions = [pending.before + choice + pending.after for choice in choices] if pending else []
        parsed.unsure, parsed.confidence = doubt.key in _BEYOND_THE_PARSER, Confidence.NONE_PASSED
        parsed.names = _names_in(so_far)
        return parsed

    def asked_back(self, message: str, so_far: list[Frame]) -> Parsed:
        parsed = self.plain("clarify", message)
        parsed.unsure, parsed.confidence = True, Confidence.NONE_PASSED
        parsed.names = _names_in(so_far)
        return parsed

    def from_documents(self, so_far: list[Frame], otherwise: Understanding | None = None) -> Parsed:
        question = documents.with_its_topic(self.tagged, self.before.asked_of_documents)
        periods = [period for frame in so_far for period in frame.periods]
        return Parsed(
            self.lang,
            Plan(mode="rag", routes=[documents.route(question)]),
            understood=so_far[0].about.label(self.lang) if otherwise and so_far else say(self.lang, "documents"),
            unsure=True,
            confidence=Confidence.QUOTATION,
            subjects=[DOCUMENTS],
            memory=Memory(lang=self.lang, asked_of_documents=question, was_unanswered=True).stored(),
            otherwise=otherwise,
            demands=Demands(
                periods=periods * bool(otherwise),
                names=_names_in(so_far),
                is_of_a_fact=documents.asks_what_is_held(self.tagged),
            ),
            names=_names_in(so_far),
        )

    def planned(self, proposal: Proposal) -> Parsed:
        frames, routes = proposal.frames, list(proposal.routes)
        if (routes and all(route.kind == "rag" for route in routes)) or any(map(documents.only_says_where, routes)):
            return self.from_documents([])
        of_records = [route for route in routes if route.kind != "rag"]
        parsed = Parsed(
            self.lang,
            Plan(mode="mcp" if routes == of_records else "hybrid", routes=routes),
            understood=self._described(frames, of_records),
            notes=list(proposal.notes),
            subjects=list(dict.fromkeys(frame.subject for frame in frames)),
            memory=Memory(lang=self.lang, frames=frames, routes=of_records).stored(),
            names=_names_in(frames),
        )
        if proposal.verdict is not None:
            parsed.message = say(self.lang, "yes" if proposal.verdict else "no")
        if frames and site.has_documents(self.caller.user):
            is_a_total = any(f.has("amount", "count") and f.periods for f in frames)  # which needs the very figure
            if documents.are_all_there_is(self.caller) and not is_a_total:
                return self.from_documents(frames, self.plain("no_data", say(self.lang, "only_documents")))
            if len(frames) == 1:
                self._add_documents(parsed, frames[0])
        return parsed

    def _add_documents(self, parsed: Parsed, frame: Frame) -> None:
        routes = parsed.plan.routes
        query = query_in(routes[0]) if len(routes) == 1 else None
        is_of_the_next = any(tag.sense.kind == "upcoming" for tag in self.tagged.tags)  # which a passage cannot know
        is_of_today = not frame.periods and any(frame.about.role_of(f.field) in _HOLDS_TODAY for f in frame.filters)
        may_be_stated = not (is_of_the_next or is_of_today or site.is_out_of_sight(self.caller.user, frame.about))
        parsed.is_backed_by_documents = bool(query and may_be_stated and site.lacks(query, self.caller))
        if parsed.is_backed_by_documents:
            words = tuple(word for name in frame.measures for word in frame.about.words_for(name))
            parsed.demands = Demands(words, periods=frame.periods, names_the_period=True, names=parsed.names)
        elif query and not frame.periods and documents.asks_what_ought_to_be(self.tagged):
            parsed.yields_to_documents, parsed.demands = True, Demands(least_chance=BEYOND_DOUBT)
        text, is_searched = self.tagged.text, parsed.is_backed_by_documents or parsed.yields_to_documents
        if route := documents.route(text) if is_searched else documents.related_route(text, frame):
            routes.append(route)
            parsed.plan.mode = "hybrid"

    def _described(self, frames: list[Frame], routes: list[Route]) -> str:
        queries = [understood(query, self.lang) for query in map(query_in, routes) if query]
        analyses = [route for route in routes if not query_in(route)]
        told = [self._analysis(frame, analyses) for frame in frames[:1] if analyses]
        told = told or [say(self.lang, f"tool_{route.tool}") for route in analyses[:1]]
        return "; ".join([*told, *queries]) or say(self.lang, "documents")

    def _analysis(self, frame: Frame, routes: list[Route]) -> str:
        rates = [rate.upper() for rate in ("trir", "ltif") if frame.has(rate)]
        measures = ", ".join([*rates, *(frame.about.label(self.lang, name) for name in frame.measures)])
        names = [value for f in frame.filters if f.op == "in" for value in f.values if isinstance(value, str)]
        periods = [period_text(period, self.lang) for period in frame.periods]
        return " · ".join(filter(None, [say(self.lang, f"tool_{routes[0].tool}"), measures, *names, *periods]))
