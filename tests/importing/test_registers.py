"""Registers and reports as they are kept by hand."""

from datetime import date, time

import pytest

from core.access import operator
from domains.models import Deferment, Production, PurchaseOrder, Target, WorkOrder
from importing.exports import export
from importing.kinds import find_kind
from importing.options import NewTable
from tests.importing.books import MILLIONS, Styled, ods, xls, xlsx
from tests.importing.conftest import counts, produced, utc
from tests.own.changes import alter, undo_change, values

DAY = date(2025, 3, 3)
HEADER = ["No", "Tanggal", "Kegiatan", "Tempat", "Peserta", "Biaya (Rp)"]
DRILLS = [[n, date(2025, 3, n), f"Latihan {n}", "Gudang", 10 * n, 1000 * n] for n in (1, 2, 3)]
SIGNED = [[], [None, None, None, "Duri, 5 April 2025"], ["Dibuat oleh,", None, None, "Mengetahui:"], []]
SIGNED += [["Admin", None, None, "Manajer"], ["NIP 123", None, None, "NIP 456"]]


@pytest.fixture
def costs_in(load):
    """Make a table of these rows, and list their costs."""

    def make(rows):
        load("drills", {"S": [HEADER, *rows]}, table=NewTable())
        kind = find_kind("drills")
        return sorted(kind.model.objects.values_list(kind.by_name["biaya"].column, flat=True), key=str)

    return make


@pytest.mark.parametrize("group", ["Rencana", "RKAP", "Lifting", "Gas Lift", "s/d Hari Ini", "Tes Terakhir"])
def test_volumes_under_another_heading_are_no_production(load, group):
    names = [None, None, "Minyak (bbl)", "Air (bbl)", "Minyak (bbl)", "Gas (MSCF)"]
    rows = [["Tanggal", "Sumur", "Realisasi", None, group], names, [DAY, "K-1", 10, 1, 12, 7]]
    report = load("production", {"S": rows})
    assert produced() == {("2025-03-03", "K-1"): 10}
    assert Production.objects.get().gas_sm3 is None
    assert f"“{group} Gas (MSCF)” is left out, as it seems to be something other than gas." in report.warnings


def test_actuals_are_no_targets(load):
    load("targets", "Bulan,Sumur,Target Minyak (Sm3),Realisasi Gas (Sm3)\n2025-03,K-1,10,7\n")
    assert list(Target.objects.values_list("oil_sm3", "gas_sm3")) == [(10, None)]


@pytest.mark.parametrize(
    "others",
    [
        SIGNED,
        [[4], [5]],
        [["B", None, "LAPANGAN SELATAN"]],
        [["JUMLAH", None, None, None, 60, 6000], *SIGNED],
        [[None, None, "Total", "Gudang", 60, 6000]],
        [[None, None, "Overall Result", None, 60, 6000]],
    ],
)
def test_what_stands_around_a_registers_records_is_none(costs_in, others):
    assert costs_in([*DRILLS, *others]) == [1000, 2000, 3000]


@pytest.mark.parametrize("label", ["Jumlah biaya", None])
def test_a_total_is_known_where_a_column_of_figures_stays_text(costs_in, label):
    remarks = [[n, DAY, "Rapat", "Aula", "semua regu", 4000] for n in (4, 5)]
    assert costs_in([*DRILLS, *remarks, [None, None, label, None, 60, 14000]]) == [1000, 2000, 3000, 4000, 4000]


def test_a_vendor_called_total_is_a_record_without_its_date(costs_in):
    assert costs_in([*DRILLS, [4, None, "Total", "Aula", 5, 4000]]) == [1000, 2000, 3000, 4000]


def test_a_running_number_is_no_key_for_one_inserted_row(costs_in, load):
    costs_in([*DRILLS, ["3a", DAY, "Rapat", "Aula", 5, 4000]])
    april = [1, date(2025, 4, 1), "Rapat", "Aula", 5, 500]
    assert counts(load("drills", {"S": [HEADER, april]})) == {"created": 1}


def test_signatures_are_no_work_orders_and_the_next_page_is_read(load):
    rows = [["No WO", "Asset", "Status", "Uraian"], ["WO-1", "P-1", "Open"], *SIGNED, ["WO-2"], ["WO-3"], ["Catatan"]]
    load("work_orders", {"S": [*rows[:2], ["WO-0", "P-1"], ["WO-9", "P-1"], *rows[2:]]})
    assert set(WorkOrder.objects.values_list("wo_id", flat=True)) == {"WO-0", "WO-1", "WO-2", "WO-3", "WO-9"}


@pytest.mark.parametrize("mark", ['"', "-,,-", "sda", "S.d.a.", "Idem"])
def test_a_ditto_mark_names_no_well(refused, mark):
    rows = [["Tanggal", "Sumur", "Minyak (bbl)"], [DAY, "SDA", 10], [date(2025, 3, 4), mark, 11]]
    message = refused("production", {"S": rows})
    assert "1 of 2 records is bad" in message
    assert f"row 3: Sumur: “{mark}” stands for the cell above" in message


