"""Keys, updates, duplicates, names and the rules of each kind."""

from datetime import date
from decimal import Decimal

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from core import generations
from core.models import SiteSettings
from core.refusals import Forbidden
from domains.catalog import SUBJECTS, Field, Kind, Subject, measured
from domains.models import (
    RECORDS,
    Deferment,
    DrillingEvent,
    Import,
    Incident,
    Production,
    PurchaseOrder,
    Reading,
    Target,
    Vendor,
    Well,
    WellAlias,
    WorkOrder,
)
from domains.units import Quantity
from importing.headers import Matcher
from importing.kinds import all_kinds
from importing.options import Options
from importing.run import import_files
from tests.importing.conftest import counts, produced, utc

OIL = "date,well,oil (bbl)\n2025-09-01,K-1,100\n2025-09-02,K-1,110\n"
JOBS = "asset,due date,cost\nP-1,2025-09-01,10\nP-1,2025-09-01,10\nP-2,2025-09-09,30\n"


@pytest.mark.parametrize("kind", all_kinds().values(), ids=all_kinds())
def test_every_field_is_found_under_its_own_name(kind):
    matcher = Matcher(kind)
    assert [matcher.match(field.name.upper())[0] for field in kind.fields] == list(kind.by_name)


def test_importing_again_changes_nothing_even_in_another_unit(load):
    before = generations.current(RECORDS)
    first = load("production", OIL)
    assert first.new_names == {"wells": ["K-1"]}
    assert generations.current(RECORDS) != before
    assert counts(load("production", OIL)) == {"unchanged": 2}
    assert counts(load("production", f"date,well,oil (Sm3)\n2025-09-01,k 1,{100 / 6.2898:.12g}\n")) == {"unchanged": 1}
    assert set(Production.objects.values_list("last_import", "oil_unit")) == {(first.import_id, "bbl")}


def test_a_missing_column_keeps_its_values_and_a_blank_cell_clears(load):
    load("production", OIL)
    assert counts(load("production", "date,well,gas (MMSCF)\n2025-09-01,K-1,0\n")) == {"updated": 1}
    load("production", "date,well,oil (bbl)\n2025-09-02,K-1,\n")
    assert produced() == {("2025-09-01", "K-1"): 100, ("2025-09-02", "K-1"): None}
    assert produced("gas", "MMSCF") == {("2025-09-01", "K-1"): 0, ("2025-09-02", "K-1"): None}


def test_a_dry_run_shows_old_and_new_values_and_stores_nothing(load):
    load("production", OIL)
    report = load("production", OIL.replace("110", "115") + "2025-09-02,K-2,7\n", dry_run=True)
    assert counts(report) == {"created": 1, "updated": 1, "unchanged": 1}
    assert [tuple(change.model_dump().values()) for change in report.changes] == [
        ("2025-09-02 K-1", "oil", "110 bbl", "115 bbl")
    ]
    assert (sum(produced().values()), Well.objects.count(), Import.objects.count()) == (210, 1, 1)


def test_a_month_and_its_first_day_are_two_rows_and_only_a_rate_is_multiplied(load):
    load("production", "date,well,oil (bbl/d),water (bbl)\n02/2024,K-1,10,50\n2024-02-01,K-1,10,2\n")
    assert produced() == {("2024-02", "K-1"): 290, ("2024-02-01", "K-1"): 10}
    assert produced("water") == {("2024-02", "K-1"): 50, ("2024-02-01", "K-1"): 2}


def test_a_rate_is_not_taken_for_an_events_volume(refused):
    assert "daily rate" in refused("deferments", "well,start,oil (BOPD)\nK-1,2025-09-01 06:00,40\n")


def test_one_bad_row_stores_nothing_unless_it_is_skipped(load, refused):
    text = OIL + "2025-09-03,K-9,about 5\n,K-1,5\n"
    assert "row 4: oil (bbl): “about 5”" in refused("production", text)
    assert not (Production.objects.exists() or Well.objects.exists() or Import.objects.exists())

    report = load("production", text, skip_bad=True)
    assert counts(report) == {"created": 2, "rejected": 2}
    assert [well.name for well in Well.objects.all()] == ["K-1"]
    with Import.objects.get().rejects.open() as file:
        rejects = file.read().decode("utf-8-sig")
    assert rejects.splitlines()[2] == "table.csv,5,date is missing.,,K-1,5"
    mended = rejects.replace(",about 5", ",5").replace(".,,K-1", ".,2025-09-04,K-1")
    assert counts(load("production", mended)) == {"created": 2}


