"""A fragment that turns to other records, as "and flaring?" does, asked again with the last names and period."""

from asking import documents
from asking.asides.message import is_key
from asking.checking.case import stored_values
from asking.checking.outline import Outline
from asking.checking.question import Question
from asking.checking.traits import traits_of
from asking.grammar.followups import reads_a_level
from asking.memory import Memory
from asking.proposals import Trial
from asking.tagging import Tagged
from asking.tagging.tags import Tag
from asking.tokens import say
from core.phrases import listed
from domains.catalog import SUBJECTS, Entity, Kind, Subject
from domains.query.describe import period_text
from mcp_router.plans import Route

_FRAGMENT = 3  # words
_FRAGMENT_OF_THE_SAME_TOPIC = 6
_SHORT_QUESTION = 10
_MOST_NAMES = 5
_OF_THE_PRESENT = {"unfinished", "some_statuses", "latest"}


def in_full(tagged: Tagged, trials: list[Trial], before: Memory) -> str | None:
    """None if the question stands alone, or if its plan has kept all that it should."""
    if not before.frames or before.was_unanswered:
        return None
    if not trials:
        return _with_the_name_looked_up(tagged, before)
    trial = next((each for each in trials if not each.faults), trials[0])
    if any(fault.rule == "topic" for fault in trial.faults):
        return None  # no name or period would make those the right records
    plan, question = Outline.of(trial.proposal.routes), Question(tagged, trial.proposal)
    has_dropped = any(fault.rule == "follow_up" for fault in trial.faults)
    if not (has_dropped or _is_a_fragment(question, trial, plan, before)):
        return None
    is_of_now = not _OF_THE_PRESENT.isdisjoint(traits_of(plan, tagged.today)) or bool(question.tags("current"))
    is_a_failed_edit = trial.proposal.follows_up and bool(before.frames[-1].analysis)  # it has the names, to no use
    if is_a_failed_edit and not any(tag.sense.weight for tag in tagged.tags):
        return None  # no word of it says which other records are meant
    names = "" if _has_names(plan, before) and not is_a_failed_edit else _names(question, plan, before, is_of_now)
    names = names or _names_of_the_edit(question, trial, plan)
    is_in_force = not has_dropped and any(map(_runs_until_a_date, plan.subjects.values()))
    is_sure = bool(names) or has_dropped or (_is_related(plan, before) and _adds_up_all_time(question, plan))
    period = "" if is_of_now or is_in_force else _period(question, before, is_sure)
    if not (names or (period and not plan.periods)):
        return None
    return _followed_by(tagged, names, period)


def _followed_by(tagged: Tagged, *parts: str) -> str:
    start = max((tag.end for tag in tagged.tags if tag.sense.kind in ("and", "follow") and not tag.start), default=0)
    asked = tagged.text[tagged.tokens[start - 1].end if start else 0 :].strip("?., ")
    return " ".join(filter(None, [asked, *parts]))


def _with_the_name_looked_up(tagged: Tagged, before: Memory) -> str | None:
    """After a well's depth, "and the total cost?" has no plan alone, and only the name to carry."""
    last = before.frames[-1]
    is_a_lookup = (last.about.lists and last.filters == last.names) or reads_a_level(last)
    is_named = any(tag.sense.kind == "value" and is_key(tag) and _is_a_name(tag) for tag in tagged.tags)
    is_short = sum(token.is_word for token in tagged.tokens) <= _SHORT_QUESTION
    names = [str(name) for condition in last.names for name in condition.values]
    if not (is_a_lookup and is_short and len(names) == 1) or is_named or documents.are_meant(tagged):
        return None
    return _followed_by(tagged, say(tagged.lang, "for_names", names=names[0]))


def _is_a_fragment(question: Question, trial: Trial, plan: Outline, before: Memory) -> bool:
    if trial.proposal.follows_up and not (trial.faults and before.frames[-1].analysis):
        return False
    if question.tags("afresh") or question.phrases("widens") or any(s.lists for s in plan.subjects.values()):
        return False
    if any(is_key(tag) and (tag.sense.kind == "period" or _is_a_name(tag)) for tag in question.tags("period", "value")):
        return False
    words = sum(token.is_word for token in question.tagged.tokens)
    if words <= _SHORT_QUESTION and before.frames[-1].periods and _adds_up_all_time(question, plan):
        return True
    return words <= (_FRAGMENT_OF_THE_SAME_TOPIC if _is_related(plan, before) else _FRAGMENT)


