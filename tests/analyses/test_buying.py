"""Prices of items, and money in one currency."""

import pytest

from core.caller import Caller
from core.refusals import NotRecorded
from domains.analyses.prices import PriceParams, RateParams, exchange_rate, item_prices
from domains.models import ExchangeRate
from domains.query import Filter
from tests.query.records import NOW, buy, cells, days
from tests.sources.conftest import limited_user

HOSE = [Filter(field="description", op="contains", values=["hose"])]


@pytest.fixture
def bought(caller):
    buy("Mud hose", "2025-01-10", 10, 40)
    buy("Mud hose", "2025-03-10", 20, 50, vendor="Beta")
    buy("Mud hose", "2025-04-10", 5, 99, "cancelled")
    buy("Mud hose", "2025-05-10", 5, 55, "approved")
    buy("Grease", "2025-01-31", 2, 1_500_000, currency="IDR", unit="drum")
    buy("Grease", "2025-02-01", 1, 1_600_000, currency="IDR", unit="drum")
    for day, rate in (("2025-01-01", 15_000), ("2025-02-01", 16_000)):
        ExchangeRate.objects.create(date=day, currency="IDR", per_usd=rate)


pytestmark = pytest.mark.usefixtures("bought")


def test_the_last_price_is_of_the_last_order_that_came(caller):
    table = item_prices(PriceParams(filters=HOSE), caller)
    assert cells(table, "unit_price", "vendor") == [(50, "Beta")]
    assert "last bought at USD 50 per m" in table.headline and "still awaited, at USD 55 per m" in table.headline


def test_a_price_history_is_drawn(caller):
    table = item_prices(PriceParams(filters=HOSE, view="history"), caller)
    assert "rose by 25%" in table.headline
    assert [point["unit_price"] for point in table.chart.points] == [40, 50]


def test_a_history_of_small_prices_keeps_their_decimals(caller):
    buy("Washer", "2025-01-10", 9000, 0.002)
    buy("Washer", "2025-02-10", 9000, 0.004)
    washers = [Filter(field="description", op="contains", values=["washer"])]
    told = item_prices(PriceParams(filters=washers, view="history"), caller).headline
    assert "from USD 0.002 per m to USD 0.004 per m, and averaged USD 0.003 per m" in told


def test_vendors_are_compared_for_one_item(caller):
    table = item_prices(PriceParams(filters=HOSE, view="vendors"), caller)
    assert cells(table, "vendor", "unit_price") == [("Alfa", 40), ("Beta", 50)]
    with pytest.raises(NotRecorded, match="Name one"):
        item_prices(PriceParams(view="vendors"), caller)


def test_quantities_and_values_each_keep_their_unit(ask):
    table = ask("order_lines", "quantity", "value")
    assert cells(table, "quantity", "unit", "value", "currency") == [
        (3, "drum", 4_600_000, "IDR"),
        (40, "m", 2170, "USD"),
    ]
    assert [table.column(name).unit_from for name in ("quantity", "value")] == ["unit", "currency"]


def test_each_amount_is_converted_at_the_rate_of_its_day(ask):
    table = ask("purchase_orders", "sum amount USD")
    assert cells(table, "sum_amount") == [(2170 + 200 + 100,)]
    assert "2 amounts in IDR were converted to USD" in table.notes[0]
    in_rupiah = ask("order_lines", "sum value IDR", period=days("2025-01-01", "2025-03-31"))
    assert cells(in_rupiah, "sum_value") == [(400 * 15_000 + 1000 * 16_000 + 4_600_000,)]


def test_converted_amounts_are_ranked_together(ask):
    shown = [{"name": "amount", "unit": "USD"}]
    table = ask("purchase_orders", show=shown, order={"by": "amount"}, limit=2)
    assert cells(table, "amount") == [(100,), (200,)]


def test_a_missing_rate_is_refused(ask):
    buy("Grease", "2024-12-31", 1, 1_400_000, currency="IDR")
    with pytest.raises(NotRecorded, match=r"no IDR exchange rate .* 31 December 2024"):
        ask("purchase_orders", "sum amount USD")


def test_a_price_is_told_to_one_from_whom_quantities_are_hidden():
    reader = Caller(limited_user("auditor", "--hide", "order_lines.quantity"), NOW)
    assert "ordered on 10 March 2025 (Beta; PO-2)" in item_prices(PriceParams(filters=HOSE), reader).headline


def test_a_rate_holds_until_the_next(caller):
    assert cells(exchange_rate(RateParams(period=days("2025-01-20")), caller), "per_usd") == [(15_000,)]
