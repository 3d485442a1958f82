"""In a wide table, blank cells are no record, unless they clear a value that is stored."""

from datetime import UTC, datetime
from itertools import compress
from typing import Any

from domains.catalog import Kind
from domains.names import find_ids
from importing.batch import Batch
from importing.body import Block
from importing.figures import FigureReader
from importing.kinds import ImportKind
from importing.records import Record
from importing.report import Findings
from importing.sheets import Unreadable


def with_records(block: Block, record: Record, kind: ImportKind, no_value: frozenset[str]) -> Block:
    columns = [block.cells(column) for column in record.cells]
    cells = (cell for column in columns for cell in set(column) if type(cell) is not Unreadable)
    blank = {cell for cell in cells if cell.strip().casefold() in no_value}
    if not blank:
        return block
    is_blank = [blank.issuperset(row) for row in zip(*columns, strict=True)]
    blanks = Block(list(compress(block.lines, is_blank)), block.columns, is_blank)
    clearing = _clearing(blanks, record, kind) if blanks.lines else set()
    kept = [not empty or line in clearing for line, empty in zip(block.lines, is_blank, strict=True)]
    return Block(list(compress(block.lines, kept)), block.columns, kept)


def _clearing(blanks: Block, record: Record, kind: ImportKind) -> set[int]:
    """The lines whose key is stored with a value in one of the record's figures."""
    batch = record.read(blanks, Batch(Findings([""]), 0, blanks.lines))
    batch.drop_bad()
    values = batch.values
    name = kind.by_name[kind.name_field]
    if name.name in values:
        ids = find_ids(name.names, set(values[name.name]))
        if not ids and not kind.rules.get("either"):
            return set()
        values[name.name] = [ids.get(text, -1) if text else None for text in values[name.name]]
        if "field" in values:  # a target that names a well and a field is the well's
            values["field"] = ["" if well else field for _position, well, field in batch.rows(name.name, "field")]
    key = [kind.by_name[field] for field in kind.key]
    blank_keys = {
        line: tuple(_as_stored(value, field.kind) for value, field in zip(row, key, strict=True))
        for line, (_position, *row) in zip(batch.lines, batch.rows(*kind.key), strict=True)
    }
    time = kind.key.index(kind.period[0])
    times = [found[time] for found in blank_keys.values() if found[time]]
    if not times:
        return set()
    rows = kind.model.objects.filter(**{f"{key[time].column}__range": (min(times), max(times))})
    if len(wells := set(values.get(name.name, ()))) == 1:
        rows = rows.filter(**{name.column: wells.pop()})
    figures = [r.field.column for r in record.readers if isinstance(r, FigureReader) and r.field in kind.measures]
    rows = rows.exclude(**{f"{column}__isnull": True for column in figures})
    stored = set(rows.values_list(*(field.column for field in key)))
    return {line for line, found in blank_keys.items() if found in stored}


def _as_stored(value: Any, kind: Kind) -> Any:
    if isinstance(value, datetime):
        return value.replace(tzinfo=UTC)
    return "" if value is None and kind == Kind.CATEGORY else value
