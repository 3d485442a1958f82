"""Records on their way to the database, a column at a time."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import compress, repeat
from typing import Any

from importing.report import Findings

TAG_UNIT = "tag_unit"  # beside the fields of readings: the unit that each is said to be in


@dataclass
class Batch:
    """Values by field, in stored units and with times in UTC. A field that the table lacks is absent."""

    findings: Findings
    table: int
    lines: Sequence[int]
    values: dict[str, Sequence[Any]] = field(default_factory=dict)
    bad: dict[int, str] = field(default_factory=dict)
    record: int | None = None  # which of a wide row's records these are

    def __len__(self) -> int:
        return len(self.lines)

    def rows(self, *names: str) -> Iterator[tuple[Any, ...]]:
        """Yield each row's position, then these of its values."""
        return zip(range(len(self)), *(self.values.get(name, repeat(None)) for name in names), strict=False)

    def reject(self, position: int, reason: str) -> None:
        self.bad.setdefault(position, reason)

    def warn(self, position: int, text: str) -> None:
        if position not in self.bad:
            self.findings.warn(self.table, self.lines[position], text)

    def drop_bad(self) -> None:
        if self.bad:
            for position, reason in self.bad.items():
                self.findings.reject(self.table, self.lines[position], reason, self.record)
            self.keep([position not in self.bad for position in range(len(self))])
            self.bad = {}

    def keep(self, kept: Sequence[bool]) -> None:
        self.lines = list(compress(self.lines, kept))
        self.values = {name: list(compress(values, kept)) for name, values in self.values.items()}
