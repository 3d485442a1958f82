"""The reply where no plan passes: the words at fault, or the documents where they may answer."""

from collections import defaultdict
from dataclasses import replace

from pydantic import ValidationError

from asking import documents, site
from asking.examples import NotKept
from asking.grammar import accounting, followups
from asking.grammar.binding.names import near_name
from asking.grammar.clauses import ENOUGH_EVIDENCE
from asking.grammar.frames import Unclear
from asking.grammar.proposing import Unread
from asking.grammar.reading import Reading
from asking.pointing import asks_for_some, loose_pronouns, only_points_back
from asking.proposals import Proposal, Trial
from asking.quoting import BEYOND_DOUBT
from asking.replies import Parsed, Replies
from asking.tagging import Tagged
from asking.tokens import say
from core.refusals import NotRecorded
from domains.catalog import SUBJECTS
from domains.phrases import say as say_of_records

_BARE_FOLLOW_UP = 2  # words: "already shipped?" is about the last answer
_SHORT_FOLLOW_UP = 5
_MONEY_SIGNS = ("USD", "IDR", "Rp", "$")
_LIMITS: dict[str | int, str] = {
    "compare_with": "too_many_periods",
    "group_by": "too_many_breakdowns",
    **dict.fromkeys(("measures", "show"), "too_many_measures"),
    **dict.fromkeys(("filters", "having", "share", "alternatives", "values"), "too_many_conditions"),
}


def without_a_plan(replies: Replies, error: Exception, alone: Reading) -> Parsed:
    if isinstance(error, Unread):
        return _unread(replies, error.reading, error.is_placed)
    if isinstance(error, Unclear):
        return _unless_documents_say(replies, replies.clarify(error, [alone.frame]), alone)
    if isinstance(error, ValidationError):  # the slots make no valid query
        return replies.clarify(_why_invalid(error), [alone.frame])
    declined = replies.plain("declined", str(error))
    if not isinstance(error, NotRecorded):
        return _unless_documents_say(replies, declined, alone)
    parsed = _instead_of_records(replies, alone, declined)
    if isinstance(error, NotKept) and not documents.are_all_there_is(replies.caller):
        parsed.demands.words, parsed.demands.measures = error.words, _money_asked(replies.tagged)
    return parsed


def leans_on_the_last(proposal: Proposal, alone: Reading) -> bool:
    """After a failure, “and K-2?” or “what was the total?” would be answered about something else."""
    frame = alone.frame
    if loose_pronouns(alone.tagged) and proposal.frames and not (frame.names or proposal.remarks):
        return True
    if proposal.by != "grammar":
        return False
    if frame.has("follow") and not followups.is_complete(frame) and not proposal.follows_up:
        return True
    if not (frame.periods or any(tag.sense.weight for tag in alone.tagged.tags)):
        return True  # "who took the most barrels?" names no records
    is_slight = frame.has("that", "possessed") or alone.evidence < ENOUGH_EVIDENCE
    return is_slight and not (followups.is_complete(frame) or frame.filters or frame.periods)


def _unless_documents_say(replies: Replies, stopped: Parsed, alone: Reading) -> Parsed:
    may_say = documents.may_know_better(replies.tagged, replies.caller)
    return replies.from_documents([alone.frame], stopped) if may_say else stopped


