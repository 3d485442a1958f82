"""Which records a query selects, and for whom."""

import pytest

from core.caller import Caller
from core.refusals import Forbidden, NotRecorded, Refusal, UnknownName
from domains.models import Production, PurchaseOrder
from domains.query import Query, records, records_behind
from tests.query.records import NOW, cells, days, incident, order, produce, work_order


@pytest.fixture
def orders(db):
    order(100, "Alfa", status="In Transit", eta="2025-10-14", description="Gate VALVE")
    order(200, "Beta", status="approved", eta="2025-10-15", order_date="2025-09-30", description="100% cotton")
    order(300, "Beta", status="Received", eta="2025-09-01", delivered_date="2025-09-03")
    order(400, "Gama", status="delivered", eta="2025-09-05", delivered_date="2025-09-05")
    order(500, None, status="Batal", eta="2025-08-01")
    order(600, "Gama", status="ZX9", eta="2025-08-02")


@pytest.mark.parametrize(
    ("field", "op", "values", "amounts"),
    [
        ("vendor", "in", ["alfa", "BETA"], [100, 200, 300]),
        ("vendor", "not_in", ["Beta", "Gama"], [100, 500]),
        ("vendor", "missing", [], [500]),
        ("vendor", "contains", ["ET"], [200, 300]),
        ("po_number", "in", ["po-2"], [200]),
        ("status", "in", ["in_transit"], [100]),
        ("status", "in", ["delivered"], [300, 400]),
        ("status", "in", ["Received"], [300]),
        ("description", "contains", ["valve"], [100]),
        ("description", "contains", ["%"], [200]),
        ("description", "not_contains", ["valve"], [200, 300, 400, 500, 600]),
        ("amount", "gt", [500], [600]),
        ("amount", "gte", [500], [500, 600]),
        ("amount", "lt", [200], [100]),
        ("amount", "lte", [200], [100, 200]),
        ("eta", "lt", ["2025-08-02"], [500]),
        ("delivered_date", "present", [], [300, 400]),
        ("delivery_delay", "gte", [2], [300]),
        ("outstanding", "in", [True], [100, 200]),
        ("outstanding", "in", [False], [300, 400, 500]),
        ("late", "in", [True], [100]),
        ("delivered_late", "in", [True], [300]),
    ],
)
def test_each_filter(ask, orders, field, op, values, amounts):
    table = ask("purchase_orders", filters=[{"field": field, "op": op, "values": values}])
    assert [row["amount"] for row in table.rows] == amounts


@pytest.mark.parametrize(("op", "count"), [("lt", 1), ("lte", 3), ("gte", 6), ("gt", 4)])
def test_a_time_is_compared_with_the_whole_of_a_date(ask, op, count):
    for time in ("01 23:59", "02 00:00", "02 23:59", *["03 00:00"] * 4):
        incident(f"2025-09-{time}")
    compared = {"field": "event_time", "op": op, "values": ["2025-09-02"]}
    assert ask("hsse_incidents", "count", filters=[compared]).matched == count


def test_alternatives_widen_a_filter(ask, orders):
    either = {"field": "vendor", "values": ["Alfa"], "alternatives": [{"field": "amount", "op": "gt", "values": [500]}]}
    assert ask("purchase_orders", "amount", filters=[either]).rows == [{"amount": 700}]


def test_members_can_come_from_another_query(ask, orders):
    late = {"subject": "purchase_orders", "measures": [{"name": "count"}], "group_by": ["vendor"]}
    late["filters"] = [{"field": "delivered_late", "values": [True]}]
    table = ask("purchase_orders", "amount", filters=[{"field": "vendor", "among": late}])
    assert (table.rows, table.summary["members"]) == ([{"amount": 500}], {"vendor": ["Beta"]})


def test_a_period_applies_to_the_order_date_or_else_the_eta(ask, orders):
    september = days("2025-09-01", "2025-09-30")
    assert ask("purchase_orders", "amount", period=september).rows == [{"amount": 900}]
    assert ask("purchase_orders", "amount", period=september.model_copy(update={"field": "eta"})).rows == [
        {"amount": 700}
    ]


