"""Writing layers for any number of rows in one statement. `rows` is SQL that names their table as `t`."""

import json
from collections.abc import Mapping, Sequence
from itertools import islice
from typing import Any

from django.db import connection, models
from django.db.models import QuerySet

from domains.journal.columns import columns_of
from domains.models import ChangeSet, Import, Layer, OwnRow, Source
from domains.models.journal import journalled_models
from domains.own.fields import PAIRS_AT_ONCE, sql_of

_INSERT = f"INSERT INTO {Layer._meta.db_table} (change_id, model, row_id, position, action, content)"


def _run(sql: str, parameters: Sequence[Any]) -> int:
    with connection.cursor() as cursor:
        cursor.execute(sql, parameters)
        return cursor.rowcount


def as_text(model: Any, column: str) -> str:
    field = columns_of(model).fields[column]
    value = sql_of(field, "t")
    if connection.vendor == "mysql":
        return f"CAST({value} AS CHAR)"
    is_float = isinstance(field, models.FloatField)
    return f"NULLIF(QUOTE({value}), 'NULL')" if is_float else f"{value} || ''"  # QUOTE gives every digit


def as_json(texts: Mapping[str, str]) -> str:
    pairs, content = iter(texts.items()), "JSON_OBJECT()"
    while some := [f"'$.{column}', {text}" for column, text in islice(pairs, PAIRS_AT_ONCE)]:
        content = f"JSON_INSERT({content}, {', '.join(some)})"
    return content


def keep_as_created(model: Any, rows: str, where: str, parameters: Sequence[Any] = ()) -> None:
    """Give rows their first layer, before anything else touches them."""
    columns = columns_of(model)
    content = as_json({column: as_text(model, column) for column in columns.fields})
    _run(
        f"{_INSERT} SELECT c.id, '{columns.label}', t.id, COALESCE(c.id, 0), '{Layer.Action.CREATED}', {content} "
        f"FROM {rows} LEFT JOIN {ChangeSet._meta.db_table} c ON c.source_id = t.last_import_id WHERE ({where}) AND "
        f"NOT EXISTS (SELECT 1 FROM {Layer._meta.db_table} l WHERE l.model = '{columns.label}' AND l.row_id = t.id)",
        parameters,
    )


def is_shared(model: Any, source: Source) -> str:
    """The condition that a row is not this source's alone: another source or a change by hand has a part in it."""
    if source.pk is None:
        return "1 = 1"
    imports = Import._meta.db_table
    is_its_own = f"COALESCE(i.given_by_id, {source.pk if source.is_default else 0}) = {source.pk}"
    return (
        f"(NOT EXISTS (SELECT 1 FROM {imports} i WHERE i.id = t.last_import_id AND {is_its_own}) OR EXISTS ("
        f"SELECT 1 FROM {Layer._meta.db_table} l LEFT JOIN {ChangeSet._meta.db_table} c ON c.id = l.change_id "
        f"LEFT JOIN {imports} i ON i.id = c.source_id AND {is_its_own} "
        f"WHERE l.model = '{model._meta.label_lower}' AND l.row_id = t.id AND i.id IS NULL))"
    )


def add_layers(
    change: ChangeSet, model: Any, action: str, content: str, rows: str, parameters: Sequence[Any] = ()
) -> int:
    label = model._meta.label_lower
    return _run(
        f"{_INSERT} SELECT {change.pk}, '{label}', t.id, {change.pk}, '{action}', {content} FROM {rows}", parameters
    )


def add_to_all(change: ChangeSet, rows: QuerySet[Any], action: str, content: dict[str, Any]) -> None:
    """The same layer for each of these rows."""
    ids, parameters = rows.order_by().values("pk").query.sql_with_params()
    table = f"{connection.ops.quote_name(rows.model._meta.db_table)} t"
    keep_as_created(rows.model, table, f"t.id IN ({ids})", parameters)
    add_layers(change, rows.model, action, "%s", f"{table} WHERE t.id IN ({ids})", [json.dumps(content), *parameters])


def reserve_ids(**kwargs: Any) -> None:
    """A restored table counts on from its last row, and would give a new row the id and past of a deleted one."""
    tables = connection.introspection.table_names()
    if Layer._meta.db_table not in tables:
        return
    for model in {OwnRow, *(model._meta.concrete_model for model in journalled_models())}:
        table, last = model._meta.db_table, Layer.last_id(model)
        if last <= 0 or table not in tables or model._base_manager.filter(pk__gte=last).exists():
            continue
        if connection.vendor == "mysql":
            _run(f"ALTER TABLE {connection.ops.quote_name(table)} AUTO_INCREMENT = {last + 1}", ())
        elif not _run("UPDATE sqlite_sequence SET seq = MAX(seq, %s) WHERE name = %s", [last, table]):
            _run("INSERT INTO sqlite_sequence (name, seq) VALUES (%s, %s)", [table, last])
