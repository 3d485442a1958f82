"""Aggregates, ratios and units."""

import pytest
from pytest import approx

from core.refusals import NotRecorded
from tests.query.records import cells, days, defer, drill, order, produce, read


@pytest.fixture
def four_days(db):
    for day, oil in zip(("01", "02", "03", "04"), (10, 40, 20, 10), strict=True):
        produce("R-1", f"2025-09-{day}", oil=oil)


@pytest.mark.parametrize(
    ("agg", "expected"),
    {
        "count": 4,
        "distinct": 3,
        "sum": 80,
        "mean": 20,
        "min": 10,
        "max": 40,
        "median": 15,
        "stddev": 200**0.5,
        "latest": 10,
    }.items(),
)
def test_each_aggregate(ask, four_days, agg, expected):
    assert ask("production", f"{agg} oil").rows[0][f"{agg}_oil"] == approx(expected)


def test_an_extreme_says_when_it_first_happened(ask, four_days):
    assert cells(ask("production", "max oil", "min oil"), "max_oil_at", "min_oil_at") == [("2025-09-02", "2025-09-01")]


def test_latest_adds_the_wells_of_the_newest_day_that_is_not_in_the_future(ask):
    produce("R-1", "2025-10-14", oil=5)
    produce("R-2", "2025-10-13", 2, oil=7)
    produce("R-1", "2025-10-20", oil=900)
    assert cells(ask("production", "latest oil"), "latest_oil", "latest_oil_at") == [(12, "2025-10-14")]


def test_a_daily_average_is_the_total_over_the_days_that_have_a_row(ask):
    produce("R-1", "2025-09-01", 2, oil=30)
    produce("R-2", "2025-09-02", oil=60)
    produce("R-2", "2025-09-05", oil=30)
    table = ask("production", "mean oil", period=days("2025-09-01", "2025-09-05"))
    assert (table.rows[0]["mean_oil"], table.column("mean_oil").unit) == (50, "Sm3/d")
    assert table.notes == ["Data exists for 3 of the period's 5 days."]


def test_ratios_come_from_the_sums(ask):
    produce("R-1", "2025-09-01", oil=90, water=10, gas=9000, hours_on=24)
    produce("R-1", "2025-09-02", oil=10, water=15, gas=3000, hours_on=6)
    assert cells(ask("production", "water_cut", "gor", "uptime"), "water_cut", "gor", "uptime") == [(20, 120, 62.5)]


def test_boe_states_its_factor(ask):
    produce("R-1", "2025-09-01", oil=100, gas=60_000)
    table = ask("production", "boe")
    assert table.rows[0]["boe"] == approx(628.98 + 353.147)
    assert table.notes == ["1 boe is 6,000 scf of gas."]


def test_a_daily_pressure_of_zero_is_no_reading(ask):
    for day, bar in (("01", 0), ("02", 30), ("03", 50)):
        produce("R-1", f"2025-09-{day}", wellhead_pressure_bar=bar, wellhead_pressure_unit="bar")
    table = ask("production", "wellhead_pressure", "min wellhead_pressure")
    assert cells(table, "wellhead_pressure", "min_wellhead_pressure") == [(40, 30)]


@pytest.mark.parametrize(
    ("measure", "value", "unit"),
    [
        ({"name": "oil"}, 1257.96, "bbl"),
        ({"name": "oil", "unit": "m3"}, 200, "Sm3"),
        ({"name": "oil", "unit": "BOPD"}, 628.98, "BOPD"),
        ({"name": "oil", "unit": "MBOPD"}, 0.62898, "MBOPD"),
        ({"name": "oil", "agg": "max", "unit": "BOPD"}, 628.98, "BOPD"),
        ({"name": "gas", "unit": "MMSCF"}, 70.6294, "MMSCF"),
    ],
)
def test_a_figure_is_in_the_unit_asked_for_or_else_the_one_it_arrived_in(ask, measure, value, unit):
    produce("R-1", "2025-09-01", 2, unit="bbl", oil=100, gas_sm3=1e6, gas_unit="Sm3")
    table = ask("production", measure)
    assert (table.rows[0][table.columns[0].name], table.columns[0].unit) == (approx(value), unit)


def test_events_have_no_daily_rate(ask):
    defer("R-1", "2025-09-01", 6, "Trip", oil=10)
    with pytest.raises(NotRecorded, match="cannot be converted to BOPD"):
        ask("deferments", {"name": "oil", "unit": "BOPD"})


def test_an_event_belongs_whole_to_the_period_in_which_it_starts(ask):
    drill("R-1", "2025-08-31 22:00", 10, cost_usd=500)
    drill("R-1", "2025-09-01 08:00", 1.5, cost_usd=100)
    table = ask("drilling_events", "count", "hours", "cost_usd", period=days("2025-08-01", "2025-08-31"))
    assert table.rows == [{"count": 1, "hours": 10, "cost_usd": 500}]


def test_npt_share_needs_the_other_activities(ask):
    drill("R-1", "2025-09-01", 6)
    with pytest.raises(NotRecorded, match="not all activity"):
        ask("drilling_events", "npt_share")
    drill("R-1", "2025-09-01 06:00", 18, "drilling")
    assert ask("drilling_events", "npt_share").rows == [{"npt_share": 25}]


@pytest.mark.parametrize("measure", ["water", "water_cut", "uptime", "max gas"])
def test_a_measure_that_was_never_recorded_is_refused(ask, four_days, measure):
    with pytest.raises(NotRecorded, match="hold no"):
        ask("production", measure)


def test_no_events_cost_nothing_but_no_production_rows_are_no_data(ask, four_days):
    order(5, order_date="2025-01-01")
    order(5, order_date="2025-03-01")
    quiet = days("2025-02-01", "2025-02-28")
    spent, produced = ask("purchase_orders", "amount", period=quiet), ask("production", "oil", period=quiet)
    assert (spent.rows[0]["amount"], spent.summary["has_data"]) == (0, True)
    assert (produced.rows[0]["oil"], produced.summary["has_data"]) == (None, False)
    assert produced.covers == ("2025-09-01", "2025-09-04")


def test_bad_quality_readings_are_left_out_and_counted(ask):
    read("PT-1", [10, 999, 0, 20], bad={1})
    table = ask("readings", "value", "max value")
    assert cells(table, "value", "max_value") == [(10, 20)]
    assert table.notes == ["1 bad-quality reading is left out."]
    assert ask("readings", "max value", all_quality=True).rows[0]["max_value"] == 999
    assert ask("readings", "count").rows == [{"count": 4}]


def test_tags_are_never_averaged_together(ask):
    read("PT-1", [10, 20])
    read("TT-1", [80, 90], unit="degC")
    assert cells(ask("readings", "value"), "tag_id", "value", "unit") == [("PT-1", 15, "bar"), ("TT-1", 85, "degC")]


def test_a_reading_converts_only_to_a_unit_of_its_own_kind(ask):
    read("PT-1", [10, 20])
    assert ask("readings", "mean value kPa").rows[0]["mean_value"] == 1500
    with pytest.raises(NotRecorded, match="cannot be converted"):
        ask("readings", "mean value bbl")


def test_the_deviation_of_a_large_steady_value_keeps_its_digits(ask):
    read("PT-1", [3e9 + 1, 3e9 + 2, 3e9 + 3], unit="Pa")
    assert ask("readings", "stddev value").rows[0]["stddev_value"] == 1
