"""The demo company's documents, typeset from the text files in `fixtures/demo/documents`.

In those files "# " starts the title, "## " a heading and "|" a table's row, "---" breaks the page, and any other line
is a paragraph. `plan.pdf.txt` becomes `plan.pdf`.
"""

from collections.abc import Container, Iterator
from dataclasses import dataclass
from io import BytesIO
from itertools import groupby
from typing import Any
from xml.sax.saxutils import escape

import docx
from django.conf import settings
from reportlab.lib import colors
from reportlab.lib.pagesizes import A4
from reportlab.lib.styles import getSampleStyleSheet
from reportlab.platypus import PageBreak, Paragraph, SimpleDocTemplate, Table

Block = tuple[str, Any]  # "Title", "Heading2" or "BodyText" with its text, "table" with its rows, or "break"

_MARKS = {"#": "Title", "##": "Heading2", "---": "break"}
_TABLE_STYLE = [
    ("GRID", (0, 0), (-1, -1), 0.5, colors.lightgrey),
    ("BACKGROUND", (0, 0), (-1, 0), colors.whitesmoke),
    ("FONTNAME", (0, 0), (-1, 0), "Helvetica-Bold"),
    ("FONTSIZE", (0, 0), (-1, -1), 9),
]


@dataclass(frozen=True)
class DemoDocument:
    name: str
    title: str
    content: bytes


def documents(skip: Container[str] = ()) -> Iterator[DemoDocument]:
    for path in sorted((settings.FIXTURES_DIR / "demo" / "documents").glob("*.txt")):
        if path.stem in skip:
            continue
        blocks = list(_blocks(path.read_text(encoding="utf-8")))
        typeset = _pdf if path.stem.endswith(".pdf") else _word
        yield DemoDocument(path.stem, blocks[0][1], typeset(blocks))


def _blocks(text: str) -> Iterator[Block]:
    for is_table, lines in groupby(text.splitlines(), key=lambda line: line.startswith("|")):
        if is_table:
            yield "table", [[cell.strip() for cell in line.split("|")[1:]] for line in lines]
            continue
        for line in lines:
            mark, _, rest = line.partition(" ")
            yield (_MARKS[mark], rest) if mark in _MARKS else ("BodyText", line)


def _pdf(blocks: list[Block]) -> bytes:
    styles, file = getSampleStyleSheet(), BytesIO()
    story: list[Any] = []
    for kind, content in blocks:
        if kind == "table":
            story.append(Table(content, style=_TABLE_STYLE, hAlign="LEFT", spaceBefore=10, spaceAfter=8))
        else:
            story.append(PageBreak() if kind == "break" else Paragraph(escape(content), styles[kind]))
    SimpleDocTemplate(file, pagesize=A4, title=blocks[0][1], author="", invariant=True).build(story)
    return file.getvalue()


def _word(blocks: list[Block]) -> bytes:
    document, file = docx.Document(), BytesIO()
    document.core_properties.title = blocks[0][1]
    for kind, content in blocks:
        if kind == "table":
            table = document.add_table(0, len(content[0]), "Table Grid")
            for row in content:
                for cell, text in zip(table.add_row().cells, row, strict=True):
                    cell.text = text
        elif kind == "break":
            document.add_page_break()
        else:
            document.add_paragraph(content, {"Title": "Title", "Heading2": "Heading 1"}.get(kind))
    document.save(file)
    return file.getvalue()
