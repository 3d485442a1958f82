import io
import os
import shutil
import threading
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
from django.core.management import CommandError, call_command
from django.db import connection, transaction
from django.utils import timezone

from core import generations, jobs
from core.access import operator
from core.models import Job
from core.refusals import Refusal
from rag import deletion, extraction, upkeep
from rag.extraction import ocr
from rag.models import Chunk, Document
from rag.search import search_notes
from tests.rag import files
from tests.rag.conftest import ENCODER, answer, found, manage, work
from tests.rag.files import add, pdf

pytestmark = pytest.mark.django_db

LIST = "/admin/rag/document/"


def meanwhile(monkeypatch, action):
    """Do this once, when the next file has been read and is not yet stored."""
    extract = extraction.extract

    def paused(*args):
        monkeypatch.setattr(extraction, "extract", extract)
        pages = extract(*args)
        action()
        return pages

    monkeypatch.setattr(extraction, "extract", paused)


def test_the_old_revision_serves_until_the_new_is_read_and_if_it_cannot_be():
    add("limits.pdf", pdf("The test pressure is 500 psi."), doc_id="L-1")
    document = add("limits.pdf", b"%PDF- cut short", queue=True, doc_id="L-1")
    assert (document.state, found("pressure")) == ("queued", ["The test pressure is 500 psi."])
    work()
    document.refresh_from_db()
    assert (document.state, document.revision, found("pressure")) == ("failed", 1, ["The test pressure is 500 psi."])
    assert "damaged" in document.failure


def test_deleting_while_a_file_is_being_read_leaves_no_chunks(monkeypatch):
    meanwhile(monkeypatch, lambda: deletion.delete(Document.objects.get().pk, operator()))
    add("limits.txt", "The test pressure is 500 psi.", queue=True)
    work()
    assert (Document.objects.count(), Chunk.objects.count(), Job.objects.get().state) == (0, 0, "done")


def test_a_slow_worker_cannot_put_an_older_file_over_a_newer(monkeypatch):
    meanwhile(monkeypatch, lambda: add("limits.txt", "The test pressure is 650 psi.", doc_id="L-1"))
    add("limits.txt", "The test pressure is 500 psi.", queue=True, doc_id="L-1")
    work()
    assert found("pressure") == ["The test pressure is 650 psi."]


class Killed(BaseException):
    pass


def die():
    raise Killed


def test_a_dead_workers_file_is_read_again_once_its_lease_ends(monkeypatch):
    meanwhile(monkeypatch, die)
    add("limits.txt", "The test pressure is 500 psi.", queue=True)
    with pytest.raises(Killed):
        work()
    assert (Document.objects.get().state, jobs.run_next()) == ("reading", False)
    Job.objects.update(due_at=timezone.now() - timedelta(seconds=1))
    work()
    assert (Document.objects.get().state, found("pressure")) == ("ready", ["The test pressure is 500 psi."])


def test_a_file_that_kills_every_worker_fails_with_a_reason(monkeypatch):
    monkeypatch.setattr(extraction, "extract", lambda *args: die())
    document = add("limits.txt", "The test pressure is 500 psi.", queue=True)
    for _ in range(jobs.MAX_ATTEMPTS):
        with pytest.raises(Killed):
            work()
        Job.objects.update(due_at=timezone.now() - timedelta(seconds=1))
    jobs.sweep()
    document = Document.objects.get(pk=document.pk)
    assert (document.state, "stopped" in document.failure) == ("failed", True)


def test_a_new_file_embeds_nothing_else(embedder):
    add("a.txt", "pump seal leak")
    add("b.txt", "tank roof rust")
    add("a.txt", "pump seal leak")
    assert [request["input"] for request in embedder.requests] == [["a. pump seal leak"], ["b. tank roof rust"]]


