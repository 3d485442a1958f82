"""Rule 4: a follow-up keeps every part of the last plan that it does not change."""

from collections.abc import Iterator

from asking.checking.case import Case, field_of
from asking.checking.effects import applied
from asking.checking.faults import Fault, fault
from asking.checking.outline import Condition, overlap, used_by
from asking.checking.senses import holds
from asking.pointing import asks_of_those, loose_pronouns
from core.phrases import listed
from domains.catalog import Kind, Role
from domains.query.describe import period_text
from domains.query.spec import COUNT

_CHANGES_THE_PERIOD = ("period", "number", "all_time", "current", "latest", "earliest", "upcoming", "since_last")
_CHANGES_THE_MEASURE = (
    *("field", "weak_field", "verb", "unit", "hint", "flag", "count", "often", "list", "show", "which", "when", "why"),
    *("share", "latest", "earliest", "highest", "lowest", "asks", "summary", "doing"),
)


def dropped_parts(case: Case) -> list[Fault]:
    question, last = case.question, case.last
    if not last.subjects or question.tags("afresh"):
        return []
    if (pronouns := _pronouns(case)) and _lacks_the_pick(case):
        return [fault("follow_up", "no_referent", question.tagged, pronouns, subject=case.plan.label(question.lang))]
    if case.follows_up or _is_of_those(case):
        dropped = [*_conditions(case, last.conditions), *_periods(case), *_measures(case)]
    elif _is_elliptical(case):
        dropped = [*_conditions(case, [each for each in last.conditions if each.entity]), *_periods(case)]
    elif _lists_every_name(case):
        dropped = [last.label(question.lang)]
    else:
        return []
    part = listed(dict.fromkeys(dropped), question.lang)
    return [fault("follow_up", "dropped", question.tagged, part=part)] if dropped else []


def _is_of_those(case: Case) -> bool:
    plan = case.plan
    return (
        asks_of_those(case.question.tagged) and len(plan.queries) == 1 and set(plan.subjects) == set(case.last.subjects)
    )


def _pronouns(case: Case) -> list[int]:
    return [i for i in loose_pronouns(case.question.tagged) if i in case.question.asked]


def _lacks_the_pick(case: Case) -> bool:
    """After "the latest spill", "its actions" are not all the actions."""
    plan, last = case.plan, case.last
    rankings = [query for query in last.results if query.limit and query.group_by != [query.bucket]]
    has_picked = bool(rankings) or any("rank" in analysis.params for analysis in last.analyses)
    ranks_again = case.follows_up and case.has("ranking") and set(plan.subjects) == set(last.subjects)
    ranks_again = ranks_again and not (plan.groups and plan.results == last.results)  # that only repeats the answer
    is_narrowed = case.has("name", "event") or any(each.filter.field in last.groups for each in plan.conditions)
    return has_picked and not (ranks_again or is_narrowed)


def _is_elliptical(case: Case) -> bool:
    """ "What was the total?" and "trir?" say neither of what nor of when."""
    question = case.question
    if any(holds(case, tag) for tag in question.whole_tags("period", "all_time", "value")):
        return False
    if _pronouns(case) or question.whole_tags("follow", "same_time") or any(t.start == 0 for t in question.tags("and")):
        return True
    has_a_noun = any(holds(case, tag) for tag in question.whole_tags("hint", "flag"))
    return not (has_a_noun or case.is_whole) and not set(case.last.subjects).isdisjoint(case.plan.subjects)


def _lists_every_name(case: Case) -> bool:
    """ "On which wells?" after an analysis asks for its wells, and not for all that there are."""
    plan, last = case.plan, case.last
    if not last.analyses or plan.conditions or plan.analyses or not case.question.tags("which"):
        return False
    return all(
        new.lists and any(old.field_for(new.lists) for old in last.subjects.values()) for new in plan.subjects.values()
    )


def _conditions(case: Case, conditions: list[Condition]) -> Iterator[str]:
    question = case.question
    if question.phrases("widens") or question.tags("including") or case.has("one_record"):
        return
    for old in (each for each in conditions if not _is_kept(case, each) and not _is_replaced(case, each)):
        if old.texts:
            yield from sorted(old.texts)
        elif old.subject and old.field:
            yield old.subject.label(question.lang, old.field.name)


def _is_kept(case: Case, old: Condition) -> bool:
    if old.entity:  # the same name, one that the last answer picked, or what stands for it in another subject
        return any(new.entity for new in case.plan.conditions)
    return any(old.filter.field in used_by(query) for query in case.plan.queries) or any(
        new.filter.field == old.filter.field for new in case.plan.conditions
    )


def _is_replaced(case: Case, old: Condition) -> bool:
    """A name by a breakdown over such names, and a category by another, as with "late" after "cancelled"."""
    if old.entity:
        asked = [tag for tag in applied(case, "field") if (field := field_of(tag)) and field.entity]
        return any(tag.sense.field in case.plan.groups for tag in asked)
    if not old.field or not old.subject or old.subject.name not in case.plan.subjects or case.has("injury_rate"):
        return True
    if old.field.role == Role.WELL_KIND and old.is_negated and case.follows_up and case.has("ranking"):
        return True  # only a ranking from the bottom has to leave out the injectors
    if old.field.kind == Kind.ID and any(each.entity for each in case.plan.conditions):
        return True  # by that record's location or vendor
    rivals = [tag for tag in applied(case, "flag", "value", "field") if not ((f := field_of(tag)) and f.entity)]
    return old.field.kind == Kind.NUMBER or old.field.is_time or bool(rivals or applied(case, "unit"))


def _periods(case: Case) -> Iterator[str]:
    plan, last = case.plan, case.last
    is_kept = any(overlap(old, new) for old in last.periods for new in plan.periods)
    has_a_time = any(subject.time and not subject.lists for subject in plan.subjects.values())
    stands_today = case.has("unfinished", "some_statuses") and bool(applied(case, "hint"))  # "its open orders"
    if has_a_time and not (
        is_kept or stands_today or case.has("one_record", "event") or applied(case, *_CHANGES_THE_PERIOD)
    ):
        yield from (period_text(period, case.question.lang) for period in last.periods if period.start)


def _measures(case: Case) -> Iterator[str]:
    if case.question.tags(*_CHANGES_THE_MEASURE) or case.plan.analyses:
        return
    kept = {COUNT}.union(*map(used_by, case.plan.results))
    for query in case.last.results:
        name = query.measures[0].name if len(query.measures) == 1 else COUNT
        ratio = query.about.ratio_by_name.get(name)
        if name not in kept and not (ratio and ratio.over in kept) and name in query.about.words["fields"]:
            yield query.about.label(case.question.lang, name)
