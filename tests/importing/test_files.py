"""Files as people save them read the same as a clean one, or are refused with the cause."""

import gzip
import os
import zipfile
from datetime import date, datetime, time

import hypothesis
import pytest
from hypothesis import HealthCheck, given
from hypothesis import strategies as st
from openpyxl import load_workbook

from domains.models import Deferment, DrillingEvent, Production, PurchaseOrder, Reading, Signal, Target, Well, WorkOrder
from importing import files
from importing.report import ImportRefused
from tests.importing.conftest import counts, produced, utc

CLEAN = "date,well_id,oil (bbl)\n2025-09-01,K-1,1234.5\n2025-09-14,K-2,80\n"
EXPECTED = {("2025-09-01", "K-1"): 1234.5, ("2025-09-14", "K-2"): 80}
HEADER = ["Date", "Well", "Oil (bbl)"]

SAME = {
    "byte order mark": "\ufeff" + CLEAN,
    "bare carriage returns": CLEAN.replace("\n", "\r"),
    "tabs": CLEAN.replace(",", "\t"),
    "declared delimiter": "sep=|\n" + CLEAN.replace(",", "|"),
    "padding and case": 'DATE , Well Name,  OIL_BBL\n 2025-09-01, "K-1", 1234.5 \n \n2025-09-14,K-2 ,80,\n,,\n',
    "indonesian": "Tanggal;Sumur;Produksi Minyak (BOPD)\n01/09/2025;K-1;1.234,5\n14/09/2025;K-2;80\n",
    "month first": 'Date,Well,BOPD\n9/1/2025,K-1,"1,234.5"\n9/14/2025,K-2,80\n',
    "month names": "Tgl;Sumur;Minyak, bbl\n1 September 2025;K-1;1234,5\n14 Sep 2025;K-2;80\n",
    "serials": "date,well,oil bbl\n45901,K-1,1234.5\n45914,K-2,8e1\n",
    "titles": "PT Contoh\nDate:,30 Sep 2025\n\n" + CLEAN,
    "units row": "Date,Well,Oil\n(yyyy-mm-dd),,bbl\n2025-09-01,K-1,1234.5\n2025-09-14,K-2,80\n",
    "units in cells": "Date,Well,Oil\n2025-09-01,K-1,1234.5 bbl\n2025-09-14,K-2,80 bbl\n",
    "totals and notes": CLEAN + "2025-09-14,Total Field,80\nJumlah,,1314.5\nPrepared by: night shift\n",
    "totals of numbered groups": CLEAN + "2025-09-14,Subtotal SP-1,80\n2025-09-14,Total Blok 2,80\n2025-09-14,Jml,80\n",
    "other figures": CLEAN + "2025-09-14,MTD,1314.5\n2025-09-14,Target,90\n",
    "headings and signatures": CLEAN.replace("\n2025-09-14", "\nLapangan Utara,,\n2025-09-14") + ",Manajer Operasi,\n",
    "numbered columns": CLEAN.replace("\n", "\n(1),(2),(3)\n", 1),
    "a forecast beside it": {
        "Forecast": [HEADER, [date(2025, 9, 20), "K-1", 99]],
        "Daily": [HEADER, [date(2025, 9, 1), "K-1", 1234.5], [date(2025, 9, 14), "K-2", 80]],
    },
    "repeated header": CLEAN.replace("\n2025-09-14", "\ndate,well_id,oil (bbl)\n2025-09-14"),
    "groups": "Date,Well,Production,Injection\n,,Oil (bbl),Gas (scf)\n2025-09-01,K-1,1234.5,\n2025-09-14,K-2,80,\n",
    "year, month and day": "Year,Month,Day,Well,Oil bbl\n2025,9,1,K-1,1234.5\n2025,Sep,14,K-2,80\n",
    "day numbers": "Produksi September 2025\nTgl,Sumur,Minyak (bbl)\n1,K-1,1234.5\n14,K-2,80\n",
    "a column a well": "Oil production (bbl)\nDate,K-1,K-2,Total\n2025-09-01,1234.5,,1234.5\n2025-09-14,-,80,80\n",
    "wells above products": ",K-1,,K-2,\nDate,BOPD,Hours,BOPD,Hours\n2025-09-01,1234.5,24,,\n2025-09-14,,,80,9\n",
    "wells before products": "Date,K-1 BOPD,K-2 BOPD\n2025-09-01,1234.5,\n2025-09-14,,80\n",
    "wells above units": "Minyak\nTanggal,K-1,K-2\n,bbl,bbl\n2025-09-01,1234.5,\n2025-09-14,,80\n",
    "a column a day": "Oil in bbl\nWell,2025-09-01,2025-09-14\nK-1,1234.5,\nK-2,,80\n",
    "a column a day, by number": "Minyak September 2025 (bbl)\nSumur,1,14,Jumlah\nK-1,1234.5,,1234.5\nK-2,,80,80\n",
    "workbook": {
        "Notes": [["Read me first"]],
        "Data": [
            [],
            [None, "Daily report"],
            [None, *HEADER],
            [None, date(2025, 9, 1), "K-1", 1234.5],
            [None, "14 Sep 2025", "K-2", "80"],
        ],
    },
    "a sheet a day, by name": {
        "01-09-2025": [HEADER[1:], ["K-1", 1234.5]],
        "14-09-2025": [HEADER[1:], ["K-2", 80]],
        "Rekap September 2025": [HEADER[1:], ["K-1", 1234.5], ["K-2", 80]],
    },
    "a sheet a day, by title": {
        "A": [["Laporan harian, Senin 1 September 2025"], ["Printed 2 Sep 2025"], HEADER[1:], ["K-1", 1234.5]],
        "B": [["Tanggal:", date(2025, 9, 14)], HEADER[1:], ["K-2", 80]],
    },
    "a sheet a day, by day and month": {
        "1 Sep": [["September 2025"], HEADER[1:], ["K-1", 1234.5]],
        "14 Sep": [["September 2025"], HEADER[1:], ["K-2", 80]],
    },
    "a sheet a day, by number": {
        "1": [["September 2025"], HEADER[1:], ["K-1", 1234.5]],
        "14": [["September 2025"], HEADER[1:], ["K-2", 80]],
    },
}


