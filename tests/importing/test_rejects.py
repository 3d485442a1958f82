"""A mended file of rejected rows, imported with no option, stores what the mended original would have."""

from datetime import date

import pytest
from django.db import transaction

from domains.models import Import
from importing.kinds import find_kind
from tests.importing.conftest import counts

DAY, NEXT = date(2025, 9, 3), date(2025, 9, 4)
BAD = "see note"

# The kind, the file with one cell bad, what mends it, and the options.
CASES = {
    "a currency and a scale in the title": (
        "purchase_orders",
        "Daftar PO (juta rupiah)\nPO,ETA,Nilai\nP1,2025-09-13,5\nP2,see note,240\n",
        "2025-09-20",
        {},
    ),
    "a bad amount under them": ("purchase_orders", "Orders (EUR '000)\nPO,Amount\nP1,5\nP2,see note\n", "2.5", {}),
    "a price for a hundred": ("order_lines", "PO,Line,Qty,Price (USD per 100)\n1,1,5,40\n1,2,5,see note\n", "70", {}),
    "a water cut as a fraction": (
        "production",
        "Date,Well,Liquid (bbl),Cut\n2025-09-03,K-1,10,0.5\n2025-09-04,K-1,see note,0.25\n",
        "40",
        {"map": {"water_cut": "Cut"}, "unit": {"water_cut": "fraction"}},
    ),
    "a water cut under one per cent": (
        "production",
        "Date,Well,Liquid (bbl),Water cut (%)\n2025-09-03,K-1,10,50\n2025-09-04,K-1,see note,0.5\n",
        "400",
        {},
    ),
    "a currency in the cell": ("purchase_orders", "PO,ETA,Amount\nP1,,$5\nP2,see note,Rp 750.000\n", "2025-09-20", {}),
    "the date order of other rows": (
        "purchase_orders",
        "PO,Order date,ETA,Amount\nP1,9/13/2025,,5\nP2,9/3/2025,see note,6\n",
        "10/4/2025",
        {},
    ),
    "the decimal mark of other rows": (
        "production",
        "Date;Well;BOPD;BWPD\n2025-09-03;K-1;7,5;1\n2025-09-04;K-1;1.234;see note\n",
        "2.500",
        {},
    ),
    "three decimals in a workbook": (
        "production",
        {"S": [["Date", "Well", "MMSCFD", "BOPD"], [DAY, "K-1", 1, 2], [NEXT, "K-1", 1.234, BAD]]},
        "3",
        {},
    ),
    "options": (
        "production",
        "Y,M,Q1,Q2,Water,Note\n2025,8,1,2,9,\n2025,9,3,4,9,\n2025,10,see note,nil,9,\n",
        "5",
        {
            "map": {"date": "Y+M", "oil": "Q1+Q2", "water": "", "remarks": ""},
            "set": {"well_id": "K-1"},
            "unit": {"oil": "1000 bbl/d"},
            "null": ["nil"],
        },
    ),
    "wells above products": (
        "production",
        {
            "Oct": [
                ["Date", "K-1", None, "K-2", None],
                [None, *["Oil", "Gas"] * 2],
                [None, *["bbl", "MSCF"] * 2],
                [DAY, 1, 2, BAD, 4],
            ]
        },
        "3",
        {},
    ),
    "a product in each sheet's name": (
        "production",
        {
            name: [["Date", "K-1", "K-2"], [None, unit, unit], [DAY, 5, BAD]]
            for name, unit in (("Water", "m3"), ("Oil", "bbl"))
        },
        "8",
        {},
    ),
    "another well on each product's sheet": (
        "production",
        {
            "Oil (bbl)": [["Date", "K-1", "K-2"], [DAY, BAD, 6]],
            "Gas (MSCF)": [["Date", "K-1", "K-2"], [DAY, 7, BAD]],
        },
        "8",
        {},
    ),
    "a day in each sheet's name": (
        "production",
        {name: [["September 2025"], ["Well", "BOPD"], ["K-1", 5], ["K-2", BAD]] for name in ("1", "2")},
        "8",
        {},
    ),
    "months dated the first": (
        "production",
        "Date,Well,BOPD\n2025-07-01,K-1,5\n2025-08-01,K-1,6\nsee note,K-1,7\n",
        "2025-09-01",
        {},
    ),
    "a zone": (
        "deferments",
        "Well,Start,End\nK-1,2025-09-03 01:00,2025-09-03 04:00\nK-3,2025-09-03 01:00,2025-09-04\n"
        "K-2,2025-09-03 02:00,see note\n",
        "2025-09-03 05:00",
        {"tz": "Asia/Makassar"},
    ),
    "a zone in the header": (
        "deferments",
        "Well,Start (WIT)\nK-1,2025-09-03 01:00\nK-2,see note\n",
        "2025-09-03 05:00",
        {},
    ),
    "absolute pressure": (
        "production",
        "Date,Well,BOPD,WHP (psia)\n2025-09-03,K-1,5,80\n2025-09-04,K-1,see note,90\n",
        "6",
        {},
    ),
    "tags": (
        "readings",
        "time,P-1 (psi),T-1\n2025-09-03 01:00,see note,60\n2025-09-03 01:01,6,61\n",
        "7",
        {"tag_prefix": "A_", "tz": "Asia/Jakarta"},
    ),
    "lines that are added": (
        "purchase_orders",
        "PO,Amount\nP1,5\nP2,7\nP1,see note\nP1,11\n",
        "100",
        {"on_duplicate": "sum"},
    ),
    "lines whose key is bad": (
        "production",
        "Date,Well,BOPD\n2025-09-03,K-1,5\nsee note,K-1,7\n2025-09-03,K-2,1\n",
        "2025-09-03",
        {"on_duplicate": "sum"},
    ),
    "no ids": (
        "hsse_incidents",
        "Date,Location,Lost days\n2025-09-03,Yard,1\n2025-09-04,Yard,see note\n2025-09-04,Jetty,2\n",
        "3",
        {},
    ),
}


