"""Words that say when, or in what state: passed over, each would give the figure of all the rows."""

import io
from datetime import UTC, date, datetime

import pytest
from django.contrib.auth.models import Group
from django.core.management import call_command

from asking.understanding import understand
from core import generations
from core.caller import Caller
from domains.models import RECORDS, Asset, Deferment, Incident, PurchaseOrder, Well, WorkOrder
from tests.asking.company import oil
from tests.asking.talking import NOW, converse, figure_of, orders_in, rolled_back, table_of

pytestmark = pytest.mark.usefixtures("db")

STORES = """# Stores handbook

The yard should hold four spare gaskets for each separator.
"""


def more_records():
    for number, day in (("PO-7001", date(2025, 11, 18)), ("PO-7004", date(2025, 10, 1))):
        PurchaseOrder.objects.filter(po_number=number).update(delivered_date=day)
    WorkOrder.objects.filter(wo_id="WO-504").update(completed_date=date(2025, 11, 9))
    WorkOrder.objects.filter(wo_id="WO-505").update(completed_date=date(2025, 11, 9))
    work = {"currency": "USD", "asset": Asset.objects.create(name="EQ-7001"), "description": "Pump guard loose"}
    WorkOrder.objects.create(wo_id="WO-601", status="cancelled", due_date=date(2025, 6, 1), **work)
    WorkOrder.objects.create(wo_id="WO-602", status="open", due_date=date(2026, 2, 1), **work)
    for name in ("21-K-301", "K-302-A"):
        asset = Asset.objects.create(name=name)
        WorkOrder.objects.create(wo_id=f"WO-{name}", status="closed", asset=asset, currency="USD")
    well = Well.objects.get(name="WELL_A12")
    for month, volume in ((3, 500), (11, 70)):
        start = datetime(2025, month, 4, tzinfo=UTC)
        Deferment.objects.create(well=well, start_time=start, cause="Trip", oil_sm3=volume, oil_unit="Sm³")
    Incident.objects.create(incident_id="INC-1", event_time=datetime(2025, 5, 4, tzinfo=UTC), category="Fire")
    generations.bump(RECORDS)


@pytest.fixture(scope="module", autouse=True)
def records(company, django_db_blocker):
    with rolled_back(django_db_blocker, more_records):
        yield


def load(command, path, text, *arguments):
    path.write_text(text)
    call_command(command, *arguments, path, stdout=io.StringIO())


@pytest.mark.parametrize(
    ("question", "figure"),
    [
        ("how much oil are we producing", 1_500 + 5 * 11),
        ("how much oil are we losing", 70),
        ("how much oil did we lose", 570),
        ("how many work orders were not completed on time", 3 + 1),
        ("how many work orders on the compressors", 2),
        ("Oil of A12 in March? The total will do.", oil("WELL_A12", 3)),
    ],
)
def test_the_figure_is_the_one_asked_for(administrator, question, figure):
    assert figure_of(converse(administrator, question)) == figure


@pytest.mark.parametrize("question", ["first oil of B07", "B07 first gas", "first production of B07"])
def test_first_oil_is_a_day(administrator, question):
    assert [row["date"] for row in table_of(converse(administrator, question))["rows"]] == ["2025-01-01"]


@pytest.mark.parametrize(
    ("question", "orders"),
    [
        ("list the POs that have arrived", {1, 4, 8}),
        ("list the POs that have been received", {1, 4, 8}),
        ("daftar PO yang sudah datang", {1, 4, 8}),
        ("list the POs that arrived in October", {4}),
        ("list the POs arriving in December", {3, 7}),
        ("when did the last PO arrive", {1}),
        ("which PO was delivered last", {1}),
    ],
)
def test_these_orders_are_meant(administrator, question, orders):
    assert orders_in(converse(administrator, question)) == orders


@pytest.mark.parametrize(
    "turns",
    [
        ["how many POs in October are done"],
        ["how many POs do we have coming in"],
        ["berapa PO yang sudah dikirim"],
        ["how much water are we making"],
        ["work orders on the pumps"],
        ["NPT on A12 in October", "did that help?"],
    ],
)
def test_it_is_asked_back(administrator, turns):
    assert converse(administrator, *turns)["outcome"] == "clarify"


def test_a_formula_is_no_unknown_name(administrator):
    assert "called" not in converse(administrator, "how many incidents had low O2")["answer"]


def test_the_first_goes_by_the_date_that_was_asked_about(administrator, tmp_path):
    rows = "Lease No,Start Date,End Date\nLS-1,2023-01-01,2025-12-30\nLS-2,2024-06-01,2025-11-25\n"
    load("add_table", tmp_path / "leases.csv", rows, "leases")
    reply = converse(administrator, "leases expiring this year", "which is the first")
    assert [row["lease_no"] for row in table_of(reply)["rows"]] == ["LS-2"]


def test_a_table_that_refers_to_incidents_does_not_answer_for_wells(administrator, tmp_path):
    rows = "Finding No,Incident,Due Date\nFN-1,INC-1,2025-06-01\nFN-2,,2025-07-01\n"
    load("add_table", tmp_path / "findings.csv", rows, "findings")
    assert figure_of(converse(administrator, "how many findings without an incident")) == 1
    assert converse(administrator, "wells without incidents")["outcome"] == "clarify"


def test_what_ought_to_be_held_is_not_what_is(administrator, tmp_path):
    load("ingest_docs", tmp_path / "stores.md", STORES)
    assert "four spare" in converse(administrator, "How many spare gaskets should the yard hold?")["answer"]
    assert converse(administrator, "How many spare gaskets do we have?")["citations"] == []


def test_no_passage_is_sought_for_a_table_outside_the_askers_fields(administrator, engineer, tmp_path):
    rows = "Cargo No,Date,Buyer\nCG-1,2025-03-01,Arus\nCG-2,2025-04-01,Bayu\n"
    call_command("limit_group", "Partner", "--field", "Kenari", stdout=io.StringIO())
    load("add_table", tmp_path / "cargoes.csv", rows, "--group", "Partner", "cargoes")
    load("ingest_docs", tmp_path / "stores.md", STORES)
    options = ("--field", "Kenari", "--unassigned")
    engineer.groups.clear()

    def searches_documents(sees_the_rows):
        call_command("limit_group", "Partner", *options, sees_the_rows, stdout=io.StringIO())
        engineer.groups.add(Group.objects.get(name="Partner"))
        user = type(engineer).objects.get(pk=engineer.pk)
        plan = understand("how many cargoes in 2023", Caller(user, NOW), {}).plan
        assert plan.routes[0].tool == "query_cargoes"
        return any(route.kind == "rag" for route in plan.routes)

    assert [searches_documents("yes"), searches_documents("no")] == [True, False]
