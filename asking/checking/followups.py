"""Rule 4: a follow-up keeps every part of the last plan that it does not change, and changes what it says."""

from collections.abc import Iterator

from asking.asides.message import is_key
from asking.checking.case import Case, field_of
from asking.checking.effects import applied
from asking.checking.faults import Fault, fault, say
from asking.checking.outline import Condition, overlap, used_by
from asking.checking.senses import holds
from asking.checking.traits import traits_of
from asking.pointing import asks_for_some, asks_of_those, goes_on, loose_pronouns
from asking.tagging.tags import Tag, tokens_of
from asking.tagging.words import STRONG
from core.phrases import listed
from domains.catalog import SUBJECTS, Entity, Kind, Role
from domains.query.describe import period_text
from domains.query.spec import COUNT

_CHANGES_THE_PERIOD = ("period", "number", "all_time", "current", "latest", "earliest", "upcoming", "since_last")
_CHANGES_THE_MEASURE = (
    *("field", "weak_field", "verb", "unit", "hint", "flag", "count", "often", "list", "show", "which", "when", "why"),
    *("share", "latest", "earliest", "highest", "lowest", "asks", "summary", "doing"),
)
_SUPERLATIVES = ("most", "fewest", "highest", "lowest", "worst")
_ASKS_OF_ALL_TIME = (*_SUPERLATIVES, "all_time", "sum", "mean", "median", "stddev", "count", "often", "earliest")
_PLACES = (Entity.WELL, Entity.LOCATION, Entity.ASSET, Entity.TAG)


def dropped_parts(case: Case) -> list[Fault]:
    question, last = case.question, case.last
    if not last.subjects or question.tags("afresh"):
        return []
    if _strays(case):
        return [fault("topic", "dropped", question.tagged, part=last.label(question.lang))]
    if words := _idle_condition(case) or _idle_present(case):
        return [fault("effect", "no_effect", question.tagged, words, subject=case.plan.label(question.lang))]
    if (pronouns := _pronouns(case)) and _lacks_the_pick(case):
        return [fault("follow_up", "no_referent", question.tagged, pronouns, subject=case.plan.label(question.lang))]
    if case.follows_up or _is_of_those(case):
        dropped = [*_conditions(case, last.conditions), *_periods(case), *_measures(case)]
    elif _is_elliptical(case):
        names = [each for each in last.conditions if each.entity]
        dropped = [*_conditions(case, names), *_periods(case), *_latest(case)]
    elif _lists_every_name(case):
        dropped = [last.label(question.lang)]
    else:
        return []
    part = listed(dict.fromkeys(dropped), question.lang)
    return [fault("follow_up", "dropped", question.tagged, part=part)] if dropped else []


def _strays(case: Case) -> bool:
    """It turns to other records, though no word of it names them."""
    question, before = case.question, case.last.subjects
    if not before.keys().isdisjoint(case.plan.subjects) or any(subject.lists for subject in before.values()):
        return False
    nouns = [tag for tag in question.whole_tags("hint") if not SUBJECTS[tag.sense.subject].lists]
    shared = tokens_of(tag for tag in nouns if tag.sense.subject in before)  # "order", after work orders
    if any(tag.start not in shared for tag in nouns):
        return False
    own = [tag.sense for tag in applied(case) if tag.sense.subject in case.plan.subjects]
    if own and all(sense.kind == "flag" and sense.field == SUBJECTS[sense.subject].trusted for sense in own):
        return True  # "is that good?" asks for no readings of good quality
    if asks_for_some(question.tagged) and not (_things(case) or any(each.is_series for each in before.values())):
        theirs = tokens_of(tag for tag in question.tags("field", "flag") if tag.sense.subject in before)
        return not any(_says_which_records(tag) for tag in applied(case) if tag.start not in theirs)
    has_places = any(subject.field_for(entity) for subject in before.values() for entity in _PLACES)
    return bool(shared or has_places) and _only_ranks(case, shared)


def _things(case: Case) -> list[Tag]:
    return [tag for tag in case.question.tags("field") if (field := field_of(tag)) and field.entity]


