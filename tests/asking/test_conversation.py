"""Follow-ups, questions asked back, and small talk."""

import pytest

from tests.asking.company import oil
from tests.asking.talking import converse, figure_of, orders_in, table_of

pytestmark = pytest.mark.usefixtures("company")

JANUARY = "Give me the oil total of A12 for January"


@pytest.mark.parametrize(
    ("turns", "value"),
    [
        ([JANUARY, "what about B07 then?"], oil("WELL_B07", 1)),
        ([JANUARY, "and for March?"], oil("WELL_A12", 3)),
        ([JANUARY, "same for water"], 2 * oil("WELL_A12", 1)),
        ([JANUARY, "make that barrels"], 6.2898 * oil("WELL_A12", 1)),
        ([JANUARY, "and the daily average?"], 101),
        ([JANUARY, "thanks", "and for D02?"], oil("WELL_D02", 1)),
        ([JANUARY, "and for D02?", "and for March?", "same for gas"], 50 * oil("WELL_D02", 3)),
        (["Total minyak A12 selama Januari", "kalau sumur D02?", "bulan Juli gimana?"], oil("WELL_D02", 7)),
        (
            ["Which well had the least oil in January?", "How much gas did that well make in May?"],
            50 * oil("WELL_A12", 5),
        ),
    ],
)
def test_a_follow_up_changes_one_part(engineer, turns, value):
    assert figure_of(converse(engineer, *turns)) == pytest.approx(value, rel=1e-5)


def test_a_whole_question_takes_nothing_from_the_one_before(engineer):
    february = "Give me the oil total of A12 for February"
    reply = converse(engineer, JANUARY, february)
    assert figure_of(reply) == oil("WELL_A12", 2)
    assert "January" not in reply["answer"]
    assert figure_of(converse(engineer, JANUARY, february, "and for B07?")) == oil("WELL_B07", 2)
    assert "8 purchase orders" in converse(engineer, JANUARY, "How many purchase orders do we hold in all?")["answer"]


def test_a_follow_up_can_split_the_figure(engineer):
    rows = table_of(converse(engineer, "Give me the oil total of A12 for Q1", "split it by month"))["rows"]
    assert [row["oil"] for row in rows] == [oil("WELL_A12", month) for month in (1, 2, 3)]


def test_a_bare_name_keeps_the_conversations_language(engineer):
    reply = converse(engineer, "Total minyak A12 selama Januari", "D02?")
    assert (reply["lang"], figure_of(reply)) == ("id", oil("WELL_D02", 1))


def test_another_conversation_starts_afresh(engineer):
    converse(engineer, JANUARY)
    assert "WELL_A12" not in converse(engineer, "and for March?")["understood"]


@pytest.mark.parametrize(
    ("typed", "orders"),
    [("Delta Valves", {2}), ("valves", {2}), ("the first one", {3}), ("2", {2}), ("yang kedua", {2}), ("HAL", {6})],
)
def test_typing_a_choice_completes_the_question(buyer, typed, orders):
    assert orders_in(converse(buyer, "list the outstanding POs with Delta", typed)) == orders


def test_picking_a_choice_completes_the_question(buyer):
    question = "list the outstanding POs with Delta"
    choices = converse(buyer, question)["suggestions"]
    assert [orders_in(converse(buyer, question, choice)) for choice in choices] == [{3}, {2}]


def test_yes_takes_the_only_choice(engineer):
    assert figure_of(converse(engineer, "April oil total for A13", "yes")) == oil("WELL_A12", 4)


def test_a_new_question_drops_the_one_that_waits(engineer):
    assert figure_of(converse(engineer, "list the outstanding POs with Delta", JANUARY)) == oil("WELL_A12", 1)


@pytest.mark.parametrize(
    ("words", "lang"),
    [("good morning!", "en"), ("hey, what can you do?", "en"), ("selamat sore", "id"), ("bisa tanya apa saja?", "id")],
)
def test_a_greeting_says_what_can_be_asked(engineer, words, lang):
    reply = converse(engineer, words)
    assert (reply["outcome"], reply["lang"]) == ("answered", lang)
    assert {"en": "drilling events", "id": "kejadian pengeboran"}[lang] in reply["answer"]
    assert "HSSE" not in reply["answer"]  # of which this company has no records


@pytest.mark.parametrize("words", ["selamat sore", "bisa tanya apa saja?"])
def test_the_questions_that_a_greeting_offers_get_answers(engineer, words):
    offered = converse(engineer, words)["suggestions"]
    assert {converse(engineer, question)["outcome"] for question in offered} == {"answered"}


def test_a_greeting_before_a_question_is_passed_over(engineer):
    assert figure_of(converse(engineer, f"Good morning! {JANUARY}, please")) == oil("WELL_A12", 1)
