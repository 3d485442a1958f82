"""JSON lines to standard error, to rotated files in the data folder and, where it is set, to Loki."""

import sys
from pathlib import Path
from typing import Any

import environ


def logging_config(env: environ.Env, home: Path) -> dict[str, Any]:
    (home / "logs").mkdir(exist_ok=True)
    handlers: dict[str, dict[str, Any]] = {
        "stderr": {
            "class": "logging.StreamHandler",
            "formatter": "json",
            "level": "ERROR" if sys.stderr.isatty() else "NOTSET",  # a person at a terminal wants the result
        },
        "file": {
            "class": "concurrent_log_handler.ConcurrentRotatingFileHandler",
            "formatter": "json",
            "filename": str(home / "logs" / "sumur.log"),
            "maxBytes": 10_000_000,
            "backupCount": 5,
        },
    }
    if url := env.str("GRAFANA_LOKI_URL", ""):
        handlers["loki"] = {
            "class": "core.loki.LokiHandler",
            "url": url,
            "app": env.str("MCP_APP_LABEL", "") or "sumur",
            "username": env.str("GRAFANA_LOKI_USERNAME", ""),
            "token": env.str("GRAFANA_LOKI_API_TOKEN", ""),
            "tenant": env.str("GRAFANA_LOKI_TENANT", ""),
            "send_text": env.bool("GRAFANA_LOKI_SEND_TEXT", False),
        }
    return {
        "version": 1,
        "disable_existing_loggers": False,
        "formatters": {"json": {"()": "core.logs.JsonFormatter"}},
        "handlers": handlers,
        "root": {"handlers": list(handlers), "level": "WARNING"},
        "loggers": {
            "sumur": {"level": (env.str("LOG_LEVEL", "") or "INFO").upper()},
            "django": {"handlers": [], "level": "WARNING"},
            "django.request": {"level": "ERROR"},  # each refusal is already an http.request event
            # The MCP client's logs quote addresses and messages, which can hold an outside server's credentials.
            "mcp.client": {"level": "CRITICAL"},
            "client": {"level": "CRITICAL"},
            # So can those of feeds' drivers. A feed logs its own failures, without its secrets.
            **{name: {"level": "CRITICAL"} for name in ("asyncua", "paramiko", "smbprotocol", "smbclient", "s3fs")},
        },
    }
