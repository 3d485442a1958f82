"""The period that a file without ids covers, and so the stored rows that it may be a correction of."""

from dataclasses import dataclass, field
from datetime import UTC, date, datetime, time
from typing import Any

from django.db.models import Q
from django.utils import timezone

from domains.catalog import Kind
from domains.importing.batch import Batch
from domains.importing.kinds import ImportKind
from domains.importing.rules import MADE_ID_PREFIX


@dataclass
class Periods:
    kind: ImportKind
    spans: dict[int, set[Any]] = field(default_factory=dict)  # by file: its first and last dates, and None if it has it

    def see(self, file: int, batch: Batch) -> None:
        dates: set[Any] = {next(filter(None, row), None) for _position, *row in batch.rows(*self.kind.period)}
        dates |= self.spans.get(file, set())
        known: set[Any] = dates - {None}
        self.spans[file] = (dates - known) | ({min(known), max(known)} if known else set())

    def scopes(self) -> list[Q]:
        made = Q(**{f"{self.kind.id_field}__startswith": MADE_ID_PREFIX})
        return [made & self._within(span) for span in self.spans.values() if span]

    def _within(self, span: set[Any]) -> Q:
        known = sorted(span - {None})
        within, undated = Q(pk__in=[]), Q(pk__isnull=False)
        for name in self.kind.period:
            column = self.kind.by_name[name].column
            if known:
                is_time = self.kind.by_name[name].kind == Kind.TIME
                bounds = (_edge(known[0], time.min), _edge(known[-1], time.max)) if is_time else (known[0], known[-1])
                within |= undated & Q(**{f"{column}__range": bounds})
            undated &= Q(**{f"{column}__isnull": True})
        return within | undated if None in span else within


def _edge(moment: datetime, clock: time) -> datetime:
    """The start or end of the site's day, since a correction may move the first or last row's time."""
    day: date = timezone.localdate(moment.replace(tzinfo=UTC))
    return timezone.make_aware(datetime.combine(day, clock))
