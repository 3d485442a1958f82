"""A later file is read in the unit that it is in, whatever has become of its columns."""

import pytest

from domains.own import defining
from importing.redefining.edits import Reading
from importing.report import ImportRefused
from tests.own.changes import alter, undo_change, values
from tests.own.tables import column, load, make_table, result

pytestmark = pytest.mark.django_db
BARREL = 0.158987294928


@pytest.mark.parametrize("header", ["Load (bbl)", "Load"])
def test_a_converted_column_still_reads_its_header_in_the_old_unit(tmp_path, header):
    columns = [column("trip", "id", is_key=True), column("load", "number", unit="bbl")]
    columns[1].headers = [header]
    make_table(tmp_path, "trips", f"Trip,{header}\nT-1,100\n", columns)
    alter("trips", "load", Reading(converts=True), unit="m3")
    load(tmp_path, "trips", f"Trip,{header}\nT-2,100\n")
    load(tmp_path, "trips", "Trip,Load (m3)\nT-3,100\n")
    undo_change()
    load(tmp_path, "trips", f"Trip,{header}\nT-4,100\n")
    assert values("trips", "load") == pytest.approx([100 * BARREL, 100 * BARREL, 100, 100 * BARREL], rel=1e-5)


def test_a_title_in_another_currency_is_refused(tmp_path):
    fees = "Fees (in {})\n\nFee,Amount\n{},100\n".format
    columns = [column("fee", "id", is_key=True), column("amount", "money", unit="USD")]
    make_table(tmp_path, "fees", fees("USD", "F-1"), columns)
    with pytest.raises(ImportRefused, match="is in IDR, but amount holds only USD"):
        load(tmp_path, "fees", fees("IDR", "F-2"))
    load(tmp_path, "fees", fees("USD", "F-3"))
    load(tmp_path, "fees", fees("IDR", "F-4"), unit={"amount": "USD"})
    assert values("fees", "fee") == ["F-1", "F-3", "F-4"]


def test_a_price_for_a_hundred_is_divided(tmp_path):
    columns = [column("part", "id", is_key=True), column("unit_price", "money", unit="USD")]
    make_table(tmp_path, "parts", "Part,Unit price\nP-1,3\n", columns)
    load(tmp_path, "parts", "Part,Unit price (USD per 100)\nP-2,250\n")
    assert values("parts", "unit_price") == [3, 2.5]


def test_adding_rows_up_tells_of_kept_values_that_it_drops(tmp_path):
    drafted = defining.draft("production", [column("meter", "category")])
    text = "date,well,oil (bbl),meter\n2025-09-01,K-1,5,North\n2025-09-01,K-1,6,South\n2025-09-01,K-1,7,North\n"
    report = load(tmp_path, "production", text, drafted, on_duplicate="sum")
    assert "Its meter differs from that of the row that it is added to, and is not kept: row 3." in report.warnings


def test_another_case_does_not_split_a_total(tmp_path):
    make_table(tmp_path)
    load(tmp_path, "hauls", "ticket,hauler,load\nT-4,RIMBA,10\nT-5,mW,1\nT-6,MW,2\n")
    rows = result("hauls", group_by=["hauler"], measures=[{"name": "load"}])
    assert {row["hauler"]: row["load"] for row in rows} == {"Rimba": 230.5, "Sawah": 80, "mW": 1, "MW": 2}
