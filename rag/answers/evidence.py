"""Passages weighed as answers to one question."""

import functools
import re
from collections.abc import Callable
from dataclasses import dataclass, field

from core.formats import Lang
from rag import encoders, language, search
from rag.answers.question import Question
from rag.quotes import Hit
from rag.thesaurus import Concept, Term, terms_and_pairs

# A weight is in the reranker's log-odds. These say what the other signs are worth in those.
_COVERAGE_WORTH = 10.0
_VALUE_WORTH = 3.0
_SENTENCE_SHARE = 0.75  # a passage's best sentence tells more than the passage read whole
_SUBJECT_WORTH = 2.0  # that the document is about the well or the day that was named
_UNRANKED_ODDS = -3.2  # with no reranker, a passage must have most of the question's words
_ELSEWHERE_SHARE = 0.5  # credit for part of a phrase, or for a word that only other passages have
_SUBJECT_SHARE = 0.3  # how much a code counts, or a name that the whole document is about

_BEFORE_A_NAME = r"(?:\b(?:on|in|of|for|at|di|pada|dari) )?(?:the )?(?:(?:well|sumur|tanggal) )?\b"


@dataclass(eq=False)
class Passage:
    hit: Hit
    heading: str = ""
    subject: str = ""  # what its whole document is about
    lang: Lang = "en"
    spelt_out: dict[str, str] = field(default_factory=dict)
    holds: Callable[[frozenset[str]], bool] = lambda terms: False  # whether its document has one of these terms
    in_viewer: bool = False

    barred: set[int] = field(default_factory=set)  # lines that may not be quoted
    odds: float = 0
    coverage: float = 0
    score: float = 0
    quoted: bool = False

    @property
    def text(self) -> str:
        return "\n".join(line for number, line in enumerate(self.lines) if number not in self.barred)

    @functools.cached_property
    def lines(self) -> list[str]:
        return self.hit.snippet.split("\n")

    @functools.cached_property
    def subject_terms(self) -> set[str]:
        return self.terms(self.subject)

    def in_context(self, text: str) -> str:
        return ". ".join(filter(None, [self.hit.title, self.heading, text.replace("\n", " ")]))

    def terms(self, text: str) -> set[str]:
        words, lower = set(language.words(text)), text.lower()
        spelt = [name for short, name in self.spelt_out.items() if short in words]
        shortened = [short for short, name in self.spelt_out.items() if name in lower]
        return terms_and_pairs(" ".join([text, *spelt, *shortened]), self.lang)


@dataclass
class Scales:
    question: Question
    rarity: Callable[[Concept], float]
    reranked: bool = True

    @functools.cached_property
    def weights(self) -> dict[Concept, float]:
        return {concept: 0.1 + self.rarity(concept) for concept in self.question.concepts}

    def weigh(self, passages: list[Passage]) -> list[Passage]:
        """Score the passages, and return them best first."""
        for passage in passages:
            passage.barred = self._about_others(passage)
        passages = [passage for passage in passages if passage.text]
        texts = [(passage, passage.text) for passage in passages]
        for passage, odds in zip(passages, self._odds(texts), strict=True):
            passage.odds, passage.coverage = odds, self._coverage(passage, passage.text)
            passage.score = self._total(odds, passage.coverage, passage.text)
            passage.hit.score = round(search.probability((passage.score - _COVERAGE_WORTH / 2) / 2), 6)
        return sorted(passages, key=lambda passage: -passage.score)

    def weigh_parts(self, parts: list[tuple[Passage, str]]) -> list[float]:
        """Score sentences of weighed passages, and correct each passage's score by its best one."""
        scored = list(zip(parts, self._odds(parts), strict=True))
        for passage in {passage for passage, _ in parts}:
            best = max(odds for (own, _), odds in scored if own is passage)
            passage.score += _SENTENCE_SHARE * (best - passage.odds)
        return [self._total(odds, self._coverage(passage, text), text) for (passage, text), odds in scored]

    def _about_others(self, passage: Passage) -> set[int]:
        """The lines on another well or part than was asked for: from its name on, until the right one is named."""
        barred = set()
        for code in self.question.codes:
            astray = False
            for number, line in enumerate(passage.lines if not code.terms & passage.subject_terms else ()):
                terms = passage.terms(line)
                astray = code.is_displaced_in(terms) or (astray and not code.terms & terms)
                barred |= {number} if astray else set()
        return barred

    def touches(self, passage: Passage, text: str) -> bool:
        """Tell whether the text itself, without its title and heading, has any of the question's words."""
        terms = passage.terms(text)
        return any(concept.found_in(terms, passage.lang) for concept in self.question.concepts)

    def _total(self, odds: float, coverage: float, text: str) -> float:
        kind = self.question.kind
        shown = kind is not None and kind.is_in(text)
        due = kind is not None and kind.required
        return odds + _COVERAGE_WORTH * coverage + _VALUE_WORTH * (shown - due)

    def _coverage(self, passage: Passage, text: str) -> float:
        """The share of the question, by the rarity of its words, that the text speaks of."""
        terms, subject = passage.terms(passage.in_context(text)), self._subject(passage)
        credit = total = 0.0
        for concept, weight in self.weights.items():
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

    def _odds(self, parts: list[tuple[Passage, str]]) -> list[float]:
        reranker = encoders.reranker() if self.reranked and parts else None
        if reranker is None:
            return [_UNRANKED_ODDS + min(max(passage.hit.score, 0), 1) for passage, _ in parts]
        odds = reranker.score([self._pair(passage, text) for passage, text in parts])
        return [own + _SUBJECT_WORTH * bool(self._subject(part[0])) for own, part in zip(odds, parts, strict=True)]

    def _pair(self, passage: Passage, text: str) -> tuple[str, str]:
        """The question in the text's own words, since the reranker knows little of the trade's jargon.

        What the whole document is about is left out, or the cover page would win every question that names the well.
        """
        question, text = self.question.text, passage.in_context(text)
        terms = passage.terms(text)
        for concept in self.question.concepts:
            if (way := concept.found_in(terms, passage.lang)) and way != concept.asked:
                asked = r"\W+".join(map(re.escape, concept.asked.text.split()))
                question = re.sub(rf"\b{asked}\b", way.text, question, flags=re.I)
        for name in self._subject(passage):
            question = re.sub(_BEFORE_A_NAME + re.escape(self.question.names[name]), "", question)
        return " ".join(question.split()), text
