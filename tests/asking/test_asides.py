"""What surrounds a question is dropped, and what narrows it never is."""

import pytest

from tests.asking.company import oil
from tests.asking.talking import converse, figure_of

pytestmark = pytest.mark.usefixtures("company")
MARCH = oil("WELL_A12", 3)


@pytest.mark.parametrize(
    "question",
    [
        "Budget prep - oil of A12 in March",
        "Spot check: oil of A12 in March",
        "For the forecast I need the oil of A12 in March",
        "Dear Sumur, what was the oil of A12 in March?",
        "oil of A12 in March (my manager is after it)",
        "What was the oil of A12 in March? Trying to settle a wager",
        "Good evening. The director is asking for the oil of A12 in March.",
        "Boleh tahu minyak A12 bulan Maret?",
    ],
)
def test_an_aside_changes_nothing(engineer, question):
    assert figure_of(converse(engineer, question)) == MARCH


@pytest.mark.parametrize(
    ("question", "phrase"),
    [
        ("Oil of A12 in March, for the royalty statement", "“for the royalty statement”"),
        ("Untuk pemutakhiran neraca, berapa minyak A12 bulan Maret?", "“Untuk pemutakhiran neraca”"),
    ],
)
def test_a_phrase_that_only_reads_as_a_purpose_is_owned_up_to(engineer, question, phrase):
    reply = converse(engineer, question)
    assert figure_of(reply) == MARCH
    assert phrase in reply["answer"]


@pytest.mark.parametrize(
    "question",
    [
        "For the night crew, how many NPT events in October?",
        "For the night shift I need the number of NPT events",
        "For roughnecks, how many NPT events in October?",
        "Warranty: how many work orders?",
        "Berapa NPT saat hujan? Mau dibahas di rapat pengeboran",
        "How many NPT events on my shift on 2 October?",
        "who approved PO-7002",
    ],
)
def test_what_may_narrow_the_question_stops_it(administrator, question):
    assert converse(administrator, question)["outcome"] in ("clarify", "declined")


def test_a_shift_with_its_times_is_those_times(engineer):
    assert figure_of(converse(engineer, "NPT hours on my shift, 2 October 05:00-17:00")) == 4
