"""What staff are told of a file: that it is a revision, a table, a scan, a failure, or due to be read again."""

import pytest
from django.utils import translation

from core.models import Job
from domains.models import Import
from rag import deletion
from rag.extraction import ocr
from rag.models import Chunk, Document
from tests.admin.pages import url
from tests.rag.conftest import found, group, manage, upload, work
from tests.rag.files import add, pdf, scan, workbook

pytestmark = pytest.mark.django_db

LIST = url(Document)
TEXT = "# {title}\n\nCheck the slings. Clear the deck. Brief the crew. Stop at {knots} knots."


def lifting(name, knots, title="Lifting Procedure", **options):
    return add(name, TEXT.format(title=title, knots=knots), **options)


def decide(client, document, verdict):
    return client.post(url(Document, "lookalike", document.pk), {"confirmed": "1", "verdict": verdict}, follow=True)


@pytest.mark.parametrize(
    ("first", "second", "later"),
    [
        ("lifting.md", "lifting_rev3.md", "lifting_rev3.md"),
        ("Lifting v10.md", "Lifting v9.md", "Lifting v10.md"),
        ("lifting.md", "deck work FINAL.md", "deck work FINAL.md"),
        ("ddr 2025-03-01.md", "ddr 2025-03-02.md", None),
        ("permit 17.md", "permit 18.md", None),
    ],
)
def test_which_files_look_like_revisions(first, second, later):
    lifting(first, 25), lifting(second, 20)
    assert Document.objects.filter(may_revise__isnull=False).values_list("filename", flat=True).first() == later


def test_a_lookalike_becomes_the_next_revision_when_staff_say_so(clerk):
    earlier, later = lifting("lifting.md", 25), lifting("lifting_rev3.md", 20)
    assert "It looks like a new revision of lifting.md" in clerk.get(LIST).text
    assert "looks like a newer revision" in clerk.get(earlier.get_absolute_url()).text
    decide(clerk, later, "revision")
    assert list(Document.objects.values_list("pk", "revision", "filename")) == [(earlier.pk, 2, "lifting_rev3.md")]
    assert "25 knots" not in "".join(found("knots"))
    assert "decided already" in decide(clerk, later, "revision").text


def test_lookalikes_can_be_kept_apart_and_a_hidden_one_is_never_named(clerk):
    lifting("lifting.md", 25, groups=[group("HSSE")])
    second = lifting("lifting_rev2.md", 22)
    assert "looks like" not in clerk.get(LIST).text
    assert "decided already" in decide(clerk, second, "revision").text
    decide(clerk, lifting("lifting_rev3.md", 20), "apart")
    assert "looks like" not in clerk.get(LIST).text
    assert Document.objects.count() == 3


def test_a_sheet_of_records_is_offered_as_a_table(clerk):
    rows = [["Pump", "Site", "Hours"], *([f"P-{number}", "Tebar", 10 * number] for number in range(12))]
    add("limits.xlsx", workbook("Limits", "Agreed in May.", rows[:3]))
    assert "Make a table" not in clerk.get(LIST).text
    address = url(Document, "table", add("pump hours.xlsx", workbook("Hours", "Running hours", rows)).pk)
    assert address in clerk.get(LIST).text
    assert "P-1" in clerk.post(address, {"confirmed": "1"}, follow=True).text
    assert list(Import.objects.values_list("files", "state")) == [(["pump hours.xlsx"], "draft")]


def test_a_csv_file_is_offered_as_a_table_and_is_no_document(clerk):
    said = upload(clerk, ("hours.csv", "Pump,Hours\nP-1,40\nP-2,55\n"))
    address = url(Import, "columns", Import.objects.get().pk)
    assert address in said
    assert "P-2" in clerk.get(address).text
    assert not Document.objects.exists()


def test_a_scan_with_no_page_read_is_not_ready(clerk, monkeypatch):
    monkeypatch.setattr(ocr, "available", lambda: False)
    document = add("scan.pdf", pdf(scan("Shut in")))
    page = clerk.get(LIST)
    assert page.context["cl"].model_admin.shown_state(document) == ("scan", "needs OCR")


def test_a_failed_job_names_its_file_and_goes_when_the_document_does(clerk, data_clerk):
    upload(clerk, ("torn.pdf", "not a PDF"))
    document = Document.objects.get()
    reason = "The file is damaged, or is not a .pdf file."
    assert Job.objects.get(state="failed").message == f"torn.pdf ({document.doc_id}): {reason}"
    deletion.delete(document.pk, data_clerk)
    assert not Job.objects.filter(state="failed").exists()
    assert deletion.restore(document.pk, data_clerk).failure == reason


def test_a_reason_is_in_the_senders_language():
    with translation.override("id"):
        add("blank.txt", " ", queue=True)
        reason = translation.gettext("The file holds no text.")
    work()
    assert Document.objects.get().failure == reason != "The file holds no text."


def test_only_its_sender_learns_what_became_of_an_upload_for_another_group(clerk):
    add("theirs.txt", "Text.", groups=[group("HSSE")], queue=True)
    upload(clerk, ("inquiry.pdf", "not a PDF"), groups=[group("HSSE").pk])
    page = clerk.get(LIST).text
    assert ("inquiry.pdf" in page, "The file is damaged" in page, "theirs" in page) == (True, True, False)
    assert "inquiry" not in Job.objects.get(state="failed").message


@pytest.mark.parametrize(("stored", "revision"), [({"heading": "old"}, 1), ({"snippet": "Misread."}, 2)])
def test_what_an_earlier_release_read_can_be_read_again(clerk, stored, revision):
    lifting("lifting.md", 25)
    Document.objects.update(reader=0)
    Chunk.objects.update(**stored)
    assert "1 document was read by an earlier release" in clerk.get(LIST).text
    if revision == 1:
        clerk.post(url(Document, "reread"))
        work()
    else:
        manage("reindex", "--read-again")
    assert (Document.objects.get().revision, Chunk.objects.get().heading) == (revision, "Lifting Procedure")
    assert "earlier release" not in clerk.get(LIST).text
