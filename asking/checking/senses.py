"""Whether a plan bears out one sense of a word. Most cues only need a trait, which needs.toml gives."""

import math
import tomllib
from collections.abc import Callable
from pathlib import Path

from asking import site
from asking.checking.case import Case, field_of, stored_values
from asking.checking.outline import measured_by, overlap, used_by
from asking.tagging.dates import completed, resolve
from asking.tagging.mentions import words_for
from asking.tagging.tags import Tag
from asking.tokens import grammar, singular
from domains.catalog import SUBJECTS, Kind, Role, Shape, split_words
from domains.models import Meaning
from domains.query.spec import bucket_seconds
from domains.units import find_unit

_CUES = tomllib.loads(Path(__file__).with_name("needs.toml").read_text(encoding="utf-8"))
FREE, NEVER = (frozenset(split_words(_CUES[key])) for key in ("free", "never"))
NEEDS = {cue: frozenset(split_words(traits)) for cue, traits in _CUES["needs"].items()}
_SAME_IN_ANY_SUBJECT = (Role.DEPTH,)  # a well's depth is its latest drilling event's


def holds(case: Case, tag: Tag) -> bool:
    sense = tag.sense
    if sense.kind == "value":  # a name is the same name in any subject
        return _value(case, tag)
    if sense.subject and sense.subject not in case.plan.subjects:
        return sense.subject in SUBJECTS and _of_another_subject(case, tag)
    if test := TESTS.get(sense.kind):
        return test(case, tag)
    return (not sense.field or _field(case, tag)) and (sense.kind in FREE or case.has(*NEEDS.get(sense.kind, ())))


def _of_another_subject(case: Case, tag: Tag) -> bool:
    """Wells and sensors are subjects of their own, and are also what other subjects' rows belong to."""
    subject, field, plan = SUBJECTS[tag.sense.subject], field_of(tag), case.plan
    if field and field.role in _SAME_IN_ANY_SUBJECT:
        return any(query.about.name_of(field.role) in used_by(query) for query in plan.queries)
    if tag.sense.kind != "hint" and not (tag.sense.kind == "field" and (tag.sense.field,) == subject.key):
        return False
    if subject.lists:
        labels_a_name = any(each.sense.kind == "value" and _value(case, each) for each in case.question.at(tag.end))
        return labels_a_name or any(each.field_for(subject.lists) for each in plan.subjects.values())
    return case.has("reference") and any(each.filter.field in subject.key for each in plan.conditions)


def _value(case: Case, tag: Tag) -> bool:
    plan, field = case.plan, field_of(tag)
    if not plan.texts.isdisjoint(stored_values(tag)):
        return True
    if tag.sense.subject not in plan.subjects or not field:
        return False
    on_the_field = [each for each in plan.conditions if each.field == field]
    if any("contains" in each.filter.op for each in on_the_field):
        return True  # nothing has that name, and the plan says what it looked for
    if field.scale and on_the_field and case.question.tags("not_yet"):
        return True  # "not yet shipped" is the statuses before that one
    rules = [each.field for each in plan.conditions if each.field and each.field.kind == Kind.FLAG]
    is_a_rule = field.scale and any(field.name in need.split("|") for rule in rules for need in rule.needs)
    is_on_its_card = not field.entity or SUBJECTS[tag.sense.subject].lists not in (None, field.entity)
    return bool(is_a_rule) or (plan.looks_up_a_record and is_on_its_card)


def _field(case: Case, tag: Tag) -> bool:
    name, field = tag.sense.field, field_of(tag)
    if field and (field.entity or field.kind == Kind.ID):
        return True  # "the oil of our wells" asks for no breakdown, and the form sees to "which wells"
    names = {name} | {each.sense.field for each in case.question.tags("verb") if each.sense.value == name}
    queries = [query for query in case.plan.queries if query.subject == tag.sense.subject]
    if any(names & used_by(query) or field in measured_by(query) for query in queries):
        return True
    usual = (*SUBJECTS[tag.sense.subject].summary, SUBJECTS[tag.sense.subject].time)
    is_filtered = any(each.filter.field == name for each in case.plan.conditions)
    is_told = any(field and field.role in each.declared("roles") for each in case.plan.analyses)
    return is_filtered or is_told or any(name in (*each.values, *usual) for each in case.plan.analyses)


