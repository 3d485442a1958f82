"""Encoders that run in this process, on onnxruntime."""

import math
import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np
import onnxruntime
from tokenizers import Tokenizer, Truncation

from rag.encoders import files

WINDOW_TOKENS = 128  # what the encoder was trained on; it ranks far worse when given more
PAIR_TOKENS = 320

# Texts run one by one, a core each. In a batch, int8 scales are shared and a text's score depends on its neighbours.
_cores = ThreadPoolExecutor(min(os.cpu_count() or 1, 8), thread_name_prefix="encoder")


class _Model:
    def __init__(self, name: str, truncation: Any = None) -> None:
        self.name = name
        tokenizer = Tokenizer.from_file(str(files.folder(name) / files.TOKENIZER))
        tokenizer.truncation, tokenizer.padding = truncation, None
        self._tokenizer = tokenizer.compile()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        self._session = onnxruntime.InferenceSession(files.folder(name) / files.GRAPH, options)
        self._inputs = [wanted.name for wanted in self._session.get_inputs()]

    def _run(self, ids: Sequence[int], types: Sequence[int]) -> np.ndarray:
        given = {"input_ids": ids, "token_type_ids": types, "attention_mask": [1] * len(ids)}
        return self._session.run(None, {name: np.array([given[name]], np.int64) for name in self._inputs})[0][0]


class LocalEncoder(_Model):
    def encode(self, texts: Sequence[str]) -> np.ndarray:
        """Return a unit vector for the start of each text."""
        return np.array([self._vector(self._windows(text)[0]) for text in texts], np.float32)

    def encode_passages(self, texts: Sequence[str]) -> list[np.ndarray]:
        """Return for each text a unit vector for each of its windows."""
        return list(_cores.map(lambda text: np.array([self._vector(ids) for ids in self._windows(text)]), texts))

    def encode_words(self, texts: Sequence[Sequence[str]]) -> list[np.ndarray]:
        """Return for each text, given as its words, a vector for each word as it is meant there."""
        return list(_cores.map(self._word_vectors, texts))

    def _word_vectors(self, words: Sequence[str]) -> np.ndarray:
        start, end = self._tokenizer.encode("").ids
        tokens = [self._tokenizer.encode(word).ids[1:-1] or [end] for word in words]
        ids = np.concatenate(tokens)
        parts = np.array_split(ids, math.ceil(len(ids) / (WINDOW_TOKENS - 2)))
        states = np.concatenate([self._run([start, *part, end], [0] * (len(part) + 2))[1:-1] for part in parts])
        return np.add.reduceat(states, np.cumsum([0, *map(len, tokens[:-1])]))

    def _windows(self, text: str) -> list[list[int]]:
        start, *ids, end = self._tokenizer.encode(text).ids
        count = max(1, math.ceil(len(ids) / (WINDOW_TOKENS - 2)))
        return [[start, *part, end] for part in np.array_split(np.array(ids, np.int64), count)]

    def _vector(self, ids: list[int]) -> np.ndarray:
        mean = self._run(ids, [0] * len(ids)).mean(axis=0)
        return mean / np.linalg.norm(mean)


class Reranker(_Model):
    def __init__(self, name: str) -> None:
        super().__init__(name, Truncation(max_length=PAIR_TOKENS))

    def score(self, questions_and_texts: Sequence[tuple[str, str]]) -> list[float]:
        """Return the log-odds that each text answers its question."""
        pairs = [self._tokenizer.encode(pair) for pair in questions_and_texts]
        return list(_cores.map(lambda pair: float(self._run(pair.ids, pair.type_ids)[0]), pairs))
