"""The documents that a question names by title, file name or ID."""

import re
from collections import defaultdict
from dataclasses import dataclass
from pathlib import PurePath

from core import generations
from core.access import visible
from core.models import User
from rag import language
from rag.index import changes
from rag.models import Document

_TOKEN = re.compile(r"[^\W_]+")
_EDITION = re.compile(r"\d+|q[1-4]|rev|revision|revisi|v\d+|final|draft")
_LONGEST_TITLE = 20


@dataclass(frozen=True)
class Mention:
    document_pks: tuple[int, ...]
    start: int
    end: int


def titles_in(question: str, user: User) -> list[tuple[str, str, str]]:
    """Return (doc_id, title, the question's own words) for each of the user's documents that it names."""
    return [
        (document.doc_id, document.title, question[mention.start : mention.end])
        for mention, documents in named_documents(question, user)
        for document in documents
    ]


def named_documents(question: str, user: User) -> list[tuple[Mention, list[Document]]]:
    names, tokens = _names.get(), list(_TOKEN.finditer(question))
    keys = [_key(token[0]) for token in tokens]
    found, start = [], 0
    while start < len(tokens):
        for end in range(min(len(tokens), start + _LONGEST_TITLE), start, -1):
            pks = names.get(tuple(keys[start:end]), [])[:500]
            if pks and (documents := list(visible(user, Document).filter(pk__in=pks))):
                found.append((Mention(tuple(pks), tokens[start].start(), tokens[end - 1].end()), documents))
                start = end - 1
                break
        start += 1
    return found


def _key(token: str) -> str:
    return language.stem("".join(language.words(token)), "en")


def _load_names() -> dict[tuple[str, ...], list[int]]:
    """Each title whole, and without as much of its closing year or revision as people leave out."""
    names: dict[tuple[str, ...], list[int]] = defaultdict(list)
    documents = Document.objects.filter(revision__gt=0).values_list("pk", "doc_id", "title", "filename")
    for pk, doc_id, title, filename in documents:
        own = set()
        for name in (title, filename, PurePath(filename).stem, doc_id):
            keys = [_key(token) for token in _TOKEN.findall(name)]
            while len(keys) > 1 and not all(_EDITION.fullmatch(key) for key in keys):
                own.add(tuple(keys))
                if name is doc_id or not _EDITION.fullmatch(keys.pop()):
                    break
        for key in own:
            names[key].append(pk)
    return dict(names)


_names = generations.Cached(changes.DOCUMENTS, _load_names)
