"""What a remark lends to its question: a name or a period, and only where the question points back at it."""

from asking.asides.message import Message, Stretch, names_a_subject, word_class
from asking.tagging.tags import Tag, tokens_of
from asking.tagging.words import WEAK
from domains.catalog import SUBJECTS


def kept_from_phrase(message: Message, phrase: Stretch) -> set[int]:
    """A name, a past period or a unit in the question's own sentence is applied."""
    rest = [i for i in message.whole if i not in phrase]
    names = [tag for tag in message.keys(phrase, "value") if SUBJECTS[tag.sense.subject].entity_of(tag.sense.field)]
    is_the_day = bool(message.tags(phrase[:1], "on_the_day"))
    units = [] if message.tags(phrase, "not", "not_yet") else _units(message, phrase, rest)
    return set() if is_the_day else tokens_of([*names, *_past_periods(message, phrase, rest), *units])


def lent_by(message: Message, statement: Stretch, question: Stretch) -> set[int]:
    if _is_what_is_asked_about(message, statement, question):
        return set(statement) - _chatter(message, statement)
    lent = _units(message, statement, question) + _left_out(message, statement)
    if _points_back(message, question):
        lent += _names(message, statement, question) + _past_periods(message, statement, question)
    if message.tags(question, "same_time") or "then" in map(message.word, question):
        lent += message.tags(statement, "period")
    if not _has_a_subject(message, statement, question) or _is_a_fragment(message, question):
        lent += filter(names_a_subject, message.tags(statement))
    return tokens_of(lent) | {i for i in statement[-1:] if message.tokens[i].is_mark}


def _is_what_is_asked_about(message: Message, statement: Stretch, question: Stretch) -> bool:
    """As in "Some orders are late. How many?" and "... How many of those are NOV's?"."""
    is_bare = not _has_a_subject(message, statement, question) and not message.keys(question, "value")
    return is_bare or (_points_at_rows(message, question) and bool(message.keys(statement, "hint")))


def _points_at_rows(message: Message, question: Stretch) -> bool:
    typed = (message.tagged.typed(tag.start, tag.end).casefold() for tag in message.tags(question, "that"))
    return not word_class("points_at_rows").isdisjoint(typed)


def _has_a_subject(message: Message, statement: Stretch, question: Stretch) -> bool:
    if message.has_a_subject(question):
        return True
    is_an_occasion = message.tags(statement, "occasion") and not message.tags(question, "that", "same_time")
    return bool(is_an_occasion) and any(
        t.sense.weight >= WEAK and t.sense.kind != "value" for t in message.tags(question)
    )


def _is_a_fragment(message: Message, question: Stretch) -> bool:
    return bool(message.tags(question[:1], "only"))


def _points_back(message: Message, question: Stretch) -> bool:
    """With a pronoun, or by being incomplete. The "there" of "were there" points at nothing."""
    existential = tokens_of(message.tags(question, "exists"))
    pronouns = [tag for tag in message.tags(question, "that", "same_time") if tag.start not in existential]
    is_incomplete = not message.has_a_subject(question) or _is_a_fragment(message, question)
    return bool(pronouns) or is_incomplete or any(message.tokens[i].possessed for i in question)


def _chatter(message: Message, statement: Stretch) -> set[int]:
    """Unknown words that touch nothing that matters and look like no name, and what the asker will do about it."""
    keys = tokens_of(message.keys(statement))
    plain = [i for i in message.unknown(statement) if message.tokens[i].raw.islower() or i == statement[0]]
    verb = next((i for i in statement if message.word(i) in ("will", "akan", "mau")), statement[-1])
    intent = [tag for tag in message.tags(statement, "field") if tag.start > verb and tag.sense.weight < WEAK]
    return {i for i in plain if not {i - 1, i + 1} & keys} | tokens_of([*intent, *message.tags(statement, "occasion")])


def _names(message: Message, statement: Stretch, question: Stretch) -> list[Tag]:
    """Those that the question's subject has, and for which the question gives none of its own."""
    own = message.keys(question, "value")
    filled = {tag.sense.field for tag in own}
    telling = [*own, *(tag for tag in message.tags(question) if tag.sense.kind != "value")]
    subjects = {tag.sense.subject for tag in telling if tag.sense.weight >= WEAK}
    return [t for t in message.keys(statement, "value") if t.sense.field not in filled and t.sense.subject in subjects]


def _past_periods(message: Message, remark: Stretch, question: Stretch) -> list[Tag]:
    if message.tags(question, "period", "all_time"):
        return []
    return [tag for tag in message.tags(remark, "period") if not message.is_ahead(tag)]


def _units(message: Message, remark: Stretch, question: Stretch) -> list[Tag]:
    """As in "The regulator wants it in litres"."""
    asked = [tag for tag in message.tags(remark, "unit") if message.word(tag.start - 1) in ("in", "dalam")]
    return [] if message.tags(question, "unit") else asked


def _left_out(message: Message, statement: Stretch) -> list[Tag]:
    """As in "Weather is not our fault, so leave it out"."""
    cues = message.tags(statement, "not_after")
    named = [tag for tag in message.tags(statement, "value") if cues and tag.start < cues[0].start]
    return [*cues, *(tag for tag in named if not tag.sense.value.is_also_a_word)]
