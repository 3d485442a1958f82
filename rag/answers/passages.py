"""A passage as an answer reads it: its lines, with what its document and its section say of them."""

import functools
from collections.abc import Callable
from dataclasses import dataclass, field

from core.formats import Lang
from rag import language
from rag.quotes import Hit
from rag.thesaurus import terms_and_pairs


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

    barred: set[int] = field(default_factory=set)  # lines that may not be quoted
    odds: float = 0
    coverage: float = 0
    score: float = 0

    @property
    def text(self) -> str:
        return "\n".join(line for number, line in enumerate(self.lines) if number not in self.barred)

    @functools.cached_property
    def lines(self) -> list[str]:
        return self.hit.snippet.split("\n")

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
