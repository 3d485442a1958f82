from io import StringIO

import pytest
from django.core.management import call_command

from core.access import operator
from core.refusals import Forbidden, Refusal
from domains.models import Import, Layer, Production, PurchaseOrder, Vendor, Well, WellAlias, WorkOrder
from importing.undo import undo
from tests.importing.conftest import produced

OIL = "date,well,oil (bbl),remarks\n2025-09-01,K-1,100.7,Ølje “ok”\n2025-09-02,K-1,,\n"
LATER = "date,well,oil (Sm3),remarks\n2025-09-01,K-1,,\n2025-09-02,K-1,5,new\n2025-09-03,K-2,6,\n"


def take_back(report, user=None):
    return " ".join(undo(Import.objects.get(pk=report.import_id), user or operator()))


def table(model):
    return list(model.objects.order_by("pk").values())


def test_undo_restores_every_column_and_then_the_import_before(load):
    first = load("production", OIL)
    before = table(Production)
    second = load("production", LATER)
    take_back(second)
    assert table(Production) == before
    assert [well.name for well in Well.objects.all()] == ["K-1"]
    with pytest.raises(Refusal, match="It is undone"):
        take_back(second)
    take_back(first)
    assert not (Production.objects.exists() or Well.objects.exists())


def test_undo_brings_back_replaced_rows(load):
    load("work_orders", "asset,due date,cost\nP-1,2025-09-01,1234567890.12\n")
    before = table(WorkOrder)
    take_back(load("work_orders", "asset,due date,cost\nP-1,2025-09-01,11\n", overlap="replace"))
    assert table(WorkOrder) == before


def test_rows_that_a_later_import_gave_unchanged_stay_until_it_is_undone_too(load):
    first = load("production", "date,well,oil (bbl),gas (Sm3)\n2025-09-01,K-1,7,70\n2025-09-02,K-1,8,80\n")
    second = load("production", "date,well,oil (bbl)\n2025-09-02,K-1,8\n2025-09-03,K-1,9\n")
    said = take_back(first)
    assert f"1 row stays, in whole or in part, as another change also holds it: import #{second.import_id} " in said
    assert produced() == {("2025-09-02", "K-1"): 8, ("2025-09-03", "K-1"): 9}
    assert set(Production.objects.values_list("gas_sm3", "last_import")) == {(None, second.import_id)}
    take_back(second)
    assert not (Production.objects.exists() or Well.objects.exists() or Layer.objects.exists())


def test_an_amount_keeps_its_currency_and_an_order_what_it_cannot_do_without(load):
    load("purchase_orders", "po,amount (USD)\nP1,5\n")
    rupiah = load("purchase_orders", "po,amount (IDR),status\nP1,70000,open\nP2,90000,open\n")
    load("purchase_orders", "po,amount\nP1,80000\n")
    load("purchase_orders", "po,description\nP2,valves\n")
    take_back(rupiah)
    orders = PurchaseOrder.objects.order_by("po_number").values_list("amount", "currency", "status", "description")
    assert list(orders) == [(80000, "IDR", "", ""), (90000, "IDR", "", "valves")]


def test_what_code_saved_behind_the_journals_back_stays(load):
    load("production", OIL)
    report = load("production", LATER)
    Production.objects.filter(remarks="new").update(oil_sm3=55)
    assert "an edit by hand" in take_back(report)
    assert list(Production.objects.filter(date="2025-09-02").values_list("oil_sm3", "remarks")) == [(55, "")]


def test_a_row_does_not_come_back_beside_its_later_correction(load):
    rows = "asset,due date,cost\nP-1,2025-09-01,{}\n"
    _first, second, third = (load("work_orders", rows.format(cost), overlap="replace") for cost in (1, 2, 3))
    take_back(second)
    assert [order.cost for order in WorkOrder.objects.all()] == [3]
    take_back(third)
    assert [order.cost for order in WorkOrder.objects.all()] == [1]


def test_wells_and_aliases_stay_while_another_import_uses_them(load):
    wells = load("wells", "well,field,aliases\nK-1,Kenari,Kenari 1\nK-2,Kenari,Kenari 2\n")
    production = load("production", OIL.replace("K-1", "Kenari 1"))
    assert "These names stay, as other records use them: Kenari 1, K-1." in take_back(wells)
    assert list(Well.objects.values_list("name", "field", "aliases__name")) == [("K-1", "", "Kenari 1")]
    take_back(production)
    assert not (Well.objects.exists() or WellAlias.objects.exists())


def test_the_command_says_what_stays(load):
    first, said = load("production", OIL), StringIO()
    load("production", OIL)
    call_command("undo_import", first.import_id, stdout=said)
    assert "2 rows stay" in said.getvalue()


def test_a_created_name_stays_while_other_records_use_it(load):
    report = load("production", OIL)
    load("deferments", "well,start\nK-1,2025-09-01 06:00\n")
    take_back(report)
    assert Well.objects.get().name == "K-1"


@pytest.mark.django_db(transaction=True)
def test_undo_is_refused_when_what_it_would_restore_names_a_deleted_vendor(load):
    load("purchase_orders", "po,vendor,amount\nP1,Acme,5\n")
    report = load("purchase_orders", "po,vendor\nP1,Bolt\n")
    Vendor.objects.get(name="Acme").delete()
    with pytest.raises(Refusal, match=r"vendor .* is deleted"):
        take_back(report)
    assert PurchaseOrder.objects.get().vendor.name == "Bolt"


def test_only_those_who_edit_a_kind_undo_it(load, engineer, data_clerk):
    report = load("production", OIL)
    with pytest.raises(Forbidden):
        take_back(report, engineer)
    take_back(report, data_clerk)
    assert Import.objects.get().undone_by == data_clerk
