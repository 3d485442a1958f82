import re
import signal
import socket

import pytest
from django.core.management import call_command

from core import first_start, schema, tracing, workers
from core.models import Job, SiteSettings, User
from tests.sites import Site, wait_for


@pytest.mark.any_database
def test_an_empty_folder_becomes_a_working_site(new_site):
    site = new_site(DATABASE_URL="", REDIS_URL="")
    with site.serve() as server, server.client() as client:
        assert f"Sumur is at {server.url}\nUsername: admin\n" in server.log
        password = re.search(r"Password: (\S+)", server.log)[1]
        assert client.post("/login", json={"username": "admin", "password": password}).status_code == 200
        assert client.get("/readyz").json() == {"status": "ok"}

        second = site.manage("serve", "--port", 0, check=False)
        assert (second.returncode, second.stdout) == (1, "")
        assert "already serving" in second.stderr

        server.process.send_signal(signal.SIGINT)
        server.process.wait(20)
        assert "Traceback" not in server.log


def test_a_server_does_the_jobs_that_other_processes_queue(site, administrator):
    with site.serve() as server:
        assert "Password" not in server.log
        job = Job.objects.create(kind="unheard_of")
        assert wait_for(lambda: Job.objects.get(pk=job.pk).message) == "This release has no job called unheard_of."


def test_each_request_has_a_trace_of_its_own(site, administrator):
    with site.serve(jobs=False) as server, server.client() as client:
        assert len({client.get("/healthz").headers["X-Request-ID"] for _ in range(3)}) == 3


@pytest.mark.django_db
def test_scheduled_jobs_do_not_share_the_trace_of_beat(settings, monkeypatch):
    settings.REDIS_URL = "redis://unused"
    traces = []
    monkeypatch.setattr(schema, "migrate", lambda: None)
    monkeypatch.setattr(workers, "sweep_forever", lambda: traces.append(tracing.trace_id()))
    call_command("beat")
    assert traces == [""]


def test_serve_names_what_stops_it(tmp_path):
    site = Site(tmp_path, REDIS_URL="")
    assert "needs Redis" in site.manage("serve", "--workers", 2, check=False).stderr
    with socket.create_server(("127.0.0.1", 0)) as taken:
        done = site.manage("serve", "--port", taken.getsockname()[1], check=False)
    assert done.returncode == 1
    assert re.fullmatch(r"CommandError: Cannot listen on .* --port or PORT\.\n", done.stderr)


@pytest.mark.django_db
def test_the_first_start_asks_until_each_answer_is_valid(monkeypatch, settings, tmp_path, capsys):
    typed = iter(
        ["two words", "rina", "123", "tujuh sumur tua", "tujuh sumur tua", "WIB", "asia/jakarta", "Rp", "idr", "MDY"]
    )
    monkeypatch.setattr("builtins.input", lambda prompt: next(typed))
    monkeypatch.setattr("getpass.getpass", lambda prompt: next(typed))
    monkeypatch.setenv("TIME_ZONE", "")
    settings.SITE_ENV_FILE = tmp_path / "site.env"
    settings.TIME_ZONE = "UTC"  # put back afterwards

    assert first_start.is_due()
    assert first_start.apply(first_start.ask()) is None
    assert not first_start.is_due()
    assert User.objects.get(username="rina", is_superuser=True).check_password("tujuh sumur tua")
    assert SiteSettings.objects.values_list("currency", "day_first").get() == ("IDR", False)
    assert (settings.TIME_ZONE, settings.SITE_ENV_FILE.read_text()) == ("Asia/Jakarta", "TIME_ZONE=Asia/Jakarta\n")
    assert "too short" in capsys.readouterr().out
