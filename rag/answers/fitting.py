"""The lines that cannot answer: those on another well, period or range, and plans where facts were asked."""

import re

from rag import language, tags
from rag.answers.passages import Passage
from rag.answers.periods import When, periods_in
from rag.answers.question import Code, Question
from rag.answers.ranges import Range, range_with, ranges_in

_PLANNED = (
    r"(?<!than )(?<!as )\bplanned\b|\bplan ?:|\bnext plan|\b(?:forecast|prognos|propos)\w+|\bforecast\b|\bwill\b"
    r"|\bscheduled\b|\b(?:dengan rencana|rencana ?:|rencananya|direncanakan|dijadwalkan|prakiraan|akan\b)"
)
_PLANNED_PART = re.compile(rf"(?:{_PLANNED}).*?(?=;|\b(?:actual|aktual|realisasi)|$)", re.I)
_HEADS_A_PLAN = re.compile(rf"{_PLANNED}|^(?:plan|rencana)\W*$|\b(?:drilling program|program pemboran)", re.I)
_REPORTED_PERIOD = re.compile(r"\bperiode?(?: laporan)? ?:[^;\n]+", re.I)
_NAMED_ROW = re.compile(r"(?P<column>[^:;]+): (?P<name>[^:;]+); ")
_ACTUAL = re.compile(r"\b(?:actual|aktual|realisasi)", re.I)


def barred_lines(passage: Passage, question: Question) -> set[int]:
    barred = _of_other_periods(passage, question.periods) | _of_plans(passage, question)
    barred = barred.union(*(_of_other_ranges(passage, amount) for amount in question.amounts))
    return barred.union(*(_about_others(passage, code) for code in question.codes))


def rows_of_longer_names(passages: list[Passage], question: Question) -> list[tuple[Passage, int]]:
    """In a table that has a row for the very name asked, the rows that add to it: Lower Baturaja is not Baturaja.

    A question that asks for several, or names the column, may be about those rows.
    """
    asked, names = set(language.words(question.text)), {word for one in question.names for word in one.asked.words}
    rows = [
        (passage, at, (passage.hit.doc_id, passage.heading, row["column"]), set(language.words(row["name"])))
        for passage in passages
        for at, line in enumerate(passage.lines)
        if (row := _NAMED_ROW.match(line)) and not (question.wants_list or _asks_for(row["column"], passage, question))
    ]
    exact = [(table, words) for _, _, table, words in rows if words & names and words <= asked]
    return [
        (passage, at)
        for passage, at, table, words in rows
        for own_table, own in exact
        if table == own_table and words > own and not _asks_for(" ".join(words - own), passage, question)
    ]


def _asks_for(text: str, passage: Passage, question: Question) -> bool:
    terms = passage.terms(text)
    return any(concept.found_in(terms, passage.lang) for concept in question.concepts)


def is_subject(code: Code, passage: Passage) -> bool:
    """Whether the whole document is about it. A cover that names several wells is about none of them."""
    is_alone = not code.has_rival_in(passage.subject_terms)
    return bool(code.terms & (passage.subject_terms if is_alone else passage.terms(passage.title_and_file)))


def _headings(passage: Passage) -> list[str]:
    """What stands over it, the nearest first."""
    return [*reversed(passage.heading.split(" · ")), passage.hit.title]


def _about_others(passage: Passage, code: Code) -> set[int]:
    """From another well's or part's name on, be it in a heading, until the right one is named."""
    if is_subject(code, passage):
        return set()
    barred, astray, headings = set(), False, _headings(passage)[::-1]
    for number, line in enumerate([*headings, *passage.lines], -len(headings)):
        terms = passage.terms(line)
        astray = not code.terms & terms and (astray or code.has_rival_in(terms))
        if astray and number >= 0:
            barred.add(number)
    return barred


def _of_other_periods(passage: Passage, asked: list[When]) -> set[int]:
    """Under a heading or title of another period, only what follows a mention of the right one can answer."""
    dated = [periods for heading in _headings(passage) if (periods := periods_in(heading))] if asked else []
    if not dated:
        return set()
    year = next((when.year for periods in dated for when in periods if when.year), "")

    def fit(periods: list[When]) -> bool:
        return any(When(it.month, it.year or year, it.day, "").overlaps(when) for it in periods for when in asked)

    if fit(dated[0]) or (dated[0] == periods_in(passage.hit.title) and fit(_days_reported(passage))):
        return set()
    barred, astray = set(), True
    for number, line in enumerate(passage.lines):
        astray = not fit(periods) if (periods := periods_in(line)) else astray
        if astray:
            barred.add(number)
    return barred


def _days_reported(passage: Passage) -> list[When]:
    """A daily report is titled with one day, though its cover's period runs from one into the next."""
    days = {day for period in _REPORTED_PERIOD.findall(passage.subject) for day in tags.dates_in(period)}
    both = [day for day in days if any(abs((day - other).days) == 1 for other in days)]
    return [When(day.month, str(day.year), day.day, "") for day in both]


def _of_other_ranges(passage: Passage, amount: Range) -> set[int]:
    """In a table of thresholds that has a row for the amount, the other rows."""
    labels = {at: line.partition(": ")[0] for at, line in enumerate(passage.lines) if ranges_in(line, amount.unit)}
    fitting = {at for at in labels if range_with(amount, passage.lines[at])}
    return {at for at in labels.keys() - fitting if any(labels[at] == labels[other] for other in fitting)}


def _of_plans(passage: Passage, question: Question) -> set[int]:
    """Where a value was asked as it turned out, the lines that have it only as planned."""
    if not question.wants_actual:
        return set()
    planned = any(_HEADS_A_PLAN.search(heading) and not _ACTUAL.search(heading) for heading in _headings(passage))
    barred = set()
    for number, line in enumerate(passage.lines):
        planned = bool(_HEADS_A_PLAN.search(line)) if line.endswith(":") else planned
        facts = "" if planned and not _ACTUAL.search(line) else _PLANNED_PART.sub("", line)
        if facts != line and not (question.kind.is_in(facts) if question.kind else re.search(r"\d", facts)):
            barred.add(number)
    return barred
