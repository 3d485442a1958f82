"""Questions that look like another, and must not get that one's figure."""

import pytest

from domains.models import Incident, Production, Well
from tests.asking.company import FIRST_DAY, oil
from tests.asking.talking import NOW, converse, figure_of, orders_in, table_of

pytestmark = pytest.mark.usefixtures("company")


@pytest.mark.parametrize(
    ("question", "figure"),
    [
        ("oil of 31/4-K-11 in March", oil("31/4-K-11", 3)),
        ("cumulative oil of A12 to 28 February", oil("WELL_A12", 1) + oil("WELL_A12", 2)),
        ("minyak A12 tanggal 1 sampai 10", 10 * 111),
        ("March oil from the new well D02", oil("WELL_D02", 3)),
        ("WOW hours in October", 4 + 6),
        ("how many rig hours were lost in October", 2 + 4 + 6),
    ],
)
def test_the_figure_is_the_one_asked_for(engineer, question, figure):
    assert figure_of(converse(engineer, question)) == figure


@pytest.mark.parametrize(
    ("question", "orders"),
    [
        ("list POs excluding Delta Pumps", {1, 2, 4, 5, 6, 7, 8}),
        ("list POs not in USD", {7, 8}),
        ("list the POs not yet shipped", {2, 6, 7}),
    ],
)
def test_a_negation_selects_these_orders(buyer, question, orders):
    assert orders_in(converse(buyer, question)) == orders


@pytest.mark.parametrize(
    "question",
    [
        "casing gas of A12 in March",
        "How many NPT events in October? They were on night shift.",
        "I only care about the night shift. How many NPT events in October?",
    ],
)
def test_what_cannot_be_applied_stops_the_answer(engineer, question):
    assert converse(engineer, question)["outcome"] in ("clarify", "declined")


def test_a_unit_is_not_the_short_name_of_a_well(engineer):
    Production.objects.create(well=Well.objects.create(name="2/7-M-3"), date=FIRST_DAY, oil_sm3=1)
    assert figure_of(converse(engineer, "oil of A12 in March, in m3")) == oil("WELL_A12", 3)


def test_a_later_month_is_compared_to_an_earlier_one_of_the_same_year(engineer):
    rows = table_of(converse(engineer, "how did the oil of A12 change from April to March"))["rows"]
    assert [row["oil"] for row in rows] == [oil("WELL_A12", 3), oil("WELL_A12", 4)]


def test_one_measure_picks_the_days_and_another_is_averaged(engineer):
    reply = converse(engineer, "average oil of A12 on days when water was below 203 Sm3")
    assert figure_of(reply) == 101  # only January's water, 202 a day, is that low


def test_an_english_greeting_offers_questions(engineer):
    offered = converse(engineer, "hello")["suggestions"]
    assert {converse(engineer, question)["outcome"] for question in offered} == {"answered"}


def test_two_currencies_each_get_their_total(buyer):
    rows = table_of(converse(buyer, "value of delivered POs in dollars and rupiah"))["rows"]
    assert {row["currency"]: row["amount"] for row in rows} == {"USD": 4_001_000, "IDR": 80_000_000}


def test_incidents_with_injuries_are_those_that_had_any(engineer):
    for day, injuries in enumerate([2, 0, 3, None], 1):
        Incident.objects.create(incident_id=f"I-{day}", event_time=NOW.replace(day=day), injuries=injuries)
    assert figure_of(converse(engineer, "how many incidents had injuries")) == 2
    assert figure_of(converse(engineer, "how many injuries in all incidents")) == 5
    assert table_of(converse(engineer, "when was someone last injured"))["rows"][0]["incident_id"] == "I-3"


def describe_incidents(*descriptions):
    for day, text in enumerate(descriptions, 1):
        Incident.objects.create(incident_id=f"I-{day}", event_time=NOW.replace(day=day), description=text)


@pytest.mark.parametrize("gap", ["\u00a0", "\u202f", "  ", "\t", " \r\n"])
def test_a_phrase_is_found_however_its_words_are_spaced(engineer, gap):
    describe_incidents(f"Loose{gap}grating (C+) on deck", "A loose grating (C+)", "Grating came loose", "Wet stairs")
    assert figure_of(converse(engineer, 'how many incidents mention "loose grating"')) == 2
    assert figure_of(converse(engineer, 'how many incidents mention "loose grating (c+)"')) == 2
    assert figure_of(converse(engineer, 'how many incidents do not mention "loose grating"')) == 2
    assert figure_of(converse(engineer, "how many incidents about loose gratings")) == 2


@pytest.mark.parametrize(
    ("phrase", "other"),
    [("faulty harness", "faulty hook"), ("stray gas", "stray gauge")],
)
def test_a_word_that_ends_in_s_is_kept_whole(engineer, phrase, other):
    describe_incidents(f"A {phrase} was found", f"A {other} was found")
    reply = converse(engineer, f"how many incidents about {phrase}")
    assert figure_of(reply) == 1
    assert f"“{phrase}”" in reply["answer"]


def test_a_short_plural_that_ends_a_phrase_finds_its_singular(engineer):
    describe_incidents("A sheared pin", "Two sheared pins", "Wet stairs")
    assert figure_of(converse(engineer, "how many incidents about sheared pins")) == 2
