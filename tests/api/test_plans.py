"""The normalizer, the executor and /mcp/route."""

import threading
from typing import Any

import pytest
from django.db import connection

from core import tracing
from core.caller import Caller
from core.models import AuditEntry
from core.validation import Params
from mcp_router import registry
from mcp_router.executor import execute
from mcp_router.normalizer import normalize, repair
from mcp_router.plans import Plan, Route
from tests.api.conftest import OIL, client_for, post

DELIVERED = {"tool": "get_po_status", "params": {"status": "delivered"}}
ENDLESS = {
    "sqlite": "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 2e9) SELECT COUNT(*) FROM n",
    "mysql": "SELECT COUNT(*) FROM "
    + ", ".join(f"auth_permission p{n}" for n in range(5))
    + " WHERE p0.id + p4.id > 0",
}


@pytest.fixture
def tool(monkeypatch):
    def add(name, run):
        monkeypatch.setitem(registry._tools, name, registry.Tool(name, "", Params, lambda *_: run(), Any))
        return Route(tool=name)

    return add


def repaired(route, question):
    return normalize(repair(Plan(routes=[route]), question), question)


def test_a_route_to_the_documents_gets_its_defaults():
    routes = [
        Route(kind="rag", params={"query": "pig launcher", "colour": 1, "doc_ids": ["A"]}, top_k=500),
        Route(kind="RAG"),
    ]
    first, second = normalize(Plan(routes=routes), "the question").routes
    assert first.params == {"query": "pig launcher", "top_k": 10, "alpha": 0.6, "doc_ids": ["A"]}
    assert (second.tool, second.endpoint, second.query) == ("rag_search_v2", "/rag/search_v2", "the question")


@pytest.mark.parametrize(
    ("question", "limit"),
    [
        ("sebutkan 5 PO dengan nilai tertinggi", 5),
        ("Top 12 PO", 12),
        ("PO tertinggi sejak 17 Agustus", 3),
        ("amount tertinggi, 4 besar", 4),
        ("laporan produksi tertinggi", None),
        ("stop position", None),
    ],
)
def test_a_wish_for_the_largest_orders_is_read_in_whole_words(db, question, limit):
    plan = repaired({"tool": "get_po_status", "params": {"status": "open", "vendor": "Cakra"}}, question)
    added = {"limit": limit, "currency": "USD", "statuses": ["open"], "vendor": "Cakra"}
    assert [route.params for route in plan.routes[1:]] == ([added] if limit else [])
    assert (plan.routes[0].tool, plan.mode) == ("get_po_status", "hybrid" if limit else "mcp")


@pytest.mark.parametrize(
    ("route", "question", "tool"),
    [
        ({"tool": "detect_anomalies"}, "pigging SOP", "rag_search_v2"),
        ({"tool": "detect_anomalies"}, "what the crew said at handover", "rag_search_v2"),
        ({"tool": "detect_anomalies"}, "plant revenue", "detect_anomalies_and_correlate"),
        ({"tool": "detect_anomalies", "params": {"series": []}}, "pigging SOP", "detect_anomalies_and_correlate"),
        ({"tool": "get_po_status", "params": {"sort_by": "amount"}}, "", "get_po_top_amount"),
        ({"tool": "get_po_status", "params": {"limit": 2, "status": "open"}}, "", "get_po_status"),
        ({"kind": "", "tool": "drilling_events:list"}, "", "get_drilling_events"),
    ],
)
def test_a_misnamed_tool_is_mended(route, question, tool):
    assert [route.tool for route in repaired(route, question).routes] == [tool]