def test_skipping_is_not_advised_when_most_rows_are_bad(refused):
    message = refused("production", OIL.replace(",100\n", ",1000000\n") + "2025-09-03,K-1,9000000\n")
    assert "may be wrong too" in message and "--skip-bad" not in message


def test_impossible_values_are_bad_and_unusual_ones_are_warned_of(load, refused):
    header = "date,well,oil (bbl),hours\n"
    assert "more than any well" in refused("production", header + "2025-09-01,K-1,500001,24\n")
    assert "ends before" in refused("deferments", "well,start,end\nK-1,2025-09-02 06:00,2025-09-02 05:00\n")
    report = load("production", header + "2025-09,K-1,9000000,720\n2025-10-26,K-1,-3,25:00\n")
    assert report.warnings == ["More than 24 hours on stream in a day: row 3.", "Negative oil: row 3."]
    assert sorted(Production.objects.values_list("hours_on", flat=True)) == [25, 720]


LINES = (
    "po,vendor,eta,amount,description\nP1,Acme,2025-09-01,10.10,Valve\nP1,Bolt,2025-09-05,0.20,Seal\nP1,Acme,,5,Valve\n"
)


def test_rows_with_one_key_are_bad_by_default(load, refused):
    assert "row 3: It has the same po_number as row 2" in refused("purchase_orders", LINES)
    assert counts(load("purchase_orders", LINES, skip_bad=True)) == {"created": 1, "rejected": 2}
    assert [vendor.name for vendor in Vendor.objects.all()] == ["Acme"]


@pytest.mark.parametrize(
    ("policy", "expected"),
    [("sum", (date(2025, 9, 1), Decimal("15.30"), "Valve; Seal")), ("last", (None, Decimal(5), "Valve"))],
)
def test_rows_with_one_key_are_merged_on_request(load, policy, expected):
    assert counts(load("purchase_orders", LINES, on_duplicate=policy)) == {"created": 1, "merged": 2}
    assert PurchaseOrder.objects.values_list("eta", "amount", "description").get() == expected
    assert counts(load("purchase_orders", LINES, on_duplicate=policy)) == {"unchanged": 1, "merged": 2}


def test_a_sum_keeps_blanks_missing_and_never_adds_pressures_or_currencies(load, refused):
    text = "date,well,oil (bbl),gas (scf),whp (bar)\n2025-09-01,K-1,,,30\n2025-09-01,K-1,4,,31\n"
    load("production", text, on_duplicate="sum")
    row = Production.objects.get()
    assert (list(produced().values()), row.oil_unit, row.gas_sm3, row.wellhead_pressure_bar) == ([4], "bbl", None, 30)
    text = "po,amount,currency\nP1,5,USD\nP1,5,IDR\n"
    assert "another currency" in refused("purchase_orders", text, on_duplicate="sum")


def test_files_of_one_import_are_laid_over_each_other(load, file_of):
    gas, later = "date,well,gas (scf)\n2025-09-01,K-1,7\n", "date,well,oil (bbl)\n2025-09-02,K-1,120\n"
    report = load("production", [file_of(text, f"{n}.csv") for n, text in enumerate([OIL, gas, later])])
    assert counts(report) == {"created": 2, "merged": 2}
    assert report.warnings == ["Replaces values that an earlier file of this import gave: 2.csv, row 2."]
    assert (sorted(produced().values()), produced("gas", "scf")["2025-09-01", "K-1"]) == ([100, 120], 7)


def test_rows_without_ids_get_ids_that_never_change(load):
    assert counts(load("work_orders", JOBS)) == {"created": 3}
    assert list(WorkOrder.objects.order_by("pk").values_list("wo_id", flat=True)) == [
        "AUTO-2RB56CGL7FV3",
        "AUTO-TBCNUUMDREBW",
        "AUTO-SKEWFUEKA5NK",
    ]
    same = {"S": [["Cost", "Equipment", "Due"], [30, "P-2", date(2025, 9, 9)], *[[10.0, "P-1", "1 Sep 2025"]] * 2]}
    assert counts(load("work_orders", same)) == {"unchanged": 3}
    assert counts(load("work_orders", JOBS.replace("P-2", "p 2"))) == {"unchanged": 3}  # the same asset


def test_a_correction_without_ids_must_say_what_it_means(load, refused):
    load("work_orders", JOBS)
    load("work_orders", "wo,due date,cost\nW1,2025-09-05,1000\n")
    assert counts(load("work_orders", "asset,due date,cost\nP-3,2025-10-01,500\n")) == {"created": 1}
    corrected = JOBS.replace("30", "35")
    assert "--append" in refused("work_orders", corrected)
    assert counts(load("work_orders", corrected, overlap="append", dry_run=True)) == {"created": 1, "unchanged": 2}
    assert load("work_orders", corrected, overlap="replace").removed == 1
    assert sorted(WorkOrder.objects.values_list("cost", flat=True)) == [10, 10, 35, 500, 1000]


