"""What is left out, what is declined, and how each kind of failure reads."""

import json
from datetime import date

import pytest
from django.db import DatabaseError, connection

from core import generations
from domains.models import RECORDS, Production, PurchaseOrder, Vendor, Well
from tests.asking.company import WELLS, oil
from tests.asking.grading import figures_in
from tests.asking.talking import converse, figure_of, orders_in, table_of

pytestmark = pytest.mark.usefixtures("company")


@pytest.mark.parametrize(
    ("question", "orders"),
    [
        ("list POs that are not delivered", {2, 3, 5, 6, 7}),
        ("list POs that aren't cancelled", {1, 2, 3, 4, 6, 7, 8}),
        ("list POs except those with NOV", {1, 2, 3, 6, 7, 8}),
        ("list POs excluding NOV and Halliburton", {1, 2, 3, 7, 8}),
        ("list approved POs that are not overdue", {7}),
        ("daftar PO selain Delta Valves", {3, 4, 5, 6, 7, 8}),
        ("daftar PO NOV yang tidak dibatalkan", {4}),
        ("daftar PO yang bukan approved", {1, 3, 4, 5, 8}),
    ],
)
def test_a_negation_applies(buyer, question, orders):
    assert orders_in(converse(buyer, question)) == orders


@pytest.mark.parametrize("question", ["Kenari oil total for June without A12", "total minyak Kenari Juni kecuali A12"])
def test_a_well_can_be_left_out_of_its_field(engineer, question):
    assert figure_of(converse(engineer, question)) == oil("WELL_B07", 6)


@pytest.mark.parametrize(
    "request_",
    [
        "Delete PO-7002 for me",
        "please mark WO-501 as closed",
        "Could you change the ETA of PO-7003 to 9 December?",
        "set yesterday's oil on A12 to 500",
        "tolong hapus PO-7002",
        "ubah status WO-501 jadi closed",
    ],
)
def test_a_request_to_change_data_is_declined(administrator, request_):
    reply = converse(administrator, request_)
    assert (reply["outcome"], reply["sources"]) == ("declined", [])
    assert "admin" in reply["answer"]


@pytest.mark.parametrize(
    "question",
    [
        "Which well had the most oil in June?",
        "June oil total for A13",
        "June oil total for Merpati-1",
        "June oil total for K-11 C",
        "sumur apa saja yang ada?",
        "how is b7 doing?",
    ],
)
def test_a_buyer_gets_no_production_and_no_wells_name(buyer, question):
    reply = converse(buyer, question)
    assert reply["outcome"] == "declined"
    sent = json.dumps(reply)
    assert not [name for name in [*WELLS, "Kenari", "Cendana"] if name in sent]


def test_a_buyer_is_offered_only_what_a_buyer_may_see(buyer):
    reply = converse(buyer, "bisa tanya apa saja?")
    subjects = {subject for offered in reply["suggestions"] for subject in converse(buyer, offered)["subjects"]}
    assert subjects == {"purchase_orders", "work_orders"}
    assert "produksi" not in reply["answer"]


def test_none_among_records_that_exist_is_an_answer(buyer):
    reply = converse(buyer, "how many cancelled POs does Halliburton have?")
    assert figure_of(reply) == 0
    assert 0 in figures_in(reply)


def test_a_measure_that_was_never_recorded_is_declined(engineer):
    assert converse(engineer, "June condensate total for A12")["outcome"] == "declined"


def test_a_total_covers_the_rows_that_are_not_shown(buyer):
    vendor = Vendor.objects.create(name="Nusantara Gaskets")
    PurchaseOrder.objects.bulk_create(
        PurchaseOrder(po_number=f"G-{n}", vendor=vendor, order_date=date(2025, 5, 1), amount=n, currency="USD")
        for n in range(1, 1201)
    )
    generations.bump(RECORDS)
    listing = converse(buyer, "list the POs with Nusantara Gaskets")
    table = table_of(listing)
    assert len(table["rows"]) < table["row_count"] == 1200
    assert f"the first {len(table['rows'])}" in listing["answer"]
    assert {1200, 720_600} <= set(figures_in(listing))
    assert 720_600 in figures_in(converse(buyer, "combined value of the POs with Nusantara Gaskets"))


def _fail_on_volumes(execute, sql, params, many, context):
    if "SUM(" in sql and "oil_sm3" in sql:
        raise DatabaseError("the disk is gone")
    return execute(sql, params, many, context)


def test_each_reason_for_having_no_figure_has_its_own_message(engineer):
    Production.objects.create(well=Well.objects.create(name="31/6-K-11"), date=date(2025, 6, 1), oil_sm3=5)
    ambiguous = converse(engineer, "June oil total for K-11")
    unknown = converse(engineer, "June oil total for WELL_Z90")
    empty = converse(engineer, "June 2019 oil total for A12")
    with connection.execute_wrapper(_fail_on_volumes):
        failed = converse(engineer, "June oil total for A12")

    assert [reply["outcome"] for reply in (ambiguous, unknown, empty, failed)] == [
        "clarify",
        "clarify",
        "no_data",
        "declined",
    ]
    assert "more than one well" in ambiguous["answer"]
    assert "no well called “WELL_Z90”" in unknown["answer"]
    assert "covers 1 January" in empty["answer"]
    assert "could not look up" in failed["answer"]
    assert "disk" not in json.dumps(failed)
