"""Trying each thing that Sumur asks of the model's server, with made-up text and none of the site's data."""

import json
import secrets
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from django.utils.translation import gettext as _

from core import embeddings, llm
from core.llm import Completion, Message, ModelFailure, Usage

PLANNING_WORDS = 20_000  # about as many tokens as a question's plan may take
_GAUGE = {"name": "read_gauge", "description": "Read the gauge.", "parameters": {"type": "object", "properties": {}}}


@dataclass(frozen=True)
class Finding:
    what: str
    failure: str
    seconds: float


def findings() -> Iterator[Finding]:
    if llm.is_configured():
        yield (first := _try(_("Replies, to write answers"), _replies))
        if not first.failure:
            yield _try(_("Replies in JSON, to plan"), _replies_in_json)
            yield _try(_("Reads a prompt as long as a plan's"), _reads_a_long_prompt)
            yield _try(_("Calls a tool and uses its result, for the agent"), _calls_a_tool)
    if embeddings.is_configured():
        yield _try(_("Embeds a batch of texts"), lambda: embeddings.embed([f"text {n}" for n in range(40)]))


def _try(what: str, attempt: Callable[[], object]) -> Finding:
    started, failure = time.monotonic(), ""
    try:
        attempt()
    except ModelFailure as error:
        failure = str(error)
    return Finding(what, failure, time.monotonic() - started)


def _asked(messages: list[Message], **options: Any) -> Completion:
    reply = Completion("test", messages, Usage(), options)
    reply.whole()
    return reply


def _user(text: str) -> list[Message]:
    return [{"role": "user", "content": text}]


def _replies() -> None:
    if not _asked(_user("Reply with the word: ready")).text.strip():
        raise ModelFailure(_("The reply was empty."))


def _replies_in_json() -> None:
    reply = _asked(_user('Reply with this JSON object and nothing else: {"ready": true}'), **llm.IN_JSON)
    with suppress(ValueError):
        if json.loads(llm.unfenced(reply.text)) == {"ready": True}:
            return
    raise ModelFailure(_("The reply was not the JSON that was asked for."))


def _reads_a_long_prompt() -> None:
    code = secrets.token_hex(3)
    text = f"The code is {code}.\n{'The pump ran all day. ' * (PLANNING_WORDS // 6)}\nReply with the code."
    if code not in _asked(_user(text)).text:
        raise ModelFailure(f"{_('It did not find what the prompt began with.')} {llm.MORE_CONTEXT}")


def _calls_a_tool() -> None:
    messages, tools = _user("Read the gauge, and tell me its value."), [{"type": "function", "function": _GAUGE}]
    reply, value = _asked(messages, tools=tools), str(100 + secrets.randbelow(900))
    if not reply.tool_calls:
        raise ModelFailure(_("It called no tool."))
    results = [{"role": "tool", "tool_call_id": call.id, "content": value} for call in reply.tool_calls]
    if value not in _asked([*messages, reply.as_message(), *results], tools=tools).text:
        raise ModelFailure(_("It did not use the tool's result."))
