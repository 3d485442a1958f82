"""All the importer's SQL, for SQLite and MySQL.

Rows wait in a temporary table. Filling it takes no lock that others need, and it vanishes with its connection, so a
killed import leaves nothing. A few set-based statements then move it into place.

MySQL cannot name a temporary table twice in one statement, and commits when an index is added to one.
"""

import hashlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from itertools import groupby, repeat
from typing import Any

from django.db import DatabaseError, connection, models
from django.db.models import QuerySet
from django.db.models.expressions import RawSQL

from domains.journal import sql as journal
from domains.journal.columns import LAST_IMPORT, columns_of, parsed
from domains.journal.ledger import PAGE, pages
from domains.models import ChangeSet, Layer, Source
from domains.own.fields import sql_of, sql_with_values, stored_fields

ROWS, GROUPS = "import_rows", "import_groups"
_DIGESTED_AT_ONCE = 20_000
_CACHE_KB = 50_000  # with SQLite's usual 2 MB, it writes the same index pages again and again while it holds the lock
# What exporting at 12 significant digits, and converting back, may change.
_TOLERANCE = 1e-11

Shape = frozenset[str]  # the columns that a row's table has


def _q(name: str) -> str:
    return connection.ops.quote_name(name)


def _is_mysql() -> bool:
    return connection.vendor == "mysql"


def _run(sql: str, params: Sequence[Any] = ()) -> int:
    with connection.cursor() as cursor:
        cursor.execute(sql, params)
        return cursor.rowcount


def _fetch(sql: str, params: Sequence[Any] = ()) -> list[Any]:
    with connection.cursor() as cursor:
        cursor.execute(sql, params)
        return list(cursor.fetchall())


