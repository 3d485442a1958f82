"""Rule 3: nothing is guessed. Each part of a plan comes from the words, the last plan or a declared default."""

from collections.abc import Iterator

from asking.checking.case import Case, field_of, stored_values
from asking.checking.effects import applied
from asking.checking.faults import Fault, fault
from asking.checking.outline import Condition, used_by
from asking.checking.senses import holds
from asking.tagging.entries import EXACT, SHORT
from asking.tagging.tags import Tag, tokens_of
from asking.tagging.words import stem
from asking.tokens import singular
from domains.catalog import SUBJECTS, Entity, Kind, Purpose, Role, Subject
from domains.models import Meaning
from domains.query.spec import is_bucket
from domains.units import Quantity

_NEGATIONS = ("not", "not_yet", "not_after", "others", "zero")
_ORDERS = (
    *("most", "frequent", "fewest", "highest", "lowest", "best", "worst", "rank", "ascending", "second", "third"),
    *("latest", "earliest", "upcoming", "start", "since_last", "current", "when", "compare", "why", "number"),
)
_IN_MANY_SUBJECTS = (Entity.WELL, Entity.FIELD)
_OF_RECORDS = (
    *("list", "show", "exists", "which", "by", "compare", "trend", "summary", "period", "not", "not_yet"),
    *("latest", "earliest", "upcoming", "since_last", "often"),
)
_THINGS = (Entity.LOCATION, Entity.AREA, Entity.ASSET, Entity.RIG, Entity.VENDOR)
_SPANS_OF_TIME = (Role.DURATION, Role.TIME_OVERDUE, Role.TIME_OPEN, Role.TIME_ON, Role.TIME_OFF)


def guessed_parts(case: Case) -> list[Fault]:
    found = [*_negations(case), *_verbs_as_categories(case), *_grades_as_groups(case)]
    if not case.question.vouched:  # else an example or a model has said what the words mean
        found += [each for rule in (_subjects, _measures, _filters, _groups, _limits) for each in rule(case)]
    return found


def _guessed(case: Case, key: str, part: str) -> Fault:
    return fault("guess", key, case.question.tagged, part=part)


def _subjects(case: Case) -> Iterator[Fault]:
    """With no subject named, a well or a field means its output, which is the one default."""
    for subject in (query.about for query in case.plan.results):
        is_named = any(tag.sense.subject == subject.name and _points_at_its_subject(case, tag) for tag in applied(case))
        if not (is_named or subject.purpose == Purpose.OUTPUT or case.last.subjects):
            yield _guessed(case, "guessed_subject", subject.label(case.question.lang))


def _points_at_its_subject(case: Case, tag: Tag) -> bool:
    if tag.sense.kind != "value":
        subject = SUBJECTS[tag.sense.subject]
        is_in_many = subject.entity_of(tag.sense.field) in _IN_MANY_SUBJECTS and not subject.lists
        field = field_of(tag)
        is_any_money = tag.sense.kind == "weak_field" and field and field.is_money  # "what did we pay?"
        return tag.sense.kind not in ("filler", "compare", "gt", "lt") and not is_in_many and not is_any_money
    if tag.sense.value.closeness < (EXACT if SUBJECTS[tag.sense.subject].is_own else SHORT):
        return False  # "ESP wells" are not those with the deferment cause "ESP trip"
    if any(each.start == 0 for each in case.question.tags("and", "follow")):
        return False  # "And K-11?" leans on a question that had no plan
    if _is_only_the_topic(case, tag):
        return False
    rivals = [each for each in case.question.tags("value") if each.start <= tag.start and tag.end <= each.end]
    is_a_card = bool(SUBJECTS[tag.sense.subject].lists) and case.has("rows")
    return is_a_card or not any(SUBJECTS[each.sense.subject].purpose == Purpose.OUTPUT for each in rivals)


def _is_only_the_topic(case: Case, tag: Tag) -> bool:
    """A terminal has incidents and a pump has sensors, but not all that is asked about them is in those."""
    question, subject = case.question, SUBJECTS[tag.sense.subject]
    if subject.trusted:  # "when did we last pull the pump?" asks for no reading
        is_of_a_value = case.has("threshold", "anomalies") or question.tags("highest", "lowest", "fall", "rise")
        return bool(question.tags("when")) and tag.sense.value.closeness != EXACT and not is_of_a_value
    things = [each for each in applied(case, "value") if (field := field_of(each)) and field.entity in _THINGS]
    is_a_state = bool(things) and subject.role_of(tag.sense.field) == Role.STATUS  # "is the jetty open?"
    if subject.purpose == Purpose.OUTPUT or subject.lists or not (tag in things or is_a_state):
        return False
    of_other_subjects = tokens_of(question.whole_tags("field")) - tokens_of(applied(case, "field", "value", "period"))
    is_bare = tokens_of(things) >= {i for i in question.asked if question.tagged.tokens[i].is_word}
    asks_for_records = is_bare or question.whole_tags(*_OF_RECORDS)
    return bool(not asks_for_records or of_other_subjects or question.whole_tags("doing", "amount", "unkept"))


def _named(case: Case, subject: Subject) -> set[str]:
    """The fields that the words name, or that the last plan used."""
    fields = {tag: field_of(tag) for tag in case.question.all_tags}
    named = {tag.sense.field for tag in fields if tag.sense.subject == subject.name}
    named |= {subject.name_of(field.role) for field in fields.values() if field and field.role == Role.DEPTH}
    return named.union(*(used_by(query) for query in case.last.queries))


