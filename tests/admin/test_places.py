"""Assets and rigs as names, and the links between tags, assets, locations, rigs, wells and fields."""

import pytest
from django.contrib.admin.models import LogEntry
from django.contrib.auth.models import Permission

from core.access import operator
from domains.catalog import Entity
from domains.journal.undoing import undo
from domains.linking import links
from domains.merging import merge
from domains.models import Asset, ChangeSet, Location, Rig, Signal, Well, WorkOrder
from importing.options import Options
from importing.run import import_files
from tests.admin.pages import act, edit, url

WELLS = "well_id,field,area\nMRK-01,Merak,Hills\nMRK-01 A,Merak,Hills\nCMR-7,Camar,Sea\nWELL 3,Camar,Sea\n"


@pytest.fixture
def load(db, tmp_path):
    def run(kind, text):
        (path := tmp_path / "rows.csv").write_text(text)
        return ChangeSet.objects.get(source=import_files(kind, [path], Options(), operator()).import_id)

    run("wells", WELLS)
    return run


def places(entity, name):
    return {place for _kind, place in links.get().places_by_name(entity, [name])[name]}


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("Pad MRK1", {"MRK-01", "Merak", "Hills"}),
        ("MRK-01 A cellar", {"MRK-01 A", "Merak", "Hills"}),
        ("Camar Platform", {"Camar", "Sea"}),
        ("Well 3 flowline", {"WELL 3", "Camar", "Sea"}),
        ("Jetty 3", set()),
        ("MRK-011", set()),
    ],
)
def test_a_link_is_proposed_from_the_longest_name_within_a_name(load, name, expected):
    load("hsse_incidents", f"incident_id,event_time,location\nI-1,2025-03-01 08:00,{name}\n")
    assert places(Entity.LOCATION, name) == expected


def test_a_link_made_by_hand_stands_through_imports_until_it_is_undone(load, staff):
    orders = "wo_id,asset_id\nW-1,MRK-01 pump\n"
    load("work_orders", orders)
    edit(staff, Asset.objects.get(), well=Well.objects.get(name="CMR-7").pk)
    by_hand = ChangeSet.objects.first()
    load("work_orders", orders)
    assert places(Entity.ASSET, "MRK-01 pump") == {"CMR-7", "Camar", "Sea"}
    undo(by_hand, operator())
    assert "MRK-01" in places(Entity.ASSET, "MRK-01 pump")
    edit(staff, Asset.objects.get(), ignores_name=True)
    assert places(Entity.ASSET, "MRK-01 pump") == set()


def test_links_survive_a_merge_its_undo_and_a_renamed_field(load, staff):
    load("work_orders", "wo_id,asset_id\nW-1,CMR-7 choke\nW-2,Pump\nW-3,Crane\n")
    kept, duplicate = (Well.objects.get(name=name) for name in ("WELL 3", "CMR-7"))
    edit(staff, Asset.objects.get(name="Pump"), well=duplicate.pk)
    edit(staff, Asset.objects.get(name="Crane"), field="Merak")
    merged = merge(kept, [duplicate], operator())
    assert links.get().linked(Entity.ASSET, Entity.WELL, ["WELL 3"]) == ["CMR-7 choke", "Pump"]
    assert "W-1" in staff.get(url(Well, "change", kept.pk)).text
    undo(merged, operator())
    assert links.get().linked(Entity.ASSET, Entity.WELL, ["CMR-7"]) == ["CMR-7 choke", "Pump"]
    load("wells", WELLS.replace("Merak", "Merak Raya"))
    assert places(Entity.ASSET, "Crane") == {"Merak Raya", "Hills"}


