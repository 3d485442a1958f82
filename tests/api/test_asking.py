"""The pipeline, through each of its adapters."""

import io
import json

import pytest
from django.core.management import CommandError, call_command
from django.db import OperationalError

from chat import pipeline
from chat.conversations import begin_turn
from chat.models import Turn
from core.caller import Caller
from core.deadlines import TimedOut
from core.models import AuditEntry
from tests.api.conftest import OIL, client_for, post, stream

NEXT_DAY = "and on 4 March?"


def envelope(**request):
    return {"context": {"tenant": "kirana"}, "session": {"session_id": "s-1", "user_id": "7"}, "request": request}


def failing(error):
    def fail(*_):
        raise error

    return fail


def test_a_reply_is_saved_audited_and_can_be_followed_up(api):
    reply = post(api, "/api/ask", {"question": OIL}, HTTP_X_REQUEST_ID="q-1")
    assert (reply["status"], reply["outcome"], reply["lang"], reply["trace_id"]) == ("ok", "answered", "en", "q-1")
    assert "1,234 bbl" in reply["answer"]
    assert reply["sources"][0]["route"] == reply["plan"]["routes"][0]
    assert Turn.objects.get().reply["answer"] == reply["answer"]
    entry = AuditEntry.objects.get(trace_id="q-1")
    assert (entry.target, entry.detail) == (OIL, {"outcome": "answered", "tools": ["query_production"]})

    following = post(api, "/api/ask", {"question": NEXT_DAY, "session_id": reply["session_id"]})
    assert ("1,180" in following["answer"], following["turn"]) == (True, 2)


def test_the_stream_has_its_events_in_order_and_ends_with_the_whole_reply(api):
    events = stream(api, OIL, lang="id")
    steps = [data if name == "phase" else name for name, data in events]
    assert list(dict.fromkeys(steps)) == [
        *("server_info", "meta", "plan_start", "planner_info", "planner_tools", "plan"),
        *("exec_start", "sources", "exec_done", "llm_start", "delta", "done"),
    ]
    data, done = dict(events), events[-1][1]
    assert "".join(part["delta"] for name, part in events if name == "delta") == done["final"] == done["answer"]
    assert ("1.234" in done["final"], data["meta"], done["sources"]) == (True, {"lang": "id"}, data["sources"])
    assert (set(data["server_info"]), bool(done["trace_id"])) == ({"build", "time"}, True)


def test_options_may_be_nested_under_params(api):
    assert post(api, "/api/ask", {"question": OIL, "params": {"lang": "id"}})["lang"] == "id"
    assert post(api, "/api/ask", {"question": OIL, "params": {"tone": "warm"}}, 400)["detail"].startswith("tone")


@pytest.mark.parametrize("question", ["", "   ", "oil " * 501, 7], ids=["empty", "blank", "long", "number"])
def test_what_is_no_question_is_refused_before_a_turn_is_saved(api, question):
    for path in ("/api/ask", "/chat/stream"):
        assert post(api, path, {"question": question}, 400)["detail"].startswith("question")
    assert not Turn.objects.exists()


def test_a_crash_ends_the_stream_with_an_error_and_no_done(api, monkeypatch):
    monkeypatch.setattr("chat.pipeline.compose", failing(KeyError("secret")))
    events = stream(api, OIL)
    assert (events[-1][0], "done" in dict(events), "secret" in str(events)) == ("error", False, False)
    assert (Turn.objects.get().state, AuditEntry.objects.get(action="question").detail["outcome"]) == (
        Turn.State.FAILED,
        "failed",
    )


def test_closing_the_events_stops_the_turn(company, engineer):
    events = pipeline.events(begin_turn(engineer, OIL), Caller(engineer))
    next(events)
    events.close()
    assert Turn.objects.get().state == Turn.State.STOPPED


def test_the_ask_command_prints_an_answer_with_the_users_rights(company, buyer):
    call_command(
        "ask", "How much oil did KRN-1 produce yesterday?", "--now", "2024-03-04", stdout=(out := io.StringIO())
    )
    assert "1,234 bbl" in out.getvalue()
    call_command("ask", OIL, "--json", "--user", "buyer", stdout=(out := io.StringIO()))
    assert json.loads(out.getvalue())["outcome"] == "declined"
    with pytest.raises(CommandError, match="now: must be written as"):
        call_command("ask", OIL, "--now", "teatime")


