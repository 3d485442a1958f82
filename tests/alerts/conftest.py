"""Two wells, a receiver of webhooks, and the means to set an alert as a user does."""

import threading
from datetime import timedelta
from http.server import BaseHTTPRequestHandler, HTTPServer
from types import SimpleNamespace

import pytest
from django.contrib.auth.models import Group
from django.utils import timezone

from chat import pipeline
from chat.alerts.models import Alert, Webhook
from chat.models import Turn
from core import groups, jobs
from core.encryption import encrypt
from domains import models
from tests.pages.conftest import client_of

SECRET = "a secret for signing"


def days_ago(count):
    return timezone.localdate() - timedelta(days=count)


def produce(name, oil, ago=1, unit="Sm3"):
    well = models.Well.objects.get(name=name)
    models.Production.objects.update_or_create(
        well=well, date=days_ago(ago), defaults={"oil_sm3": oil, "oil_unit": unit}
    )


@pytest.fixture
def wells(db):
    """Yesterday and the day before, TERN-1 gave 300 Sm³ of oil and TERN-2 100."""
    for name, oil in (("TERN-1", 300), ("TERN-2", 100)):
        models.Well.objects.create(name=name, field="Tern")
        produce(name, oil)
        produce(name, oil, ago=2)


def talk(user, *questions):
    for question in questions:
        pipeline.ask(question, user, session_id="one")
    return Turn.objects.latest("pk")


def submit(user, turn, **form):
    form = {"condition": "rows", "send_to": "mail"} | form
    return client_of(user).post(f"/turns/{turn.pk}/watch", form, headers={"X-Requested-With": "fetch"})


def watch(user, *questions, **form):
    response = submit(user, talk(user, *questions), **form)
    assert "The alert is set" in response.text, response.text
    return Alert.objects.latest("pk")


def run(*kinds):
    for kind in kinds:
        job = jobs.run_now(kind)
        assert job.state == "done", job.message


def settle():
    """What the schedule does once data has stopped arriving."""
    run("check_alerts", "check_alerts", "send_alerts")


@pytest.fixture
def receiver():
    """A server on loopback that keeps what is posted to it, and answers with `status`."""
    seen = SimpleNamespace(posts=[], status=204)

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = self.rfile.read(int(self.headers["Content-Length"]))
            seen.posts.append(SimpleNamespace(path=self.path, headers=self.headers, body=body))
            self.send_response(seen.status)
            self.send_header("Location", "/elsewhere")
            self.end_headers()

        def log_message(self, *args):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        seen.url = f"http://127.0.0.1:{server.server_port}/hook/token-4417"
        yield seen
        server.shutdown()


@pytest.fixture
def webhook(db, receiver):
    hook = Webhook.objects.create(name="Control room", url=encrypt(receiver.url), secret=encrypt(SECRET))
    hook.groups.add(Group.objects.get(name=groups.ENGINEERS))
    return hook
