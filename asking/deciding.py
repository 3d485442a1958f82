"""Of the plans that are proposed, which one answers, and what is said where none passes the check."""

from pydantic import ValidationError

from asking import documents, examples, site, tables
from asking.checking import check
from asking.failing import failed_check, unless_plainly_stated, without_a_plan
from asking.grammar import followups
from asking.grammar.clauses import ENOUGH_EVIDENCE
from asking.grammar.frames import Unclear
from asking.grammar.proposing import Grammar, Unread
from asking.grammar.reading import Reading
from asking.proposals import Proposal, Trial
from asking.replies import Confidence, Parsed, Replies
from asking.tokens import say
from core.phrases import listed
from core.refusals import Refusal
from domains.catalog import SUBJECTS, Kind
from mcp_router.tools.queries import query_in

CLOSE_EXAMPLE = 0.8  # a question this like an example's wording means what it does, whatever the grammar reads
_ELLIPTICAL = 6  # tokens


def decide(replies: Replies) -> Parsed:
    grammar = Grammar(replies.tagged, replies.caller, replies.before)
    proposals, failure = _proposed(grammar)
    trials, failure = _with_own_tables(replies, _checked(replies, proposals), failure)
    trials = _stopped_by_a_remark(trials) or trials
    if trials and all(_strays_to_an_own_column(replies, trial.proposal) for trial in trials):
        trials, failure = [], Unclear("follows_records")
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
    first = next((trial for trial in trials if all(fault.rule == "remark" for fault in trial.faults)), None)
    return [first] if first and first.faults else []


def _yields_to(read: list[Proposal], example: Proposal, grammar: Grammar) -> bool:
    """An example knows less than the grammar of what a follow-up points back at, but only it has the analyses."""
    last = grammar.before.frames
    if not (last and read):
        return False
    is_of_an_event = any(frame.pick and frame.about.exceptions for frame in last)  # "how long was it?"
    if grammar.picks_a_cause or (is_of_an_event and read[0].follows_up and _has_a_pronoun(read[0])):
        return True
    points_back = any(frame.has("follow", "that") for proposal in read for frame in proposal.frames)
    return points_back and not any(frame.analysis for frame in example.frames)


def _checked(replies: Replies, proposals: list[Proposal]) -> list[Trial]:
    return [Trial(proposal, check(replies.tagged, proposal, replies.before.routes)) for proposal in proposals]


def _reply(replies: Replies, trials: list[Trial], failure: Exception | None, grammar: Grammar) -> Parsed:
    tagged, caller, before = replies.tagged, replies.caller, replies.before
    passed = [trial.proposal for trial in trials if not trial.faults]
    if documents.is_a_title(tagged, caller):
        parsed = replies.from_documents([])
    elif documents.asks_who_is_responsible(tagged) and not any(p.by != "grammar" for p in passed[:1]):
        parsed = replies.from_documents([], replies.plain("declined", say(tagged.lang, "who_not_recorded")))
    elif passed and before.was_unanswered and _leans_on_the_last(passed[0], grammar.alone):
        parsed = replies.asked_back(say(tagged.lang, "follows_a_failure"), [])
    elif passed:
        parsed = _answer(replies, passed)
    elif failure:
        parsed = without_a_plan(replies, failure, grammar.alone)
        if isinstance(failure, Unread | Refusal):
            parsed = unless_plainly_stated(replies, parsed, grammar.alone)
    else:
        best = min(trials, key=lambda trial: len(trial.faults))
        parsed = failed_check(replies, best)
        if not best.proposal.follows_up:
            parsed = unless_plainly_stated(replies, parsed, grammar.alone)
    return parsed


def _with_own_tables(
    replies: Replies, trials: list[Trial], failure: Exception | None
) -> tuple[list[Trial], Exception | None]:
    """An own table's plan comes first, but takes no question from shipped records unless it is named."""
    found, user = tables.propose(replies.tagged, replies.caller, replies.before), replies.caller.user
    own = _checked(replies, found.proposals)
    for first in [trial.proposal for trial in trials if all(fault.rule == "remark" for fault in trial.faults)][:1]:
        is_shipped = any(not f.about.is_own and site.has_rows(user, f.about) for f in first.frames)
        is_read_alike = any(each.proposal.follows_up for each in own) and not is_shipped
        if (first.follows_up or is_shipped) and not (found.is_named or is_read_alike):
            return [*trials, *own], failure
    nouns = {tag.sense.subject for tag in replies.tagged.tags if tag.sense.kind == "hint"}
    stopped = [f.about for trial in trials if trial.faults for f in trial.proposal.frames if f.subject in nouns]
    is_its_own = found.is_named or any(each.proposal.follows_up for each in own)
    if not is_its_own and any(not subject.is_own and site.has_rows(user, subject) for subject in stopped):
        return trials, failure  # what the check stopped about incidents is not asked of a table that refers to them
    return ([], found.doubt) if found.doubt else ([*own, *trials], failure)


def _has_a_pronoun(proposal: Proposal) -> bool:
    return any(frame.has("that") for frame in proposal.frames)


def _strays_to_an_own_column(replies: Replies, proposal: Proposal) -> bool:
    """After a question on orders, "which department?" is about those, though only an own table has departments."""
    last, subject = replies.before.frames[-1:], SUBJECTS.get(_subject_of(proposal))
    if not (last and subject) or subject is last[0].about or len(replies.tagged.tokens) > _ELLIPTICAL:
        return False
    senses = [tag.sense for tag in replies.tagged.tags if tag.sense.subject == subject.name]
    fields = [subject.by_name.get(sense.field) for sense in senses]
    return bool(fields) and all(field and field.own and field.kind in (Kind.CATEGORY, Kind.NAME) for field in fields)


def _leans_on_the_last(proposal: Proposal, alone: Reading) -> bool:
    """After a failure, “and K-2?” or “what was the total?” would be answered about something else."""
    frame = alone.frame
    if proposal.by != "grammar":
        return False
    if frame.has("follow") and not followups.is_complete(frame) and not proposal.follows_up:
        return True
    if not (frame.periods or any(tag.sense.weight for tag in alone.tagged.tags)):
        return True  # "who took the most barrels?" names no records
    is_slight = frame.has("that", "possessed") or alone.evidence < ENOUGH_EVIDENCE
    return is_slight and not (followups.is_complete(frame) or frame.filters or frame.periods)


def _answer(replies: Replies, passed: list[Proposal]) -> Parsed:
    """The first plan answers. Those about other records are named, and offered."""
    parsed = replies.planned(passed[0])
    others = [name for name in dict.fromkeys(map(_subject_of, passed[1:])) if name and name != _subject_of(passed[0])]
    if others and passed[0].by == "grammar":
        labels = [SUBJECTS[name].label(replies.lang) for name in others]
        parsed.notes.append(say(replies.lang, "could_mean", subjects=listed(labels, replies.lang, "or")))
        parsed.suggestions = [f"{label}: {replies.tagged.text}" for label in labels]
        parsed.unsure, parsed.confidence = True, Confidence.ONE_OF_SEVERAL
    elif passed[0].by == "example" and passed[0].likeness < CLOSE_EXAMPLE:
        parsed.confidence = Confidence.ONE_OF_SEVERAL
    return parsed


def _subject_of(proposal: Proposal) -> str:
    return next((query.subject for query in map(query_in, proposal.routes) if query), "")
