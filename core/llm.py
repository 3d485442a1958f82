"""The client for any OpenAI-compatible language model."""

import json
import logging
import time
from collections.abc import Generator, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cache
from typing import TYPE_CHECKING, Any

from django.conf import settings
from django.db import connection

from core import metrics, tracing
from core.logs import log_event, milliseconds_since

if TYPE_CHECKING:
    from openai import OpenAI

Message = dict[str, Any]

MAX_REPLY_CHARACTERS = 100_000
_TIMEOUTS_A_REPLY = 4  # a reply that trickles in may take this many timeouts in all
_TOO_SLOW = "The model did not answer in time."


class ModelFailure(Exception):
    """Its message is safe to show: it never quotes the server, whose errors can echo a key."""


@dataclass
class Usage:
    prompt_tokens: int = 0
    completion_tokens: int = 0

    def add(self, purpose: str, reported: Any) -> None:
        for kind in ("prompt", "completion"):
            tokens = getattr(reported, f"{kind}_tokens", None) or 0
            setattr(self, f"{kind}_tokens", getattr(self, f"{kind}_tokens") + tokens)
            metrics.MODEL_TOKENS.labels(purpose, kind).inc(tokens)


@dataclass
class ToolCall:
    id: str = ""
    name: str = ""
    arguments: str = ""  # JSON, if the model kept to the rules


@dataclass
class Completion:
    """One request to the model. Iterate over `pieces()` for its text; then `text` and `tool_calls` are whole."""

    purpose: str
    messages: Sequence[Message]
    usage: Usage
    options: dict[str, Any] = field(default_factory=dict)
    seconds: float | None = None
    text: str = ""
    tool_calls: dict[int, ToolCall] = field(default_factory=dict)

    def pieces(self) -> Generator[str, None, None]:
        seconds = self.seconds or settings.OPENAI_TIMEOUT_SECONDS * _TIMEOUTS_A_REPLY
        deadline, finish_reason, reported = time.monotonic() + seconds, None, None
        with model_call(self.purpose, settings.OPENAI_MODEL) as logged, self._open(seconds) as stream:
            for chunk in stream:
                reported = chunk.usage or reported
                for choice in chunk.choices or ():
                    finish_reason = choice.finish_reason or finish_reason
                    if piece := choice.delta and self._take(choice.delta):
                        yield piece
                if time.monotonic() > deadline:
                    raise ModelFailure(_TOO_SLOW)
            self.usage.add(self.purpose, reported)
            logged.update(reported.model_dump(include={"prompt_tokens", "completion_tokens"}) if reported else {})
            if finish_reason in (None, "length", "content_filter"):  # a stream that just ends raises nothing
                raise ModelFailure("The model's reply was cut short.")

    def whole(self) -> str:
        return "".join(self.pieces())

    def _open(self, seconds: float) -> Any:
        if not connection.in_atomic_block:
            connection.close()  # hundreds of answers may be waiting on the model, and MySQL allows 151 connections
        request: dict[str, Any] = {"model": settings.OPENAI_MODEL, "messages": self.messages, **self.options}
        return client(settings.OPENAI_BASE_URL, settings.OPENAI_API_KEY).chat.completions.create(
            **request,
            stream=True,
            stream_options={"include_usage": True},
            timeout=min(seconds, settings.OPENAI_TIMEOUT_SECONDS),
            extra_headers=tracing.outgoing_headers(),
        )

    def _take(self, delta: Any) -> str:
        for part in delta.tool_calls or ():
            # Some servers number no calls, and start each with its id.
            index = part.index if part.index is not None else len(self.tool_calls) - (not part.id)
            call = self.tool_calls.setdefault(index, ToolCall(id=part.id or f"call_{index}"))
            if part.function:
                call.name = part.function.name or call.name
                call.arguments += part.function.arguments or ""
        self.text += delta.content or ""
        if len(self.text) + sum(len(call.arguments) for call in self.tool_calls.values()) > MAX_REPLY_CHARACTERS:
            raise ModelFailure("The model's reply was too long.")
        return str(delta.content or "")


def is_configured() -> bool:
    return bool(settings.OPENAI_API_KEY or settings.OPENAI_BASE_URL)


@cache
def client(base_url: str, api_key: str) -> "OpenAI":
    from openai import OpenAI

    # A local server needs no key, but the library does. It retries nothing: the keyless answer is quicker.
    return OpenAI(base_url=base_url or "https://api.openai.com/v1", api_key=api_key or "unused", max_retries=0)


@contextmanager
def model_call(purpose: str, model: str) -> Iterator[dict[str, Any]]:
    """Log a call to a model server, with the fields put in the yielded dict. Each failure becomes a ModelFailure."""
    import openai

    started = time.perf_counter()
    logged: dict[str, Any] = {}
    try:
        try:
            yield logged
        except openai.APITimeoutError:
            raise ModelFailure(_TOO_SLOW) from None
        except openai.APIStatusError as error:
            raise ModelFailure(f"The model's server answered HTTP {error.status_code}.") from None
        except openai.APIConnectionError:
            raise ModelFailure("The connection to the model's server failed.") from None
        except (openai.OpenAIError, json.JSONDecodeError, AttributeError, TypeError):  # the library checks no shapes
            raise ModelFailure("The model's server sent a reply that could not be read.") from None
    except ModelFailure as failure:
        logged["reason"] = str(failure)
        raise
    finally:
        level = logging.WARNING if "reason" in logged else logging.INFO
        log_event("model.call", level, purpose=purpose, model=model, duration_ms=milliseconds_since(started), **logged)