def test_a_corrected_time_is_inside_the_period_of_its_day(load, refused):
    load("hsse_incidents", "date,category\n2025-09-01 08:00,Fire\n")
    assert "--replace" in refused("hsse_incidents", "date,category\n2025-09-01 09:00,Fire\n")


def test_an_unlabelled_total_does_not_become_a_record(load, refused):
    assert "only figures" in refused("work_orders", JOBS + ",,77\n")
    assert load("work_orders", JOBS + ",,50\n").read == JOBS.count("\n") - 1


def test_names_are_found_by_spelling_and_alias(load, refused):
    report = load("wells", "well,aliases,field\n7/3-A-4,Alpha 4; A4,Alpha\n7/3-A-4 B,,Alpha\n2/1-11,,\n2/11-1,,\n")
    assert report.new_names == {"aliases": ["Alpha 4", "A4"]}
    load("production", "date,well,bopd\n2025-09-01,NO 7/3-A-4,1\n2025-09-02,alpha-4,2\n")
    assert produced() == {("2025-09-01", "7/3-A-4"): 1, ("2025-09-02", "7/3-A-4"): 2}
    assert counts(load("wells", "well,status\nA4,Shut In\n")) == {"updated": 1}
    assert Well.objects.values_list("name", "field").get(status="Shut In") == ("7/3-A-4", "Alpha")
    assert "already names another" in refused("wells", "well,aliases\n2/1-11,A4\n")
    assert (Well.objects.count(), WellAlias.objects.count()) == (4, 2)


def test_a_target_is_for_a_well_or_a_field(load, refused):
    text = (
        "month,field,well,plan,oil (Sm3)\n2025-09,Kenari,K-1,WP&B,5\n2025-09,Kenari,,WP&B,9\n2025-09,Kenari,,APBN,8\n"
    )
    load("targets", text)
    assert counts(load("targets", text)) == {"unchanged": 3}
    rows = Target.objects.order_by("oil_sm3").values_list("well__name", "field", "plan")
    assert list(rows) == [("K-1", "", "WP&B"), (None, "Kenari", "APBN"), (None, "Kenari", "WP&B")]
    assert "needs a well_id or a field" in refused("targets", text + "2025-09,,,APBN,1\n")


def test_an_orders_status_and_currency(load, refused):
    SiteSettings(pk=1, currency="IDR").save()
    load("purchase_orders", "po,amount,status,currency\nP1,5,Dalam Pengiriman,eur\nP2,6,,\n")
    load("purchase_orders", "po,delivered date\nP1,2025-09-01\nP2,2025-09-01\n")
    load("purchase_orders", 'po,nilai (juta Rp)\nP3,"1,5"\n')
    load("purchase_orders", 'po,amount\nP4,"$1,200.50"\nP5,7\n')
    assert list(PurchaseOrder.objects.order_by("po_number").values_list("status", "amount", "currency")) == [
        ("Dalam Pengiriman", 5, "EUR"),
        ("delivered", 6, "IDR"),
        ("", 1_500_000, "IDR"),
        ("", Decimal("1200.50"), "USD"),
        ("", 7, "IDR"),
    ]
    assert "no column holds amount" in refused("purchase_orders", "po,status\nP9,open\n")


def test_a_cost_is_never_taken_for_dollars_unasked(load, refused):
    SiteSettings(pk=1, currency="IDR").save()
    assert "holds only USD" in refused("hsse_incidents", "incident id,date,cost (IDR)\n1,2025-09-01,5\n")
    assert "--unit cost_usd=USD" in refused("hsse_incidents", "incident id,date,cost\n1,2025-09-01,5\n")
    load("hsse_incidents", "incident id,date,cost\n1,2025-09-01,5\n", unit={"cost_usd": "1000 USD"})
    assert Incident.objects.get().cost_usd == 5000


def test_missing_values_and_qualities(load):
    rows = ["5,", "NULL,Bad", "-999.99,good", "Not Provided,0"]
    load("readings", "tag,ts_utc,value,quality\n" + "".join(f"T,2025-09-01 00:0{n},{r}\n" for n, r in enumerate(rows)))
    assert list(Reading.objects.order_by("ts_utc").values_list("value", "quality")) == [
        (5, 1),
        (None, 0),
        (None, 1),
        (None, 0),
    ]


