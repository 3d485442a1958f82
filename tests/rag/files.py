"""Documents of every format, made on the spot."""

import io

import docx
import openpyxl
import pptx
from PIL import Image, ImageDraw, ImageFont
from reportlab.lib.utils import ImageReader
from reportlab.pdfgen.canvas import Canvas

from rag.chunking import chunks_of
from rag.extraction import extract
from rag.ingest import add_document

WIDTH, HEIGHT = 600, 800


def pdf(*pages, **options):
    """Each page is its text, or a function that draws it."""
    buffer = io.BytesIO()
    canvas = Canvas(buffer, pagesize=(WIDTH, HEIGHT), invariant=True, **options)
    for page in pages:
        if callable(page):
            page(canvas)
        else:
            write(canvas, page.splitlines(), top=250)
        canvas.showPage()
    canvas.save()
    return buffer.getvalue()


def write(canvas, lines, left=50, top=100, size=10, font="Helvetica"):
    canvas.setFont(font, size)
    for number, line in enumerate(lines):
        canvas.drawString(left, HEIGHT - top - 1.2 * size * number, line)


def table(canvas, rows, top=200, width=125, ruled=True):
    for number, row in enumerate(rows):
        for column, cell in enumerate(row):
            font = "Helvetica-Bold" if number == 0 and ruled else "Helvetica"
            write(canvas, cell.split("\n"), 54 + width * column, top + 30 * number + 12, 9, font)
    if ruled:
        across = [50 + width * column for column in range(len(rows[0]) + 1)]
        canvas.grid(across, [HEIGHT - top - 30 * number for number in range(len(rows) + 1)])


def picture(text):
    image = Image.new("RGB", (900, 160), "white")
    ImageDraw.Draw(image).text((30, 60), text, fill="black", font=ImageFont.load_default(36))
    return image


def scan(text):
    return lambda canvas: canvas.drawImage(ImageReader(picture(text)), 0, 500, WIDTH, 107)


def saved(document, *args):
    buffer = io.BytesIO()
    document.save(buffer, *args)
    return buffer.getvalue()


def word_table(document, rows):
    for cells, texts in zip(document.add_table(len(rows), len(rows[0])).rows, rows, strict=True):
        for cell, text in zip(cells.cells, texts, strict=True):
            cell.text = text


def word(heading, text, rows):
    document = docx.Document()
    document.add_heading(heading)
    document.add_paragraph(text)
    word_table(document, rows)
    return saved(document)


def slides(heading, text, rows):
    deck = pptx.Presentation()
    slide = deck.slides.add_slide(deck.slide_layouts[1])
    slide.shapes.title.text, slide.placeholders[1].text = heading, text
    grid = slide.shapes.add_table(len(rows), len(rows[0]), 0, 5_000_000, 6_000_000, 1_000_000).table
    for number, row in enumerate(rows):
        for column, cell in enumerate(row):
            grid.cell(number, column).text = cell
    return saved(deck)


def workbook(heading, text, rows):
    book = openpyxl.Workbook()
    book.active.title = heading
    for row in [[text], [], *rows]:
        book.active.append(row)
    return saved(book)


def html(heading, text, rows):
    cells = "".join("<tr>" + "".join(f"<td>{cell}</td>" for cell in row) + "</tr>" for row in rows)
    return f"<nav>Home</nav><script>x()</script><h1>{heading}</h1><p>{text}</p><table>{cells}</table>".encode()


def markdown(heading, text, rows):
    lines = [" | ".join(row) for row in [rows[0], ["---"] * len(rows[0]), *rows[1:]]]
    return "\n".join([f"# {heading}", "", text, "", *lines]).encode()


def report(heading, text, rows):
    def draw(canvas):
        write(canvas, [heading], size=16, font="Helvetica-Bold")
        write(canvas, [text], top=140)
        table(canvas, rows)

    return pdf(draw)


def lines_in(name, content):
    return [line for chunk in chunks_of(extract(name, content)) for line in chunk.snippet.split("\n")]


def add(name, content, **options):
    return add_document(name, io.BytesIO(content.encode() if isinstance(content, str) else content), **options)
