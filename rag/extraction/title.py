"""A document's title. The one in a file's properties is too often a template's, so the first page is read instead."""

import re
from itertools import groupby, takewhile
from pathlib import PurePath
from statistics import median
from textwrap import shorten

from rag.extraction.blocks import Block, Page, text_of
from rag.language import STOP_WORDS
from rag.tags import dates_in

_LONGEST = 90
_PROSE_WORDS = 25
_OPENING_BLOCKS = 14
_LETTERHEAD = re.compile(r"(?i)\b(department of|bureau of|ministry of|kementerian|inc|ltd|llc|tbk|persero)\b|^PT\b")
_INDONESIAN_RULE = re.compile(
    r"((?:UNDANG-UNDANG|PERATURAN|KEPUTUSAN|INSTRUKSI|SURAT EDARAN) .*?)(?:REPUBLIK \S+ )?"
    r"(NOMOR .{1,40}? TENTANG .{3,150}?) (?:DENGAN R|MENTERI|PRESIDEN|Menimbang)"
)


def title_of(pages: list[Page], filename: str) -> str:
    """The first page's most prominent words, or else the file's name. A date in that name tells twins apart."""
    name = " ".join(PurePath(filename).stem.replace("_", " ").split()) or filename
    opening = list(takewhile(lambda block: len(block.words) <= _PROSE_WORDS, pages[0].blocks[:_OPENING_BLOCKS]))
    title = _rule_title(opening) or _top_heading(pages) or _prominent(opening)
    dates = dates_in(name)
    return f"{title} ({dates[0]})" if title and len(dates) == 1 and not dates_in(title) else title or name


def _top_heading(pages: list[Page]) -> str:
    """Where headings have levels: the first, if it stands at the top and no other is of its rank."""
    headings = [block for page in pages for block in page.blocks if block.kind == "heading"]
    if not headings or headings[0].level != 1 or headings[0] not in pages[0].blocks[:_OPENING_BLOCKS]:
        return ""
    is_alone = all(other.level != 1 for other in headings[1:])
    return shorten(headings[0].text, _LONGEST, placeholder="…") if is_alone and not _is_letterhead(headings) else ""


def _is_letterhead(headings: list[Block]) -> bool:
    return len(headings) > 1 and len(headings[0].words) <= 5 and bool(_LETTERHEAD.search(headings[0].text))


def _rule_title(opening: list[Block]) -> str:
    match = _INDONESIAN_RULE.search(" ".join(block.text for block in opening))
    if not match:
        return ""
    words = re.sub(r"(?<=\b\w) (?=\w\b)", "", match[1] + match[2]).split()  # E N E R G I
    return " ".join(word.lower() if word.lower() in STOP_WORDS else word.title() for word in words)


def _reads_as_a_title(line: str) -> bool:
    return len(line.split()) > 2 and not re.search(r"[.;]$|:", line) and not _LETTERHEAD.search(line)


def _prominent(opening: list[Block]) -> str:
    usual = median(word.size for block in opening for word in block.words) if opening else 0
    candidates = []
    for block in opening:
        for size, run in groupby(block.words, key=lambda word: 0 if block.kind == "heading" else round(word.size)):
            words = list(run)
            text = text_of(words).rstrip(":;")
            stands_out = (
                block.kind == "heading"
                or (block.kind == "paragraph" and words[0].bold and words[-1].bold)
                or size > 1.3 * usual > 0
            )
            if stands_out and not _LETTERHEAD.search(text):
                candidates.append((round(median(word.size for word in words)), text))
    phrases = [(size, text) for size, text in candidates if len(re.findall(r"[^\W\d_]{2,}", text)) > 1]
    if not phrases:
        return ""
    size, title = max(phrases, key=lambda phrase: phrase[0])
    if not size and all(block.text != title for block in opening[:2]) and _reads_as_a_title(opening[0].text):
        return shorten(
            opening[0].text, _LONGEST, placeholder="…"
        )  # where type has no size, a later heading is a part's
    later = [text for _, text in phrases[phrases.index((size, title)) + 1 :] if len(text.split()) > 4]
    if size and len(title.split()) == 2 and title.isupper() and later:  # a series, such as SAFETY ALERT
        title = f"{title}: {later[0]}"
    return shorten(re.split(" – |; ", title)[0] if len(title) > _LONGEST else title, _LONGEST, placeholder="…")
