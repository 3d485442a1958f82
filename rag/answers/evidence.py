"""Passages, and the stretches in them, weighed as answers to one question."""

import functools
import math
import re
import tomllib
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean

from rag import encoders, search
from rag.answers.fitting import barred_lines
from rag.answers.passages import Passage
from rag.answers.question import Question
from rag.answers.ranges import range_with
from rag.thesaurus import Concept, Term

_WEIGHTS = tomllib.loads(Path(__file__).with_name("weights.toml").read_text(encoding="utf-8"))

# Passages are shortlisted in the reranker's log-odds. These say what the other signs are worth in those.
_COVERAGE_WORTH = 10.0
_VALUE_WORTH = 3.0
_SUBJECT_WORTH = 2.0  # that the document is about the well or the day that was named
_ELSEWHERE_SHARE = 0.5  # credit for part of a phrase, or for a word that only other passages have
_SUBJECT_SHARE = 0.3  # how much a code counts, or a name that the whole document is about
_ASIDE_SHARE = 0.4  # and a word that only sets the scene

_CERTAIN_ODDS = 4.0  # higher odds say only that more words are shared

_BEFORE_A_NAME = r"(?:\b(?:on|in|of|for|at|di|pada|dari) )?(?:the )?(?:(?:well|sumur|tanggal) )?\b"


@dataclass
class Stretch:
    """Lines of a passage that can stand alone."""

    passage: Passage
    numbers: list[int]
    weight: float = 0

    @property
    def text(self) -> str:
        return self.passage.joined(self.numbers)


