"""The encoder and the reranker. Only `fetch` downloads: the rest give None until a model is on disk."""

import functools
import threading
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol

import numpy as np
from django.conf import settings

from rag.encoders import files
from rag.encoders.files import Unavailable as Unavailable
from rag.encoders.remote import RemoteEncoder

if TYPE_CHECKING:
    from rag.encoders.local import Reranker

_loading = threading.Lock()


class Encoder(Protocol):
    @property
    def name(self) -> str: ...

    def encode(self, texts: Sequence[str]) -> np.ndarray: ...

    def encode_passages(self, texts: Sequence[str]) -> list[np.ndarray]: ...


def encoder_name() -> str:
    """The name that each vector records. Vectors of different names are never compared."""
    return f"openai:{settings.OPENAI_EMBED_MODEL}" if settings.OPENAI_EMBED_MODEL else settings.ENCODER_MODEL


def encoder() -> Encoder | None:
    if settings.OPENAI_EMBED_MODEL:
        return RemoteEncoder(encoder_name())
    return _local("LocalEncoder", settings.ENCODER_MODEL)


def is_ready() -> bool:
    """Tell whether there is an encoder, without loading it."""
    return bool(settings.OPENAI_EMBED_MODEL) or files.on_disk(settings.ENCODER_MODEL)


def reranker() -> "Reranker | None":
    return _local("Reranker", settings.RERANKER_MODEL)


def embed_if_ready(texts: Sequence[str]) -> np.ndarray | None:
    """Return a unit vector for each short text, from the local encoder even where documents use a server."""
    local = _local("LocalEncoder", settings.ENCODER_MODEL)
    return local.encode(texts) if local else None


def embed_words_if_ready(texts: Sequence[Sequence[str]]) -> list[np.ndarray] | None:
    """Return for each text, given as its words, a vector for each word. Only the local encoder has these."""
    local = _local("LocalEncoder", settings.ENCODER_MODEL)
    return local.encode_words(texts) if local else None


def wanted() -> list[str]:
    """The local models that the settings name. `none` switches one off."""
    return [model for model in (settings.ENCODER_MODEL, settings.RERANKER_MODEL) if model != "none"]


def missing() -> list[str]:
    return [model for model in wanted() if not files.on_disk(model)]


def fetch() -> None:
    """Download what is missing, or raise `Unavailable`."""
    for model in missing():
        files.download(model)


def _local(kind: str, model: str) -> Any:
    if not files.on_disk(model):
        return None
    with _loading:
        return _load(kind, model, files.folder(model))


@functools.cache
def _load(kind: str, model: str, _folder: Path) -> Any:
    from rag.encoders import local

    return getattr(local, kind)(model)
