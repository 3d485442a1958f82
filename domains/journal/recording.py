"""Entering changes in the journal."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cached_property
from typing import Any

from django.db import transaction
from django.db.models import QuerySet
from django.utils.text import Truncator

from core import generations
from core.access import Person
from domains.journal.columns import LAST_IMPORT, Values
from domains.journal.ledger import Ledger
from domains.journal.rows import Action, Row, Step
from domains.journal.settling import settle
from domains.linking import update_links
from domains.models import RECORDS, ChangeSet
from domains.models.base import records_changed
from domains.rollups import upkeep


def take_turn() -> None:
    """First in a transaction that changes records. On MySQL this row's lock keeps other writers waiting."""
    generations.lock(RECORDS)
    transaction.on_commit(update_links, robust=True)
    transaction.on_commit(upkeep.after_writing, robust=True)


def give(change: ChangeSet, model: Any, values: Mapping[int, Values]) -> None:
    """Set columns of stored rows, by id, as part of this change."""
    ledger = Ledger(model)
    for row in ledger.load(values):
        row.add(Step(Action.GAVE, change.pk, change.pk, dict(values[row.id])))
    settle(ledger)


class Recording:
    """One change by hand, inside the caller's transaction. If it turns out to change nothing, it leaves nothing."""

    def __init__(self, user: Person, action: ChangeSet.Action, model: Any, summary: object) -> None:
        take_turn()
        self._unsaved = ChangeSet(
            action=action, model=model._meta.label_lower, summary=Truncator(str(summary)).chars(200), made_by_id=user.pk
        )

    @cached_property
    def change(self) -> ChangeSet:
        self._unsaved.save()
        return self._unsaved

    @property
    def is_empty(self) -> bool:
        return self._unsaved.pk is None

    @contextmanager
    def watching(self, find: Callable[[], QuerySet[Any]], giving: Sequence[str] = ()) -> Iterator[None]:
        """Record what the block does to these rows. They are given the columns in `giving`, even if they had them."""
        ledger = Ledger(find().model)
        rows = ledger.load(find().values_list("pk", flat=True))
        yield
        now = ledger.stored({*(row.id for row in rows), *find().values_list("pk", flat=True)})
        for pk in sorted(now.keys() - ledger.rows.keys()):
            rows.append(ledger.rows.setdefault(pk, Row(ledger.columns, ledger.ranking, pk, [], None)))
        steps = [(row, step) for row in rows if (step := self._step(ledger, row, now.get(row.id), giving))]
        for row, step in steps:
            row.add(step)
        if steps:
            ledger.write_layers()
            records_changed(ledger.model)

    def _step(self, ledger: Ledger, row: Row, now: Values | None, giving: Sequence[str]) -> Step | None:
        if now is None:
            return Step(Action.REMOVED, self.change.pk, self.change.pk)
        if row.stored is None:
            return Step(Action.CREATED, self.change.pk, self.change.pk, now)
        given = [*giving, *(c for c, value in now.items() if value != row.stored[c] and c != LAST_IMPORT)]
        return ledger.giving(self.change.pk, self.change.pk, now, given) if given else None
