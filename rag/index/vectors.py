"""The current encoder's vectors, held in each process and caught up from the database."""

import threading
from collections.abc import Iterable

import numpy as np

from rag import encoders
from rag.index import changes
from rag.index.scope import Scope

_GONE = 0  # in place of a document's key, on a row that no longer counts
_OUT_OF_SCOPE = -2.0  # below any cosine


class VectorIndex:
    """A row for each window of each chunk. Rows are appended into spare room, so a new document copies nothing."""

    def __init__(self, encoder: str, width: int) -> None:
        self.encoder, self.width, self.place = encoder, width, ""
        self._rows = self._allot(0)

    def search(self, query: np.ndarray, scope: Scope, limit: int, also: Iterable[int] = ()) -> dict[int, float]:
        """Give the cosine of the best window, for the nearest chunks and for those in `also`."""
        vectors, chunks, documents, size = self._rows
        chunks, documents = chunks[:size], documents[:size]
        cosines = np.vecdot(vectors[:size], query)  # on one core: the threads behind @ stall on a busy server
        cosines[np.isin(documents, [_GONE, *scope.hidden]) if scope.hidden else documents == _GONE] = _OUT_OF_SCOPE
        if scope.only is not None:
            cosines[~np.isin(documents, list(scope.only))] = _OUT_OF_SCOPE
        nearest = np.argpartition(cosines, -limit)[-limit:] if size > limit else np.arange(size)
        rows = np.concatenate([nearest, np.flatnonzero(np.isin(chunks, list(also)))])
        rows = rows[cosines[rows] > _OUT_OF_SCOPE]
        rows = rows[np.argsort(cosines[rows])]  # a chunk's best window comes last, and so stays in the dictionary
        return dict(zip(chunks[rows].tolist(), cosines[rows].tolist(), strict=True))

    def catch_up(self) -> None:
        latest, changed = changes.latest(), changes.since(self.place)
        documents = self._rows[2]
        if changed is None:
            self._rows = self._allot(0)
        else:
            documents[np.isin(documents, changed)] = _GONE
        self.place = self.place if changed is not None else ""
        for chunks in changes.chunks_of(changed):
            rows = chunks.filter(encoder=self.encoder, width=self.width).values_list("pk", "document", "vectors")
            if rows:
                pks, document_pks, blobs = zip(*rows, strict=True)
                windows = [len(blob) // (2 * self.width) for blob in blobs]
                vectors = np.frombuffer(b"".join(blobs), np.float16).reshape(-1, self.width)
                self._append(vectors, np.repeat(pks, windows), np.repeat(document_pks, windows))
        self.place = latest

    def _append(self, *columns: np.ndarray) -> None:
        *held, size = self._rows
        count = len(columns[0])
        if size + count > len(held[0]):
            live = np.flatnonzero(held[2] != _GONE)
            *larger, size = *self._allot(2 * (len(live) + count))[:3], len(live)
            for old, new in zip(held, larger, strict=True):
                np.take(old, live, axis=0, out=new[:size], mode="clip")
            held = larger
        for column, values in zip(held, columns, strict=True):
            column[size : size + count] = values
        self._rows = (held[0], held[1], held[2], size + count)  # one assignment: searches run meanwhile

    def _allot(self, room: int) -> tuple[np.ndarray, np.ndarray, np.ndarray, int]:
        return np.zeros((room, self.width), np.float32), np.zeros(room, np.int64), np.zeros(room, np.int64), 0


_held: VectorIndex | None = None
_catching_up = threading.Lock()


def current(place: str, width: int) -> VectorIndex:
    global _held
    with _catching_up:
        if _held is None or (_held.encoder, _held.width) != (encoders.encoder_name(), width):
            _held = VectorIndex(encoders.encoder_name(), width)
        if _held.place != place:
            _held.catch_up()
        return _held
