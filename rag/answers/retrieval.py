"""Gathering the passages that could answer a question, from the documents that fit it."""

import functools
from collections import Counter
from collections.abc import Collection, Sequence
from pathlib import PurePath

from core.access import visible
from core.models import User
from rag import language, search, tags
from rag.answers.editions import edition_of
from rag.answers.fitting import is_subject
from rag.answers.passages import Passage
from rag.answers.periods import When
from rag.answers.question import Question, read_question
from rag.index import changes, keywords
from rag.index.scope import Scope
from rag.models import Chunk, Document, Tag
from rag.thesaurus import Concept

_OF_EACH_LIST = 13
_KEYWORD_SHARE = 0.5
_CHUNKS_OF_A_THEME = 5
_OPENING_CHUNKS = 3
_NEIGHBOURS = 5  # on each side, as far as a list is followed


class Library:
    """The documents in one user's scope, as they stand now."""

    def __init__(self, user: User, scope: Scope) -> None:
        self.user, self.scope = user, scope
        self.index = keywords.current(changes.latest())
        self.holds = functools.cache(self._holds)
        self._passages: dict[int, Passage] = {}
        self._openings: dict[int, list[str]] = {}

    def has_several_documents(self) -> bool:
        documents = visible(self.user, Document)
        if self.scope.only is not None:
            documents = documents.filter(pk__in=self.scope.only)
        return documents[1:].exists()

    def fitting(self, question: Question) -> Scope:
        """Narrow to the documents that have the question's wells, codes, years and dates."""
        scope = self.scope
        years = [[when.year] for when in question.periods if not when.month]
        for terms in [*(code.terms for code in question.codes), *years]:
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

    def passages(
        self, question: Question, scope: Scope, each: int = _OF_EACH_LIST, reworded: Question | None = None
    ) -> list[Passage]:
        """The best by keyword, by meaning and by both: where languages differ, either list alone misleads.

        The scene, and the words that only pick a document, draw passages that repeat them. So a few are sought without.
        """
        mixed, pks = _found(reworded or question, scope, each)
        bare, themes = mixed, self._themes(question, scope)
        if not reworded and (text := question.core_without([*themes, *question.narrowing])) != question.text:
            within = scope.narrowed(set().union(*themes.values())) if themes else scope
            bare, more = _found(read_question(text, question.lang), within, each // 3)
            pks += more
        chunks = search.load(list(dict.fromkeys(pks)), self.user)
        passages = self.read(chunks)
        for chunk, passage in zip(chunks, passages, strict=True):
            passage.found = (mixed.get(chunk.pk, 0) + bare.get(chunk.pk, 0)) / 2
            passage.themes = [concept for concept, documents in themes.items() if chunk.document_id in documents]
        documents = {chunk.document_id for chunk in chunks}
        wells = Counter(
            Tag.objects.filter(kind=Tag.Kind.WELL, document__in=documents).values_list("document", flat=True)
        )
        return [
            passage
            for chunk, passage in zip(chunks, passages, strict=True)
            if wells[chunk.document_id] < 2 or _concerns(passage, question)
        ]

    def _themes(self, question: Question, scope: Scope) -> dict[Concept, set[int]]:
        """Its acronyms, such as a regulator's, each with the documents that it runs through."""
        acronyms = [concept for concept, name in question.names.items() if name.isalpha() and name.isupper()]
        themes = {one: self.index.documents_with(one.asked.terms, scope, _CHUNKS_OF_A_THEME) for one in acronyms}
        return {concept: documents for concept, documents in themes.items() if documents}

    def read(self, chunks: Sequence[Chunk]) -> list[Passage]:
        """A chunk is always the same passage, however it was reached."""
        unread = {chunk.document_id for chunk in chunks} - self._openings.keys()
        self._openings |= {pk: [] for pk in unread}
        opening = Chunk.objects.filter(document__in=unread, position__lt=_OPENING_CHUNKS, page_no=1)
        for pk, snippet in opening.values_list("document", "snippet"):
            self._openings[pk].append(snippet)
        self._passages |= {chunk.pk: self._passage(chunk) for chunk in chunks if chunk.pk not in self._passages}
        return [self._passages[chunk.pk] for chunk in chunks]

    def _passage(self, chunk: Chunk) -> Passage:
        document, opening = chunk.document, self._openings[chunk.document_id]
        return Passage(
            search.hit(chunk, 0),
            heading=chunk.heading,
            subject="\n".join([document.title, PurePath(document.filename).stem, *_cover(opening)]),
            edition=edition_of(document, "".join(opening[:1]), document.pk in self._lookalikes),
            lang="id" if document.language == "id" else "en",
            spelt_out=document.abbreviations,
            holds=functools.partial(self.holds, document.pk),
            around=functools.partial(self._around, chunk),
            in_viewer=True,
        )

    @functools.cached_property
    def _lookalikes(self) -> set[int]:
        """The documents that may be revisions of one another, and so share a title."""
        pairs = visible(self.user, Document).filter(may_revise__isnull=False).values_list("pk", "may_revise")
        return {pk for pair in pairs for pk in pair}

    def _around(self, chunk: Chunk) -> list[Passage]:
        reach = (chunk.position - _NEIGHBOURS, chunk.position + _NEIGHBOURS)
        near = visible(self.user, Chunk).filter(document=chunk.document_id, position__range=reach)
        passages = self.read(search.load(list(near.values_list("pk", flat=True)), self.user))
        return passages if self._passages[chunk.pk] in passages else []  # it may just have been revised

    def rarity(self, concept: Concept) -> float:
        """That of its rarest word or, if no document has that, of its other names."""
        own = max((self.index.rarity(language.stems(word)) for word in concept.asked.words), default=0)
        return own if own < 1 else self.index.rarity(concept.key_terms)

    def _holds(self, document_pk: int, terms: Collection[str]) -> bool:
        return self.index.holds(terms, Scope(only=[document_pk]))


def _found(sought: Question, scope: Scope, each: int) -> tuple[dict[int, float], list[int]]:
    vector = search.query_vector(sought.text)
    by_keyword, by_vector = search.score_both(sought.text, sought.weighted_terms(), vector, scope)
    mixed = search.mix(by_keyword, by_vector, _KEYWORD_SHARE)
    return mixed, [pk for scores in (mixed, by_keyword, by_vector) for pk in search.best(scores, each)]


def _cover(opening: list[str]) -> list[str]:
    """What a cover or a form's heading says: no sentence, and no table's row."""
    lines = [line for snippet in opening for line in snippet.split("\n")]
    labels = Counter(line.partition(":")[0] for line in lines)
    return [line for line in lines if not line.endswith(".") and labels[line.partition(":")[0]] == 1]


def _concerns(passage: Passage, question: Question) -> bool:
    """In a document on several wells, a passage speaks of one only if it or its heading names it."""
    terms = passage.terms(f"{passage.heading}\n{passage.hit.snippet}")
    return all(code.terms & terms or is_subject(code, passage) for code in question.codes)