def _flag(case: Case, tag: Tag) -> bool:
    subject, name = SUBJECTS[tag.sense.subject], tag.sense.field
    entries = subject.words["fields"]
    names = {name, entries[name].get("once_done", name)}
    names |= {other for other, entry in entries.items() if entry.get("implies") in names}
    names |= {subject.name_of(Role.UNFINISHED)} if _means_done(tag) and case.question.tags("not", "not_yet") else set()
    used = {each for query in case.plan.queries if query.about is subject for each in used_by(query)}
    used |= {each.filter.field for each in case.plan.conditions}
    is_told = case.has("events", "overview", "injury_rate") or case.plan.looks_up_a_record
    return bool(used & names) or is_told or name == subject.trusted


def _number(case: Case, tag: Tag) -> bool:
    plan = case.plan
    if plan.looks_up_a_record or case.has("event"):  # "the 10 days after the trip"
        return True
    given = [value for each in plan.conditions for value in (*each.filter.values, len(each.texts) or None)]
    given += [value for analysis in plan.analyses for value in analysis.values]
    for query in plan.queries:
        seconds = bucket_seconds(query.bucket or "") or 0
        given += [query.limit, query.offset and query.offset + 1, seconds, seconds / 60, seconds / 3600]
    for period in plan.periods if case.follows_up else ():  # "and 11-15?"
        given += [day.day for day in (period.first_day, period.last_day) if day]
    return any(math.isclose(tag.sense.value.value, abs(each)) for each in given if isinstance(each, int | float))


def _unit(case: Case, tag: Tag) -> bool:
    plan = case.plan
    measures = [each for query in plan.queries for each in (*query.measures, *query.show)]
    given = [each.unit for each in measures] + [term.unit for each in measures for term in each.terms]
    given += [each.filter.unit for each in plan.conditions] + [each.params.get("unit") for each in plan.analyses]
    given += [field.unit for query in plan.queries for field in measured_by(query)] + list(plan.texts)
    unit = find_unit(tag.sense.value)
    if unit is None:  # a currency
        return tag.sense.value in given
    found = filter(None, (find_unit(each) for each in given if each))
    return (unit.symbol == "hours" and case.has("duration")) or any(each.symbol == unit.symbol for each in found)


def _period(case: Case, tag: Tag) -> bool:
    question, periods, today = case.question, case.plan.periods, case.question.tagged.today
    when = tag.sense.value
    is_counted_from_elsewhere = when.previous or when.counts_back or question.tags("zone") or case.has("event")
    if is_counted_from_elsewhere or (case.follows_up and periods != case.last.periods):
        return bool(periods)
    try:
        beside = question.tags("period") if tag in question.all_tags else []  # these may lend it their year
        dated = completed([when, *(each.sense.value for each in beside)], [])[0]
        meant = [resolve(each, today, ahead) for each in (when, dated) for ahead in (False, True)]
    except ValueError:
        return bool(periods)
    if any(overlap(one, other) for one in meant for other in periods) or case.has("dated"):
        return True
    is_today = meant[0].first_day == today == meant[0].last_day
    return (is_today and case.has("unfinished", "latest")) or (case.plan.looks_up_a_record and case.has("verdict"))


