"""What the importer guesses from a header is checked against the values."""

import re
from datetime import date

import pytest

from domains.models import Deferment, Incident, Production, PurchaseOrder, Reading, Target, WorkOrder
from importing import advice
from tests.importing.conftest import counts, produced


@pytest.mark.parametrize(
    "other",
    ["Oil days", "OIL_PRODUCED_DAYS", "Oil (days)", "Oil %", "Oil (pct)", "Oil (USD)", "Oil (USD/bbl)", "Oil hours"],
)
def test_days_percentages_and_money_are_no_volumes(load, other):
    load("production", f"Date,Well,{other},Oil qty\n2025-09-03,K-1,30,512\n", unit={"oil": "bbl"})
    assert produced() == {("2025-09-03", "K-1"): 512}


@pytest.mark.parametrize("header", ["Oil (bbl/day)", "oil_bbl_day", "Oil bbl per day", "Oil (24 hrs)"])
def test_a_day_in_a_rate_is_no_count_of_days(load, header):
    load("production", f"Date,Well,{header}\n2025-09-03,K-1,512\n", unit={"oil": "bbl"})
    assert produced() == {("2025-09-03", "K-1"): 512}


def test_cells_in_per_cent_are_no_volume_under_any_header(load):
    load("production", "Date,Well,BOPD,Water\n2025-09-03,K-1,5,61%\n", unit={"water": "bbl"})
    assert produced("water") == {("2025-09-03", "K-1"): None}


def test_a_code_yields_to_its_title(load):
    load("hsse_incidents", "Id,Date,Cause,CauseTitle,Category code,Category text\nI1,2025-09-03,42,Slip,B2,Injury\n")
    assert Incident.objects.values_list("cause", "category").get() == ("Slip", "Injury")
    load("purchase_orders", "PO,Supplier,Supplier description,Amount\nP1,100234,PT Baja,5\n")
    assert PurchaseOrder.objects.get().vendor.name == "PT Baja"
    load("work_orders", "Order,Equipment,Equipment description,Status\n41,1000432,Feed pump,30\n")
    assert WorkOrder.objects.values_list("asset__name", "status").get() == ("1000432", "30")


WORK_ORDERS = [
    "Order,Equipment,Priority,Order Type,System status,Bas. fin. date,Actual finish,Tot. act. costs,Description",
    "AUFNR,EQUNR,PRIOK,AUART,STTXT,GLTRP,GETRI,Total actual costs,KTEXT",
    "WONUM,ASSETNUM,WOPRIORITY,WORKTYPE,STATUS,TARGCOMPDATE,ACTFINISH,ACTTOTALCOST,DESCRIPTION",
    "Work Order,Asset,Priority,Work Type,Status,Target Finish,Actual Finish,Actual Total Cost,Description",
]


@pytest.mark.parametrize("header", WORK_ORDERS)
def test_work_orders_from_sap_and_maximo(load, header):
    report = load("work_orders", f"{header}\n41,P-7,2,PM,COMP,2025-09-13,2025-09-14 08:00,75,Seal\n")
    assert report.ignored_columns == []
    fields = ["wo_id", "asset__name", "priority", "type", "status", "due_date", "completed_date", "cost", "description"]
    expected = ("41", "P-7", 2, "PM", "COMP", date(2025, 9, 13), date(2025, 9, 14), 75, "Seal")
    assert WorkOrder.objects.values_list(*fields).get() == expected


@pytest.mark.parametrize(
    "header",
    [
        "Purchasing Document,Vendor,Name of Vendor,Document Date,Net Order Value,Crcy",
        "EBELN,LIFNR,NAME1,BEDAT,NETWR,WAERS",
        "PONUM,VENDOR,VENDORNAME,ORDERDATE,TOTALCOST,CURRENCYCODE",
    ],
)
def test_purchase_orders_from_sap_and_maximo(load, header):
    load("purchase_orders", f"{header}\n4501,100234,PT Baja,13.09.2025,900,IDR\n")
    stored = PurchaseOrder.objects.values_list("po_number", "vendor__name", "order_date", "amount", "currency")
    assert stored.get() == ("4501", "PT Baja", date(2025, 9, 13), 900, "IDR")