@pytest.mark.parametrize("width", [768, 1536])
def test_changing_the_encoder_never_mixes_vectors(embedder, client, data_clerk, width):
    add("old.txt", "pump seal leak")
    embedder.use("second", width)
    add("new.txt", "tank seal rust")
    assert found("seal", alpha=0)[0] == "tank seal rust"
    assert found("roof", alpha=0) == ["tank seal rust"]  # the other has no vector that may be compared
    assert found("pump")[0] == "pump seal leak"
    assert "keyword only" in search_notes()[0]

    client.force_login(data_clerk)
    assert f"{LIST}reindex/" in client.get(LIST).text
    client.post(f"{LIST}reindex/")
    work()
    assert set(Chunk.objects.values_list("encoder", "width")) == {("openai:second", width)}
    assert (len(found("roof", alpha=0)), search_notes()) == (2, [])
    assert f"{LIST}reindex/" not in client.get(LIST).text


def test_a_site_with_no_models_and_no_network_starts_ingests_and_answers(settings, tmp_path, monkeypatch):
    def offline(*args, **options):
        raise ConnectionError("no route to the hub")

    monkeypatch.setattr("huggingface_hub.hf_hub_download", offline)
    settings.SUMUR_MODELS_DIR, settings.ENCODER_MODEL = tmp_path / "models", ENCODER
    assert "no route" in jobs.run_now(upkeep.PREPARE_JOB).result["problem"]
    (tmp_path / "limits.txt").write_text("The test pressure is 500 psi.")
    assert "1 added" in manage("ingest_docs", tmp_path / "limits.txt")
    quoted = answer("What is the test pressure?")
    assert (quoted.quotes[0].text, "keyword only" in quoted.notes[0]) == ("The test pressure is 500 psi.", True)
    with pytest.raises(CommandError, match="could not be fetched: no route"):
        manage("fetch_models")


def test_vectors_are_filled_in_once_there_is_an_encoder(embedder):
    embedder.use("", 0)
    add("a.txt", "pump seal leak")
    embedder.use("first", 64)
    assert jobs.run_now(upkeep.PREPARE_JOB).result["embedded"] == 1
    assert found("roof", alpha=0) == ["pump seal leak"]


@pytest.mark.parametrize("damage", [shutil.rmtree, lambda folder: next(folder.glob("*/meta.json")).write_text("{")])
def test_a_lost_or_damaged_index_is_rebuilt(settings, damage):
    add("a.txt", "pump seal leak")
    damage(settings.SUMUR_HOME / "index")
    add("b.txt", "tank seal rust")
    assert len(found("seal")) == 2
    assert manage("reindex") == "2 passages indexed, 0 embedded.\n"


def test_files_added_at_once_and_by_another_process_are_all_found(site, tmp_path):
    def upload(number):
        add(f"note-{number % 2}.txt", f"Seal {number % 2} was renewed.")
        connection.close()

    threads = [threading.Thread(target=upload, args=[number]) for number in range(4)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert (Document.objects.count(), len(found("seal"))) == (2, 2)
    (tmp_path / "late.txt").write_text("Seal 9 was renewed.")
    site.manage("ingest_docs", tmp_path)
    assert len(found("seal")) == 3


def test_the_first_writers_of_a_new_site_take_turns(site):
    together = threading.Barrier(6, timeout=20)

    def write(name):
        together.wait()
        try:
            with transaction.atomic():
                generations.bump(name)
                return generations.current(name)
        finally:
            connection.close()

    with ThreadPoolExecutor(6) as pool:
        for name in (f"new-{number}" for number in range(30)):
            marks = set(pool.map(write, [name] * 6))
            assert len(marks) == 6
            assert generations.current(name) in marks


def test_a_folder_is_kept_in_step(tmp_path):
    for name, text in {"north/log.txt": "North seal.", "south/log.txt": "South seal.", "old.md": "Old seal."}.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text)
    (tmp_path / "~$lock.docx").write_text("x")
    (tmp_path / "plan.dwg").write_text("x")
    add("uploaded.txt", "Uploaded seal.")
    assert manage("ingest_docs", tmp_path).endswith("3 added, 1 skipped\n")

    (tmp_path / "south/log.txt").write_text("South seal renewed.")
    (tmp_path / "old.md").unlink()
    assert manage("ingest_docs", tmp_path, "--prune").endswith("1 unchanged, 1 skipped, 1 replaced, 1 removed\n")
    assert sorted(found("seal")) == ["North seal.", "South seal renewed.", "Uploaded seal."]


