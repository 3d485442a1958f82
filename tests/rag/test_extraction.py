import io
import zipfile
from contextlib import suppress
from datetime import datetime

import docx
import openpyxl
import pptx
import pypdfium2
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rag.chunking import chunks_of
from rag.extraction import extract, limits, ocr, render
from rag.extraction.blocks import Unreadable
from rag.extraction.title import title_of
from rag.language import words
from tests.rag import files
from tests.rag.files import lines_in, pdf, table, write

ROWS = [["Valve", "Set point", "Service"], ["PSV-101", "285", "Gas"], ["PSV-102", "140", "Water"]]
MAKERS = {
    "a.pdf": files.report,
    "a.docx": files.word,
    "a.pptx": files.slides,
    "a.xlsx": files.workbook,
    "a.html": files.html,
    "a.md": files.markdown,
}


@pytest.mark.parametrize("name", MAKERS)
def test_every_format_gives_the_same_heading_sentences_and_rows(name):
    content = MAKERS[name]("Relief Valves", "Each valve is tested yearly. Seals are then renewed.", ROWS)
    assert lines_in(name, content) == [
        "Relief Valves",
        "Each valve is tested yearly.",
        "Seals are then renewed.",
        "Valve: PSV-101; Set point: 285; Service: Gas",
        "Valve: PSV-102; Set point: 140; Service: Water",
    ]
    assert title_of(extract(name, content), name) == "Relief Valves"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_text_reads_alike_however_it_was_saved(encoding):
    text = "The bearing reached 95 °C on the night shift, and the crew’s\r\nsupervisor stopped it.\r\n"
    assert lines_in("log.txt", text.encode(encoding)) == [" ".join(text.split())]


def test_two_columns_are_read_in_turn_and_broken_words_are_joined():
    left = ["The night crew opened the inlet of the sepa-", "rator and then waited for the level to fall"]
    left += ["below the second mark on the sight glass", "before anyone was allowed to touch the"]
    right = ["drain valve at the foot of the vessel, which", "had been leaking since the last shutdown"]
    right += ["and which the day crew had tagged as unfit", "for any further use in sour gas service."]

    def draw(canvas):
        for row, pair in enumerate(zip(left, right, strict=True)):  # stored across the page, as some writers do
            for column, line in enumerate(pair):
                write(canvas, [line], left=60 + 230 * column, top=300 + 12 * row)

    assert lines_in("a.pdf", pdf(draw)) == [" ".join(left + right).replace("sepa- rator", "separator")]


def test_text_stored_from_the_bottom_up_is_read_from_the_top():
    def draw(canvas):
        for top, line in [(400, "Third, restart."), (350, "Second, flush."), (300, "First, isolate.")]:
            write(canvas, [line], top=top)

    assert lines_in("a.pdf", pdf(draw)) == ["First, isolate.", "Second, flush.", "Third, restart."]


def test_running_headers_and_page_numbers_go_but_each_pages_own_date_stays():
    def page(number):
        def draw(canvas):
            write(canvas, ["Kirana Field Daily Log"], top=30)
            write(canvas, [f"Date: {10 + 2 * number} March 2024"], top=60)
            write(canvas, [f"Uncontrolled copy, sheet {number} of 7"], top=780)

        return draw

    lines = lines_in("a.pdf", pdf(*map(page, range(1, 8))))
    assert lines[0] == "Kirana Field Daily Log"
    assert lines[3:] == [f"Date: {day} March 2024" for day in range(14, 25, 2)]


def test_a_table_without_rules_keeps_its_header():
    rows = [["Depth", "Angle", "Azimuth"], ["1200", "4.5", "88"], ["1230", "5.1", "90"]]
    content = pdf(lambda canvas: table(canvas, rows, ruled=False))
    assert lines_in("a.pdf", content) == [
        "Depth: 1200; Angle: 4.5; Azimuth: 88",
        "Depth: 1230; Angle: 5.1; Azimuth: 90",
    ]


def test_a_forms_value_stays_with_the_label_above_or_beside_it():
    def draw(canvas):
        canvas.grid([50, 250, 450], [600, 565])
        for left, label, value in [(54, "RIG", "Garuda 7"), (254, "WATER DEPTH", "62 m")]:
            write(canvas, [label], left, 210, 7, "Helvetica-Bold")
            write(canvas, [value], left, 228)
        table(canvas, [["Supervisor:", "Night lead", "Phone:", "4471"]], top=300, ruled=False)

    assert lines_in("a.pdf", pdf(draw)) == ["RIG: Garuda 7; WATER DEPTH: 62 m", "Supervisor: Night lead; Phone: 4471"]


