"""Making one record of the rows that share a key."""

from dataclasses import dataclass
from itertools import groupby
from typing import Any

from django.utils.translation import gettext as _

from domains.catalog import Kind
from domains.importing.kinds import ImportKind
from domains.importing.report import Findings
from domains.importing.rows import add


@dataclass
class Staged:
    table: int
    line: int
    values: dict[str, Any]


@dataclass
class Folder:
    kind: ImportKind
    policy: str
    findings: Findings
    file_of: list[int]  # each table's file
    merged: int = 0

    def fold(self, rows: list[Staged]) -> Staged:
        """Within a file the policy decides. A later file is laid over an earlier, as if imported after it."""
        kept, *later = (self._fold_file(*group) for _file, group in groupby(rows, lambda row: self.file_of[row.table]))
        for row in later:
            if any(kept.values[name] != row.values[name] for name in self._shared(kept, row)):
                self.findings.warn(row.table, row.line, _("Replaces values that an earlier file of this import gave"))
            self._lay_over(kept, row)
        return kept

    def _fold_file(self, kept: Staged, *rows: Staged) -> Staged:
        texts: dict[str, dict[str, None]] = {}  # each field's distinct texts, in order
        for row in rows:
            # Oil on one sheet and gas on the next are not duplicates.
            if self.policy == "last" or (row.table != kept.table and not self._shared(kept, row)):
                self._lay_over(kept, row)
            elif self.policy == "error":
                message = _("It has the same %(key)s as %(place)s. If that is meant, say --on-duplicate last or sum.")
                key = ", ".join(name for name in self.kind.key if name in self.kind.required)
                place = self.findings.place(kept.table, kept.line)
                self.findings.reject(row.table, row.line, message % {"key": key or _("key"), "place": place})
            elif kept.values.get("currency") != row.values.get("currency"):
                message = _("It cannot be added to %(place)s, which is in another currency.")
                self.findings.reject(
                    row.table, row.line, message % {"place": self.findings.place(kept.table, kept.line)}
                )
            else:
                self._add(kept, row, texts)
        return kept

    def _shared(self, one: Staged, other: Staged) -> set[str]:
        return (one.values.keys() & other.values.keys() & self.kind.by_name.keys()) - set(self.kind.key)

    def _lay_over(self, kept: Staged, row: Staged) -> None:
        kept.values |= row.values
        self.merged += 1

    def _add(self, kept: Staged, row: Staged, texts: dict[str, dict[str, None]]) -> None:
        shared = self._shared(kept, row)
        values = kept.values = row.values | kept.values
        for name in shared:
            field = self.kind.by_name[name]
            if field.adds:
                values[name] = add([values[name], row.values[name]])
                if field.unit_column:
                    values[field.unit_column] = values[field.unit_column] or row.values[field.unit_column]
            elif field.kind == Kind.TEXT and not field.max_length:
                texts.setdefault(name, {values[name]: None})[row.values[name]] = None
                values[name] = "; ".join(filter(None, texts[name]))
        self.merged += 1