def stored(kind):
    model = find_kind(kind).model
    fields = [
        f.name + "__name" * hasattr(f.related_model, "name")
        for f in model._meta.fields
        if f.name not in ("id", "last_import")
    ]
    rows = model.objects.values_list(*fields, *["signal__unit"] * (kind == "readings"))
    return sorted(str([round(value, 6) if isinstance(value, float) else value for value in row]) for row in rows)


def mend(content, text):
    if isinstance(content, str):
        return content.replace(BAD, text)
    return {name: [[text if cell == BAD else cell for cell in row] for row in rows] for name, rows in content.items()}


def rejects():
    with Import.objects.first().rejects.open() as file:
        return file.read().decode("utf-8-sig")


@pytest.mark.parametrize("with_options", [False, True], ids=["alone", "with the original's options"])
@pytest.mark.parametrize(("kind", "content", "text", "options"), CASES.values(), ids=CASES)
def test_mended_rejects_mean_what_the_original_meant(load, kind, content, text, options, with_options):
    with transaction.atomic():
        load(kind, mend(content, text), **options)
        expected = stored(kind)
        transaction.set_rollback(True)
    assert load(kind, content, skip_bad=True, **options).rejected
    load(kind, mend(rejects(), text), **options if with_options else {})
    assert stored(kind) == expected


def test_rejects_of_rejects_are_the_same_rows(load):
    load("purchase_orders", "Nilai dalam IDR\nPO,Nilai,Buyer\nP1,5,a\nP2,x,b\nP3,y,=c\n", skip_bad=True)
    assert counts(load("purchase_orders", rejects().replace(",x,", ",6,"), skip_bad=True)) == {
        "created": 1,
        "rejected": 1,
    }
    header, row = rejects().splitlines()
    assert header == "source_table,source_row,rejected_because,po_number,amount (IDR),unused: Buyer"
    assert row.endswith(",P3,y,'=c")


def test_a_row_with_too_many_cells_stays_bad_until_it_is_mended(load, refused):
    load("production", "Date,Well,BOPD\n2025-09-03,K-1,12,5\n2025-09-04,K-1,7\n", skip_bad=True)
    assert "more cells" in refused("production", rejects())


def test_changed_options_in_a_rejects_file_are_named(load, refused):
    load("production", "Date,Well,BOPD\n13/09/2025,K-1,5\n14/09/2025,K-1,x\n", skip_bad=True)
    assert "“read_with” has been changed" in refused("production", rejects().replace("day_first", "day"))


def test_an_error_cell_stays_bad_until_it_is_mended(load, refused):
    load("production", {"S": [["Date", "Well", "BOPD"], [DAY, "K-1", 5], [NEXT, "K-1", "#N/A"]]}, skip_bad=True)
    assert "“#N/A!” is not a number" in refused("production", rejects())
