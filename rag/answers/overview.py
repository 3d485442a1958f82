"""A document's main points, for a question that is only its title."""

import re
from collections import Counter

from rank_bm25 import BM25Plus

from rag import language
from rag.answers.passages import Passage

_POINTS = 4
_TOPIC_TERMS = 25
_SUMMING_UP = re.compile(
    r"(?i)summary|conclusion|purpose|finding|recommend|ringkasan|kesimpulan|tujuan|temuan|rekomendasi"
)


def main_points(passages: list[Passage]) -> dict[Passage, list[int]]:
    """The sentences that say most about the document's own commonest topics, in its order."""
    places = [(at, number) for at, passage in enumerate(passages) for number in range(len(passage.lines))]
    whole = [(at, number) for at, number in places if _is_statement(passages[at], number)]
    places = whole or places
    terms = [language.index_terms(passages[at].lines[number], passages[at].lang) or [""] for at, number in places]
    counts = Counter(term for of_line in terms for term in set(of_line) if term.isalpha())
    scores = BM25Plus(terms, delta=0).get_scores([term for term, _ in counts.most_common(_TOPIC_TERMS)])

    def merit(index: int) -> float:
        at = places[index][0]
        return (1 + scores[index]) * (2 if _SUMMING_UP.search(passages[at].heading) else 1) / (1 + at / len(passages))

    chosen: dict[int, list[int]] = {}
    for index in sorted(sorted(range(len(places)), key=merit, reverse=True)[:_POINTS]):
        chosen.setdefault(places[index][0], []).append(places[index][1])
    return {passages[at]: numbers for at, numbers in chosen.items()}


def _is_statement(passage: Passage, number: int) -> bool:
    line = passage.lines[number]
    return line.endswith(".") and 4 <= len(line.split()) <= 50 and not line[0].islower() and line not in passage.heading
