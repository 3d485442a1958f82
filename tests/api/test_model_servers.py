"""Model servers as they are: each stand-in keeps one real server's published rule."""

import io
import json
import re

import pytest
from django.core.management import call_command

from chat import pipeline
from core import embeddings
from core.llm import IN_JSON, Completion, ModelFailure, Usage
from tests.api.conftest import OIL
from tests.api.stubs import calls, says, status
from tests.api.test_model import PROSE, embeds

pytestmark = pytest.mark.any_database

HELLO = [{"role": "user", "content": "Hello"}]


def refusal(message, code=400):
    return status(code, json.dumps({"error": {"message": message}}))


def unless(is_refused, message, reply):
    return lambda handler: (refusal(message) if is_refused(handler.body) else reply)(handler)


def asked(messages=HELLO, **options):
    return Completion("test", messages, Usage(), options)


@pytest.mark.parametrize(
    ("options", "is_refused", "message"),
    [
        (IN_JSON, lambda body: body["response_format"]["type"] != "text", "'response_format.type' must be 'text'"),
        (
            {"tools": []},
            lambda body: body.get("reasoning_effort") != "none",
            "For tools, set reasoning_effort to none.",
        ),
        ({}, lambda body: "stream_options" in body, "Extra inputs are not permitted: stream_options"),
    ],
)
def test_a_refused_parameter_is_sent_otherwise_from_then_on(model, options, is_refused, message):
    model.otherwise = unless(is_refused, message, says("Hi."))
    assert [asked(**options).whole() for _ in range(2)] == ["Hi.", "Hi."]
    assert len(model.requests) == 3


def test_a_refusal_that_stays_is_told_in_the_servers_words_without_the_key(model, settings):
    settings.OPENAI_API_KEY, model.otherwise = "hush-77", refusal("Bad reasoning_effort for hush-77 or sk-abc9.")
    with pytest.raises(ModelFailure, match=re.escape("HTTP 400: Bad reasoning_effort for … or …")):
        asked().whole()
    assert len(model.requests) == 2


def test_the_extra_body_goes_with_each_request(model, settings):
    settings.OPENAI_EXTRA_BODY, model.otherwise = {"reasoning_effort": "low", "stream_options": None}, says("Hi.")
    asked().whole()
    assert (model.requests[0]["reasoning_effort"], "stream_options" in model.requests[0]) == ("low", False)


def test_thinking_never_reaches_an_answer(company, engineer, model):
    model.will(says("\n<th", "ink>It may be 9,999. Or not.</th", "ink>\n\n", PROSE))
    reply = pipeline.ask(OIL, engineer)
    assert (reply["answer"], reply["warnings"]) == (PROSE, [])
    model.will(says("Hm. ", "Let me see.</think>{}"))
    assert asked().whole() == "{}"


def test_the_agent_sends_back_what_the_server_added_to_a_call(company, model):
    signature = {"google": {"thought_signature": "abc"}}
    call = {"index": 0, "id": "c", "function": {"name": "data_coverage", "arguments": "{}"}, "extra_content": signature}
    thinks = [{"reasoning_content": "First "}, {"reasoning_content": "look."}]
    thinks += [{"reasoning_details": [{"data": part}]} for part in "xy"]
    model.will(says(*thinks, {"tool_calls": [call]}, finish="tool_calls"), says("Done."))
    call_command("agent", "What is there?", stdout=io.StringIO(), stderr=io.StringIO())
    sent = model.requests[1]["messages"][2]
    assert (sent["reasoning_content"], sent["tool_calls"][0]["extra_content"]) == ("First look.", signature)
    assert sent["reasoning_details"] == [{"data": "x"}, {"data": "y"}]


@pytest.mark.parametrize("numbers", [(0, 1), (0, 0), (None, None)])
def test_calls_stay_apart_however_the_server_numbers_them(model, numbers):
    parts = []
    for index, well in zip(numbers, "AB", strict=True):
        parts.append({"index": index, "id": well, "function": {"name": "read", "arguments": '{"well": '}})
        parts.append({"index": index, "function": {"arguments": f'"{well}"}}'}})
    model.will(says(*({"tool_calls": [part]} for part in parts), finish="tool_calls"))
    (reply := asked()).whole()
    assert [(call.id, call.arguments) for call in reply.tool_calls] == [("A", '{"well": "A"}'), ("B", '{"well": "B"}')]


def test_an_error_within_a_stream_is_told_in_the_servers_words(model):
    model.will(status(200, 'data: {"error": {"message": "Out of memory for sk-abc9"}}\n\n', "text/event-stream"))
    with pytest.raises(ModelFailure, match="reported an error: Out of memory for …"):
        asked().whole()


def test_a_prompt_that_the_server_cut_is_a_failure(model):
    def reads_a_part(handler):
        handler.begin(200, "text/event-stream")
        choice = {"index": 0, "delta": {"content": "{}"}, "finish_reason": "stop"}
        handler.chunk([choice], usage={"prompt_tokens": 4096, "completion_tokens": 1, "total_tokens": 4097})

    model.otherwise = reads_a_part
    assert asked([{"role": "user", "content": "word " * 4000}]).whole() == "{}"
    with pytest.raises(ModelFailure, match=r"only 4,096 tokens.*OLLAMA_CONTEXT_LENGTH"):
        asked([{"role": "user", "content": "word " * 12_000}]).whole()


def test_a_server_that_takes_ten_texts_embeds_them_all_in_order(model, settings):
    settings.OPENAI_EMBED_MODEL = "vectors"
    model.otherwise = unless(lambda body: len(body["input"]) > 10, "The batch is too large.", embeds)
    vectors = embeddings.embed(["x" * n for n in range(1, 41)])
    assert list(vectors[:, 0] / vectors[:, 2]) == pytest.approx(range(1, 41))


def test_the_admin_reports_what_works(client, administrator, engineer, model):
    def repeats_the_result(handler):
        says(handler.body["messages"][-1]["content"])(handler)

    model.will(says("ready"), says('```json\n{"ready": true}\n```'), says("No code."))
    model.will(calls("read_gauge"), repeats_the_result)
    page = "/admin/core/sitesettings/model/"
    client.force_login(engineer)
    assert client.post(page).status_code == 403
    client.force_login(administrator)
    assert page in client.get("/admin/core/sitesettings/", follow=True).text
    assert (client.get(page).status_code, model.requests) == (200, [])
    failures = [finding.failure for finding in client.post(page).context["findings"]]
    assert [bool(failure) for failure in failures] == [False, False, True, False]
    assert "OLLAMA_CONTEXT_LENGTH" in failures[2]