MONTHS = {
    "several months": "Date,Well,Oil (bbl)\n2025-08-01,K-1,7\n2025-09-01,K-1,900\n",
    "their last days": "Date,Well,Oil (bbl)\n2025-08-31,K-1,7\n2025-09-30,K-1,900\n",
    "days on stream": "Date,Well,Oil (bbl),Prod days\n2025-09-01,K-1,900,30\n",
    "hours on stream": "Date,Well,Oil (bbl),Hours\n2025-09-01,K-1,900,700\n",
    "the period's end": "Date,Until,Well,Oil (bbl)\n9/01/2025,9/30/2025,K-1,900\n",
    "a title": "Monthly return\nDate,Well,Oil (bbl)\n2025-09-01,K-1,900\n2025-09-01,K-2,5\n",
    "a column a well": "Oil (bbl)\nDate,K-1,K-2\n2025-08-01,1,2\n2025-09-01,900,5\n",
    "a column a month": "Oil (bbl)\nWell,2025-08-01,2025-09-01\nK-1,7,900\n",
}


@pytest.mark.parametrize("content", MONTHS.values(), ids=MONTHS)
def test_rows_dated_the_first_are_a_months(load, content):
    load("production", content)
    assert produced()["2025-09", "K-1"] == 900


FIRST = "Date,Well,Oil (bbl)\n2025-09-01,K-1,9\n2025-09-01,K-2,5\n"


def test_one_first_of_a_month_asks_unless_something_tells(load, refused, file_of):
    assert "--set grain=month" in refused("production", FIRST)

    def first_read(content):
        return load("production", content, dry_run=True).warnings

    assert first_read("Daily report\n" + FIRST) == []
    assert first_read("Date,Well,Oil (bbl),Hours\n2025-09-01,K-1,9,24\n2025-09-01,K-2,5,3\n") == []
    assert first_read([file_of(FIRST, "a.csv"), file_of(FIRST.replace("-01,", "-02,"), "b.csv")]) == []
    load("production", FIRST.replace("09-01", "08-31"))
    load("production", FIRST)
    assert produced()["2025-09-01", "K-1"] == 9


def test_a_site_that_loads_months_takes_the_next_for_one(load):
    load("production", FIRST.replace("-09-01", "-08"))
    load("production", FIRST)
    assert produced()["2025-09", "K-1"] == 9


@pytest.mark.parametrize(
    "cells", ["03/09/2025;K-1;5\n04/09/2025;K-1;6\n05/05/2025", "2025-09-03;K-1;1.234\n2025-09-04"]
)
def test_an_ambiguous_file_is_not_called_damaged_nor_stored_in_part(refused, cells):
    message = refused("production", f"Date;Well;BOPD\n{cells};K-1;7\n", skip_bad=True)
    assert "row 2" in message and "may " in message and "damaged" not in message


def test_barrels_an_hour_or_a_day(load, refused):
    assert "an hour in English" in refused("production", "Date,Well,Oil (BPH)\n2025-09-03,K-1,5\n")
    assert "an hour in English" in refused("production", "Oil\nDate,K-1,K-2\n,BPH,BPH\n2025-09-03,5,6\n")
    assert "not a clear unit" in refused("production", "Date,Well,Oil\n2025-09-03,K-1,5\n", unit={"oil": "bph"})
    load("production", "Tanggal,Sumur,Minyak (BPH)\n2025-09-03,K-1,5\n")
    assert produced() == {("2025-09-03", "K-1"): 5}


