from collections.abc import Collection
from dataclasses import dataclass


@dataclass(frozen=True)
class Scope:
    """The documents that a search runs over: `only` these if given, and never the `hidden` ones."""

    only: Collection[int] | None = None
    hidden: Collection[int] = ()

    def narrowed(self, document_pks: Collection[int]) -> "Scope":
        return Scope(set(document_pks) if self.only is None else set(self.only) & set(document_pks), self.hidden)
