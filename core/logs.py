"""Logs as JSON lines, each with its trace id. Logging is set up before the apps load, so this imports no models."""

import json
import logging
import time
from datetime import UTC, datetime
from typing import Any

from core import tracing

_events = logging.getLogger("sumur")


def log_event(event: str, level: int = logging.INFO, **fields: Any) -> None:
    _events.log(level, event, extra={"fields": fields})


def milliseconds_since(started: float) -> float:
    """Of a reading of `time.perf_counter`."""
    return round((time.perf_counter() - started) * 1000, 1)


class JsonFormatter(logging.Formatter):
    def entry(self, record: logging.LogRecord) -> dict[str, Any]:
        fields = getattr(record, "fields", None)
        trace_id = tracing.trace_id()
        entry = {
            "@t": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "event": "log" if fields is None else record.msg,
            "trace_id": trace_id,
            "request_id": trace_id,
            **({"logger": record.name, "message": record.getMessage()} if fields is None else fields),
            "exception": self.formatException(record.exc_info) if record.exc_info else None,
        }
        return {name: value for name, value in entry.items() if value not in (None, "", [])}

    def format(self, record: logging.LogRecord) -> str:
        return json.dumps(self.entry(record), default=str)
