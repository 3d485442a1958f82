"""A remark may be set aside, unless it could narrow the rows. Then it is applied, or asked about."""

from collections.abc import Iterator
from itertools import takewhile

from asking.asides import signs
from asking.asides.message import PHRASE_MARKS, Message, is_key
from asking.checking.afterthoughts import conditions_added, corrections
from asking.checking.case import Case, field_of
from asking.checking.effects import applied
from asking.checking.faults import Fault, fault
from asking.checking.question import Question
from asking.checking.senses import holds
from asking.tagging.mentions import words_for
from asking.tagging.tags import Tag, tokens_of
from asking.tokens import chunks, grammar, singular
from domains.catalog import Entity, Role

_OF_ANY_TOPIC = ("occasion", "period", "summary", "trend", "doing")
_FIGURES = ("mean", "median", "stddev", "sum", "count", "unit")


def narrowing_remarks(case: Case) -> list[Fault]:
    question = case.question
    message = Message(question.tagged)
    if corrected := set(corrections(case, message)):
        return [fault("remark", "corrects", question.tagged, corrected)]
    rules = (_divisions, _kinds_of_its_rows, _choices, _what_it_is_about, _topics, conditions_added)
    words = {i for rule in rules for i in rule(case, message)}
    words |= tokens_of([*_unapplied(case, message), *_wanted(case)]).union(_what_is_looked_at(case))
    words = words or _unknown_names_pointed_at(case)
    return [fault("remark", "may_narrow", question.tagged, words)] if words else []


def _tags_in_remarks(question: Question, *kinds: str) -> list[Tag]:
    inside = [tag for tag in question.tagged.tags if question.remarks.issuperset(range(tag.start, tag.end))]
    return [tag for tag in inside if not kinds or tag.sense.kind in kinds]


def _remark_at(question: Question, i: int) -> list[int]:
    return [at for at in question.sentence_of(i) if at in question.remarks]


def _is_about_an_occasion(question: Question, i: int) -> bool:
    """Whether its remark is about a meeting or a task, as "for the shift handover" is."""
    remark = _remark_at(question, i)
    occasions = [tag for tag in _tags_in_remarks(question, "occasion") if tag.start in remark]
    return bool(occasions) or any(question.has("intends", at) for at in remark)


def _is_of_one_thing(case: Case) -> bool:
    """The question names its own well or record, or asks for the latest. No remark picks among its rows."""
    return case.plan.looks_up_a_record or any(each.entity for each in case.plan.conditions) or case.has("latest")


def _is_of_now(case: Case, message: Message) -> bool:
    is_of_a_status = case.has("status") and not message.find(case.question.asked, "past") and not case.plan.periods
    return is_of_a_status or case.has("unfinished", "some_statuses", "latest") or bool(case.question.tags("current"))


def _divisions(case: Case, message: Message) -> Iterator[int]:
    """Shifts, crews and the like, by which a company may well divide its records. Those who ask divide nothing."""
    question = case.question
    shifts = tokens_of(_tags_in_remarks(question, "work_shift")) if not case.has("clock") else set()
    known = tokens_of(_tags_in_remarks(question, "field", "period", "on_the_day", "clock", "only"))
    is_daily = all(subject.is_periodic for subject in case.plan.subjects.values())
    has_no_shifts = is_daily or _is_of_now(case, message)
    dividing = grammar("divisions") if is_daily else grammar("divisions") | grammar("divisions_of_work")
    if any(subject.field_for(Entity.ASSET) for subject in case.plan.subjects.values()):
        dividing |= set(words_for("equipment"))
    for i in shifts | {i for i in question.remarks - known if singular(question.word(i)) in dividing}:
        remark = _remark_at(question, i)
        is_scenery = i not in shifts and (_is_about_an_occasion(question, i) or _is_of_one_thing(case))
        is_on_duty = has_no_shifts and (i in shifts or question.word(i) == "shift")
        speaks = message.find([at for at in remark if at > i], "speaks", "wants")
        if not is_scenery and (message.opens(remark, "opens_a_purpose") or not (speaks or is_on_duty)):
            yield i


