"""Cutting a sentence into clauses: at its marks, and where a remark meets the question with no mark between."""

from asking.asides import signs
from asking.asides.message import ASKS, PHRASE_MARKS, RESTRICTS, Message, Stretch

_SHORTEST = 3  # words, of a remark that no mark sets apart


def clauses_of(message: Message, sentence: Stretch) -> list[Stretch]:
    found: list[Stretch] = []
    for phrase in message.split(sentence, PHRASE_MARKS):
        start = next((n for n in range(1, len(phrase)) if _question_starts(message, phrase[:n], phrase[n:])), 0)
        rest = phrase[start:]
        end = next((n for n in range(1, len(rest)) if _remark_starts(message, rest[:n], rest[n:])), len(rest))
        found += filter(None, [phrase[:start], rest[:end], rest[end:]])
    return found


def _question_starts(message: Message, before: Stretch, after: Stretch) -> bool:
    """As in "the clinic is ordering supplies | how many first aid cases were there"."""
    is_spoken = message.opens(before[-1:], "particle") and not message.opens(after, "particle")
    if len(before) < _SHORTEST or not (is_spoken or message.opens(after, "joins", "opens_a_question")):
        return False
    opening = signs.body(message, after)
    if not opening or not (is_spoken or message.opens(opening, "opens_a_question")):
        return False
    is_english = message.tagged.lang == "en" and signs.asks(message, after)  # where a question word opens its clause
    is_whole = message.has_a_subject(after) or (message.names(after) and (is_english or is_spoken))
    if not is_whole or signs.asks(message, before) or _is_a_relative(message, before, opening):
        return False
    words = signs.body(message, before)
    is_of_people = signs.is_about_the_asking(message, words) or message.find(words, "the_asker")
    is_of_other_things = (
        len(message.unknown(words)) > 1 and message.keys(after, "hint") and not message.keys(words, "hint")
    )
    is_a_clause = signs.stands_by_itself(message, words) or (is_spoken and message.unknown(words))
    return bool(is_a_clause and (is_of_people or is_of_other_things or is_spoken or is_english))


def _is_a_relative(message: Message, before: Stretch, after: Stretch) -> bool:
    """As in "I need the vendors | who are late"."""
    follows_a_noun = any(tag.end == after[0] for tag in message.tags(before, "hint", "field", "value"))
    return follows_a_noun and message.opens(after, "may_ask") and not message.tags(after[1:2], "hint", "field")


def _remark_starts(message: Message, before: Stretch, after: Stretch) -> bool:
    """As in "oil yesterday | I need it for the handover". In "the orders | I approved", the clause restricts."""
    is_set_off = message.opens(before[-1:], "particle") or _has_a_new_subject(message, before, after)
    if not (is_set_off or message.opens(after, "opens_a_remark", "opens_a_reason")):
        return False
    words = message.words(after)
    if len(words) < _SHORTEST - 1 or not message.keys(before) or message.find(words, "interrogative"):
        return False
    if message.opens(words, "opens_a_reason"):
        return signs.gives_a_reason(message, words)
    if not _may_end_a_question(message, before) or not signs.stands_by_itself(message, words):
        return False
    is_of_the_asking = signs.is_about_the_asking(message, words) and not message.keys(words, "value", "flag")
    is_an_afterthought = message.opens(words, "joins") and not message.keys(words)  # "and I had no idea"
    is_of_another_time = message.find(before, "past") and signs.gives_a_reason(message, words)  # so it is no cause
    return bool(is_set_off or is_of_the_asking or is_an_afterthought or is_of_another_time)


def _has_a_new_subject(message: Message, before: Stretch, after: Stretch) -> bool:
    """As in "gas in January | the buyer is querying it"."""
    if message.word(after[0]) not in ("the", "our") or not message.find(after[2:4], "present"):
        return False
    return any(tag.end == after[0] for tag in message.tags(before, "period")) and bool(message.unknown(after))


def _may_end_a_question(message: Message, words: Stretch) -> bool:
    if message.find(words[-1:], "opens_a_relative", "verb", "opens_a_description", "opens_a_purpose", "joins"):
        return False
    is_a_statement = signs.stands_by_itself(message, signs.body(message, words)) and not message.find(words, "wants")
    names_something = len(words) > 1 and any(tag.sense.subject for tag in message.keys(words))
    return signs.asks(message, words) or (names_something and not is_a_statement)


def who_wants_it(message: Message, clause: Stretch) -> Stretch:
    """The words before what is asked for: "Head office wants", "my manager keeps nagging about"."""
    first_key = min((tag.start for tag in message.keys(clause)), default=clause[-1] + 1)
    verbs = [each for each in message.find(clause, "speaks", "wants") if each.stop <= first_key]
    verbs += [range(tag.start, tag.end) for tag in message.tags(clause, "wish") if tag.end <= first_key]
    opening = [i for i in clause if i < max((each.stop for each in verbs), default=0)]
    subject = [i for i in opening if i < min(each.start for each in verbs)]
    quotes = message.tags(subject, "document") and not message.opens(subject, "opens_a_purpose")  # "the policy says"
    if quotes or message.tags(subject, *ASKS, *RESTRICTS) or message.opens(subject, "verb", "opens_a_condition"):
        return []
    names_someone = not message.is_courtesy(set(subject)) or message.find(subject, "subject")
    return opening if names_someone or message.unknown(opening) else []
