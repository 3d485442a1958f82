"""Ships logs to Grafana Loki in batches, from a thread of its own. A full queue or a failed push drops lines."""

import json
import logging
import os
import threading
from collections import defaultdict, deque
from typing import TYPE_CHECKING, Any

from core.logs import JsonFormatter

if TYPE_CHECKING:
    import httpx2

logger = logging.getLogger(__name__)

PUSH_PATH = "/loki/api/v1/push"
MAX_WAITING = 10_000
BATCH_LINES = 1000
PUSH_EVERY_SECONDS = 1.0
PUSH_TIMEOUT_SECONDS = 3.0
# Whatever can quote a question, a row or a document.
TEXT_FIELDS = ("question", "text", "message", "error", "detail", "exception")


class WithoutText(JsonFormatter):
    def entry(self, record: logging.LogRecord) -> dict[str, Any]:
        entry = {name: value for name, value in super().entry(record).items() if name not in TEXT_FIELDS}
        if "logger" in entry:
            entry["at"] = f"{record.module}:{record.lineno}"
        if record.exc_info and record.exc_info[0]:
            entry["exception"] = record.exc_info[0].__name__
        return entry


class LokiHandler(logging.Handler):
    def __init__(
        self, url: str, app: str, username: str = "", token: str = "", send_text: bool = False, tenant: str = ""
    ) -> None:
        super().__init__()
        self.setFormatter(JsonFormatter() if send_text else WithoutText())
        self._url = url.rstrip("/").removesuffix(PUSH_PATH) + PUSH_PATH
        self._app = app
        self._auth = (username, token) if token else None
        self._headers = {"Content-Type": "application/json"} | ({"X-Scope-OrgID": tenant} if tenant else {})
        self._last_failure = ""
        self._waiting: deque[tuple[str, str, str]] = deque()
        self._closing = threading.Event()
        self._sender: threading.Thread | None = None
        self._sender_pid = 0

    def emit(self, record: logging.LogRecord) -> None:
        if threading.current_thread() is self._sender:  # a push must not log its way into another
            return
        if self._sender_pid != os.getpid():  # the first line, or the first since a worker was forked
            self._sender_pid = os.getpid()
            self._waiting.clear()
            self._sender = threading.Thread(target=self._keep_pushing, name="loki", daemon=True)
            self._sender.start()
        if len(self._waiting) >= MAX_WAITING:
            _count_dropped(1)
        else:
            self._waiting.append((record.levelname.lower(), str(int(record.created * 1e9)), self.format(record)))

    def close(self) -> None:
        self._closing.set()
        if self._sender:
            self._sender.join(PUSH_TIMEOUT_SECONDS)
        super().close()

    def _keep_pushing(self) -> None:
        import httpx2

        with httpx2.Client(auth=self._auth, timeout=PUSH_TIMEOUT_SECONDS) as client:
            while self._waiting or not self._closing.is_set():
                if len(self._waiting) < BATCH_LINES:
                    self._closing.wait(PUSH_EVERY_SECONDS)
                if batch := [self._waiting.popleft() for _ in range(min(BATCH_LINES, len(self._waiting)))]:
                    self._push(client, batch)

    def _push(self, client: "httpx2.Client", batch: list[tuple[str, str, str]]) -> None:
        """The other logs say why it failed, once until the reason changes or a push succeeds."""
        import httpx2

        try:
            response = client.post(self._url, content=self._body(batch), headers=self._headers)
            failure, told = "" if response.is_success else f"status {response.status_code}", response.text
        except (httpx2.HTTPError, httpx2.InvalidURL) as error:
            failure, told = type(error).__name__, ""  # its text may quote an address with a password
        if failure:
            _count_dropped(len(batch))
        if failure and failure != self._last_failure:
            logger.error("Loki did not take the logs, which are being dropped: %s %s", failure, told.strip()[:300])
        self._last_failure = failure

    def _body(self, batch: list[tuple[str, str, str]]) -> str:
        by_level = defaultdict(list)
        for level, *timed_line in batch:
            by_level[level].append(timed_line)
        streams = [{"stream": {"app": self._app, "level": level}, "values": lines} for level, lines in by_level.items()]
        return json.dumps({"streams": streams})


def _count_dropped(lines: int) -> None:
    from core.metrics import LOGS_DROPPED  # needs the models, which load after logging is set up

    LOGS_DROPPED.inc(lines)