@pytest.mark.parametrize("content", SAME.values(), ids=SAME)
def test_reads_the_same_as_a_clean_file(load, content):
    assert counts(load("production", content)) == {"created": 2}
    assert produced() == EXPECTED


REFUSED = {
    "either order": ("Date,Well,BOPD\n03/09/2025,K-1,5\n", "--day-first"),
    "two orders": ("Date,Well,BOPD\n13/09/2025,K-1,5\n14/09/2025,K-1,5\n09/15/2025,K-1,5\n", "another order"),
    "either mark": ("Date;Well;BOPD\n2025-09-03;K-1;1.234\n", "--decimal"),
    "two marks": ("Date;Well;BOPD\n2025-09-03;K-1;1.5\n2025-09-04;K-1;1,5\n", "decimal mark"),
    "no unit": ("Date,Well,Oil\n2025-09-03,K-1,5\n", "--unit oil="),
    "unclear unit": ("Date,Well,Gas (Mm³)\n2025-09-03,K-1,5\n", "--unit gas="),
    "another unit in a cell": ("Date,Well,Oil (bbl)\n2025-09-03,K-1,5 m3\n", "row 2"),
    "two oils": ("Date,Well,Oil (bbl),Oil (Sm3)\n2025-09-03,K-1,5,1\n", "--map oil="),
    "unquoted comma": ("Date,Well,BOPD\n2025-09-03,K-1,12,5\n2025-09-04,K-1,7\n", "more cells"),
    "unclosed quote": ('Date,Well,BOPD,Remarks\n2025-09-03,K-1,5,"pump\n2025-09-04,K-1,7,\n', "line 2"),
    "other bytes": ("Date,Well,BOPD\n2025-09-03,Sør-1,5\n".encode("cp1252"), "--encoding"),
    "utf-16": (CLEAN.encode("utf-16-le"), "--encoding"),
    "no well": ("Date,Bore,BOPD\n2025-09-03,K-1,5\n", "--map well_id="),
    "no product": ("Date,K-1,K-2\n2025-09-03,5,6\n", "--unit oil=bbl"),
    "no known header": ("Oil (bbl)\nDate,Bore,Q1\n2025-09-03,K-1,5\n", "--map well_id="),
    "headers that are no wells": ("Oil (bbl)\nDate,Gross,Nett\n2025-09-03,6,5\n", "--map well_id="),
    "range in the title": ("Report 1-14 September 2025\nWell,BOPD\nK-1,5\n", "--set date="),
    "no year": ("Date,Well,BOPD\nSep 11,K-1,5\nSep 12,K-1,5\n", "no year"),
    "no year in the header": ("Oil (bbl)\nWell,Sep-11,Sep-12,Sep-13\nK-1,5,6,7\n", "no year"),
    "a well turned into a date": ({"S": [HEADER, [date(2025, 9, 3), date(2025, 2, 1), 5]]}, "as text"),
    "year first": ("Date,Well,BOPD\n25-09-01,K-1,5\n25-09-02,K-1,5\n25-09-03,K-1,5\n", "two-digit year"),
    "a month's rate or volume": ("Month,Well,Avg oil rate (bbl)\n2025-09,K-1,5\n", "--unit"),
    "running totals only": ("Date,Well,Oil (cum bbl)\n2025-09-03,K-1,5\n", "--map"),
    "a second table": (CLEAN + "\ndate,well_id,water (bbl)\n2025-09-02,K-1,7\n", "row 5"),
    "a scale in the title": ("Output in thousands\nDate,Well,Oil (bbl)\n2025-09-03,K-1,5\n", "--unit oil="),
    "header only": ("Date,Well,BOPD\n", "no rows"),
    "empty": ("", "empty"),
    "spreadsheet error": ({"S": [HEADER, [date(2025, 9, 3), "K-1", "#DIV/0!"]]}, "#DIV/0!"),
    "uncomputed formula": ({"S": [HEADER, [date(2025, 9, 3), "K-1", "=1+1"]]}, "formula"),
    "days swapped by a spreadsheet": ({"S": [HEADER, [date(2025, 12, 9), "K-1", 5], ["13/09/2025", "K-1", 5]]}, "swap"),
}


