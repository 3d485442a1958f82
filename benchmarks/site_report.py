"""The morning report's page for the last day that has records, just after an import."""

from collections.abc import Iterator
from functools import partial

from benchmarks import asking, company
from benchmarks.comparing import beside_the_usual
from benchmarks.feeding import timed_after_an_import
from benchmarks.harness import Row, timed
from benchmarks.pages import open_page
from benchmarks.sites import Sites


def time_the_report() -> float:
    return timed_after_an_import(partial(open_page, f"/report?date={company.last_day()}", "Against target"))


def time_a_question() -> float:
    question = f"How much oil did {company.well_name(1)} produce on {company.last_day()}?"
    return timed(partial(asking.ask_here, question))


def measure(sites: Sites) -> Iterator[Row]:
    with beside_the_usual(sites) as on_both:
        large, usual = on_both(time_the_report, rounds=3)
        _on_the_large, question = on_both(time_a_question, rounds=15)
    yield Row("the morning report", "on the usual site", large, usual, limit=4)
    yield Row("the morning report, on the usual site", "a simple question there", usual, question, limit=30)
