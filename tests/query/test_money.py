"""Amounts in different currencies are never added or compared."""

import pytest

from core.refusals import NotRecorded
from domains.models import ExchangeRate
from tests.query.records import cells, days, drill, order


@pytest.fixture
def two_currencies(db):
    order(100, "Alfa", order_date="2025-08-01")
    order(300, "Beta", order_date="2025-09-01")
    order(5_000_000, "Alfa", "IDR", order_date="2025-08-02")


def test_each_currency_has_its_own_total(ask, two_currencies):
    table = ask("purchase_orders", "amount")
    assert cells(table, "currency", "amount") == [("USD", 400), ("IDR", 5_000_000)]
    assert table.notes == ["Different currencies are kept apart."]


@pytest.mark.parametrize("group_by", [["vendor"], ["currency", "vendor"]])
def test_shares_are_within_a_currency_and_there_is_no_grand_total(ask, two_currencies, group_by):
    table = ask("purchase_orders", "amount", group_by=group_by, share_of_total=True)
    assert set(cells(table, "currency", "vendor", "share")) == {
        ("IDR", "Alfa", 100),
        ("USD", "Beta", 75),
        ("USD", "Alfa", 25),
    }
    assert "total" not in table.summary


@pytest.mark.parametrize("across", [{"rollup": "sum"}, {"rollup": "mean"}, {"share_of_total": True}])
def test_currencies_are_not_combined_as_groups(ask, two_currencies, across):
    with pytest.raises(NotRecorded, match="cannot be combined"):
        ask("purchase_orders", "amount", group_by=["currency"], **across)


def test_each_currency_has_its_own_largest_order(ask, two_currencies):
    table = ask("purchase_orders", order={"by": "amount", "descending": True}, limit=1)
    assert cells(table, "currency", "amount") == [("USD", 300), ("IDR", 5_000_000)]


@pytest.mark.parametrize("unit", ["USD", None])
def test_a_threshold_is_in_one_currency(ask, two_currencies, unit):
    above = [{"field": "amount", "op": "gt", "values": [200], "unit": unit}]
    assert cells(ask("purchase_orders", filters=above), "vendor") == [("Beta",)]
    table = ask("purchase_orders", "amount", group_by=["vendor"], having=above)
    assert cells(table, "vendor") == [("Beta",)]
    assert "Only amounts in USD were compared." in table.notes


def test_nothing_is_exchanged(ask):
    order(100)
    with pytest.raises(NotRecorded, match="no exchange rates"):
        ask("purchase_orders", "sum amount IDR")


def test_a_compared_period_with_one_currency_still_names_it(ask, two_currencies):
    august, september = days("2025-08-01", "2025-08-31"), days("2025-09-01", "2025-09-30")
    table = ask("purchase_orders", "amount", period=august, compare_with=[september])
    assert cells(table, "currency", "unit", "amount")[-1] == ("USD", "USD", 300)


def test_trillions_of_rupiah_keep_every_digit(ask):
    order("1234567890123.25", "Alfa", "IDR")
    order("1.50", "Beta", "IDR")
    assert ask("purchase_orders", "amount", group_by=["vendor"]).summary["total"] == 1_234_567_890_124.75


def test_a_total_says_that_it_holds_cancelled_orders(ask):
    order("0.10", status="open")
    order("0.20", status="cancelled")
    table = ask("purchase_orders", "amount")
    assert table.rows == [{"amount": 0.3}]
    assert "1 cancelled" in table.notes[0]


def test_a_time_takes_the_rate_of_its_day_by_the_clocks_of_that_season(ask, settings):
    settings.TIME_ZONE = "Europe/Oslo"
    for day, rate in (("2025-01-10", 1), ("2025-01-11", 20), ("2025-07-11", 300)):
        ExchangeRate.objects.create(date=day, currency="NOK", per_usd=rate)
    for start in ("2025-01-10 23:30+01:00", "2025-07-11 00:30+02:00"):
        drill("R-1", start, 1, cost_usd=1)
    assert cells(ask("drilling_events", "sum cost_usd NOK"), "sum_cost_usd") == [(301,)]

    drill("R-1", "2025-01-09 00:30+01:00", 1, cost_usd=1)
    with pytest.raises(NotRecorded, match="9 January 2025"):
        ask("drilling_events", "sum cost_usd NOK")