def test_values_that_no_column_can_hold_are_bad_rows(load):
    rows = ["W1,1.5,1,a", f"W2,1,{10**19},a", f"W3,1,1,{'a' * 191}", "4.86E+14,1,1,a", "W5,P2,1,a"]
    report = load("work_orders", "wo,priority,cost,area\n" + "\n".join(rows), skip_bad=True)
    assert counts(report) == {"created": 1, "rejected": 4}
    assert WorkOrder.objects.get().priority == 2


def test_another_spelling_of_a_key_finds_the_row_and_other_words_are_kept(load):
    load("drilling_events", "well,start,type,cause\nK-1,2025-09-01,NPT,Stuck Pipe\n")
    report = load("drilling_events", "well,start,type,cause\nK-1,2025-09-01,npt,stuck pipe\n")
    assert DrillingEvent.objects.values_list("event_type", "sub_cause").get() == ("NPT", "stuck pipe")
    assert "Another spelling of a known sub_cause: row 2." in report.warnings


def test_row_numbers_are_not_taken_for_ids(load):
    for month in (8, 9):
        load("hsse_incidents", f"ID,date,category\n1,2025-0{month}-01,Fire\n")
    load("hsse_incidents", "ID,date\nHSE-7,2025-10-01\n")
    assert sorted(name[:5] for name in Incident.objects.values_list("incident_id", flat=True)) == [
        "AUTO-",
        "AUTO-",
        "HSE-7",
    ]


def test_a_change_of_case_is_a_change(load):
    load("work_orders", "wo,description\nW1,seal\nW2,belt\n")
    assert counts(load("work_orders", "wo,description\nW1,Seal\nw-2,belt\n")) == {"updated": 1, "unchanged": 1}


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"map": {"oyl": "oil (bbl)"}}, "“oyl” is not a field"),
        ({"map": {"oil": "crude"}}, "no column “crude”"),
        ({"unit": {"oil": "psi"}}, "not a clear unit of oil"),
        ({"tz": "Mars/Olympus"}, "not a time zone"),
        ({"encoding": "klingon"}, "not an encoding"),
    ],
)
def test_a_mistaken_option_is_named(refused, options, cause):
    assert cause in refused("production", OIL, **options)


def test_real_data_stays_out_of_the_demo(refused):
    SiteSettings(pk=1, is_demo=True).save()
    assert "demo site" in refused("production", OIL)


def test_only_those_who_edit_a_kind_import_it(buyer, file_of):
    assert import_files("work_orders", [file_of(JOBS)], Options(), buyer).created == 3
    with pytest.raises(Forbidden):
        import_files("production", [file_of(OIL)], Options(), buyer)


def test_a_newly_declared_subject_imports_with_no_more_code(load, monkeypatch, tmp_path):
    words = tmp_path / "flaring.toml"
    words.write_text(
        '[fields]\nwell_id = { en = "well", id = "sumur" }\nbegan = { en = "began", id = "dimulai" }\n'
        'gas = { en = "flared gas", id = "gas suar" }\n'
    )
    fields = (
        Field("well_id", Kind.NAME, "well"),
        Field("began", Kind.TIME, "start_time"),
        measured("gas", Quantity.GAS),
    )
    monkeypatch.setitem(
        SUBJECTS._all, "flaring", Subject("flaring", Deferment, fields, ("well_id", "began"), words_file=words)
    )
    load("flaring", "Sumur;Dimulai;Gas Suar (1000 m3)\nK-1;13/09/2025 06.30;1,5\n")
    assert Deferment.objects.values_list("well__name", "start_time", "gas_sm3").get() == (
        "K-1",
        utc(2025, 9, 13, 6, 30),
        1500,
    )


def test_a_file_of_known_words_lists_no_stored_column(load):
    load("work_orders", "wo,area,type\nW1,Hulu,Preventive\n")
    with CaptureQueriesContext(connection) as queries:
        load("work_orders", "wo,area\nW2,Hulu\n")
    assert not [query for query in queries if "DISTINCT" in query["sql"] and "work_orders" in query["sql"]]
    report = load("work_orders", "wo,area\nW3,Hulu\nW4,HULU\n")
    assert report.warnings == ["Another spelling of a known area: row 3."]


def test_a_water_cut_with_no_liquid_clears_nothing(load):
    load("production", "date,well,oil (Sm3),water (Sm3)\n2025-09-03,K-1,10,30\n")
    load("production", "date,well,oil (Sm3),cut (%)\n2025-09-03,K-1,12,70\n", map={"water_cut": "cut (%)"})
    assert Production.objects.values_list("oil_sm3", "water_sm3").get() == (12, 30)
