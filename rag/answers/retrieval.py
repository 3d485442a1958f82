"""Gathering the passages that could answer a question, from the documents that fit it."""

import functools
from collections import Counter
from collections.abc import Collection
from pathlib import PurePath

from core.models import User
from rag import language, search, tags
from rag.answers.evidence import Passage
from rag.answers.question import Question, When
from rag.index import changes, keywords
from rag.index.scope import Scope
from rag.models import Chunk, Tag
from rag.thesaurus import Concept

_OF_EACH_LIST = 12
_KEYWORD_SHARE = 0.5
_OPENING_CHUNKS = 3


class Library:
    """The documents in one user's scope, as they stand now."""

    def __init__(self, user: User, scope: Scope) -> None:
        self.user, self.scope = user, scope
        self.index = keywords.current(changes.latest())
        self.holds = functools.cache(self._holds)

    def fitting(self, question: Question) -> Scope:
        """Narrow to the documents that have the question's wells, codes, years and dates."""
        scope = self.scope
        for terms in [*(code.terms for code in question.codes), *([year] for year in question.years)]:
            scope = scope.narrowed(self.index.documents_with(terms, scope))
        if question.dates:
            scope = scope.narrowed(set().union(*(self._mentioning(when, scope) for when in question.dates)))
        return scope

    def _mentioning(self, when: When, scope: Scope) -> set[int]:
        days = Tag.objects.filter(kind=Tag.Kind.DATE, key__startswith=when.year, key__regex=when.pattern)
        found = set(days.values_list("document", flat=True))
        if not when.day:  # a month can be named with no day in it
            names = [
                term for name, number in tags.MONTHS.items() if number == when.month for term in language.stems(name)
            ]
            found |= self.index.documents_with(names, scope) & self.index.documents_with([when.year], scope)
        return found

    def passages(self, question: Question, scope: Scope, each: int = _OF_EACH_LIST) -> list[Passage]:
        """The best by keyword, by meaning and by both: where languages differ, either list alone misleads."""
        vector = search.query_vector(question.text)
        by_keyword, by_vector = search.score_both(question.text, question.weighted_terms(), vector, scope)
        mixed = search.mix(by_keyword, by_vector, _KEYWORD_SHARE)
        pks = [pk for scores in (mixed, by_keyword, by_vector) for pk in search.best(scores, each)]
        chunks = search.load(list(dict.fromkeys(pks)), self.user)
        subjects = self._subjects(chunks)
        passages = {chunk: self.passage(chunk, mixed[chunk.pk], subjects[chunk.document_id]) for chunk in chunks}
        wells = Counter(
            Tag.objects.filter(kind=Tag.Kind.WELL, document__in=subjects).values_list("document", flat=True)
        )
        return [
            passage
            for chunk, passage in passages.items()
            if wells[chunk.document_id] < 2 or self._concerns(chunk, passage, question)
        ]

    def passage(self, chunk: Chunk, score: float, subject: str = "") -> Passage:
        document = chunk.document
        return Passage(
            search.hit(chunk, score),
            heading=chunk.heading,
            subject=subject,
            lang="id" if document.language == "id" else "en",
            spelt_out=document.abbreviations,
            holds=functools.partial(self.holds, document.pk),
            in_viewer=True,
        )

    def rarity(self, concept: Concept) -> float:
        return max((self.index.rarity(language.stems(word)) for word in concept.asked.words), default=0)

    def _holds(self, document_pk: int, terms: Collection[str]) -> bool:
        return self.index.holds(terms, Scope(only=[document_pk]))

    def _subjects(self, chunks: list[Chunk]) -> dict[int, str]:
        """What each document is about as a whole: its title, its file's name, and its cover or form heading."""
        subjects = {
            chunk.document_id: [chunk.document.title, PurePath(chunk.document.filename).stem] for chunk in chunks
        }
        opening = Chunk.objects.filter(document__in=subjects, position__lt=_OPENING_CHUNKS, page_no=1)
        lines = [
            (pk, line) for pk, snippet in opening.values_list("document", "snippet") for line in snippet.split("\n")
        ]
        labels = Counter((pk, line.partition(":")[0]) for pk, line in lines)
        for pk, line in lines:
            if not line.endswith(".") and labels[pk, line.partition(":")[0]] == 1:  # no sentence, no table's row
                subjects[pk].append(line)
        return {document_pk: "\n".join(lines) for document_pk, lines in subjects.items()}

    def _concerns(self, chunk: Chunk, passage: Passage, question: Question) -> bool:
        """In a document on several wells, a passage speaks of one only if it or its heading names it."""
        terms = passage.terms(f"{chunk.heading}\n{chunk.snippet}") | passage.subject_terms
        return all(code.terms & terms for code in question.codes)
