"""Where a feed reads from. A stored address has a mask in place of each secret, and the secrets are encrypted."""

import json
import re
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Self
from urllib.parse import parse_qsl, quote, quote_plus, unquote, urlencode, urlsplit

from django.conf import settings
from django.utils.translation import gettext as _

from core.encryption import decrypt, encrypt
from core.refusals import Refusal
from importing.feeds.models import Feed

MASK = "***"
LOCAL = "file"
# Drivers take secrets under many names, so a parameter is one unless it is listed here.
PLAIN_PARAMETERS = frozenset(
    {"charset", "driver", "encrypt", "endpoint_url", "key_file", "region", "service_name", "sslmode"}
)
# People do not escape their passwords, so one runs to the last @. `urlsplit` would end it at a / or a #.
_URL = re.compile(
    r"(?P<scheme>[a-z][\w+.-]*)://(?:(?P<user>[^:/?]*)(?::(?P<password>.*))?@)?"
    r"(?P<server>[^/?]*)(?P<path>[^?]*)(?:\?(?P<query>.*))?",
    re.IGNORECASE,
)
_STRAY_SECRET = re.compile(r"^[^/\\]{2,}:.*@|\b(pwd|password)\s*=", re.IGNORECASE)  # as in a connection string
_UNCLEAR_PASSWORD = re.compile(r"^\d+[/?]|@.*[/?]")  # it may be a port or a host, before a path with an @ in it


@dataclass(frozen=True, repr=False)
class Address:
    scheme: str
    path: str
    host: str = ""
    port: int | None = None
    user: str = ""
    password: str = ""
    parameters: dict[str, str] = field(default_factory=dict)

    @classmethod
    def parse(cls, text: str) -> Self:
        """No refusal quotes the text, which may hold a secret."""
        text = text.strip()
        unclear = Refusal(_("The address cannot be read. Write it as scheme://user:password@host:port/path."))
        if "://" not in text and not _STRAY_SECRET.search(text):
            return cls(LOCAL, text)
        if not (url := _URL.fullmatch(text)) or _STRAY_SECRET.search(f"/{url['server']}{url['path']}"):
            raise unclear
        if _UNCLEAR_PASSWORD.search(url["password"] or ""):
            raise Refusal(_("It is unclear where the password ends. In it and after it, write @ as %40 and / as %2F."))
        try:
            server = urlsplit(f"//{url['server']}")
            host, port = server.hostname or "", server.port
        except ValueError:
            raise unclear from None
        user, password = unquote(url["user"] or ""), unquote(url["password"] or "")
        parameters = dict(parse_qsl(url["query"] or ""))
        return cls(url["scheme"].lower(), unquote(url["path"]), host, port, user, password, parameters)

    @classmethod
    def of(cls, feed: Feed) -> Self:
        return cls.parse(feed.address).with_secrets(json.loads(decrypt(feed.secrets) or "{}"))

    def __str__(self) -> str:
        masked = self.with_secrets(dict.fromkeys(self.secrets, MASK))
        if self.scheme == LOCAL:
            return self.path
        login = quote(self.user, safe=";\\") + (f":{MASK}" if self.password else "")
        path, query = quote(self.path, safe="/: $\\"), urlencode(masked.parameters, safe="*/:")
        return f"{self.scheme}://{login}{'@' * bool(login)}{self.server}{path}{'?' * bool(query)}{query}"

    @property
    def server(self) -> str:
        return (f"[{self.host}]" if ":" in self.host else self.host) + (f":{self.port}" if self.port else "")

    @property
    def folder(self) -> str:
        """With no login, and a slash at its end."""
        return (self.path if self.scheme == LOCAL else f"{self.scheme}://{self.server}{self.path}").rstrip("/") + "/"

    @property
    def key_files(self) -> list[str]:
        """On this host: an SFTP key, or OPC UA's certificates and key, which may have its password after ::."""
        of_opcua = [part.partition("::")[0] for part in self.parameters.get("security", "").split(",")[2:]]
        return of_opcua if self.scheme == "opc.tcp" else [*filter(None, [self.parameters.get("key_file")])]

    @property
    def secrets(self) -> dict[str, str]:
        """By parameter, and the password under no name."""
        found = {n: v for n, v in self.parameters.items() if n.lower() not in PLAIN_PARAMETERS or "@" in v}
        return found | ({"": self.password} if self.password else {})

    @property
    def encrypted_secrets(self) -> str:
        return encrypt(json.dumps(self.secrets)) if self.secrets else ""

    def with_secrets(self, secrets: dict[str, str]) -> Self:
        parameters = {name: secrets.get(name, value) for name, value in self.parameters.items()}
        return replace(self, password=secrets.get("", self.password), parameters=parameters)

    def is_same_account(self, other: "Address") -> bool:
        """Whether one's secrets may be sent to the other."""
        one, two = ((a.scheme, a.server, a.user, a.parameters.get("endpoint_url")) for a in (self, other))
        return one == two

    def scrub(self, text: str) -> str:
        """Drivers quote what they were given."""
        spellings = {spell(s) for s in self.secrets.values() for spell in (str, quote, quote_plus, _as_in_repr)}
        for secret in sorted(spellings, key=len, reverse=True):
            text = text.replace(secret, MASK)
        return text


def _as_in_repr(text: str) -> str:
    return repr(text)[1:-1]


def local_path(path: str, feed: Feed) -> Path:
    """The path with its links followed, if the feed may read there."""
    real = Path(path).resolve()
    if feed.is_confined and not any(real.is_relative_to(Path(root).resolve()) for root in settings.FEED_ROOTS):
        message = _("%(path)s lies outside the folders that feeds may read: %(roots)s. FEED_ROOTS sets them.")
        raise Refusal(message % {"path": path, "roots": ", ".join(map(str, settings.FEED_ROOTS))})
    return real
