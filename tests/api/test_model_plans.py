"""A model as a proposer: what it is told, what it may overrule, and what it may not."""

import json
from datetime import UTC, date, datetime
from io import BytesIO

import pytest
from django.contrib.auth.models import Group

from chat import pipeline
from core import groups
from domains.models import PurchaseOrder
from rag.ingest import add_document
from tests.api.stubs import says
from tests.api.test_model import BEYOND_THE_PARSER, oil_route

NOW = datetime(2024, 3, 8, 9, tzinfo=UTC)
SLANG = {"black stuff": "oil", "cough up": "produce"}

pytestmark = pytest.mark.usefixtures("company")


def replies(*routes, **account):
    return says(json.dumps({"routes": list(routes), **account}))


def orders(**params):
    return {"tool": "query_purchase_orders", "params": params}


def ask(question, user, **options):
    return pipeline.ask(question, user, now=NOW, **options)


def repair_in(model):
    return model.requests[1]["messages"][-1]["content"]


def test_it_is_told_the_values_units_and_titles_that_the_asker_may_see(buyer, engineer, procedure, model):
    hidden = add_document("audit.txt", BytesIO(b"The audit found nothing."), title="Secret Audit")
    hidden.groups.set(Group.objects.filter(name=groups.HSSE))
    model.otherwise = replies()
    for user in (engineer, buyer):
        ask("which paperwork from the vendors is dragging its feet?", user)
    for_engineers, for_buyers = (request["messages"][0]["content"] for request in model.requests)
    assert all(text in for_engineers for text in ('"Near Miss"', '"KRN-1"', "Pigging Procedure", "Not recorded: "))
    assert ['"PUMP-7"' in for_buyers, "Near Miss" in for_buyers, "KRN-1" in for_buyers] == [True, False, False]
    assert "Secret Audit" not in for_engineers


def test_what_it_leaves_out_is_shown(engineer, model):
    model.will(replies(oil_route(), words=SLANG, left_out=["East Jetty gossip"]))
    reply = ask(f"East Jetty gossip: {BEYOND_THE_PARSER}", engineer)
    assert (reply["planner"], "1,234 bbl" in reply["answer"]) == ("model", True)
    assert "left out “East Jetty gossip”" in reply["answer"]


@pytest.mark.parametrize(
    ("question", "route", "words", "fault"),
    [
        (BEYOND_THE_PARSER, oil_route(filters=[]), {"KRN-1": "the well"}, "KRN-1"),
        (BEYOND_THE_PARSER, oil_route(period=None), {"3 March 2024": "the day"}, "3 March 2024"),
        (BEYOND_THE_PARSER.replace("KRN-1", "KRN-91"), oil_route(), {"KRN-91": "KRN-1"}, "KRN-91"),
        ("Who coughed up the black stuff on 3 March 2024?", oil_route(filters=[]), {"Who coughed up": "oil"}, "Who"),
    ],
)
def test_its_word_does_not_stand_for_a_name_a_period_or_a_form(engineer, model, question, route, words, fault):
    model.otherwise = replies(route, words=SLANG | words)
    reply = ask(question, engineer)
    assert (reply["outcome"] == "answered", reply["warnings"]) == (False, ["The model gave no valid plan."])
    assert fault in repair_in(model)


def test_an_unknown_value_is_mended_once(engineer, model):
    def of_status(status):
        route = orders(measures=[{"name": "count"}], filters=[{"field": "status", "values": [status]}])
        return replies(route, words={"binned": "cancelled"})

    model.will(of_status("scrapped"), of_status("cancelled"))
    reply = ask("How many purchase orders got binned?", engineer)
    assert "scrapped" in repair_in(model)
    assert reply["sources"][0]["data"]["rows"] == [{"count": PurchaseOrder.objects.filter(status="cancelled").count()}]


def test_the_latest_is_never_after_now(engineer, model):
    for number, day in (("PO-8", date(2024, 3, 8)), ("PO-9", date(2024, 4, 1))):
        PurchaseOrder.objects.create(po_number=number, order_date=day, amount=1, currency="USD")
    PurchaseOrder.objects.exclude(po_number__in=["PO-8", "PO-9"]).update(order_date=date(2024, 1, 1))
    route = orders(order={"by": "order_date", "descending": True}, limit=1)
    model.will(replies(route, words={"hottest off the press": "the latest order date"}))
    reply = ask("Which purchase order is hottest off the press?", engineer)
    assert [row["po_number"] for row in reply["sources"][0]["data"]["rows"]] == ["PO-8"]


def test_the_parser_follows_up_on_its_plan(engineer, model):
    model.will(replies(oil_route(), words=SLANG))
    ask(BEYOND_THE_PARSER, engineer, session_id="s")
    reply = ask("and on 4 March?", engineer, session_id="s")
    assert (reply["planner"], reply["understood"]) == ("parser", "oil production · KRN-1 · 4 March 2024")


def test_where_it_finds_no_plan_no_passage_is_quoted(engineer, procedure, model):
    model.will(replies())
    reply = ask("How often is the export pipeline pigged on Mars?", engineer)
    assert (reply["outcome"], reply["citations"]) == ("declined", [])
