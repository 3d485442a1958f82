"""Whether a question that an own table can read is for that table, or for the shipped records."""

from asking import site
from asking.grammar.frames import Unclear
from asking.grammar.proposing import Unread
from asking.proposals import Proposal, Trial
from asking.replies import Replies
from asking.tables.proposing import Found
from asking.tables.spans import without_its_span
from asking.tagging.words import STRONG
from domains.catalog import SUBJECTS, Kind, Subject

_ELLIPTICAL = 6  # tokens

Outcome = tuple[list[Trial], Exception | None]  # the plans in their order, and why there may be none


def with_own_tables(
    replies: Replies, trials: list[Trial], failure: Exception | None, own: list[Trial], found: Found
) -> Outcome:
    if _moves_a_span(replies):  # the grammar would add the period to the one before
        trials, failure = (
            [trial for trial in trials if not trial.proposal.follows_up],
            failure or Unclear("cannot_combine"),
        )
    trials, failure = _in_order(replies, trials, failure, own, found)
    if trials and all(_strays_to_an_own_column(replies, trial.proposal) for trial in trials):
        return [], Unclear("follows_records")
    return trials, failure


def _moves_a_span(replies: Replies) -> bool:
    has_a_period = any(tag.sense.kind == "period" for tag in replies.tagged.tags)
    return has_a_period and any(
        frame.about.is_own and without_its_span(frame) != frame for frame in replies.before.frames
    )


def _in_order(
    replies: Replies, trials: list[Trial], failure: Exception | None, own: list[Trial], found: Found
) -> Outcome:
    """An own table's plan comes first, but takes no question from shipped records unless it is named."""

    def is_shipped(subject: Subject) -> bool:
        return not subject.is_own and site.has_rows(replies.caller.user, subject)

    follows_up = any(each.proposal.follows_up for each in own)
    first = next((each.proposal for each in trials if each.passes_but_for_remarks), None)
    is_of_shipped = first and any(is_shipped(frame.about) for frame in first.frames)
    if first and not found.is_named and (is_of_shipped or (first.follows_up and not follows_up)):
        return (trials if first.follows_up else [*trials, *own]), failure
    if not (found.is_named or follows_up) and any(map(is_shipped, _stopped(replies, trials, failure, own))):
        return trials, failure
    return ([], found.doubt) if found.doubt else ([*own, *trials], failure)


def _stopped(replies: Replies, trials: list[Trial], failure: Exception | None, own: list[Trial]) -> list[Subject]:
    """What was stopped about incidents is not asked of a table that refers to them, or that shares a word."""
    nouns = {tag.sense.subject for tag in replies.tagged.tags if tag.sense.kind == "hint"}
    read = [frame.about for trial in trials if trial.faults for frame in trial.proposal.frames]
    if not own or any(trial.proposal.subject in nouns for trial in own):
        return [subject for subject in read if subject.name in nouns]
    unread = [failure.reading] if isinstance(failure, Unread) else []
    return [*read, *(each.subject for each in unread if each.subject.name in nouns and each.evidence >= STRONG)]


def _strays_to_an_own_column(replies: Replies, proposal: Proposal) -> bool:
    """After a question on orders, "which department?" is about those, though only an own table has departments."""
    last, subject = replies.before.frames[-1:], SUBJECTS.get(proposal.subject)
    if not (last and subject) or subject is last[0].about or len(replies.tagged.tokens) > _ELLIPTICAL:
        return False
    senses = [tag.sense for tag in replies.tagged.tags if tag.sense.subject == subject.name]
    fields = [subject.by_name.get(sense.field) for sense in senses]
    return bool(fields) and all(field and field.own and field.kind in (Kind.CATEGORY, Kind.NAME) for field in fields)