def _measures(case: Case) -> Iterator[Fault]:
    for query in case.plan.results:
        subject = query.about
        ranked_by = [query.order.by] if query.order and not query.measures else []
        for name in (*(measure.name for measure in query.measures), *ranked_by):
            if name not in _named(case, subject) and not _is_a_default(case, subject, name):
                yield _guessed(case, "guessed_measure", subject.label(case.question.lang, name))


def _is_a_default(case: Case, subject: Subject, name: str) -> bool:
    """A subject's summary, its money, a span of time, or what a unit in the question measures."""
    field = subject.by_name.get(name)
    if (
        name in subject.summary
        or not field
        or field.kind != Kind.NUMBER
        or field.is_money
        or field.role == Role.QUANTITY
    ):
        return True
    if field.quantity == Quantity.EQUIVALENT:  # all products at once
        return True
    has_a_unit = case.question.tags("unit") or any(tag.sense.value.unit for tag in case.question.tags("number"))
    return bool(has_a_unit) or field.role in _SPANS_OF_TIME or "implies" in subject.words["fields"][name]


def _filters(case: Case) -> Iterator[Fault]:
    """A category must be named. After an answer it may also be one that the answer picked out."""
    named = {tag.sense.field for tag in case.question.tagged.tags if tag.sense.kind == "value"}
    for condition in () if case.last.subjects else case.plan.conditions:
        field = condition.field
        is_a_category = field and field.kind == Kind.CATEGORY and not field.entity and field.role != Role.CURRENCY
        is_noted = any(text in note for text in condition.texts for note in case.notes)
        if is_a_category and condition.texts and condition.filter.field not in named and not is_noted:
            yield _guessed(case, "guessed_part", ", ".join(sorted(condition.texts)))


def _groups(case: Case) -> Iterator[Fault]:
    """A breakdown has a declared default, but a count is one figure unless the question splits it."""
    if not case.question.whole_tags("count") or case.question.tags("by"):
        return
    for query in case.plan.results:
        asked = {*_named(case, query.about), *query.about.never_mixed, *(query.about.key if query.rollup else ())}
        for name in (name for name in query.group_by if not is_bucket(name) and name not in asked):
            yield _guessed(case, "guessed_part", query.about.label(case.question.lang, name))


def _limits(case: Case) -> Iterator[Fault]:
    """A limit drops rows, so some word must ask for the first few. A depth is by default the latest."""
    was_latest = case.follows_up and any("latest" in each.declared("traits") for each in case.last.analyses)
    if case.question.tags(*_ORDERS) or was_latest or any(query.is_ranking for query in case.last.queries):
        return
    for query in case.plan.results:
        is_a_depth = case.has("latest") and query.about.name_of(Role.DEPTH) in used_by(query)
        if query.order and query.is_ranking and not is_a_depth:
            yield fault("guess", "guessed_limit", case.question.tagged)


def _negations(case: Case) -> Iterator[Fault]:
    """What is left out needs a word that leaves it out: "ada NPT tidak di A12?" has none."""
    question = case.question
    if any(not question.is_question_particle(tag.start) for tag in question.tags(*_NEGATIONS)):
        return
    before = {text for condition in case.last.conditions if condition.is_negated for text in condition.texts}
    for condition in case.plan.conditions:
        if condition.is_negated and condition.texts - before and (tags := _mentions(case, condition)):
            yield fault("guess", "guessed_negation", question.tagged, tokens_of(tags))


def _mentions(case: Case, condition: Condition) -> list[Tag]:
    return [tag for tag in case.question.tags("value") if not condition.texts.isdisjoint(stored_values(tag))]


def _verbs_as_categories(case: Case) -> Iterator[Fault]:
    """In "the wells that it drilled", the verb does not select the activity Drilling."""
    question = case.question
    for condition in case.plan.conditions:
        field, subject = condition.field, condition.subject
        if not (field and subject and field.scale == Meaning.Scale.ACTIVITY):
            continue
        for tag in _mentions(case, condition):
            typed, value = question.word(tag.start), stored_values(tag)[0]
            is_derived = stem(typed) == stem(value.casefold()) and singular(typed) != singular(value.casefold())
            if is_derived and tag.end == tag.start + 1 and tag.start not in question.vouched:
                label = subject.label(question.lang, field.name)
                yield fault("guess", "guessed_value", question.tagged, [tag.start], field=label, part=value)


def _grades_as_groups(case: Case) -> Iterator[Fault]:
    """ "High severity" and "average priority" are about the grade itself, and not about the rows that each has."""
    question = case.question
    for cue in question.whole_tags("highest", "lowest", "mean"):
        for tag in question.at(cue.end):
            field = field_of(tag) if tag.sense.kind == "field" and holds(case, tag) else None
            if not field or field.name not in case.plan.groups or cue.start in question.vouched:
                continue
            is_a_code = SUBJECTS[tag.sense.subject].words["fields"][field.name].get("is_code")
            if is_a_code or (field.scale == Meaning.Scale.INJURY and field.role != Role.KIND):
                words = range(cue.start, tag.end)
                yield fault("guess", "no_effect", question.tagged, words, subject=case.plan.label(question.lang))
