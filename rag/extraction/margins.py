"""Page numbers, running headers and footers."""

import re
from collections import Counter

from rag.extraction.blocks import Page
from rag.extraction.lines import Line, names_a_section
from rag.tags import dates_in

_LINES, _SHARE = 4, 0.27  # how many lines, and how much of the page, a margin can hold
_PAGE_NUMBER = re.compile(r"(?i)(page|hal(aman)?)?[ .–-]*\d{1,4}( ?(of|dari|/) ?\d+)?[ .–-]*")
_MANY_PAGES = 6


def drop_running_lines(pages_lines: list[list[Line]], pages: list[Page]) -> None:
    """Remove what the pages repeat at their top or foot. The first page keeps its own, which may be the title."""
    margins = [_margins(lines, page) for lines, page in zip(pages_lines, pages, strict=True)]
    readings = [
        [_readings(line, page, loosely=len(pages) >= _MANY_PAGES) for line in margin]
        for margin, page in zip(margins, pages, strict=True)
    ]
    counts = Counter(reading for of_page in readings for reading in set().union(*of_page))
    often = max(2, 0.35 * len(pages))
    for lines, margin, of_page, page in zip(pages_lines, margins, readings, pages, strict=True):
        for line, own in zip(margin, of_page, strict=True):
            running = page.number > 1 and any(counts[reading] >= often for reading in own)
            numbers_page = line in (lines[0], lines[-1]) and _PAGE_NUMBER.fullmatch(line.text)
            if running or numbers_page:
                lines.remove(line)


def _margins(lines: list[Line], page: Page) -> list[Line]:
    # A line of many pieces at the top is a table's header, which each page needs.
    top = [line for line in lines[:_LINES] if line.box.bottom < _SHARE * page.height and len(line.pieces) <= 3]
    foot = [line for line in lines[-_LINES:] if line.box.top > (1 - _SHARE) * page.height]
    return [line for line in top + foot if not names_a_section(line.text)]


def _readings(line: Line, page: Page, loosely: bool) -> set[tuple[str, int]]:
    """The forms under which this line could recur, each with its height on the page."""
    text = line.text.replace(" ", "")
    forms = {text} if len(text) > 3 else set()
    for number in re.finditer(r"\d{1,5}", text):  # one that runs with the pages
        forms.add(f"{text[: number.start()]}<{int(number[0]) - page.number}>{text[number.end() :]}")
    letters = re.sub(r"\(\w{1,4}\)|[\W\d]", "", text)
    # A long file's header may name the section. A labelled value or a date that differs is content, though.
    if loosely and len(letters) >= 10 and not re.search(r"[^\W\d] ?:", line.text) and len(line.words) <= 25:
        forms.add(letters + str(dates_in(line.text)))
    height = round(60 * line.box.top / page.height)
    return {(form, height + off) for form in forms for off in (0, 1)}