@pytest.mark.parametrize(("content", "cause"), REFUSED.values(), ids=REFUSED)
def test_refuses_with_the_cause(refused, content, cause):
    assert cause in refused("production", content)
    assert not Production.objects.exists() and not Well.objects.exists()


@pytest.mark.parametrize(
    ("content", "options", "expected"),
    [
        ("Date,Well,BOPD\n03/09/2025,K-1,5\n", {"day_first": False}, {("2025-03-09", "K-1"): 5}),
        ("Date,Well,BOPD\n13/09/2025,K-1,5\n", {"day_first": False}, {("2025-09-13", "K-1"): 5}),
        ("Date;Well;BOPD\n2025-09-03;K-1;1.234\n", {"decimal": ","}, {("2025-09-03", "K-1"): 1234}),
        ("Date;Well;BOPD\n2025-09-03;K-1;1.234\n", {"decimal": "."}, {("2025-09-03", "K-1"): 1.234}),
        ("Date;Well;BOPD;Hours\n2025-09-03;K-1;1.234;23,5\n", {}, {("2025-09-03", "K-1"): 1234}),
        ("Date,Well,BOPD\n2025-09-03,Sør,5\n".encode("cp1252"), {"encoding": "cp1252"}, {("2025-09-03", "Sør"): 5}),
        ("Date,L-1\n2025-09-03,5\n", {"unit": {"oil": "bbl"}}, {("2025-09-03", "L-1"): 5}),
        ("Date,Oil (m3)\n2025-09-03,5\n", {"unit": {"oil": "bbl"}, "set": {"well_id": "X"}}, {("2025-09-03", "X"): 5}),
        (
            "Y,M,Well,A+B,C\n2025,2,K-1,5,1\n",
            {"map": {"date": "m+y", "oil": "A+B+C"}, "unit": {"oil": "bbl"}},
            {("2025-02", "K-1"): 6},
        ),
        ("Date,Well,BOPD\n2025-09-03,K-1,shut in\n", {"null": ["Shut In"]}, {("2025-09-03", "K-1"): None}),
    ],
)
def test_options_settle_what_the_file_leaves_open(load, content, options, expected):
    load("production", content, **options)
    assert produced() == expected