class Scales:
    def __init__(self, question: Question, rarity: Callable[[Concept], float], reranked: bool = True) -> None:
        self.question = question
        self.rarities = {
            concept: (0.1 + rarity(concept)) * (_ASIDE_SHARE if concept in question.asides else 1)
            for concept in question.concepts
        }
        self.reranker = encoders.reranker() if reranked else None
        fitted = _WEIGHTS["reranked" if self.reranker else "by_keyword"]
        self.worths: dict[str, float] = fitted["signs"]
        self.even: float = fitted["even"]  # the weight at which a stretch is as likely to answer as that none does
        self.sure: float = fitted["sure"]  # the least chance at which an answer is quoted
        self.near: float = fitted["near"]  # the least weight at which a stretch is worth showing
        self.margin: float = fitted["margin"]
        self._core = [concept for concept in question.concepts if concept not in question.asides]
        self._terms = functools.cache(self._terms_of)

    def weigh(self, passages: list[Passage]) -> list[Passage]:
        """Score the passages, and return them best first."""
        for passage in passages:
            passage.barred = barred_lines(passage, self.question)
        passages = [passage for passage in passages if passage.text]
        for passage, odds in zip(
            passages, self._odds(self.question.text, [(one, one.text) for one in passages]), strict=True
        ):
            passage.odds, passage.coverage = odds, self._coverage(passage, passage.text)
            passage.score = odds + _COVERAGE_WORTH * passage.coverage + _VALUE_WORTH * self._has_value(passage.text)
            passage.hit.score = round(search.probability((passage.score - _COVERAGE_WORTH / 2) / 2), 6)
        return sorted(passages, key=lambda passage: -passage.score)

    def weigh_stretches(self, stretches: list[Stretch]) -> list[Stretch]:
        """Weigh stretches of weighed passages, and return them best first."""
        for stretch, signs in zip(stretches, self.signs(stretches), strict=True):
            stretch.weight = sum(worth * signs[name] for name, worth in self.worths.items())
        return sorted(stretches, key=lambda stretch: -stretch.weight)

    def signs(self, stretches: list[Stretch]) -> list[dict[str, float]]:
        """What speaks for and against each as the answer. weights.toml explains them."""
        parts = [(stretch.passage, stretch.text) for stretch in stretches]
        by_wording = [self._odds(text, parts) for text in dict.fromkeys([self.question.text, self.question.core])]
        best_found = max((stretch.passage.found for stretch in stretches), default=0)
        return [
            self._of_passage(stretch.passage)
            | self._of_point(stretch)
            | self._of_text(stretch.passage, stretch.text)
            | {"odds": fmean(min(one, _CERTAIN_ODDS) for one in odds), "behind": best_found - stretch.passage.found}
            for stretch, *odds in zip(stretches, *by_wording, strict=True)
        ]

    def _of_passage(self, passage: Passage) -> dict[str, float]:
        lacking = self._lacking(passage, f"{passage.subject}\n{passage.heading}\n{passage.text}")
        absent = [concept for concept in lacking if not passage.holds(concept.key_terms | concept.asked.terms)]
        return {
            "passage_odds": passage.odds,
            "search": passage.found,
            "passage_coverage": passage.coverage,
            "in_title": 1 - self._sum(self._lacking(passage, passage.subject)) / (self._sum(self.rarities) or 1),
            "on_subject": bool(self._subject(passage)),
            "absent_words": self._sum(absent) * (passage.lang == self.question.lang),
            "absent_names": sum(concept in self.question.names and concept in self._core for concept in absent),
        }

    def _of_point(self, stretch: Stretch) -> dict[str, float]:
        """The point is what the question asks beyond what the whole document is about."""
        passage, first = stretch.passage, stretch.numbers[0]
        point = [one for one in self._lacking(passage, passage.title_and_file) if one not in self._subject(passage)]
        unsaid = [one for one in self._lacking(passage, f"{passage.heading}\n{stretch.text}") if one in point]
        said = [one for one in point if one not in unsaid]
        not_before = self._lacking(passage, passage.lines[first - 1] if first else "")
        return {
            "point": 1 - self._sum(unsaid) / (self._sum(point) or 1),
            "point_before": self._sum(one for one in unsaid if one not in not_before) / (self._sum(point) or 1),
            "known_terms": self._sum(one for one in said if one.others),
            "repeats_name": any(one in self.question.names for one in said),
            "lacks_first_word": any(one in unsaid for one in self._core[:1]),
        }

    def _of_text(self, passage: Passage, text: str) -> dict[str, float]:
        return {
            "coverage": self._coverage(passage, text),
            "touches": self.touches(passage, text),
            "has_form": self._has_value(text) > 0,
            "lacks_value": self._has_value(text) < 0,
            "length": math.log(len(text)),
        }

    def touches(self, passage: Passage, text: str) -> bool:
        """Tell whether the text itself, without its title and heading, has any of the question's words."""
        return len(self._lacking(passage, text)) < len(self.rarities)

    def _terms_of(self, passage: Passage, text: str) -> set[str]:
        """A range speaks of the amounts in it."""
        amounts = [amount.written for amount in self.question.amounts if range_with(amount.edge, text)]
        return passage.terms(" ".join([text, *amounts]))

    def _lacking(self, passage: Passage, text: str) -> list[Concept]:
        terms = self._terms(passage, text)
        return [concept for concept in self.rarities if not concept.found_in(terms, passage.lang)]

    def _sum(self, concepts: Iterable[Concept]) -> float:
        return sum(self.rarities[concept] for concept in concepts)

    def _has_value(self, text: str) -> int:
        """1 for the kind of value that was asked for, less 1 if it is due."""
        kind = self.question.kind
        return kind.is_in(text) - kind.required if kind else 0

    def _coverage(self, passage: Passage, text: str) -> float:
        """The share of the question, by the rarity of its words, that the text speaks of."""
        terms, subject = self._terms(passage, passage.in_context(text)), self._subject(passage)
        credit = total = 0.0
        for concept, weight in self.rarities.items():
            weight *= _SUBJECT_SHARE if concept in subject or isinstance(concept.asked, Term) else 1
            if concept in subject or concept.found_in(terms, passage.lang):
                credit += weight
            elif concept.asked.terms & terms or passage.holds(concept.key_terms):
                credit += weight * _ELSEWHERE_SHARE * (concept not in self.question.names)
            total += weight
        return credit / (total or 1)

    def _subject(self, passage: Passage) -> list[Concept]:
        """The question's names and codes that the passage's whole document is about."""
        return [name for name in self.question.names if name.found_in(passage.subject_terms, passage.lang)]

    def _odds(self, question: str, parts: list[tuple[Passage, str]]) -> list[float]:
        if self.reranker is None or not parts:
            return [passage.found for passage, _ in parts]
        odds = self.reranker.score([self._pair(question, passage, text) for passage, text in parts])
        return [own + _SUBJECT_WORTH * bool(self._subject(part[0])) for own, part in zip(odds, parts, strict=True)]

    def _pair(self, question: str, passage: Passage, text: str) -> tuple[str, str]:
        """The question in the text's own words, since the reranker knows little of the trade's jargon.

        What the whole document is about is left out, or the cover page would win every question that names the well.
        """
        text = passage.in_context(text)
        terms = self._terms(passage, text)
        for amount in self.question.amounts:
            if around := range_with(amount.edge, text):
                question = question.replace(amount.written, around.written)
        for concept in self.question.concepts:
            if (way := concept.found_in(terms, passage.lang)) and way != concept.asked:
                asked = r"\W+".join(map(re.escape, concept.asked.text.split()))
                question = re.sub(rf"\b{asked}\b", way.text.replace("\\", ""), question, flags=re.I)
        for name in self._subject(passage):
            question = re.sub(_BEFORE_A_NAME + re.escape(self.question.names[name]), "", question)
        return " ".join(question.split()), text
