"""A passage keeps what it stands under, and holds what the page shows."""

import io

import docx
import openpyxl
import pptx
import pytest
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from hypothesis import given, settings
from hypothesis import strategies as st
from openpyxl.cell.rich_text import CellRichText, TextBlock
from openpyxl.cell.text import InlineFont
from openpyxl.styles import Font
from reportlab.pdfbase.pdfdoc import PDFArray, PDFDictionary, PDFName

from rag.chunking import chunks_of
from rag.extraction import extract
from tests.rag.files import HEIGHT, lines_in, pdf, saved, slides, table, word_table, write


def headings(name, content, wells=()):
    """Each line's heading."""
    chunks = chunks_of(extract(name, content.encode() if isinstance(content, str) else content), wells)
    return {line: chunk.heading for chunk in chunks for line in chunk.snippet.split("\n")}


@pytest.mark.parametrize("opener", ["{n}. {well}", "Sumur : {well}", "*{well}* (Rig 4)", "Well {well}:", "{well}"])
def test_each_wells_section_is_a_passage_under_its_name(opener):
    text = "\n".join(
        [
            "NORTH AREA",
            opener.format(n=1, well="TBR-11"),
            "Depth: 410 m",
            "FORECAST",
            "Run casing.",
            "SOUTH AREA",
            opener.format(n=2, well="GLM-03"),
            "Depth: 980 m",
            "FORECAST",
            "Log the hole.",
            "SAFETY NOTES",
            "No one was hurt.",
        ]
    )
    under = headings("morning.txt", text)
    assert under["Depth: 410 m"] == "NORTH AREA · TBR-11"
    assert under["Run casing."] == "NORTH AREA · TBR-11 · FORECAST"
    assert under["Log the hole."] == "SOUTH AREA · GLM-03 · FORECAST"
    assert under["No one was hurt."] == "SAFETY NOTES"


def test_a_wells_section_goes_on_over_a_page_and_days_lie_within_it():
    text = "Tebar 1\nMonday, 3 March 2025\nRigged up.\n4 March 2025: Spudded.\n\fDrilled on.\nTebar 2\nWaited."
    under = headings("log.txt", text + "\n5 March 2025: Moved.", {"tebar1", "tebar2"})
    assert under["Rigged up."] == "Tebar 1 · 3 March 2025"
    assert under["Drilled on."] == "Tebar 1 · 4 March 2025"
    assert under["Waited."] == "Tebar 2"


def test_a_list_of_codes_opens_no_sections():
    assert set(headings("a.txt", "Isolate these:\n1. PSV-11\n2. PSV-12\nThen drain the line.").values()) == {""}


def test_headings_with_levels_give_the_whole_path():
    text = "# Report\n\nIntro.\n\n## Cranes\n\nA.\n\n### Wind\n\nStop at 20 knots.\n\n## Boats\n\nWear a vest."
    under = headings("a.md", text)
    assert (under["Stop at 20 knots."], under["Wear a vest."]) == ("Cranes · Wind", "Boats")


@pytest.mark.parametrize("name", ["a.md", "a.txt"])
def test_every_item_of_a_long_list_knows_its_lead_in(name):
    items = [f"{number}. Fault {'very ' * 40}number {word}." for number, word in enumerate(["one", "two", "six"], 1)]
    under = headings(name, "\n\n".join(["Three faults were seen:", *items, "Closed " * 60]))
    assert [heading for line, heading in under.items() if "six" in line] == ["Three faults were seen:"]
    assert list(under.values())[-1] == ""


def test_an_outer_list_goes_on_after_an_inner_one():
    filler = "word " * 70
    under = headings("a.txt", f"You must:\n(a) keep:\n(1) logs {filler}\n(2) maps {filler}\n(b) report {filler}")
    assert list(under.values())[-2:] == ["(a) keep:", "You must:"]


def test_numbered_items_that_fill_their_lines_stay_apart():
    items = ["(1) Gloves of the kind that is issued", "(2) Boots of the kind that are issued"]
    assert lines_in("a.pdf", pdf("\n".join(items))) == items


@settings(max_examples=40, derandomize=True, deadline=None)
@given(
    st.lists(st.sampled_from(["AB-1", "Well: AB-2", "2 May 2024", "NOTES", "Do:", "a. x", "1) y:", "\f", "-", "Z."]))
)
def test_sections_lose_no_word(lines):
    text = "\n".join(["Start.", *lines])
    assert " ".join(lines_in("a.txt", text.encode())).split() == text.split()