def test_a_word_that_a_narrow_cell_broke_is_mended():
    def draw(canvas):
        write(canvas, ["A survey is taken at each stand."])
        table(canvas, [["Hour", "Activity"], ["04:00", "took a surv\ney"]])

    assert lines_in("a.pdf", pdf(draw))[-1] == "Hour: 04:00; Activity: took a survey"


@pytest.mark.parametrize(("turn", "upright"), [(0, True), (90, False), (90, True), (270, False)])
def test_turned_pages_are_read_and_their_boxes_lie_on_the_ink(turn, upright):
    def draw(canvas):
        if not upright:
            canvas.translate(500, 0)
            canvas.rotate(90)
        write(canvas, ["Close the choke.", "Then open the wing valve."], left=100, top=500)

    document = pypdfium2.PdfDocument(pdf(draw))
    document[0].set_rotation(turn)
    content = files.saved(document)
    (chunk,) = chunks_of(extract("a.pdf", content))
    assert chunk.snippet == "Close the choke.\nThen open the wing valve."
    shown = render("a.pdf", content, 1, 800)
    ink = shown.convert("L").point(lambda value: 255 * (value < 128)).getbbox()
    edges = list(zip(*(box for line in chunk.boxes for box in line), strict=True))
    marked = [pick(edge) * size for pick, edge, size in zip((min, min, max, max), edges, shown.size * 2, strict=True)]
    assert marked == pytest.approx(ink, abs=5)


def test_chunks_stay_on_their_page_and_carry_their_section():
    steps = " ".join(f"Step {number} is to check gauge {number} and write its reading down." for number in range(30))
    chunks = chunks_of(extract("a.txt", f"START-UP\n\n{steps}\fThe last gauge is read twice.".encode()))
    assert {chunk.heading for chunk in chunks} == {"START-UP"}
    assert max(len(chunk.snippet.split()) for chunk in chunks) <= 80
    assert " ".join(chunk.snippet for chunk in chunks[:-1]).split() == f"START-UP {steps}".split()
    assert (chunks[-1].page_no, chunks[-1].snippet) == (2, "The last gauge is read twice.")


def test_word_pages_follow_its_page_breaks():
    document = docx.Document()
    document.add_paragraph("On the first.")
    document.add_page_break()
    document.add_paragraph("On the second.")
    chunks = chunks_of(extract("a.docx", files.saved(document)))
    assert [(chunk.page_no, chunk.snippet) for chunk in chunks] == [(1, "On the first."), (2, "On the second.")]


RUNS = ["Test to ", "500", " 600", "1", " psi"]  # the second is struck out, and the fourth is a footnote's mark


def marked_word():
    document = docx.Document()
    runs = list(map(document.add_paragraph().add_run, RUNS))
    runs[0].font.strike, runs[1].font.strike, runs[3].font.superscript = False, True, True
    return files.saved(document)


def marked_slide():
    deck = pptx.Presentation()
    paragraph = deck.slides.add_slide(deck.slide_layouts[6]).shapes.add_textbox(0, 0, 9, 9).text_frame.paragraphs[0]
    for text, marks in zip(
        RUNS, [{"strike": "noStrike"}, {"strike": "sngStrike"}, {}, {"baseline": "30000"}, {}], strict=True
    ):
        run = paragraph.add_run()
        run.text = text
        run.font._rPr.attrib.update(marks)
    return files.saved(deck)


@pytest.mark.parametrize(
    ("name", "make"),
    [
        ("a.docx", marked_word),
        ("a.pptx", marked_slide),
        ("a.html", lambda: b"<p>Test to <s>500</s> 600<sup><a href=#1>1</a></sup> psi"),
        ("a.md", lambda: b"Test to ~~500~~ 600<sup>1</sup> psi"),
    ],
)
def test_a_struck_out_figure_goes_and_a_raised_digit_stays_apart(name, make):
    assert lines_in(name, make()) == ["Test to 600¹ psi"]


@pytest.mark.parametrize("rise", [2.5, 3.3, 4.5])
def test_a_power_in_a_pdf_is_not_a_figures_last_digits(rise):
    def draw(canvas):
        text = canvas.beginText(50, 500)
        for letters, size, height in [("The seal leaks 5 x 10", 10, 0), ("-12", 6.5, rise), (" litres a day.", 10, 0)]:
            text.setFont("Helvetica", size)
            text.setRise(height)
            text.textOut(letters)
        canvas.drawText(text)

    assert lines_in("a.pdf", pdf(draw)) == ["The seal leaks 5 x 10⁻¹² litres a day."]


def test_a_figure_is_indexed_without_its_footnotes_mark():
    assert words("600¹ m³") == ["600", "1", "m3"]


