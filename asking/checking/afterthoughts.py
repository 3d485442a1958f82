"""What is said after the question is more often a condition than a reason, and is asked about more readily."""

from collections.abc import Iterator
from itertools import takewhile

from asking.asides import signs
from asking.asides.message import SENTENCE_MARKS, Message, Stretch
from asking.checking.case import Case
from asking.checking.senses import holds
from asking.tagging.tags import Tag, tokens_of
from asking.tokens import grammar


def corrections(case: Case, message: Message) -> Iterator[int]:
    """ "Sorry, I meant D02" is neither background nor a second well."""
    first = min((tag.end for tag in message.keys(message.whole)), default=len(message.whole))
    later = message.whole[first:]
    slips = [each for each in message.find(later, "wrong") if message.tags([each.stop], "field", "bucket", "hint")]
    plain = [*message.find(later, "corrects"), *slips]
    hesitations = [each for each in message.find(later, "may_correct") if message.tokens[each.start - 1].is_mark]
    for cue in (*plain, *hesitations):
        rest = message.words([i for i in case.question.sentence_of(cue.start) if i >= cue.start])
        following = rest if cue in plain else rest[: len(cue) + 2]
        applied = [tag for tag in message.keys(message.whole[: cue.start]) if holds(case, tag)]
        replaces = _kinds(applied) & _kinds(message.keys(following))
        if replaces or (cue in plain and cue.start in case.question.remarks):
            yield from range(rest[0], rest[-1] + 1)


def _kinds(tags: list[Tag]) -> set[str]:
    return {tag.sense.field or tag.sense.kind for tag in tags if tag.sense.kind in ("value", "period")}


def conditions_added(case: Case, message: Message) -> Iterator[int]:
    question = case.question
    later = [i for i in sorted(question.remarks) if i > min(question.asked, default=0)]
    yield from _rows_or_figures_wanted(case, message, later)
    for sentence in message.split(message.whole, SENTENCE_MARKS)[1:]:
        words = message.words(sentence)
        if signs.asks(message, sentence):
            continue
        if question.remarks.issuperset(words):
            yield from words if words[0] in later and _is_of_the_records(case, message, words) else ()
        elif question.aside.issuperset(words):
            yield from _left_to_the_documents(case, message, words)
        elif message.find(words, "puts_apart") and not (case.has("negation") or message.tags(words, "only")):
            yield from words  # it was read as asking for the very rows that it leaves out


def _rows_or_figures_wanted(case: Case, message: Message, later: Stretch) -> Iterator[int]:
    """As in "I need it net of royalty", "the new ones can wait" and "he will ask about the gas too"."""
    question = case.question
    for rows in message.find(later, "stands_for_the_rows", "may_stand_for_the_rows"):
        if rows.start - 1 in later and question.word(rows.start - 1) not in grammar("determiners"):
            yield from (rows.start - 1, *rows)
    for verb in message.find(later, "wants"):
        remark = [i for i in question.sentence_of(verb.start) if i in question.remarks]
        wanted = message.words([i for i in remark if i >= verb.stop])
        what = list(takewhile(lambda i: not message.opens([i], "ends_what_is_wanted", "verb_of_purpose"), wanted))
        if message.find(remark[:2], "the_asker") and not message.tags(what, "occasion"):
            yield from message.unknown(what)
    added = [i for also in message.find(later, "adds") for i in question.sentence_of(also.start) if i in later]
    picked = [i for i in later if "yang" in (question.word(i - 1), question.word(i - 2))]
    named = [*message.keys(added), *message.keys(picked, "flag", "value")]
    wanted_too = [tag for tag in named if tag.sense.subject in case.plan.subjects] + _units(message, later)
    yield from tokens_of(wanted_too) - tokens_of(tag for tag in wanted_too if holds(case, tag))


def _units(message: Message, later: Stretch) -> list[Tag]:
    """Not those of a figure that is quoted, nor the time that the asker has left."""
    figures = {tag.end for tag in message.tags(later, "number")}
    units = (tag for tag in message.tags(later, "unit") if tag.start not in figures)
    return [tag for tag in units if len(message.word(tag.start)) > 2 and not message.tags([tag.start], "bucket")]


def _is_of_the_records(case: Case, message: Message, words: Stretch) -> bool:
    """A reason has people, an occasion or a story in it. "Scaffolding falls under Projects" has none."""
    told = list(takewhile(lambda i: not message.opens([i], "files_under"), words))  # not the budget that they are in
    is_of_people = signs.is_about_the_asking(message, told) or message.find(words, "subject", "the_asker", "someone")
    is_a_story = message.find(words, "past", "future", "tells_a_story") or message.tags(words, "period")
    is_a_reason = message.opens(words, "opens_a_reason", "opens_a_purpose", "drops_its_subject")
    is_settled = case.plan.looks_up_a_record or any(each.entity for each in case.plan.conditions)
    return not (is_of_people or is_a_story or is_a_reason or is_settled or message.is_courtesy(set(words)))


def _left_to_the_documents(case: Case, message: Message, words: Stretch) -> set[int]:
    """ "The audit covers Kenari" names a document, but asks nothing of it."""
    is_a_statement = message.find(words, "verb", "limits", "is_about") and not message.find(words, "wants")
    own = [tag for tag in message.keys(words, "value") if tag.sense.subject in case.plan.subjects]
    is_unapplied = not all(holds(case, tag) for tag in own) or message.find(words, "limits")
    return set(words) if is_a_statement and is_unapplied else set()
