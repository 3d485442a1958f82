"""Which oil and gas fields a document belongs to: those of all that any of its revisions names."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import chain

from core import generations
from core.limits import Limit
from domains.catalog import Entity
from domains.keys import name_key
from domains.limits.territory import Side, Territory, forget_if_places_changed, territory_of
from domains.linking import MODELS
from domains.models import RECORDS
from rag.index.changes import DOCUMENTS
from rag.language import STOP_WORDS
from rag.models import Chunk, Document, KeptChunk, Revision, Tag
from rag.tags import well_key

_WORDS = re.compile(r"[^\W_]+")
_LONGEST_NAME = 8  # in words
_NAMING = ("title", "filename", "source_url")

_placed = generations.Cached[dict[Limit, tuple[str, dict[Side, list[int]]]]](RECORDS, dict, forget_if_places_changed)


def documents_on(limit: Limit, *sides: Side) -> list[int]:
    """The ids of those that are on these sides of the limit. One that is yet to be placed is on none."""
    known, mark = _placed.get(), generations.current(DOCUMENTS)
    if limit not in known or known[limit][0] != mark:
        known[limit] = mark, _place_all(territory_of(limit))
    return [pk for side in sides for pk in known[limit][1][side]]


def _place_all(territory: Territory) -> dict[Side, list[int]]:
    names, named = _names(territory), defaultdict(set)
    wells = {well_key(name): side for name, side in _spellings(territory, Entity.WELL)}
    for pk, key in Tag.objects.filter(kind=Tag.Kind.WELL).values_list("document", "key"):  # also by short names
        named[pk].add(wells.get(key))
    reader, placed = _reader(frozenset(names)), {side: list[int]() for side in Side}
    for pk, *version in Document.with_deleted.values_list("pk", "revision", "revised_at", "doc_id", *_NAMING):
        sides = named[pk].union(*(names[key] for key in reader.keys_in(pk, tuple(version))))
        placed[next((side for side in (Side.OUTSIDE, Side.INSIDE) if side in sides), Side.UNASSIGNED)].append(pk)
    return placed


def _spellings(territory: Territory, entity: Entity) -> Iterator[tuple[str, Side]]:
    sides = territory.sides[entity]
    yield from sides.items()
    for alias, name in MODELS[entity].alias_model().objects.values_list("name", "target__name"):
        yield alias, sides.get(name, Side.OUTSIDE)


def _names(territory: Territory) -> dict[str, set[Side]]:
    """By key. A place with no number in its name, such as "Warehouse", may be an ordinary word, and rigs move."""
    places = chain(*(_spellings(territory, entity) for entity in (Entity.LOCATION, Entity.ASSET, Entity.TAG)))
    spellings = chain(
        _spellings(territory, Entity.WELL),
        territory.sides[Entity.FIELD].items(),
        ((field, Side.OUTSIDE) for field in territory.former_names_outside()),
        ((name, side) for name, side in places if any(map(str.isdigit, name))),
    )
    names = defaultdict(set)
    for spelling, side in spellings:
        if len(key := _joined(spelling)) > 2 and not key.isdigit():
            names[key].add(side)
    return names


def _joined(text: str) -> str:
    return name_key(text).replace("-", "")


class _Reader:
    """Finds names in documents, and reads each revision once for as long as the names stay the same."""

    def __init__(self, keys: frozenset[str]) -> None:
        self._keys = keys
        self._beginnings = {key[:end] for key in keys for end in range(1, len(key) + 1)}
        self._found: dict[int, tuple[tuple[object, ...], set[str]]] = {}

    def keys_in(self, pk: int, version: tuple[object, ...]) -> set[str]:
        if pk not in self._found or self._found[pk][0] != version:
            self._found[pk] = version, {key for text in _texts(pk) for key in self._find(text)}
        return self._found[pk][1]

    def _find(self, text: str) -> Iterator[str]:
        words = _WORDS.findall(text.casefold())
        for start, first in enumerate(words):
            if first in self._beginnings and first not in STOP_WORDS:  # "a 12 inch line" is not well A12
                spans = ("".join(words[start:end]) for end in range(start + 1, start + _LONGEST_NAME + 1))
                yield from self._keys.intersection(spans)


_reader = lru_cache(maxsize=4)(_Reader)


def _texts(pk: int) -> Iterable[str]:
    rows = (
        Document.with_deleted.filter(pk=pk).values_list("doc_id", *_NAMING),
        Revision.objects.filter(document=pk).values_list(*_NAMING),
        Chunk.objects.filter(document=pk).values_list("heading", "snippet"),
        KeptChunk.objects.filter(revision__document=pk).values_list("heading", "snippet"),
    )
    return (text for each in rows for row in each for text in row)
