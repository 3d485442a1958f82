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
        "Morning team, oil of A12 in March?",
        "Pagi pak, minyak A12 bulan Maret berapa?",
        "Boleh tahu minyak A12 bulan Maret?",
    ],
)
def test_an_aside_changes_nothing(engineer, question):
    assert figure_of(converse(engineer, question)) == MARCH


@pytest.mark.parametrize(
    ("question", "phrase"),
    [
        ("Oil of A12 in March, for the royalty statement", "“for the royalty statement”"),
        ("What was the oil of A12 in March? Trying to settle a wager", "“Trying to settle a wager”"),
        ("Budget prep - oil of A12 in March", "“Budget prep”"),
        ("Untuk pemutakhiran neraca, berapa minyak A12 bulan Maret?", "“Untuk pemutakhiran neraca”"),
    ],
)
def test_the_reply_shows_what_was_set_aside(engineer, question, phrase):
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
        "I am looking at the night shift crews this week. How many NPT events were there in October?",
        "I am interested in the deviated ones. How many NPT events were there in October?",
        "Saya sedang meninjau regu malam. Berapa kejadian NPT bulan Oktober?",
        "We had a call with Halliburton. How many POs are there?",
        "September was a mess for us. How many POs are there?",
    ],
)
def test_what_may_narrow_the_question_stops_it(administrator, question):
    assert converse(administrator, question)["outcome"] in ("clarify", "declined")


def test_a_remark_lends_a_name_where_the_question_points_back(engineer):
    reply = converse(engineer, "I am writing a memo on A12. What was its oil in March?")
    assert figure_of(reply) == MARCH
    assert "used only “A12”" in reply["answer"]


def test_the_questions_own_name_overrules_a_remarks(engineer):
    assert figure_of(converse(engineer, "D02 is giving us grief. What was the oil of A12 in March?")) == MARCH


def test_courtesy_gets_no_note(engineer):
    assert "background" not in converse(engineer, "Good evening. What was the oil of A12 in March?")["answer"]


def test_a_shift_with_its_times_is_those_times(engineer):
    assert figure_of(converse(engineer, "NPT hours on my shift, 2 October 05:00-17:00")) == 4


@pytest.mark.parametrize(
    ("question", "name"),
    [
        ("I'm meeting Quorvex. What's their on-time rate?", "Quorvex"),
        ("I'm meeting Quorvex. How many late orders do they have?", "Quorvex"),
        ("Besok saya ketemu Quorvex. PO-nya yang telat berapa?", "Quorvex"),
        ("ZQ-99 has been worrying me lately. How much NPT did it have?", "ZQ-99"),
    ],
)
def test_an_unknown_name_that_the_question_points_at_is_asked_about(administrator, question, name):
    reply = converse(administrator, question)
    assert reply["outcome"] == "clarify" and f"“{name}”" in reply["answer"]


def test_a_pronoun_for_the_questions_own_rows_needs_no_name(buyer):
    assert figure_of(converse(buyer, "I'm meeting Quorvex. How many orders are late and what are they worth?")) == 2
