"""Earlier revisions and deleted documents are kept, and can be served again."""

import pytest
from django.core.files.storage import default_storage

from core.access import visible
from core.groups import HSSE
from rag import deletion
from rag.extraction import ocr
from rag.models import Chunk, DeletedDocument, Document, KeptChunk
from tests.admin.pages import act, listed, url
from tests.rag.conftest import answer, found, group, limits, manage, work, write
from tests.rag.files import add, pdf

pytestmark = pytest.mark.django_db

OLD, NEW = "The test pressure is 500 psi.", "The test pressure is 650 psi."


@pytest.fixture
def revised():
    add("limits.txt", OLD, doc_id="L-1")
    return add("limits-b.txt", NEW, doc_id="L-1")


def delete(client, *documents):
    return act(client, Document, "delete_selected", documents, post="yes")


def test_a_citation_opens_the_revision_that_it_quoted(clerk):
    first = pdf("Cover.", OLD)
    add("limits.pdf", first, doc_id="L-1")
    cited = answer("What is the test pressure?").quotes[0].url
    assert "superseded" not in clerk.get(cited).text
    address = add("limits.txt", NEW, doc_id="L-1").get_absolute_url()
    page = clerk.get(cited).text
    assert (f"<mark>{OLD}</mark>" in page, "superseded" in page, "650 psi" in page) == (True, True, False)
    assert f"{address}/pages/2.jpg?revision=1" in page
    assert clerk.get(f"{address}/pages/2.jpg?revision=1").status_code == 200
    assert clerk.get(f"{address}/download?revision=1").getvalue() == first
    assert found("pressure") == [NEW]


def test_earlier_revisions_have_the_documents_present_limit(revised, clerk):
    address = revised.get_absolute_url()
    pages = [f"{address}?revision=1", f"{address}/download?revision=1", url(Document, "restore", revised.pk, 1)]
    assert [clerk.get(page).status_code for page in pages] == [200] * 3
    revised.groups.add(group(HSSE))
    assert [clerk.get(page).status_code for page in pages] == [404] * 3


def test_a_revision_is_restored_as_the_next_and_only_once(embedder, revised, clerk):
    restore = url(Document, "restore", revised.pk, 1)
    assert restore in clerk.get(url(Document, "change", revised.pk)).text
    agreed = {"confirmed": 1, "_opened": clerk.get(restore).context["opened"]}
    assert [clerk.post(restore, agreed).status_code for _ in range(2)] == [302, 200]
    work()
    assert Document.objects.values_list("revision", "filename").get() == (3, "limits.txt")
    assert found("pressure") == found("gasket", alpha=0) == [OLD]
    assert clerk.get(f"{revised.get_absolute_url()}/download?revision=2").getvalue().decode() == NEW


def test_erasing_a_revision_destroys_only_what_no_other_shares(revised, clerk, django_capture_on_commit_callbacks):
    address = revised.get_absolute_url()
    clerk.post(url(Document, "restore", revised.pk, 1), {"confirmed": 1})
    with django_capture_on_commit_callbacks(execute=True):
        for number in (1, 2):
            clerk.post(url(Document, "erase", revised.pk, number), {"confirmed": 1})
    assert (KeptChunk.objects.count(), default_storage.exists(revised.file.name)) == (0, False)
    assert clerk.get(f"{address}/download").getvalue().decode() == OLD
    page = clerk.get(f"{address}?revision=2&passage=0").text
    assert ("This is the current one" in page, "<mark>" in page) == (True, False)


def test_a_reader_can_neither_restore_nor_erase(revised, client, engineer):
    client.force_login(engineer)
    pages = [url(Document, "restore", revised.pk, 1), url(Document, "erase", revised.pk, 1), url(DeletedDocument)]
    assert [client.post(page, {"confirmed": 1}).status_code for page in pages] == [403] * 3


def test_reading_a_file_again_makes_no_revision(revised, clerk, monkeypatch, django_capture_on_commit_callbacks):
    with django_capture_on_commit_callbacks(execute=True):
        act(clerk, Document, "read_selected_again", [revised])
        work()
        Document.objects.update(unread_pages=[1])
        monkeypatch.setattr(ocr, "available", lambda: True)
        document = add("limits-b.txt", NEW)
    assert (document.revision, document.state, document.file.read().decode()) == (2, "ready", NEW)