def test_merged_cells_label_every_row_and_column_that_they_span():
    book = openpyxl.Workbook()
    rows = [
        ["Site", "Pump", "Flow"],
        [None, None, "Low", "High"],
        ["Duty"],
        ["Tebar", "P-1", 4, 9],
        [None, "P-2", 5, 8],
    ]
    for row in rows:
        book.active.append(row)
    for area in ("A1:A2", "B1:B2", "C1:D1", "A3:D3", "A4:A5"):
        book.active.merge_cells(area)
    assert lines_in("a.xlsx", saved(book))[-1] == "Duty; Site: Tebar; Pump: P-2; Flow Low: 5; Flow High: 8"


def test_a_pdf_table_keeps_its_header_and_its_tall_label_over_a_page_break():
    def first(canvas):
        for number, row in enumerate([["Site", "Pump", "Duty"], ["Tebar", "P-1", "main"], ["", "P-2", "spare"]]):
            for column, cell in enumerate(row):
                write(canvas, [cell], 54 + 125 * column, 612 + 30 * number, 9, "Helvetica" + "-Bold" * (not number))
        canvas.grid([50, 175, 300, 425], [200, 170, 110])
        canvas.line(175, 140, 425, 140)

    def second(canvas):
        for number, row in enumerate([["", "P-3", "idle"], ["Gelam", "P-4", "main"]]):
            for column, cell in enumerate(row):
                write(canvas, [cell], 54 + 125 * column, 312 + 30 * number, 9)
        canvas.grid([50, 175, 300, 425], [500, 470, 440])

    assert lines_in("a.pdf", pdf(first, second))[1:] == [
        "Site: Tebar; Pump: P-2; Duty: spare",
        "Site: Tebar; Pump: P-3; Duty: idle",
        "Site: Gelam; Pump: P-4; Duty: main",
    ]


def test_a_new_table_on_the_next_page_has_its_own_header():
    pages = [[["Pump", "Flow"], ["P-1", "4"]], [["Tank", "Level"], ["T-1", "7"]]]
    content = pdf(*(lambda canvas, rows=rows: table(canvas, rows) for rows in pages))
    assert lines_in("a.pdf", content) == ["Pump: P-1; Flow: 4", "Tank: T-1; Level: 7"]


def test_a_pdf_forms_fields_are_read_as_filled_in():
    def draw(canvas):
        write(canvas, ["Issued to:", "", "", "Shift:", "", "", "PIN:"])
        form = canvas.acroForm
        form.textfield(name="a", value="the night crew", x=130, y=HEIGHT - 105, width=200, height=18)
        form.choice(name="b", value="n", options=[("Day", "d"), ("Night", "n")], x=130, y=659, width=90, height=18)
        form.textfield(name="c", value="4711", fieldFlags="password", x=130, y=623, width=90, height=18)
        for top, label, checked in ((300, "Fire watch", True), (330, "Radiography", False)):
            form.checkbox(name=label, checked=checked, x=50, y=HEIGHT - top - 2, size=10)
            write(canvas, [label], left=62, top=top)

    text = " ".join(lines_in("a.pdf", pdf(draw)))
    assert text == "Issued to: the night crew Shift: Night PIN: ☒ Fire watch ☐ Radiography"


def struck_pdf(by_comment):
    def draw(canvas):
        write(canvas, ["The limit is 25 20 knots."])
        left, right = (50 + canvas.stringWidth(text) for text in ("The limit is ", "The limit is 25"))
        if by_comment:
            area = PDFArray([left, HEIGHT - 102, right, HEIGHT - 91])
            canvas._addAnnotation(PDFDictionary({"Subtype": PDFName("StrikeOut"), "Rect": area}))
        else:
            canvas.line(left, HEIGHT - 97, right, HEIGHT - 97)
        canvas.line(50, HEIGHT - 101.5, 90, HEIGHT - 101.5)  # underlined
        canvas.line(20, HEIGHT - 97, 400, HEIGHT - 97)  # a rule that happens to cross the line

    return pdf(draw)


def struck_workbook():
    book = openpyxl.Workbook()
    book.active["A1"] = CellRichText("The limit is ", TextBlock(InlineFont(strike=True), "25 "), "20 knots.")
    book.active["A2"] = "Stop at 30."
    book.active["A2"].font = Font(strike=True)
    return saved(book)


