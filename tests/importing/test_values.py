"""Numbers, dates and units, cell by cell."""

from datetime import date, datetime, timedelta
from decimal import Decimal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from domains.units import Quantity, find_unit
from importing.cells import guarded, unguarded
from importing.dates import read_moment
from importing.forms import Form
from importing.headers import unit_in
from importing.numbers import read_number
from importing.report import BadValue

quick = settings(max_examples=150, derandomize=True, deadline=None, database=None)


@pytest.mark.parametrize(
    ("text", "mark", "value", "label"),
    [
        ("1,234.5", ".", 1234.5, ""),
        ("1.234,5", ",", 1234.5, ""),
        ("1\u00a0234,5", ",", 1234.5, ""),
        ("1'234.5", ".", 1234.5, ""),
        ("1.234.567", ",", 1234567, ""),
        ("1.2e+07", ".", 12e6, ""),
        ("4,86E+14", ",", 4.86e14, ""),
        (".5", ".", 0.5, ""),
        ("(3.25)", ".", -3.25, ""),
        ("3.25-", ".", -3.25, ""),
        ("\u22123.25", ".", -3.25, ""),
        ("１２.５", ".", 12.5, ""),
        ("-$1,200", ".", -1200, "$"),
        ("Rp. 1.500.000,-", ",", 1.5e6, "Rp"),
        ("12 bbl", ".", 12, "bbl"),
    ],
)
def test_numbers_as_people_write_them(text, mark, value, label):
    digits, found = read_number(text, Form(mark))
    assert (float(digits), found) == (value, label)


@pytest.mark.parametrize("text", ["1,23.4", "12 34", "1.2.3", "--5", "(-5)", "inf", "1_000", "#DIV/0!", "10-12", "1,5"])
def test_what_is_not_a_number_is_refused(text):
    with pytest.raises(BadValue):
        read_number(text, Form("."))


@quick
@given(st.decimals(-(10**12), 10**12, places=3), st.sampled_from([".,", ",.", ". ", ", "]), st.booleans())
def test_any_number_reads_back_in_any_style(number, marks, grouped):
    text = format(number, ",f" if grouped else "f").translate(str.maketrans(".,", marks))
    assert Decimal(read_number(text, Form(marks[0]))[0]) == number


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("17 Agustus 2025", "2025-08-17 00:00:00"),
        ("Senin, 1 Des 2025 pukul 07.30", "2025-12-01 07:30:00"),
        ("Sep 3rd, 2025 7 pm", "2025-09-03 19:00:00"),
        ("2-Jun-06", "2006-06-02 00:00:00"),
        ("2-Jun-98", "1998-06-02 00:00:00"),
        ("03.09.25", "2025-09-03 00:00:00"),
        ("13/09/2025 12:05 AM", "2025-09-13 00:05:00"),
        ("2025-09-03 24:00", "2025-09-04 00:00:00"),
        ("2025/9/3 06:00 WITA", "2025-09-03 06:00:00+08:00"),
        ("2025-09-03T06:00:00.250-0330", "2025-09-03 06:00:00.250000-03:30"),
        ("20250903", "2025-09-03 00:00:00"),
        ("45903.75", "2025-09-03 18:00:00"),
        ("1756857600", "2025-09-03 00:00:00+00:00"),
    ],
)
def test_dates_as_people_write_them(text, expected):
    moment = read_moment(text, Form(True))
    assert (str(moment.value), moment.is_month) == (expected, False)


@pytest.mark.parametrize("text", ["09/2025", "2025/09", "2025-9", "Sep-25", "September 2025", "202509"])
def test_months(text):
    moment = read_moment(text, Form(True))
    assert (moment.value.date(), moment.is_month) == (date(2025, 9, 1), True)


@pytest.mark.parametrize("text", ["41:01.0", "07:30", "2025", "31/02/2025", "3 Sep", "09/25", "9999-12-31", "soon"])
def test_what_is_not_a_date_is_refused(text):
    with pytest.raises(BadValue):
        read_moment(text, Form(True))


@quick
@given(
    st.integers(0, 2 * 10**9),
    st.sampled_from(["%d/%m/%Y %H:%M:%S", "%m-%d-%Y %I:%M:%S %p", "%d %B %Y %H.%M.%S", "%b %d, %Y %H:%M:%S"]),
)
def test_any_time_reads_back_in_any_style(seconds, style):
    time = datetime.fromisoformat("1970-01-01") + timedelta(seconds=seconds)
    assert read_moment(time.strftime(style), Form(style.startswith("%d"))).value == time


@quick
@given(st.text("0123456789-/.,:+ eTZapm'()", max_size=22))
def test_any_cell_is_read_or_refused_with_a_reason(text):
    for read in (lambda: read_moment(text, Form(True)), lambda: float(read_number(text, Form("."))[0])):
        try:
            assert read() is not None
        except BadValue as error:
            assert str(error)


@quick
@given(st.text("'=+-@ nNaA/x", max_size=6), st.booleans())
def test_guarded_text_comes_back_whole(text, against_formulas):
    assert unguarded(guarded(text, against_formulas)) == text


@pytest.mark.parametrize(
    ("header", "unit", "times"),
    [
        ("oil_bopd", "bbl/d", 1),
        ("oil_bbl_day", "bbl/d", 1),
        ("Oil (bbl) per day", "bbl/d", 1),
        ("Minyak (ribu barel)", "bbl", 1000),
        ("Oil (1,000 m³)", "1000 Sm3", 1),
        ("Oil ('000 bbl)", "bbl", 1000),
        ("prfPrdOilNetMillSm3", "1e6 Sm3", 1),
        ("Oil (m3/month)", "Sm3", 1),
    ],
)
def test_units_in_headers(header, unit, times):
    found = unit_in(header, Quantity.LIQUID)
    assert (str(found), found.factor) == (unit, pytest.approx(find_unit(unit).factor * times))


@pytest.mark.parametrize("header", ["Oil", "Oil (Mm³)", "Oil (MM m3)", "Oil (bbl/h)", "Oil (t)", "Oil (MMSCF)"])
def test_an_unclear_unit_is_no_unit(header):
    assert unit_in(header, Quantity.LIQUID) is None