def _current(case: Case, tag: Tag) -> bool:
    """A register is always as of now. A series needs its latest value, or a period that reaches the present."""
    question, plan = case.question, case.plan
    reaches_now = any(not each.last_day or each.last_day >= question.tagged.today for each in plan.periods)
    if reaches_now or case.has("latest", "unfinished", "status"):
        return True
    if plan.periods:
        is_compared = any(each.end == tag.start for each in question.tags("compare"))  # "in May against now"
        return not question.tags("period") or (question.has("moves_on", tag.start) and not is_compared)
    if any(each.field and each.field.scale == Meaning.Scale.ACTIVITY for each in plan.conditions):
        return False  # "is it drilling now?" is not all the drilling so far
    is_of_a_log = any(query.about.shape == Shape.LOG for query in plan.results)
    picks_one = is_of_a_log and bool(question.tags("which", "asks"))  # "which well is the rig on now?"
    return not picks_one and not any(query.about.is_series for query in plan.results)


def _latest(case: Case, tag: Tag) -> bool:
    """A register keeps one status for each row, which is its latest. A ratio is that of the latest day."""
    is_a_ratio = any(each.name in query.about.ratio_by_name for query in case.plan.results for each in query.measures)
    if is_a_ratio and case.has("one_day") and not (case.question.tags("period", "same_time") or case.follows_up):
        return True
    beside = [each for each in case.question.tags("field") if each.end == tag.start or each.start == tag.end]
    is_of_a_status = any((field := field_of(each)) and field.role == Role.STATUS for each in beside)
    return case.has(*NEEDS["latest"]) or (is_of_a_status and case.has("groups"))


def _not(case: Case, tag: Tag) -> bool:
    """What is "not delivered yet" is unfinished."""
    is_open = any(each.field and each.field.role == Role.UNFINISHED for each in case.plan.conditions)
    return case.has(*NEEDS["not"]) or (is_open and any(map(_means_done, case.question.tags("value", "flag"))))


def _means_done(tag: Tag) -> bool:
    field = field_of(tag)
    if not field or tag.sense.kind == "flag":
        return bool(field and field.role == Role.FINISHED)
    meanings = {site.meanings(field.scale).of(value) for value in stored_values(tag)} if field.scale else set()
    return not meanings.isdisjoint(("delivered", "completed"))


def _done(case: Case, tag: Tag) -> bool:
    """That orders arrived is said by their status, or by a date other than the one on which they were placed."""
    fields = [(query.about, query.about.by_name.get(name)) for query in case.plan.queries for name in used_by(query)]
    roles = {subject.role_of(name) for subject, field in fields if field for name in (field.name, *field.needs)}
    is_told = case.plan.analyses or case.plan.looks_up_a_record or case.has("share", "unfinished", "some_statuses")
    return bool(is_told) or not roles.isdisjoint((Role.DONE_DATE, Role.DUE_DATE))


def _same_time(case: Case, tag: Tag) -> bool:
    """ "The same day in January" is not all of January, and "that month" is no one day."""
    units = {each.sense.value for each in case.question.tags("bucket") if tag.start <= each.start < tag.end}
    if "day" in units:
        return case.has("one_day") or (case.has("period") and not case.question.whole_tags("period"))
    return case.has("period") and not (units and case.has("one_day"))


def _all_time(case: Case, tag: Tag) -> bool:
    words = " ".join(map(case.question.word, range(tag.start, tag.end)))
    if words in grammar("so_far") and case.plan.periods == case.last.periods:
        return True
    return case.has("all_time") or bool(case.question.tags("period", "same_time", "that"))


def _clock(case: Case, tag: Tag) -> bool:
    """A time of day that opens the message, as in "Morning team," and "Pagi pak,", is a greeting."""
    question = case.question
    vocative = {each.end for each in question.at(tag.end) if each.sense.kind == "filler"}
    greets = tag.start == 0 and any(question.word(at) in (",", ".", "!") for at in {tag.end, *vocative})
    return case.has("clock", "one_day", "latest") or (greets and question.has("greets", 0))


def _bucket(case: Case, tag: Tag) -> bool:
    name = tag.sense.value
    if case.plan.is_grouped_by(name) or case.has("date", "event"):
        return True
    if name in ("day", "hour") and case.has("mean", "rate", "one_day", "duration", "median", "stddev"):
        return True
    return bool(case.plan.periods) and not case.question.has("distributes", tag.start - 1)