def test_a_batch_keeps_its_lines_in_step_past_a_bad_one(company, monkeypatch):
    lines = [
        json.dumps({"question": OIL, "session_id": "b"}),
        "{oops",
        "",
        json.dumps({"question": NEXT_DAY, "session_id": "b"}),
    ]
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO("\r\n".join(lines).encode("utf-8-sig"))))
    with pytest.raises(CommandError, match="line 2"):
        call_command("ask", "--batch", stdout=(out := io.StringIO()))
    first, bad, last = map(json.loads, out.getvalue().splitlines())
    assert ("1,234" in first["answer"], "not valid JSON" in bad["error"], "1,180" in last["answer"]) == (True,) * 3
    assert first["trace_id"] != last["trace_id"]


def test_the_orchestrator_names_the_subject_and_keeps_each_users_conversation_apart(api, data_clerk):
    response = api.post("/orchestrate", {"text": OIL, "user_id": "7", "trace_id": "from-body"}, format="json")
    decided = response.json()
    assert (decided["intent"], decided["intent_confidence"], decided["route"]) == ("production", 1, "query_production")
    assert (decided["session_id"], decided["trace_id"], response["X-Request-ID"]) == ("7:web", "from-body", "from-body")

    follow_up = {"text": NEXT_DAY, "user_id": "7", "session_id": "7:web"}
    for client, user_id in ((api, "8"), (client_for(data_clerk), "7")):
        assert post(client, "/orchestrate", follow_up | {"user_id": user_id})["turn"] == 1
    assert "1,180" in post(api, "/orchestrate", follow_up)["reply_text"]


@pytest.mark.parametrize(
    ("text", "intent", "confidence"),
    [
        ("hello", "unknown", 0),
        ("Who won the football?", "unknown", 0),
        ("How often is the export pipeline pigged?", "documents", 0.5),
    ],
)
def test_confidence_falls_where_no_subject_fits(api, procedure, text, intent, confidence):
    decided = post(api, "/orchestrate", {"text": text, "user_id": "7"})
    assert (decided["intent"], decided["intent_confidence"]) == (intent, confidence)


def test_the_envelope_counts_turns_and_fills_in_its_ids(api):
    first = post(api, "/canonical/message", envelope(text=OIL))
    spoken = post(api, "/canonical/voice", envelope(type="audio", transcript=NEXT_DAY, text="noise"))
    assert (first["session"]["turn"], spoken["session"]["turn"], spoken["session"]["route"]) == (
        1,
        2,
        "query_production",
    )
    assert ("1,180" in spoken["response"]["text"], spoken["response"]["code"], spoken["error"]) == (True, 200, None)
    ids = first["observability"]
    assert (ids["trace_id"][:6], ids["message_id"][:4], ids["span_id"]) == ("trace-", "msg-", None)
    assert (first["context"]["tenant"], first["context"]["device"], first["timestamp"][-1]) == ("kirana", None, "Z")


def test_an_intent_override_is_obeyed(api, procedure):
    counted = post(api, "/canonical/message", envelope(text="how many in March 2024?", intent_override="work_orders"))
    assert counted["session"]["route"] == "query_work_orders"
    searched = post(api, "/canonical/message", envelope(text=OIL, intent_override="documents"))
    assert searched["session"]["route"] == "rag_search_v2"


@pytest.mark.parametrize(
    ("path", "body", "status", "named"),
    [
        ("/orchestrate", {"text": OIL}, 422, "user_id"),
        ("/canonical/message", {"request": {"text": OIL}}, 422, "context"),
        ("/canonical/message", envelope(text=OIL, intent_override="pizza"), 422, "request.intent_override"),
        ("/canonical/message", envelope(text=" "), 400, "request.text"),
        ("/canonical/message", envelope(type="image", text=OIL), 400, "request.type"),
        ("/canonical/voice", envelope(type="audio", audio_url="voice.ogg"), 400, "request.transcript"),
    ],
)
def test_a_bad_message_is_named(engineer, path, body, status, named):
    assert post(client_for(engineer), path, body, status)["detail"].startswith(named)


@pytest.mark.parametrize(
    ("where", "error", "code", "retryable"),
    [
        ("chat.pipeline.compose", KeyError("x"), 500, False),
        ("chat.pipeline.compose", OperationalError("locked"), 503, True),
        ("mcp_router.executor._data", TimedOut(30), 504, True),
    ],
)
def test_a_failure_comes_in_the_envelope_with_its_own_status(api, monkeypatch, where, error, code, retryable):
    monkeypatch.setattr(where, failing(error))
    failed = post(api, "/canonical/message", envelope(text=OIL), code)
    assert (failed["response"]["status"], failed["response"]["code"], failed["response"]["text"]) == (
        "error",
        code,
        None,
    )
    assert (failed["error"]["code"], failed["error"]["retryable"], failed["session"]["route"]) == (
        code,
        retryable,
        None,
    )
