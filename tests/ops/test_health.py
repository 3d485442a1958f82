from types import SimpleNamespace

import pytest
from django.db import OperationalError, connection

pytestmark = pytest.mark.django_db


def test_a_full_disk_makes_the_site_unready_but_not_unhealthy(client, monkeypatch):
    assert client.get("/readyz").json() == {"status": "ok"}
    monkeypatch.setattr("shutil.disk_usage", lambda path: SimpleNamespace(free=4096))
    reply = client.get("/readyz")
    assert (reply.status_code, reply.json()["failed"]) == (503, ["disk"])
    assert client.get("/healthz").json() == {"status": "ok"}


def test_a_probe_names_the_failing_part_and_keeps_the_cause_for_the_log(client, caplog):
    def refuse(*args):
        raise OperationalError("Access denied for user 'sumur'")

    with connection.execute_wrapper(refuse):
        reply = client.get("/readyz")
    assert reply.json() == {"status": "unavailable", "failed": ["database"], "detail": "Not ready: database"}
    assert "Access denied" in caplog.text