def struck_by_style():
    document = docx.Document()
    document.styles.add_style("Withdrawn", docx.enum.style.WD_STYLE_TYPE.CHARACTER).font.strike = True
    paragraph = document.add_paragraph("The limit is ")
    paragraph.add_run("25 ", "Withdrawn")
    paragraph.add_run("20 knots.")
    return saved(document)


@pytest.mark.parametrize(
    ("name", "make"),
    [
        ("a.pdf", lambda: struck_pdf(False)),
        ("a.pdf", lambda: struck_pdf(True)),
        ("a.xlsx", struck_workbook),
        ("a.docx", struck_by_style),
    ],
)
def test_struck_out_text_is_not_read(name, make):
    assert lines_in(name, make())[-1] == "The limit is 20 knots."


def test_a_word_forms_fields_are_read_and_its_prompts_are_not():
    document = docx.Document()
    field = '<w:r {}><w:fldChar w:fldCharType="begin"><w:ffData>{}</w:ffData></w:fldChar></w:r>'
    control = "<w:sdt {}><w:sdtPr>{}</w:sdtPr><w:sdtContent><w:r><w:t>{}</w:t></w:r></w:sdtContent></w:sdt>"
    choices = '<w:ddList><w:result w:val="1"/><w:listEntry w:val="Day"/><w:listEntry w:val="Night"/></w:ddList>'
    for label, xml in {
        "Purged:": field.format(nsdecls("w"), "<w:checkBox><w:checked/></w:checkBox>"),
        "Shift:": field.format(nsdecls("w"), choices),
        "Area: ": control.format(nsdecls("w"), "", "Jetty"),
        "Remarks: ": control.format(nsdecls("w"), "<w:showingPlcHdr/>", "Click here"),
    }.items():
        document.add_paragraph(label)._p.append(parse_xml(xml))
    assert lines_in("a.docx", saved(document)) == ["Purged: ☒", "Shift: Night", "Area: Jetty", "Remarks:"]


def test_a_word_table_keeps_its_header_over_a_page_break():
    document = docx.Document()
    word_table(document, [["Pump", "Site", "Duty"], ["P-1", "Tebar", "main"], ["P-2", "Gelam", "spare"]])
    document.tables[0].cell(2, 0).paragraphs[0].paragraph_format.page_break_before = True
    last = chunks_of(extract("a.docx", saved(document)))[-1]
    assert (last.page_no, last.snippet) == (2, "Pump: P-2; Site: Gelam; Duty: spare")


def test_a_slide_keeps_its_list_and_its_merged_label():
    rows = [["Site", "Pump", "Flow"], ["Tebar", "P-1", "4"], ["", "P-2", "5"]]
    deck = pptx.Presentation(io.BytesIO(slides("Pumps", "Check two things:\nSeals\nBearings", rows)))
    grid = deck.slides[0].shapes[-1].table
    grid.cell(1, 0).merge(grid.cell(2, 0))
    lines = lines_in("a.pptx", saved(deck))
    assert (lines[2:4], lines[-1]) == (["• Seals", "• Bearings"], "Site: Tebar; Pump: P-2; Flow: 5")


def test_a_banner_within_a_pdf_table_labels_the_rows_below_it():
    def draw(canvas):
        for number, row in enumerate([["Pump", "Flow"], ["P-1", "4"], ["Standby"], ["P-2", "5"]]):
            for column, cell in enumerate(row):
                write(canvas, [cell], 54 + 125 * column, 312 + 30 * number, 9, "Helvetica" + "-Bold" * (not number))
        canvas.grid([50, 300], [500, 470, 440, 410, 380])
        canvas.lines([(175, 500, 175, 440), (175, 410, 175, 380)])

    assert lines_in("a.pdf", pdf(draw)) == ["Pump: P-1; Flow: 4", "Standby; Pump: P-2; Flow: 5"]


def test_a_days_entry_in_a_log_is_one_passage():
    log = b"3 March 2025: Rigged up. Tested the stack. Found a leak.\n\n4 March 2025: Changed the seal. Spudded."
    assert [chunk.snippet.split("\n") for chunk in chunks_of(extract("log.md", log))] == [
        ["3 March 2025: Rigged up.", "Tested the stack.", "Found a leak."],
        ["4 March 2025: Changed the seal.", "Spudded."],
    ]


def test_an_article_opens_after_a_full_line():
    lines = ["Pasal 4", "Setiap tangki timbun wajib dikuras oleh regu jaga.", "Pasal 5", "Pagar dicat."]
    assert headings("aturan.pdf", pdf("\n".join(lines)))["Pagar dicat."] == "Pasal 5"
