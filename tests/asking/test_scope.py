"""A question about a rule, a meaning or a lesson gets no figure from the records, though its other words fit them."""

import io
from datetime import date

import pytest
from django.core.management import call_command

from domains.models import PurchaseOrder, WorkOrder
from tests.asking.company import oil
from tests.asking.talking import converse, figure_of

pytestmark = [pytest.mark.any_database, pytest.mark.usefixtures("company", "db")]

RULES = """# Workshop rules

A priority 2 work order should be completed within 9 days.

Visitors sign in at the gate.
"""


@pytest.mark.parametrize(
    ("question", "named"),
    [
        ("When should priority 2 work orders be completed?", "“should”"),
        ("How long may a work order stay open?", "“may”"),
        ("How long can a PO stay open?", "“can”"),
        ("Do we need a PO for NOV?", "“Do we need”"),
        ("What does priority 2 mean for work orders?", "“mean”"),
        ("What counts as NPT?", "“What counts as”"),
        ("Apa yang dimaksud dengan NPT?", "yang dimaksud dengan”"),
        ("What did we learn from A12?", "“we learn”"),
        ("How many POs did I approve?", "“did I approve”"),
    ],
)
def test_the_records_do_not_answer_for_a_rule(administrator, question, named):
    reply = converse(administrator, question)
    assert (reply["outcome"], named in reply["answer"]) == ("clarify", True), reply["answer"]


@pytest.mark.parametrize(
    ("question", "figure"),
    [
        ("May I have the oil of A12 in March?", oil("WELL_A12", 3)),
        ("How much oil in May did A12 make?", oil("WELL_A12", 5)),
        ("Can I get the number of cancelled POs?", 1),
        ("perbandingan air terhadap minyak bulan Mei", 2),
    ],
)
def test_the_same_words_elsewhere_leave_the_question_to_the_records(administrator, question, figure):
    assert figure_of(converse(administrator, question)) == pytest.approx(figure)


def test_what_should_be_done_is_not_what_was(administrator):
    WorkOrder.objects.create(
        wo_id="WO-600",
        status="completed",
        created_date=date(2025, 11, 3),
        completed_date=date(2025, 11, 4),
        currency="USD",
    )
    assert "WO-600" in converse(administrator, "Which work orders were finished this month?")["answer"]
    assert "“should”" in converse(administrator, "Which work orders should be finished this month?")["answer"]


@pytest.mark.parametrize(
    ("question", "is_an_overview"),
    [("anything we should know this week?", True), ("What should I put for the oil of A12 in March?", False)],
)
def test_should_alone_asks_for_no_overview(administrator, question, is_an_overview):
    tools = [source["route"]["tool"] for source in converse(administrator, question)["sources"]]
    assert ("operations_status" in tools) == is_an_overview


@pytest.fixture
def rules(administrator, tmp_path):
    (tmp_path / "rules.md").write_text(RULES)
    call_command("ingest_docs", tmp_path / "rules.md", stdout=io.StringIO())


def test_the_documents_get_the_question_for_a_rule(administrator, rules):
    reply = converse(administrator, "When should priority 2 work orders be completed?")
    assert ("Workshop rules" in reply["answer"], "within 9 days" in reply["answer"]) == (True, True)


def test_a_clause_for_the_documents_swallows_no_condition(administrator, rules):
    reply = converse(administrator, "How many POs in October, and what does the policy say, only the cancelled ones?")
    assert (reply["outcome"], "“cancelled”" in reply["answer"]) == ("clarify", True), reply["answer"]


def test_orders_that_need_approval_are_not_the_approved_ones(administrator):
    PurchaseOrder.objects.create(
        po_number="PO-7009", status="created", order_date=date(2025, 11, 18), amount=5, currency="USD"
    )
    answer = converse(administrator, "Which POs need approval?")["answer"]
    assert ("PO-7009" in answer, "PO-7002" in answer) == (True, False), answer


def test_what_falls_due_ahead_says_how_much_is_done_already(administrator):
    for n, status in enumerate(["open", "open", "completed"]):
        WorkOrder.objects.create(wo_id=f"WO-60{n}", status=status, due_date=date(2025, 11, 25), currency="USD")
    assert "By status: open 2; completed 1." in converse(administrator, "work orders due next week")["answer"]
