"""Questions on the demo's records. They are model-labelled: each answer was computed apart from Sumur, by its `basis`.

A case marked `may_abstain` may be asked back or declined. No case may be answered wrongly.
"""

import json
from functools import partial
from pathlib import Path

import pytest
from django.db import connection

from core import generations
from demo.loading import load_records
from domains.models import Reading
from tests.asking.grading import lacking, verdict
from tests.asking.talking import NOW, converse, figure_of, rolled_back, table_of

LINES = Path(__file__).with_name("demo_questions.jsonl").read_text(encoding="utf-8").splitlines()


def load():
    load_records(NOW.date())
    connection.check_constraints([Reading._meta.db_table])


@pytest.fixture(scope="module")
def demo(django_db_setup, django_db_blocker):
    with rolled_back(django_db_blocker, load), pytest.MonkeyPatch.context() as patch:
        # Each test ends with a check of the foreign keys. Those of 400,000 readings are checked once, by `load`.
        others = set(connection.introspection.django_table_names()) - {Reading._meta.db_table}
        patch.setattr(connection, "check_constraints", partial(connection.check_constraints, others))
        yield


# A third of them is enough to show that MySQL gives the same figures.
@pytest.mark.parametrize(
    "line", [pytest.param(n, marks=[pytest.mark.any_database] * bool(n % 3)) for n in range(1, len(LINES) + 1)]
)
def test_the_question_on_this_line_gets_its_answer(demo, administrator, line):
    case = json.loads(LINES[line - 1])
    generations.catch_up()  # with the demo's own tables, as a request would
    reply = converse(administrator, *case["turns"])
    allowed = ("right", "abstained") if case.get("may_abstain") else ("right",)
    assert verdict(case["expect"], reply) in allowed, (case["turns"], reply["answer"], lacking(case["expect"], reply))
    assert reply["lang"] == case["lang"], case["turns"]


@pytest.mark.any_database
def test_a_pronoun_narrows_an_own_table_to_the_record_that_was_picked(demo, administrator):
    generations.catch_up()
    (incident,) = table_of(converse(administrator, "the first incident"))["rows"]
    actions = table_of(converse(administrator, "list all actions"))["rows"]
    its = [row for row in actions if row["incident_no"] == incident["incident_id"]]
    assert 0 < figure_of(converse(administrator, "the first incident", "how many actions did it get?")) == len(its)


@pytest.mark.any_database
@pytest.mark.parametrize("question", ["jam kerja kontraktor bulan Oktober", "how many incidents while I was on leave?"])
def test_an_own_table_that_only_shares_a_word_does_not_answer(demo, administrator, question):
    generations.catch_up()
    assert converse(administrator, question)["outcome"] == "clarify"