@pytest.mark.parametrize(
    ("header", "value", "unit"),
    [
        ("WHP (psig)", 145.037738, "psi"),
        ("WHP (psia)", 159.733687, "psia"),
        ("WHP bara", 11.01325, "bara"),
        ("WHP (bar abs)", 11.01325, "bara"),
        ("WHP (kPa(a))", 1101.325, "kPa(a)"),
        ("WHP kPag", 1000, "kPa"),
        ("Absolute WHP (MPa)", 1.101325, "MPa(a)"),
        ("WHP (kg/cm2g)", 10.197162, "kg/cm2"),
    ],
)
def test_pressures_are_stored_as_a_gauge_reads_them(load, header, value, unit):
    load("production", f"Date,Well,BOPD,{header}\n2025-09-03,K-1,5,{value}\n2025-09-04,K-1,5,0\n", decimal=".")
    stored = Production.objects.order_by("date").values_list("wellhead_pressure_bar", "wellhead_pressure_unit")
    assert list(stored) == [(pytest.approx(10), unit), (0, unit)]


def test_a_tag_in_gauge_pressure_takes_no_absolute_readings(load, refused):
    load("readings", "time,P-1 (psig)\n2025-09-03 00:00,5\n")
    assert "kept in psig" in refused("readings", "time,P-1 (psia)\n2025-09-03 00:01,20\n")


def test_a_date_under_an_unknown_header_is_asked_for_and_keeps_the_units(load, refused):
    text = "Oil, September 2025\nKapan,K-1,K-2\n,bbl,bbl\n2025-09-03,5,6\n"
    message = refused("production", text)
    assert "“Kapan” holds days" in message and "well_id" not in message
    load("production", text, map={"date": "Kapan"})
    assert produced() == {("2025-09-03", "K-1"): 5, ("2025-09-03", "K-2"): 6}


def test_a_blanked_cell_of_a_wide_table_clears_its_value_and_makes_no_row(load):
    table = "Oil (bbl)\nDate,K-1,K-2,K-3\n2025-09-03,5,{},\n2025-09-04,,{},\n"
    load("production", table.format(6, 7))
    assert counts(load("production", table.format("", "-"))) == {"unchanged": 1, "updated": 2}
    assert produced() == {("2025-09-03", "K-1"): 5, ("2025-09-03", "K-2"): None, ("2025-09-04", "K-2"): None}
    assert counts(load("production", table.format("", ""))) == {"unchanged": 1}

    load("targets", "Field,Jan 2026,Feb 2026\nUtara,10,20\n", unit={"oil": "Sm3"})
    load("targets", "Field,Jan 2026,Feb 2026\nUtara,,20\n", unit={"oil": "Sm3"})
    assert list(Target.objects.order_by("date").values_list("oil_sm3", flat=True)) == [None, 20]


def test_a_blank_cell_never_clears_what_the_same_import_gives(load):
    text = "time,P-1,P-2\n2025-09-03 00:00,5,\n2025-09-03 00:00,,6\n"
    load("readings", text)
    assert counts(load("readings", text)) == {"unchanged": 2, "merged": 2}
    assert sorted(Reading.objects.values_list("value", flat=True)) == [5, 6]


def test_the_few_figures_of_a_well_that_is_mostly_shut_in_are_not_lost(load, refused):
    text = "Oil (bbl)\nDate,K-1,K-2\n2025-09-03,5,SI\n2025-09-04,5,SI\n2025-09-05,5,8\n"
    assert "“SI” is not a number" in refused("production", text)
    load("production", text, null=["SI"])
    assert produced()["2025-09-05", "K-2"] == 8


UNSETTLED = [
    ("production", "Date,Well,BOPD\n03/09/2025,K-1,5\n"),
    ("production", "Date;Well;BOPD\n2025-09-03;K-1;1.234\n"),
    ("production", "Date,Well,Oil\n2025-09-03,K-1,5\n"),
    ("production", "Date,Well,Oil (bbl),Oil (Sm3)\n2025-09-03,K-1,5,1\n"),
    ("production", "Date,Bore,BOPD\n2025-09-03,K-1,5\n"),
    ("production", "Date,K-1,K-2\n2025-09-03,5,6\n"),
    ("production", "Date,Well,BOPD\n2025-09-03,K-1,5\n2025-09-03,K-1,lots\n2025-09-03,K-1,6\n2025-09-04,K-1,6\n"),
    ("production", "Oil (bbl)\nDate,K-1,K-2,Anggrek\n2025-09-03,5,6,7\n"),
    ("production", "Date,Well,BOPD\n2025-09-03,K-1,5\nTotal,,50\n"),
    ("production", "Date,Well,BOPD\n2025-09-03,Sør-1,5\n".encode("cp1252")),
    ("production", FIRST),
    ("deferments", "Well,Start\nK-1,06:30\n"),
    ("deferments", "Well,Start,Oil (bbl/d)\nK-1,2025-09-03 06:30,5\n"),
    ("drilling_events", "Well,Start,Type,Cost (IDR)\nK-1,2025-09-03 06:30,NPT,5\n"),
    ("purchase_orders", "PO,Amount (USD),Currency\nP1,5,IDR\n"),
]