def test_rows_under_a_later_date_do_not_get_the_titles(load, refused):
    rows = [["Tanggal: 3 Maret 2025"], ["Sumur", "Minyak (bbl)", "Air (bbl)"], ["K-1", 10, 1]]
    assert "starts in row 5" in refused("production", {"S": [*rows, ["Tanggal: 4 Maret 2025"], ["K-2", 11, 1]]})
    load("production", {"S": [*rows, ["* dibuka 1 Maret 2025"], ["K-2", 11, 1]]})
    assert produced() == {("2025-03-03", "K-1"): 10, ("2025-03-03", "K-2"): 11}


def test_a_blank_end_beside_the_rows_date_is_no_midnight(load):
    rows = [[DAY, "K-1", time(8), time(10)], [DAY, "K-2", time(0), None], [DAY, "K-3", time(22), "-"]]
    load("deferments", {"S": [["Tanggal", "Sumur", "Jam Mulai", "Jam Selesai"], *rows]}, tz="UTC")
    ends = Deferment.objects.order_by("well__name").values_list("end_time", flat=True)
    assert list(ends) == [utc(2025, 3, 3, 10), None, None]


def test_a_time_in_utc_falls_on_the_sites_day(load, settings):
    settings.TIME_ZONE = "Asia/Jakarta"
    times = ["2025-03-03T17:00:00Z", "2025-03-03T23:59:59Z", "2025-03-03T22:00:00-06:00"]
    load("work_orders", "WONUM,REPORTDATE\n" + "".join(f"W-{n},{text}\n" for n, text in enumerate(times)))
    assert [order.created_date.day for order in WorkOrder.objects.order_by("wo_id")] == [4, 3, 3]


@pytest.mark.parametrize("write", [xlsx, xls, ods])
@pytest.mark.parametrize("header", ["Nilai (Rp juta)", "Nilai (Rp)"])
def test_an_amount_that_is_only_shown_in_millions_is_not_multiplied(load, tmp_path, write, header):
    write(path := tmp_path / f"orders.{write.__name__}", [["PO", header], ["PO-1", Styled(750_000_000, MILLIONS)]])
    load("purchase_orders", [path])
    assert PurchaseOrder.objects.get().amount == 750_000_000


def test_a_volume_that_is_shown_in_thousands_needs_its_unit(load, refused, tmp_path):
    xlsx(path := tmp_path / "gas.xlsx", [["Date", "Well", "Gas (MMSCF)"], ["2025-03-03", "K-1", Styled(1500, "0.0,")]])
    assert "shows other figures than its cells hold" in refused("production", [path])
    load("production", [path], unit={"gas": "Mscf"})
    assert produced("gas", "MMscf") == {("2025-03-03", "K-1"): 1.5}


def test_some_percentages_do_not_make_every_figure_one(load):
    report = load("goals", "Indikator,Capaian\nUptime,95%\nProduksi,1200\n", table=NewTable())
    assert {column.name: column.traits for column in report.new_columns}["capaian"] == "category"


def test_an_own_table_in_rupiah_imports_back_on_a_site_in_dollars(costs_in, load):
    costs_in(DRILLS)
    exported = b"".join(export(find_kind("drills").model.objects.all(), "csv", operator()).streaming_content)
    assert counts(load("drills", exported)) == {"unchanged": 3}


def test_a_centred_title_is_no_group(load):
    rows = [[None, None, "Last update"], ["Date", "Well", "Oil (bbl)"], [DAY, "K-1", 10]]
    load("production", {"S": rows})
    assert produced() == {("2025-03-03", "K-1"): 10}


def test_a_planned_finish_and_cost_are_not_the_actual_ones(load):
    groups, names = ["No WO", "Rencana", None, "Aktual"], [None, *["Tgl Selesai", "Biaya (Rp)"] * 2]
    load("work_orders", {"S": [groups, names, ["WO-1", DAY, 100, date(2025, 3, 9), 120]]})
    assert list(WorkOrder.objects.values_list("completed_date", "cost")) == [(date(2025, 3, 9), 120)]


def test_the_plan_under_the_wells_is_no_well(load):
    rows = [[DAY, name, oil] for name, oil in (("K-1", 10), ("RKAP", 20), ("Pencapaian", 50))]
    load("production", {"S": [["Tanggal", "Sumur", "Minyak (bbl)"], *rows]})
    assert produced() == {("2025-03-03", "K-1"): 10}


def test_the_first_days_of_a_month_are_not_spread_over_the_year(load, refused):
    book = {"S": [["Date", "Well", "Oil (bbl)"], *([date(2025, month, 3), "K-1", 10] for month in (1, 2, 3, 4))]}
    assert "may have swapped day and month" in refused("production", book)
    assert counts(load("production", book, day_first=True)) == {"created": 4}


def test_text_in_millions_becomes_the_money_that_later_files_give(load):
    header = "Kode,Nilai (Rp juta)\n"
    load("works", header + "K-1,1.1\nK-2,menunggu\nK-3,batal\n", table=NewTable())
    alter("works", "nilai_rp_juta", type="money", unit="IDR")
    load("works", header + "K-4,3\n")
    assert values("works", "nilai_rp_juta") == [1_100_000, None, None, 3_000_000]
    exported = b"".join(export(find_kind("works").model.objects.all(), "csv", operator()).streaming_content)
    report = load("works", exported)
    assert (counts(report), report.ignored_columns) == ({"unchanged": 4}, [])
    undo_change()
    assert values("works", "nilai_rp_juta") == ["1.1", "menunggu", "batal", "3"]
