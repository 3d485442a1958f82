"""Where checked rows go: into a subject's table by way of staging, or to the store of another app's kind."""

import re
from collections import defaultdict
from collections.abc import Sequence
from datetime import UTC, date, datetime
from decimal import Decimal
from typing import Any, Protocol

from django.db import IntegrityError
from django.db.models import Q
from django.utils import timezone
from django.utils.text import Truncator
from django.utils.translation import gettext as _

from domains.catalog import Kind
from domains.journal import scopes
from domains.keys import name_key
from domains.models import ChangeSet, Import, OwnTable, Source
from domains.models.own import MAX_ROWS
from domains.names import find_ids
from domains.own.defining import are_unchanged
from domains.query.versions import given_by
from domains.units import find_unit
from importing import advice
from importing.batch import TAG_UNIT, Batch
from importing.cells import MISSING
from importing.duplicates import Folder, Staged
from importing.ids import Ids
from importing.kinds import ImportField, ImportKind
from importing.naming import ALIAS_SEPARATORS, Names, Register, Spellings
from importing.report import SHOWN, Change, ImportRefused, Report
from importing.rules import infer_delivered
from importing.sharing import SharedRows, Tally
from importing.staging import Staging

MAX_LISTED_NAMES = 1000
SHOWN_NEW_ROWS = 10


class Destination(Protocol):
    def add(self, batch: Batch) -> None: ...

    def settle(self, folder: Folder) -> None:
        """Make one record of each key, and reject what cannot be stored."""

    def preview(self, report: Report) -> None:
        """Fill in what a commit would create and change."""

    def commit(self, source: Import, report: Report) -> None:
        """Store the rows, inside the caller's transaction."""

    def close(self) -> None: ...


