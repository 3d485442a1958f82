"""From a question to its plan, or to the reply that says why there is none."""

from datetime import date
from functools import partial
from typing import Any

from asking import carrying, choices, examples, smalltalk
from asking.deciding import decide
from asking.hiding import unless_hidden
from asking.memory import Memory
from asking.production_days import align_days, on_the_production_day
from asking.replies import Parsed, Replies
from asking.sources.planning import SourcePlanner
from asking.tagging import Tagged, tag
from asking.tagging.tags import tokens_of
from asking.tokens import say
from asking.verified.matching import verified
from asking.writing_out import written_out
from core.caller import Caller
from core.formats import Lang
from mcp_router.plans import DOCUMENTS, Plan, Route

MAX_WORDS = 200  # beside names and record numbers; a longer message is pasted text, and goes to the documents
MOST_OFFERED = 3


def understand(
    question: str, caller: Caller, memory: dict[str, Any], lang: Lang | None = None, day: date | None = None
) -> Parsed:
    """`day` is the day from which periods such as "this month" are counted, if not the caller's own."""
    before = Memory.read(memory).open_to(caller.user)
    return SourcePlanner(question, caller, before, lang, partial(_planned, caller, day)).plan()


def _planned(caller: Caller, day: date | None, question: str, before: Memory, lang: Lang | None) -> Parsed:
    parsed = _read(question, caller, before, lang, day)
    if day is None and (earlier := on_the_production_day(parsed.plan.routes, caller)):
        parsed = _read(question, earlier, before, lang, day)
    align_days(parsed.plan.routes)
    return parsed


def _read(question: str, caller: Caller, before: Memory, lang: Lang | None, day: date | None) -> Parsed:
    tagged = tag(question, caller, lang, before.lang, day)
    if before.pending and (completed := choices.completed(before.pending, tagged)):
        question, tagged = completed, tag(completed, caller, lang or before.lang, day=day)
    if (whole := written_out(tagged, before)) != tagged.text:
        question, tagged = whole, tag(whole, caller, tagged.lang, day=day)
    read = _understood(tagged, caller, before)
    if longer := carrying.in_full(tagged, read.trials, before):
        carried = _understood(tag(longer, caller, tagged.lang, day=day), caller, Memory())
        read = carried if carrying.fits(carried.plan.routes) else read
    passed = [trial.proposal for trial in read.trials if not trial.faults]
    follows_up = read.tagged not in (None, tagged) or any(proposal.follows_up for proposal in passed)
    # A verified "by cause" must not take the place of that follow-up.
    parsed = verified(tagged, caller, needs_a_slot=follows_up) or read
    parsed.question, parsed.trials = question, read.trials
    parsed.other_plans = _other_plans(parsed, [proposal.routes for proposal in passed])
    return parsed


def _other_plans(parsed: Parsed, passed: list[list[Route]]) -> list[Plan]:
    taken, *others = ([route for route in routes if route.kind != "rag"] for routes in (parsed.plan.routes, *passed))
    distinct = [routes for n, routes in enumerate(others) if routes and routes not in (taken, *others[:n])]
    return [Plan(routes=routes) for routes in distinct[:MOST_OFFERED]] if taken else []


def _understood(tagged: Tagged, caller: Caller, before: Memory) -> Parsed:
    caller = Caller(caller.user, caller.now, tagged.lang)
    replies = Replies(tagged, caller, before)
    if cue := smalltalk.social_cue(tagged):
        return replies.social(cue)
    if smalltalk.asks_for_a_change(tagged, bool(before.frames)):
        return replies.plain("declined", say(tagged.lang, "read_only"))
    if not tagged.tokens:
        return replies.from_documents([])
    if _length(tagged) > MAX_WORDS:
        return replies.from_documents([], replies.plain("declined", say(tagged.lang, "too_long", n=MAX_WORDS)))
    parsed = unless_hidden(decide(replies), replies)
    stopped = parsed.otherwise or parsed
    if stopped.outcome in ("clarify", "declined") and parsed.unsure:
        stopped.suggestions = _that_pass(stopped.suggestions, tagged, caller)
    return parsed


def _that_pass(own: list[str], tagged: Tagged, caller: Caller) -> list[str]:
    """Near questions to offer: the grammar's own, and then the examples', with the asker's names and dates."""
    found: dict[str, str] = {}
    for question in [*own, *examples.near_questions(tagged, caller, 2 * MOST_OFFERED)]:
        replies = Replies(tag(question, caller, tagged.lang, day=tagged.today), caller, Memory())
        parsed = unless_hidden(decide(replies), replies)
        if not parsed.outcome and DOCUMENTS not in parsed.subjects:
            found.setdefault(parsed.plan.model_dump_json(), question)
        if len(found) == MOST_OFFERED:
            break
    return list(found.values())


def _length(tagged: Tagged) -> int:
    """In words, numbers and marks. A list of names, with its commas, counts for nothing."""
    names = [tag for tag in tagged.tags if tag.sense.kind == "value"]
    inside, ends = tokens_of(names), {tag.end for tag in names}
    return sum(i not in inside and not (token.is_mark and i in ends) for i, token in enumerate(tagged.tokens))