def _insert(table: str, columns: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    marks = ", ".join(["%s"] * len(columns))
    with connection.cursor() as cursor:
        cursor.executemany(f"INSERT INTO {_q(table)} ({', '.join(map(_q, columns))}) VALUES ({marks})", rows)  # type: ignore[arg-type]


def _in(ids: Sequence[int]) -> str:
    return f"({', '.join(str(int(pk)) for pk in ids)})"


def _same(one: str, other: str) -> str:
    return f"{one} {'<=>' if _is_mysql() else 'IS'} {other}"


@contextmanager
def _as_one_write() -> Iterator[None]:
    """SQLite would commit each row. A savepoint groups them, where `atomic` would take the site's write lock."""
    if _is_mysql():
        yield
        return
    _run("SAVEPOINT staging")
    try:
        yield
    finally:
        with suppress(DatabaseError):  # a full disk has ended it already
            _run("RELEASE staging")


class Staging:
    """Rows for one model, by column. NULL in a column that cannot hold it means "as it is, or the default".

    A new name has a negative id until `name_ids` gives its real one.
    """

    def __init__(self, model: Any, key: Sequence[str], insert_only: Sequence[str] = ()) -> None:
        self.table = _q(model._meta.db_table)
        self.fields = stored_fields(model)
        del self.fields["last_import_id"]
        self.in_json = [column for column, field in self.fields.items() if not field.concrete]
        self.model, self.key, self.insert_only = model, list(key), set(insert_only)
        self.shapes: list[Shape] = []
        self._temporary: list[str] = []
        self._renamed: set[str] = set()
        columns = [
            "n_table integer",
            "n_line integer",
            "n_shape integer",
            "n_shared bigint",
            *map(self._declare, self.fields),
        ]
        if not _is_mysql():
            self._usual_cache = _fetch("PRAGMA cache_size")[0][0]
            _run(f"PRAGMA cache_size = -{_CACHE_KB}")
        self._create(ROWS, columns + ([f"KEY by_key ({self._key_list})"] if _is_mysql() else []))

    @property
    def _key_list(self) -> str:
        return ", ".join(map(_q, self.key))

    def _declare(self, column: str) -> str:
        field = self.fields[column]
        is_text = isinstance(field, models.CharField | models.TextField)
        is_wide = is_text and column in self.in_json and column not in self.key  # MySQL has no room for many varchars
        kind = "longtext" if is_wide else field.db_type(connection)
        return f"{_q(column)} {kind}{' COLLATE utf8mb4_bin' * (is_text and _is_mysql())}"

    def _stored(self, column: str) -> str:
        return sql_of(self.fields[column], "t")

    def _as_written(self, values: Mapping[str, str], own: str) -> dict[str, str]:
        """These values by real column, where `own` is the JSON that the site's own go into."""
        in_json = {self.fields[column]: value for column, value in values.items() if column in self.in_json}
        real = {column: value for column, value in values.items() if column not in self.in_json}
        return real | ({"own": sql_with_values(own, in_json)} if in_json else {})

    def _create(self, name: str, columns: list[str]) -> None:
        serial = "bigint PRIMARY KEY AUTO_INCREMENT" if _is_mysql() else "integer PRIMARY KEY"
        self._drop(name)
        _run(f"CREATE TEMPORARY TABLE {name} (n {serial}, {', '.join(columns)})")
        self._temporary.append(name)

    def _drop(self, name: str) -> None:
        _run(f"DROP TEMPORARY TABLE IF EXISTS {name}" if _is_mysql() else f"DROP TABLE IF EXISTS temp.{name}")

    def close(self) -> None:
        with suppress(DatabaseError):  # then the connection is lost, and its tables with it
            for name in self._temporary:
                self._drop(name)
            if not _is_mysql():
                _run(f"PRAGMA cache_size = {self._usual_cache}")

    def add(self, table: int, lines: Sequence[int], columns: Mapping[str, Sequence[Any]]) -> None:
        rows = zip(repeat(table), lines, repeat(self._shape(columns)), *columns.values(), strict=False)
        with _as_one_write():
            _insert(ROWS, ["n_table", "n_line", "n_shape", *columns], list(rows))

    def _shape(self, columns: Iterable[str]) -> int:
        if (shape := frozenset(columns)) not in self.shapes:
            self.shapes.append(shape)
        return self.shapes.index(shape)

    def count(self) -> int:
        return _fetch(f"SELECT COUNT(*) FROM {ROWS}")[0][0]

    def duplicates(self) -> Iterator[list[list[tuple[int, int, dict[str, Any]]]]]:
        """Take out the rows that share a key, and yield pages of such groups. Put back what is to be kept."""
        if not _is_mysql():
            _run(f"CREATE INDEX temp.import_rows_by_key ON {ROWS} ({self._key_list})")
        self._create(GROUPS, list(map(self._declare, self.key)))
        keys = self._key_list
        count = _run(f"INSERT INTO {GROUPS} ({keys}) SELECT {keys} FROM {ROWS} GROUP BY {keys} HAVING COUNT(*) > 1")
        same = " AND ".join(_same(f"s.{_q(column)}", f"g.{_q(column)}") for column in self.key)
        values = ", ".join(f"s.{_q(column)}" for column in self.fields)
        for _page in range(0, count, PAGE):
            ids = [row[0] for row in _fetch(f"SELECT n FROM {GROUPS} ORDER BY n LIMIT {PAGE}")]
            rows = _fetch(
                f"SELECT g.n, s.n, s.n_table, s.n_line, s.n_shape, {values} FROM {GROUPS} g CROSS JOIN {ROWS} s "
                f"WHERE g.n <= {ids[-1]} AND {same} ORDER BY g.n, s.n_table, s.n_line, s.n"
            )
            _run(f"DELETE FROM {GROUPS} WHERE n <= {ids[-1]}")
            self._remove([row[1] for row in rows])
            yield [
                [(row[2], row[3], self._values(row[4], row[5:])) for row in group]
                for _key, group in groupby(rows, lambda row: row[0])
            ]

    def put_back(self, rows: list[tuple[int, int, dict[str, Any]]]) -> None:
        full = [(t, line, self._shape(values), *map(values.get, self.fields)) for t, line, values in rows]
        with _as_one_write():
            _insert(ROWS, ["n_table", "n_line", "n_shape", *self.fields], full)

    def _values(self, shape: int, row: Sequence[Any]) -> dict[str, Any]:
        return {
            column: field.to_python(repr(value) if isinstance(value, float) else value)
            for (column, field), value in zip(self.fields.items(), row, strict=True)
            if column in self.shapes[shape] and (value is not None or field.null)
        }

    def _remove(self, numbers: Sequence[int]) -> None:
        for page in pages(numbers):
            _run(f"DELETE FROM {ROWS} WHERE n IN {_in(page)}")

    @property
    def _match(self) -> str:
        pairs = ((self._stored(column), f"s.{_q(column)}", self.fields[column].null) for column in self.key)
        return " AND ".join(_same(one, other) if is_null else f"{one} = {other}" for one, other, is_null in pairs)

    @property
    def _pairs(self) -> str:
        """Each staged row with the stored row of its key. SQLite takes CROSS JOIN as "in this order"."""
        return f"{ROWS} s {'JOIN' if _is_mysql() else 'CROSS JOIN'} {self.table} t ON {self._match}"

    @property
    def _is_new(self) -> str:
        return f"NOT EXISTS (SELECT 1 FROM {self.table} t WHERE {self._match})"

    def _written(self, shape: Shape) -> list[str]:
        return [c for c in self.fields if c in shape and c not in self.key and c not in self.insert_only]

    def _compared(self, shape: Shape) -> list[str]:
        """The same quantity in another unit is no change."""
        return [column for column in self._written(shape) if not column.endswith("_unit")]

    def _differs(self, column: str) -> str:
        old, new, field = self._stored(column), f"s.{_q(column)}", self.fields[column]
        if isinstance(field, models.FloatField):
            return f"COALESCE(ABS({old} - {new}) > {_TOLERANCE} * ABS({old}), NOT ({_same(old, new)}))"
        return f"NOT ({_same(old, new)})" if field.null else f"COALESCE({old} <> {new}, 0)"

    def _changed(self, number: int) -> str:
        differs = " OR ".join(map(self._differs, self._compared(self.shapes[number]))) or "0"
        return f"s.n_shape = {number} AND s.n_shared IS NULL AND ({differs})"

    @property
    def _any_changed(self) -> str:
        return " OR ".join(f"({self._changed(number)})" for number in range(len(self.shapes))) or "0"

    def set_shared_apart(self, source: Source) -> None:
        """Mark the rows that are stored and are not this source's alone. Only `shared` then reads their values."""
        stored = f"SELECT t.id FROM {self.table} t WHERE {self._match} AND {journal.is_shared(self.model, source)}"
        _run(f"UPDATE {ROWS} AS s SET n_shared = ({stored})")

    def shared(self) -> Iterator[dict[int, dict[str, Any]]]:
        """Pages of the values that are staged for those rows, by the stored row's id."""
        values, last = ", ".join(map(self._new_value, self.fields)), 0
        sql = f"SELECT n, n_shared, n_shape, {values} FROM {ROWS} s WHERE n_shared IS NOT NULL AND n > %s ORDER BY n"
        while rows := _fetch(f"{sql} LIMIT {PAGE}", [last]):
            last = rows[-1][0]
            staged = ((pk, self._values(shape, row), self._written(self.shapes[shape])) for _n, pk, shape, *row in rows)
            yield {pk: {c: parsed(self.fields[c], row[c]) for c in written if c in row} for pk, row, written in staged}

    def compare(self) -> tuple[int, int]:
        """Count the rows whose key is stored, and those of them that differ."""
        sql = f"SELECT COUNT(*), SUM(CASE WHEN {self._any_changed} THEN 1 ELSE 0 END) FROM {self._pairs}"
        matched, changed = _fetch(sql)[0]
        return matched, int(changed or 0)

    def changes(self, limit: int) -> list[tuple[int, dict[str, Any], list[str]]]:
        """For the first rows that differ: the stored row's id, the new values, and the columns that differ."""
        columns = list(self.fields)
        selected = ", ".join([*(f"s.{_q(column)}" for column in columns), *map(self._differs, columns)])
        sql = f"SELECT t.id, s.n_shape, {selected} FROM {self._pairs} WHERE {self._any_changed}"
        found = []
        for pk, shape, *row in _fetch(f"{sql} ORDER BY s.n LIMIT {limit}"):
            flags = dict(zip(columns, row[len(columns) :], strict=True))
            differing = [column for column in self._compared(self.shapes[shape]) if flags[column]]
            found.append((pk, self._values(shape, row[: len(columns)]), differing))
        return found

    def first_new(self, limit: int) -> list[dict[str, Any]]:
        """The first rows whose key is not stored."""
        values = ", ".join(f"s.{_q(column)}" for column in self.fields)
        rows = _fetch(f"SELECT s.n_shape, {values} FROM {ROWS} s WHERE {self._is_new} ORDER BY s.n LIMIT {limit}")
        return [self._values(shape, row) for shape, *row in rows]

    def digest(self, matched: int, stale: Sequence[int]) -> str:
        """Stands for the stored rows that would be changed or removed, and the number that would be matched."""
        digest = hashlib.sha256(b"%d" % matched)
        stored = f"SELECT t.id, {', '.join(map(self._stored, self.fields))} FROM"
        last = _fetch(f"SELECT MAX(n) FROM {ROWS}")[0][0] or 0
        for start in range(0, last, _DIGESTED_AT_ONCE):
            where = f"s.n > {start} AND s.n <= {start + _DIGESTED_AT_ONCE} AND ({self._any_changed})"
            for row in _fetch(f"{stored} {self._pairs} WHERE {where} ORDER BY s.n"):
                digest.update(repr(row).encode())
        for page in pages(stale):
            digest.update(repr(_fetch(f"{stored} {self.table} t WHERE t.id IN {_in(page)} ORDER BY t.id")).encode())
        return digest.hexdigest()

    def take_new_without(self, column: str) -> list[tuple[int, int]]:
        """Take out the rows that would be created with no value in this column, and return where they stood."""
        rows = _fetch(f"SELECT n, n_table, n_line FROM {ROWS} s WHERE s.{_q(column)} IS NULL AND {self._is_new}")
        self._remove([row[0] for row in rows])
        return [(table, line) for _n, table, line in rows]

    def lacks(self, stored: QuerySet[Any]) -> list[int]:
        """The ids of those stored rows that no staged row has the key of."""
        sql, params = stored.order_by().values("pk").query.sql_with_params()
        pairs = f"{self.table} t LEFT JOIN {ROWS} s ON {self._match}"
        return [row[0] for row in _fetch(f"SELECT t.id FROM {pairs} WHERE t.id IN ({sql}) AND s.n IS NULL", params)]

    def matched(self) -> QuerySet[Any]:
        """The stored rows that a staged row has the key of."""
        ids = RawSQL(f"SELECT t.id FROM {self._pairs}", [])
        rows: QuerySet[Any] = self.model.objects.filter(pk__in=ids)
        return rows

    def new_names(self, column: str) -> set[int]:
        return {row[0] for row in _fetch(f"SELECT DISTINCT {_q(column)} FROM {ROWS} WHERE {_q(column)} < 0")}

    def name_ids(self, column: str, ids: dict[int, int]) -> None:
        self._create(f"import_{column}", ["id bigint"])
        _insert(f"import_{column}", ["n", "id"], [(-early, final) for early, final in ids.items()])
        self._renamed.add(column)

    def _new_value(self, column: str) -> str:
        value = f"s.{_q(column)}"
        if column in self._renamed:
            return f"COALESCE((SELECT id FROM import_{column} WHERE n = -{value}), {value})"
        return value

    def remove_stored(self, change: ChangeSet, ids: Sequence[int]) -> None:
        for page in pages(ids):
            rows = self.model.objects.filter(pk__in=page)
            journal.add_to_all(change, rows, Layer.Action.REMOVED, {LAST_IMPORT: change.source_id})
            _run(f"DELETE FROM {self.table} WHERE id IN {_in(page)}")

    def update_stored(self, change: ChangeSet) -> int:
        """Every stored row that the import has gets a layer, since it holds the unchanged ones too."""
        journal.keep_as_created(self.model, self._pairs, "1 = 1")
        updated = 0
        for number, shape in enumerate(self.shapes):
            changed = self._changed(number)
            values = {
                c: self._new_value(c) if self.fields[c].null else f"COALESCE({self._new_value(c)}, {self._stored(c)})"
                for c in self._written(shape)
            } | {LAST_IMPORT: str(change.source_id)}
            written = self._as_written(values, "t.own")
            settings = ", ".join(f"{'t.' * _is_mysql()}{_q(column)} = {value}" for column, value in written.items())
            if _is_mysql():
                updated += _run(f"UPDATE {self._pairs} SET {settings} WHERE {changed}")
            else:
                # The ids keep SQLite from scanning the whole stored table.
                where = f"t.id IN (SELECT t.id FROM {self._pairs} WHERE {changed}) AND {self._match} AND {changed}"
                updated += _run(f"UPDATE {self.table} AS t SET {settings} FROM {ROWS} s WHERE {where}")
            given = journal.as_json(self._given(shape) | {LAST_IMPORT: str(change.source_id)})
            rows = f"{self._pairs} WHERE s.n_shape = {number} AND s.n_shared IS NULL"
            journal.add_layers(change, self.model, Layer.Action.GAVE, given, rows)
        return updated

    def _given(self, shape: Shape) -> dict[str, str]:
        """Each column that rows of this shape give, as text. A well is found by any name, and so is given none."""
        columns, written = columns_of(self.model), self._written(shape)
        held = columns.with_partners(written) | set(() if columns.is_named else self.key)
        texts = {column: journal.as_text(self.model, column) for column in self.fields if column in held}
        for column in written:
            if not self.fields[column].null and columns.with_partners([column]) == {column}:
                texts[column] = f"CASE WHEN s.{_q(column)} IS NOT NULL THEN {texts[column]} END"
        return texts

    def insert_new(self, import_id: int, defaults: Mapping[str, Any], all_are_new: bool) -> int:
        needed = {c: defaults.get(c, f.get_default()) for c, f in self.fields.items() if f.concrete and not f.null}
        given = set().union(*self.shapes)
        columns = [column for column in self.fields if column in given or column not in self.in_json]
        values = {c: f"COALESCE({self._new_value(c)}, %s)" if c in needed else self._new_value(c) for c in columns}
        written = self._as_written(values, "NULL")
        return _run(
            f"INSERT INTO {self.table} ({', '.join(map(_q, written))}, last_import_id) "
            f"SELECT {', '.join(written.values())}, {import_id} FROM {ROWS} s "
            f"{'' if all_are_new else f'WHERE {self._is_new}'} ORDER BY s.n",
            list(needed.values()),
        )