def _kinds_of_its_rows(case: Case, message: Message) -> Iterator[int]:
    """The "deviated" of "The deviated wells worry me. How much oil...?". Indonesian has it after the noun."""
    question, is_english = case.question, case.question.lang == "en"
    for noun in () if _is_of_one_thing(case) else _tags_in_remarks(question, "hint", "field"):
        word, at = question.word(noun.end - 1), noun.start - 1 if is_english else noun.end
        names_rows = word in grammar("wells") or (
            noun.sense.kind == "hint" and not message.tags([noun.start], "occasion")
        )
        if not names_rows or noun.sense.subject not in case.plan.subjects or at not in question.remarks:
            continue
        if is_english and (singular(word) == word or question.word(at).endswith("ing")):
            continue  # "a fine well", "vetting orders"
        if not message.find([at], "verb", "speaks", "wants"):
            yield from message.unknown([at])


def _choices(case: Case, message: Message) -> Iterator[int]:
    """Whatever "is out of scope" or "is the one I need", and a threshold, are about the rows."""
    question, remarks = case.question, sorted(case.question.remarks)
    cues = [each.start for each in message.find(remarks, "chooses") if not _names_the_figure(case, each)]
    cues += [each.start for each in message.find(remarks, "puts_apart") if not case.has("negation")]
    numbers = {tag.start for tag in message.tags(remarks, "number")} - tokens_of(message.tags(remarks, "period"))
    fields = [tag for tag in message.keys(remarks, "field") if tag.sense.subject in case.plan.subjects]
    bounds = message.tags(remarks, "gt", "lt", "gte", "lte") if not case.has("threshold") else []
    cues += [tag.start for tag in (*bounds, *fields) if tag.end in numbers]
    for i in () if case.plan.looks_up_a_record else cues:
        yield from message.words(_remark_at(question, i))


def _names_the_figure(case: Case, verb: range) -> bool:
    """ "The median will do" chooses no rows, if the median is what the plan gives."""
    question = case.question
    figures = [tag for tag in _tags_in_remarks(question, *_FIGURES) if holds(case, tag)]
    idle = [tag for tag in _tags_in_remarks(question, "filler") if not (tag.sense.subject or tag.sense.value)]
    words = {i for i in _remark_at(question, verb.start) if not question.tagged.tokens[i].is_mark}
    return not words.isdisjoint(tokens_of(figures)) and words <= tokens_of([*figures, *idle]).union(verb)


def _what_it_is_about(case: Case, message: Message) -> Iterator[int]:
    """What follows "I look after", "the report is for" or "the form asks for", if the plan does not have it."""
    remarks = [] if case.plan.looks_up_a_record else sorted(case.question.remarks)
    for verb in message.find(remarks, "limits", "is_about"):
        clause = takewhile(lambda i: message.word(i) not in PHRASE_MARKS, message.whole[verb.stop :])
        after = [i for i in clause if i in remarks]
        if signs.occasions(message, after) or message.find(after, "person"):
            continue
        tags = [*message.keys(after, "value", "period", "flag"), *message.tags(after, "unit")]
        met = tokens_of(tag for tag in tags if message.is_ahead(tag) or holds(case, tag))
        yield from tokens_of(tags) - met
        if message.opens([verb.start], "limits"):
            yield from message.unknown(after) - met


def _topics(case: Case, message: Message) -> Iterator[int]:
    """The "falls" of "my study is on falls", where the question asks for rows of every kind."""
    question, plan = case.question, case.plan
    has_a_kind = any(each.texts and each.field and not (each.entity or each.field.scale) for each in plan.conditions)
    works = message.find(sorted(question.aside), "has_a_topic")
    if not works or has_a_kind or plan.looks_up_a_record or all(each.is_series for each in plan.subjects.values()):
        return
    tags = question.tagged.tags
    harmless = tokens_of(t for t in tags if t.sense.kind in _OF_ANY_TOPIC or (t.sense.subject and holds(case, t)))
    harmless |= tokens_of(t for t in tags if t.sense.kind == "filler" and not t.sense.subject)
    harmless -= {i for i in question.aside if singular(question.word(i)) in words_for("equipment")}
    for work in works:
        clause = list(takewhile(lambda i: message.word(i) not in PHRASE_MARKS, message.whole[work.stop :]))
        for link in message.find(clause[:2], "leads_to_a_topic"):
            after = (i for i in clause if i >= link.stop and i in question.aside)
            topic = takewhile(lambda i: not message.opens([i], "opens_a_purpose", "joins", "verb"), after)
            yield from (i for i in topic if i not in harmless and not message.opens([i], "person"))


