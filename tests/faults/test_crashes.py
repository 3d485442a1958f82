"""Processes are killed with no warning. Nothing acknowledged is lost or doubled."""

import shutil
from contextlib import ExitStack

import pytest
from django.utils import timezone

from chat.models import Turn
from core.models import Job
from domains.models import Import, Reading
from rag.models import Chunk, Document
from tests.faults import field
from tests.faults.field import SlowModel
from tests.sites import wait_for

pytestmark = pytest.mark.usefixtures("seeded")


@pytest.fixture
def seeded(site):
    field.seed()


def test_an_upload_outlives_the_worker_that_was_reading_it_and_the_index(site):
    with SlowModel() as model, ExitStack() as running:
        lease = "2" if site.env["REDIS_URL"] else "600"  # a site's only worker waits for none
        site.env |= {"OPENAI_EMBED_BASE_URL": model.url, "OPENAI_EMBED_MODEL": "stub", "JOB_LEASE_SECONDS": lease}
        victim = server = running.enter_context(site.serve(jobs=False))
        if site.env["REDIS_URL"]:
            victim = running.enter_context(site.start("worker"))
        assert field.upload(field.sign_in(server.client()), "kenari").is_success
        wait_for(lambda: model.waiting)
        victim.kill()
        model.go.set()

        client = field.sign_in(running.enter_context(site.serve()).client())
        job = wait_for(Job.objects.filter(kind="read_document", state="done").first)
        assert job.attempts == 2
        assert (Document.objects.count(), list(Chunk.objects.values_list("width", flat=True))) == (1, [2])
        assert len(field.passages(client, "kenari")) == 1

        shutil.rmtree(site.home / "index")
        assert len(field.passages(client, "kenari")) == 1
        field.upload(client, "bangau")
        wait_for(lambda: field.passages(client, "bangau"))
        assert len(field.passages(client, "kenari")) == 1


def test_a_question_outlives_the_web_process_that_was_answering_it(site):
    with SlowModel() as model, site.serve(OPENAI_BASE_URL=model.url, jobs=False) as server:
        client = field.sign_in(server.client())
        with client.stream("GET", field.ask_on_page(client, "morning")) as events:
            assert "Here is the figure" in field.read_until(events.iter_lines(), "text")
            server.kill()

    Turn.objects.update(alive_until=timezone.now())  # rather than wait out its lease
    with site.serve(port=server.port, jobs=False):
        assert "The server stopped before it finished this answer" in field.shown(client, "morning")
        field.ask_on_page(client, "morning")
        wait_for(lambda: field.FIGURE in field.shown(client, "morning"))
    assert Turn.objects.get().question == field.QUESTION


KILLED_MID_WRITE = """
import os, signal
from django.core.management import call_command
from django.db import connection

def die_before_the_commit(execute, sql, *args):
    result = execute(sql, *args)
    if sql.startswith("INSERT INTO " + connection.ops.quote_name("ts_value")):
        os.kill(os.getpid(), signal.SIGKILL)
    return result

with connection.execute_wrapper(die_before_the_commit):
    call_command("import_data", "readings", os.environ["READINGS"])
"""


def test_an_import_killed_as_it_writes_stores_nothing_and_can_be_run_again(site, tmp_path):
    readings = tmp_path / "readings.csv"
    rows = (f"PT-{tag},2025-04-01T{hour:02}:00:00Z,{hour}\n" for tag in range(100) for hour in range(24))
    readings.write_text("tag_id,ts_utc,value\n" + "".join(rows))

    assert site.manage("shell", "-c", KILLED_MID_WRITE, READINGS=str(readings), check=False).returncode == -9
    assert (Reading.objects.count(), Import.objects.count()) == (4, 0)
    site.manage("import_data", "readings", readings)
    assert Reading.objects.count() == 4 + 2400
