"""Ingesting PDFs, from the file to a searchable index, against the encoder alone on the same chunks."""

import io
import time
from collections.abc import Iterator
from functools import partial

from reportlab.lib.styles import getSampleStyleSheet
from reportlab.platypus import PageBreak, Paragraph, SimpleDocTemplate, Table

from benchmarks import harness
from benchmarks.harness import Row
from benchmarks.passages import random
from rag import encoders, language, search
from rag.ingest import add_document

SIZE = 200  # pages
PAGES_A_FILE = 10

_STYLES = getSampleStyleSheet()
# Real words: made-up ones split into many more tokens, which would slow the baseline and flatter the ratio.
_WORDS = [line.split(", ")[0] for line in "".join(language.word_file("thesaurus").values()).splitlines()]
_WORDS += ["the", "of", "and", "is", "to", "in"] * 50


def measure(size: int) -> Iterator[Row]:
    encoders.fetch()
    encoder = encoders.encoder()
    assert encoder
    add_document("warm-up.pdf", report(1))
    ingesting = encoding = 0.0
    for number in range(max(1, size // PAGES_A_FILE)):
        file, started = report(PAGES_A_FILE), time.process_time()
        document = add_document(f"report-{number}.pdf", file)
        ingesting += time.process_time() - started
        texts = [search.passage(chunk) for chunk in document.chunks.all()]
        encoding += harness.timed(partial(encoder.encode_passages, texts), time.process_time)
    yield Row("ingesting pages of PDF", "the encoder alone", ingesting, encoding, 1.5, note="CPU time")


def words(count: int) -> str:
    return " ".join(random.choice(_WORDS, count)).capitalize()


def report(pages: int) -> io.BytesIO:
    story = []
    for _ in range(pages):
        story.append(Paragraph(words(4), _STYLES["Heading2"]))
        story += [Paragraph(" ".join(f"{words(16)}." for _ in range(4)), _STYLES["BodyText"]) for _ in range(5)]
        rows = [[words(1) for _ in range(4)], *random.integers(1, 5000, (5, 4)).tolist()]
        story += [Table(rows, style=[("GRID", (0, 0), (-1, -1), 0.5, "black")]), PageBreak()]
    file = io.BytesIO()
    SimpleDocTemplate(file).build(story)
    return file
