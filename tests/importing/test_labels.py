"""What a row is, where its label, a mark beside it or its figures say otherwise than its place in the table."""

from datetime import date

import pytest

from domains.models import Production, PurchaseOrder, Target, WorkOrder
from importing.kinds import find_kind
from importing.options import NewTable
from tests.importing.conftest import counts, produced


def marked(*marks, header="Jenis"):
    rows = (f"2025-03-{day},K-1,{mark},{day}\n" for day, mark in enumerate(marks, 13))
    return f"Tanggal,Sumur,{header},Minyak (Sm3)\n{''.join(rows)}"


def oil(model=Production):
    return sorted(model.objects.values_list("oil_sm3", flat=True))


@pytest.mark.parametrize("header", ["Jenis", "Keterangan"])
@pytest.mark.parametrize("plan", ["Rencana", "Budget 2025", "FORECAST", "Planned", "WP&B"])
def test_rows_marked_as_plans_are_no_production(load, header, plan):
    report = load("production", marked(plan, "Realisasi", "Selisih", header=header))
    assert oil() == [14]
    assert f"Left out, as “{header}” says “{plan}”: row 2." in report.warnings


def test_rows_marked_as_actuals_are_no_targets(load):
    load("targets", marked("Plan", "Actual", "Planned"))
    assert oil(Target) == [13, 15]


def test_a_file_of_plans_is_production_only_if_their_column_is_left_out(load, refused):
    assert "“Jenis” says “Budget”" in refused("production", marked("Budget", "Budget"))
    load("production", marked("Budget", "Budget"), map={"Jenis": ""})
    assert oil() == [13, 14]


def test_plans_far_below_the_header_are_found(load):
    rows = "".join(f"2025-03-13,K-{n},{'Forecast' * (n > 110)},1\n" for n in range(1, 121))
    assert load("production", marked() + rows).created == 110


def test_a_blank_below_a_plan_may_be_one_too(refused):
    assert "In row 3, “Jenis” is blank below “Plan”" in refused("production", marked("Plan", "", "Actual", ""))


@pytest.mark.parametrize("marks", [("Planned", "Unplanned"), ("Planned", ""), ("Plan to pull pump", "On target")])
def test_other_uses_of_those_words_mark_nothing(load, marks):
    load("production", marked(*marks))
    assert oil() == [13, 14]


ORDERS = "PO,Vendor,Amount\nP-1,Alfa,100\nP-2,Beta,250\nP-3,Alfa,650\n"
COSTS = (
    "Tanggal,Uraian,Tempat,Biaya (Rp)\n2025-03-13,Sewa,Aula,100\n2025-03-14,Makan,Aula,250\n2025-03-15,Cat,Pos,650\n"
)


def own(name, field):
    kind = find_kind(name)
    return sorted(kind.model.objects.values_list(kind.by_name[field].column, flat=True))


@pytest.mark.parametrize("label", ["Saldo", "Rekap Maret 2025", "Tot."])
def test_a_footer_that_adds_up_is_a_total(load, label):
    assert counts(load("purchase_orders", f"{ORDERS}{label},,1000\n")) == {"created": 3}
    assert counts(load("costs", f"{COSTS},{label},,1000\n", table=NewTable())) == {"created": 3}
    load("production", f"13 March 2025\nWell,Oil (Sm3)\nK-1,10\nK-2,25\nK-3,65\n{label.split()[0]},100\n")
    assert oil() == [10, 25, 65]


@pytest.mark.parametrize(
    "foot", ["{0}Jumlah,,1000\n{0}PPN 11%,,110\n{0}Total,,1110\n", "{0}Tot.,,1000\n{0}Pajak,,110\n"]
)
def test_a_footer_that_is_no_sum_is_a_bad_row(load, refused, foot):
    assert "seems to be a footer" in refused("purchase_orders", ORDERS + foot.format(""))
    load("costs", COSTS + foot.format(","), table=NewTable(), skip_bad=True)
    assert own("costs", "biaya") == [100, 250, 650]


