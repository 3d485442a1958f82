"""How near a passage's words are to a question's in meaning, where no thesaurus links them."""

from itertools import accumulate, chain

import numpy as np

from rag import encoders, language
from rag.answers.passages import Passage
from rag.answers.question import Question
from rag.thesaurus import Concept

# With no local encoder, everything is taken to be as alike as it usually is.
_USUAL_OF_A_WORD = 0.4
_USUAL_OF_A_STRETCH = 0.5


class Likeness:
    """The encoder reads each passage once, and a stretch's vector is the sum of its words'."""

    def __init__(self, question: Question, passages: list[Passage]) -> None:
        self._question, asked = question, question.text.split()
        parts = [[part.split() for part in (passage.heading, *passage.lines)] for passage in passages]
        vectors = encoders.embed_words_if_ready([asked, *(list(chain(*words)) for words in parts)])
        self._parts: dict[Passage, list[np.ndarray]] = {}  # the vectors of its heading's words, then of each line's
        if vectors is None:
            return
        for passage, words, own in zip(passages, parts, vectors[1:], strict=True):
            self._parts[passage] = np.split(own, list(accumulate(map(len, words[:-1]))))
        core = set(question.core.split())
        self._core = _unit(vectors[0][[word in core for word in asked]].sum(axis=0))
        plain = [set(language.words(word)) for word in asked]
        self._concepts = {
            concept: _unit(vectors[0][[not word.isdisjoint(concept.asked.words) for word in plain]].sum(axis=0))
            for concept in question.concepts
        }

    def of_word(self, concept: Concept, passage: Passage, numbers: list[int]) -> float:
        """The cosine of the nearest word in these lines or their heading. Nothing stands in for a name."""
        if concept in self._question.names:
            return 0
        if not (parts := self._parts.get(passage)):
            return _USUAL_OF_A_WORD
        words = np.concatenate([parts[0], *(parts[number + 1] for number in numbers)])
        return float((_unit(words) @ self._concepts[concept]).max(initial=0))

    def of_stretch(self, passage: Passage, numbers: list[int]) -> float:
        """The cosine of these lines and the question's core."""
        if not (parts := self._parts.get(passage)):
            return _USUAL_OF_A_STRETCH
        return float(_unit(np.concatenate([parts[number + 1] for number in numbers]).sum(axis=0)) @ self._core)


def _unit(vectors: np.ndarray) -> np.ndarray:
    return vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-9)
