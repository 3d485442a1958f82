"""Trace ids, logs, Loki and metrics."""

import base64
import json
import logging
import re
import threading
from contextlib import contextmanager
from io import StringIO

import pytest
import yaml
from prometheus_client import REGISTRY

from core import jobs, loki
from core.logs import JsonFormatter, log_event
from core.models import Job
from importing.models import Feed
from tests.api.conftest import OIL, client_for, post
from tests.api.stubs import Stub, says, status
from tests.sites import ROOT, wait_for


@contextmanager
def logging_to(handler):
    logging.getLogger().addHandler(handler)
    try:
        yield handler
    finally:
        logging.getLogger().removeHandler(handler)
        handler.close()


@pytest.fixture
def log():
    handler = logging.StreamHandler(StringIO())
    handler.setFormatter(JsonFormatter())
    with logging_to(handler):
        yield lambda: {line["event"]: line for line in map(json.loads, handler.stream.getvalue().splitlines())}


def pushed(stub):
    return [line for body in stub.requests for stream in body["streams"] for _, line in stream["values"]]


@pytest.mark.parametrize(
    ("headers", "wanted"),
    [
        ({"X-Request-ID": "mine-1"}, "mine-1"),
        ({"traceparent": f"00-{'ab' * 16}-{'cd' * 8}-01"}, "ab" * 16),
        ({"X-Request-ID": 'no "quotes" here'}, "[0-9a-f]{32}"),
        ({}, "[0-9a-f]{32}"),
    ],
)
def test_every_response_carries_a_safe_trace_id(db, client, headers, wanted):
    assert re.fullmatch(wanted, client.get("/api/production", headers=headers)["X-Request-ID"])


def test_any_request_may_bring_its_trace_id_in_its_body(api):
    response = api.post("/api/po/status", {"trace_id": "in-body"}, format="json")
    assert (response.status_code, response["X-Request-ID"]) == (200, "in-body")
    assert api.get("/api/po/status")["X-Request-ID"] != "in-body"


def test_one_trace_id_runs_through_the_request_its_tools_and_the_model(api, model, log):
    model.will(says("It was 1,234 bbl."))
    post(api, "/orchestrate", {"text": OIL, "user_id": "7", "trace_id": "t-9"})
    lines = log()
    assert list(lines) == [
        "orchestrator.input",
        "tool.call",
        "model.call",
        "question",
        "orchestrator.output",
        "http.request",
    ]
    assert {line["trace_id"] for line in lines.values()} == {"t-9", model.headers[0]["X-Request-ID"]} == {"t-9"}
    wanted = {"event_type": "output", "io": "out", "session_id": "7:web", "turn": 1, "intent": "production"}
    assert lines["orchestrator.output"].items() >= wanted.items()


def test_the_router_logs_its_decision_without_empty_fields(api, log):
    post(api, "/mcp/route", {"tool": "get_po_status"}, HTTP_X_REQUEST_ID="r-2")
    line = log()["mcp.route"]
    wanted = {"request_id": "r-2", "chosen_tool": "get_po_status", "decision_by": "explicit", "has_api_key": False}
    assert (line.items() >= wanted.items(), "error" in line, "question" in line) == (True, False, False)


def test_a_job_runs_under_the_trace_of_the_request_that_queued_it(data_clerk, monkeypatch, log):
    monkeypatch.setitem(jobs.HANDLERS, "read_document", lambda job: log_event("reading"))
    file = StringIO("A note.")
    file.name = "note.txt"
    client_for(data_clerk).post("/admin/docs/upload", {"file": file}, HTTP_X_REQUEST_ID="u-3")
    jobs.run(Job.objects.get(kind="read_document").pk)
    assert log()["reading"]["trace_id"] == "u-3"


