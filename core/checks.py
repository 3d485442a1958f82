"""System checks: each names a misconfiguration and its remedy.

Every command runs those tagged `sumur`. The others concern a running site, so only `serve` and `check` run them.
"""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from django.conf import settings
from django.core.checks import CheckMessage, Error, Tags, Warning, register
from django.db import connection

RANGES = {
    "OPENAI_EMBED_BATCH": (1, 2048),
    "PLAN_MAX_ROUTES": (1, 100),
    "ROUTE_TIMEOUT_SECONDS": (0.01, 3600),
    "JOB_LEASE_SECONDS": (1, 3600),
    "JOB_CONCURRENCY": (1, 64),
    "REPORT_MAIL_HOUR": (0, 23),
}
ADDRESSES = {
    "SITE_URL": ("http", "https"),
    "OIDC_ISSUER": ("https", "http"),
    "REDIS_URL": ("redis", "rediss"),
    "OPENAI_BASE_URL": ("http", "https"),
    "OPENAI_EMBED_BASE_URL": ("http", "https"),
}


@register("sumur")
def check_values(**_: Any) -> list[CheckMessage]:
    return [*_bad_values(), *_bad_sign_on()]


def _bad_values() -> Iterator[CheckMessage]:
    if settings.PLANNER not in {"auto", "llm"}:
        yield Error(f"PLANNER is {settings.PLANNER!r}.", hint="Set it to auto or llm.", id="sumur.E001")
    if not isinstance(settings.OPENAI_EXTRA_BODY, dict):
        yield Error("OPENAI_EXTRA_BODY is no JSON object.", hint='Write it as {"top_p": 1}.', id="sumur.E008")
    for name, (low, high) in RANGES.items():
        if not low <= (value := getattr(settings, name)) <= high:
            yield Error(f"{name} is {value}.", hint=f"Give a number from {low} to {high}.", id="sumur.E002")
    for name, schemes in ADDRESSES.items():
        if (address := getattr(settings, name)) and urlsplit(address).scheme not in schemes:
            hint = f"Start it with {schemes[0]}:// or {schemes[1]}://."
            yield Error(f"{name} is not an address.", hint=hint, id="sumur.E003")  # its value may hold a password
    if urlsplit(settings.SITE_URL).path and "://" in settings.SITE_URL:
        yield Error("SITE_URL has a path.", hint="Give Sumur a host name of its own.", id="sumur.E004")


def _bad_sign_on() -> Iterator[CheckMessage]:
    if bool(settings.OIDC_ISSUER) != bool(settings.OIDC_CLIENT_ID):
        yield Error("Only one of OIDC_ISSUER and OIDC_CLIENT_ID is set.", hint="Set both, or none.", id="sumur.E020")
    issuer = urlsplit(settings.OIDC_ISSUER)
    if issuer.scheme == "http" and issuer.hostname not in ("localhost", "127.0.0.1", "::1"):
        hint = "Only TLS proves that a token came from the provider. Start it with https://."
        yield Error("OIDC_ISSUER is not encrypted.", hint=hint, id="sumur.E021")


@register("sumur_serving")
def check_serving(**_: Any) -> list[CheckMessage]:
    return list(_serving_faults())


def _serving_faults() -> Iterator[CheckMessage]:
    if (folder := os.environ.get("PROMETHEUS_MULTIPROC_DIR")) and not Path(folder).is_dir():
        hint = "Unset it: `serve --workers` makes its own."
        yield Error(f"PROMETHEUS_MULTIPROC_DIR is {folder}, which is no folder.", hint=hint, id="sumur.E005")
    if settings.MCP_SERVERS_FILE and not Path(settings.MCP_SERVERS_FILE).is_file():
        message = f"MCP_SERVERS_FILE is {settings.MCP_SERVERS_FILE}, which is no file."
        yield Error(message, hint="Give its full path, or unset it.", id="sumur.E006")
    if settings.PLANNER == "llm" and not (settings.OPENAI_API_KEY or settings.OPENAI_BASE_URL):
        hint = "Set OPENAI_API_KEY or OPENAI_BASE_URL. Until then the parser plans every question."
        yield Warning("PLANNER is llm, but no language model is set.", hint=hint, id="sumur.W001")
    if not settings.REDIS_URL:
        return
    if connection.vendor == "sqlite":
        hint = "All processes must run on this host. For more hosts, set DATABASE_URL to MySQL or MariaDB."
        yield Warning("REDIS_URL is set, but the database is SQLite.", hint=hint, id="sumur.W002")
        return
    if (settings.SUMUR_HOME / "secret_key").exists() and not _is_set("SECRET_KEY"):
        hint = f"Set SECRET_KEY on every host to the text of {settings.SUMUR_HOME / 'secret_key'}."
        yield Warning("Another host would reject the sign-ins of this one.", hint=hint, id="sumur.W003")
    if settings.SITE_ENV_FILE.exists():
        hint = f"Set TIME_ZONE={settings.TIME_ZONE} on every host, and delete {settings.SITE_ENV_FILE}."
        yield Warning("Only this host knows the site's time zone.", hint=hint, id="sumur.W004")


def _is_set(name: str) -> bool:
    return bool(os.environ.get(name) or os.environ.get(f"{name}_FILE"))


@register(Tags.database)
def check_character_set(databases: Sequence[str] | None = None, **_: Any) -> list[CheckMessage]:
    """Tables take the database's character set, and any but utf8mb4 refuses some names and documents."""
    if not databases or connection.vendor != "mysql":
        return []
    with connection.cursor() as cursor:
        cursor.execute("SELECT DATABASE(), @@character_set_database")
        name, charset = cursor.fetchone()
    if charset == "utf8mb4":
        return []
    hint = f"Before the first migration, run: ALTER DATABASE `{name}` CHARACTER SET utf8mb4;"
    return [Error(f"The database's character set is {charset}.", hint=hint, id="sumur.E007")]
