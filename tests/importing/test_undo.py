import pytest

from core.access import operator
from core.refusals import Forbidden, Refusal
from domains.importing.undo import undo
from domains.models import Import, Production, PurchaseOrder, Vendor, Well, WellAlias, WorkOrder

OIL = "date,well,oil (bbl),remarks\n2025-09-01,K-1,100.7,Ølje “ok”\n2025-09-02,K-1,,\n"
LATER = "date,well,oil (Sm3),remarks\n2025-09-01,K-1,,\n2025-09-02,K-1,5,new\n2025-09-03,K-2,6,\n"


def take_back(report, user=None):
    undo(Import.objects.get(pk=report.import_id), user or operator())


def table(model):
    return list(model.objects.order_by("pk").values())


def test_undo_restores_every_column_and_then_the_import_before(load):
    first = load("production", OIL)
    before = table(Production)
    second = load("production", LATER)
    with pytest.raises(Refusal, match=f"2 of its rows have been changed.*#{second.import_id} "):
        take_back(first)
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


@pytest.mark.parametrize("touch", [lambda row: row.save(), lambda row: row.delete()], ids=["edit", "delete"])
def test_undo_is_refused_once_a_row_was_touched_by_hand(load, touch):
    report = load("production", OIL)
    touch(Production.objects.first())
    before = table(Production)
    with pytest.raises(Refusal, match="1 of its rows has been changed"):
        take_back(report)
    assert table(Production) == before


def test_wells_that_have_records_since_are_not_deleted(load):
    wells = load("wells", "well,aliases\nK-1,Kenari 1\n")
    production = load("production", OIL)
    with pytest.raises(Refusal, match="now have production"):
        take_back(wells)
    take_back(production)
    take_back(wells)
    assert not (Well.objects.exists() or WellAlias.objects.exists())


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
    with pytest.raises(Refusal, match="merged or deleted"):
        take_back(report)
    assert PurchaseOrder.objects.get().vendor.name == "Bolt"


def test_only_those_who_edit_a_kind_undo_it(load, engineer, data_clerk):
    report = load("production", OIL)
    with pytest.raises(Forbidden):
        take_back(report, engineer)
    take_back(report, data_clerk)
    assert Import.objects.get().undone_by == data_clerk
