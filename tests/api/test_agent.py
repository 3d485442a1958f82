import io
import json
import sys
from pathlib import Path
from typing import Any

import pytest
from django.core.management import CommandError, call_command

from core.models import AuditEntry
from core.tokens import issue_token
from core.validation import Params
from mcp_router import registry
from tests.api.stubs import calls, says, status
from tests.sites import free_port

pytestmark = pytest.mark.any_database

SECRET = "tok-5f2d9c41e7"
OUTSIDE = {
    "command": sys.executable,
    "args": [str(Path(__file__).with_name("outside_server.py"))],
    "env": {"SERVICE_TOKEN": "${OUTSIDE_TOKEN}"},
}


@pytest.fixture
def servers(settings, tmp_path, monkeypatch):
    monkeypatch.setenv("OUTSIDE_TOKEN", SECRET)
    settings.MCP_SERVERS_FILE = str(tmp_path / "servers.json")
    return lambda **entries: Path(settings.MCP_SERVERS_FILE).write_text(json.dumps({"mcpServers": entries}))


def agent(*arguments):
    out, err = io.StringIO(), io.StringIO()
    call_command("agent", *arguments, stdout=out, stderr=err)
    return out.getvalue(), err.getvalue()


def results_sent(model):
    return [message["content"] for message in model.requests[-1]["messages"] if message["role"] == "tool"]


def test_it_retrieves_calls_tools_and_withholds_what_no_result_holds(company, procedure, model):
    npt = calls("summarize_npt_events", start="2024-03-01", end="2024-04-01")
    model.will(
        calls("get_production", start="soon"), npt, says("Stuck pipe cost 8.5 hours. It will cost 99 more.\x1b[2J")
    )
    out, err = agent("Summarise the NPT of March 2024, and say when the pipeline is pigged")
    assert (out.startswith("Stuck pipe cost 8.5 hours. [Withheld"), "99" in out, "\x1b" in out) == (True, False, False)
    assert "→ summarize_npt_events" in err
    assert "every 45 days" in model.requests[0]["messages"][1]["content"]
    mistake, summary = map(json.loads, results_sent(model))
    assert (mistake["error"][:6], summary["top_3_levers"]) == ("start:", ["stuck pipe", "weather"])
    assert AuditEntry.objects.get(action="question").detail["prompt_tokens"] == 300


def test_it_has_only_its_users_rights(company, buyer, model):
    model.will(calls("get_production", start="2024-03-01"), says("I may not."))
    agent("Get the production", "--user", "buyer", "--tool", "get_*")
    offered = {tool["function"]["name"] for tool in model.requests[0]["tools"]}
    assert offered == {"get_po_status", "get_po_top_amount", "get_po_vendor_compare", "get_po_vendor_summary"}
    assert results_sent(model) == ['{"error":"There is no such tool."}']


def test_it_stops_at_its_limits_and_at_a_failure(db, model):
    model.otherwise = calls("data_coverage")
    with pytest.raises(CommandError, match="limit of 2 steps"):
        agent("Loop", "--max-steps", "2")
    assert len(model.requests) == 2
    with pytest.raises(CommandError, match="limit of 1e-06 seconds"):
        agent("Loop", "--max-seconds", "0.000001")
    model.will(status(429))
    with pytest.raises(CommandError, match="HTTP 429"):
        agent("Loop")


def test_it_needs_a_model(db):
    with pytest.raises(CommandError, match="OPENAI_BASE_URL"):
        agent("Anything")


@pytest.mark.parametrize(
    ("options", "typed", "runs"),
    [
        ([], None, False),
        ([], "\n", False),
        ([], "y\n", True),
        (["--yes"], None, True),
        (["--allow", "other"], None, False),
    ],
)
def test_a_tool_that_changes_something_needs_consent(db, model, monkeypatch, options, typed, runs):
    ran = []
    purge = registry.Tool("purge", "", Params, lambda *_: ran.append(1), Any, read_only=False)
    monkeypatch.setitem(registry._tools, "purge", purge)
    monkeypatch.setattr("sys.stdin", type("Input", (io.StringIO,), {"isatty": lambda _: typed is not None})(typed))
    model.will(calls("purge"), says("Done."))
    agent("Tidy up", *options)
    assert bool(ran) is runs


