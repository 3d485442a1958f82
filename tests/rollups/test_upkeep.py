import pytest
from django.core.management import call_command
from django.db import OperationalError, connection

from core import jobs
from domains.models import Import, Production
from domains.rollups import upkeep
from domains.rollups.kinds import ROLLUPS
from domains.rollups.models import Filled, ProductionMonth, ReadingHour, Stale
from importing.undo import undo
from tests.query.records import cells, produce, read
from tests.rollups.conftest import tables_summed


def months():
    assert not Stale.objects.exists()
    return [(f"{day:%Y-%m}", oil) for day, oil in ProductionMonth.objects.order_by("date").values_list("date", "oil")]


def test_an_import_and_its_undo_are_summed_as_they_end(load, caller, django_capture_on_commit_callbacks):
    with django_capture_on_commit_callbacks(execute=True):
        load("production", "date,well,oil (Sm3)\n2025-01-30,R-1,5\n2025-01-31,R-1,6\n2025-02-01,R-1,7\n")
    assert months() == [("2025-01", 11), ("2025-02", 7)]
    with django_capture_on_commit_callbacks(execute=True):
        undo(Import.objects.get(), caller.user)
    assert months() == []


def test_much_is_summed_in_several_batches(db, monkeypatch):
    monkeypatch.setattr(ROLLUPS[Production], "days_at_once", 31)
    produce("R-1", "2025-01-01", 59, oil=1)
    produce("R-2", "2025-01-01", 1, oil=2)
    upkeep.refresh()
    assert sorted(months()) == [("2025-01", 2), ("2025-01", 31), ("2025-02", 28)]


@pytest.mark.django_db(transaction=True)
def test_lost_triggers_and_a_restore(ask, monkeypatch, tmp_path):
    produce("R-1", "2025-01-01", 2, oil=10)
    read("PT-1", [1, 2])
    upkeep.refresh()
    call_command("backup", tmp_path / "site.zip")
    with connection.cursor() as cursor:
        cursor.execute("DROP TRIGGER production_months_after_update")
    Production.objects.update(oil_sm3=4)

    def refuse(rollup, event):
        raise OperationalError("TRIGGER command denied")

    with monkeypatch.context() as patch:
        patch.setattr(upkeep.triggers, "create", refuse)
        jobs.run_now("roll_up")
    with tables_summed() as tables:
        assert cells(ask("production", "oil"), "oil") == [(8,)]
    assert tables == {"prod_allocation_daily"}

    jobs.run_now("roll_up")
    assert months() == [("2025-01", 8)]

    call_command("restore", tmp_path / "site.zip", "--replace")
    assert (months(), ReadingHour.objects.get().value, Filled.objects.count()) == ([("2025-01", 20)], 3, 2)


def test_an_upsert_from_outside_is_marked_and_not_refused(ask):
    produce("R-1", "2025-01-01", 2, oil=10)
    upkeep.refresh()
    rows = list(Production.objects.all())
    for row in rows:
        row.oil_sm3 = 4
    key = ["pk"] if connection.features.supports_update_conflicts_with_target else None
    Production.objects.bulk_create(rows, update_conflicts=True, update_fields=["oil_sm3"], unique_fields=key)
    assert cells(ask("production", "oil"), "oil") == [(8,)]


@pytest.mark.django_db(transaction=True)
def test_an_import_that_no_trigger_saw_is_still_counted(load, ask):
    upkeep.fill()
    load("production", "date,well,oil (Sm3)\n2025-01-30,R-1,5\n")
    with connection.cursor() as cursor:
        cursor.execute("DROP TRIGGER production_months_after_insert")
    try:
        load("production", "date,well,oil (Sm3)\n2025-01-31,R-1,6\n")
        assert cells(ask("production", "oil"), "oil") == [(11,)]
    finally:
        upkeep.fill()
    assert months() == [("2025-01", 11)]
