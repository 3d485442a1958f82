"""A remark may be set aside, unless it could narrow the rows. Then it is applied, or asked about."""

from collections.abc import Iterator

from asking.asides.message import is_key
from asking.checking.case import Case, field_of
from asking.checking.effects import applied
from asking.checking.faults import Fault, fault
from asking.checking.question import Question
from asking.checking.senses import holds
from asking.tagging.tags import Tag, tokens_of
from asking.tokens import chunks, grammar, singular
from domains.catalog import Entity, Role


def narrowing_remarks(case: Case) -> list[Fault]:
    question = case.question
    words = {*_divisions(case), *_what_is_looked_at(case), *tokens_of(_unapplied(case)), *tokens_of(_wanted(case))}
    words = words or _unknown_names_pointed_at(case)
    return [fault("remark", "may_narrow", question.tagged, words)] if words else []


def _tags_in_remarks(question: Question, *kinds: str) -> list[Tag]:
    inside = [tag for tag in question.tagged.tags if question.remarks.issuperset(range(tag.start, tag.end))]
    return [tag for tag in inside if not kinds or tag.sense.kind in kinds]


def _is_about_an_occasion(question: Question, i: int) -> bool:
    """Whether its remark is about a meeting or a task, as "for the shift handover" is."""
    sentence = question.sentence_of(i)
    occasions = [tag for tag in _tags_in_remarks(question, "occasion") if tag.start in sentence]
    return bool(occasions) or any(question.has("intends", at) for at in sentence if at in question.remarks)


def _divisions(case: Case) -> Iterator[int]:
    """Shifts, crews and the like, by which a company may well divide its records."""
    question = case.question
    yield from tokens_of(_tags_in_remarks(question, "work_shift")) if not case.has("clock") else ()
    known = tokens_of(tag for tag in _tags_in_remarks(question, "field", "period", "on_the_day", "clock", "only"))
    for i in question.remarks - known:
        if singular(question.word(i)) in grammar("divisions") and not _is_about_an_occasion(question, i):
            yield i


def _what_is_looked_at(case: Case) -> Iterator[int]:
    """Whatever follows "I am interested in" or "saya fokus ke", if the plan does not have it."""
    question = case.question
    tags = _tags_in_remarks(question)
    harmless = tokens_of(tag for tag in tags if tag.sense.kind in ("occasion", "period") or holds(case, tag))
    for i in question.remarks:
        if question.has("focuses", i) and not any(t.sense.kind == "occasion" and t.start > i for t in tags):
            after = [at for at in question.sentence_of(i) if at > i and not question.has("focuses", at)]
            yield from (at for at in after if at in question.remarks - harmless and question.tagged.tokens[at].is_word)


def _unapplied(case: Case) -> Iterator[Tag]:
    """A name, a category or a past period that the plan's subject has, and that the question does not overrule."""
    question, plan = case.question, case.plan
    filled = {condition.filter.field for condition in plan.conditions} | plan.groups
    has_a_name = any(condition.entity for condition in plan.conditions)
    is_one_record = plan.looks_up_a_record
    for tag in _tags_in_remarks(question, "value"):
        field = field_of(tag)
        is_overruled = not field or field.name in filled or (field.entity and has_a_name) or is_one_record
        is_its_own = tag.sense.subject in plan.subjects and is_key(tag) and not _is_a_plain_word(question, tag)
        if is_its_own and not is_overruled and not holds(case, tag):
            yield tag
    for tag in _tags_in_remarks(question, "period") if not (plan.periods or is_one_record) else ():
        is_ahead = tag.sense.value.is_ahead_of(question.tagged.today)
        if not (is_ahead or question.tags("all_time", "current") or _is_about_an_occasion(question, tag.start)):
            yield tag


def _wanted(case: Case) -> Iterator[Tag]:
    """A comparison with something, a breakdown, or a measure that somebody wants is a part of the question."""
    question = case.question
    tags = _tags_in_remarks(question)
    unapplied = [tag for tag in tags if is_key(tag) and not holds(case, tag)]
    applied = tokens_of(tag for tag in tags if tag.sense.subject and holds(case, tag))
    things = [*unapplied, *(tag for tag in tags if tag.sense.kind in ("field", "hint") and tag.start not in applied)]
    for cue in (tag for tag in tags if tag.sense.kind == "compare" and not case.has("comparison")):
        others = [tag for tag in things if cue.end <= tag.start < question.sentence_of(cue.start).stop]
        yield from [cue, *others] if others else ()
    for cue in () if case.has("groups", "rows") else _tags_in_remarks(question, "by"):
        groups = [tag for tag in _tags_in_remarks(question, "field", "bucket") if tag.start == cue.end]
        yield from [cue, *groups] if groups and question.has("distributes", cue.start) else ()
    for tag in (tag for tag in unapplied if tag.sense.kind == "field" and tag.sense.subject in case.plan.subjects):
        is_wanted = any(each.sense.kind == "wish" and each.start in question.sentence_of(tag.start) for each in tags)
        if is_wanted and tag.start not in applied and not _is_about_an_occasion(question, tag.start):
            yield tag


def _unknown_names_pointed_at(case: Case) -> set[int]:
    """ "I'm meeting Acme. What's their on-time rate?" is not about every vendor, though Acme is unknown or hidden."""
    question, tagged = case.question, case.question.tagged
    if not question.remarks or any(each.entity for each in case.plan.conditions) or case.plan.looks_up_a_record:
        return set()
    known = tokens_of(tag for tag in tagged.tags if tag.sense.kind != "value" or is_key(tag))
    pointers = [i for i in question.asked if _points_out_of_the_question(case, i)]
    unknown = {i for i in question.remarks - known if i < max(pointers, default=0) and tagged.tokens[i].is_word}
    written = [range(start, end) for start, end in chunks(tagged.tokens) if not unknown.isdisjoint(range(start, end))]
    codes = {i for word in written if any(tagged.tokens[at].is_number for at in word) for i in word}
    capitals = {i for i in unknown if tagged.tokens[i].raw[0].isupper() and i != question.sentence_of(i).start}
    if any(question.has("party_pronoun", i) for i in pointers):
        return codes | capitals or unknown
    has_vendors = any(subject.field_for(Entity.VENDOR) for subject in case.plan.subjects.values())
    return codes | (capitals if has_vendors else set())  # "it" and -nya are often idle, and need what looks like a name


def _points_out_of_the_question(case: Case, i: int) -> bool:
    """The "their" of "late orders and their value" does not."""
    question = case.question
    is_a_pronoun = question.has("party_pronoun", i) or question.word(i) == "it" or question.tagged.tokens[i].possessed
    if not is_a_pronoun or question.has("hands_over", i - 1):
        return False
    clause = question.clause_before(i)
    start = max((tag.end for tag in question.tags("and") if tag.start in clause), default=clause.start)
    start = i if question.word(i) in ("its", "their") else start
    return not any(tag.end <= start for tag in applied(case, "hint", "flag", "field", "value"))


def _is_a_plain_word(question: Question, tag: Tag) -> bool:
    """The "gas" that is also a kind of well, and the "open" of "I open with the safety slide"."""
    field = field_of(tag)
    if field and field.role == Role.STATUS and _is_about_an_occasion(question, tag.start):
        return True
    return any(each.start == tag.start and each.sense.kind in ("field", "hint") for each in question.tagged.tags)
