"""Clauses that restrict the rows, however much they read like remarks."""

from asking.asides.message import RESTRICTS, Message, Stretch
from asking.asides.signs import body, has_a_verb, occasions
from asking.tagging.tags import Tag

_SHORT = 4  # words


def restricts(message: Message, clause: Stretch) -> bool:
    """One who says "I only look after Kenari" makes a remark, which lends its scope. "Only Kenari" is no remark."""
    words = body(message, clause)
    if only := scope_word(message, words):
        opens_so = only.start == words[0] and not message.opens(words[1:], "wants", "concerns")
        return opens_so or not has_a_verb(message, words)
    return _is_a_condition(message, words)


def _is_a_condition(message: Message, words: Stretch) -> bool:
    """Such as "when it was raining", "skip the rainy days" and "I mean the deviated ones"."""
    if message.tags(words, "not_after"):
        return not message.keys(words)
    cues = [tag for tag in message.tags(words[:1], *RESTRICTS, "compare") if tag.sense.kind != "only"]
    opens_so = (cues and not message.opens(words[1:], "verb", "speaks")) or message.opens(words, "opens_a_condition")
    if opens_so and not message.opens(words, "drops_its_subject", "opens_a_reason"):
        return True
    if message.opens(words, "opens_a_description"):
        is_of_people = message.find(words, "the_asker", "speaks", "wants", "person", "lies_ahead")
        is_of_an_occasion = message.opens(words, "subject") and occasions(message, words)
        return not (is_of_people or is_of_an_occasion or message.find(words[1:], "subject"))
    return _leaves_out(message, words) or _picks_rows(message, words)


def _leaves_out(message: Message, words: Stretch) -> bool:
    """ "I don't want warranty jobs" does. "I don't want to look silly" and "he left without a word" do not."""
    for cue in message.tags(words[message.opens(words, "opens_a_reason") :], "not"):
        following = [i for i in words if i >= cue.end]
        verbs = message.find(following[:2], "wants", "concerns")
        is_unwanted = verbs and not message.opens([i for i in following if i == verbs[-1].stop], "sets_no_scope")
        is_of_a_value = message.keys(following[:1], "value") and not message.find(words, "subject")
        earlier = [i for i in words if i < cue.start]
        is_wanted_without = message.find(earlier, "wants") and message.word(cue.start) != "not"
        if is_unwanted or is_of_a_value or is_wanted_without or message.tags(following[:2], "including", "count"):
            return True
        if not message.opens([cue.start], "denies"):
            return True
    return False


def _picks_rows(message: Message, words: Stretch) -> bool:
    """ "I need the deviated ones", "saya butuh yang bergaransi"."""
    if message.find(words, "the_asker", "wants") and message.tags(words, "quote", "including", "follow"):
        return True
    wanted = {verb.stop for verb in message.find(words, "wants")}
    wants_some = any(message.word(i) == "yang" for i in wanted.intersection(words))
    return wants_some or bool(message.find(words[:2], "the_asker") and message.find(words, "stands_for_the_rows"))


def scope_word(message: Message, words: Stretch) -> Tag | None:
    """Its "only", unless that is the one of "I only have a minute" or "we just finished"."""
    return next((tag for tag in message.tags(words, "only") if _sets_a_scope(message, tag, words)), None)


def _sets_a_scope(message: Message, only: Tag, words: Stretch) -> bool:
    typed, after = [message.word(i) for i in range(only.start, only.end)], [i for i in words if i >= only.end]
    if typed == ["saja"]:  # it follows its word
        return not message.find([only.start - 1, *after], "speaks", "drops_its_subject", "verb_of_purpose")
    if typed != ["just"]:
        return not message.opens(after, "sets_no_scope")
    wants_some = message.opens(after, "wants") and not message.opens(after[1:], "sets_no_scope")
    is_a_clause = message.opens(after, "drops_its_subject") or has_a_verb(message, after) or len(after) >= _SHORT
    opens_a_fragment = only.start == words[0] and not is_a_clause
    return bool(wants_some or opens_a_fragment or message.opens(after, "concerns") or message.keys(after[:1]))


def insists(message: Message, clause: Stretch) -> bool:
    """Such as "only that well" or "never mind the others", which name nothing themselves."""
    words = body(message, clause)
    only = scope_word(message, words)
    points = only and message.find([i for i in words if i >= only.start - 3], "demonstrative")
    is_negative = message.tags(words, "not", "not_after") or message.opens(words, "dismisses")
    dismisses = is_negative and message.tags(words, "others")
    verbs = message.find(words, "concerns", "wants", "dismisses")
    named = [i for i in words if i >= max((verb.stop for verb in verbs), default=0)]
    return bool(points or dismisses) and not (message.unknown(named) or message.keys(named, "value", "flag"))