def unless_plainly_stated(replies: Replies, stopped: Parsed, alone: Reading) -> Parsed:
    """Words that the records do not know may be a document's. Only a quotation beyond doubt replaces the reply."""
    tagged, frame = replies.tagged, alone.frame
    offers_names = stopped.suggestions and not stopped.unsure
    leans_back = replies.before.frames and (
        frame.has("follow", "that") or only_points_back(tagged) or _is_of_the_last_rows(tagged)
    )
    asks_for_rows = frame.which or frame.has("count", "list", "exists", "current", "latest", "upcoming")
    is_of_records = alone.evidence >= ENOUGH_EVIDENCE or bool(frame.names)
    is_passing = (
        documents.asks_how_things_stand(tagged) if asks_for_rows else is_of_records and documents.asks_of_now(tagged)
    )
    # What a document gives of a total to date is some earlier part of it.
    is_a_running_total = is_of_records and frame.has("all_time") and frame.has("amount", "count")
    is_a_tally = is_of_records and frame.has("count") and frame.has("noun") and not (frame.periods or alone.leftovers)
    is_of_now = (is_passing or is_a_running_total or is_a_tally) and not documents.are_meant(tagged)
    if not stopped.outcome or stopped.is_forbidden or not site.has_documents(replies.caller.user):
        return stopped
    if documents.are_all_there_is(replies.caller):
        return replies.from_documents([], stopped)
    if offers_names or leans_back or is_of_now:
        return stopped
    parsed = replies.from_documents([frame], stopped)
    parsed.demands = replace(parsed.demands, periods=frame.periods, names_the_period=True, least_chance=BEYOND_DOUBT)
    return parsed if documents.are_meant(tagged) else _only_of_that_record(replies, parsed, alone)


def _only_of_that_record(replies: Replies, parsed: Parsed, reading: Reading) -> Parsed:
    """Of an order that is not known, a passage on orders in general says nothing."""
    if number := accounting.unknown_number(reading):
        parsed.demands.words = (number.values["text"],)
        parsed.otherwise = parsed.otherwise or replies.clarify(number, [reading.frame])
    return parsed


def _money_asked(tagged: Tagged) -> list[list[str]]:
    """For each word that asks for money, all that shows a passage to give it. A contract's end is not its value."""
    words: dict[int, list[str]] = defaultdict(list)
    for tag in (tag for tag in tagged.tags if tag.sense.kind == "field"):
        subject = SUBJECTS[tag.sense.subject]
        if (field := subject.by_name.get(tag.sense.field)) and field.is_money:
            words[tag.start] += [*subject.words_for(field.name), *_MONEY_SIGNS]
    return list(words.values())


def failed_check(replies: Replies, trial: Trial) -> Parsed:
    frames = trial.proposal.frames
    asked_back = replies.asked_back(" ".join(dict.fromkeys(fault.message for fault in trial.faults)), frames)
    is_named = any(tag.sense.kind in ("title", "document") for tag in replies.tagged.tags)
    follows_up = trial.proposal.follows_up or trial.faults[0].rule == "topic"
    has_a_topic = is_named or not follows_up  # no passage is about "why did we miss?"
    has_two_parts = any(route.kind == "rag" for route in trial.proposal.routes)
    if not has_a_topic or (
        has_two_parts and not documents.are_all_there_is(replies.caller) and trial.faults[0].rule == "effect"
    ):
        return asked_back  # where one clause is for the documents, no passage answers the other
    if documents.are_meant(replies.tagged) or documents.may_know_better(replies.tagged, replies.caller):
        return replies.from_documents(frames, asked_back)
    if any(fault.rule == "scope" for fault in trial.faults) and site.has_documents(replies.caller.user):
        parsed = replies.from_documents(frames, asked_back)
        parsed.demands.least_chance = BEYOND_DOUBT  # the records' words are in many a passage on something else
        return parsed
    return asked_back


