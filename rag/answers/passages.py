"""A passage as an answer reads it: its lines, with what its document and its section say of them."""

import functools
from collections.abc import Callable
from dataclasses import dataclass, field

from core.formats import Lang
from rag import language
from rag.chunking import HEADING_CHARACTERS
from rag.quotes import Hit
from rag.thesaurus import Concept, terms_and_pairs


@dataclass(eq=False)
class Passage:
    hit: Hit
    heading: str = ""
    subject: str = ""  # what its whole document is about: its title, its file's name and its cover, a line each
    edition: str = ""
    lang: Lang = "en"
    spelt_out: dict[str, str] = field(default_factory=dict)
    holds: Callable[[frozenset[str]], bool] = lambda terms: False  # whether its document has one of these terms
    around: Callable[[], list["Passage"]] = list  # itself among its neighbours, in the document's order
    in_viewer: bool = False
    found: float = 0  # its score in the search, from 0 to 1

    themes: list[Concept] = field(default_factory=list)  # the question's acronyms that run through its document

    barred: set[int] = field(default_factory=set)  # lines that may not be quoted
    coverage: float = 0
    score: float = 0

    @property
    def text(self) -> str:
        return "\n".join(line for number, line in enumerate(self.lines) if number not in self.barred)

    @functools.cached_property
    def lines(self) -> list[str]:
        return self.hit.snippet.split("\n")

    @property
    def lead_in(self) -> str:
        """The start of the sentence that opens its list, where an earlier passage has that."""
        last = self.heading.rpartition(" · ")[2]
        return last if (last.endswith(":") or len(last) == HEADING_CHARACTERS) and last not in self.hit.snippet else ""

    @functools.cached_property
    def subject_terms(self) -> set[str]:
        return self.terms(self.subject)

    @property
    def title_and_file(self) -> str:
        return "\n".join(self.subject.split("\n")[:2])

    @property
    def title_and_edition(self) -> str:
        return f"{self.hit.title} {self.edition}"

    def in_context(self, text: str) -> str:
        return ". ".join(filter(None, [self.hit.title, self.heading, text.replace("\n", " ")]))

    def terms(self, text: str) -> set[str]:
        words, lower = set(language.words(text)), text.lower()
        spelt = [name for short, name in self.spelt_out.items() if short in words]
        shortened = [short for short, name in self.spelt_out.items() if name in lower]
        return terms_and_pairs(" ".join([text, *spelt, *shortened]), self.lang)

    def joined(self, numbers: list[int]) -> str:
        lines = [self.lines[number] for number in numbers]
        return " ".join(line if line is lines[-1] or line[-1] in ".,:;?!" else f"{line};" for line in lines)
