"""A small field, the people who use it, and a model's server that can be made to wait."""

import json
import re
import threading
import time
from datetime import UTC, date, datetime

from core import groups
from domains.models import Production, Reading, Signal, Well
from tests.api.stubs import Stub, says, status
from tests.conftest import PASSWORD, make_user

QUESTION, FIGURE = "How much oil did KRN-1 produce on 3 March 2025?", "417.5"


def seed():
    make_user("clerk", groups.DATA_STAFF, is_staff=True)
    well = Well.objects.create(name="KRN-1")
    Production.objects.create(well=well, date=date(2025, 3, 3), oil_sm3=417.5, oil_unit="Sm3")
    signal = Signal.objects.create(name="PT-1", unit="bar")
    # Jakarta's 3 March runs from 17:00 UTC on the 2nd.
    for day, hour, value in [(2, 16, 900), (2, 17, 10), (3, 16, 31), (3, 17, 700)]:
        Reading.objects.create(signal=signal, ts_utc=datetime(2025, 3, day, hour, tzinfo=UTC), value=value)


def seed_site(site):
    site.manage("migrate")
    site.python(f"from {__name__} import seed; seed()")


def sign_in(client):
    """Sign in as a browser does."""
    client.get("/signin")
    client.headers["Origin"] = str(client.base_url).rstrip("/")
    form = {"username": "clerk", "password": PASSWORD, "csrfmiddlewaretoken": client.cookies["csrftoken"]}
    assert client.post("/signin", data=form).status_code == 302
    client.headers["X-CSRFToken"] = client.cookies["csrftoken"]
    return client


def answer(client, question=QUESTION):
    return client.post("/api/ask", json={"question": question}).raise_for_status().json()["answer"]


def ask_on_page(client, session):
    """Ask as the chat page's script does. Return the address of the answer's events, unless it is there already."""
    form = {"question": QUESTION, "session": session, "after": 0}
    page = client.post("/turns", data=form, headers={"X-Requested-With": "fetch"}).raise_for_status()
    stream = re.search(r'data-stream="([^"]+)"', page.text)
    return stream and stream[1]


def shown(client, session):
    return client.get("/turns", params={"session": session, "after": 0}).raise_for_status().text


def read_until(lines, event):
    """Read a stream up to the named event, and return that event's data."""
    deadline = time.monotonic() + 60  # keep-alives hold off the client's own timeout
    for line in lines:
        assert time.monotonic() < deadline, f"no {event} came"
        if line == f"event: {event}":
            return next(line for line in lines if line.startswith("data:"))
    raise AssertionError(f"the stream ended before {event}")


def upload(client, word):
    text = f"Isolation procedure\n\nClose the {word} valve before any work starts."
    return client.post("/admin/docs/upload", files={"file": (f"{word}.txt", text.encode())})


def states(client):
    return {row["filename"]: row["state"] for row in client.get("/admin/docs").raise_for_status().json()["docs"]}


def passages(client, word):
    reply = client.post("/rag/search_v2", json={"query": word, "top_k": 50}).raise_for_status().json()
    return [chunk["snippet"] for chunk in reply["retrieved_chunks"] if word in chunk["snippet"]]


class SlowModel(Stub):
    """Begins each answer, and finishes none, nor any embedding, until `go` is set. `waiting` has the requests."""

    request_queue_size = 512

    def __init__(self, chatter_seconds=120):
        super().__init__()
        self.go, self.waiting, self.chatter_seconds = threading.Event(), set(), chatter_seconds
        self.otherwise = self._reply

    def _reply(self, handler):
        self.waiting.add(handler)
        try:
            (self._embed if "input" in handler.body else self._write)(handler)
        finally:
            self.waiting.remove(handler)

    def _embed(self, handler):
        self.go.wait(120)
        data = [{"index": n, "embedding": [1.0, 0.0]} for n in range(len(handler.body["input"]))]
        status(200, json.dumps({"data": data}))(handler)

    def _write(self, handler):
        def chatter():  # only a write shows that the other end has gone
            while not self.go.wait(self.chatter_seconds):
                handler.chunk([{"index": 0, "delta": {"content": "It is coming. "}}])

        draft = json.loads(handler.body["messages"][-1]["content"])["draft"]
        says("Here is the figure. ", "It is coming. ", chatter, draft)(handler)

    def __exit__(self, *_):
        self.go.set()
        super().__exit__()
