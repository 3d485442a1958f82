"""What all routes share: parameters, errors and their description."""

import json
from io import StringIO

import pytest
from asgiref.sync import async_to_sync
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import call_command
from django.db import OperationalError
from jsonschema import Draft202012Validator

from config.asgi import application
from core import jobs
from core.body_limit import MB
from core.models import AuditEntry
from mcp_router.registry import tools
from mcp_router.urls import TOOL_ROUTES
from tests.api.conftest import client_for, post


@pytest.mark.parametrize(
    ("body", "status", "cause"),
    [
        (b'{"limit": ', 400, "not valid JSON"),
        (b"[1]", 400, "JSON object"),
        (b'{"limit": NaN}', 400, "not valid JSON"),
        (b'{"well_id": "\\ud800"}', 400, "not valid JSON"),
        (b"\xff\xfe", 400, "not valid JSON"),
        (b"[" * 100_000, 400, "not valid JSON"),
        (b" " * 11_000_000, 413, "10 MB"),
    ],
    ids=["cut", "list", "nan", "surrogate", "bytes", "deep", "large"],
)
def test_a_bad_body_is_refused_with_its_cause(engineer, body, status, cause):
    response = client_for(engineer).post("/api/production", body, content_type="application/json")
    assert (response.status_code, cause in response.json()["detail"]) == (status, True)


def test_json_sent_as_a_form_says_what_is_missing(api):
    response = api.post("/api/production", '{"limit": 1}', content_type="application/x-www-form-urlencoded")
    assert "Content-Type: application/json" in response.json()["detail"]


def test_empty_parameters_are_not_given_and_repeated_ones_are_refused(api):
    assert api.get("/api/po/status?status=&trace_id=t-1").json()["mode"] == "status_summary"
    assert api.get("/api/po/status?status=open&status=closed").json()["detail"] == "status: given more than once"


def test_any_tool_takes_get_and_post_and_is_audited(api):
    query = {"measures": [{"name": "oil"}], "group_by": ["well_id"]}
    table = post(api, "/api/tools/query_production", query, HTTP_X_REQUEST_ID="audit-1")
    assert table["rows"] == [{"well_id": "KRN-1", "oil": 2414}, {"well_id": "KRN-12", "oil": 1295}]
    entry = AuditEntry.objects.get(trace_id="audit-1")
    assert (entry.username, entry.target, entry.detail["arguments"]) == ("engineer", "query_production", query)
    in_address = query | {"measures": json.dumps(query["measures"])}
    assert api.get("/api/tools/query_production", in_address).json()["rows"] == table["rows"]
    assert all(post(api, path, {}, 404)["detail"] for path in ("/api/tools/no_such_tool", "/api/no-such-route"))


def test_the_list_holds_only_the_callers_tools(buyer):
    listed = {tool["name"] for tool in client_for(buyer).get("/api/tools").json()["tools"]}
    assert {"ask", "query_purchase_orders", "get_po_status"} <= listed
    assert not {"query_production", "get_production", "explain_change"} & listed


@pytest.mark.parametrize(
    ("error", "status"), [(OperationalError("no table secret_x"), 503), (KeyError("secret_x"), 500)]
)
def test_a_failure_is_json_and_keeps_its_cause_to_the_log(api, monkeypatch, caplog, error, status):
    def fail(*_):
        raise error

    monkeypatch.setattr("mcp_router.named.production.select", fail)
    assert "secret_x" not in post(api, "/api/production", {}, status)["detail"]
    assert "secret_x" in caplog.text


def test_an_upload_is_indexed_and_a_replacement_says_so(data_clerk, engineer):
    def upload(client, text, name="valve.txt", **fields):
        response = client.post("/admin/docs/upload", {"file": SimpleUploadedFile(name, text), **fields})
        while jobs.run_next():
            pass
        return response

    clerk, reader = client_for(data_clerk), client_for(engineer)
    assert upload(reader, b"Relief valves lift at 500 psi.").status_code == 403
    first = upload(clerk, b"Relief valves lift at 500 psi.").json()
    assert (first["ok"], first["saved"], first["bytes"], first["replaced"]) == (True, "valve.txt", 30, False)
    assert upload(clerk, b"Relief valves lift at 650 psi.", replace="true").json()["replaced"]
    (hit,) = reader.get("/rag/search_v2", {"q": "relief valves"}).json()["retrieved_chunks"]
    assert "650" in hit["snippet"]
    (listed,) = reader.get("/admin/docs").json()["docs"]
    assert (listed["filename"], listed["size"], listed["state"]) == ("valve.txt", 30, "ready")
    assert upload(clerk, b"MZ", "setup.exe").status_code == 400
    assert post(clerk, "/admin/docs/upload", {}, 400)["detail"].startswith("file")


def test_openapi_describes_every_route_and_tool_and_its_page_needs_no_other_host(api):
    description = api.get("/api/schema").json()
    described = set(description["paths"])
    assert {f"/{route}" for route in TOOL_ROUTES} | {f"/api/tools/{name}" for name in tools()} <= described
    assert {"/login", "/chat/stream", "/orchestrate", "/canonical/voice", "/mcp/route", "/admin/docs"} <= described

    operation = description["paths"]["/api/production"]["get"]
    assert [parameter["name"] for parameter in operation["parameters"]] == [
        "end",
        "limit",
        "offset",
        "start",
        "well_id",
    ]
    schema = operation["responses"]["200"]["content"]["application/json"]["schema"]
    rows = api.get("/api/production", {"start": "2024-03-01"}).json()
    validator = Draft202012Validator(schema | {"components": description["components"]})
    assert (len(rows), validator.is_valid(rows), validator.is_valid([{"date": 1}])) == (4, True, False)

    page = api.get("/api/docs").content.decode()
    assert ("swagger-ui-bundle.js" in page, 'src="http' in page, 'href="http' in page) == (True, False, False)


def test_exported_schemas_are_valid_and_one_for_each_tool(db, tmp_path):
    call_command("export_schemas", tmp_path, stdout=StringIO())
    schemas = {path.name: json.loads(path.read_text()) for path in tmp_path.iterdir()}
    assert set(schemas) == {f"tool_{name}.schema.json" for name in tools()}
    Draft202012Validator.check_schema(schemas["tool_query_production.schema.json"])
    assert schemas["tool_get_timeseries.schema.json"]["required"] == ["tag_id"]


@pytest.mark.parametrize("declared", [True, False], ids=["declared", "chunked"])
def test_an_oversized_body_is_refused_before_django_has_spooled_it(declared):
    sent, chunks = [], iter(range(100))

    async def receive():
        return {"type": "http.request", "body": b" " * MB, "more_body": next(chunks) < 99}

    async def send(message):
        sent.append(message)

    headers = [(b"content-length", b"%d" % (100 * MB))] if declared else []
    scope = {"type": "http", "method": "POST", "path": "/login", "headers": headers}
    async_to_sync(application)(scope, receive, send)
    assert ([message.get("status") for message in sent], next(chunks)) == ([413, None], 0 if declared else 11)