def test_a_number_cell_is_never_reread_with_the_text_cells_mark(load):
    days = [date(2025, 9, day) for day in (1, 2, 3)]
    load("production", {"S": [HEADER, [days[0], "K-1", 1.234], [days[1], "K-1", "1.234"], [days[2], "K-1", "7,5"]]})
    assert sorted(produced().values()) == [1.234, 7.5, 1234]


def test_every_row_of_three_sheets_is_stored_or_reported(load):
    sheets = {
        name: [HEADER, [date(2025, month, 2), "K-1", 5], [date(2025, month, 3), "K-1", "lots"]]
        for month, name in enumerate(["Jan", "Feb", "Mar"], 1)
    }
    report = load("production", sheets | {"Prices": [["Month", "USD"], ["Jan", 70]]}, skip_bad=True)
    assert counts(report) == {"created": 3, "rejected": 3}
    assert report.bad_rows[1].startswith("book.xlsx [Feb], row 3: Oil (bbl): “lots”")
    assert "Prices" in report.warnings[0]


def test_rows_that_might_have_been_records_are_named(load):
    report = load("production", "2025-08-31,K-1,7\n\n" + CLEAN.replace("\n", "\n,,shut in\n", 1))
    assert counts(report) == {"created": 2}
    assert report.warnings == [
        "table.csv: The figures above the header in row 3 are left out.",
        "table.csv: Row 4 is read as units, not as a record.",
    ]


def test_a_second_table_is_never_read_under_the_firsts_header_or_date(load, refused):
    water = CLEAN + "\nDate,Well ID,Water (bbl)\n2025-09-02,K-1,7\n"
    assert "table.csv: Another table starts in row 5" in refused("production", water, skip_bad=True)
    days = "Report 1 Sep 2025\nWell,BOPD\nK-1,5\n\nReport {} Sep 2025\nWell,BOPD\nK-2,7\n"
    assert "Another table starts in row 6" in refused("production", days.format(2))
    load("production", days.format(1) + "Jakarta 2 Sep 2025\nManager\n")
    assert produced() == {("2025-09-01", "K-1"): 5, ("2025-09-01", "K-2"): 7}


def test_a_named_sheet_is_the_only_one_read(load, refused):
    sheets = {name: [HEADER, [date(2025, 9, 2), "K-1", oil]] for name, oil in (("Draft", 5), ("Final", 9))}
    assert "another version: Final" in refused("production", sheets)
    assert "Draft, Final" in refused("production", sheets, sheet=["Plan"])
    load("production", sheets, sheet=["final"])
    assert produced() == {("2025-09-02", "K-1"): 9}


def test_sheets_of_oil_and_gas_make_one_row(load):
    sheets = {name: [["Date", "K-1"], [date(2025, 9, 2), value]] for name, value in (("Oil (bbl)", 5), ("MMSCFD", 2))}
    assert counts(load("production", sheets)) == {"created": 1, "merged": 1}
    assert (list(produced().values()), list(produced("gas", "MMSCF").values())) == ([5], [2])


def test_a_merged_date_belongs_to_each_of_its_rows(load, file_of):
    path = file_of({"S": [HEADER, [date(2025, 9, 2), "K-1", 5], [None, "K-2", 6]]})
    book = load_workbook(path)
    book.active.merge_cells("A2:A3")
    book.save(path)
    load("production", [path])
    assert produced() == {("2025-09-02", "K-1"): 5, ("2025-09-02", "K-2"): 6}