def _every(case: Case, tag: Tag) -> bool:
    is_daily = tag.sense.value == "day" and case.has("mean", "rate", "one_day", "extreme", "latest", "rows", "median")
    return is_daily or case.plan.is_grouped_by(tag.sense.value)


def _by(case: Case, tag: Tag) -> bool:
    """ "Cost per metre" needs a rate."""
    kinds = {each.sense.kind for each in case.question.at(tag.end)}
    if "unit" in kinds and "bucket" not in kinds:
        return case.has("rate", "ranking")
    return case.has("groups", "mean", "rate", "rows", "ranking", "one_day", "period")


def _link(case: Case, tag: Tag) -> bool:
    """ "Due to" and "related to" tie the rows to a cause, a text or a name, or else to what the rows are."""
    following = [each for each in case.question.at(tag.end) if each.sense.kind in ("hint", "value")]
    return any(holds(case, each) for each in following) or case.has("cause", "text", "kind", "name")


def _compare(case: Case, tag: Tag) -> bool:
    if tag.sense.field and not _field(case, tag):
        return False
    if case.has("groups", "change", "ranking", "reference", "share"):
        return True
    named = {each.sense.field for each in case.question.all_tags}  # oil beside gas is a comparison if both were named
    unnamed = {measure.name for query in case.plan.queries for measure in query.measures} - named
    return case.has("comparison") and (len(unnamed) < 2 or bool(case.plan.queries[1:]))


def _more_or_less(case: Case, tag: Tag) -> bool:
    """ "More than 40" needs a threshold. "More than D02" may be answered with both figures."""
    is_of_a_number = any(0 <= each.start - tag.end <= 1 for each in case.question.tags("number"))
    is_used = not tag.sense.field or _field(case, tag)
    return (is_used and case.has("threshold")) or (not is_of_a_number and _compare(case, tag))


def _light(case: Case, tag: Tag) -> bool:
    """A filler needs nothing, and a light word one of its traits. Wells "pump" volumes, and no hours."""
    if tag.sense.subject and singular(case.question.word(tag.start)) in words_for("equipment"):
        return tag.end > tag.start + 1 or not case.has("duration") or case.has("name")
    return not tag.sense.value or case.has(*tag.sense.value)


def _unkept(case: Case, tag: Tag) -> bool:
    return not any(tag.start == each.end or tag.end == each.start for each in case.question.tags("by", "which"))


def _exclaims(case: Case, tag: Tag) -> bool:
    """Before a noun it describes the noun: "sweet gas"."""
    return not any(each.sense.kind in ("field", "hint") for each in case.question.at(tag.end))


def _topic(case: Case, tag: Tag) -> bool:
    spellings = [tag.sense.value] if isinstance(tag.sense.value, str) else tag.sense.value
    return not case.plan.texts.isdisjoint(spellings)


def _quote(case: Case, tag: Tag) -> bool:
    return tag.sense.value.casefold() in {text.casefold() for text in case.plan.texts}


TESTS: dict[str, Callable[[Case, Tag], bool]] = {
    **dict.fromkeys(("field", "weak_field", "verb", "asks", "code"), _field),
    **dict.fromkeys(("because", "contains"), _link),
    **dict.fromkeys(("gt", "lt"), _more_or_less),
    "flag": _flag,
    "number": _number,
    "unit": _unit,
    "quote": _quote,
    "topic": _topic,
    "exclaims": _exclaims,
    "period": _period,
    "current": _current,
    "latest": _latest,
    "not": _not,
    "done": _done,
    "all_time": _all_time,
    "same_time": _same_time,
    "clock": _clock,
    "bucket": _bucket,
    "every": _every,
    "by": _by,
    "compare": _compare,
    "filler": _light,
    "unkept": _unkept,
}
