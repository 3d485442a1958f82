"""HTML, Markdown and plain text."""

import re
from collections.abc import Callable, Iterator
from typing import Any

import lxml.html
from charset_normalizer import from_bytes
from django.utils.translation import gettext as _
from markdown_it import MarkdownIt

from rag.extraction import limits
from rag.extraction.blocks import Block, Page, Unreadable, Word, raised, words_of
from rag.extraction.lines import names_a_section
from rag.extraction.tables import Cell, Row, table_blocks
from rag.language import LIST_MARKER

_HEADINGS = {"h1", "h2", "h3", "h4", "h5", "h6"}
_INLINE = {"a", "abbr", "b", "code", "em", "font", "i", "ins", "label", "mark", "small", "span", "strong"}
_INLINE |= {"sub", "sup", "time", "u"}
_STRUCK_OUT = "//del | //s | //strike"
_NOT_CONTENT = f"//head | //script | //style | //nav | //noscript | //template | //svg | //comment() | {_STRUCK_OUT}"
_FRONT_MATTER = re.compile(r"\A---\r?\n((?:\w[^\n:]*:.*\n)+)---")  # Markdown would make a heading of it
_BULLETS = "•◦▪"
_WRAPPED_LINE = 55  # characters; a shorter line was ended by its writer


def _decoded(content: bytes) -> str:
    limits.check_characters(len(content))
    match = from_bytes(content, cp_isolation=["utf_8", "utf_16", "cp1252"]).best()
    if match is None:
        raise Unreadable(_("The file is not text in UTF-8, UTF-16 or Windows-1252."))
    return str(match).lstrip("\ufeff")


def read_text(content: bytes, progress: Callable[[float], None]) -> list[Page]:
    """A form feed starts a new page."""
    pages = _decoded(content).rstrip().split("\f")
    limits.check_pages(len(pages))
    return [Page(number, list(_text_blocks(text))) for number, text in enumerate(pages, 1)]


def _text_blocks(text: str) -> Iterator[Block]:
    words: list[Word] = []
    for line in [*text.splitlines(), ""]:
        own = words_of(line)
        starts_anew = not own or LIST_MARKER.fullmatch(own[0].text) or re.match(r"\s*[A-Z][\w ]{0,30}: ", line)
        if words and starts_anew:
            yield Block("paragraph", words)
            words = []
        words += own
        if words and len(line) < _WRAPPED_LINE:
            title = len(words) == len(own) and re.fullmatch(r"[A-Z][A-Z &,/-]{3,}", line.strip())
            yield Block("heading" if title or names_a_section(line.strip()) else "paragraph", words)
            words = []


def read_markdown(content: bytes, progress: Callable[[float], None]) -> list[Page]:
    text = _FRONT_MATTER.sub(lambda matter: re.sub(r"\r?\n", "\n\n", matter[1]) + "\n", _decoded(content))
    return _page(MarkdownIt("commonmark").enable(["table", "strikethrough"]).render(text))


def read_html(content: bytes, progress: Callable[[float], None]) -> list[Page]:
    return _page(_decoded(content))


def _page(html: str) -> list[Page]:
    if not html.strip():
        return [Page(1)]
    root = lxml.html.document_fromstring(html.encode(), lxml.html.HTMLParser(encoding="utf-8"))
    for element in root.xpath(_NOT_CONTENT):
        if element.getparent() is not None:
            element.drop_tree()
    for element in root.xpath("//sup | //sup//*"):
        element.text = raised(element.text or "")
    for element in root.iter("br", "div", "p"):  # inside a link or a heading, these part words too
        element.tail = f" {element.tail or ''}"
    for item in root.iter("li"):
        first = item[0] if len(item) and item[0].tag == "p" and not (item.text or "").strip() else item
        if (first.text or "").strip() or (len(first) and first[0].tag in _INLINE - {"a"}):  # links alone are a menu
            first.text = f"{_marker(item)} {first.text or ''}"
    return [Page(1, [block for block in _blocks(root) if block.words])]


def _marker(item: Any) -> str:
    """Each depth has a bullet of its own, which tells a list from the lists within it."""
    return _BULLETS[sum(1 for _outer in item.iterancestors("li")) % len(_BULLETS)]


def _blocks(element: Any) -> Iterator[Block]:
    if element.tag in _HEADINGS:
        yield Block("heading", words_of(element.text_content()), level=int(element.tag[1]))
    elif element.tag == "table" and element.find(".//table") is None:  # one that holds tables lays out the page
        yield from (Block("paragraph", words_of(caption.text_content())) for caption in element.findall("caption"))
        yield from table_blocks(list(_rows(element)))
    else:
        text = element.text or ""
        for child in element:
            if child.tag in _INLINE:
                text += child.text_content()
            else:
                yield Block("paragraph", words_of(text))
                yield from _blocks(child)
                text = ""
            text += child.tail or ""
        yield Block("paragraph", words_of(text))


def _rows(table: Any) -> Iterator[Row]:
    spanning: list[tuple[Cell, int]] = []  # cells from rows above, and the last row that each reaches
    for number, tr in enumerate(table.iter("tr")):
        spanning = [(cell, last) for cell, last in spanning if last >= number]
        row, column = [cell for cell, _last in spanning], 0.0
        for td in tr.xpath("td | th"):
            while taken := next((cell for cell in row if cell.left == column), None):
                column = taken.right
            paragraphs = [words_of(block.text, td.tag == "th") for block in _blocks(td) if block.words]
            row.append(Cell(paragraphs, column, column + _span(td, "colspan")))
            spanning.append((row[-1], number + _span(td, "rowspan") - 1))
            column = row[-1].right
        yield sorted(row, key=lambda cell: cell.left)


def _span(td: Any, name: str) -> int:
    value = td.get(name, "")
    return max(1, int(value)) if re.fullmatch(r"[0-9]{1,3}", value) else 1