class TableDestination:
    def __init__(self, kind: ImportKind, currency: str, source: Source | None) -> None:
        """`source` is None on a site that has only one."""
        self.kind, self.currency, self.given_by = kind, currency, source
        self.columns = {field.name: field.column for field in kind.fields if field.column}
        self.own_name = next((field.name for field in kind.fields if field.names is kind.model), "")
        self.register = Register(kind.model) if self.own_name else None
        self.names = {f.name: Names(f.names) for f in kind.fields if f.names and f.name != self.own_name}
        categories = [f for f in kind.shown_fields if f.kind == Kind.CATEGORY]
        self.spellings = {f.name: Spellings(kind.model, f, f.name in kind.key) for f in categories}
        self.ids = Ids(kind.model, self.columns[kind.id_field]) if kind.id_field else None
        self.listed: set[str] = set()  # the names and aliases in a file of wells or tags
        self.stale: list[int] = []  # stored rows to remove
        self.scopes: list[Q] = []  # within which the import is all that there is
        # Another spelling of a stored well finds it, and does not rename it.
        key, insert_only = (["key"], ["name"]) if self.register else ([self.columns[n] for n in kind.key], [])
        self.table: OwnTable | None = getattr(kind.model, "definition", None)
        self.staging = Staging(kind.model, ["table_id", *key] if self.table else key, insert_only)
        self.shared = SharedRows(kind.model, self.staging, source) if source else None

    def add(self, batch: Batch) -> None:
        if self.register:
            batch.values["key"] = self.register.keys(batch, self.own_name)
            batch.drop_bad()
            aliases = (re.split(ALIAS_SEPARATORS, text or "") for text in batch.values.pop("aliases", ()))
            self.listed.update(batch.values[self.own_name], *aliases)
        if self.ids:
            self.ids.respell(batch, self.kind.id_field)
        if self.kind.id_field and "delivered_date" in batch.values and not self.kind.by_name["delivered_date"].own:
            infer_delivered(batch, self.kind)
        values = batch.values | {name: s.words(batch) for name, s in self.spellings.items() if name in batch.values}
        units = values.pop(TAG_UNIT, ())
        for name, names in self.names.items():
            if name in values:
                values[name] = names.ids(values[name])
                for pk, unit in dict.fromkeys(zip(values[name], units, strict=False)):
                    if unit.strip().casefold() not in MISSING:
                        names.expect_unit(pk, unit.strip(), batch.findings)
        if self.table:
            values["table_id"] = [self.table.pk] * len(batch)
        if len(batch):
            self.staging.add(batch.table, batch.lines, self._by_column(values))

    def _by_column(self, values: dict[str, Any]) -> dict[str, Any]:
        return {self.columns.get(name, name): value for name, value in values.items()}

    def settle(self, folder: Folder) -> None:
        names = {column: name for name, column in self.columns.items()}
        for groups in self.staging.duplicates():
            kept = [
                folder.fold([Staged(t, line, {names.get(c, c): v for c, v in row.items()}) for t, line, row in group])
                for group in groups
            ]
            self.staging.put_back([(row.table, row.line, self._by_column(row.values)) for row in kept])
        for name in set(self.kind.required) - set(self.kind.key):
            for table, line in self.staging.take_new_without(self.columns[name]):
                message = advice.COLUMN.after(_("It is new, and no column holds %(field)s."), field=name)
                folder.findings.reject(table, line, message)
        for name, found in self.names.items():
            used = self.staging.new_names(self.columns[name]) if found.new else set()
            found.new = {early: row for early, row in found.new.items() if early in used}

    def lacks(self, within: Sequence[Q]) -> list[int]:
        """Its source's stored rows within these scopes that the import does not have."""
        rows = self.kind.model.objects.filter(given_by(self.given_by, self.kind.model) if self.given_by else Q())
        return sorted({pk for scope in within for pk in self.staging.lacks(rows.filter(scope))})

    def preview(self, report: Report) -> None:
        tally = self.shared.preview(self.stale) if self.shared else Tally(removed=self.stale)
        matched, report.updated = self.staging.compare()
        report.created = self.staging.count() - matched
        changes = self.staging.changes(SHOWN) if report.updated else []
        report.overwrites = self.staging.digest(matched, self.stale) if matched or self.stale else ""
        tally.add_to(report)
        self._check_room(report)
        report.new_rows = self._new_rows() if report.created else []
        report.changes = self._changes([*changes, *tally.changes])
        for row in self.kind.model.objects.filter(pk__in=tally.removed[: max(SHOWN - len(report.changes), 0)]):
            report.changes.append(
                Change(record=f"{self._describe(row)} {self.outline(row)}", field="", old=_("stored"), new=_("removed"))
            )
        added = {
            str(n.model._meta.verbose_name_plural): [row.name for row in n.new.values()] for n in self.names.values()
        }
        if self.register:
            added[_("aliases")] = [name for name, _owner in self.register.added.values()]
        report.new_names = {label: names[:MAX_LISTED_NAMES] for label, names in added.items() if names}

    def _check_room(self, report: Report) -> None:
        if self.table and (count := self.kind.model.objects.count() + report.created - report.removed) > MAX_ROWS:
            message = _("An own table holds at most %(most)d rows, and this import would make them %(count)d.")
            raise ImportRefused(message % {"most": MAX_ROWS, "count": count})

    def _check_columns(self) -> None:
        if not are_unchanged([field.own for field in self.kind.fields if field.own]):
            raise ImportRefused(_("The columns of this table were changed meanwhile. Start again."))

    def _new_rows(self) -> list[dict[str, str]]:
        rows = []
        for values in self.staging.first_new(SHOWN_NEW_ROWS):
            shown = {}
            for field in (field for field in self.kind.shown_fields if field.column and not field.holds_currencies):
                text = self._show(field, values.get(field.column), values.get(field.unit_column, ""))
                if text and field.is_money:
                    text += (
                        f" {field.currency or values.get(self.columns.get(field.currency_field, '')) or self.currency}"
                    )
                shown[field.name] = text[:7] if field.name == "date" and values.get("grain") == "month" else text
            rows.append(shown)
        return [{name: text for name, text in row.items() if any(other[name] for other in rows)} for row in rows]

    def _changes(self, found: list[tuple[int, dict[str, Any], list[str]]]) -> list[Change]:
        stored = self.kind.model.objects.select_related().in_bulk([pk for pk, *_rest in found])
        changes = []
        for pk, new, columns in found:
            row = stored[pk]
            for field in (field for field in self.kind.shown_fields if field.column in columns):
                unit = new.get(field.unit_column) or getattr(row, field.unit_column, "")
                old, now = (self._show(field, value, unit) for value in (getattr(row, field.column), new[field.column]))
                changes.append(Change(record=self._describe(row), field=field.name, old=old, new=now))
        return changes[:SHOWN]

    def _describe(self, row: Any) -> str:
        fields = [self.kind.by_name[name] for name in self.kind.key if name not in ("grain", "sequence")]
        return " ".join(filter(None, (self._show(field, getattr(row, field.column)) for field in fields)))

    def outline(self, row: Any) -> str:
        """A row whose id tells people nothing."""
        shown = (
            self._show(f, getattr(row, f.column)) for f in self.kind.shown_fields[1:] if f.column and not f.is_number
        )
        return f"“{Truncator(' '.join(filter(None, shown))).chars(80)}”"

    def _show(self, field: ImportField, value: Any, symbol: str = "") -> str:
        if value is None:
            return ""
        if names := self.names.get(field.name):
            return str(names.new.get(value) or names.model.objects.get(pk=value))
        if isinstance(value, datetime):
            return f"{timezone.localtime(value.replace(tzinfo=UTC)):%Y-%m-%d %H:%M:%S}"
        if isinstance(value, Decimal):
            return f"{value:.2f}"
        if isinstance(value, float):
            unit = find_unit(symbol or field.unit)
            return f"{unit.from_stored(value):.12g} {unit}" if unit else f"{value:.12g}"
        return value.isoformat() if isinstance(value, date) else str(value)[:200]

    def commit(self, source: Import, report: Report) -> None:
        self._check_columns()
        change = self._begin_change(source)
        # Where the preview matched nothing, the unique key guards against what has been stored since.
        all_are_new = report.created == self.staging.count()
        if self.given_by:
            self.staging.set_shared_apart(self.given_by)
        if report.overwrites:  # again, now that nobody else can write
            report.overwrites = self.staging.digest(self.staging.compare()[0], self.stale)
        if all_are_new and self.table and self.staging.compare()[0]:  # an own table has no such key
            raise IntegrityError
        for name, names in self.names.items():
            if ids := names.create(source):
                self.staging.name_ids(self.columns[name], ids)
        report.updated = 0 if all_are_new else self.staging.update_stored(change)
        if self.shared:
            self.shared.store(change, self.stale).add_to(report)
        else:
            self.staging.remove_stored(change, self.stale)
        report.created = self.staging.insert_new(source.pk, {"currency": self.currency}, all_are_new)
        if self.register:
            self.register.create_aliases(source)
        change.names = self._names_used()
        change.save(update_fields=["names"])

    def _begin_change(self, source: Import) -> ChangeSet:
        shapes = self.staging.shapes
        details = {"columns": sorted(frozenset.intersection(*shapes) if shapes else ())}
        return ChangeSet.objects.create(
            action=ChangeSet.Action.IMPORT,
            model=self.kind.model._meta.label_lower,
            source=source,
            details=details | ({"scopes": scopes.spell(self.scopes)} if self.scopes else {}),
            made_by_id=source.created_by_id,
        )

    def _names_used(self) -> dict[str, dict[int, list[str]]]:
        used: dict[str, dict[int, list[str]]] = {}
        texts = {names.model: set(names.seen) for names in self.names.values()}
        for model, names in (texts | ({self.kind.model: self.listed} if self.register else {})).items():
            keys = used[model._meta.label_lower] = defaultdict(list)
            for name, pk in find_ids(model, filter(None, names)).items():
                keys[pk].append(name_key(name))
        return used

    def close(self) -> None:
        self.staging.close()
