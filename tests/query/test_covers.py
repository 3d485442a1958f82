from datetime import date

from domains.query import Query, run
from tests.query.records import order


def test_an_order_with_no_date_is_dated_by_its_eta(caller):
    order(1, order_date=date(2025, 3, 1), eta=date(2025, 12, 1))
    order(1, eta=date(2025, 6, 1))
    order(1)
    assert run(Query(subject="purchase_orders"), caller).covers == ("2025-03-01", "2025-06-01")
