"""Rule 2: the form fits. "When" wants a date, "how many wells" a count of wells, and "which vendor" a vendor."""

from collections.abc import Iterator

from asking.checking.case import Case, field_of
from asking.checking.effects import applied
from asking.checking.faults import Fault, fault, say
from asking.checking.question import Question
from asking.checking.senses import holds
from asking.tagging.tags import Tag, tokens_of
from domains.catalog import Agg, Entity, Kind
from domains.models import Meaning
from domains.query.spec import COUNT

Wanted = Iterator[tuple[str, range]]  # each form that the plan lacks, and the words that ask for it
_LONGER_THAN_A_ROW = ("week", "month", "quarter")
_PLAIN_FORMS = ("duration", "length", "party", "place", "figure")
_NOUNS = ("hint", "field", "weak_field", "bucket", "unit", "flag", "value")
_BREAKS_DOWN = ("by", "split", "which", "count", "often", "amount", "sum", "mean", "share", "compare", "every")


def wrong_forms(case: Case) -> list[Fault]:
    question, lang = case.question, case.question.lang
    subject = case.plan.label(lang)
    found = [
        fault("form", "wrong_form", question.tagged, words, form=say(lang, f"form_{form}"), subject=subject)
        for rule in (_question_words, _when, _why, _how_many, _days_without, _which, _by, _list)
        for form, words in rule(case)
        if rule is _days_without or not _is_vouched_for(case, form, words)
    ]
    if case.has("verdict") and not _asks_yes_or_no(question):
        found.append(fault("form", "not_yes_or_no", question.tagged))
    return [*found, *_activities_as_jobs(case), *_own_doing(case), *_last_of_another_thing(case)]


def _own_doing(case: Case) -> Iterator[Fault]:
    """A status says that an order was approved, and not that the asker did it."""
    question, done = case.question, {tag.start for tag in applied(case, "value")}
    for words in question.phrases("own_doing"):
        if words.stop in done:
            yield fault("form", "not_by_whom", question.tagged, [*words, words.stop])


def _last_of_another_thing(case: Case) -> Iterator[Fault]:
    """The cost of "the last well" is not that of the last event, nor is the oil of "the first month" a day's."""
    question = case.question
    picks = [q for q in case.plan.results if q.limit and not q.measures and case.has("latest", "earliest")]
    for cue in question.whole_tags("latest", "earliest") if picks and not question.vouched else ():
        at = max((tag.end for tag in question.at(cue.end) if tag.sense.kind == "number"), default=cue.end)
        nouns = _nouns_at(case, at) if question.lang == "en" else []
        is_a_span = any(noun.sense.kind == "bucket" and noun.sense.value in _LONGER_THAN_A_ROW for noun in nouns)
        is_a_well = any((field := field_of(noun)) and field.entity == Entity.WELL for noun in nouns)
        asks_a_figure = question.whole_tags("amount", "count", "sum") or question.has("of_which", cue.start - 2)
        if (is_a_span or (is_a_well and picks[0].about.exceptions)) and asks_a_figure:
            words = range(cue.start, nouns[0].end)
            yield fault("form", "no_effect", question.tagged, words, subject=case.plan.label(question.lang))


def _is_vouched_for(case: Case, form: str, words: range) -> bool:
    """A model may know that a column tells who or where, but its word makes no figure a date, a duration or a name."""
    if case.question.is_planned_by_a_model and form in ("date", *_PLAIN_FORMS):
        return form in ("party", "place") and case.has("rows", "groups") and case.question.vouched.issuperset(words)
    return case.question.vouched.issuperset(words)


def _asks_yes_or_no(question: Question) -> bool:
    is_asked = question.phrases("yes_or_no") or any(question.word(i) == "?" for i in question.asked)
    words = [question.word(i) for i in question.asked if question.tagged.tokens[i].is_word]
    return bool(is_asked) and not question.phrases("open") and words[-1:] != ["apa"]  # "statusnya apa?"


def _question_words(case: Case) -> Wanted:
    question = case.question
    answered = tokens_of(tag for tag in applied(case, "asks") if _is_told(case, tag))
    for form in _PLAIN_FORMS:
        for words in question.phrases(form):
            is_met = (
                (case.has(form) and not _lists_no_duration(case, form))
                or words.start in answered
                or _is_in_a_longer_phrase(case, words)
            )
            if not is_met and not _means_something_else(case, form, words):
                yield form, words


