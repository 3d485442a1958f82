"""Cutting pages into chunks that follow the document's structure, and finding its title."""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import PurePath
from statistics import median

from rag import tags
from rag.extraction.blocks import NOWHERE, Block, Page, Word, around, text_of
from rag.language import LIST_MARKER, sentence_spans
from rag.models import Chunk

CHUNK_WORDS = 75  # with its title and heading, about what the encoder reads at once
_LINE_WORDS = 110
_HEADING_CHARACTERS = 240
_TITLE_CHARACTERS = 90
_CAPTION = re.compile(r"(?:Table|Tabel|TABLE|TABEL)\s+[\dA-Z]")


@dataclass
class _Piece:
    """A paragraph's sentences or a table's row, and the heading under which it stands."""

    lines: list[list[Word]]
    section: str
    lead: str = ""  # a table's caption, or the sentence that opens a list
    opens_section: bool = False


def chunks_of(pages: list[Page]) -> list[Chunk]:
    """Return unsaved chunks. Each holds one sentence or table row a line, and stays on one page."""
    chunks: list[Chunk] = []
    outline = _Outline()
    for page in pages:
        for heading, lines in _packed(list(outline.pieces(page.blocks))):
            chunks.append(
                Chunk(
                    position=len(chunks),
                    page_no=page.number,
                    heading=heading,
                    snippet="\n".join(text_of(line) for line in lines),
                    boxes=[_boxes(line, page) for line in lines],
                )
            )
    return chunks


class _Outline:
    """Follows headings and lists from page to page."""

    def __init__(self) -> None:
        self.section = self.list_lead = ""

    def pieces(self, blocks: list[Block]) -> Iterator[_Piece]:
        caption = ""
        for number, block in enumerate(blocks):
            before = blocks[number - 1] if number else None
            if block.kind == "heading" and not _CAPTION.match(block.text):
                follows_heading = before is not None and before.kind == "heading"
                self.section = f"{before.text} · {block.text}" if before and follows_heading else block.text
                self.list_lead = ""
                yield _Piece([block.words], self.section, opens_section=not follows_heading)
            elif block.kind == "row":
                if before is None or before.kind != "row":
                    caption = _caption(blocks, number)
                yield _Piece(_cut(block.words), self.section, caption)
            else:
                listed = bool(LIST_MARKER.fullmatch(block.words[0].text))
                sentences = [block.words[span] for span in sentence_spans([word.text for word in block.words])]
                yield _Piece(
                    [line for words in sentences for line in _cut(words)], self.section, self.list_lead * listed
                )
                if block.text.endswith(":"):
                    self.list_lead = text_of(sentences[-1])
                elif not listed or (block.text.endswith(".") and not block.text.startswith(("•", "-"))):
                    self.list_lead = ""


def _caption(blocks: list[Block], first_row: int) -> str:
    before = blocks[max(0, first_row - 1) : first_row]
    after = [block for block in blocks[first_row : first_row + 200] if block.kind != "row"][:1]
    if named := next((block for block in before + after if _CAPTION.match(block.text)), None):
        return named.text
    return next((block.text for block in before if block.kind == "paragraph" and len(block.words) <= 20), "")


def _cut(words: list[Word]) -> list[list[Word]]:
    """Split what is too long to be one line, at a semicolon or comma where there is one."""
    lines, start = [], 0
    while len(words) - start > _LINE_WORDS:
        reach = math.ceil((len(words) - start) / math.ceil((len(words) - start) / _LINE_WORDS))
        ends = range(start + reach, start + reach // 2, -1)
        end = next((end for mark in ";," for end in ends if words[end - 1].text.endswith(mark)), start + reach)
        lines.append(words[start:end])
        start = end
    return [*lines, words[start:]]


def _packed(pieces: list[_Piece]) -> Iterator[tuple[str, list[list[Word]]]]:
    lines: list[list[Word]] = []
    section = lead = ""
    has_body = False

    def chunk() -> tuple[str, list[list[Word]]]:
        text = " ".join(text_of(line) for line in lines)
        parts = [section, "" if lead in text else lead]
        return " · ".join(part[:_HEADING_CHARACTERS] for part in parts if part), lines

    for piece in pieces:
        is_heading = piece.section.endswith(text_of(piece.lines[0]))
        for number, line in enumerate(piece.lines):
            size = sum(map(len, lines))
            # A paragraph that fits a chunk of its own is not split to fill this one.
            coming = sum(map(len, piece.lines)) if number == 0 and size > CHUNK_WORDS / 2 else len(line)
            full = size + coming > CHUNK_WORDS and (size > CHUNK_WORDS / 3 or not lines)
            if lines and ((has_body and (piece.opens_section or full)) or size > CHUNK_WORDS):
                yield chunk()
                lines, has_body = [], False
            if not has_body:
                section, lead = piece.section, ""
            lead = lead or piece.lead
            lines.append(line)
            has_body = has_body or not is_heading
    if lines:
        yield chunk()


def _boxes(words: list[Word], page: Page) -> list[list[float]]:
    """One box for each printed line that these words touch."""
    runs: list[list[Word]] = []
    for word in words:
        if word.box != NOWHERE:
            last = runs[-1][-1].box if runs else NOWHERE
            if not runs or abs(word.box.top - last.top) > word.size / 2 or word.box.left < last.left:
                runs.append([])
            runs[-1].append(word)
    return [[round(edge, 4) for edge in page.shown(around(run))] for run in runs]


def title_of(pages: list[Page], filename: str) -> str:
    """The most prominent heading of the first page, else the file's name. A date in the name tells twins apart."""
    name = PurePath(filename).stem
    opening = next((page.blocks[:12] for page in pages if page.blocks), [])
    headings = [
        block
        for block in opening
        if block.kind == "heading" and len(block.words) > 1 and len(block.text) <= _TITLE_CHARACTERS
    ]
    if not headings:
        return " ".join(name.replace("_", " ").split()) or filename
    title = max(headings, key=lambda block: round(median(word.size for word in block.words))).text.rstrip(":")
    dates = tags.dates_in(name)
    return f"{title} ({dates[0]})" if len(dates) == 1 and not tags.dates_in(title) else title
