"""Embeddings from an OpenAI-compatible server."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from core import embeddings
from core.llm import ModelFailure
from rag.encoders.files import Unavailable


@dataclass(frozen=True)
class RemoteEncoder:
    name: str

    def encode(self, texts: Sequence[str]) -> np.ndarray:
        try:
            return embeddings.embed(texts)
        except ModelFailure as error:
            raise Unavailable(str(error)) from error

    def encode_passages(self, texts: Sequence[str]) -> list[np.ndarray]:
        return list(self.encode(texts)[:, None])