def test_routes_run_side_by_side_under_one_trace_and_fail_alone(transactional_db, administrator, tool, settings):
    settings.ROUTE_TIMEOUT_SECONDS = 1.5
    both, release = threading.Barrier(2, timeout=1.4), threading.Event()
    meets = tool("meets", lambda: both.wait() >= 0 and tracing.trace_id())
    plan = Plan(routes=[meets, tool("hangs", release.wait), tool("breaks", lambda: {}["password"]), meets])
    with tracing.traced("t-7"):
        sources = execute(plan, Caller(administrator))
    release.set()
    assert [(s.data, s.reason, s.status) for s in sources] == [
        ("t-7", None, 200),
        (None, "timeout", 504),
        (None, "failed", 500),
        ("t-7", None, 200),
    ]
    assert sources[2].error == "breaks failed."


def test_the_database_abandons_a_query_that_is_given_up_on(transactional_db, administrator, tool, settings):
    settings.ROUTE_TIMEOUT_SECONDS = 0.1
    endless = tool("endless", lambda: connection.cursor().execute(ENDLESS[connection.vendor]))
    (source,) = execute(Plan(routes=[endless]), Caller(administrator))
    assert source.reason == "timeout"
    administrator.refresh_from_db()  # the limit has gone with the route


def test_the_router_unwraps_a_named_tool(api):
    assert post(api, "/mcp/route", DELIVERED) == {"status": "delivered", "count": 2}
    assert post(api, "/mcp/route", {"tool": "dig"}) == {"success": False, "error": "tool not found: dig"}
    assert post(api, "/mcp/route", {"tool": "get_production", "params": {"limit": 0}}, 400)["detail"].startswith(
        "limit"
    )
    assert post(api, "/mcp/route", {}, 400)["detail"].startswith("question")


def test_the_router_runs_a_plan_and_reports_each_route(company, procedure, buyer):
    asks = {"kind": "rag", "query": "How often is the export pipeline pigged?"}
    routes = [DELIVERED, {"tool": "get_production"}, {"tool": "dig"}, {"kind": "sql"}, asks]
    items = post(client_for(buyer), "/mcp/route", {"plan": {"mode": "hybrid", "routes": routes}})["items"]
    assert [(item.get("status"), "result" in item) for item in items] == [
        (200, True),
        (403, False),
        (None, False),
        (None, False),
        (200, True),
    ]
    assert items[-1]["result"]["citations"] == ["SOP-9#p1"]


def test_a_long_plan_is_cut_and_says_so(api, settings):
    settings.PLAN_MAX_ROUTES = 2
    ran = post(api, "/mcp/route", {"routes": [DELIVERED] * 5})
    assert (ran["routes_executed"], ran["routes_dropped"]) == (2, 3)


@pytest.mark.parametrize(
    "body", [{"question": OIL}, {"params": {"question": OIL}}, {"tool": "get_production", "question": OIL}]
)
def test_the_router_takes_its_parameters_from_a_question(api, body):
    assert [row["oil"] for row in post(api, "/mcp/route", body)["rows"]] == [1234]


def test_the_router_does_not_guess_at_an_unknown_well(api):
    reply = post(api, "/mcp/route", {"question": OIL.replace("KRN-1", "KRN-77")})
    assert (reply["success"], reply["outcome"]) == (False, "clarify")
    assert "KRN-77" in AuditEntry.objects.get(action="question").target


def test_an_added_ranking_keeps_the_dates_of_the_plan(db):
    dated = {"status": "approved", "start_date": "2025-01-01", "end_date": "2025-02-01"}
    added = repair(Plan(routes=[Route(tool="get_po_status", params=dated)]), "top 2 PO").routes[-1]
    assert (added.params["start_date"], added.params["end_date"]) == ("2025-01-01", "2025-02-01")


@pytest.mark.parametrize(
    "route",
    [
        Route(kind="rag", query="pig launcher", params={"wells": ["A"]}),
        Route(tool="target_attainment", params={"unit": "psi"}),
    ],
)
def test_a_parameter_that_would_not_apply_is_refused(administrator, route):
    [source] = execute(normalize(Plan(routes=[route]), ""), Caller(administrator))
    assert source.status == 400