def _lists_no_duration(case: Case, form: str) -> bool:
    """A whole list of orders does not say how long they take, though each row might."""
    plan, numbered = case.plan, (query.about.by_name[query.about.key[0]].kind == Kind.ID for query in case.plan.results)
    are_plain = all(not (query.measures or query.show or query.limit) for query in plan.results)
    is_named = plan.analyses or case.has("name", "text", "unfinished")
    return form == "duration" and are_plain and all(numbered) and not is_named


def _means_something_else(case: Case, form: str, words: range) -> bool:
    question = case.question
    if form == "figure":  # a list comes with its count and its dates
        return case.has("rows") and bool(question.tags("count", "since_last", "when", "list", "bucket"))
    if form == "party":  # "D01 or D02: who lost more?"
        return not _opens_a_question(question, words.start) or (case.has("groups") and bool(question.tags("compare")))
    how_things_stand = question.tags("doing") or question.phrases("how_things_stand")
    return form == "place" and (not _opens_a_question(question, words.start) or bool(how_things_stand))


def _is_in_a_longer_phrase(case: Case, words: range) -> bool:
    """Such as the "how long" of "how long since", which the latest row answers."""
    return any(tokens_of([tag]) > set(words) for tag in applied(case))


def _opens_a_question(question: Question, i: int) -> bool:
    before = question.clause_before(i)
    is_last = not any(question.tagged.tokens[at].is_word for at in question.asked if at > i)
    return question.lang == "id" or not before or is_last or question.has("opens_a_question", before[-1])


def _when(case: Case) -> Wanted:
    for tag in case.question.whole_tags("when"):
        asks = tag.end > tag.start + 1 or _opens_a_question(case.question, tag.start)
        if asks and not case.has("date"):
            yield "date", range(tag.start, tag.end)


def _why(case: Case) -> Wanted:
    """A count of spills by category does not say what caused them."""
    splits = set(case.plan.groups) - {each.filter.field for each in case.plan.conditions}
    for tag in () if splits or case.has("rows") else case.question.whole_tags("why"):
        if not holds(case, tag):
            yield "cause", range(tag.start, tag.end)


def _noun_after(case: Case, at: int) -> list[Tag]:
    """The senses of a noun phrase's head: its last noun in English, and its first in Indonesian."""
    question = case.question
    head: list[Tag] = []
    while question.has("determiner", at):
        at += 1
    while nouns := _nouns_at(case, at):
        head, at = nouns, nouns[0].end
        if question.lang == "id" or (question.word(at - 1).endswith("s") and question.word(at - 1) != "gas"):
            break
    return head


def _nouns_at(case: Case, at: int) -> list[Tag]:
    starting = [tag for tag in case.question.tags(*_NOUNS) if tag.start == at]
    own = [tag for tag in starting if tag.sense.subject in ("", *case.plan.subjects) or holds(case, tag)]
    return [tag for tag in own if tag.end == max(each.end for each in own)]


def _how_many(case: Case) -> Wanted:
    for cue in case.question.whole_tags("count"):
        nouns = _noun_after(case, cue.end)
        is_an_item = any(tag.start == cue.end for tag in applied(case, "topic"))  # "how many pumps did we buy"
        if nouns and not is_an_item and not any(_is_counted(case, noun) for noun in nouns):
            yield "count", range(cue.start, nouns[0].end)
        is_a_split = any(tag.sense.kind == "split" for tag in case.question.at(cue.end))
        if not nouns and is_a_split and case.question.word(cue.end).endswith("s"):  # "breakdowns" are things
            yield "count", range(cue.start, cue.end + 1)


def _days_without(case: Case) -> Wanted:
    """ "Days without a trip in May" are counted within May, and not since its last trip."""
    today = case.question.tagged.today
    is_over = any(period.last_day and period.last_day < today for period in case.plan.periods)
    for cue in case.question.tags("since_last") if is_over and case.has("latest") else ():
        if case.question.word(cue.end - 1) in ("without", "tanpa"):
            yield "count", range(cue.start, cue.end)


def _is_counted(case: Case, noun: Tag) -> bool:
    plan, field, kind = case.plan, field_of(noun), noun.sense.kind
    if kind == "bucket":
        return plan.is_grouped_by(noun.sense.value) or case.has("duration", "latest", "count")
    if kind in ("field", "weak_field") and field and field.is_dimension:
        is_distinct = any(m.name == field.name and m.agg == Agg.DISTINCT for q in plan.results for m in q.measures)
        is_each_row = any(query.about.key == (field.name,) for query in plan.results)
        is_by_nature = any("count" in analysis.declared("traits") for analysis in plan.analyses)
        return is_distinct or is_each_row or is_by_nature or field.name in plan.groups
    return holds(case, noun) and (kind != "hint" or any(noun.sense.subject == each for each in plan.subjects))


