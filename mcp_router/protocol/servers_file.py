"""The outside servers that MCP_SERVERS_FILE lists, in the usual `mcpServers` form."""

import os
import re
from pathlib import Path
from typing import Any, Self
from urllib.parse import parse_qsl, urlsplit

from django.conf import settings
from pydantic import BaseModel, Field, model_validator

from core.api.parsing import read_json
from core.refusals import Refusal
from core.validation import validated

_VARIABLE = re.compile(r"\$\{(\w+)\}")
_SECRET_NAME = re.compile(r"key|token|secret|pass|auth|credential|cookie|dsn|\bpat\b", re.IGNORECASE)
_SHORTEST_SECRET = 6  # hiding anything shorter would garble ordinary text


class ServerEntry(BaseModel):
    """Other clients' keys, such as `autoApprove`, are ignored, so that one file can serve them all."""

    type: str = ""
    command: str = ""
    args: list[str] = []
    env: dict[str, str] = Field({}, repr=False)
    cwd: str | None = None
    url: str = Field("", repr=False)
    headers: dict[str, str] = Field({}, repr=False)
    disabled: bool = False

    @model_validator(mode="after")
    def _has_one_transport(self) -> Self:
        if bool(self.command) == bool(self.url):
            raise ValueError("give either a command or a url")
        if self.type == "sse" and not self.disabled:
            raise ValueError("the older SSE transport is not supported; use Streamable HTTP")
        return self

    def without_secrets(self, text: str) -> str:
        """A server can echo its credentials in a description, a result or an error."""
        address = urlsplit(self.url)
        flags = [*zip(self.args, self.args[1:], strict=False), *(arg.partition("=")[::2] for arg in self.args)]
        named = [*self.env.items(), *self.headers.items(), *(flag for flag in flags if flag[0].startswith("-"))]
        values = [value for name, value in named if _SECRET_NAME.search(name.replace("_", " "))]
        values += [self.url, address.password or "", *(value for _, value in parse_qsl(address.query))]
        for secret in sorted({*values, *(value.rpartition(" ")[2] for value in values)}, key=len, reverse=True):
            if len(secret) >= _SHORTEST_SECRET:
                text = text.replace(secret, "[hidden]")
        return text


class ServersFile(BaseModel):
    servers: dict[str, ServerEntry] = Field(alias="mcpServers")


def listed_servers() -> dict[str, ServerEntry]:
    if not settings.MCP_SERVERS_FILE:
        return {}
    path = Path(settings.MCP_SERVERS_FILE).expanduser()
    try:
        listed = validated(ServersFile, _expanded(read_json(path.read_text(encoding="utf-8-sig"), "its text")))
    except Refusal as refusal:
        raise Refusal(f"{path}: {refusal}") from None
    return {name: entry for name, entry in listed.servers.items() if not entry.disabled}


def _expanded(value: Any) -> Any:
    """Fill in each ${NAME} from the environment, so that the file need hold no secret."""
    if isinstance(value, dict):
        return value if value.get("disabled") is True else {key: _expanded(part) for key, part in value.items()}
    if isinstance(value, list):
        return list(map(_expanded, value))
    if not isinstance(value, str):
        return value
    if missing := [name for name in _VARIABLE.findall(value) if name not in os.environ]:
        raise Refusal(f"the environment has no {missing[0]}")
    return _VARIABLE.sub(lambda variable: os.environ[variable[1]], value)
