"""The period that a file without ids covers, and so the stored rows that it may be a correction of."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import UTC, date, datetime, time
from typing import TYPE_CHECKING, Any

from django.db.models import Q
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy, ngettext

from core.phrases import first_of
from domains.catalog import Kind
from domains.models import Import
from domains.query.versions import given_by
from importing.advice import Advice
from importing.batch import Batch
from importing.kinds import ImportKind
from importing.report import ImportRefused
from importing.rules import MADE_ID_PREFIX

if TYPE_CHECKING:
    from importing.destinations import TableDestination

APPEND = Advice(
    gettext_lazy("Say --append to keep what is stored."), gettext_lazy("Choose to add to what is stored, to keep it.")
)
APPEND_OR_REPLACE = Advice(
    gettext_lazy("Say --append to keep what is stored, or --replace if this file corrects it."),
    gettext_lazy("Choose to add to what is stored, or to replace it if this file corrects it."),
)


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
        if not self.spans:
            return []
        made = Q(**{f"{self.kind.by_name[self.kind.id_field].column}__startswith": MADE_ID_PREFIX})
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


def stale_rows(
    destination: "TableDestination", scopes: Sequence[Q], periods: Periods, overlap: str | None, rejected: int, reach: Q
) -> list[int]:
    """The stored rows that the import replaces: those that it lacks, within a report's scope or a file's period.

    `reach` is the rows that its user may change, where those are not all.
    """
    own = [] if overlap == "append" else periods.scopes()
    lacking = destination.lacks([scope & reach for scope in own])
    if lacking and overlap is None:
        raise _refuse_overlap(destination, lacking, rejected)
    destination.scopes = [] if reach else [*scopes, *(own if overlap == "replace" else ())]
    stale = sorted({*destination.lacks([scope & reach for scope in scopes]), *lacking})
    if stale and rejected:
        message = ngettext(
            "It would remove %(count)d stored row, which a rejected row may be meant to replace. Mend those first.",
            "It would remove %(count)d stored rows, which rejected rows may be meant to replace. Mend those first.",
            len(stale),
        )
        raise ImportRefused(message % {"count": len(stale)})
    return stale


def rival_rows(destination: "TableDestination", periods: Periods, reach: Q) -> list[str]:
    """A warning, if other sources have rows in the period. Without ids, one that is worded otherwise counts twice."""
    if not (source := destination.given_by):
        return []
    others = destination.kind.model.objects.filter(reach).exclude(given_by(source, destination.kind.model))
    if count := len({pk for scope in periods.scopes() for pk in destination.staging.lacks(others.filter(scope))}):
        message = ngettext(
            "The file has no ids, so its rows count beside %(count)d row that another source gave for its period.",
            "The file has no ids, so its rows count beside %(count)d rows that other sources gave for its period.",
            count,
        )
        return [message % {"count": count}]
    return []


def _refuse_overlap(destination: "TableDestination", lacking: list[int], rejected: int) -> ImportRefused:
    """Without ids, a corrected row cannot be told from a new one."""
    message = ngettext(
        "The file has no ids, and lacks %(count)d row that earlier files without ids stored in its period.",
        "The file has no ids, and lacks %(count)d rows that earlier files without ids stored in its period.",
        len(lacking),
    )
    rows = destination.kind.model.objects.filter(pk__in=lacking[:3])
    examples = _("Such as: %(rows)s.") % {"rows": first_of(map(destination.outline, rows))}
    # A file that repeats no stored row is more likely an addition: fewer rows than it lacks, or mended rejects.
    matched, _changed = destination.staging.compare()
    imports = set(destination.kind.model.objects.filter(pk__in=lacking[:500]).values_list("last_import", flat=True))
    awaits_mending = any(source.report.get("rejected") for source in Import.objects.filter(pk__in=imports - {None}))
    may_correct = not rejected and (matched or (destination.staging.count() >= len(lacking) and not awaits_mending))
    advice = APPEND_OR_REPLACE if may_correct else APPEND
    return ImportRefused(f"{message % {'count': len(lacking)}} {examples} {advice.after('').strip()}")


def _edge(moment: datetime, clock: time) -> datetime:
    """The start or end of the site's day, since a correction may move the first or last row's time."""
    day: date = timezone.localdate(moment.replace(tzinfo=UTC))
    return timezone.make_aware(datetime.combine(day, clock))