def test_merged_assets_share_their_records_and_part_again(load, staff):
    load("work_orders", "wo_id,asset_id\nW-1,C-7\n")
    load("signals", "tag_id,asset_id\nVT-1,Compressor 7\n")
    kept, duplicate = Asset.objects.order_by("pk")
    act(staff, Asset, "merge_selected", [kept, duplicate], confirmed=1, keep=kept.pk)
    page = staff.get(url(Asset, "change", kept.pk)).text
    assert ("VT-1" in page, "W-1" in page, Asset.objects.count()) == (True, True, 1)
    undo(ChangeSet.objects.first(), operator())
    assert Signal.objects.get().asset.name == "Compressor 7"


def test_an_undone_import_takes_its_assets_and_rigs_with_it(load):
    tags = load("signals", "tag_id,asset_id\nVT-1,C-7\nVT-2,C-8\n")
    orders = load("work_orders", "wo_id,asset_id\nW-1,c 7\n")
    events = load("drilling_events", "well_id,start_time,event_type,rig\nMRK-01,2025-03-01 08:00,Drilling,Nuri-9\n")
    undo(tags, operator())
    assert (Signal.objects.count(), [asset.name for asset in Asset.objects.all()]) == (0, ["C-7"])
    undo(orders, operator())
    undo(events, operator())
    assert (Asset.objects.count(), Rig.objects.count()) == (0, 0)


def test_a_rigs_page_has_its_events_and_incidents(load, staff):
    load("drilling_events", "well_id,start_time,event_type,rig\nMRK-01,2025-03-01 08:00,Reaming,Nuri-9\n")
    load("hsse_incidents", "incident_id,event_time,location,description\nI-1,2025-03-01 09:00,Rig Nuri-9,A slip\n")
    page = staff.get(url(Rig, "change", Rig.objects.get().pk)).text
    assert ("Reaming" in page, "A slip" in page) == (True, True)


def test_the_asset_of_many_orders_is_changed_at_once(load, staff):
    load("work_orders", "wo_id,asset_id\nW-1,C-7\nW-2,C-8\n")
    orders = list(WorkOrder.objects.all())
    refused = act(staff, WorkOrder, "edit_selected", orders, confirmed=1, field="asset", value="C-9")
    assert "No asset is called “C-9”" in refused.text
    act(staff, WorkOrder, "edit_selected", orders, confirmed=1, field="asset", value="c8")
    assert [order.asset.name for order in WorkOrder.objects.all()] == ["C-8", "C-8"]
    undo(ChangeSet.objects.first(), operator())
    assert WorkOrder.objects.get(wo_id="W-1").asset.name == "C-7"


def test_someone_who_may_not_see_wells_neither_sees_nor_clears_a_link_to_one(load, client, safety_officer):
    pad = Location.objects.create(name="North pad", well=Well.objects.get(name="CMR-7"))
    client.force_login(safety_officer)
    page = client.get(url(Location, "change", pad.pk)).text
    assert ("CMR-7" in page, "Camar" in page) == (False, False)
    edit(client, pad, name="Upper pad")
    assert "CMR-7" in places(Entity.LOCATION, "Upper pad")


def test_nor_do_they_find_that_link_in_a_history_or_undo_it(load, client, data_clerk, safety_officer):
    pad, well = Location.objects.create(name="North pad"), Well.objects.get(name="CMR-7")
    client.force_login(data_clerk)
    edit(client, pad, name="Upper pad", well=well.pk, field="Camar")
    change = url(ChangeSet, "change", ChangeSet.objects.first().pk)
    pages = [change, url(Location, "history", pad.pk)]
    assert all("CMR-7" in client.get(page).text for page in pages)

    safety_officer.user_permissions.add(Permission.objects.get(codename="view_logentry"))
    client.force_login(safety_officer)
    for text in (client.get(page).text for page in [*pages, url(LogEntry)]):
        assert [name in text for name in ("North pad", "CMR-7", "Camar")] == [True, False, False]
    assert client.get(url(Location), {"field": "Camar"}).status_code == 400
    client.post(change)
    assert Location.objects.get().well == well

    edit(client, pad, name="Top pad")
    client.post(url(ChangeSet, "change", ChangeSet.objects.first().pk))
    assert Location.objects.get().name == "Upper pad"