@pytest.mark.parametrize("last", ["P-4,,1000\n", "PO 4/2025,Beta,1000\n", "P-4,,7\n"])
def test_an_order_may_lack_cells_and_be_the_sum_of_the_others(load, last):
    load("purchase_orders", ORDERS + last)
    assert PurchaseOrder.objects.count() == 4


def test_a_total_with_more_words_is_one_in_a_table_of_two_columns(load):
    assert load("costs", "Uraian,Biaya\nSewa,100\nCat,250\nTotal belanja,350\n", table=NewTable()).created == 2


def test_a_sum_with_no_other_sign_is_asked_about_unless_a_total_counts_it(load, refused):
    text = "Uraian,Biaya (Rp)\nSewa,100\nMakan,250\nCat,650\nRekap,1000\n"
    assert "“Rekap” is the sum of the rows above it" in refused("costs", text, table=NewTable())
    assert load("costs", text + "Total,2000\n", table=NewTable()).created == 4


@pytest.mark.parametrize(
    "text",
    [
        "Parameter,Catatan,Hasil\nBOD,keruh,12\nTotal Coliform,,900\nCOD,,31\nFenol,,2\n",
        "No,Parameter,Metode,Hasil\n1,BOD,,12\n2,COD,,31\n3,Fenol,titrasi,2\n4,Total Coliform,,900\n",
        "Bulan,Parameter,Hasil\n2025-03,BOD,12\n2025-03,Total Coliform,900\n2025-04,BOD,31\n2025-04,COD,2\n",
    ],
)
def test_a_record_named_like_a_total_is_kept_if_it_is_no_sum(load, text):
    load("samples", text, table=NewTable())
    assert own("samples", "hasil") == [2, 12, 31, 900]


def test_such_a_name_with_blank_cells_is_a_total_or_a_bad_row(load, refused):
    text = "Parameter,Metode,Hasil\nBOD,uji,12\nCOD,uji,31\nTotal organik,,{}\nFenol,uji,2\n"
    assert "“Total organik” is no sum" in refused("samples", text.format(900), table=NewTable())
    last = "Uraian,Catatan,Biaya\nSewa,lunas,5\nCat,,7\nPaku,,1\nTotal pagu,,90\n"
    assert "is no sum" in refused("costs", last, table=NewTable())
    load("samples", text.format(43), table=NewTable())
    assert own("samples", "hasil") == [2, 12, 31]


def on_stream(header, *cells):
    return f"Date,Well,{header}\n" + "".join(f"2025-03-13,K-{n},{cell}\n" for n, cell in enumerate(cells))


def hours():
    return list(Production.objects.order_by("well__name").values_list("hours_on", flat=True))


def test_hours_and_minutes_with_a_point(load, refused):
    cells = ["23.30", "7.15", "24", "0.45"]
    assert "seems to hold hours and minutes" in refused("production", on_stream("Hours on", *cells))
    load("production", on_stream("Hours on", *cells), unit={"hours_on": "hours"})
    assert hours() == [23.3, 7.15, 24, 0.45]
    assert load("production", on_stream("Hours on (hh.mm)", *cells, "5.75"), skip_bad=True).rejected == 1
    assert hours() == [23.5, 7.25, 24, 0.75]


@pytest.mark.parametrize("cells", [[23.3, 12.5, 7.2], [23.3, 7.15, 0.45, 5.75]])
def test_decimal_hours_stay_so(load, cells):
    load("production", on_stream("Hours on", *cells))
    assert hours() == cells


@pytest.mark.parametrize("group", ["Last 24 hours", "24 Jam Terakhir"])
def test_the_last_24_hours_are_the_days_production(load, group):
    names = [None, None, "Oil (bbl)", "Water (bbl)", "Oil (bbl)"]
    load("production", {"S": [["Date", "Well", group, None, "Cumulative"], names, ["2025-03-13", "K-1", 10, 1, 90]]})
    assert produced() == {("2025-03-13", "K-1"): 10}


def test_an_actual_after_a_group_of_plans_is_read(load):
    rows = [[None, "Plan"], ["WO", "Start", "Crew", "Actual Finish"], ["WO-1", "2025-03-01", "A", "2025-03-13"]]
    load("work_orders", {"S": rows})
    assert WorkOrder.objects.get().completed_date == date(2025, 3, 13)