@pytest.mark.parametrize("where", [{"vendor": "Delta"}, {"status": "mislaid"}])
def test_an_unknown_name_is_refused_rather_than_counted_as_zero(ask, orders, where):
    with pytest.raises(UnknownName):
        ask("purchase_orders", "count", where=where)


def test_on_time_delivery_is_out_of_the_orders_that_arrived(ask, orders):
    assert ask("purchase_orders", "on_time_delivery").rows == [{"on_time_delivery": 50}]


def test_rows_with_an_unmapped_status_are_owned_up_to(ask, orders):
    note = "1 row has no status with a known meaning, and is not counted."
    late = ask("purchase_orders", "count", where={"late": True})
    share = ask("purchase_orders", "count", share=[{"field": "outstanding", "values": [True]}])
    assert (late.rows, late.notes, share.notes) == ([{"count": 1}], [note], [note])


def test_a_rule_is_refused_when_no_status_has_a_meaning(ask):
    work_order("WO-1", status="Z1", due_date="2025-01-01")
    with pytest.raises(NotRecorded, match="known meaning"):
        ask("work_orders", "count", where={"overdue": True})


def test_overdue_work_is_in_the_backlog_and_due_before_today(ask):
    work_order("WO-1", status="INPRG", due_date="2025-10-05")
    work_order("WO-2", status="open", due_date="2025-10-15")
    work_order("WO-3", status="TECO", due_date="2025-01-01")
    assert ask("work_orders", "count", where={"backlog": True}).rows == [{"count": 2}]
    assert ask("work_orders", "count", "days_overdue", where={"overdue": True}).rows == [
        {"count": 1, "days_overdue": 10}
    ]


def test_severity_outranks_category_where_both_name_a_harm(ask):
    incident("2025-09-01", severity="FAC", category="LTI")
    incident("2025-09-02", severity="High", category="MTC")
    assert cells(ask("hsse_incidents", where={"recordable": True}), "incident_id") == [("INC-2",)]


def test_a_threshold_is_exact_after_converting_its_unit(ask):
    produce("R-1", "2025-09-01", unit="bbl", oil=1000 / 6.2898)
    for op, count in (("gt", 0), ("gte", 1), ("in", 1), ("lt", 0)):
        assert ask("production", "count", filters=[{"field": "oil", "op": op, "values": [1000]}]).matched == count


def test_a_threshold_names_its_unit_where_the_records_have_several(ask):
    produce("R-1", "2025-09-01", unit="bbl", oil=100)
    produce("R-2", "2025-09-01", unit="Sm3", oil=100)
    (note,) = ask("production", "count", filters=[{"field": "oil", "op": "gt", "values": [50]}]).notes
    assert "the comparison is in" in note


def test_the_gate_holds_for_figures_records_inner_queries_and_links(ask, orders, buyer):
    produce("R-1", "2025-09-01", oil=5)
    caller = Caller(buyer, NOW)
    wells = {"subject": "production", "measures": [{"name": "oil"}], "group_by": ["well_id"]}
    token = ask("production").admin_url.partition("rows=")[2]
    assert ask("purchase_orders", "count", by=caller).rows == [{"count": 6}]
    for attempt in (
        lambda: ask("production", "oil", by=caller),
        lambda: records(Query(subject="production"), caller),
        lambda: ask("work_orders", filters=[{"field": "asset_id", "among": wells}], by=caller),
        lambda: records_behind(token, buyer, Production),
    ):
        with pytest.raises(Forbidden):
            attempt()


def test_a_link_gives_the_same_records_unless_it_is_altered(ask, orders, buyer):
    token = ask("purchase_orders", "count", where={"late": True}).admin_url.partition("rows=")[2]
    assert [each.po_number for each in records_behind(token, buyer, PurchaseOrder)] == ["PO-1"]
    with pytest.raises(Refusal, match="damaged"):
        records_behind(token + "x", buyer, PurchaseOrder)