def _what_is_looked_at(case: Case) -> Iterator[int]:
    """Whatever follows "I am interested in" or "saya fokus ke", if the plan does not have it."""
    question = case.question
    tags = _tags_in_remarks(question)
    harmless = tokens_of(tag for tag in tags if tag.sense.kind in ("occasion", "period") or holds(case, tag))
    for i in () if case.plan.looks_up_a_record else question.remarks:
        if question.has("focuses", i) and not any(t.sense.kind == "occasion" and t.start > i for t in tags):
            later = (at for at in question.sentence_of(i) if at > i and not question.has("focuses", at))
            after = list(takewhile(lambda at: question.word(at) not in PHRASE_MARKS, later))
            after = after or [at for at in _remark_at(question, i) if not question.has("focuses", at)]
            if after and question.word(after[0]) not in ("a", "an"):  # "a complaint" is no kind of rows
                yield from (at for at in question.remarks.intersection(after) - harmless if question.word(at).isalpha())


def _unapplied(case: Case, message: Message) -> Iterator[Tag]:
    """A name, a category or a past period that the plan's subject has, and that the question does not overrule."""
    question, plan = case.question, case.plan
    filled = {condition.filter.field for condition in plan.conditions} | plan.groups
    has_a_name = any(condition.entity for condition in plan.conditions) or message.find(question.asked, "widens")
    is_one_record = plan.looks_up_a_record
    for tag in () if is_one_record else _tags_in_remarks(question, "value"):
        field = field_of(tag)
        is_overruled = not field or field.name in filled or (has_a_name if field.entity else case.has("latest"))
        is_its_own = tag.sense.subject in plan.subjects and _is_telling(question, tag)
        is_done_with = message.find([at for at in _remark_at(question, tag.start) if at < tag.start], "moves_on")
        if is_its_own and not (is_overruled or is_done_with or holds(case, tag)):
            yield tag
    is_of_now = _is_of_now(case, message) or question.tags("all_time")
    for tag in _tags_in_remarks(question, "period") if not (plan.periods or is_one_record or is_of_now) else ():
        is_of_the_asking = signs.is_about_the_asking(message, _remark_at(question, tag.start))
        is_when_it_is_asked = is_of_the_asking or _is_about_an_occasion(question, tag.start)
        is_about_now = message.is_a_day(tag) or message.is_under_way(tag)
        if not (message.is_ahead(tag) or (is_about_now and is_when_it_is_asked)):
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
        others = [] if question.word(cue.start) == "ahead" else others  # of the meeting
        yield from [cue, *others] if others else ()
    for cue in () if case.has("groups", "rows") else _tags_in_remarks(question, "by"):
        groups = [tag for tag in _tags_in_remarks(question, "field", "bucket") if tag.start == cue.end]
        yield from [cue, *groups] if groups and question.has("distributes", cue.start) else ()
    for tag in (tag for tag in unapplied if tag.sense.kind == "field" and tag.sense.subject in case.plan.subjects):
        earlier = range(question.sentence_of(tag.start).start, tag.start)
        is_wanted = any(each.sense.kind == "wish" and each.start in earlier for each in tags)
        if is_wanted and tag.start not in applied and not _is_about_an_occasion(question, tag.start):
            yield tag


def _unknown_names_pointed_at(case: Case) -> set[int]:
    """ "I'm meeting Acme. What's their on-time rate?" is not about every vendor, though Acme is unknown or hidden."""
    question, tagged = case.question, case.question.tagged
    if any(each.entity for each in case.plan.conditions) or case.plan.looks_up_a_record:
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


def _is_telling(question: Question, tag: Tag) -> bool:
    """A part of a name is, where it has several words."""
    field = field_of(tag)
    is_part_of_a_name = field and field.entity and tag.end > tag.start + 1 and not tag.sense.value.is_also_a_word
    return bool(is_key(tag) or is_part_of_a_name) and not _is_a_plain_word(question, tag)


def _is_a_plain_word(question: Question, tag: Tag) -> bool:
    """The "gas" that is also a kind of well, and the "open" of "I open with the safety slide"."""
    field = field_of(tag)
    if field and field.role == Role.STATUS and _is_about_an_occasion(question, tag.start):
        return True
    others = [each for each in question.tagged.tags if each.sense.kind != "value"]
    is_in_a_phrase = any(each.start < tag.start and tag.end <= each.end for each in others)  # "tanda tangan"
    return is_in_a_phrase or any(each.start == tag.start and each.sense.kind in ("field", "hint") for each in others)
