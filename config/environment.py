"""Turn the environment's spellings into the values that settings.py needs."""

import os
import re
import secrets
import ssl
import zoneinfo
from collections.abc import Callable
from configparser import ConfigParser
from importlib.util import find_spec
from pathlib import Path
from typing import Any
from urllib.parse import parse_qsl, urlencode, urlsplit

import environ
from django.core.exceptions import ImproperlyConfigured

GO_DSN = re.compile(
    r"(?P<user>[^:@]+)(?::(?P<password>.*))?@tcp\((?P<host>[^):]+)(?::(?P<port>\d+))?\)/(?P<name>[^?]+)"
)

# Whoever has to write while a large import is stored, as each question does on SQLite, outwaits it.
LOCK_WAIT_SECONDS = 900

PARSERS: dict[Any, Callable[[str], Any]] = {
    bool: lambda text: ConfigParser.BOOLEAN_STATES[text.lower()],
    list: lambda text: text.replace(",", " ").split(),
}
KINDS = {bool: "true or false", int: "a whole number", float: "a number"}


class Environment(environ.Env):
    """A blank variable counts as unset, a malformed one is refused by name, and NAME_FILE may hold NAME's value."""

    def get_value(self, var: str, cast: Any = None, default: Any = environ.Env.NOTSET, *_: Any, **__: Any) -> Any:
        text = os.environ.get(var)
        if text is None and (path := os.environ.get(f"{var}_FILE")):
            text = Path(path).read_text()
        if not (text := (text or "").strip()):
            return default
        try:
            return PARSERS.get(cast, cast or str)(text)
        except (KeyError, ValueError):
            raise ImproperlyConfigured(f"{var} must be {KINDS.get(cast, 'JSON')}.") from None


def time_zone(name: str) -> str:
    try:
        zoneinfo.ZoneInfo(name)
    except (LookupError, ValueError, OSError):
        raise ImproperlyConfigured(f"TIME_ZONE is {name!r}. Give a name such as Asia/Jakarta or UTC.") from None
    return name


def stored_secret(path: Path) -> str:
    """Return the secret in this file, making it first if no process has."""
    if not path.exists():
        draft = path.with_name(f"{path.name}.{os.getpid()}")
        draft.touch(mode=0o600)
        draft.write_text(secrets.token_urlsafe(50))
        try:
            path.hardlink_to(draft)  # unlike a rename, this loses to a process that got there first
        except FileExistsError:
            pass
        finally:
            draft.unlink()
    return path.read_text().strip()


def redis_url(url: str) -> str:
    """Every client reads these options from the address. Without them Celery's would accept any certificate."""
    parts = urlsplit(url)
    if parts.scheme != "rediss":
        return url
    options = {"ssl_cert_reqs": "required", "ssl_check_hostname": "true"} | dict(parse_qsl(parts.query))
    return parts._replace(query=urlencode(options)).geturl()


def database(env: environ.Env, home: Path) -> dict[str, Any]:
    config: dict[str, Any]
    options: dict[str, Any]
    if url := env.str("DATABASE_URL", ""):
        if not url.startswith(("mysql://", "sqlite://")):
            raise ImproperlyConfigured("DATABASE_URL must read mysql://user:password@host:3306/database.")
        config = env.db_url_config(url)
    elif dsn := env.str("DB_DSN", ""):
        if not (parts := GO_DSN.match(dsn)):
            raise ImproperlyConfigured("DB_DSN must read user:password@tcp(host:3306)/database.")
        config = {"ENGINE": "mysql"} | {k.upper(): v or "" for k, v in parts.groupdict().items()}
        config["OPTIONS"] = {k: v for k, v in parse_qsl(dsn[parts.end() + 1 :]) if k in ("tls", "ssl-ca")}
    else:
        config = {"ENGINE": "django.db.backends.sqlite3", "NAME": home / "sumur.sqlite3"}

    if config["ENGINE"].endswith("sqlite3"):
        # Without these, concurrent writers fail with "database is locked".
        options = {
            "transaction_mode": "IMMEDIATE",
            "timeout": LOCK_WAIT_SECONDS,
            "init_command": "PRAGMA journal_mode=WAL;PRAGMA synchronous=NORMAL",
        }
    else:
        if not find_spec("MySQLdb"):
            raise ImproperlyConfigured("MySQL needs the mysqlclient package. Install Sumur's `mysql` extra.")
        config["ENGINE"] = "core.mysql"
        session = f"SET sql_mode='STRICT_TRANS_TABLES', innodb_lock_wait_timeout={LOCK_WAIT_SECONDS}"
        options = {"connect_timeout": 5, "charset": "utf8mb4", "init_command": session}
        options |= _mysql_tls(config.get("OPTIONS", {}))
    return config | {"OPTIONS": options | config.get("OPTIONS", {})}


def _mysql_tls(given: dict[str, Any]) -> dict[str, Any]:
    """Take the ways of asking for TLS out of an address's options. Each makes the server prove its name."""
    authority = given.pop("ssl-ca", None)
    switches = {str(given.pop(name, "false")).lower() for name in ("tls", "ssl")}
    if not switches <= ConfigParser.BOOLEAN_STATES.keys():
        raise ImproperlyConfigured("In DATABASE_URL or DB_DSN, give tls=true, or ssl-ca=/path/ca.pem for a private CA.")
    if not authority and not any(map(PARSERS[bool], switches)):
        return {}
    system = ssl.get_default_verify_paths()
    return {"ssl": {"ca": authority or system.cafile or system.openssl_cafile}, "ssl_mode": "VERIFY_IDENTITY"}