def _activities_as_jobs(case: Case) -> Iterator[Fault]:
    """A workover is many rows of activity, so their count is no count of workovers."""
    question = case.question
    only_counts = any([measure.name for measure in query.measures] == [COUNT] for query in case.plan.results)
    for cue in question.whole_tags("count", "often", "amount") if only_counts else ():
        nouns = _noun_after(case, cue.end)
        is_an_activity = any((field := field_of(noun)) and field.scale == Meaning.Scale.ACTIVITY for noun in nouns)
        if is_an_activity and all(noun.sense.kind == "value" for noun in nouns) and not question.vouched:
            yield fault("form", "counts_activities", question.tagged, tokens_of(nouns))


def _which(case: Case) -> Wanted:
    """ "Which well", "per well" and "list the wells" all want wells."""
    question = case.question
    for cue in (*question.tags("which"), *question.whole_tags("by", "list")):
        before = [tag for tag in applied(case, "field") if tag.end == cue.start]
        nouns = before if (question.lang, cue.sense.kind) == ("id", "which") else _noun_after(case, cue.end)
        nouns = [] if cue.sense.kind != "which" and _labels_a_name(case, nouns) else nouns
        members = [n for n in nouns if n.sense.kind == "field" and (field := field_of(n)) and field.is_dimension]
        if members and not any(_is_told(case, noun) for noun in members):
            yield "members", range(min(cue.start, members[0].start), max(cue.end, members[0].end))
        elif cue.sense.kind == "which" and (lacked := _lacked_things(case, cue)):
            yield "members", range(min(cue.start, lacked[0].start), max(cue.end, lacked[0].end))


def _lacked_things(case: Case, which: Tag) -> list[Tag]:
    """Incidents have no well, and their commonest category is no answer to "which well had the most?"."""
    plan, is_english = case.plan, case.question.lang == "en"
    beside = [t for t in case.question.tags("field") if (t.start == which.end if is_english else t.end == which.start)]
    things = [tag for tag in beside if (field := field_of(tag)) and field.entity]
    is_by_a_thing = any(subject.entity_of(name) for subject in plan.subjects.values() for name in plan.groups)
    is_told = is_by_a_thing or plan.analyses or any(tag.sense.subject in plan.subjects for tag in beside)
    return things if plan.groups and not is_told else []


def _by(case: Case) -> Wanted:
    """ "Orders by well" wants a breakdown, even of records that have no well."""
    question = case.question
    for cue in () if case.has("groups") else question.tags("by"):
        nouns = [
            tag
            for tag in question.at(cue.end)
            if (field := field_of(tag)) and tag.sense.kind == "field" and field.entity
        ]
        is_a_label = any(tag.sense.kind == "value" for noun in nouns for tag in question.at(noun.end))
        if nouns and not is_a_label and not any(noun.sense.subject in case.plan.subjects for noun in nouns):
            yield "members", range(cue.start, nouns[0].end)


def _labels_a_name(case: Case, nouns: list[Tag]) -> bool:
    return any(
        each.filter.field == noun.sense.field and not each.is_negated for each in case.plan.conditions for noun in nouns
    )


def _is_told(case: Case, noun: Tag) -> bool:
    """Whether the answer names the members of this field."""
    plan, name = case.plan, noun.sense.field
    is_in_rows = any(not query.measures for query in plan.results)
    is_by_nature = any({"rows", "groups"} & set(analysis.declared("traits")) for analysis in plan.analyses)
    is_measured = any(measure.name == name for query in plan.results for measure in query.measures)
    return name in plan.groups or is_in_rows or is_by_nature or is_measured


def _list(case: Case) -> Wanted:
    """ "Show the incidents that ..." wants the incidents themselves."""
    question = case.question
    if case.has("rows", "ranking") or case.plan.analyses or question.whole_tags(*_BREAKS_DOWN):
        return
    numbered = {query.subject for query in case.plan.results if query.about.by_name[query.about.key[0]].kind == Kind.ID}
    for cue in question.whole_tags("list", "show"):
        if nouns := [n for n in _noun_after(case, cue.end) if n.sense.kind == "hint" and n.sense.subject in numbered]:
            yield "rows", range(cue.start, nouns[0].end)
