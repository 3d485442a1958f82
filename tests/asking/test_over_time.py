"""Figures by week or month: whose share they are, and which date they go by."""

from datetime import date

import pytest

from domains.models import WorkOrder
from tests.asking.talking import converse, table_of

pytestmark = pytest.mark.usefixtures("company")


def by_month(reply, column):
    return {int(row["month"][5:7]): row[column] for row in table_of(reply)["rows"] if row[column]}


@pytest.mark.parametrize(
    "question",
    ["share of oil from D02 by month", "D02's share of oil per month", "porsi minyak dari D02 per bulan"],
)
def test_a_wells_share_is_of_each_month(engineer, question):
    reply = converse(engineer, question)
    assert by_month(reply, "share")[1] == pytest.approx(20)
    assert "20%" in reply["answer"]


def test_the_months_may_be_the_parts_of_a_wells_own_total(engineer):
    assert sum(by_month(converse(engineer, "share of D02's oil by month"), "share").values()) == pytest.approx(100)


def test_a_fields_wells_are_parts_of_that_field(engineer):
    rows = table_of(converse(engineer, "share of oil by well in Kenari field in January"))["rows"]
    assert sorted(row["share"] for row in rows) == pytest.approx([100 * 101 / 302, 100 * 201 / 302], abs=0.01)


@pytest.fixture
def completed_in_march(company):
    WorkOrder.objects.filter(status="closed").update(completed_date=date(2025, 3, 9))


@pytest.mark.parametrize(
    "turns", [["completed work orders per month"], ["WO selesai per bulan"], ["finished WOs by month", "and in 2025?"]]
)
def test_what_was_completed_goes_by_its_completion(administrator, completed_in_march, turns):
    assert by_month(converse(administrator, *turns), "count") == {3: 2}


def test_the_usual_date_is_named(administrator, completed_in_march):
    reply = converse(administrator, "work orders per month")
    assert (set(by_month(reply, "count")), "by due date" in reply["answer"]) == ({8, 9, 10, 11, 12}, True)


def test_what_has_been_open_for_long_is_of_every_subject(administrator):
    WorkOrder.objects.update(created_date=date(2025, 1, 5))
    rows = table_of(converse(administrator, "what has been open for over 6 weeks"))["rows"]
    assert {row["subject"]: row["count"] for row in rows} == {"work_orders": 3, "purchase_orders": 1}
