"""A cell means the same in every format of workbook."""

import random
from datetime import date

import pytest

from domains.models import Production, PurchaseOrder
from importing.files import File
from importing.opening import open_sheets
from importing.report import ImportRefused
from tests.importing import books
from tests.importing.books import Styled
from tests.importing.conftest import produced

THIRD = Styled(date(2025, 9, 3), books.DAY)
WRITERS = [books.xlsx, books.xlsx_without_places, books.xls, books.xlsb, books.ods]
every_format = pytest.mark.parametrize("write", WRITERS)


@pytest.fixture
def book(tmp_path, write):
    def make(rows, **options):
        path = tmp_path / f"book.{write.__name__.partition('_')[0]}"
        write(path, rows, **options)
        return [path]

    return make


@every_format
def test_a_format_names_the_currency(load, book):
    load("purchase_orders", book([["PO", "Amount"], ["P1", Styled(240e6, books.RUPIAH)], ["P2", 12.5]]))
    stored = PurchaseOrder.objects.order_by("po_number").values_list("amount", "currency")
    assert list(stored) == [(240_000_000, "IDR"), (12.5, "USD")]


@every_format
@pytest.mark.parametrize("in_1904", [False, True])
def test_percentages_dates_and_whole_days_of_hours(load, book, in_1904):
    rows = [["Date", "Well", "Choke", "Hours on"]]
    rows += [[THIRD, f"K-{n}", Styled(0.57, books.PERCENT), Styled(n / 24, books.CLOCK)] for n in (12, 25)]
    rows += [[THIRD, "K-4", 57, Styled(1, books.CLOCK)]]
    load("production", book(rows, in_1904=in_1904))
    stored = Production.objects.order_by("hours_on").values_list("date", "choke", "hours_on")
    assert list(stored) == [(THIRD.value, 57, hours) for hours in (12, 24, 25)]


@every_format
def test_a_date_shown_without_its_day_is_a_month(load, book):
    load("production", book([["Date", "Well", "BOPD"], [Styled(date(2025, 2, 1), books.MONTH), "K-1", 10]]))
    assert produced() == {("2025-02", "K-1"): 280}


@every_format
@pytest.mark.parametrize("error", books.ERRORS)
@pytest.mark.parametrize("header", ["Oil (bbl)", "Remarks"])
def test_an_error_clears_nothing(load, refused, book, error, header):
    load("production", "Date,Well,Oil (bbl),Remarks\n2025-09-03,K-1,5,steady\n")
    assert error in refused("production", book([["Date", "Well", header], [THIRD, "K-1", error]]))
    assert (produced(), Production.objects.get().remarks) == ({("2025-09-03", "K-1"): 5}, "steady")


@pytest.mark.parametrize("write", [write for write in WRITERS if write is not books.xlsb])  # which must save a value
def test_a_formula_that_was_never_computed_is_bad(refused, book):
    rows = [["Date", "Well", "Oil (bbl)"], [THIRD, "K-1", books.UNCOMPUTED]]
    assert "no saved value" in refused("production", book(rows))


@pytest.mark.parametrize("write", [books.xlsx])
def test_zeros_that_only_stand_in_for_results_are_bad(load, refused, book):
    def with_results(*results):
        paths = book([["Date", "Well", "Oil (bbl)"], *([THIRD, f"K-{n}", books.UNCOMPUTED] for n in (1, 2))])

        def fill(sheet):
            parts = sheet.replace(b"<v></v>", b"<v/>").replace(b"<v />", b"<v/>").split(b"<v/>")
            return b"%b<v>%d</v>%b<v>%d</v>%b" % (parts[0], results[0], parts[1], results[1], parts[2])

        books.rewrite(paths[0], fill)
        return paths

    assert "no saved value" in refused("production", with_results(0, 0))
    load("production", with_results(0, 2))
    assert list(produced().values()) in ([0, 2], [2, 0])


@every_format
def test_a_merged_name_stands_for_each_row_and_a_merged_figure_counts_once(load, book):
    rows = [["Date", "Gas (Mscf)", "Well", "Oil (bbl)"], [THIRD, 1, "K-1", 5], [THIRD, 2, None, None]]
    load("production", book(rows, merged=[(2, 1, 2), (3, 1, 2)]), on_duplicate="sum")
    assert (produced(), produced("gas", "Mscf")) == ({("2025-09-03", "K-1"): 5}, {("2025-09-03", "K-1"): 3})


@pytest.mark.parametrize("write", [books.xlsx, books.xls])
@pytest.mark.parametrize(("code", "currency"), [("[$$-C09]0", "AUD"), ("[$$-en-SG]0", "SGD"), ("[$kr-414] 0", "NOK")])
def test_a_sign_is_the_currency_of_its_formats_country(load, book, code, currency):
    load("purchase_orders", book([["PO", "Amount"], ["P1", Styled(5, code)]]))
    assert PurchaseOrder.objects.get().currency == currency


@pytest.mark.parametrize("write", [books.xlsx, books.xls])
def test_the_local_currencys_format_names_none_and_an_unknown_sign_is_bad(load, refused, book):
    local = Styled(5, '"$"#,##0_);("$"#,##0)')  # built in, and saved without its sign
    load("purchase_orders", book([["PO", "Amount (IDR)"], ["P1", local]]))
    assert PurchaseOrder.objects.get().currency == "IDR"
    assert "5 ¥" in refused("purchase_orders", book([["PO", "Amount"], ["P2", Styled(5, '"¥"0')]]))


def test_repeated_cells_of_an_ods_file(load, refused, tmp_path):
    def row(*cells, times=1):
        return f'<table:table-row table:number-rows-repeated="{times}">{"".join(cells)}</table:table-row>'

    def text(words):
        return f'<table:table-cell office:value-type="string"><text:p>{words}</text:p></table:table-cell>'

    gap = '<table:table-cell table:number-columns-repeated="3"/>'
    euros = '<table:table-cell office:value-type="currency" office:currency="EUR" office:value="7"/>'
    table = row(gap, times=2) + row(gap, text("PO"), text("Amount")) + row(gap, text("P1"), euros, times=2)
    books.ods_of(path := tmp_path / "a.ods", table + row(gap, times=1_000_000))
    load("purchase_orders", [path], on_duplicate="sum")
    assert PurchaseOrder.objects.values_list("amount", "currency").get() == (14, "EUR")
    books.ods_of(path, row(gap * 20, euros, times=1_000_000))
    assert "too large" in refused("purchase_orders", [path])


@every_format
def test_a_damaged_workbook_is_read_or_refused(book):
    (path,) = book([["Date", "Well", "Choke"], [THIRD, "K-1", Styled(0.5, books.PERCENT)]])
    sound, chance, refusals = path.read_bytes(), random.Random(5), 0
    for _attempt in range(60):
        at = chance.randrange(8, len(sound))
        path.write_bytes(sound[:at] + chance.randbytes(4) + sound[at + 4 :])
        try:
            [sheet.head for sheet in open_sheets(File(path.name, path), None)]
        except ImportRefused:
            refusals += 1
    assert refusals