def test_months_that_a_workbook_keeps_as_dates(load, file_of):
    rows = [[date(2025, month, 1), "K-1", 10] for month in (1, 2)]
    months = {("2025-01", "K-1"): 310, ("2025-02", "K-1"): 280}
    load("production", {"S": [["Bulan", "Sumur", "BOPD"], *rows]})
    assert produced() == months

    path = file_of({"S": [["Date", "Well", "BOPD"], *rows]})
    assert load("production", [path], dry_run=True).warnings == ["Each row is read as the whole month of its date."]
    assert counts(load("production", [path], set={"grain": "month"})) == {"unchanged": 2}
    book = load_workbook(path)
    book.active["A2"].number_format = book.active["A3"].number_format = "mmm-yy"
    book.save(path)
    assert counts(load("production", [path])) == {"unchanged": 2}


def test_native_date_and_time_cells_are_the_sites(load, settings):
    settings.TIME_ZONE = "Asia/Jakarta"
    header = ["Well", "Start date", "Start time", "End (UTC)", "Type"]
    load(
        "drilling_events",
        {"S": [header, ["K-1", date(2025, 9, 2), time(6, 30), datetime.fromisoformat("2025-09-02 01:00"), "NPT"]]},
    )
    assert DrillingEvent.objects.values_list("start_time", "end_time").get() == (
        utc(2025, 9, 1, 23, 30),
        utc(2025, 9, 2, 1),
    )


@pytest.mark.parametrize(
    ("day", "clock"),
    [
        ("9/13/2025 12:00:00 AM", "6:30 PM"),
        ("2025-09-13T00:00:00.000", "1830"),
        ("45913", "0.770833333"),
        ("13 Sep 2025", "1899-12-30 18:30:00"),
    ],
)
def test_a_date_and_a_time_are_joined(load, day, clock):
    load("deferments", f"Well,D,T\nK-1,{day},{clock}\n", map={"start_time": "D+T"})
    assert Deferment.objects.get().start_time == utc(2025, 9, 13, 18, 30)


def test_four_digit_times_that_lost_their_zeros(load):
    load("deferments", "Well,D,T\nK-1,2025-09-13,45\nK-1,2025-09-13,1430\n", map={"start_time": "D+T"})
    assert sorted(row.start_time for row in Deferment.objects.all()) == [
        utc(2025, 9, 13, 0, 45),
        utc(2025, 9, 13, 14, 30),
    ]


def test_a_target_column_is_a_targets_figure_and_not_productions(load):
    text = "Tahun;Bulan;Sumur;Target Minyak (BOPD);Net (BOPD)\n2025;Januari;K-1;10;7\n"
    load("targets", text)
    load("production", text)
    assert (Target.objects.get().oil_sm3, produced()) == (pytest.approx(310 / 6.2898), {("2025-01", "K-1"): 217})


def test_columns_that_only_resemble_a_field_are_left_out(load):
    header = "Date,Well,BOPD,On stream (%),WHP,Bean size"
    report = load("production", f"{header}\n2025-09-03,K-1,5,98,120,fully open\n")
    assert Production.objects.values_list("hours_on", "wellhead_pressure_bar", "choke").get() == (None, None, None)
    assert (len(report.warnings), report.ignored_columns) == (2, ["On stream (%)", "WHP", "Bean size"])


def test_a_title_gives_the_scale_of_money_but_a_wells_name_does_not(load):
    load("purchase_orders", "Daftar PO (dalam jutaan rupiah)\nPO,Nilai\nP1,2\n")
    load("purchase_orders", "Orders in K-1 (K block)\nPO,Amount\nP2,2\n")
    assert sorted(PurchaseOrder.objects.values_list("amount", "currency")) == [(2, "USD"), (2_000_000, "IDR")]


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("PO,Amount\nP1,Rp 750.000\n", [(750_000, "IDR")]),
        ("PO,Nilai (Rp)\nP1,750.000\n", [(750_000, "IDR")]),
        ("PO;Amount\nP1;Rp 750.000\nP2;$1,200.50\n", [(750_000, "IDR"), (1200.5, "USD")]),
        ("PO;Amount\nP1;Rp 5.000.000\nP2;$1,200\n", [(5_000_000, "IDR"), (1200, "USD")]),
        ("PO,Nilai (Rp juta)\nP1,1.250\nP2,0.5\n", [(1_250_000, "IDR"), (500_000, "IDR")]),
        ("PO,Amount (K$)\nP1,5\n", [(5000, "USD")]),
        ("PO,Nilai (Rp000)\nP1,5\n", [(5000, "IDR")]),
        ("PO,Nilai (Rp triliun)\nP1,5\n", [(5 * 10**12, "IDR")]),
    ],
)
def test_amounts_keep_their_thousands(load, content, expected):
    load("purchase_orders", content)
    assert list(PurchaseOrder.objects.order_by("po_number").values_list("amount", "currency")) == expected


