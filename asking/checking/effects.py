"""Rule 1: every word has an effect. A word passes if one of its senses is really in the plan."""

from asking.checking.case import Case, field_of, stored_values
from asking.checking.faults import Fault, fault
from asking.checking.senses import holds
from asking.tagging.entries import stems, synonyms
from asking.tagging.tags import Tag, tokens_of
from asking.tokens import chunks, singular
from domains.catalog import Entity, Role


def applied(case: Case, *kinds: str) -> list[Tag]:
    """The question's tags, of these kinds or of any, that the plan bears out."""
    return [tag for tag in (case.question.tags(*kinds) if kinds else case.question.all_tags) if holds(case, tag)]


def idle_words(case: Case) -> list[Fault]:
    question, tokens = case.question, case.question.tagged.tokens
    tags = applied(case)
    accounted_for = tokens_of(tags) - _taken_whole(case, tags) | question.vouched | _not_to_be_applied(case, tags)
    idle = [
        i
        for i in question.asked
        if not (tokens[i].is_mark or i in accounted_for or question.is_question_particle(i))
        and not (_is_searched_for(case, i) or _describes_a_name(case, tags, i))
    ]
    if not idle:
        return []
    words = {i for start, end in chunks(tokens) if any(start <= at < end for at in idle) for i in range(start, end)}
    words |= tokens_of(tag for tag in question.all_tags if not tag.sense.subject and tokens_of([tag]) & set(idle))
    return [fault("effect", "no_effect", question.tagged, words, subject=case.plan.label(question.lang))]


def _taken_whole(case: Case, tags: list[Tag]) -> set[int]:
    """Phrases whose words do not pass one by one: "oil price" is not oil and a price, nor "that month" any period."""
    phrases = case.question.whole_tags("unrecorded", *(["same_time"] if case.has("period") else []))
    phrases += [tag for tag in case.question.whole_tags("filler") if tag.sense.value == {"ahead"}]  # "going to be"
    return tokens_of(each for each in phrases if not any(t.start <= each.start and each.end <= t.end for t in tags))


def _not_to_be_applied(case: Case, tags: list[Tag]) -> set[int]:
    """Such as "including NPT", "all statuses", "in m3, not barrels" and the correction "not A12, D02"."""
    question = case.question
    found = [tag for tag in question.tags("field") if question.has("widens", tag.start - 1)]
    for cue in question.tags("including"):
        found += [*question.at(cue.end), *(tag for tag in question.tags("flag", "value") if tag.end == cue.start)]
    for cue in question.tags("not"):
        following = [tag for tag in question.tags("unit", "value") if tag.start in (cue.end, cue.end + 1)]
        if rejected := [tag for tag in following if _is_replaced(case, tag, tags)]:
            found += [cue, *rejected]
    for cue in (tag for tag in tags if tag.sense.kind == "on_the_day"):  # the event is in the plan as its date
        found += [tag for tag in question.all_tags if tag.start >= cue.end and tag.sense.subject]
    return tokens_of(found)


def _is_replaced(case: Case, rejected: Tag, tags: list[Tag]) -> bool:
    kind, field = rejected.sense.kind, rejected.sense.field
    has_a_rival = any(
        (tag.sense.kind, tag.sense.field) == (kind, field) and tag.start != rejected.start for tag in tags
    )
    is_selected = any(not each.is_negated and each.filter.field == field for each in case.plan.conditions)
    return has_a_rival and rejected not in tags and (kind == "unit" or is_selected)


def _is_searched_for(case: Case, i: int) -> bool:
    """In the rows' text, or as the category that a note says it was read as."""
    token = case.question.tagged.tokens[i]
    texts = [text for each in case.plan.conditions if "contains" in each.filter.op for text in each.texts]
    spellings = " ".join([*texts, *(other for text in texts for other in synonyms().get(stems(text), ()))]).casefold()
    readings = [note for note in case.notes if any(text in note.rpartition("”")[2] for text in case.plan.texts)]
    is_noted = any(token.raw in note.rpartition("”")[0] for note in readings)
    return is_noted or singular(token.text) in spellings or token.raw.casefold() in spellings


def _describes_a_name(case: Case, tags: list[Tag], i: int) -> bool:
    """The "crane" of "crane CR-103" narrows nothing that the name does not."""
    senses = (tag.sense for tag in case.question.all_tags if tag.start <= i < tag.end and tag.sense.kind != "value")
    if any(sense.kind != "flag" or sense.subject in case.plan.subjects for sense in senses):  # "new" is a job's flag
        return False
    starts = {i + 1} | {tag.end for tag in tags if tag.start == i + 1 and tag.sense.kind in ("field", "filler", "hint")}
    return any(tag.start in starts and tag.sense.kind == "value" and _names_one_thing(tag) for tag in tags)


def _names_one_thing(tag: Tag) -> bool:
    field = field_of(tag)
    is_a_thing = field and (field.entity in (Entity.WELL, Entity.ASSET) or field.role == Role.REFERENCE)
    return bool(is_a_thing) and len(stored_values(tag)) == 1
