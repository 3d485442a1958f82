from datetime import UTC, date, datetime

import pytest
from django.contrib.auth.models import Group, Permission

from domains.models import Import, Production, PurchaseOrder, Reading, Signal, Target, Vendor, Well, WellAlias
from domains.names import find_ids
from tests.admin.pages import act, told


@pytest.fixture
def wells(db):
    return Well.objects.create(name="NORTH-7", type="oil"), Well.objects.create(
        name="Utara 7", type="gas", field="North"
    )


def produce(well, day, oil):
    source = Import.objects.create(kind="production")
    Production.objects.bulk_create([Production(well=well, date=date(2025, 3, day), oil_sm3=oil, last_import=source)])


def merge(client, kept, *others):
    return act(client, type(kept), "merge_selected", [kept, *others], confirmed=1, keep=kept.pk)


def test_records_move_and_the_old_names_still_find_the_well(staff, wells):
    kept, duplicate = wells
    WellAlias.objects.create(name="U7", target=duplicate)
    produce(kept, 1, 10)
    produce(duplicate, 2, 20)
    merge(staff, kept, duplicate)

    assert list(Well.objects.values_list("name", "type", "field")) == [("NORTH-7", "oil", "North")]
    assert {row.oil_sm3: row.last_import is None for row in kept.production.all()} == {10: False, 20: False}
    assert find_ids(Well, ["utara-7", "U7"]) == {"utara-7": kept.pk, "U7": kept.pk}


def test_a_record_that_both_have_is_kept_once(staff, wells):
    for well in wells:
        produce(well, 1, 10)
        Target.objects.create(well=well, date=date(2025, 3, 1), oil_sm3=12)
    merge(staff, *wells)
    assert (Well.objects.count(), Production.objects.count(), Target.objects.count()) == (1, 1, 1)


def test_differing_figures_stop_the_whole_merge(staff, wells):
    kept, duplicate = wells
    harmless = Well.objects.create(name="N7")
    produce(harmless, 5, 1)
    produce(kept, 1, 10)
    produce(duplicate, 1, 11)
    assert "Utara 7 2025-03-01" in told(merge(staff, kept, harmless, duplicate))
    assert (Well.objects.count(), harmless.production.count(), WellAlias.objects.count()) == (3, 1, 0)


@pytest.mark.parametrize(("other", "left"), [("42-501-20131", 3), ("42501201300000", 1), ("", 1)])
def test_wells_with_different_api_numbers_stay_apart(staff, other, left):
    numbers = {"Dune 2": "", "Dune Two": "42-501-20130", "Dune II": other}
    said = told(merge(staff, *(Well.objects.create(name=name, uwi=uwi) for name, uwi in numbers.items())))
    assert (Well.objects.count(), "API number" in said) == (left, left > 1)


def test_a_reading_in_the_way_is_named_by_the_sites_time(staff, settings):
    settings.TIME_ZONE = "Asia/Jakarta"
    tags = [Signal.objects.create(name=name) for name in ("P1", "P-01")]
    for value, tag in enumerate(tags):
        Reading.objects.create(signal=tag, ts_utc=datetime(2025, 3, 1, 20, tzinfo=UTC), value=value)
    assert "P-01 2025-03-02 03:00:00" in told(merge(staff, *tags))


def test_tags_in_different_units_stay_apart(staff):
    tags = Signal.objects.create(name="P1", unit="psi"), Signal.objects.create(name="P-01", unit="bar")
    Reading.objects.create(signal=tags[1], ts_utc=datetime(2025, 3, 1, tzinfo=UTC), value=3)
    assert "different units" in told(merge(staff, *tags))
    assert Reading.objects.get().signal == tags[1]


@pytest.mark.parametrize("may_change_orders", [True, False])
def test_merging_vendors_takes_the_right_to_change_their_orders(client, buyer, may_change_orders):
    if not may_change_orders:
        Group.objects.get(name="Procurement").permissions.remove(
            Permission.objects.get(codename="change_purchaseorder")
        )
    kept, duplicate = Vendor.objects.create(name="Acme"), Vendor.objects.create(name="PT Acme")
    PurchaseOrder.objects.create(po_number="1", vendor=duplicate, amount=1, currency="USD")
    client.force_login(buyer)
    merge(client, kept, duplicate)
    assert PurchaseOrder.objects.get().vendor.name == ("Acme" if may_change_orders else "PT Acme")


def test_it_asks_which_to_keep_and_needs_two(staff, wells):
    assert "two or more" in told(act(staff, Well, "merge_selected", wells[:1]))
    assert "Utara 7" in act(staff, Well, "merge_selected", wells, confirmed=1).text
    assert Well.objects.count() == 2
