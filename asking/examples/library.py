"""The examples in data/, one file for each job."""

import tomllib
from collections import Counter
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ConfigDict, Field, field_validator

from asking.examples.terms import PERIOD, Piece, of_wording, terms_that_are
from asking.grammar.frames import Frame
from core.formats import Lang

DATA = Path(__file__).parent / "data"
_NOT_NAMES = (PERIOD, "cause", "days")  # slots that only show where such words may go
DefaultPeriod = Literal["latest", "month_to_date", "year_to_date", "last_7_days", "next_7_days", "next_30_days"]


class Part(Frame):
    """One frame of an example's plan, before the question's names and dates are in it."""

    model_config = ConfigDict(extra="forbid")

    usually: list[DefaultPeriod] = []  # where the question names no period
    dated: str | None = None  # the date field that a period applies to, if not the usual one
    ahead: bool = False  # its period is still to come, and "the end of the month" is all of it
    kinds: dict[str, str] = {}  # by field: a word for the category wanted, which each company spells its own way
    provided: dict[str, str] = {}  # likewise, but it only decides whether the example applies to what is named


class Example(BaseModel):
    model_config = ConfigDict(extra="forbid")

    name: str
    plan: list[Part] = []
    otherwise: list[Part] = []  # the plan on a site that does not record what `plan` needs
    tool: str = ""  # in place of a plan: it is called with the subject, names and days that the question gives
    documents: bool = False  # the documents answer it; beside `not_kept`, they may
    not_kept: dict[Lang, str] = {}  # what it asks for, which no table holds; beside a plan, on a site that lacks it
    needs: list[str] = []  # "period", "day", "future", "no_period", or fields of which the question must name a value
    unless_titled: str = ""  # a word which, in a document's title, leaves the question to the documents
    says: str = ""  # words of which the question must have one as it is, and not only one like it
    recalls: str = ""  # words which, with only a pronoun, ask about the one record of the last answer instead
    needs_rows: bool = False  # it is what the question means only where such records exist
    asked: dict[Lang, list[str]]
    near_misses: list[str] = Field([], alias="not")

    @field_validator("plan", "otherwise", mode="before")
    @classmethod
    def _one_or_several(cls, plan: object) -> object:
        return plan if isinstance(plan, list) else [plan]

    @field_validator("asked", mode="before")
    @classmethod
    def _one_a_line(cls, asked: dict[str, str]) -> dict[str, list[str]]:
        return {lang: lines.strip().splitlines() for lang, lines in asked.items()}

    @property
    def is_of_records(self) -> bool:
        return bool(self.plan or self.tool)

    @property
    def conditions(self) -> int:
        return 2 * len(self.needs) + 2 * any(part.provided for part in self.plan) + self.needs_rows

    @cached_property
    def wordings(self) -> list["Wording"]:
        return [Wording.of(text, lang, self) for lang, texts in self.asked.items() for text in texts]

    @cached_property
    def misses(self) -> list["Wording"]:
        return [Wording.of(text, "en", self) for text in self.near_misses]

    @cached_property
    def vocabulary(self) -> frozenset[str]:
        """The terms that a question may add to any of the wordings."""
        return frozenset(term for wording in self.wordings for term in wording.terms) - terms_that_are("turning")


@dataclass(frozen=True)
class Wording:
    text: str
    lang: Lang
    example: Example
    terms: frozenset[str]
    telling: frozenset[str]  # the terms that a question must have
    slots: Counter[str]  # the names that it must have

    @classmethod
    def of(cls, text: str, lang: Lang, example: Example) -> "Wording":
        pieces = of_wording(text)
        terms = terms_in(pieces)
        slots = Counter(slot for piece in pieces for slot in piece.slots if slot not in _NOT_NAMES)
        telling = terms - terms_that_are("light")
        return cls(text, lang, example, terms, telling if len(telling) + slots.total() > 1 else terms, slots)


def terms_in(pieces: list[Piece]) -> frozenset[str]:
    return frozenset(piece.term for piece in pieces if piece.term)


@cache
def examples() -> list[Example]:
    files = (tomllib.loads(path.read_text(encoding="utf-8")) for path in sorted(DATA.glob("*.toml")))
    return [Example.model_validate(entry) for file in files for entry in file["example"]]


@cache
def wordings() -> list[Wording]:
    return [wording for example in examples() for wording in example.wordings]


@cache
def known_terms() -> frozenset[str]:
    return frozenset(term for wording in wordings() for term in wording.terms)
