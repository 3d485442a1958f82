from pathlib import Path

import pytest

pytestmark = pytest.mark.lengthy

OIL = "print(sorted(Production.objects.values_list('oil_sm3', flat=True)))"
DELETE = """
from django.db import transaction
from core.access import operator
from domains.journal.recording import Recording
with transaction.atomic(), Recording(operator(), "delete", WorkOrder, "W-1").watching(WorkOrder.objects.all):
    WorkOrder.objects.all().delete()
"""
UNDO = """
from core.access import operator
from domains.journal.undoing import undo
undo(ChangeSet.objects.get(action="delete"), operator())
print([order.wo_id for order in WorkOrder.objects.all()])
"""


@pytest.mark.any_database
def test_imports_of_the_first_release_are_undone_in_any_order(new_site):
    site = new_site(TIME_ZONE="")
    site.manage("restore", Path(__file__).with_name("0.1.0.zip"))
    assert "1 row stays" in site.manage("undo_import", "2").stdout
    assert site.python(OIL) == "[417.5]"
    site.manage("undo_import", "5")
    assert site.python(OIL) == "[]"


def test_a_row_made_after_a_restore_does_not_take_the_place_of_a_removed_one(new_site, tmp_path):
    site, restored, file = new_site(with_tables=True), new_site(with_tables=True), tmp_path / "orders.csv"
    site.manage("migrate")
    file.write_text("wo,cost\nW-1,5\n")
    site.manage("import_data", "work_orders", file)
    site.python(DELETE)
    site.manage("backup", tmp_path / "site.zip")
    restored.manage("restore", tmp_path / "site.zip", "--replace")
    file.write_text("wo,cost\nW-2,7\n")
    restored.manage("import_data", "work_orders", file)
    assert restored.python(UNDO) == "['W-2', 'W-1']"
