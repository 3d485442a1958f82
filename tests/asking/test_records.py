"""Questions about the registers: orders, incidents and wells."""

from datetime import date

import pytest

from domains.models import Incident, PurchaseOrder, Well
from tests.asking.talking import NOW, converse, figure_of, orders_in, table_of

pytestmark = pytest.mark.usefixtures("company")


@pytest.mark.parametrize(
    ("question", "opening"),
    [
        ("is PO-7002 late?", "Yes. PO-7002"),
        ("is PO-7003 late?", "No. PO-7003"),
        ("PO-7003 sudah dibatalkan?", "Tidak. PO-7003"),
        ("what is the status of PO-7003?", "PO-7003"),
    ],
)
def test_a_question_about_one_order_gets_that_order(buyer, question, opening):
    assert converse(buyer, question)["answer"].startswith(opening)


def test_a_delivered_order_stops_getting_later(buyer):
    order = PurchaseOrder.objects.get(po_number="PO-7001")
    order.delivered_date = date(2025, 9, 23)
    order.save()
    assert table_of(converse(buyer, "how many days late was PO-7001?"))["rows"][0]["days_overdue"] == 3
    assert orders_in(converse(buyer, "PO yang datang lewat dari ETA")) == {1}


def test_a_count_is_not_split_by_currency(buyer):
    (row,) = table_of(converse(buyer, "what percent of POs are delivered?"))["rows"]
    assert (row["count"], row["whole"]) == (3, 8)
    rows = table_of(converse(buyer, "which status has the most POs?"))["rows"]
    assert {(row["status"], row["count"]) for row in rows} == {("approved", 3), ("delivered", 3)}


def test_a_vendor_named_like_a_month_takes_its_share(buyer):
    reply = converse(buyer, "what percent of the number of POs went to NOV?")
    assert table_of(reply)["rows"][0]["share"] == 25


def test_spend_on_orders_is_not_spend_on_order(buyer):
    assert figure_of(converse(buyer, "spend with Delta Valves on orders placed in September")) == 1000


def test_an_order_is_found_by_what_it_is_for(buyer):
    PurchaseOrder.objects.filter(po_number="PO-7003").update(description="Gas lift mandrel, 3.5 in")
    reply = converse(buyer, "Who did we buy the gas lift mandrel from?")
    assert "Delta Pumps" in reply["answer"]


def test_a_name_may_be_typed_without_its_accents(engineer):
    Well.objects.create(name="WELL_N01", field="Mærsk Sør")
    assert figure_of(converse(engineer, "how many wells in Maersk Sor")) == 1


def test_late_before_a_vendor_named_like_a_month_is_no_date(buyer):
    PurchaseOrder.objects.filter(po_number="PO-7005").update(status="approved")
    assert orders_in(converse(buyer, "list the late NOV orders")) == {5}


def test_rows_that_lack_a_value(buyer):
    PurchaseOrder.objects.filter(po_number="PO-7004").update(eta=None)
    assert orders_in(converse(buyer, "list the POs with no ETA")) == {4}


def test_a_blank_count_of_injuries_is_none(administrator):
    for number, injuries in enumerate((None, 0, 2)):
        Incident.objects.create(incident_id=f"I-{number}", event_time=NOW, injuries=injuries)
    assert figure_of(converse(administrator, "how many incidents with no injuries")) == 2


def test_orders_that_came_early(buyer):
    for number, day in (("PO-7001", 19), ("PO-7004", 30)):
        PurchaseOrder.objects.filter(po_number=number).update(eta=date(2025, 9, 20), delivered_date=date(2025, 9, day))
    assert orders_in(converse(buyer, "list the POs that arrived early")) == {1}
    assert orders_in(converse(buyer, "list the POs more than 5 days late")) == {2, 6}
    assert orders_in(converse(buyer, "list the POs delivered more than 5 days late")) == {4}


def test_the_share_on_time_is_first_of_what_was_delivered(buyer):
    for number, day in (("PO-7001", 19), ("PO-7004", 30)):
        PurchaseOrder.objects.filter(po_number=number).update(eta=date(2025, 9, 20), delivered_date=date(2025, 9, day))
    reply = converse(buyer, "what percent of POs were delivered on time?")
    assert [source["data"]["rows"][0]["share"] for source in reply["sources"]] == [50, 12.5]
