"""An import's part in stored rows that another source, or an edit by hand, also has a part in.

Staging cannot simply overwrite those. Each gets the import's layer, and the journal ranks its layers.
"""

import hashlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from domains.catalog import subject_of
from domains.journal.columns import LAST_IMPORT, Values, is_blank
from domains.journal.gaps import compared_fields, gap
from domains.journal.ledger import Ledger, pages
from domains.journal.ranking import UNSAVED, Ranking
from domains.journal.rows import Action, Row, State, Step, agree
from domains.journal.settling import settle
from domains.models import ChangeSet, Source
from importing.report import SHOWN, Report
from importing.staging import Staging

_LAST = 2**62  # the position of a layer that is only supposed


@dataclass
class Tally:
    updated: int = 0
    outranked: int = 0
    differing: int = 0
    removed: list[int] = field(default_factory=list)
    changes: list[tuple[int, Values, list[str]]] = field(default_factory=list)  # as `Staging.changes` gives them
    digest: Any = field(default_factory=hashlib.sha256)  # of the stored rows that change

    def add_to(self, report: Report) -> None:
        report.updated += self.updated
        report.removed, report.outranked, report.differing = len(self.removed), self.outranked, self.differing
        report.overwrites += self.digest.hexdigest() if self.changes else ""


class SharedRows:
    def __init__(self, model: Any, staging: Staging, source: Source) -> None:
        self.model, self.staging, self.source = model, staging, source
        self.compared = compared_fields(subject) if (subject := subject_of(model)) else {}  # a new table has none yet

    def preview(self, stale: Sequence[int]) -> Tally:
        ranking, tally = Ranking(), Tally()
        ranking.suppose(self.source)
        self.staging.set_shared_apart(self.source)
        for _ledger in self._layered(ranking, Step(Action.GAVE, None, _LAST, {LAST_IMPORT: UNSAVED}), stale, tally):
            pass
        return tally

    def store(self, change: ChangeSet, stale: Sequence[int]) -> Tally:
        layer, tally = Step(Action.GAVE, change.pk, change.pk, {LAST_IMPORT: change.source_id}), Tally()
        for ledger in self._layered(Ranking(), layer, stale, tally):
            settle(ledger)
        return tally

    def _layered(self, ranking: Ranking, layer: Step, stale: Sequence[int], tally: Tally) -> Iterator[Ledger]:
        """Pages of rows with the import's layer added. A source takes back only what it gave itself."""
        for page in pages(stale):
            for row in (ledger := Ledger(self.model, ranking)).load(page):
                row.add(Step(Action.REMOVED, layer.change, layer.position, dict(layer.values)))
                self._count_change(row, row.state(), tally, is_read=False)
            yield ledger
        for staged in self.staging.shared():
            for row in (ledger := Ledger(self.model, ranking)).load(staged):
                given = _completed(row, staged[row.id], row.versions().get(ranking.source_of(layer), {}))
                row.add(Step(Action.GAVE, layer.change, layer.position, given | layer.values))
                self._count_change(row, state := row.state(), tally, is_read=True)
                self._count_differences(row, state.values, given, tally)
            yield ledger

    def _count_change(self, row: Row, state: State, tally: Tally, is_read: bool) -> None:
        stored = row.stored or {}
        changed = [
            column
            for column, value in stored.items()
            if column != LAST_IMPORT and not column.endswith("_unit") and not agree(value, state.values[column])
        ]
        if not row.should_exist(state):
            tally.removed.append(row.id)
        elif changed:
            tally.updated += is_read
            tally.changes += [(row.id, state.values, changed)] * (len(tally.changes) < SHOWN)
        else:
            return
        tally.digest.update(repr((row.id, stored)).encode())

    def _count_differences(self, row: Row, held: Values, given: Values, tally: Tally) -> None:
        versions = row.versions().values()
        for column in (column for column in self.compared if not is_blank(given.get(column))):
            others = [held, *(values for values in versions if not is_blank(values.get(column)))]
            differs = [gap(self.compared[column], column, given, other) > self.source.tolerance for other in others]
            tally.outranked += differs[0]
            tally.differing += any(differs)


def _completed(row: Row, staged: Values, earlier: Values) -> Values:
    """With the row's key, and the unit or currency that a figure had if the file names none."""
    columns, stored = row.columns, row.stored or {}
    units = {column: earlier.get(column, stored[column]) for column in columns.units_of(staged)}
    return units | {column: stored[column] for column in columns.key if not columns.is_named} | staged