def _instead_of_records(replies: Replies, reading: Reading, otherwise: Parsed | None = None) -> Parsed:
    """A question that records would answer gets a quotation only if that states the very figure."""
    tagged, frame = replies.tagged, reading.frame
    if (
        replies.before.frames
        and frame.has("that")
        and frame.has("count", "amount")
        and not documents.are_named(reading)
    ):
        return otherwise or replies.asked_back(say(tagged.lang, "follows_records"), [])  # "how much did they cause?"
    if documents.are_meant(tagged) or documents.are_all_there_is(replies.caller):
        return replies.from_documents([frame] * bool(otherwise), otherwise)
    before = replies.before
    if (before.frames or before.was_unanswered) and not before.asked_of_documents and only_points_back(tagged):
        key = "follows_a_failure" if before.was_unanswered else "follows_records"  # so no passage is about "it"
        return otherwise or replies.asked_back(say(tagged.lang, key), [])
    is_bare = sum(token.is_word for token in tagged.tokens) <= _BARE_FOLLOW_UP
    if before.frames and not before.was_unanswered and (is_bare or _is_of_the_last_rows(tagged)):
        return otherwise or replies.asked_back(say(tagged.lang, "follows_records"), [])
    words = ", ".join(f"“{tagged.typed(run[0].start, run[-1].end)}”" for run in accounting.runs(reading))
    if documents.asks_how_things_stand(tagged) and not frame.periods:
        declined = replies.plain("declined", say(tagged.lang, "not_in_records", words=words or f"“{tagged.text}”"))
        stopped = otherwise or declined
        stopped.unsure = True
        return stopped
    parsed = replies.from_documents([frame], otherwise)
    parsed.understood = say(tagged.lang, "documents")
    parsed.demands = replace(parsed.demands, periods=frame.periods, names_the_period=True)
    parsed.demands.least_chance = BEYOND_DOUBT if documents.names_an_own_record(tagged) else 0
    return _only_of_that_record(replies, parsed, reading)


def _is_of_the_last_rows(tagged: Tagged) -> bool:
    is_short = sum(token.is_word for token in tagged.tokens) <= _SHORT_FOLLOW_UP
    return is_short and (asks_for_some(tagged) or bool(loose_pronouns(tagged)))


def _why_invalid(error: ValidationError) -> Unclear:
    for fault in error.errors():
        if fault["type"] == "too_long" and (key := _LIMITS.get(fault["loc"][-1])):
            return Unclear(key, n=fault["ctx"]["max_length"] + (key == "too_many_periods"))
    return Unclear("cannot_combine")


def _unread(replies: Replies, reading: Reading, is_placed: bool) -> Parsed:
    so_far, subject, lang = [reading.frame], reading.subject, replies.tagged.lang
    is_documentary = documents.are_named(reading)
    if is_placed and not site.may_read(replies.caller.user, subject):
        refused = replies.plain("declined", say_of_records(lang, "forbidden", subject=subject.label(lang)))
        refused.is_forbidden = True
        may_be_in_documents = is_documentary or accounting.understood_share(reading) < 0.35
        return replies.from_documents(so_far, refused) if may_be_in_documents else refused

    if unrecorded := next((span for span in reading.leftovers if span.get("unrecorded")), None):
        declined = replies.plain(
            "declined", say(lang, "unrecorded", text=replies.tagged.typed(unrecorded.start, unrecorded.end))
        )
        parsed = _instead_of_records(replies, reading, declined)
        if not documents.are_all_there_is(replies.caller):
            parsed.demands.words = (unrecorded.text[:4],)  # enough of it to match "lifted" and "liftings"
        return parsed
    share = accounting.understood_share(reading)
    if is_placed and share >= 0.5 and (lacking := accounting.never_recorded(reading)):
        return _instead_of_records(replies, reading, replies.plain("declined", lacking))
    is_mostly_understood = (is_placed and share > 0.3) or (bool(reading.frame.wells) and share >= 0.5)
    asks_for_a_rule = documents.are_meant(replies.tagged) or reading.frame.has("often")
    if is_placed and not asks_for_a_rule and (kind := accounting.unknown_kind(reading)):
        return replies.clarify(kind, so_far)
    if not is_documentary and (near := accounting.near_tag(reading) or near_name(reading)):
        return replies.clarify(near, so_far)
    if is_documentary or not reading.leftovers or not is_mostly_understood:
        return _instead_of_records(replies, reading)
    doubt = accounting.doubt_about(reading)
    asked_back = replies.clarify(doubt, so_far)
    asked_back.suggestions = asked_back.suggestions or accounting.without_leftovers(reading)
    return _instead_of_records(replies, reading, asked_back) if documents.might_answer(reading, doubt) else asked_back
