"""Wells and vendors, by the ways in which people write them."""

import pytest

from core import generations
from domains.keys import name_key
from domains.models import RECORDS, GlossaryTerm, Production, Well
from tests.asking.company import FIRST_DAY, oil
from tests.asking.talking import converse, figure_of, orders_in, query_for

pytestmark = pytest.mark.usefixtures("company")


@pytest.mark.parametrize(
    ("typed", "well"),
    [
        ("WELL_A12", "WELL_A12"),
        ("a12", "WELL_A12"),
        ("well A-12", "WELL_A12"),
        ("B7", "WELL_B07"),
        ("Merpati-1", "WELL_B07"),
        ("merpati 1", "WELL_B07"),
        ("31/4-K-11", "31/4-K-11"),
        ("K-11", "31/4-K-11"),
        ("k11", "31/4-K-11"),
        ("K-11 B", "31/4-K-11 B"),
        ("k11b", "31/4-K-11 B"),
    ],
)
def test_a_well_is_found_and_its_sidetrack_left_out(engineer, typed, well):
    reply = converse(engineer, f"April oil total for {typed}")
    assert figure_of(reply) == oil(well, 4)
    assert well in reply["answer"]


@pytest.mark.parametrize(
    ("question", "orders"),
    [
        ("list the POs with Delta Valves", {1, 2}),
        ("list the POs with delta pumps", {3}),
        ("daftar PO ke Bahari", {7, 8}),
        ("list the POs with HAL", {6}),
        ("list the POs with NOV", {4, 5}),
        ("list the POs ordered in Nov", {6, 7, 8}),
        ("list NOV POs ordered in October", {5}),
        ("daftar PO dari NOV bulan September", {4}),
        ("list the POs with Delta Pumps or Halliburton", {3, 6}),
    ],
)
def test_a_vendor_is_found_though_named_like_an_ordinary_word(buyer, question, orders):
    assert orders_in(converse(buyer, question)) == orders


@pytest.mark.parametrize("typed", ["Haliburton", "Halliburtn", "Hallibruton"])
def test_a_misspelling_is_resolved_and_shown(buyer, typed):
    reply = converse(buyer, f"list the POs with {typed}")
    assert orders_in(reply) == {6}
    assert f"“{typed}” as Halliburton" in reply["answer"]


@pytest.mark.parametrize(
    ("question", "choices"),
    [
        ("April oil total for A13", ["WELL_A12"]),
        ("total minyak WELL_D03 bulan April", ["WELL_D02"]),
        ("April oil total for K-11 C", ["31/4-K-11 B"]),
        ("list the POs with Delta", ["Delta Pumps", "Delta Valves"]),
    ],
)
def test_a_near_or_shared_name_is_asked_back(engineer, question, choices):
    reply = converse(engineer, question)
    assert (reply["outcome"], reply["sources"]) == ("clarify", [])
    assert all(choice in reply["answer"] for choice in choices)


@pytest.mark.parametrize("question", ["gas WELL_A12 April", "gas well A12 April", "gas sumur A12 bulan April"])
def test_gas_before_a_wells_name_is_the_product_and_not_its_type(engineer, question):
    assert figure_of(converse(engineer, question)) == 50 * oil("WELL_A12", 4)


def test_gas_wells_are_a_type(engineer):
    assert figure_of(converse(engineer, "April oil total of the gas wells")) == oil("WELL_B07", 4) + oil(
        "31/4-K-11 B", 4
    )


def test_one_well_is_told_from_two_thousand(engineer):
    names = [f"{prefix}-{n}" for prefix in ("MNS", "DRI", "PTN", "BKS") for n in range(1, 501)]
    Well.objects.bulk_create(Well(name=name, key=name_key(name)) for name in names)
    Production.objects.create(well=Well.objects.get(name="DRI-41"), date=FIRST_DAY, oil_sm3=77, oil_unit="Sm³")
    generations.bump(RECORDS)
    for typed, name in [("MNS-4", "MNS-4"), ("mns 40", "MNS-40"), ("MNS400", "MNS-400"), ("bks-007", "BKS-7")]:
        assert [each.values for each in query_for(f"January oil total for {typed}", engineer).filters] == [[name]]
    assert figure_of(converse(engineer, "January oil total for DRI-41")) == 77
    unknown = converse(engineer, "January oil total for DRI-501")
    assert unknown["outcome"] == "clarify"
    assert 0 < len(unknown["suggestions"]) <= 8


def test_a_glossary_term_holds_from_the_next_question_until_it_is_deleted(buyer):
    question = "list the zombie POs"
    assert converse(buyer, question)["outcome"] == "clarify"
    term = GlossaryTerm.objects.create(term="Zombie", reads_as="overdue")
    assert orders_in(converse(buyer, question)) == {2, 6}
    term.reads_as = "cancelled"
    term.save()
    assert orders_in(converse(buyer, question)) == {5}
    term.delete()
    assert converse(buyer, question)["outcome"] == "clarify"
