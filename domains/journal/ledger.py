"""Reading some rows of one model with their layers, and writing both back."""

import json
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, TypeVar

from django.db import DEFAULT_DB_ALIAS, connections
from django.db.models import Max, Min

from domains.journal.claims import claims_and_differences
from domains.journal.columns import LAST_IMPORT, Values, columns_of, is_blank
from domains.journal.ranking import Ranking
from domains.journal.rows import MERGING, Action, Row, Step
from domains.models import ChangeSet, Claim, Difference, Layer
from domains.own.fields import with_values

Key = TypeVar("Key", int, str)

PAGE = 500


def pages(ids: Iterable[Key]) -> Iterator[list[Key]]:
    every = list(ids)
    return (every[start : start + PAGE] for start in range(0, len(every), PAGE))


class Ledger:
    def __init__(self, model: Any, ranking: Ranking | None = None) -> None:
        self.model, self.columns, self.ranking = model, columns_of(model), ranking or Ranking()
        self._own_fields = [field for field in self.columns.fields.values() if not field.concrete]
        self._written = [field for field in self.columns.fields.values() if field.concrete]
        self._written += [model._meta.get_field("own")] if self._own_fields else []
        self.rows: dict[int, Row] = {}
        self.layers = Layer.objects.filter(model=self.columns.label)
        self._imports: dict[int | None, int | None] = {None: None}
        self._imported_columns: dict[int | None, set[str]] = {None: set()}
        self._database = connections[DEFAULT_DB_ALIAS]  # the `connection` proxy is slow for each of many values

    def stored(self, ids: Iterable[int]) -> dict[int, Values]:
        found = (self.model._base_manager.filter(pk__in=page).order_by() for page in pages(ids))
        return {row.pop("pk"): row for rows in found for row in rows.values("pk", *self.columns.fields)}

    def load(self, ids: Iterable[int]) -> list[Row]:
        """These rows. Their twins in merges are loaded too."""
        wanted = list(ids)
        missing, twins = set(wanted) - self.rows.keys(), []
        loaded: list[Row] = []
        while missing:
            stored = self.stored(missing)
            rows = {pk: Row(self.columns, self.ranking, pk, [], stored.get(pk)) for pk in sorted(missing)}
            for page in pages(missing):
                layers = self.layers.filter(row_id__in=page).order_by("position", "id")
                found = layers.values_list("row_id", "action", "change", "position", "content")
                for pk, action, change, position, content in found:
                    rows[pk].steps.append(step := self._step(Step(action, change, position), content))
                    if step.action in MERGING:
                        twins.append((step, content["twin"]))
            self.rows |= rows
            loaded += rows.values()
            missing = {pk for _step, pk in twins} - self.rows.keys()
        for step, pk in twins:
            step.twin = self.rows[pk]
        for row in loaded:
            if row.stored and not row.steps:
                creator = self._change_of(row.stored.get(LAST_IMPORT))
                row.steps.append(self._creation(Step(Action.CREATED, creator, creator or 0, row.stored)))
        for row in loaded:
            self._catch_up(row)
        return [self.rows[pk] for pk in wanted]

    def _step(self, step: Step, content: Any) -> Step:
        if step.action == Action.MOVED:
            step.move = (content["column"], content["from"], content["to"])
        elif step.action not in MERGING:
            step.values = self.columns.parse(content)
        return self._creation(step) if step.action == Action.CREATED else step

    def _change_of(self, source: int | None) -> int | None:
        if source not in self._imports:
            self._imports[source] = ChangeSet.objects.filter(source=source).values_list("pk", flat=True).first()
        return self._imports[source]

    def _creation(self, step: Step) -> Step:
        """A new row's blanks were not given, unless its file had those columns."""
        if step.change and step.change not in self._imported_columns:
            self._imported_columns[step.change] = set(ChangeSet.objects.get(pk=step.change).details.get("columns", ()))
        given = self._imported_columns[step.change] | {LAST_IMPORT, *self.columns.key}
        step.values = {
            c: v for c, v in step.values.items() if c in given or not is_blank(v) or self.columns.defaults[c]
        }
        return step

    def _catch_up(self, row: Row) -> None:
        """What code has done to a row behind the journal's back is a layer too, and one that nothing undoes."""
        if not row.steps:
            return
        state, last = row.state(), row.steps[-1].position
        if row.stored is None:
            if row.should_exist(state):
                row.steps.append(Step(Action.REMOVED, None, last))
        elif differing := [c for c, value in row.stored.items() if value != state.values[c] and c != LAST_IMPORT]:
            row.steps.append(self.giving(None, last, row.stored, differing))

    def giving(self, change: int | None, position: int, values: Values, columns: Iterable[str]) -> Step:
        given = {*self.columns.with_partners(columns)}
        source = {LAST_IMPORT: None} if LAST_IMPORT in values else {}
        return Step(Action.GAVE, change, position, {column: values[column] for column in given} | source)

    def new_row(self, steps: list[Step]) -> Row:
        """A row that was never stored has a negative id, until it is."""
        lowest = self.layers.aggregate(lowest=Min("row_id"))["lowest"] or 0
        row = Row(self.columns, self.ranking, min(0, lowest, *self.rows) - 1, steps, None)
        self.rows[row.id] = row
        return row

    def write_rows(self, wanted: dict[Row, Values | None]) -> None:
        """Make the table hold these values, and not the rows that have none."""
        quote = self._database.ops.quote_name
        table, columns = quote(self.model._meta.db_table), [quote(field.column) for field in self._written]
        self._number([row for row, values in wanted.items() if values and row.id < 0])
        changed = {row: values for row, values in wanted.items() if values and values != row.stored}
        self._many(f"DELETE FROM {table} WHERE id = %s", [[r.id] for r, v in wanted.items() if r.stored and not v])
        self._many(
            f"UPDATE {table} SET {', '.join(f'{column} = %s' for column in columns)} WHERE id = %s",
            [self._parameters(row, values) for row, values in changed.items() if row.stored],
        )
        self._many(
            f"INSERT INTO {table} ({', '.join(columns)}, id) VALUES ({'%s, ' * len(columns)}%s)",
            [self._parameters(row, values) for row, values in changed.items() if not row.stored],
        )
        for row, values in wanted.items():
            row.stored = values

    def _number(self, rows: list[Row]) -> None:
        if rows:
            stored = self.model._meta.concrete_model._base_manager.aggregate(last=Max("pk"))["last"] or 0
            last = max(0, *self.rows, stored, Layer.last_id(self.model))
            for number, row in enumerate(rows, last + 1):
                row.id = number

    def _parameters(self, row: Row, values: Values) -> list[Any]:
        values = values | {"own": with_values(None, {field: values[field.name] for field in self._own_fields})}
        return [*(field.get_db_prep_save(values[field.attname], self._database) for field in self._written), row.id]

    def write_layers(self) -> None:
        for page in pages(self.rows):
            for model in (Layer, Claim, Difference) if self.ranking.has_several else (Layer,):
                model.objects.filter(model=self.columns.label, row_id__in=page).delete()
        self.rows = {row.id: row for row in self.rows.values()}
        self._many(
            f"INSERT INTO {Layer._meta.db_table} (change_id, model, row_id, position, action, content) "
            "VALUES (%s, %s, %s, %s, %s, %s)",
            [
                [step.change, self.columns.label, row.id, step.position, str(step.action), self._content(step)]
                for row in self.rows.values()
                for step in row.steps
            ],
        )
        if self.ranking.has_several:
            claims, differences = claims_and_differences(self.model, self.rows.values())
            Claim.objects.bulk_create(claims, batch_size=PAGE)
            Difference.objects.bulk_create(differences, batch_size=PAGE)

    def _content(self, step: Step) -> str:
        if step.move:
            return json.dumps(dict(zip(("column", "from", "to"), step.move, strict=True)))
        return json.dumps({"twin": step.twin.id} if step.twin else self.columns.spell(step.values))

    def _many(self, sql: str, parameters: Sequence[Sequence[Any]]) -> None:
        if parameters:
            with self._database.cursor() as cursor:
                cursor.executemany(sql, parameters)
