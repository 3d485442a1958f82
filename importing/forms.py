"""Deciding how a column is written, where one cell alone cannot tell: 01/02/2025, or 1.234."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Generic, TypeVar

T = TypeVar("T")


@dataclass(frozen=True)
class Form(Generic[T]):
    choice: T
    is_settled: bool = True  # if not, a cell that can be read either way is refused


@dataclass
class Votes(Generic[T]):
    """The cells of a column that can be read in only one way."""

    counts: Counter[T] = field(default_factory=Counter)
    has_ambiguous: bool = False

    def decide(self, option: T | None, neighbours: Iterable["Votes[T]"], usual: T) -> Form[T]:
        """The column speaks first, then the person's option, then the file's other columns."""
        if len(self.counts) == 1:
            return Form(next(iter(self.counts)))
        if option is not None:
            return Form(option)
        if self.counts:
            return Form(self.counts.most_common(1)[0][0], is_settled=False)
        others = {choice for votes in neighbours for choice in votes.counts}
        return Form(others.pop()) if len(others) == 1 else Form(usual, is_settled=False)