@pytest.mark.parametrize("send_text", [False, True])
def test_loki_gets_batches_with_two_labels_and_no_text_unless_asked(api, monkeypatch, send_text):
    monkeypatch.setattr(loki, "PUSH_EVERY_SECONDS", 60)
    with Stub() as stub:
        stub.otherwise = status(204, "")
        with logging_to(loki.LokiHandler(stub.url, "site-a", "1234", "glc_x", send_text)):
            post(api, "/orchestrate", {"text": OIL, "user_id": "7"})
            logging.getLogger("rag").error("Cannot read %s", "KRN-1.pdf", exc_info=ValueError("KRN-1"))
    (body,) = stub.requests
    assert [stream["stream"] for stream in body["streams"]] == [
        {"app": "site-a", "level": level} for level in ("info", "error")
    ]
    assert sum("KRN-1" in line for line in pushed(stub)) == (3 if send_text else 0)
    assert base64.b64decode(stub.headers[0]["Authorization"].split()[1]) == b"1234:glc_x"


def test_loki_is_told_the_tenant_and_its_refusal_is_explained_once(monkeypatch, caplog):
    monkeypatch.setattr(loki, "BATCH_LINES", 1)
    with Stub() as stub:
        stub.otherwise = status(401, "tenant is not known")
        with logging_to(loki.LokiHandler(stub.url, "sumur", tenant="north")):
            logging.getLogger("rag").error("one")
            logging.getLogger("rag").error("two")
    assert [headers["X-Scope-OrgID"] for headers in stub.headers] == ["north", "north"]
    assert sum("status 401 tenant is not known" in message for message in caplog.messages) == 1


def test_a_stuck_loki_never_holds_logging_up_and_shipping_resumes(monkeypatch):
    monkeypatch.setattr(loki, "PUSH_EVERY_SECONDS", 0.01)
    monkeypatch.setattr(loki, "PUSH_TIMEOUT_SECONDS", 60)
    monkeypatch.setattr(loki, "MAX_WAITING", 5)
    dropped_before, released = REGISTRY.get_sample_value("sumur_loki_dropped_lines_total"), threading.Event()
    with Stub() as stub, logging_to(loki.LokiHandler(stub.url, "sumur")):
        stub.will(lambda handler: released.wait(60) and status(503)(handler))
        stub.otherwise = status(204, "")
        log_event("first")
        wait_for(lambda: stub.requests)
        for number in range(8):  # all of these return while the push still hangs
            log_event("later", number=number)
        released.set()
    assert [json.loads(line).get("number") for line in pushed(stub)] == [None, 0, 1, 2, 3, 4]
    assert REGISTRY.get_sample_value("sumur_loki_dropped_lines_total") - dropped_before == 3 + 1


def test_metrics_count_answers_and_hold_all_that_the_dashboard_and_alerts_use(api, outsider, model):
    def answered():
        return REGISTRY.get_sample_value("sumur_questions_total", {"outcome": "answered", "planner": "parser"}) or 0

    before, queued = answered(), Job.objects.filter(state="queued").count()
    model.will(says("It was 5 bbl."))
    post(api, "/api/ask", {"question": OIL})
    Job.objects.create(kind="any")
    Feed.objects.create(name="Daily", kind="production", address="/nowhere")
    exposed = client_for(outsider).get("/metrics", HTTP_ACCEPT="application/openmetrics-text").content.decode()
    assert answered() == before + 1
    assert f'sumur_jobs{{state="queued"}} {queued + 1}.0' in exposed and "app_up 1.0" in exposed

    dashboard = json.loads((ROOT / "deploy/grafana/dashboards/sumur.json").read_text())
    (alerts,) = yaml.safe_load((ROOT / "deploy/prometheus/alerts.yml").read_text())["groups"]
    queries = [target for panel in dashboard["panels"] for target in panel["targets"]] + alerts["rules"]
    used = {name for query in queries for name in re.findall(r"\b(?:sumur|django|app)_\w+", query["expr"])}
    assert len(used) > 8 and not [name for name in used if f"\n{name}" not in exposed]