def test_amounts_of_an_unclear_size_are_refused(refused):
    assert "--decimal" in refused("purchase_orders", "PO,Amount\nP1,750.000\n")
    for header in ("Amount (MMUS$)", "Amount (MNOK)"):
        assert "--unit amount=" in refused("purchase_orders", f"PO,{header}\nP1,5\n", map={"amount": header})


def test_a_month_that_may_be_a_day_is_named(load):
    assert "“Sep 13” is read as a month" in load("purchase_orders", "PO,Amount,ETA\nP1,5,Sep 13\n").warnings[0]


def test_a_column_of_units_must_agree_with_the_tags(load, refused):
    table = "Tag,Time,Value,UOM\nP-1,2025-09-01 00:00,7,{}\nT-1,2025-09-01 00:00,60,\n"
    assert load("readings", table.format("bar")).ignored_columns == []
    assert dict(Signal.objects.values_list("name", "unit")) == {"P-1": "bar", "T-1": ""}
    assert "P-1 is kept in bar" in refused("readings", table.format("psi"))


def test_an_offset_beats_the_zone_option(load):
    load("deferments", "Well,Start\nK-1,2025-09-02 08:00\nK-2,2025-09-02T08:00+02:00\n", tz="Asia/Makassar")
    starts = Deferment.objects.order_by("well__name").values_list("start_time", flat=True)
    assert list(starts) == [utc(2025, 9, 2, 0), utc(2025, 9, 2, 6)]


def test_wide_readings(load, refused):
    text = (
        "timestamp,P-1 (psi),T-1,EMPTY,Comment\n2025-09-02 00:00:00,1.2e+03,,,ok\n2025-09-02 00:00:01,1201,85.5,,ok\n"
    )
    report = load("readings", text, tag_prefix="K1_", unit={"T-1": "degC"})
    assert counts(report) == {"created": 3}
    assert report.ignored_columns == ["EMPTY", "Comment"]
    assert dict(Signal.objects.values_list("name", "unit")) == {"K1_P-1": "psi", "K1_T-1": "degC"}
    assert sorted(Reading.objects.values_list("value", "quality")) == [(85.5, 1), (1200, 1), (1201, 1)]
    assert "kept in psi" in refused("readings", text.replace("psi", "bar"), tag_prefix="K1_")


def test_times_that_lost_their_dates_are_refused_by_column(refused):
    assert "stamp: “41:01.0”" in refused("readings", "timestamp,P-1\n41:01.0,5\n41:02.0,6\n", skip_bad=True)
    assert not Signal.objects.exists()


def test_other_columns_are_not_wells_once_a_product_is_mapped(refused):
    options = {"map": {"oil": "Q1"}, "unit": {"oil": "bbl"}}
    assert "--map well_id=" in refused("production", "Date,Q1,T2,T3\n2025-09-03,5,6,7\n", **options)


def test_a_table_on_its_side_is_refused(refused):
    text = "Order,1001,1002\nOrder Type,PM01,PM02\nPriority,1,2\nEquipment,P-1,P-2\nDescription,Seal,Belt\n"
    assert "first column" in refused("work_orders", text)
    assert not WorkOrder.objects.exists()


def test_targets_with_a_column_a_month(load):
    load("targets", "Lapangan;Jan 2026;Feb 2026\nKenari;10;20\n", unit={"oil": "Sm3/d"})
    assert sorted(Target.objects.values_list("field", "grain", "oil_sm3")) == [
        ("Kenari", "month", 310),
        ("Kenari", "month", 560),
    ]