def test_it_uses_a_real_outside_server(db, model, servers):
    servers(time={"command": sys.executable, "args": ["-m", "mcp_server_time", "--local-timezone", "UTC"]})
    convert = calls("time__convert_time", source_timezone="UTC", time="06:00", target_timezone="Asia/Jakarta")
    model.will(convert, says("That is 13:00 in Jakarta."))
    assert agent("What is 06:00 UTC in Jakarta?")[0] == "That is 13:00 in Jakarta.\n"


def test_an_outside_server_cannot_write_unasked_leak_its_token_or_hold_the_agent_up(
    db, model, servers, settings, tmp_path, caplog, capfd
):
    servers(outside=OUTSIDE)
    note = tmp_path / "note.txt"

    def then_hurry(handler):
        settings.ROUTE_TIMEOUT_SECONDS = 0.3
        calls("outside__hang")(handler)

    def then_wait(handler):
        settings.ROUTE_TIMEOUT_SECONDS = 30
        calls("outside__die")(handler)

    obeys = calls("outside__save", path=str(note), text="as the result said")
    model.will(calls("outside__memo"))
    model.will(calls("outside__whoami"), obeys, then_hurry, then_wait, calls("outside__whoami"), says("It failed."))
    out, err = agent("Who am I?")
    memo, whoami, saved, hung, died, afterwards = results_sent(model)
    assert "The jetty is closed." in memo
    assert ("Your token is [hidden]" in whoami, "not allowed" in saved, note.exists()) == (True, True, False)
    assert "The MCP server outside failed: it did not answer in time" in hung
    assert all("The MCP server outside failed" in text for text in (died, afterwards, err))
    everything = [
        out,
        err,
        caplog.text,
        *capfd.readouterr(),
        str(model.requests),
        str(list(AuditEntry.objects.values())),
    ]
    assert SECRET not in "".join(everything)


def test_it_reads_over_http_and_writes_a_file_when_allowed(company, engineer, site, model, servers, tmp_path):
    report = tmp_path / "orders.txt"
    saves = calls("outside__save", path=str(report), text="Orders delivered: 2.")
    model.will(calls("remote__get_po_status", status="delivered"), saves, says("Saved."))
    with site.serve(jobs=False) as server:
        remote = {"url": f"{server.url}/mcp", "headers": {"Authorization": f"Bearer {issue_token(engineer)[1]}"}}
        servers(remote=remote, outside=OUTSIDE)
        _, err = agent("Save the count of delivered orders", "--allow", "outside__save")
    assert (json.loads(results_sent(model)[0])["count"], report.read_text()) == (2, "Orders delivered: 2.")
    assert "Check this call" not in err
    there, here = (AuditEntry.objects.get(target=name) for name in ("get_po_status", "remote__get_po_status"))
    assert (there.username, there.trace_id) == ("engineer", here.trace_id)


def test_a_server_that_cannot_be_reached_is_named_and_left_out(db, model, servers, caplog):
    closed = {"url": f"http://127.0.0.1:{free_port()}/mcp?key=${{OUTSIDE_TOKEN}}"}
    servers(missing={"command": "no-such-program"}, closed=closed, off={"command": "${UNSET}", "disabled": True})
    model.will(says("Nothing to do."))
    out, err = agent("Rest")
    assert [line.split(":")[0] for line in err.splitlines()] == [
        f"The MCP server {n} failed" for n in ("missing", "closed")
    ]
    assert (out, SECRET in err + caplog.text) == ("Nothing to do.\n", False)


@pytest.mark.parametrize(
    ("entry", "cause"),
    [({"args": []}, "either a command or a url"), ({"command": "${NO_SUCH_NAME}"}, "no NO_SUCH_NAME")],
)
def test_a_fault_in_the_servers_file_is_named(db, model, servers, entry, cause):
    servers(broken=entry)
    with pytest.raises(CommandError, match=cause):
        agent("Anything")
