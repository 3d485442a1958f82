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
from rag.answers.fitting import barred_lines, rows_of_longer_names
from rag.answers.likeness import Likeness
from rag.answers.lists import marker_of
from rag.answers.passages import Passage
from rag.answers.question import BEFORE_A_NAME, Question, written_as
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
_ENOUGH = 16  # texts to compare one with. A small library is filled up with unrelated ones
_UNRELATED_ODDS = -5.0  # and lower odds say no more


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
        self._lacking = functools.cache(self._lacking_in)
        self._weighed: list[Passage] = []
        self._scored: dict[tuple[str, str], float] = {}

    def weigh(self, passages: list[Passage]) -> list[Passage]:
        """Score the passages, and return them best first."""
        for passage in passages:
            passage.barred = barred_lines(passage, self.question)
        for passage, number in rows_of_longer_names(passages, self.question):
            passage.barred.add(number)
        passages = [passage for passage in passages if passage.text]
        self._weighed += passages
        for passage, odds in zip(passages, self._odds([(one, one.text) for one in passages]), strict=True):
            passage.coverage = self._coverage(passage, passage.text)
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
        if not stretches or self.reranker is None:
            return [self._by_keyword(stretch) for stretch in stretches]
        odds = self._odds([(stretch.passage, stretch.text) for stretch in stretches])
        bare_odds = self._reranked([self._bare_pair(stretch) for stretch in stretches])
        usual = fmean([min(one, _CERTAIN_ODDS) for one in odds] + [_UNRELATED_ODDS] * (_ENOUGH - len(odds)))
        likeness = Likeness(self.question, list(dict.fromkeys(stretch.passage for stretch in stretches)))
        best_found, telling = max(passage.found for passage in self._weighed), self._telling()
        return [
            self._of_words(stretch, likeness, telling)
            | self._of_passage(stretch.passage)
            | {
                "odds": min(own, _CERTAIN_ODDS),
                "bare_odds": bare,
                "usual_odds": max(usual, _UNRELATED_ODDS),
                "behind": best_found - stretch.passage.found,
                "meaning": likeness.of_stretch(stretch.passage, stretch.numbers),
                "point_before": self._point(stretch)[1],
                "lacks_form": self._lacks_form(stretch),
                "is_a_label": not re.search(r"[.;]|: ", stretch.text),
            }
            for stretch, own, bare in zip(stretches, odds, bare_odds, strict=True)
        ]

    def _by_keyword(self, stretch: Stretch) -> dict[str, float]:
        passage, (point, point_before) = stretch.passage, self._point(stretch)
        return {
            "search": passage.found,
            "point": point,
            "point_before": point_before,
            "touches": self.touches(passage, stretch.text),
            "coverage": self._coverage(passage, stretch.text),
            "passage_coverage": passage.coverage,
            "has_form": self._has_value(stretch.text) > 0,
            "lacks_value": self._has_value(stretch.text) < 0,
        }

    def _telling(self) -> dict[Concept, float]:
        """A word that all the passages found have does not tell them apart, however rare it is elsewhere."""
        lacking = [self._lacking(passage, f"{passage.heading}\n{passage.text}") for passage in self._weighed]
        count = max(len(lacking), _ENOUGH) + 1
        return {
            concept: rarity * math.log(count / (sum(concept not in one for one in lacking) + 0.5))
            for concept, rarity in self.rarities.items()
        }

    def _of_words(self, stretch: Stretch, likeness: Likeness, telling: dict[Concept, float]) -> dict[str, float]:
        passage, kind = stretch.passage, self.question.kind
        point = [concept for concept in self.rarities if concept not in self._about(passage)]
        unsaid = [one for one in self._lacking(passage, f"{passage.heading}\n{stretch.text}") if one in point]
        gaps = {one: 1 - likeness.of_word(one, passage, stretch.numbers) for one in unsaid}
        missed = sum(self.rarities[one] * gap for one, gap in gaps.items() if one in self._core)
        return {
            "unsaid": sum(telling[one] * gap for one, gap in gaps.items()) / (sum(telling[one] for one in point) or 1),
            "value_of_another": missed * bool(kind and kind.required),
        }

    def _of_passage(self, passage: Passage) -> dict[str, float]:
        lacking = self._lacking(passage, f"{passage.subject}\n{passage.heading}\n{passage.text}")
        names = [concept for concept in lacking if concept in self.question.names and concept in self._core]
        return {
            "in_title": 1 - self._sum(self._lacking(passage, passage.subject)) / (self._sum(self.rarities) or 1),
            "absent_names": sum(not passage.holds(name.key_terms | name.asked.terms) for name in names),
        }

    def _point(self, stretch: Stretch) -> tuple[float, float]:
        """Of the question's words beyond its document's subject, its share, and that of the line before it alone."""
        passage, first = stretch.passage, stretch.numbers[0]
        point = [one for one in self._lacking(passage, passage.title_and_file) if one not in self._subject(passage)]
        unsaid = [one for one in self._lacking(passage, f"{passage.heading}\n{stretch.text}") if one in point]
        not_before = self._lacking(passage, passage.lines[first - 1] if first else "")
        whole = self._sum(point) or 1
        return 1 - self._sum(unsaid) / whole, self._sum(one for one in unsaid if one not in not_before) / whole

    def _lacks_form(self, stretch: Stretch) -> bool:
        """A list's lead-in may have the value for its items, and a heading may say that causes follow."""
        kind, passage = self.question.kind, stretch.passage
        if kind is None:
            return False
        above = passage.heading if kind.may_be_headed else passage.lead_in * bool(marker_of(stretch.text))
        return not kind.is_in(f"{above}\n{stretch.text}")

    def touches(self, passage: Passage, text: str) -> bool:
        """Tell whether the text itself, without its title and heading, has any of the question's words."""
        return len(self._lacking(passage, text)) < len(self.rarities)

    def _terms_of(self, passage: Passage, text: str) -> set[str]:
        """A range speaks of the amounts in it."""
        amounts = [amount.written for amount in self.question.amounts if range_with(amount.edge, text)]
        return passage.terms(" ".join([text, *amounts]))

    def _lacking_in(self, passage: Passage, text: str) -> list[Concept]:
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

    def _about(self, passage: Passage) -> list[Concept]:
        """Those names, and the other words that only say which document is meant."""
        lacking, names = self._lacking(passage, passage.title_and_file), [*self._subject(passage), *passage.themes]
        return [concept for concept in self.rarities if concept in names or concept not in lacking]

    def _odds(self, parts: list[tuple[Passage, str]]) -> list[float]:
        if self.reranker is None or not parts:
            return [passage.found for passage, _ in parts]
        pairs = [(self._reworded(self.question.text, *part), part[0].in_context(part[1])) for part in parts]
        odds = self._reranked(pairs)
        return [own + _SUBJECT_WORTH * bool(self._subject(part[0])) for own, part in zip(odds, parts, strict=True)]

    def _reranked(self, pairs: list[tuple[str, str]]) -> list[float]:
        """Each pair is scored once: a short passage is its own only stretch."""
        if self.reranker and (new := [pair for pair in dict.fromkeys(pairs) if pair not in self._scored]):
            self._scored |= zip(new, self.reranker.score(new), strict=True)
        return [self._scored[pair] for pair in pairs]

    def _bare_pair(self, stretch: Stretch) -> tuple[str, str]:
        """Without the scene, the title and the words that it shares, which lift all of a document's sentences alike."""
        passage = stretch.passage
        question = self._reworded(self.question.core_without(self._about(passage)), passage, stretch.text)
        return question, ". ".join(filter(None, [passage.heading, stretch.text]))

    def _reworded(self, question: str, passage: Passage, text: str) -> str:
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
                question = re.sub(written_as(concept.asked.text), way.text.replace("\\", ""), question, flags=re.I)
        for name in self._subject(passage):
            question = re.sub(BEFORE_A_NAME + re.escape(self.question.names[name]), "", question)
        return " ".join(question.split())