def test_a_vendor_may_be_called_total(load):
    report = load("purchase_orders", "Vendor,PO,Amount\nTotal,P1,5\nTotal Oil,P2,6\nTotal,,11\n")
    assert counts(report) == {"created": 2}
    assert sorted(PurchaseOrder.objects.values_list("vendor__name", flat=True)) == ["Total", "Total Oil"]


def test_tags_events_and_passages_may_start_with_total(load):
    assert load("readings", "tag,time,value\nTotal Gas,2025-09-01 06:00,5\n").created == 1
    assert load("drilling_events", "well,start,type\nK-1,2025-09-01 06:00,Total losses\n").created == 1
    assert load("doc_chunks", "doc_id,page,snippet\nD,1,Jumlah sumur bertambah\n", dry_run=True).created == 1


CELLS = [
    "",
    "-",
    "Total",
    "Date",
    "Well",
    "tag",
    "time",
    "Oil (bbl)",
    "value",
    "bbl",
    "K-1",
    "2025-09-01",
    "Sep 2025",
    "7",
]
CELLS += ["1,5", "06:00", "amount", "po", "$5", "type", "start", "Note: none", '"']


@hypothesis.settings(
    max_examples=150, derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
@given(
    st.sampled_from(["production", "targets", "readings", "purchase_orders", "drilling_events", "wells"]),
    st.sampled_from(["", "Date;Well;Oil (bbl)\n", "time;tag;value\n", "Date;K-1;K-2\n", "po;amount;date\n"]),
    st.lists(st.lists(st.sampled_from(CELLS), max_size=4), max_size=5),
)
def test_any_table_is_counted_in_full_or_refused(load, kind, header, rows):
    text = header + "\n".join(";".join(row) for row in rows)
    try:
        report = load(kind, text, dry_run=True, skip_bad=True, on_duplicate="sum")
    except ImportRefused as refusal:
        assert str(refusal)
    else:
        assert counts(report).keys() <= {"created", "merged", "rejected"} and report.created


def test_archives_and_folders(load, tmp_path):
    first, second = (f"date,well_id,oil (bbl)\n{row}\n" for row in CLEAN.splitlines()[1:])
    folder = tmp_path / "month"
    folder.mkdir()
    (folder / "a.CSV.gz").write_bytes(gzip.compress(first.encode()))
    (folder / "~$open.xlsx").write_text("lock")
    with zipfile.ZipFile(folder / "b.zip", "w") as archive:
        archive.writestr("../days/b.tsv", second.replace(",", "\t"))
        archive.writestr("readme.pdf", "about")
    assert "readme.pdf" in load("production", [folder]).warnings[0]
    assert produced() == EXPECTED


def test_a_subfolder_that_cannot_be_opened_is_not_passed_over(refused, file_of, tmp_path, monkeypatch):
    def scandir(path, scandir=os.scandir):
        if str(path).endswith("east"):
            raise PermissionError(13, "Permission denied", path)
        return scandir(path)

    file_of(CLEAN)
    (tmp_path / "east").mkdir()
    monkeypatch.setattr(os, "scandir", scandir)
    assert "east could not be opened. Permission denied" in refused("production", [tmp_path])


def test_damaged_and_oversized_files_are_refused(refused, file_of, monkeypatch):
    assert "cannot be unpacked" in refused("production", [file_of(gzip.compress(CLEAN.encode())[:-9], "a.csv.gz")])
    cut_short = file_of({"S": [HEADER]}).read_bytes()[:-99]
    assert "cannot be read as a workbook" in refused("production", [file_of(cut_short, "a.xlsx")])
    path = file_of({"S": [HEADER]})
    book = load_workbook(path)
    book.active["XFD1000000"] = "stray"
    book.save(path)
    assert "too large" in refused("production", [path])
    monkeypatch.setattr(files, "MAX_UNPACKED_BYTES", 10)
    assert "unpack to more" in refused("production", [file_of(gzip.compress(CLEAN.encode()), "a.csv.gz")])