def test_a_deleted_document_is_served_nowhere_until_it_is_restored(embedder, revised, root, administrator):
    revised.groups.add(group(HSSE))
    address = revised.get_absolute_url()
    pages = [address, f"{address}?revision=1", f"{address}/download", f"{address}/download?revision=1"]
    assert found("gasket", alpha=0) == [NEW]
    delete(root, revised)
    assert found("pressure") == found("gasket", alpha=0) == answer("What is the test pressure?").quotes == []
    assert (visible(administrator, Document).count(), Chunk.objects.count()) == (0, 0)
    assert [root.get(page).status_code for page in pages] == [404] * 4

    act(root, DeletedDocument, "restore_selected", [revised])
    work()
    assert (found("pressure"), found("gasket", alpha=0), limits()) == ([NEW], [NEW], [[HSSE]])
    assert [root.get(page).status_code for page in pages] == [200] * 4
    assert Document.objects.get().revision == 2


def test_a_document_deleted_before_it_was_read_is_read_when_restored(clerk):
    document = add("limits.txt", OLD, queue=True)
    clerk.post(url(Document, "delete", document.pk), {"post": "yes"})
    work()
    act(clerk, DeletedDocument, "restore_selected", [document])
    work()
    assert found("pressure") == [OLD]


def test_deleted_documents_keep_their_limit(revised, root, clerk):
    revised.groups.add(group(HSSE))
    delete(root, revised)
    assert (listed(root, DeletedDocument).count(), listed(clerk, DeletedDocument).count()) == (1, 0)
    act(clerk, DeletedDocument, "erase_selected", [revised], confirmed=1)
    root.post(url(type(group(HSSE)), "delete", group(HSSE).pk), {"post": "yes"})
    assert list(DeletedDocument.objects.get().groups.all()) == [group(HSSE)]


def test_erasing_asks_and_then_leaves_nothing(revised, clerk, django_capture_on_commit_callbacks):
    files = [revised.file.name, revised.revisions.get().file.name]
    with django_capture_on_commit_callbacks(execute=True):
        delete(clerk, revised)
        assert "cannot be undone" in act(clerk, DeletedDocument, "erase_selected", [revised]).text
    assert list(map(default_storage.exists, files)) == [True, True]
    with django_capture_on_commit_callbacks(execute=True):
        act(clerk, DeletedDocument, "erase_selected", [revised], confirmed=1)
    assert list(map(default_storage.exists, files)) == [False, False]
    assert (Document.with_deleted.count(), KeptChunk.objects.count()) == (0, 0)


def test_a_pruned_file_comes_back_with_its_limit_and_a_deleted_one_stays_away(tmp_path, data_clerk):
    path = write(tmp_path / "in/limits.txt", OLD)
    manage("ingest_docs", path.parent, "--group", HSSE)
    path.unlink()
    manage("ingest_docs", path.parent, "--prune")
    assert found("pressure") == []
    assert manage("ingest_docs", write(path, OLD)).endswith("1 restored\n")
    assert (found("pressure"), limits()) == ([OLD], [[HSSE]])

    deletion.delete(Document.objects.get().pk, data_clerk)
    assert "among the deleted documents" in manage("ingest_docs", path)
    assert found("pressure") == []
    manage("ingest_docs", write(path, NEW))
    assert (found("pressure"), limits()) == ([NEW], [[HSSE]])


def test_pruning_leaves_a_document_that_someone_restored(tmp_path, clerk):
    manage("ingest_docs", write(tmp_path / "in/limits.txt", OLD))
    (tmp_path / "in/limits.txt").unlink()
    manage("ingest_docs", tmp_path / "in", "--prune")
    act(clerk, DeletedDocument, "restore_selected", DeletedDocument.objects.all())
    manage("ingest_docs", tmp_path / "in", "--prune")
    assert found("pressure") == [OLD]


@pytest.mark.any_database
def test_a_backup_carries_revisions_and_deleted_documents(site, new_site, tmp_path, administrator):
    add("limits.txt", OLD, doc_id="L-1")
    deletion.delete(add("limits.txt", NEW, doc_id="L-1").pk, administrator)
    site.manage("backup", tmp_path / "site.zip")
    other = new_site(with_tables=True)
    other.manage("restore", tmp_path / "site.zip", "--replace")
    kept = "DeletedDocument.objects.get().revisions.all()"
    shown = other.python(f"print([(one.file.read().decode(), one.chunks.get().snippet) for one in {kept}])")
    assert shown == str([(NEW, NEW), (OLD, OLD)])