def _says_which_records(tag: Tag) -> bool:
    """A name, a category or a measure does. "Finished" is said of many kinds of records."""
    sense, field = tag.sense, field_of(tag)
    is_a_measure = sense.kind in ("field", "verb") and (not field or field.kind == Kind.NUMBER)
    return is_a_measure or sense.weight >= STRONG or (sense.kind not in ("flag", "field", "period") and is_key(tag))


def _only_ranks(case: Case, nouns: set[int]) -> bool:
    """ "Which field had the most?" does not say of what. "Which is our biggest field?" means production."""
    question = case.question
    things = _things(case)
    ranks = [tag for tag in question.tags(*_SUPERLATIVES) if not tag.sense.subject]
    frame = question.tags("which", "and", "follow", "that", "period", "value")
    plain = [tag for tag in question.tags("filler") if not (tag.sense.value or tag.sense.subject)]
    known = nouns | tokens_of([*things, *ranks, *frame, *plain])
    is_bare = all(i in known or question.tagged.tokens[i].is_mark for i in question.asked)
    asked = max((tag.start for tag in things or question.tags("which")), default=None)
    return is_bare and asked is not None and any(tag.start > asked for tag in ranks)


def _idle_condition(case: Case) -> set[int]:
    """The words of "how many came in?" or "yang lewat tanggal?", where the same rows come back."""
    question, plan, last = case.question, case.plan, case.last
    if not asks_for_some(question.tagged) or case.has("one_record") or question.tags("when", "asks"):
        return set()
    if len(plan.results) != 1 or len(last.results) != 1 or plan.analyses:
        return set()
    (new,), (old,) = plan.results, last.results
    is_counted = all(measure.name == COUNT for measure in new.measures) or new.measures == old.measures
    if not is_counted or new.but(measures=old.measures, show=old.show) != old:
        return set()
    dates = [tag for tag in question.tags("field", "weak_field") if (field := field_of(tag)) and field.is_time]
    light = [tag for tag in question.tags("filler") if tag.sense.value and new.measures == old.measures]
    met = applied(case, "flag", "value", "period", "hint", "count", "amount", "sum", "that", "all_time", "current")
    return tokens_of([*dates, *light, *question.tags("done", "doing")]) - tokens_of(met)


def _idle_present(case: Case) -> set[int]:
    """The "now" of "now in barrels" only moves on. That of "and now?" is all that is asked."""
    question, periods = case.question, case.plan.periods
    now = tokens_of(question.tags("current"))
    known = now | tokens_of(question.tags("and", "follow", "filler", "amount", "count", "that"))
    is_bare = all(i in known or question.tagged.tokens[i].is_mark for i in question.asked)
    is_kept = bool(periods) and periods == case.last.periods and not case.has("latest", "one_day")
    is_past = all(period.last_day and period.last_day < question.tagged.today for period in periods)
    return now if is_bare and is_kept and is_past else set()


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


def _latest(case: Case) -> Iterator[str]:
    """After the latest reading, "and the wellhead pressure?" is not its average over all time."""
    question = case.question
    is_of_all_time = case.has("all_time") and not case.has("latest", "groups", "ranking")
    is_of_a_series = bool(case.plan.results) and all(query.about.is_series for query in case.plan.results)
    asks_the_same = goes_on(question.tagged) and not question.tags(*_ASKS_OF_ALL_TIME)
    if is_of_all_time and is_of_a_series and asks_the_same and "latest" in traits_of(case.last, question.tagged.today):
        yield say(question.lang, "the_latest")


def _measures(case: Case) -> Iterator[str]:
    if case.question.tags(*_CHANGES_THE_MEASURE) or case.plan.analyses:
        return
    kept = {COUNT}.union(*map(used_by, case.plan.results))
    for query in case.last.results:
        name = query.measures[0].name if len(query.measures) == 1 else COUNT
        ratio = query.about.ratio_by_name.get(name)
        if name not in kept and not (ratio and ratio.over in kept) and name in query.about.words["fields"]:
            yield query.about.label(case.question.lang, name)