def _is_related(plan: Outline, before: Memory) -> bool:
    """As losses and targets are to production."""
    last = before.frames[-1].about
    topic = {last.name, last.words.get("borrows")} - {None}
    shares_it = any(not topic.isdisjoint((each.name, each.words.get("borrows"))) for each in plan.subjects.values())
    return shares_it and last.name not in plan.subjects


def _adds_up_all_time(question: Question, plan: Outline) -> bool:
    """After a question about one month, few want every record there is without saying so."""
    traits = traits_of(plan, question.tagged.today)
    adds_up = bool(question.tags("count")) or all(query.measures for query in plan.results)
    is_a_total = bool(plan.results) and adds_up and "all_time" in traits
    return is_a_total and _OF_THE_PRESENT.isdisjoint(traits) and not question.tags("all_time", "current")


def fits(routes: list[Route]) -> bool:
    """Whether the longer question's plan may be taken. A name that is only looked for in text did not fit."""
    plan = Outline.of(routes)
    return bool(plan.subjects) and not any("contains" in each.filter.op for each in plan.conditions)


def _runs_until_a_date(subject: Subject) -> bool:
    """As a contract does, which is not about the year in which it began."""
    return subject.is_own and any(entry.get("ahead") for entry in subject.words["fields"].values())


def _is_a_name(tag: Tag) -> bool:
    field = SUBJECTS[tag.sense.subject].by_name[tag.sense.field]
    return bool(field.entity) or field.kind == Kind.ID


def _has_names(plan: Outline, before: Memory) -> bool:
    """Its own, or all of them: "which well?" stays within the last field, but not within the last well."""
    groups = {subject.entity_of(name) for subject in plan.subjects.values() for name in plan.groups} - {None}
    is_across = bool(groups) and (groups, _entities(before)) != ({Entity.WELL}, {Entity.FIELD})
    return is_across or plan.looks_up_a_record or any(each.entity for each in plan.conditions)


def _entities(before: Memory) -> set[Entity]:
    last = before.frames[-1]
    fields = before.focus.members or [condition.field for condition in last.filters]
    return {entity for name in fields if (entity := last.about.entity_of(name))}


def _names_of_the_edit(question: Question, trial: Trial, plan: Outline) -> str:
    """Asked again with no conversation behind it, "that vendor" would be every vendor."""
    selected = {name for each in plan.conditions if each.entity and not each.is_negated for name in each.texts}
    names = sorted(selected.difference(*map(stored_values, question.tags("value"))))
    return (
        say(question.lang, "for_names", names=listed(names, question.lang))
        if names and trial.proposal.follows_up
        else ""
    )


def _names(question: Question, plan: Outline, before: Memory, is_of_now: bool) -> str:
    """ "Late orders?" is about the last vendor, but starts afresh after a well."""
    last = before.frames[-1].about
    refers = any(field.refers_to == last.name for subject in plan.subjects.values() for field in subject.fields)
    if refers and len(numbers := before.focus.members.get(last.key[0], [])) == 1:  # an incident's own actions
        return say(question.lang, "for_names", names=numbers[0])
    is_shared = any(subject.field_for(entity) for subject in plan.subjects.values() for entity in _entities(before))
    if (is_of_now and not is_shared) or not 0 < len(before.names) <= _MOST_NAMES:
        return ""
    return say(question.lang, "for_names", names=listed(before.names, question.lang))


def _period(question: Question, before: Memory, is_sure: bool) -> str:
    """One day is too little to go by: "TRIR?" after yesterday's oil is a new question."""
    periods = before.frames[-1].periods
    if len(periods) != 1 or question.tags("period", "all_time") or not periods[0].is_whole_days:
        return ""
    is_one_day = periods[0].first_day == periods[0].last_day
    return period_text(periods[0], question.lang, True) if is_sure or not is_one_day else ""
