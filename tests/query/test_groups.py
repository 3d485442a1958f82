"""Rankings, shares, conditions on groups, aggregates of groups and comparisons."""

import pytest

from domains.models import PurchaseOrder
from tests.query.records import cells, days, incident, order, produce

LARGEST = {"by": "amount", "descending": True}


@pytest.fixture
def spend(db):
    for vendor, amount in (("Alfa", 100), ("Alfa", 200), ("Beta", 300), ("Gama", 50), (None, 350)):
        order(amount, vendor, status="open")


@pytest.fixture
def two_wells(db):
    produce("R-1", "2025-09-01", 3, oil=10)
    produce("R-2", "2025-09-02", oil=20)
    produce("R-2", "2025-09-03", oil=50)


def test_a_ranking_keeps_ties_and_leaves_out_the_blank(ask, spend):
    table = ask("purchase_orders", "amount", group_by=["vendor"], order=LARGEST, limit=1, with_ties=True)
    assert cells(table, "vendor", "amount") == [("Alfa", 300), ("Beta", 300)]
    assert (table.summary["total"], table.notes) == (1000, ["1 row with no vendor is not ranked."])


def test_a_ranking_of_records_keeps_ties(ask):
    for amount in (5, 9, 7, 7, 1):
        order(amount)
    table = ask("purchase_orders", order=LARGEST, limit=2, with_ties=True)
    assert cells(table, "amount") == [(9,), (7,), (7,)]
    assert "totals" not in table.summary


def test_each_groups_share_is_of_all_the_groups_whatever_the_cut(ask, spend):
    table = ask("purchase_orders", "amount", group_by=["vendor"], share_of_total=True, order=LARGEST, limit=1)
    assert cells(table, "vendor", "share") == [("Alfa", 30)]


@pytest.mark.parametrize(
    ("part", "expected"),
    [
        ({"field": "vendor", "values": ["Gama"]}, (50, 1000, 5)),
        ({"field": "cancelled", "values": [True]}, (0, 1000, 0)),
    ],
)
def test_the_share_of_some_rows(ask, spend, part, expected):
    assert cells(ask("purchase_orders", "amount", share=[part]), "amount", "whole", "share") == [expected]


def test_a_member_that_was_named_and_has_no_rows_counts_zero(ask, spend):
    filters = [{"field": "vendor", "values": ["Alfa", "Gama"]}, {"field": "amount", "op": "gte", "values": [100]}]
    table = ask("purchase_orders", "count", filters=filters, group_by=["vendor"])
    assert cells(table, "vendor", "count") == [("Alfa", 2), ("Gama", 0)]


def test_days_are_counted_by_the_fields_total(ask, two_wells):
    above = {"field": "oil", "op": "gt", "values": [100], "unit": "bbl"}  # 15.9 Sm3
    table = ask("production", "oil", group_by=["day"], having=[above], rollup="count")
    assert table.rows == [{"groups": 2, "out_of": 3}]


@pytest.mark.parametrize(("rollup", "oil"), {"sum": 100, "mean": 100 / 3, "min": 10, "max": 60, "median": 30}.items())
def test_an_aggregate_of_daily_totals(ask, two_wells, rollup, oil):
    assert ask("production", "oil", group_by=["day"], rollup=rollup).rows[0]["oil"] == pytest.approx(oil)


def test_a_month_without_incidents_counts_in_a_monthly_average(ask):
    for time, location in (("2025-01-10", "Pad 1"), ("2025-01-20", "Pad 1"), ("2025-04-05", "Pad 2")):
        incident(time, location)
    assert cells(ask("hsse_incidents", "count", group_by=["month"]), "count") == [(2,), (0,), (0,), (1,)]
    table = ask("hsse_incidents", "count", group_by=["location", "month"], rollup="mean")
    assert cells(table, "location", "count", "out_of") == [("Pad 1", 0.5, 4), ("Pad 2", 0.25, 4)]


def test_periods_are_compared_in_one_unit_and_an_empty_one_is_not_zero(ask):
    produce("R-1", "2025-08-01", unit="bbl", oil=100)
    produce("R-1", "2025-09-01", unit="Sm3", oil=200)
    table = ask("production", "oil", period=days("2025-08-01"), compare_with=[days("2025-09-01"), days("2025-10-01")])
    assert (cells(table, "oil"), table.column("oil").unit) == ([(628.98,), (1257.96,), (None,)], "bbl")


@pytest.mark.parametrize("page", [{"limit": 50}, {"limit": 50, "offset": 1150}])
def test_a_lists_total_covers_the_rows_that_are_not_shown(ask, page):
    PurchaseOrder.objects.bulk_create(
        PurchaseOrder(po_number=f"PO-{n:04}", amount=n, currency="USD") for n in range(1, 1201)
    )
    table = ask("purchase_orders", **page)
    assert (len(table.rows), table.row_count) == (50, 1200)
    assert table.summary["totals"]["rows"] == [{"amount": 1200 * 1201 / 2}]
