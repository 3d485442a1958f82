"""The subjects that this process knows."""

from __future__ import annotations

from collections.abc import ItemsView, Iterator, Mapping, ValuesView
from typing import TYPE_CHECKING

from django.db.models import Model

from domains.catalog.kinds import Entity

if TYPE_CHECKING:
    from domains.catalog.subjects import Subject


class Catalog(Mapping[str, "Subject"]):
    """The subjects that code declares, under those that the site's own definitions make or extend.

    Each change makes a new dictionary, since other threads may be going through the last.
    """

    def __init__(self) -> None:
        self.declared: dict[str, Subject] = {}
        self.own: dict[str, Subject] = {}
        self._all: dict[str, Subject] = {}

    def set_declared(self, subjects: dict[str, Subject]) -> None:
        self.declared, self._all = subjects, subjects | self.own

    def set_own(self, subjects: dict[str, Subject]) -> None:
        self.own, self._all = subjects, self.declared | subjects

    def __getitem__(self, name: str) -> Subject:
        return self._all[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._all)

    def __len__(self) -> int:
        return len(self._all)

    def values(self) -> ValuesView[Subject]:
        return self._all.values()

    def items(self) -> ItemsView[str, Subject]:
        return self._all.items()


SUBJECTS = Catalog()


def register_of(entity: Entity) -> Subject:
    """The subject that has a row for each well, or each tag."""
    return next(s for s in SUBJECTS.values() if s.lists == entity)


def subject_of(model: type[Model]) -> Subject | None:
    return next((s for s in SUBJECTS.values() if s.model is model), None)
