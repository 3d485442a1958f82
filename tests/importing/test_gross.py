"""Well tests, gross liquid with its water cut, and a month's days on stream."""

import random

import pytest

from core.access import operator
from domains.models import Production, WellTest
from domains.units import BBL_PER_SM3
from importing.exports import export
from tests.importing.conftest import counts, produced


def rates(name):
    return [
        round(value * BBL_PER_SM3, 6) for value in WellTest.objects.order_by("test_date").values_list(name, flat=True)
    ]


def test_a_tests_rates_are_stored_for_a_day_and_come_back_from_an_export(load):
    load("well_tests", "Sumur;Tgl Uji;Jam;Gross (BLPD);KA (%);Status\nT-1;20/03/2025;6;400;75,5;Diterima\n")
    assert (rates("oil_sm3"), rates("water_sm3")) == ([98], [302])
    exported = b"".join(export(WellTest.objects.all(), "csv", operator()).streaming_content)
    assert b"oil (bbl/d)" in exported and counts(load("well_tests", exported)) == {"unchanged": 1}


def test_a_volume_is_no_rate_unless_the_test_took_a_day(load, refused):
    table = "well,date,hours,oil (bbl)\nT-1,2025-03-20,{},100\n"
    assert "is a volume, but oil is a daily rate" in refused("well_tests", table.format(6))
    for hours, unit, rate in [(24, {}, 100), (6, {"oil": "bbl"}, 400), (6, {"oil": "bbl/d"}, 100)]:
        load("well_tests", table.format(hours), unit=unit)
        assert rates("oil_sm3") == [rate]


def test_oil_and_water_add_up_to_the_gross_liquid(load):
    roll = random.Random(3)
    rows = [(f"W-{n}", roll.randrange(5000), roll.randrange(101)) for n in range(40)]
    load("production", "date,well,gross (bbl),water cut\n" + "".join(f"2025-03-05,{w},{g},{c}\n" for w, g, c in rows))
    oil, water = produced("oil"), produced("water")
    for well, gross, cut in rows:
        assert water["2025-03-05", well] == pytest.approx(gross * cut / 100)
        assert oil["2025-03-05", well] == pytest.approx(gross * (100 - cut) / 100)
    assert set(Production.objects.values_list("oil_unit", "water_unit")) == {("bbl", "bbl")}


def test_stated_figures_stand(load):
    load("production", "date,well,gross (bbl),wc (%),oil (bbl)\n2025-03-05,A,100,50,48\n")
    load("production", "date,well,gross,wc,oil (bbl),water (bbl)\n2025-03-05,B,100,0.5,1,2\n")
    assert (list(produced("oil").values()), list(produced("water").values())) == ([1, 48], [2, 52])


def test_a_water_cut_that_may_be_a_fraction_is_asked_about(load, refused):
    table = "date,well,liquid (bbl),water cut\n2025-03-05,A,100,0.8\n"
    assert "percentages or fractions" in refused("production", table)
    for unit, oil in [("fraction", 20), ("%", 99.2)]:
        load("production", table, unit={"water_cut": unit})
        assert produced() == {("2025-03-05", "A"): oil}


@pytest.mark.parametrize(("cells", "reason"), [("100,120", "between 0 and 100"), ("100,", "needs a water cut")])
def test_liquid_that_cannot_be_split_is_a_bad_row(refused, cells, reason):
    assert reason in refused("production", f"date,well,liquid (bbl),bsw (%)\n2025-03-05,A,9,9\n2025-03-05,B,{cells}\n")


def test_a_months_days_on_stream_become_its_hours(load, refused):
    load("production", "month,well,oil (bbl),days on stream\n2025-02,A,900,20.5\n2025-03,A,0,\n")
    assert list(Production.objects.order_by("date").values_list("hours_on", flat=True)) == [492, None]
    assert "do not fit its month of 28" in refused("production", "month,well,oil (bbl),days_on\n2025-02,A,900,30\n")


def test_days_beside_a_days_row_leave_its_hours_alone(load):
    load("production", "date,well,hours\n2025-03-05,A,20\n")
    load("production", "date,well,oil (bbl),days on\n2025-03-05,A,90,214\n")
    assert Production.objects.get().hours_on == 20
