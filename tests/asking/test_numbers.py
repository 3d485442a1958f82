"""Numbers with their scales, currencies and units."""

import pytest

from asking.tagging import tag
from core.caller import Caller
from tests.asking.company import oil
from tests.asking.grading import figures_in
from tests.asking.talking import NOW, converse, figure_of, orders_in

pytestmark = pytest.mark.usefixtures("company")


@pytest.mark.parametrize(
    ("lang", "typed", "value", "unit"),
    [
        ("en", "1,234.5", 1234.5, ""),
        ("id", "1.234,5", 1234.5, ""),
        ("en", "1.234", 1.234, ""),
        ("id", "1.234", 1234, ""),
        ("en", "1.250.000", 1_250_000, ""),
        ("id", "2.5", 2.5, ""),
        ("en", "twelve", 12, ""),
        ("id", "dua puluh", 20, ""),
        ("en", "$75k", 75_000, "USD"),
        ("en", "USD 1.5 million", 1_500_000, "USD"),
        ("en", "$2M", 2_000_000, "USD"),
        ("en", "half a million dollars", 500_000, "USD"),
        ("en", "€3bn", 3e9, "EUR"),
        ("id", "Rp 4 M", 4e9, "IDR"),
        ("id", "Rp2,5 miliar", 2.5e9, "IDR"),
        ("id", "Rp. 750.000", 750_000, "IDR"),
        ("id", "300jt rupiah", 3e8, "IDR"),
        ("id", "40 rb dolar", 40_000, "USD"),
        ("en", "12.5%", 12.5, "%"),
        ("id", "80 persen", 80, "%"),
    ],
)
def test_a_number_is_read_whole(engineer, lang, typed, value, unit):
    tagged = tag(typed, Caller(engineer, NOW), lang)
    whole = [t.sense for t in tagged.tags if (t.start, t.end) == (0, len(tagged.tokens))]
    assert [(sense.value.value, sense.value.unit) for sense in whole if sense.kind == "number"] == [(value, unit)]


@pytest.mark.parametrize(
    ("question", "orders"),
    [
        ("list POs above $20k", {3, 4}),
        ("list POs of at least $20k", {2, 3, 4}),
        ("list POs under USD 1,000", {5, 6}),
        ("list POs between $1,000 and $300,000", {1, 2, 3}),
        ("daftar PO di atas Rp 4 M", {7}),
        ("daftar PO di bawah 100 juta rupiah", {8}),
        ("daftar PO lebih dari 1,5 juta dolar", {4}),
    ],
)
def test_a_threshold_keeps_to_its_currency(buyer, question, orders):
    assert orders_in(converse(buyer, question)) == orders


@pytest.mark.parametrize(
    ("question", "value"),
    [
        ("June oil of D02 in barrels", oil("WELL_D02", 6) * 6.2898),
        ("minyak D02 bulan Juni dalam bbl", oil("WELL_D02", 6) * 6.2898),
        ("June gas of D02 in MMSCF", oil("WELL_D02", 6) * 50 * 35.3147e-6),
        ("average June oil rate of D02 in MBOPD", 306 * 6.2898e-3),
    ],
)
def test_a_volume_comes_in_the_unit_asked_for(engineer, question, value):
    assert figure_of(converse(engineer, question)) == pytest.approx(value, rel=1e-4)


def test_currencies_are_never_added(buyer):
    figures = figures_in(converse(buyer, "combined value of the POs ordered in November"))
    assert {600, 7_080_000_000} <= set(figures)
    assert 7_080_000_600 not in figures


@pytest.mark.parametrize(("question", "shown"), [("May oil of D02", "9,455"), ("minyak D02 bulan Mei", "9.455")])
def test_each_language_writes_its_own_separators(engineer, question, shown):
    assert shown in converse(engineer, question)["answer"]


def test_a_range_may_give_its_high_end_first(company, buyer):
    assert figure_of(converse(buyer, "how many POs between 25000 and 500 USD")) == 3
