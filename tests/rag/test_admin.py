import pytest
from django.contrib.auth.models import Group
from django.core.files.uploadedfile import SimpleUploadedFile

from core import groups
from rag.extraction import ocr
from rag.models import Document
from tests.rag import files
from tests.rag.conftest import found, work
from tests.rag.files import add, pdf
from tests.rag.test_lifecycle import LIST

pytestmark = pytest.mark.django_db


def test_an_upload_shows_each_files_fate(clerk, monkeypatch):
    monkeypatch.setattr(ocr, "available", lambda: False)
    contents = {"good.txt": b"Seal renewed.", "bad.pdf": b"junk", "scan.pdf": pdf(files.scan("x")), "plan.dwg": b"x"}
    uploads = [SimpleUploadedFile(name, content) for name, content in contents.items()]
    page = clerk.post(f"{LIST}add/", {"file": uploads, "audience": "everyone"}, follow=True).text
    assert "3 files are being read" in page
    assert "plan.dwg: This type of file is not supported" in page
    work()
    assert found("seal") == ["Seal renewed."]
    assert "The file is damaged" in clerk.get(LIST, {"state": "failed"}).text
    assert "Page 1 is a scan, and needs OCR" in clerk.get(LIST, {"state": "scans"}).text
    assert "good.txt" not in clerk.get(LIST, {"state": "failed"}).text
    assert "required" in clerk.post(f"{LIST}add/", {}).text


def test_a_document_is_retitled_limited_and_revised_on_its_page(clerk, data_clerk, engineer):
    document = add("limits.txt", "The test pressure is 500 psi.")
    staff = Group.objects.get(name=groups.DATA_STAFF)
    revision = SimpleUploadedFile("limits-b.pdf", pdf("The test pressure is 650 psi."))
    clerk.post(
        f"{LIST}{document.pk}/change/", {"title": "Hydrotest", "limited_to": [staff.pk], "new_revision": revision}
    )
    assert Document.objects.get().filename == "limits.txt"
    work()
    assert Document.objects.values_list("title", "filename", "revision").get() == ("Hydrotest", "limits-b.pdf", 2)
    assert (found("hydrotest", data_clerk), found("hydrotest", engineer)) == (["The test pressure is 650 psi."], [])


def test_selected_documents_are_limited_or_read_again(clerk, engineer):
    chosen = {"_selected_action": [add("a.txt", "Seal renewed.").pk]}
    clerk.post(LIST, {"action": "read_selected_again", **chosen})
    work()
    assert (Document.objects.get().revision, found("seal", engineer)) == (1, ["Seal renewed."])
    hsse = Group.objects.get(name=groups.HSSE)
    clerk.post(LIST, {"action": "limit_selected", "confirmed": 1, "groups": [hsse.pk], **chosen})
    assert found("seal", engineer) == []


def test_a_reader_can_change_nothing(client, engineer):
    page = f"{LIST}{add('a.txt', 'Seal.').pk}"
    client.force_login(engineer)
    assert client.get(f"{page}/change/").status_code == 200
    for url in (f"{LIST}add/", f"{LIST}reindex/", f"{page}/change/", f"{page}/delete/"):
        assert client.post(url, {"title": "Mine", "post": "yes"}).status_code == 403
