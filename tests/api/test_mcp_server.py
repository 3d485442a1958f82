import json

import anyio
import pytest
from django.contrib.auth.models import Group
from mcp import Client, MCPError, StdioServerParameters
from mcp.client.oauth import BearerAuth

from core.models import AuditEntry
from core.tokens import issue_token
from domains.models import PurchaseOrder
from mcp_router.registry import tools
from tests.api.conftest import OIL, client_for
from tests.sites import ROOT

pytestmark = pytest.mark.any_database

HEADERS = {"Accept": "application/json, text/event-stream", "MCP-Protocol-Version": "2025-11-25"}


def request(method, **params):
    return {"jsonrpc": "2.0", "id": 1, "method": method, "params": params}


def rpc(client, method, **params):
    return client.post("/mcp", request(method, **params), format="json", headers=HEADERS).json()


async def tour(client):
    """The client checks each result against the tool's output schema."""
    async with client:
        listed = {tool.name: tool for tool in (await client.list_tools()).tools}
        assert set(listed) == set(tools())
        assert all(t.description and t.output_schema and t.annotations.read_only_hint for t in listed.values())
        assert "1,234 bbl" in (await client.call_tool("ask", {"question": OIL})).structured_content["answer"]
        total = await client.call_tool("query_production", {"measures": [{"name": "oil"}]})
        assert total.structured_content["rows"] == [{"oil": 3709}]
        rows = await client.call_tool("get_production", {"start": "2024-03-04"})
        assert [row["oil_bopd"] for row in rows.structured_content["result"]] == [1180, 655]
        assert (await client.call_tool("get_po_top_amount", {})).structured_content["count"] == 3
        refused = await client.call_tool("get_production", {"start": "soon"})
        assert (refused.is_error, refused.content[0].text[:6]) == (True, "start:")
        with pytest.raises(MCPError, match="tool not found"):
            await client.call_tool("dig", {})
        assert "every 45 days" in (await client.read_resource("sumur://documents/SOP-9")).contents[0].text


def test_the_official_client_over_http_behind_a_proxys_name(company, procedure, engineer, site):
    token = issue_token(engineer)[1]
    workers = 2 if site.env.get("REDIS_URL") else 1  # embedded data allows one process
    with site.serve("--workers", workers, jobs=False, ALLOWED_HOSTS="sumur.example") as server:
        anyio.run(tour, Client(f"{server.url}/mcp", auth=BearerAuth(token), read_timeout_seconds=60))
        anyio.run(tour, Client(f"{server.url}/mcp/", auth=BearerAuth(token), read_timeout_seconds=60, mode="legacy"))
        with server.client(token) as client:
            named, unlisted, other_origin = (
                client.post("/mcp", json=request("ping"), headers=HEADERS | header).status_code
                for header in (
                    {"Host": "sumur.example"},
                    {"Host": "other.example"},
                    {"Origin": "https://other.example"},
                )
            )
            assert (named, unlisted, other_origin, client.get("/mcp").status_code) == (200, 400, 403, 405)


def test_the_official_client_over_standard_input(company, procedure, engineer, site):
    command, *arguments = site.command("mcp_serve", "--user", "engineer")
    started = StdioServerParameters(command=command, args=arguments, env=site.env, cwd=ROOT)
    anyio.run(tour, Client(started, read_timeout_seconds=60))
    calls = AuditEntry.objects.filter(action="tool_call", username="engineer")
    assert len({call.trace_id for call in calls}) == len(calls) == 6
    assert {call.target for call in calls if call.outcome == "refused"} == {"get_production", "dig"}


def test_a_caller_sees_and_may_call_only_their_own_tools_and_subjects(company, buyer):
    client = client_for(buyer)
    listed = {tool["name"] for tool in rpc(client, "tools/list")["result"]["tools"]}
    assert ("get_po_status" in listed, "query_production" in listed) == (True, False)
    refused = rpc(client, "tools/call", name="query_production", arguments={})["result"]
    assert (refused["isError"], "KRN" in json.dumps(refused)) == (True, False)
    catalog = json.loads(rpc(client, "resources/read", uri="sumur://catalog")["result"]["contents"][0]["text"])
    assert ("amount" in catalog["subjects"]["purchase_orders"]["fields"], "production" in catalog["subjects"]) == (
        True,
        False,
    )


def test_a_limited_document_is_a_resource_only_for_its_group(procedure, engineer, buyer):
    procedure.groups.set([Group.objects.get(name="Engineers")])
    page = "sumur://documents/SOP-9/pages/1"
    for user, may_read in ((engineer, True), (buyer, False)):
        client = client_for(user)
        assert ("Pigging" in json.dumps(rpc(client, "resources/list"))) is may_read
        assert ("45 days" in json.dumps(rpc(client, "resources/read", uri=page))) is may_read
        assert AuditEntry.objects.get(action="download", user=user).outcome == ("done" if may_read else "refused")


def test_documents_are_listed_a_page_at_a_time(procedure, engineer, monkeypatch):
    monkeypatch.setattr("mcp_router.protocol.resources.PAGE_SIZE", 1)
    client = client_for(engineer)
    first = rpc(client, "resources/list")["result"]
    assert [resource["name"] for resource in first["resources"]] == ["catalog", "SOP-9"]
    assert rpc(client, "resources/list", cursor=first["nextCursor"])["result"] == {"resources": []}


def test_a_result_too_large_for_a_model_is_refused_with_advice(api, monkeypatch):
    monkeypatch.setattr("mcp_router.protocol.server.MAX_RESULT_CHARACTERS", 200)
    refused = rpc(api, "tools/call", name="get_timeseries", arguments={"tag": "PT-101"})["result"]
    assert (refused["isError"], "lower limit" in refused["content"][0]["text"]) == (True, True)


def test_a_long_result_is_cut_and_says_so_unless_a_limit_is_given(engineer):
    rows = (PurchaseOrder(po_number=f"N-{n}", amount=1, currency="USD", description="Seal " * 40) for n in range(150))
    PurchaseOrder.objects.bulk_create(rows)
    client = client_for(engineer)
    cut = rpc(client, "tools/call", name="query_purchase_orders", arguments={})["result"]
    table, (text, note) = cut["structuredContent"], (part["text"] for part in cut["content"])
    assert (len(text) <= 20_000, table["row_count"], "rows has 150" in note) == (True, 150, True)
    whole = rpc(client, "tools/call", name="query_purchase_orders", arguments={"limit": 150})["result"]
    assert (len(whole["structuredContent"]["rows"]), len(whole["content"])) == (150, 1)
