"""What each block of a document stands under: a well, a day, headings, and the lead-in of its list."""

import re
from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from itertools import count
from typing import Literal, NamedTuple

from rag import tags
from rag.extraction.blocks import Block, Page
from rag.language import LIST_MARKER

CAPTION = re.compile(r"(?:Table|Tabel|TABLE|TABEL)\s+[\dA-Z]")

_OPENER_WORDS = 10
_NUMBERING = re.compile(r"^(?:[^\w(]+|\(?(?:\d{1,2}(?:\.\d+)*|[A-Za-z]|[IVX]+)[.)] |\d{1,2}(?:\.\d+)+ )+")
_WELL_LABEL = re.compile(r"(?i)(?:nama )?(?:well(?:bore)?|sumur)(?: name)?(?: ?: ?| )")
_CODE = re.compile(r"(?:[A-Z][A-Za-z]*-[A-Z]{0,2}|(?:NO )?\d+/\d+-[A-Z]?-?)\d[\w/-]*(?: [A-Z]{1,2}\d?)?")
_REMARK = re.compile(r" ?[(;,*]| [-–—|/] | ?:$")
_DAY_LABEL = re.compile(r"(?i)(?:(?:report|rpt) date|date|(?:hari ?[/,] ?)?(?:tanggal|tgl)(?: laporan)?)\.? ?:? ?")
_WEEKDAY = re.compile(
    r"(?i)(?:(?:mon|tues|wednes|thurs|fri|satur|sun)day|senin|selasa|rabu|kamis|jum'?at|sabtu|minggu),? "
)
_AFTER_A_DAY = re.compile(r"[:;](?: |$)| [-–—] ")

Topic = Literal["well", "day"]


class Opener(NamedTuple):
    """A line that says which well, or which day, all that follows is about."""

    topic: Topic
    name: str


class Place(NamedTuple):
    section: str  # outermost part first
    opens: bool
    is_heading: bool


def places_of(pages: list[Page], wells: Collection[str]) -> Iterator[Place]:
    """The place of each block. `wells` has the keys of wells whose names need not look like codes."""
    blocks = [block for page in pages for block in page.blocks]
    sections, numbers = _Sections(blocks, _openers(blocks, wells)), count()
    for page in pages:
        sections.after_heading = False  # one at a page's foot is as often a footer, or a figure's caption
        yield from (sections.enter(next(numbers)) for _block in page.blocks)


def _openers(blocks: list[Block], wells: Collection[str]) -> dict[int, Opener]:
    """Only a document on several wells, or several days, has such sections. Names in a run are a list or a table."""
    found = {number: opener for number, block in enumerate(blocks) if (opener := _opener(block, wells))}

    def stands_alone(number: int) -> bool:
        block, topic = blocks[number], found[number].topic
        if block.kind == "heading" or (block.kind == "paragraph" and not _is_only_a_name(block, found[number])):
            return True
        in_a_run = any(other in found and found[other].topic == topic for other in (number - 1, number + 1))
        return not in_a_run and [after.kind for after in blocks[number + 1 : number + 2]] != ["cell"]

    alone = {number: opener for number, opener in found.items() if stands_alone(number)}
    names = Counter(opener.topic for opener in set(alone.values()))
    return {number: opener for number, opener in alone.items() if names[opener.topic] > 1}


def _opener(block: Block, wells: Collection[str]) -> Opener | None:
    if block.kind == "cell":
        return None
    text = block.text[:200]
    text = text if text[:2].isdigit() and tags.is_date(" ".join(text.split()[:3])) else _NUMBERING.sub("", text)
    if day := _day_opened(text, block):
        return Opener("day", day)
    label = _WELL_LABEL.match(text)
    name = _REMARK.split(text[label.end() if label else 0 :])[0]
    is_line = bool(label) if block.kind == "row" else len(block.words) <= _OPENER_WORDS
    if is_line and not text.endswith(".") and (_CODE.fullmatch(name) or (name and tags.well_key(name) in wells)):
        return Opener("well", name)
    if block.kind == "heading":
        named = [code for code in _CODE.findall(text) if tags.well_key(code) in wells]
        if len(named) == 1:
            return Opener("well", named[0])
        if len(days := tags.dates_as_written(text)) == 1:
            return Opener("day", days[0])
    return None


def _day_opened(text: str, block: Block) -> str:
    label = _DAY_LABEL.match(text)
    start = _AFTER_A_DAY.split(_WEEKDAY.sub("", text[label.end() if label else 0 :], count=1))[0].strip("* ")
    return start if (label or block.kind != "row") and tags.is_date(start) else ""


