"""Phrases that say what the answer is for."""

import re

from asking.asides.message import ASKS, ASKS_A_FIGURE, RESTRICTS, Message, Stretch
from asking.tagging.tags import Tag, tokens_of
from asking.tokens import singular

_LONGEST_OCCASION = 5  # words
_AN_ACTIVITY = re.compile(r"me\w{4,}|n[gy]\w{3,}|\w{4,}(?:an|asi|in)")  # as Indonesian forms them


def is_a_purpose(message: Message, clause: Stretch) -> bool:
    """ "For the discharge permit" is. "For welders" and "untuk yang bergaransi" may name the rows that are meant."""
    if not message.opens(clause, "opens_a_purpose") or message.tags(clause, "not", "only", *ASKS_A_FIGURE):
        return False
    opener, *words = [message.word(i) for i in clause]
    if message.tags(clause, "occasion") or words[:1] == ["my"] or message.find(clause, "person"):
        return True
    if opener != "for" and message.opens(clause[1:], "verb_of_purpose"):
        return True
    unknown = message.unknown(clause)
    if not unknown or message.tags(clause, "value", *ASKS) or any(not message.tokens[i].raw.islower() for i in unknown):
        return False
    if opener == "for":
        return len(words) > 2 and words[0] in ("a", "an", "the", "our") and singular(words[-1]) == words[-1]
    return opener == "to" or (opener == "untuk" and len(words) > 1 and bool(_AN_ACTIVITY.fullmatch(words[0])))


def purposes_in(message: Message, clause: Stretch, question: Stretch) -> set[int]:
    """Those that no mark sets apart from the question."""
    found = set(_in_order_to(message, clause))
    return found.union(*(_occasion(message, tag, clause, question) for tag in message.tags(clause, "occasion")))


def _in_order_to(message: Message, clause: Stretch) -> Stretch:
    """Such as "... to check an invoice", after the question itself."""
    for n, at in enumerate(clause):
        if message.word(at) in ("to", "untuk") and message.opens(clause[n + 1 :], "verb_of_purpose"):
            aim = clause[n:]
            is_asked = message.has_a_subject(message.whole[:at]) and not message.tags(aim, *ASKS_A_FIGURE)
            return aim if is_asked and not message.keys(aim, "value", "period") else []
    return []


def _occasion(message: Message, occasion: Tag, clause: Stretch, question: Stretch) -> set[int]:
    """Such as "for tomorrow's steering meeting" or "buat rapat besok", wherever it stands."""
    noun = _with_its_description(message, occasion)
    earlier = [i for i in reversed(range(min(noun) - _LONGEST_OCCASION, min(noun))) if i in clause]
    opening = next((i for i in earlier if message.opens([i], "opens_a_purpose")), None)
    if opening is None or opening in tokens_of(message.tags(question, "document", "all_time")):
        return set()  # "according to the report", "cost to date vs AFE"
    lead = list(range(opening, min(noun)))
    elsewhere = [i for i in question if i not in noun and i not in lead]
    is_needed = message.keys(lead, "value", "period") or (message.keys(lead) and not message.has_a_subject(elsewhere))
    return (noun if is_needed else noun.union(lead)).union(
        _whom_it_is_with(message, [i for i in clause if i > max(noun)])
    )


def _whom_it_is_with(message: Message, rest: Stretch) -> Stretch:
    """The end of "for the meeting with the ministry"."""
    goes_on = rest and message.word(rest[0]) in ("with", "to", "ke", "kepada", "dengan", "sama", "bareng")
    says_more = any(not message.is_ahead(tag) for tag in message.keys(rest)) or message.tags(rest, *ASKS, *RESTRICTS)
    return rest if goes_on and not says_more else []


def _with_its_description(message: Message, occasion: Tag) -> set[int]:
    """English describes a noun before it, and Indonesian after."""
    unknown, tokens = message.unknown(message.whole), message.tokens
    timely = tokens_of(t for t in message.tagged.tags if message.is_ahead(t) or t.sense.kind in ("clock", "every"))
    codes = {i for i in message.whole if tokens[i].glued and tokens[i].is_number and i - 1 in unknown}
    found = tokens_of([occasion])
    at, step = (occasion.start - 1, -1) if message.tagged.lang == "en" else (occasion.end, 1)
    addressed = {i - 1 for i in unknown if step > 0 and i and message.word(i - 1) in ("ke", "kepada")}  # "laporan ke X"
    while at in unknown | timely | codes | addressed and len(found) <= _LONGEST_OCCASION:
        found.add(at)
        at += step
    return found
