"""Records tell what was. They do not tell what the rule is, what a word means, what to do or what would be."""

from collections.abc import Iterator

from asking.checking.case import Case, field_of
from asking.checking.effects import applied
from asking.checking.faults import Fault, fault
from asking.checking.question import Question
from asking.tagging.tags import tokens_of
from domains.catalog import Role

Words = Iterator[range]


def beyond_records(case: Case) -> list[Fault]:
    """An example that has the very words knows better."""
    question = case.question
    known = set(question.wording.casefold().split())
    found = [words for rule in (_advice, _duties, _rights, _validity, _meanings) for words in rule(case)]
    at_fault = [i for words in found if not known.issuperset(map(question.word, words)) for i in words]
    subject = case.plan.label(question.lang)
    faults = [fault("scope", "beyond_records", question.tagged, at_fault, subject=subject)] if at_fault else []
    return [*faults, *_past_statuses(case), *_going_on(case)]


def _past_statuses(case: Case) -> Iterator[Fault]:
    """A row has today's status only. What was open at the end of May is not what is open still, of May's rows."""
    question, today = case.question, case.question.tagged.today
    is_over = any(period.last_day and period.last_day < today for period in case.plan.periods)
    dates = (tag for tag in applied(case, "field", "weak_field") if (field := field_of(tag)) and field.is_time)
    names_a_date = bool(tokens_of(dates) - tokens_of(question.tags("period")))
    is_open = any(
        each.field and (each.field.role in (Role.UNFINISHED, Role.OVERDUE) or each.texts & {"open", "Open"})
        for each in case.plan.conditions
    )
    if is_open and not names_a_date:
        moments = question.phrases("at_a_moment") if is_over else []
        trends = [range(tag.start, tag.end) for tag in question.whole_tags("trend") if case.has("trend")]
        for words in (*moments, *trends)[:1]:
            yield fault("scope", "only_todays_status", question.tagged, words, subject=case.plan.label(question.lang))


def _going_on(case: Case) -> Iterator[Fault]:
    """What "we are losing" is not all that was ever lost."""
    question = case.question
    is_of_all_time = case.has("all_time") and case.has("sum") and not case.has("latest", "groups", "rows")
    for words in question.phrases("flows") if is_of_all_time and not question.tags("all_time") else ():
        before = question.clause_before(words.start)
        if any(question.word(i) in ("is", "are") for i in before) and question.tags("amount", "count", "which"):
            yield fault("period", "which_period", question.tagged, words)


def _advice(case: Case) -> Words:
    question = case.question
    yield from (*question.phrases("advice"), *question.phrases("habit"), *question.phrases("lessons"))
    yield from () if case.last.subjects else question.phrases("supposes")
    changes = {tag.start for tag in question.tags("rise", "fall")}
    yield from (range(words.start, words.stop + 1) for words in question.phrases("is_able") if words.stop in changes)


def _is_general(case: Case) -> bool:
    """A rule holds for no one record or time. "When should PO-7 come?" and "what should arrive today?" are no rules."""
    is_of_now = case.has("unfinished", "latest") and not case.question.phrases("duration")
    return not (case.follows_up or is_of_now or case.has("period", "one_record", "reference"))


def _is_of_what_was_done(case: Case) -> bool:
    """What should be finished this week is not what was."""
    return any(q.period and q.about.role_of(q.period.field or "") == Role.DONE_DATE for q in case.plan.results)


def _is_asked(question: Question, words: range) -> bool:
    """Its clause is a question about the present, unlike "it should be in barrels" and "how many days were needed"."""
    before = question.clause_before(words.start)
    opens = [*before, *words][0]
    is_a_question = question.has("inverts", opens) or any(question.has("open", i) for i in (*before, *words))
    is_past = any(question.has("past", i) for i in before)
    return (is_a_question or question.lang == "id") and not is_past


def _duties(case: Case) -> Words:
    named = tokens_of(tag for tag in applied(case) if tag.sense.subject)  # such as "should arrive", which is the ETA
    for words in case.question.phrases("obliges") if _is_general(case) or _is_of_what_was_done(case) else ():
        if _is_asked(case.question, words) and named.isdisjoint(words):
            yield words


def _rights(case: Case) -> Words:
    """ "How long may a permit run?" is about any permit, and "may I ask" is only courtesy."""
    question = case.question
    months = tokens_of(question.tags("period"))
    for words in question.phrases("permits") if _is_general(case) else ():
        follows_a_question_word = any(question.has("open", i) for i in question.clause_before(words.start))
        is_of_anyone = question.has("anyone", words.stop) or (follows_a_question_word and question.has("may", words[0]))
        if is_of_anyone and words.start not in months and _is_asked(question, words):
            yield words


def _validity(case: Case) -> Words:
    """How long a kind of paper is valid is laid down somewhere. How long a named one is, is in its record."""
    question = case.question
    asks_how_long = question.phrases("duration") or question.phrases("time_units")
    if asks_how_long and not (case.follows_up or case.has("period", "name") or question.tags("mean", "median")):
        yield from question.phrases("valid")


def _meanings(case: Case) -> Words:
    question = case.question
    if case.follows_up or case.has("period"):  # "what does that mean in barrels?"
        return
    yield from question.phrases("defines")
    for opening in question.phrases("what_does"):
        later = (i for i in question.sentence_of(opening.start) if i > opening.stop and question.word(i) == "mean")
        yield from (range(i, i + 1) for i in later if not question.has("article", i - 1))
