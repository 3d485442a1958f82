"""Of the plans that are proposed, which one answers, and what is said where none passes the check."""

from pydantic import ValidationError

from asking import documents, examples, tables
from asking.checking import check
from asking.failing import failed_check, leans_on_the_last, unless_plainly_stated, without_a_plan
from asking.grammar.frames import Unclear
from asking.grammar.proposing import Grammar, Unread
from asking.proposals import Proposal, Trial
from asking.replies import Confidence, Parsed, Replies
from asking.tables.precedence import with_own_tables
from asking.tokens import say
from core.phrases import listed
from core.refusals import Refusal
from domains.catalog import SUBJECTS

CLOSE_EXAMPLE = 0.8  # a question this like an example's wording means what it does, whatever the grammar reads


def decide(replies: Replies) -> Parsed:
    grammar = Grammar(replies.tagged, replies.caller, replies.before)
    proposals, failure = _proposed(grammar)
    found = tables.propose(replies.tagged, replies.caller, replies.before)
    shipped, own = _checked(replies, proposals), _checked(replies, found.proposals)
    trials, failure = with_own_tables(replies, shipped, failure, own, found)
    trials = _stopped_by_a_remark(trials) or trials
    parsed = _reply(replies, trials, failure, grammar)
    parsed.tagged, parsed.trials, parsed.failure = replies.tagged, trials, failure
    return parsed


def _proposed(grammar: Grammar) -> tuple[list[Proposal], Exception | None]:
    """A close example's plan, then the grammar's, then a loose example's. With them, why the grammar has none."""
    before = grammar.before
    failure: Exception | None = None
    try:
        read = grammar.propose()
    except (Unread, Unclear, ValidationError, Refusal) as error:
        read, failure = [], error
    try:
        matched = examples.propose(grammar.tagged, grammar.caller, before)
    except (Unclear, Refusal) as error:  # it is plainly that example's question, whatever the grammar reads
        return [], error
    close = [each for each in matched if each.likeness >= CLOSE_EXAMPLE and not _yields_to(read, each, grammar)]
    if before.frames and isinstance(failure, Unclear) and grammar.alone.frame.has("that"):
        return close, failure  # a loose likeness would drop the pronoun
    return [*close, *read, *(each for each in matched if each not in close)], failure


def _stopped_by_a_remark(trials: list[Trial]) -> list[Trial]:
    """Where only a remark stops the plan that would answer, a less likely plan does not take its place."""
    first = next((trial for trial in trials if trial.passes_but_for_remarks), None)
    return [first] if first and first.faults else []


def _yields_to(read: list[Proposal], example: Proposal, grammar: Grammar) -> bool:
    """An example knows less than the grammar of what a follow-up points back at, but only it has the analyses."""
    last = grammar.before.frames
    if not (last and read) or example.follows_up:
        return False
    frames = [frame for proposal in read for frame in proposal.frames]
    is_of_an_event = any(frame.pick and frame.about.exceptions for frame in last)  # "how long was it?"
    has_the_tools = [route.tool for route in read[0].routes] == [route.tool for route in example.routes]
    edits_the_pick = read[0].follows_up and any(f.has("that") for f in frames) and (is_of_an_event or has_the_tools)
    is_an_analysis = any(frame.analysis for frame in example.frames)
    return (
        grammar.picks_a_cause or edits_the_pick or (not is_an_analysis and any(f.has("follow", "that") for f in frames))
    )


def _checked(replies: Replies, proposals: list[Proposal]) -> list[Trial]:
    return [Trial(proposal, check(replies.tagged, proposal, replies.before.routes)) for proposal in proposals]


def _reply(replies: Replies, trials: list[Trial], failure: Exception | None, grammar: Grammar) -> Parsed:
    tagged, caller, before = replies.tagged, replies.caller, replies.before
    passed = [trial.proposal for trial in trials if not trial.faults]
    if documents.is_a_title(tagged, caller):
        parsed = replies.from_documents([])
    elif documents.asks_who_is_responsible(tagged) and not any(p.by != "grammar" for p in passed[:1]):
        parsed = replies.from_documents([], replies.plain("declined", say(tagged.lang, "who_not_recorded")))
    elif passed and before.was_unanswered and leans_on_the_last(passed[0], grammar.alone):
        parsed = replies.asked_back(say(tagged.lang, "follows_a_failure"), [])
    elif passed:
        parsed = _answer(replies, passed)
    elif failure and not any(fault.rule == "topic" for trial in trials for fault in trial.faults):
        parsed = without_a_plan(replies, failure, grammar.alone)
        if isinstance(failure, Unread | Refusal):
            parsed = unless_plainly_stated(replies, parsed, grammar.alone)
    else:
        best = min(trials, key=lambda trial: len(trial.faults))
        parsed = failed_check(replies, best)
        if not best.proposal.follows_up and all(fault.rule != "period" for fault in best.faults):
            parsed = unless_plainly_stated(replies, parsed, grammar.alone)
    return parsed


def _answer(replies: Replies, passed: list[Proposal]) -> Parsed:
    """The first plan answers. Those about other records are named, and offered."""
    parsed = replies.planned(passed[0])
    others = [name for name in dict.fromkeys(each.subject for each in passed[1:]) if name and name != passed[0].subject]
    if others and passed[0].by == "grammar":
        labels = [SUBJECTS[name].label(replies.lang) for name in others]
        parsed.notes.append(say(replies.lang, "could_mean", subjects=listed(labels, replies.lang, "or")))
        parsed.suggestions = [f"{label}: {replies.tagged.text}" for label in labels]
        parsed.unsure, parsed.confidence = True, Confidence.ONE_OF_SEVERAL
    elif passed[0].by == "example" and passed[0].likeness < CLOSE_EXAMPLE:
        parsed.confidence = Confidence.ONE_OF_SEVERAL
    return parsed
