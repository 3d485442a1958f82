import errno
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


@pytest.mark.parametrize(
    ("error", "status", "message"),
    [
        (OperationalError(2002, "Can't connect to db.internal"), 503, "The database is not available"),
        (OperationalError(1114, "The table internal is full"), 503, "disk is full"),
        (OSError(errno.ENOSPC, "No space left on internal"), 503, "disk is full"),
        (ValueError("internal"), 500, "under trace t-1"),
    ],
)
def test_a_failed_page_says_why_and_shows_no_internals(client, engineer, error, status, message):
    def fail(*args):
        raise error

    client.force_login(engineer)
    client.raise_request_exception = False
    for media_type in ("text/html", "application/json"):
        with connection.execute_wrapper(fail):
            reply = client.get("/admin/", headers={"Accept": media_type, "X-Request-ID": "t-1"})
        assert (reply.status_code, reply["Content-Type"].startswith(media_type)) == (status, True)
        assert message in reply.text
        assert "internal" not in reply.text
