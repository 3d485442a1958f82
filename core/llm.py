"""The client for any OpenAI-compatible language model."""

import json
import logging
import re
import textwrap
import time
from collections import defaultdict
from collections.abc import Generator, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from functools import cache
from typing import TYPE_CHECKING, Any, cast

from django.conf import settings
from django.db import connection

from core import metrics, tracing
from core.logs import log_event, milliseconds_since
from core.thinking import without_thinking

if TYPE_CHECKING:
    from openai import OpenAI

Message = dict[str, Any]

MAX_REPLY_CHARACTERS = 100_000
_TIMEOUTS_A_REPLY = 4  # a reply that trickles in may take this many timeouts in all
_TOO_SLOW = "The model did not answer in time."
MORE_CONTEXT = "Give the model a context of 32,000 tokens; in Ollama, with OLLAMA_CONTEXT_LENGTH."
IN_JSON: dict[str, Any] = {"response_format": {"type": "json_object"}}
_USUAL_CONTEXTS = (2048, 4096, 8192, 16384)
_LONGEST_TOKEN = 6  # characters, on average
_REASONING: dict[str, Any] = {"reasoning_content": "", "reasoning_details": []}  # DeepSeek's and OpenRouter's
_FENCED = re.compile(r"```(?:json)?(.*)```", re.DOTALL)
_KEY = re.compile(r"\b(?:sk-|AIza|gsk_|Bearer )\S+")

# What is sent in its place where a server's refusal names a parameter. None leaves it out.
_OTHERWISE: dict[str, Any] = {"response_format": {"type": "text"}, "reasoning_effort": "none", "stream_options": None}
_learnt: dict[tuple[Any, ...], dict[str, Any]] = defaultdict(dict)  # by server, model and the request's options


class ModelFailure(Exception):
    """Its message is safe to show: where it quotes the server, keys are taken out."""

    def __init__(self, message: str, status: int | None = None) -> None:
        super().__init__(message)
        self.status = status  # of the HTTP reply, if that was the failure


@dataclass
class Usage:
    prompt_tokens: int = 0
    completion_tokens: int = 0

    def include(self, counted: Iterable[dict[str, int]]) -> None:
        """Take in what other tallies have counted."""
        for tokens in counted:
            self.prompt_tokens += tokens.get("prompt_tokens", 0)
            self.completion_tokens += tokens.get("completion_tokens", 0)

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
    extra: dict[str, Any] = field(default_factory=dict)  # such as Gemini's thought signature

    def as_sent(self) -> dict[str, Any]:
        function = {"name": self.name, "arguments": self.arguments or "{}"}
        return {**self.extra, "id": self.id, "type": "function", "function": function}


