import re
from datetime import date

import pytest

from domains.models import Well
from rag import describing
from rag.models import Document
from tests.rag.conftest import group
from tests.rag.files import add, pdf

pytestmark = pytest.mark.django_db

REPORT = "# Daily Drilling Report\n\nWell: {well}\n\nDate: {day}\n\nThe {part} was changed."


@pytest.fixture
def reader(client, engineer):
    client.force_login(engineer)
    return client


def test_documents_are_found_by_title_well_kind_and_date_and_only_by_their_readers(reader):
    Well.objects.create(name="TBR-11")
    add("a.md", REPORT.format(well="TBR-11", day="3 March 2025", part="swivel"))
    add("b.md", REPORT.format(well="GLM-3", day="9 April 2025", part="shaker"))
    add("c.md", "# Crane Procedure\n\nIt was first used on 5 March 2025 at the jetty.")
    add("d.md", REPORT.format(well="HID-9", day="4 March 2025", part="swivel"), groups=[group("HSSE")])

    def listed(**filters):
        return [document.filename for document in reader.get("/documents", filters).context["page"]]

    assert listed(order="added") == ["c.md", "b.md", "a.md"]
    assert listed(q="drilling DAILY") == ["b.md", "a.md"]
    assert listed(well="tbr 11") == listed(q="TBR-11") == ["a.md"]
    assert listed(kind="procedure") == ["c.md"]
    assert listed(start="2025-03-01", end="2025-03-31", order="title") == ["c.md", "a.md"]
    assert listed(kind="report", start="2025-04-09", page="99") == ["b.md"]
    page = reader.get("/documents", {"q": "swivel"})
    assert [hit.filename for hit in page.context["passages"]] == ["a.md"]
    assert "HID-9" not in page.text
    assert reader.get("/documents", {"q": "swivel", "well": "GLM-3"}).context["passages"] == []
    assert "ends before it starts" in reader.get("/documents", {"start": "2025-02-02", "end": "2025-01-01"}).text
    reader.logout()
    assert reader.get("/documents").status_code == 302


def test_a_search_within_a_document_leads_from_match_to_match(reader):
    document = add("a.pdf", pdf("Open the <b> VALVE slowly. Wait.", "Nothing here.", "Slowly shut the valve."))
    page = reader.get(document.get_absolute_url(), {"q": "valve slowly"})
    assert [match.page_no for match, _ in page.context["matches"]] == [1, 3]
    assert "&lt;b&gt; <b>VALVE</b> <b>slowly</b>" in page.text
    first = reader.get(page.context["matches"][0][1])
    assert re.findall("<mark>(.*?)</mark>", reader.get(first.context["next_match"]).text) == ["Slowly shut the valve."]
    assert len(reader.get(document.get_absolute_url(), {"q": '"valve slowly"'}).context["matches"]) == 1
    assert "No passage of this document" in reader.get(document.get_absolute_url(), {"q": "%(\0"}).text


def test_a_reader_sees_the_revisions_and_can_search_an_earlier_one(reader):
    document = add("a.txt", "Stop at 25 knots.")
    add("a2.txt", "Stop at 20 knots.", doc_id=document.doc_id)
    page = reader.get(document.get_absolute_url(), {"revision": 1, "q": "25"})
    assert re.findall(r'href="\?revision=(\d)"', page.text) == ["2", "1"]
    assert len(page.context["matches"]) == 1


def test_one_address_marks_two_passages_of_a_page(reader):
    address = add("a.md", "## Wind\n\nStop now. Wait here.\n\n## Rain\n\nGo on. Dry off.").get_absolute_url()
    page = reader.get(f"{address}?passage=0&lines=1&passage=1&lines=2")
    assert re.findall("<mark>(.*?)</mark>", page.text) == ["Stop now.", "Dry off."]


@pytest.mark.parametrize(
    ("title", "filename", "text", "kind", "day"),
    [
        ("Audit Procedure", "a.pdf", "Effective: 2 May 2024\nNext review: 2 May 2026", "procedure", date(2024, 5, 2)),
        ("Laporan Uji Prosedur", "a.pdf", "Ini adalah hasil dari uji.", "report", None),
        ("Rig 4", "ddr_2025-01-09.pdf", "Spud date: 1 January 2025", "report", date(2025, 1, 9)),
        ("Rig 4", "a.pdf", "Spud: 1 May 2024; Date: 06/07/2024\nRan in on 06/25/2024.", "", date(2024, 6, 7)),
        ("Memo", "a.md", "It was issued 1 May 2025; it was checked 9 May 2025.", "notice", date(2025, 5, 1)),
        ("Rig 4", "a.pdf", "Date: 06/07/2024", "", None),
        (
            "Peraturan 5",
            "a.pdf",
            "Isi.\n" * 20 + "Ditetapkan di Dumai pada tanggal 4 Juni 2019",
            "regulation",
            date(2019, 6, 4),
        ),
    ],
)
def test_a_documents_kind_and_date(title, filename, text, kind, day):
    assert (describing.kind_of(title, filename, [text]), describing.date_of(title, filename, [text])) == (kind, day)


@pytest.mark.parametrize(
    "text", ["# Lifting\n\nText.\n\n## Limits of use\n\nMore.", "---\nowner: deck\n---\n# Lifting\n\nText."]
)
def test_a_markdown_files_top_heading_is_its_title(text):
    assert add("notes.md", text).title == "Lifting"


def test_a_text_files_first_line_outranks_a_later_heading():
    assert add("a.txt", "Morning report of the north area\n\nTwo rigs.\n\nTEBAR FIELD\nText.").title.startswith(
        "Morning"
    )


def test_a_revision_brings_its_own_date_and_keeps_the_kind():
    document = add("a.txt", "Date: 2 May 2024\nText.")
    Document.objects.update(kind="contract")
    document = add("a.txt", "Date: 9 May 2025\nText.", doc_id=document.doc_id)
    assert (document.kind, document.dated, document.revisions.get().dated) == (
        "contract",
        date(2025, 5, 9),
        date(2024, 5, 2),
    )


def test_a_document_with_no_date_is_listed_by_the_day_it_was_added(reader, settings):
    settings.TIME_ZONE = "Asia/Jakarta"
    add("undated.md", "# Crane Procedure\n\nLift slowly.")
    add("dated.md", REPORT.format(well="GLM-3", day="9 April 2025", part="shaker"))
    assert [document.filename for document in reader.get("/documents").context["page"]] == ["undated.md", "dated.md"]
