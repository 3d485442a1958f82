"""Making one record of the rows that share a key."""

from dataclasses import dataclass, field
from itertools import groupby
from typing import Any

from django.utils.translation import gettext as _

from domains.catalog import Kind
from importing import advice
from importing.figures import add
from importing.kinds import ImportKind
from importing.layout import Layout
from importing.report import Findings


@dataclass
class Staged:
    table: int
    line: int
    values: dict[str, Any]


@dataclass
class Folder:
    kind: ImportKind
    findings: Findings
    layouts: list[Layout] = field(default_factory=list)
    merged: int = 0

    def fold(self, rows: list[Staged]) -> Staged:
        """Within a file the policy decides. A later file is laid over an earlier, as if imported after it."""
        blanks = [row for row in rows if self._is_blank(row)]
        filled = [row for row in rows if not self._is_blank(row)] or [blanks.pop()]
        files = groupby(filled, lambda row: self.layouts[row.table].grid.sheet.file.whole)
        kept, *later = (self._fold_file(*group) for _file, group in files)
        for row in later:
            if any(kept.values[name] != row.values[name] for name in self._shared(kept, row)):
                self.findings.warn(row.table, row.line, _("Replaces values that an earlier file of this import gave"))
            self._lay_over(kept, row)
        for row in blanks:
            kept.values = row.values | kept.values
            self.merged += 1
        return kept

    def _is_blank(self, row: Staged) -> bool:
        """A wide table's blank cell clears only what the import gives no value for."""
        is_wide = bool(self.layouts[row.table].spreads)
        return is_wide and all(row.values.get(measure.name) is None for measure in self.kind.measures)

    def _fold_file(self, kept: Staged, *rows: Staged) -> Staged:
        texts: dict[str, dict[str, None]] = {}  # each field's distinct texts, in order
        for row in rows:
            policy = self.layouts[row.table].options.on_duplicate
            # Oil on one sheet and gas on the next are not duplicates.
            if policy == "last" or (row.table != kept.table and not self._shared(kept, row)):
                self._lay_over(kept, row)
            elif policy == "error":
                message = _("It has the same %(key)s as %(place)s.")
                key = ", ".join(name for name in self.kind.key if name in self.kind.required)
                place = self.findings.place(kept.table, kept.line)
                self.findings.reject(
                    row.table, row.line, advice.DUPLICATES.after(message, key=key or _("key"), place=place)
                )
            elif kept.values.get(self.kind.currency_field) != row.values.get(self.kind.currency_field):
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
            target = self.kind.by_name[name]
            if target.adds:
                values[name] = add([values[name], row.values[name]])
                if target.unit_column:
                    values[target.unit_column] = values[target.unit_column] or row.values[target.unit_column]
            elif target.kind == Kind.TEXT and not target.max_length:
                texts.setdefault(name, {values[name]: None})[row.values[name]] = None
                values[name] = "; ".join(filter(None, texts[name]))
            elif target.own and row.values[name] not in (values[name], None, ""):
                message = _("Its %(field)s differs from that of the row that it is added to, and is not kept")
                self.findings.warn(row.table, row.line, message % {"field": name})
        self.merged += 1