@dataclass
class Completion:
    """One request to the model. Iterate over `pieces()` for its text; then `text` and `tool_calls` are whole."""

    purpose: str
    messages: Sequence[Message]
    usage: Usage
    options: dict[str, Any] = field(default_factory=dict)
    seconds: float | None = None
    text: str = ""
    tool_calls: list[ToolCall] = field(default_factory=list)
    _open_calls: dict[int | None, ToolCall] = field(default_factory=dict)  # the last one under each number
    _written: str = ""  # with any reasoning that the server left in it
    _reasoning: dict[str, Any] = field(default_factory=dict)

    def pieces(self) -> Generator[str, None, None]:
        shown = ""
        with closing(self._read()) as chunks:
            for _chunk in chunks:
                if not self.text.startswith(shown):
                    raise ModelFailure("The model's reasoning was mixed into its reply.")
                if piece := self.text[len(shown) :]:
                    shown = self.text
                    yield piece

    def whole(self) -> str:
        for _chunk in self._read():
            pass
        return self.text

    def as_message(self) -> Message:
        """To send back with its calls' results. Some servers refuse it without what they added."""
        calls = [call.as_sent() for call in self.tool_calls]
        return {"role": "assistant", "content": self.text, "tool_calls": calls, **self._reasoning}

    def _read(self) -> Generator[None, None, None]:
        seconds = self.seconds or settings.OPENAI_TIMEOUT_SECONDS * _TIMEOUTS_A_REPLY
        deadline, finish_reason, reported = time.monotonic() + seconds, None, None
        with model_call(self.purpose, settings.OPENAI_MODEL) as logged, self._open(seconds) as stream:
            for chunk in stream:
                reported = chunk.usage or reported
                for choice in chunk.choices or ():
                    finish_reason = choice.finish_reason or finish_reason
                    if choice.delta:
                        self._take(choice.delta)
                        yield
                if time.monotonic() > deadline:
                    raise ModelFailure(_TOO_SLOW)
            self.usage.add(self.purpose, reported)
            logged.update(reported.model_dump(include={"prompt_tokens", "completion_tokens"}) if reported else {})
            if finish_reason in (None, "length", "content_filter"):  # a stream that just ends raises nothing
                raise ModelFailure("The model's reply was cut short.")
            self._require_whole_prompt(logged.get("prompt_tokens") or 0)

    def _require_whole_prompt(self, tokens: int) -> None:
        """Ollama drops what does not fit its context, and says nothing."""
        is_full = any(0.98 * context <= tokens <= context for context in _USUAL_CONTEXTS)
        if is_full and tokens * _LONGEST_TOKEN < sum(len(message["content"]) for message in self.messages):
            raise ModelFailure(f"The model's server read only {tokens:,} tokens of the prompt. {MORE_CONTEXT}")

    def _open(self, seconds: float) -> Any:
        import openai

        if not connection.in_atomic_block:
            connection.close()  # hundreds of answers may be waiting on the model, and MySQL allows 151 connections
        learnt = _learnt[settings.OPENAI_BASE_URL, settings.OPENAI_MODEL, *self.options]
        options = {"stream_options": {"include_usage": True}, **self.options, **settings.OPENAI_EXTRA_BODY, **learnt}
        try:
            return client(settings.OPENAI_BASE_URL, settings.OPENAI_API_KEY).chat.completions.create(
                model=settings.OPENAI_MODEL,
                messages=cast(Any, self.messages),
                stream=True,
                extra_body={name: value for name, value in options.items() if value is not None},
                timeout=min(seconds, settings.OPENAI_TIMEOUT_SECONDS),
                extra_headers=tracing.outgoing_headers(),
            )
        except (openai.BadRequestError, openai.UnprocessableEntityError) as error:
            named = [name for name, other in _OTHERWISE.items() if name in str(error) and options.get(name) != other]
            if not named:
                raise
            learnt |= {name: _OTHERWISE[name] for name in named}
            return self._open(seconds)

    def _take(self, delta: Any) -> None:
        for part in delta.tool_calls or ():
            call = self._call_of(part)
            call.extra |= part.model_extra or {}
            if part.function:
                call.name = part.function.name or call.name
                call.arguments += part.function.arguments or ""
        for name, empty in _REASONING.items():
            if (thought := getattr(delta, name, None)) is not None:
                self._reasoning[name] = self._reasoning.get(name, empty) + thought
        self._written += delta.content or ""
        self.text = without_thinking(self._written)
        if len(self._written) + sum(len(call.arguments) for call in self.tool_calls) > MAX_REPLY_CHARACTERS:
            raise ModelFailure("The model's reply was too long.")

    def _call_of(self, part: Any) -> ToolCall:
        """Some servers number no calls, or all of them 0. Then a name under another id starts the next."""
        call = self._open_calls.get(part.index)
        if call is None or (part.function and part.function.name and part.id and part.id != call.id):
            call = self._open_calls[part.index] = ToolCall(id=part.id or f"call_{len(self.tool_calls)}")
            self.tool_calls.append(call)
        return call


def unfenced(text: str) -> str:
    """JSON that a model put in a Markdown code block, without the block."""
    fenced = _FENCED.search(text)
    return fenced[1] if fenced and not text.lstrip().startswith("{") else text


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
            message = f"The model's server answered HTTP {error.status_code}{_reason(error.body)}"
            raise ModelFailure(message, error.status_code) from None
        except openai.APIConnectionError:
            raise ModelFailure("The connection to the model's server failed.") from None
        except openai.APIError as error:  # sent within a stream, after its HTTP 200
            raise ModelFailure(f"The model's server reported an error{_reason(error.body)}") from None
        except (openai.OpenAIError, json.JSONDecodeError, AttributeError, TypeError):  # the library checks no shapes
            raise ModelFailure("The model's server sent a reply that could not be read.") from None
    except ModelFailure as failure:
        logged["reason"] = str(failure)
        raise
    finally:
        level = logging.WARNING if "reason" in logged else logging.INFO
        log_event("model.call", level, purpose=purpose, model=model, duration_ms=milliseconds_since(started), **logged)


def _reason(body: Any) -> str:
    """The server's own words. A proxy's web page has none."""
    while isinstance(body, dict | list) and body:
        body = body[0] if isinstance(body, list) else body.get("message") or body.get("error") or body.get("detail")
    if not isinstance(body, str) or not body.strip() or body.lstrip().startswith("<"):
        return "."
    for key in filter(None, (settings.OPENAI_API_KEY, settings.OPENAI_EMBED_API_KEY)):
        body = body.replace(key, "…")
    return f": {textwrap.shorten(_KEY.sub('…', body), 300, placeholder='…')}"