def test_a_line_break_inside_inline_markup_parts_two_figures():
    assert lines_in("a.html", b"<p><b>500<br>600</b>") == ["500 600"]


def test_cells_read_as_excel_shows_them_and_hidden_sheets_stay_hidden():
    book = openpyxl.Workbook()
    book.active.append(["Day", "Uptime", "Oil"])
    book.active.append([datetime.fromisoformat("2024-03-05"), 0.925, 1200.0])
    book.active["B2"].number_format = "0.0%"
    book.create_sheet("Salaries").append(["secret"])
    book["Salaries"].sheet_state = "hidden"
    assert lines_in("a.xlsx", files.saved(book)) == ["Sheet", "Day: 2024-03-05; Uptime: 92.5%; Oil: 1200"]


def test_a_cell_that_spans_rows_belongs_to_each():
    rows = "<tr><th>Area<th>Tank<th>Level<tr><td rowspan=2>North<td>T-1<td>40<tr><td>T-2<td>55"
    assert lines_in("a.html", f"<table>{rows}</table>".encode())[-1] == "Area: North; Tank: T-2; Level: 55"


def test_an_indonesian_regulation_is_titled_by_its_number_and_subject():
    cover = "PERATURAN PEMERINTAH REPUBLIK INDONESIA\nNOMOR 99 TAHUN 2031\nTENTANG\nSUMUR TUA\nDENGAN RAHMAT TUHAN"
    assert title_of(extract("pp.txt", cover.encode()), "pp.txt") == (
        "Peraturan Pemerintah Nomor 99 Tahun 2031 tentang Sumur Tua"
    )


def test_a_scan_is_read_by_ocr():
    pytest.importorskip("rapidocr")
    content = files.saved(files.picture("Casing pressure was 740 psi"), "PNG")
    assert lines_in("gauge.png", content) == ["Casing pressure was 740 psi"]


def test_without_ocr_a_scanned_page_is_marked_and_a_blank_one_is_not(monkeypatch):
    monkeypatch.setattr(ocr, "available", lambda: False)
    pages = extract("a.pdf", pdf("Typed text.", files.scan("Scanned text"), ""))
    assert [page.needs_ocr for page in pages] == [False, True, False]


def bomb():
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("word/document.xml", b" " * 2_000_000)
    return buffer.getvalue()


@pytest.mark.parametrize(
    ("name", "content", "reason"),
    [
        ("a.pdf", b"", "is empty"),
        ("a.pdf", pdf("Secret.", encrypt="key"), "encrypted"),
        ("a.pdf", pdf("Cut short.")[:300], "damaged"),
        ("a.pdf", pdf(""), "holds no text"),
        ("a.pdf", pdf(*"abcd"), "has 4 pages, and the limit is 3"),
        ("a.docx", b"\xd0\xcf\x11\xe0 locked", "encrypted"),
        ("a.docx", pdf("Misnamed."), "not a .docx file"),
        ("a.docx", bomb(), "unpacks to more than 1 MB"),
        ("a.png", b"not a picture", "damaged"),
        ("a.txt", b" \n ", "holds no text"),
        ("a.txt", bytes(range(256)) * 4, "not text"),
        ("a.dwg", b"drawing", "not supported"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_file_is_refused_with_its_reason(name, content, reason, monkeypatch):
    monkeypatch.setattr(limits, "MOST_PAGES", 3)
    monkeypatch.setattr(limits, "MOST_UNPACKED_BYTES", limits.MEGABYTE)
    with pytest.raises(Unreadable, match=reason):
        extract(name, content)


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.lists(st.text("abAB1.:;()- \n", min_size=1, max_size=12), max_size=150))
def test_chunking_loses_no_word_of_a_text(parts):
    text = "Start " + " ".join(parts)
    assert " ".join(lines_in("a.txt", text.encode())).split() == text.split()


@settings(max_examples=60, derandomize=True, deadline=None)
@given(
    st.lists(
        st.lists(st.sampled_from(["", "7", "Rate:", "oil", "Top depth", "12.5"]), min_size=1, max_size=5), max_size=6
    )
)
def test_no_cell_of_a_table_is_lost(rows):
    text = " ".join(lines_in("a.html", files.html("Title", "Text.", rows)))
    for cell in {cell for row in rows for cell in row}:
        assert cell.rstrip(":") in text


@settings(max_examples=40, derandomize=True, deadline=None)
@given(st.integers(0, 1500), st.binary(min_size=1, max_size=8))
def test_a_damaged_pdf_is_read_or_refused_and_nothing_else(place, noise):
    content = pdf(lambda canvas: table(canvas, ROWS), pageCompression=0)
    with suppress(Unreadable):
        assert chunks_of(extract("a.pdf", content[:place] + noise + content[place + len(noise) :]))
