"""Making a table and keeping columns in the admin."""

from datetime import timedelta

import pytest
from django.utils import timezone

from core import groups, jobs
from core.access import visible
from domains.catalog import SUBJECTS
from domains.models import Import, OwnColumn, OwnFormula, OwnTable
from domains.own import defining
from tests.importing.test_pages import press, url
from tests.own.tables import haul_columns

HIRES = """Hire No,Start Date,Gate,Budget (USD),Spent (USD),Secret
H-1,2025-09-01,12,100,40,a
H-2,2025-09-08,14,200,250,b
"""


def shown(client, source):
    """What the page would post as it stands."""
    form = client.get(url("columns", source.pk)).context["form"]
    return {field.name: field.value() for field in form if field.value() not in (None, False)}


def test_a_table_is_made_with_its_corrections_its_audience_and_the_ticked_formulas(client, upload, data_clerk, buyer):
    source = upload(HIRES, kind="+")
    data = shown(client, source) | {"label_en": "crane hires", "new-2-type": "id", "new-3-words": "allowance"}
    del data["new-5-keep"]
    assert "Choose who may see" in client.post(url("columns", source.pk), data | {"preview": "1"}).text

    preview = press(client, source, "preview", "columns", **data | {"readers": groups.PROCUREMENT})
    assert "New table: crane hires" in preview and "Procurement, whoever makes it" in preview
    assert not OwnTable.objects.exists()
    press(client, source, "confirm", formula="remaining")

    hires = SUBJECTS["crane_hires"]
    assert [f.own.type for f in hires.fields if f.own and f.is_stored] == ["id", "date", "id", "money", "money"]
    assert (hires.key, hires.by_name["budget"].own.words) == (("hire_no",), "allowance")
    assert [formula.name for formula in OwnFormula.objects.all()] == ["remaining"]
    assert [visible(type(user).objects.get(pk=user.pk), hires.model).count() for user in (data_clerk, buyer)] == [2, 2]
    assert Import.objects.get().kind == "crane_hires"


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"name": "wells"}, "called wells already"),
        ({"new-2-type": "money"}, "in no known currency"),
        ({"new-2-role": "due_date"}, "does not suit its type"),
    ],
)
def test_a_correction_that_cannot_stand_is_not_saved(client, upload, change, message):
    source = upload(HIRES, kind="+")
    assert message in client.post(url("columns", source.pk), shown(client, source) | change).text
    assert Import.objects.get().options == source.options


def test_a_file_that_cannot_be_read_is_settled_on_the_page(client, upload):
    source = upload("Caf\xe9,Load\nA,1\n".encode("cp1252"), kind="+")
    assert "UTF-8" in client.get(url("columns", source.pk)).context["form"].glance.problem
    assert "Café" in press(client, source, "reread", "columns", **shown(client, source) | {"encoding": "cp1252"})


def test_only_those_who_may_define_make_tables_and_keep_columns(client, upload, buyer, file_of):
    source = upload(HIRES, kind="+")
    buyer.is_staff = True
    buyer.save()
    client.force_login(buyer)
    assert client.get(url("columns", source.pk)).status_code == 404
    with file_of(HIRES).open("rb") as file:
        assert client.post(url("add"), {"kind": "+", "tables": file}).context["form"].errors["kind"]
    orders = upload("PO,Vendor,Desk\nP-1,Rimba,North\n", kind="purchase_orders")
    assert "would be left out" not in press(client, orders, "preview", "columns")
    press(client, orders, "keep", keep="all")
    press(client, orders, "confirm")
    assert not OwnColumn.objects.exists()


def test_the_preview_offers_unmatched_columns_and_a_kept_one_can_be_corrected(client, upload):
    source = upload("well,field,Pad,Slot\nK-1,Kirana,North,7\n", kind="wells")
    assert "Columns that would be left out" in press(client, source, "preview", "columns")
    assert "New columns" in press(client, source, "keep", column="Slot")
    press(client, source, "preview", "columns", **shown(client, source) | {"new-1-type": "id"})
    press(client, source, "confirm")
    slot = OwnColumn.objects.get()
    assert (slot.name, getattr(SUBJECTS["wells"].model.objects.get(), slot.attr)) == ("slot", "7")


def test_drafts_of_an_import_that_died_go_with_the_old_uploads(db):
    defining.draft("hauls", haul_columns(), OwnTable(name="hauls", label_en="hauls"))
    for model in (OwnTable, OwnColumn):
        model.objects.update(created_at=timezone.now() - timedelta(days=8))
    jobs.enqueue("discard_old_drafts")
    while jobs.run_next():
        pass
    assert not (OwnTable.objects.exists() or OwnColumn.objects.exists())