def test_a_subfolder_that_cannot_be_opened_fails_alone_and_keeps_its_documents(tmp_path, monkeypatch):
    def scandir(path, scandir=os.scandir):
        if str(path).endswith("east"):
            raise PermissionError(13, "Permission denied", path)
        return scandir(path)

    (tmp_path / "east").mkdir()
    (tmp_path / "east/log.txt").write_text("East seal.")
    manage("ingest_docs", tmp_path)
    (tmp_path / "east/log.txt").unlink()  # as it seems on a share that has gone away
    (tmp_path / "west.txt").write_text("West seal.")
    monkeypatch.setattr(os, "scandir", scandir)
    with pytest.raises(CommandError, match="1 of the files and folders could not be read"):
        call_command("ingest_docs", tmp_path, "--prune", stdout=(said := io.StringIO()))
    assert f"failed    {tmp_path / 'east'}: Permission denied" in said.getvalue()
    assert sorted(found("seal")) == ["East seal.", "West seal."]


def test_a_bad_file_fails_alone_and_an_unread_scan_is_no_failure(tmp_path, monkeypatch):
    monkeypatch.setattr(ocr, "available", lambda: False)
    (tmp_path / "scan.pdf").write_bytes(pdf("Typed seal.", files.scan("Scanned")))
    assert "no text on page 2" in manage("ingest_docs", tmp_path)
    (tmp_path / "locked.pdf").write_bytes(pdf("Secret.", encrypt="key"))
    (tmp_path / "sound.txt").write_text("Sound seal.")
    with pytest.raises(CommandError, match="1 of the files and folders could not be read"):
        manage("ingest_docs", tmp_path)
    assert sorted(found("seal")) == ["Sound seal.", "Typed seal."]
    assert "encrypted" in Document.objects.get(filename="locked.pdf").failure


def test_the_command_refuses_an_unknown_path_or_group_before_it_stores_anything(tmp_path):
    (tmp_path / "a.txt").write_text("Seal.")
    with pytest.raises(CommandError, match="No such file"):
        manage("ingest_docs", tmp_path, tmp_path / "absent")
    with pytest.raises(CommandError, match=r"no group named Legal.*Engineers"):
        manage("ingest_docs", tmp_path, "--group", "Legal")
    assert not Document.objects.exists()


def test_a_name_cannot_choose_where_its_file_is_stored():
    document = add("..\\..\\secret_key/../note.txt", "Seal.")
    assert (document.filename, document.file.name.split("/")[0]) == ("note.txt", "documents")
    with pytest.raises(Refusal, match="longer than 255"):
        add("n" * 300 + ".txt", "Seal.")


def test_imported_passages_are_searched_and_each_page_replaces_its_own(tmp_path, embedder):
    def load(*rows):
        (tmp_path / "c.csv").write_text("\n".join(["doc_id,title,url,snippet,page_no", *rows]))
        return manage("import_data", "doc_chunks", tmp_path / "c.csv")

    rows = ["M-1,Pump Manual,https://example.com/m,Seal at 500 psi.,1", "M-1,Pump Manual,,Seal is viton.,2"]
    assert "2 created, 0 updated" in load(*rows)
    assert "0 created, 0 updated, 2 unchanged" in load(*rows)
    assert "0 created, 1 updated" in load("M-1,,,Seal at 650 psi.,1")
    assert sorted(found("gasket", alpha=0)) == ["Seal at 650 psi.", "Seal is viton."]
    document = Document.objects.get()
    assert (document.title, document.source_url, document.revision) == ("Pump Manual", "https://example.com/m", 2)

    add("a.txt", "A file.", doc_id="F-1")
    with pytest.raises(CommandError, match="ID of an uploaded file"):
        load("M-2,,,New.,1", "F-1,,,Other text.,1")
    assert not Document.objects.filter(doc_id="M-2").exists()
