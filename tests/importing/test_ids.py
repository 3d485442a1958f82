"""Ids in other spellings, and files that have none."""

import pytest

from domains.keys import id_key
from domains.models import Incident, PurchaseOrder, WorkOrder
from importing.ids import MAX_SEARCHED
from tests.importing.conftest import counts


@pytest.mark.parametrize("spelling", ["wo-31", "WO 31", "WO31", "wo_31"])
def test_another_spelling_is_the_stored_id(load, refused, spelling):
    load("work_orders", "wo,cost\nWO-31,5\n")
    load("work_orders", f"wo,cost\n{spelling},7\n")
    assert list(WorkOrder.objects.values_list("wo_id", "cost")) == [("WO-31", 7)]
    assert "same wo_id" in refused("work_orders", f"wo,cost\nA-1,1\na1,2\n{spelling},3\n")


@pytest.mark.parametrize("new", [0, MAX_SEARCHED])
def test_spellings_are_found_among_few_new_ids_and_among_many(load, new):
    stored = ["K/7.", "Ｌ－８", "STRAßE 9", "pump", "M%1"]
    WorkOrder.objects.bulk_create(WorkOrder(wo_id=each, currency="USD") for each in stored)
    ids = ["k7", "L8", "Strasse-9", "PUMP", "m % 1", *(f"N-{n}" for n in range(new))]
    load("work_orders", "wo,cost\n" + "".join(f"{each},4\n" for each in ids))
    assert dict(WorkOrder.objects.exclude(wo_id__startswith="N-").values_list("wo_id", "cost")) == dict.fromkeys(
        stored, 4
    )
    assert WorkOrder.objects.count() == len(ids)


def test_a_small_file_reads_only_the_ids_that_are_like_its_own(load, monkeypatch):
    WorkOrder.objects.bulk_create(WorkOrder(wo_id=f"WO-{n}", currency="USD") for n in range(100, 400))
    read = set()
    monkeypatch.setattr("importing.ids.id_key", lambda text: read.add(text) or id_key(text))
    assert counts(load("work_orders", "wo,cost\nWO-120,1\nwo 130,1\nWO-900,1\n")) == {"created": 1, "updated": 2}
    assert read == {"WO-120", "wo 130", "WO-130", "WO-900"}


def test_ids_that_differ_stay_apart(load):
    ids = ["A-1-11", "A-11-1", "A-111", "A-0111", "AB-C1", "A-BC1", "A-111+"]
    assert counts(load("work_orders", "wo,cost\n" + "".join(f"{each},1\n" for each in ids))) == {"created": 7}


def test_where_two_spellings_are_stored_each_finds_its_own(load, refused):
    PurchaseOrder.objects.bulk_create(PurchaseOrder(po_number=n, amount=1, currency="USD") for n in ("B-5", "b-5"))
    load("purchase_orders", "po,amount\nb-5,2\nB-5,3\n")
    assert dict(PurchaseOrder.objects.values_list("po_number", "amount")) == {"b-5": 2, "B-5": 3}
    assert "both stored" in refused("purchase_orders", "po,amount\nB5,4\n")


def test_a_respelt_order_keeps_its_status_when_it_gets_a_delivery_date(load):
    load("purchase_orders", "po,amount,status\nB-5,1,closed\n")
    load("purchase_orders", "po,delivered date\nb5,2025-05-20\n")
    assert PurchaseOrder.objects.get().status == "closed"


HEAD = "date,description,lost days\n"
ROWS = "2025-05-13,Slip,{}\n2025-05-14,Burn,1\n2025-05-15,Sprain,2\n2025-05-16,Graze,{}\n"


def test_mended_rows_are_not_advised_to_replace_the_good_ones(load, refused):
    load("hsse_incidents", HEAD + ROWS.format("some", "few"), skip_bad=True)
    message = refused("hsse_incidents", HEAD + "2025-05-13,Slip,3\n2025-05-16,Graze,4\n")
    assert ("--append" in message, "--replace" in message, "Sprain" in message) == (True, False, True)


def test_a_stored_row_is_not_removed_while_its_replacement_is_rejected(load, refused):
    load("hsse_incidents", HEAD + ROWS.format(3, 4))
    corrected = HEAD + ROWS.format(3, 4).replace("Burn,1", "Burn,one")
    assert "Mend those first" in refused("hsse_incidents", corrected, overlap="replace", skip_bad=True)
    assert Incident.objects.count() == 4
