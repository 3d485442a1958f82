"""Daily rows beside monthly ones: nothing counts twice, and only a target is ever split."""

import pytest

from core.refusals import NotRecorded
from domains.query import Period
from tests.query.records import cells, days, produce, target

SEPTEMBER = days("2025-09-01", "2025-09-30")
FIRST_WEEK = days("2025-09-01", "2025-09-07")


@pytest.mark.parametrize("period", [None, Period(), SEPTEMBER])
@pytest.mark.parametrize(("daily_rows", "oil"), [(30, 300), (29, 600), (0, 600)])
def test_daily_rows_win_only_when_they_cover_the_month(ask, period, daily_rows, oil):
    produce("R-1", "2025-09", oil=600)
    produce("R-1", "2025-09-01", daily_rows, oil=10)
    assert cells(ask("production", "oil", "mean oil", period=period), "oil", "mean_oil") == [(oil, oil / 30)]


def test_each_well_and_product_is_settled_on_its_own(ask):
    produce("R-1", "2025-09", oil=600, gas=9000)
    produce("R-1", "2025-09-01", 30, oil=10)
    produce("R-2", "2025-09-01", 2, oil=1, gas=5)
    assert ask("production", "oil", "gas").rows == [{"oil": 302, "gas": 9010}]


@pytest.mark.parametrize("finer", [{"period": FIRST_WEEK}, {"group_by": ["day"]}, {"group_by": ["week"]}])
def test_a_monthly_actual_is_never_split(ask, finer):
    produce("R-1", "2025-09", oil=600)
    produce("R-2", "2025-09-01", 30, oil=10)
    with pytest.raises(NotRecorded, match="never split"):
        ask("production", "oil", **finer)


def test_a_part_of_a_month_is_refused_only_for_the_product_that_lacks_days(ask):
    produce("R-1", "2025-09", gas=9000)
    produce("R-1", "2025-09-01", 7, oil=10)
    produce("R-2", "2025-09-01", 7, oil=1, gas=5)
    assert ask("production", "oil", period=FIRST_WEEK).rows == [{"oil": 77}]
    for measure in ("gas", "boe", "gor"):
        with pytest.raises(NotRecorded, match="never split"):
            ask("production", measure, period=FIRST_WEEK)


def test_a_period_takes_whole_months_by_month_and_the_rest_by_day(ask):
    produce("R-1", "2025-08", oil=500)
    produce("R-1", "2025-09", oil=600)
    produce("R-1", "2025-09-01", 10, oil=10)
    assert ask("production", "oil", period=days("2025-08-01", "2025-09-07")).rows == [{"oil": 570}]


def test_a_months_total_is_not_the_peak_day(ask):
    produce("R-1", "2025-08", oil=500)
    assert ask("production", "max oil").notes == ["Each of these figures is for a whole month."]
    produce("R-1", "2025-09-01", 2, oil=20)
    table = ask("production", "max oil", "oil")
    assert cells(table, "max_oil", "max_oil_at", "oil") == [(20, "2025-09-01", 540)]
    assert "kept only by month are left out" in table.notes[0]


def test_first_oil_is_not_taken_from_a_month_that_daily_rows_replace(ask):
    produce("R-1", "2025-09", oil=160)
    produce("R-1", "2025-09-01", 14, oil=0)
    produce("R-1", "2025-09-15", 16, oil=10)
    table = ask("production", "min date", "count", filters=[{"field": "oil", "op": "gt", "values": [0]}])
    assert table.rows == [{"min_date": "2025-09-15", "count": 16}]


def test_uptime_of_a_monthly_row_is_over_the_months_hours(ask):
    produce("R-1", "2024-02", hours_on=348)
    assert ask("production", "uptime").rows == [{"uptime": 50}]


def test_a_monthly_target_is_prorated(ask):
    target("R-1", "2025-08", oil=620)
    target("R-1", "2025-09", oil=900)
    table = ask("targets", "oil", "mean oil", period=days("2025-08-27", "2025-09-05"))
    assert cells(table, "oil", "mean_oil") == [(5 * 20 + 5 * 30, 25)]
    assert table.span == ("2025-08-27", "2025-09-05")


def test_plans_and_levels_are_never_added(ask):
    target("R-1", "2025-09", oil=100)
    target("R-1", "2025-09", plan="Stretch", oil=150)
    assert "total" not in ask("targets", "oil", group_by=["plan"]).summary
    target(None, "2025-09", field="Rimba", oil=400)
    assert sorted(cells(ask("targets", "oil"), "plan", "level", "oil")) == [
        ("Budget", "field", 400),
        ("Budget", "well", 100),
        ("Stretch", "well", 150),
    ]
