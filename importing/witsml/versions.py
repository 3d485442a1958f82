"""Which of two reports of one wellbore and time counts."""

from dataclasses import dataclass
from datetime import UTC, datetime, tzinfo
from typing import Any

from importing.witsml.elements import text_of, time_of

_KINDS = ("preliminary", "normal", "final")  # unapproved, approved, definitive
_UNDATED = datetime.min.replace(tzinfo=UTC)


@dataclass(frozen=True)
class Version:
    """A report's period, standing and date. Each event keeps it, as the text that `str` gives."""

    start: datetime
    end: datetime
    kind: str
    created: datetime | None

    @classmethod
    def of_report(cls, report: Any, zone: tzinfo) -> "Version | None":
        start, end = (time_of(text_of(report, name), zone) for name in ("dTimStart", "dTimEnd"))
        kind = text_of(report, "versionKind").casefold()
        created = text_of(report, "createDate", "commonData/dTimLastChange", "commonData/dTimCreation")
        if not (start and end and start <= end):
            return None
        return cls(start, end, kind if kind in _KINDS else "normal", time_of(created, zone))

    @classmethod
    def parse(cls, text: str) -> "Version | None":
        period, kind, created, *_rest = *text.split(), "", "", ""
        start, end = (time_of(part, UTC) for part in period.partition("/")[::2])
        return cls(start, end, kind, time_of(created, UTC)) if start and end and kind in _KINDS else None

    def __str__(self) -> str:
        created = self.created.isoformat() if self.created else ""
        return f"{self.start.isoformat()}/{self.end.isoformat()} {self.kind} {created}".strip()

    @property
    def order(self) -> tuple[int, datetime]:
        return _KINDS.index(self.kind), self.created or _UNDATED

    def outranks(self, other: "Version") -> bool:
        """Where either has no date, only their kinds can tell."""
        return self.order > other.order if self.created and other.created else self.order[0] > other.order[0]

    def covers(self, time: datetime | None) -> bool:
        return time is not None and self.start <= time < self.end

    def overlaps(self, other: "Version") -> bool:
        return self.start < other.end and other.start < self.end

    def corrects(self, other: "Version", time: datetime | None) -> bool:
        """Whether it has the say over what the other reports for this time."""
        return self.covers(time) if other.covers(time) else self.start == other.start