@pytest.mark.parametrize(("kind", "content"), UNSETTLED)
def test_advice_names_options_for_the_command_and_none_in_the_admin(refused, kind, content):
    assert re.search(r"--[a-z]", refused(kind, content))
    with advice.on_a_page():
        assert "--" not in refused(kind, content)
    assert not Deferment.objects.exists()


def test_one_mistyped_date_among_a_months_first_days_is_only_a_bad_row(load):
    rows = [[date(2025, 11, day), "K-1", 5] for day in (2, 3, 4)]
    sheets = {"S": [["Date", "Well", "BOPD"], *rows, ["31/11/2025", "K-1", 5]]}
    assert counts(load("production", sheets, skip_bad=True)) == {"created": 3, "rejected": 1}


def test_a_months_last_day_and_the_next_are_days(load):
    load("production", "Date,Well,Oil (bbl)\n2025-10-31,K-1,9\n2025-11-01,K-1,8\n")
    assert produced() == {("2025-10-31", "K-1"): 9, ("2025-11-01", "K-1"): 8}


@pytest.mark.parametrize("days", ["2022-01-01 2023-01-01 2024-01-01", "2024-03-31 2024-06-30 2024-09-30"])
def test_years_and_quarters_are_not_taken_for_months(refused, days):
    rows = "".join(f"{day},K-1,9000\n" for day in days.split())
    assert "quarters or years apart" in refused("production", "Date,Well,Oil (bbl)\n" + rows)


def test_a_quality_is_no_volume(load):
    text = "ReportYear,ReportMonth,Well,Gas (mcf),Oil (°API),Water (mg/l)\n2025,9,K-1,5,34,900\n"
    load("production", text, unit={"oil": "bbl", "water": "bbl"})
    assert produced() == produced("water") == {("2025-09", "K-1"): None}


def test_an_abbreviation_yields_to_its_title_but_a_status_does_not(load):
    text = "PO,Vendor,Name of vendor,Status,Status text,Amount\nP1,V-1002,Alfa,APPR,Passed on,5\n"
    columns = load("purchase_orders", text).columns
    assert (columns["vendor"], columns["status"]) == ("Name of vendor", "Status")


def test_a_long_number_is_an_id_and_no_row_number(load):
    assert load("hsse_incidents", "ID,Date,Category\n2025090017,2025-09-13,Fall\n").columns["incident_id"] == "ID"


@pytest.mark.parametrize("group", ["Utara", "SP-1"])
def test_a_sheet_by_field_or_station_does_not_continue_one_by_well(refused, group):
    header, day = ["Date", "Well", "Oil (bbl)"], "2025-09-13"
    sheets = {"Sumur": [header, [day, "K-1", 4], [day, "K-2", 5]], "Rekap": [header, [day, group, 9]]}
    assert "another version: Rekap." in refused("production", sheets)


def test_one_stray_date_does_not_turn_months_into_days(load, refused):
    text = "Date,Well,Oil (bbl)\n" + "".join(f"2025-{day},K-1,900\n" for day in ("06-01", "07-01", "08-01", "09-11"))
    assert "but 2025-09-11 is not" in refused("production", text)
    load("production", text, set={"grain": "month"})
    assert produced()["2025-09", "K-1"] == 900
