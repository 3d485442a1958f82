"""Quotes in text files, and files that are not what their names say."""

import csv
import io
import random
import zipfile

import pytest

from domains.models import PurchaseOrder
from importing import advice

HEADER = ["PO", "Order date", "Description", "Amount"]


def orders(descriptions, delimiter):
    rows = [HEADER, *([f"Q-{n}", f"2025-03-1{n}", text, f"{n}5"] for n, text in enumerate(descriptions))]
    return "".join(delimiter.join(row) + "\n" for row in rows)


@pytest.mark.parametrize("delimiter", ",;\t|")
@pytest.mark.parametrize(
    "descriptions",
    [
        ["Rope", '"Seal set', "Grease", 'Flange 6"', "Paint"],
        ["Rope", '"Seal set', 'Flange 6"'],
        ["Rope", '"', '"'],  # ditto
        ["Rope", '"Seal set'],
    ],
)
def test_a_quote_that_swallows_cells_is_refused(refused, delimiter, descriptions):
    assert "line 3: a quotation mark" in refused("purchase_orders", orders(descriptions, delimiter))


def test_a_stray_quote_is_found_in_any_column(refused):
    for column in range(len(HEADER)):
        rows = [line.split(",") for line in orders(["Rope", "Seal", "Paint"], ",").splitlines()]
        rows[1][column], rows[3][column] = '"' + rows[1][column], rows[3][column] + '"'
        assert "down to line 4" in refused("purchase_orders", "\n".join(map(",".join, rows)))


def test_inch_marks_are_text(load):
    texts = ['Flange 6"', 'Pipe 2" x 3"', 'Bit 12-1/4"']
    load("purchase_orders", orders(texts, ","))
    assert list(PurchaseOrder.objects.order_by("po_number").values_list("description", flat=True)) == texts


@pytest.mark.parametrize("is_last", [False, True])
def test_prose_of_several_lines_stays_one_cell(load, is_last):
    chance = random.Random(3)
    words = ["valve", "seals,", '2"', "bolts,", "nuts;", "12 pcs,", "and\n", "urgent,\n", "1.", "on 2025-03-01,"]
    texts = [" ".join(chance.choices(words, k=chance.randint(2, 14))).strip() for _n in range(300)]
    rows = [HEADER, *([f"Q-{n:03}", "2025-03-14", text, n] for n, text in enumerate(texts))]
    csv.writer(file := io.StringIO()).writerows([*row[:2], row[3], row[2]] if is_last else row for row in rows)
    load("purchase_orders", file.getvalue())
    assert list(PurchaseOrder.objects.order_by("po_number").values_list("description", flat=True)) == texts


def test_a_text_export_named_xls_is_read_as_text(load, refused, file_of):
    text = orders(["Rope"], "\t")
    assert load("purchase_orders", [file_of(text, "list.xls")]).created == 1
    wide = [file_of(text.encode("utf-16"), "list.xls")]
    assert "text export, often in UTF-16" in refused("purchase_orders", wide)
    with advice.on_a_page():
        assert "--" not in refused("purchase_orders", wide)
    assert load("purchase_orders", wide, encoding="utf-16").unchanged == 1


def test_a_workbook_named_csv_is_read_as_a_workbook(load, file_of):
    load("purchase_orders", [file_of({"S": [["PO", "Amount"], ["Q-1", 4.5]]}, "list.csv")])
    assert PurchaseOrder.objects.get().amount == 4.5


LOG = "# logged in one run\n~Version\nVERS. 2.0 :\n~Curve\nDEPT.M :\nGR.GAPI :\n~A\n1000.0 45.2\n"


@pytest.mark.parametrize(
    ("name", "content", "what"),
    [
        ("a.xls", "<!DOCTYPE html>\n<html><table><tr><td>PO</td></tr></table></html>", "web page"),
        ("a.xls", "<TABLE><TR><TD>PO".encode("utf-16"), "web page"),
        ("a.xls", "MIME-Version: 1.0\nContent-Type: multipart/related", "web page"),
        ("a.xls", '<?xml version="1.0"?>\n<Workbook xmlns="urn:schemas-microsoft-com:office:spreadsheet"/>', "2003"),
        ("a.csv", "%PDF-1.7", "PDF"),
        ("a.las", LOG, "LAS well log"),
        ("a.txt", LOG, "LAS well log"),
    ],
)
def test_a_file_that_is_no_table_is_called_what_it_is(refused, file_of, name, content, what):
    assert what in refused("purchase_orders", [file_of(content, name)])


@pytest.mark.parametrize(("name", "what"), [("logs.zip", "LAS well log"), ("logs.xlsx", "ZIP archive")])
def test_an_archive_of_logs(refused, tmp_path, name, what):
    with zipfile.ZipFile(tmp_path / name, "w") as archive:
        archive.writestr("a.LAS", LOG)
    assert what in refused("readings", [tmp_path / name])
