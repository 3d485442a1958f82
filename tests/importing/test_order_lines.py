"""Order lines, the orders that they bring, and exchange rates."""

import csv
from datetime import date
from decimal import Decimal

import pytest

from core.access import operator
from core.caller import Caller
from domains.models import ExchangeRate, Import, OrderLine, PurchaseOrder, Signal, Vendor, Well
from domains.query import Measure, Query, run
from importing.exports import export
from importing.undo import undo
from tests.admin.pages import act, edit, listed, told, url
from tests.importing.conftest import counts

HEADER = (
    "Purchasing Document,Item,Document Date,Name of Vendor,Short Text,Order Quantity,Order Unit,Net Price,Price Unit,"
)
HEADER += "Currency,Deletion Indicator\n"
LISTED = HEADER + (
    "710,10,2025-03-04,Sagu Teknik,Stud bolt,4000,EA,12.55,100,USD,\n"
    "710,20,2025-03-04,Sagu Teknik,Gasket,10,EA,30,1,USD,S\n"
    "710,30,2025-03-04,Sagu Teknik,Flange,5,EA,900,1,USD,L\n"
    "711,10,2025-03-06,Rotan Jaya,Rope,2,ROL,75,1,USD,L\n"
)
PLAIN = "po_number,line,quantity,unit_price\n"


def values():
    query = Query(subject="purchase_orders", measures=[Measure(name="amount")], group_by=["po_number"])
    return {row["po_number"]: row["amount"] for row in run(query, Caller(operator())).rows}


def take_back(report):
    undo(Import.objects.get(pk=report.import_id), operator())


def test_lines_create_their_orders_and_an_undo_takes_both_back(load):
    report = load("order_lines", LISTED)
    assert counts(report) == {"created": 2}
    assert report.new_names == {"purchase orders": ["710"], "vendors": ["Sagu Teknik"]}
    order = PurchaseOrder.objects.get()
    assert (order.vendor.name, order.order_date, order.amount) == ("Sagu Teknik", date(2025, 3, 4), 802)
    assert OrderLine.objects.get(line=10).unit_price == Decimal("0.1255")
    again = load("order_lines", LISTED)
    assert counts(again) == {"unchanged": 2}
    take_back(report)
    assert values() == {"710": 802}
    take_back(again)
    assert [model.objects.count() for model in (OrderLine, PurchaseOrder, Vendor)] == [0, 0, 0]


def test_a_line_that_is_deleted_later_goes(load):
    load("order_lines", LISTED)
    report = load("order_lines", LISTED.replace(",S\n", ",L\n"))
    assert (report.removed, values()) == (1, {"710": 502})
    take_back(report)
    assert values() == {"710": 802}


def test_an_order_is_worth_its_lines_whichever_import_is_undone(load):
    load("purchase_orders", "po_number,amount,currency,description\n800,999,IDR,Hoses\n")
    first, second = load("order_lines", PLAIN + "800,1,2,100\n"), load("order_lines", PLAIN + "800,2,3,10\n")
    assert set(OrderLine.objects.values_list("currency", flat=True)) == {"IDR"}
    assert (values(), PurchaseOrder.objects.get().description) == ({"800": 230}, "Hoses")
    take_back(first)
    assert values() == {"800": 30}
    take_back(second)
    assert values() == {"800": 999}


def test_deleted_lines_are_not_added_to_an_order(load):
    listed = "Purchasing Document,Net Order Value,Deletion Indicator\n710,50,\n710,7,L\n710,20,\n711,9,L\n"
    load("purchase_orders", listed, on_duplicate="sum")
    assert values() == {"710": 70}


def test_a_header_may_say_how_many_the_price_is_for(load):
    load("order_lines", "PO,Line,Qty,Unit price (USD per 1000)\n1,1,5000,40\n")
    assert values() == {"1": 200}


def test_an_export_comes_back_unchanged(load):
    load("order_lines", LISTED)
    exported = b"".join(export(OrderLine.objects.all(), "csv", operator()).streaming_content)
    assert counts(load("order_lines", exported)) == {"unchanged": 2}


@pytest.mark.parametrize(
    ("kind", "content", "reason"),
    [
        ("order_lines", LISTED.replace("USD,S", "EUR,"), "Its currency is not its order's, which is USD"),
        ("order_lines", LISTED.replace("USD,S", "USD,maybe"), "does not say whether it is deleted"),
        ("order_lines", LISTED.replace(",100,", ",box,"), "is not the number of units"),
        ("order_lines", "PO,Line,Qty,Price,Total\n1,1,500,40,200\n", "not its quantity times its price"),
        ("exchange_rates", "date,currency,rate\n2025-01-01,USD,16100\n", "such as IDR"),
        ("exchange_rates", "date,currency,rate\n2025-01-01,IDR,16.25\n", "Check the decimal mark"),
        ("signals", "tag,low limit,high limit\nPT-1,90,10\n", "not below its high limit"),
    ],
)
def test_what_cannot_be_right_is_refused(refused, kind, content, reason):
    assert reason in refused(kind, content)


def test_rates_and_limits_are_read(load):
    load("exchange_rates", "Tanggal;Mata uang;Kurs\n02/01/2025;IDR;16.157,50\n", day_first=True)
    load("signals", "Tag,Unit,Low alarm,High alarm\nPT-1,bar,2.5,40\n")
    assert ExchangeRate.objects.values_list("date", "per_usd").get() == (date(2025, 1, 2), 16157.5)
    assert Signal.objects.values_list("low_limit", "high_limit").get() == (2.5, 40)


def test_an_orders_pages_and_export_follow_a_line_that_is_edited(load, client, administrator):
    load("purchase_orders", "po_number,amount,currency,description\n800,1,USD,Hoses for KAYU-4\n801,500,USD,Rope\n")
    load("order_lines", PLAIN + "800,1,2,100\n")
    client.force_login(administrator)
    edit(client, OrderLine.objects.get(), quantity=7)
    hoses, rope = PurchaseOrder.objects.order_by("po_number")
    page = client.get(url(PurchaseOrder, "change", hoses.pk))
    assert ("USD 700" in page.text, "amount" in page.context["adminform"].form.fields) == (True, False)
    assert "USD 700" in client.get(url(Well, "change", Well.objects.create(name="KAYU-4").pk)).text
    assert list(listed(client, PurchaseOrder, o=7)) == [rope, hoses]
    exported = b"".join(act(client, PurchaseOrder, "export_csv", [hoses, rope]).streaming_content).decode("utf-8-sig")
    amounts = {row["po_number"]: float(row["amount"]) for row in csv.DictReader(exported.splitlines())}
    assert amounts == {"800": 700, "801": 500}
    assert [edit(client, hoses, status="Open").status_code, edit(client, rope, amount=9).status_code] == [302, 302]
    assert values() == {"800": 700, "801": 9}


def test_an_order_that_has_lines_is_not_deleted(load, client, administrator):
    load("order_lines", LISTED)
    client.force_login(administrator)
    response = act(client, PurchaseOrder, "delete_selected", PurchaseOrder.objects.all(), confirmed=1)
    assert ("refer to these: order lines" in told(response), PurchaseOrder.objects.count()) == (True, 1)
