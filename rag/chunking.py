"""Cutting pages into chunks that follow the document's structure."""

import math
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from itertools import islice

from rag.extraction.blocks import NOWHERE, Block, Page, Word, around, text_of
from rag.language import sentence_spans
from rag.models import Chunk
from rag.outline import CAPTION, Lists, places_of

CHUNK_WORDS = 75  # with its title and heading, about what the encoder reads at once
_LINE_WORDS = 110
HEADING_CHARACTERS = 240
_IN_TABLE = ("row", "cell")


@dataclass
class _Piece:
    """A paragraph's sentences or a table's row, and the heading under which it stands."""

    lines: list[list[Word]]
    section: str
    lead: str = ""  # a table's caption, or the sentence that opens a list
    opens_section: bool = False
    is_heading: bool = False  # or a row that heads its prose: it stays with what follows


def chunks_of(pages: list[Page], wells: Collection[str] = ()) -> list[Chunk]:
    """Return unsaved chunks. Each holds one sentence or table row a line, and stays on one page and in one section."""
    chunks: list[Chunk] = []
    pieces = _pieces(pages, wells)
    for page in pages:
        for heading, lines in _packed(list(islice(pieces, len(page.blocks)))):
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


def _pieces(pages: list[Page], wells: Collection[str]) -> Iterator[_Piece]:
    """One for each block."""
    blocks = [block for page in pages for block in page.blocks]
    lists, caption, row = Lists(), "", ""
    for number, (block, place) in enumerate(zip(blocks, places_of(pages, wells), strict=True)):
        in_table = number > 0 and blocks[number - 1].kind in _IN_TABLE
        lists = Lists() if place.opens or place.is_heading else lists
        if place.is_heading:
            yield _Piece([block.words], place.section, opens_section=place.opens, is_heading=True)
        elif block.kind == "row":
            caption, row = caption if in_table else _caption(blocks, number), block.text
            narrated = [following.kind for following in blocks[number + 1 : number + 2]] == ["cell"]
            yield _Piece(_cut(block.words), place.section, caption, narrated or place.opens, is_heading=narrated)
        elif block.kind == "cell":
            yield _Piece(_sentences(block), place.section, row if in_table else "")
        else:
            lines = _sentences(block)
            yield _Piece(lines, place.section, lists.lead_of(block, text_of(lines[-1])), place.opens)


def _sentences(block: Block) -> list[list[Word]]:
    spans = sentence_spans([word.text for word in block.words])
    return [line for span in spans for line in _cut(block.words[span])]


def _caption(blocks: list[Block], first_row: int) -> str:
    before = blocks[max(0, first_row - 1) : first_row]
    after = [block for block in blocks[first_row : first_row + 200] if block.kind not in _IN_TABLE][:1]
    if named := next((block for block in before + after if CAPTION.match(block.text)), None):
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
        parts = [*section.split(" · "), "" if lead in text else lead]
        return " · ".join(part[:HEADING_CHARACTERS] for part in parts if part), lines

    for piece in pieces:
        for number, line in enumerate(piece.lines):
            size = sum(map(len, lines))
            # A paragraph that fits a chunk of its own is not split to fill this one.
            coming = sum(map(len, piece.lines)) if number == 0 and size > CHUNK_WORDS / 2 else len(line)
            full = size + coming > CHUNK_WORDS and size > CHUNK_WORDS / 3
            opens = piece.opens_section and number == 0
            if lines and ((has_body and (opens or full)) or size > CHUNK_WORDS):
                yield chunk()
                lines, has_body = [], False
            if not has_body:
                section, lead = piece.section, ""
            lead = lead or piece.lead
            lines.append(line)
            has_body = has_body or not piece.is_heading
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
