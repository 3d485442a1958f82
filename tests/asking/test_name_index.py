"""Names, categories and links follow every change, and a change to some records leaves the others' alone."""

import random
from contextlib import suppress

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from asking.tagging.directory import Directory
from asking.tagging.entries import stems
from core import generations
from core.access import operator
from core.refusals import Refusal
from domains.journal.undoing import undo
from domains.keys import rough_key
from domains.linking import links
from domains.merging import merge
from domains.models import RECORDS, Asset, ChangeSet, Link, LinkBasis, Vendor, Well, WorkOrder
from importing.options import Options
from importing.run import import_files
from tests.asking.talking import converse, figure_of


@pytest.fixture
def load(db, tmp_path):
    def run(kind, text):
        (path := tmp_path / "rows.csv").write_text(text)
        return ChangeSet.objects.get(source=import_files(kind, [path], Options(), operator()).import_id)

    return run


def called(words):
    return sorted(entry.value for entry in Directory(operator()).called(stems(words)))


def test_a_name_is_followed_through_an_import_a_rename_a_merge_and_their_undoing(load):
    orders = "po_number,vendor,amount,currency\n"
    load("purchase_orders", orders + "P-1,Rajawali Steel,5,USD\n")
    assert called("rajawali") == ["Rajawali Steel"]
    second = load("purchase_orders", orders + "P-2,Rajawali Valves,5,USD\n")
    assert called("rajawali") == ["Rajawali Steel", "Rajawali Valves"]
    merged = merge(Vendor.objects.get(name="Rajawali Steel"), [Vendor.objects.get(name="Rajawali Valves")], operator())
    assert called("valves") == ["Rajawali Steel"]
    undo(merged, operator())
    undo(second, operator())
    assert (called("valves"), called("rajawali")) == ([], ["Rajawali Steel"])
    vendor = Vendor.objects.get()
    vendor.name = "Cendrawasih Steel"
    vendor.save()
    assert called("rajawali") == called("cendrawasih") == ["Cendrawasih Steel"]


def test_a_rough_key_is_the_same_whether_or_not_the_text_is_in_ascii():
    every = "".join(map(chr, range(128)))
    assert rough_key(every) == rough_key(f"{every}–") == "123456789" + "abcdefghijklmnopqrstuvwxyz" * 2


def test_a_category_is_forgotten_when_an_import_takes_it_from_its_last_row(load):
    load("work_orders", "wo_id,type\nW-1,Overhaul\nW-2,Overhaul\n")
    for number, expected in ((1, ["Greasing", "Overhaul"]), (2, ["Greasing"])):
        assert "Overhaul" in Directory(operator()).values((WorkOrder, "type"))
        load("work_orders", f"wo_id,type\nW-{number},Greasing\n")
        assert Directory(operator()).values((WorkOrder, "type")) == expected
    assert called("overhaul") == []


def test_after_an_import_only_its_own_rows_are_read_for_names(load, administrator):
    load("purchase_orders", "po_number,vendor,amount,currency\nP-1,Rajawali Steel,5,USD\n")
    load("work_orders", "wo_id,asset_id\nW-1,HX-1\n")
    assert figure_of(converse(administrator, "How many work orders on HX-1?")) == 1
    load("work_orders", "wo_id,asset_id\nW-2,HX-2\nW-3,HX-2\n")
    with CaptureQueriesContext(connection) as queries:
        assert [entry.value for entry in Directory(administrator).by_key("hx 02")] == ["HX-2"]
    of_names = [query["sql"] for query in queries if "DISTINCT" in query["sql"] and "aliases" not in query["sql"]]
    assert of_names and all("WHERE" in sql and "vendors" not in sql for sql in of_names)


def test_a_process_that_has_missed_too_many_notes_reads_everything_again(db, monkeypatch):
    monkeypatch.setattr(generations, "_NOTES_KEPT", 1)
    Well.objects.create(name="TLG-1")
    assert called("rajawali") == []
    Vendor.objects.create(name="Rajawali Steel")
    Well.objects.create(name="TLG-2")
    assert called("rajawali") == ["Rajawali Steel"]


def stored_links():
    links.get()
    return sorted(Link.objects.values_list("entity", "name", "place_entity", "place", "how"))


@pytest.mark.parametrize("seed", range(2))
def test_links_that_were_updated_are_those_that_would_be_made_afresh(load, seed):
    chance = random.Random(seed)
    wells, fields = ["TLG-01", "TLG-1 B", "WELL 4", "SGR-2"], ["Telaga", "Sanggar"]
    assets = [f"{place} pump" for place in ("TLG1", "TLG-1 B", "Well 4", "Sanggar", "SGR-2", "Telaga yard")]
    load("work_orders", "wo_id,asset_id\n" + "".join(f"W-{n},{name}\n" for n, name in enumerate(assets)))
    load("signals", "tag_id,asset_id\nPT_SGR-2,TLG1 pump\nFT_TLG-01,\n")
    load("wells", "well_id,field\nTLG-01,Telaga\n")

    def a_well():
        return load(
            "wells", f"well_id,field,area\n{chance.choice(wells)},{chance.choice(fields)},{chance.choice('NS')}\n"
        )

    def a_location():
        return load("hsse_incidents", f"incident_id,event_time,location\nI-1,2025-03-01 08:00,{fields[0]} yard\n")

    def a_merge():
        model = chance.choice([Well, Asset])
        kept, *others = chance.sample(list(model.objects.all()), min(2, model.objects.count())) or [None]
        return others and merge(kept, others, operator())

    def an_undo():
        return undo(
            chance.choice(ChangeSet.objects.filter(undone_at=None).exclude(model="domains.workorder")), operator()
        )

    for step in [a_well, *chance.sample([a_well, a_well, a_well, a_location, a_merge, a_merge, an_undo], 7)]:
        with suppress(Refusal):
            step()
        updated = stored_links()
        Link.objects.all().delete()
        LinkBasis.objects.all().delete()
        generations.bump(RECORDS)
        assert updated and updated == stored_links()


def test_an_unknown_word_loads_no_encoder_on_a_site_with_no_documents(load, administrator, monkeypatch):
    encoded = []
    monkeypatch.setattr("rag.encoders.embed_if_ready", encoded.append)
    load("work_orders", "wo_id,type\nW-1,Overhaul\n")
    assert converse(administrator, "How many frobnicated work orders?")["outcome"] != "answered"
    assert encoded == []
