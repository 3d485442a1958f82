"""What the words of one clause show: that it asks, that it stands by itself, or that it gives a reason."""

from asking.asides.message import ASKS, Message, Stretch
from asking.tagging.tags import Tag, tokens_of
from asking.tokens import grammar


def body(message: Message, clause: Stretch) -> Stretch:
    """Its words, without the "and" or "so" that leads into it."""
    words = message.words(clause)
    while (joins := message.find(words[:1], "joins")) and joins[-1].stop in words:
        if message.opens(words, "opens_a_reason") or any(t.end > joins[-1].stop for t in message.tags(words[:1])):
            break  # "so I can", "so far"
        words = [i for i in words if i >= joins[-1].stop]
    return words


def asks(message: Message, clause: Stretch) -> bool:
    """By its first words, or by a question word that is not reported, as it is in "he asked how I knew"."""
    words = body(message, clause)
    if message.find(words, "asks_nothing_more") and not message.keys(words):
        return False
    if message.opens(words, "may_ask"):
        return not message.opens(words[1:], "subject") and not message.opens(words, "opens_an_apposition")
    is_inverted = message.opens(words, "verb") and message.word(clause[-1]) == "?"
    leads_in = message.tags(words[:1], "seems") or message.opens(words, "opens_a_purpose")
    opens_so = message.tags(words[:1], *ASKS) and not (leads_in or has_a_verb(message, words))
    reports = min((each.start for each in message.find(words, "speaks", "wants", "the_asker")), default=clause[-1] + 1)
    unreported = words if message.word(clause[-1]) == "?" else [i for i in words if i < reports]
    has_a_question_word = message.find(unreported, "interrogative") or message.opens(words, "opens_a_question")
    return bool(is_inverted or opens_so or has_a_question_word)


def has_a_verb(message: Message, words: Stretch) -> bool:
    """One of its own, with a subject. That of "orders that are late" or "the wells we drilled" belongs to a noun."""
    relative = min((each.start for each in message.find(words[1:], "opens_a_relative")), default=None)
    main = [i for i in words if relative is None or i < relative]
    for subject in message.find(main, "subject")[:1]:
        follows_a_noun = any(tag.end == subject.start for tag in message.tags(main, "hint", "field"))
        return not follows_a_noun or bool(message.find([i for i in main if i < subject.start], "verb"))
    inner = main if message.tagged.lang == "id" else main[1:-1]  # an English verb stands between other words
    if message.find(inner, "verb") or message.find(main, "speaks", "wants"):
        return True
    return any(map(message.is_contracted, main)) or any(_is_a_past_verb(message, i, main) for i in main[1:])


def _is_a_past_verb(message: Message, i: int, words: Stretch) -> bool:
    """As in "the treasurer cornered me". In "orders vetted by Legal" and "the deviated wells" it only describes."""
    if not (message.word(i).endswith("ed") and message.unknown([i])) or message.word(i - 1) in grammar("determiners"):
        return False
    is_by_a_noun = any(i in (tag.end, tag.start - 1) for tag in message.tags(words, "hint", "field"))
    return not is_by_a_noun and not message.opens([n for n in words if n == i + 1], "opens_a_description", "agent")


def stands_by_itself(message: Message, words: Stretch) -> bool:
    is_spoken = message.tags(words, "seems", "confirms") or message.opens(words, "drops_its_subject")
    return bool(is_spoken) or has_a_verb(message, words)


def is_about_the_asking(message: Message, words: Stretch) -> bool:
    """It speaks of who wants the answer, or of what for."""
    return bool(message.find(words, "speaks", "wants", "person") or occasions(message, words))


def occasions(message: Message, words: Stretch) -> list[Tag]:
    """Not the "work" or "budget" that the records have a use for."""
    keys = tokens_of(message.keys(words))
    return [tag for tag in message.tags(words, "occasion") if tag.start not in keys]


def gives_a_reason(message: Message, words: Stretch) -> bool:
    """ "Before I sign" does, but "before I went on leave" and "since we restarted it" give a time."""
    if openers := message.find(words[:1], "opens_a_reason"):
        verb = [i for i in words if i == openers[-1].stop]
        is_past = message.find(verb, "past") or any(message.word(i).endswith("ed") for i in verb)
        is_about = message.word(words[0]) == "soal" and not message.tokens[words[0]].possessed  # "soalnya" is "because"
        return not (is_about or (is_past and message.word(words[0]) == "before"))
    if not message.opens(words, "opens_a_reason_or_a_time") or message.tags(words[:1], "period"):
        return False
    is_present = message.find(words, "present", "speaks", "wants") or any(map(message.is_contracted, words))
    is_an_occasion = message.tagged.lang == "id" and is_about_the_asking(message, words)
    return bool(is_an_occasion or (is_present and stands_by_itself(message, words[1:])))