def _is_only_a_name(block: Block, opener: Opener) -> bool:
    """Or else it is a log's entry, which starts with its day and goes on."""
    return opener.topic == "well" or (len(block.words) <= len(opener.name.split()) + 3 and block.text[-1] != ".")


class _Sections:
    def __init__(self, blocks: list[Block], openers: dict[int, Opener]) -> None:
        self.blocks, self.openers = blocks, openers
        self.counts = Counter(opener.topic for opener in openers.values())
        self.last_opener = max(openers, default=0)
        self.outer: list[Block] = []  # the headings above the well or the day
        self.topics: dict[Topic, tuple[str, int]] = {}  # each one's words, and its level if it is a heading
        self.inner: list[Block] = []
        self.inner_texts: set[str] = set()
        self.after_heading = False

    def enter(self, number: int) -> Place:
        block, opener = self.blocks[number], self.openers.get(number)
        is_heading = block.kind == "heading" and not CAPTION.match(block.text)
        if opener:
            is_heading = is_heading or (block.kind == "paragraph" and _is_only_a_name(block, opener))
            self._open(opener, block)
        elif is_heading and self.topics and not self._ends_topics(number):
            self.inner = self._under(self.inner, block)
            self.inner_texts.add(_bare(block))
        elif is_heading:
            self.outer, self.topics, self.inner = self._under(self.outer, block), {}, []
        opens = bool(opener or is_heading) and not self.after_heading
        self.after_heading = is_heading
        topics = [words for words, _ in self.topics.values()]
        path = [*(one.text for one in self.outer), *topics, *(one.text for one in self.inner)]
        return Place(" · ".join(path), opens, is_heading)

    def _open(self, opener: Opener, block: Block) -> None:
        # The topic that changes more often lies within the other.
        self.topics = {
            topic: own for topic, own in self.topics.items() if self.counts[topic] <= self.counts[opener.topic]
        }
        self.topics[opener.topic] = (block.text if block.kind == "heading" else opener.name, block.level)
        self.outer = [one for one in self.outer if not 0 < block.level <= one.level]
        self.inner = []

    def _ends_topics(self, number: int) -> bool:
        """Where headings have no levels, one that leads to the next well, or is new after the last, is not a well's."""
        heading, level = self.blocks[number], min(level for _, level in self.topics.values())
        if heading.level and level:
            return heading.level <= level
        if following := self.openers.get(number + 1):
            return all(self.counts[topic] >= self.counts[following.topic] for topic in self.topics)
        is_new = _bare(heading) not in self.inner_texts and not self.after_heading
        return is_new and number > self.last_opener

    def _under(self, headings: list[Block], block: Block) -> list[Block]:
        if block.level:
            above = [one for one in headings if 0 < one.level < block.level]
            return [*(one for one in above if one is not self.blocks[0] or self.after_heading), block]  # not the title
        return [*headings[-1:], block] if self.after_heading else [block]


def _bare(heading: Block) -> str:
    return re.sub(r"[\W\d]", "", _NUMBERING.sub("", heading.text)).casefold()


@dataclass
class _List:
    lead: str
    lead_style: str  # of the lead-in's own marker, if it is an item of another list
    style: str = ""


class Lists:
    """Follows lists within lists, by the style of their markers."""

    def __init__(self) -> None:
        self.open: list[_List] = []
        self.last_marker = ""

    def lead_of(self, block: Block, last_sentence: str) -> str:
        """The lead-in of the list to which this paragraph belongs. One that ends in a colon opens a list."""
        style = self._style(block.words[0].text)
        if not style:
            self.open = []
        elif self.open and not self.open[-1].style and (style != self.open[-1].lead_style or len(style) == 1):
            self.open[-1].style = style
        else:
            self._return_to(style)
        lead = self.open[-1].lead if self.open else ""
        if last_sentence.endswith(":"):
            self.open.append(_List(last_sentence, style))
        return lead

    def _return_to(self, style: str) -> None:
        for depth, one in reversed(list(enumerate(self.open))):
            if style in (one.style, one.lead_style):
                self.open = self.open[: depth + (style == one.style)]
                return

    def _style(self, marker: str) -> str:
        if not LIST_MARKER.fullmatch(marker):
            return ""
        name, before, self.last_marker = marker.strip("()."), self.last_marker, marker.strip("().")
        is_roman = re.fullmatch("[ivx]+", name) and before not in ("h", "u", "w")
        return re.sub(r"\w+", "1" if name.isdigit() else "i" if is_roman else "a" if name.islower() else "A", marker)
