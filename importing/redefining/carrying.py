"""Writing columns' values to new places: in the rows, and in the journal, so that earlier imports can be undone."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from django.db import DEFAULT_DB_ALIAS, connections
from django.db.models import QuerySet

from domains.journal.columns import is_blank, parsed
from domains.journal.rows import GIVING
from domains.models import ChangeSet, Layer, OwnColumn, OwnRow
from domains.own.fields import field_for, with_values
from importing.redefining.converting import Conversion, Converted
from importing.redefining.edits import Reading

PAGE = 2000

Held = dict[str, Any]  # a row's or a layer's values, by their columns' `attr`


def field_of(column: OwnColumn) -> Any:
    """No model need have it yet."""
    if not column.is_in_json:
        return OwnRow._meta.get_field(column.attr)
    field = field_for(column)
    field.set_attributes_from_name(column.attr)
    return field


@dataclass
class Move:
    source: OwnColumn
    target: OwnColumn
    reading: Reading
    former: OwnColumn | None = None  # has the values that the source's were made from

    @property
    def reads(self) -> list[OwnColumn]:
        return [self.source, *([self.former] if self.former else [])]

    @cached_property
    def conversion(self) -> Conversion:
        return Conversion(self.source, self.target, self.reading)

    @cached_property
    def _from_former(self) -> tuple[Conversion, Conversion]:
        assert self.former
        return Conversion(self.former, self.source, self.reading), Conversion(self.former, self.target, self.reading)

    def of(self, held: Held) -> Converted:
        """A value that has not changed since comes back as it was, with whatever the conversion had lost of it."""
        value = held.get(self.source.attr)
        if self.former and not is_blank(old := held.get(self.former.attr)):
            forward, back = self._from_former
            was_unknown = value is None and self.source.type in OwnColumn.LINKS  # its name may be known by now
            if was_unknown or _is_same(forward.of(old)[0], value):
                return back.of(old)
        return self.conversion.of(value)


def _is_same(one: Any, other: Any) -> bool:
    if isinstance(one, float) and isinstance(other, float):
        return math.isclose(one, other, rel_tol=1e-12)
    return one == other or (is_blank(one) and is_blank(other))


def _rows_of(model: Any) -> QuerySet[Any]:
    """Those that may have a value in a column of the site's own."""
    rows: QuerySet[Any] = model.objects.order_by("pk")
    return rows if issubclass(model, OwnRow) else rows.filter(own__isnull=False)


def held_in(model: Any, columns: Sequence[OwnColumn]) -> Iterator[tuple[int, Held]]:
    """Each row's id, and its values in these columns."""
    attrs = list({column.attr for column in columns})
    for pk, *values in _rows_of(model).values_list("pk", *attrs).iterator(PAGE):
        yield pk, dict(zip(attrs, values, strict=True))


def _pages(rows: QuerySet[Any], *names: str) -> Iterator[list[Any]]:
    """Fetched by id alone, or the database would sort all the rows for each page."""
    ids, table = list(rows.values_list("pk", flat=True)), rows.model._meta.concrete_model._base_manager.order_by()
    for start in range(0, len(ids), PAGE):
        yield list(table.filter(pk__in=ids[start : start + PAGE]).values_list("pk", *names))


class Carrier:
    def __init__(self, model: Any, moves: Sequence[Move], cleared: Sequence[OwnColumn]) -> None:
        """`cleared` are the places that no column has any longer."""
        self.model, self.moves = model, moves
        self._sources = {column.attr: field_of(column) for move in moves for column in move.reads}
        self._written = {column.attr: field_of(column) for column in (*cleared, *(move.target for move in moves))}
        self._blanks = {attr: field.get_default() for attr, field in self._written.items()}
        self._database = connections[DEFAULT_DB_ALIAS]

    def carry(self) -> None:
        self._in_rows()
        self._in_layers()
        self._in_imports()

    def _in_rows(self) -> None:
        real = [field for field in self._written.values() if field.concrete]
        in_json = [field for field in self._written.values() if not field.concrete]
        indexed = [attr for attr, field in self._sources.items() if field.concrete]
        sources = [field for field in self._sources.values() if not field.concrete]
        for page in _pages(_rows_of(self.model), "own", *indexed):
            changed = []
            for pk, own, *values in page:
                held = {field.name: field.from_json((own or {}).get(field.name)) for field in sources}
                held.update(zip(indexed, values, strict=True))
                if real or not all(map(is_blank, held.values())):
                    new = self._blanks | {move.target.attr: move.of(held)[0] for move in self.moves}
                    own = with_values(own, {field: new[field.name] for field in in_json})
                    changed.append((pk, [own, *(new[field.name] for field in real)]))
            self._update(self.model, [self.model._meta.get_field("own"), *real], changed)

    def _in_layers(self) -> None:
        actions = (*GIVING, Layer.Action.OUTLINED)
        for layers in _pages(Layer.objects.filter(model=self.model._meta.label_lower, action__in=actions), "content"):
            changed = [(pk, [new]) for pk, content in layers if (new := self._content(content)) != content]
            self._update(Layer, [Layer._meta.get_field("content")], changed)

    def _content(self, content: dict[str, Any]) -> dict[str, Any]:
        """A layer that gave no value to a column gives none to its successor."""
        given = {attr: field for attr, field in self._sources.items() if field.attname in content}
        held = {
            attr: parsed(field, content[field.attname])
            for attr, field in given.items()
            if field.null or content[field.attname] is not None
        }
        overwritten = {field.attname for field in self._written.values()}
        new = {name: text for name, text in content.items() if name not in overwritten}
        for move in self.moves:
            if not is_blank(value := move.of(held)[0]) or move.source.attr in held:
                new[self._written[move.target.attr].attname] = None if value is None else str(value)
        return new

    def _in_imports(self) -> None:
        """An import remembers which columns its file had, and which rows it replaced."""
        names = [(self._sources[m.source.attr].attname, self._written[m.target.attr].attname) for m in self.moves]
        overwritten = {field.attname for field in self._written.values()}
        unconverted = {m.source.attr: m.target.attr for m in self.moves if m.source.type == m.target.type}
        places = dict.fromkeys(self._written.keys() & self._sources.keys(), "") | unconverted
        for change in ChangeSet.objects.filter(model=self.model._meta.label_lower, source__isnull=False):
            had = set(change.details.get("columns", ()))
            change.details["columns"] = sorted(had - overwritten | {new for old, new in names if old in had})
            if "scopes" in change.details:
                change.details["scopes"] = [new for scope in change.details["scopes"] if (new := _moved(scope, places))]
            change.save(update_fields=["details"])

    def _update(self, model: Any, fields: list[Any], rows: list[tuple[int, list[Any]]]) -> None:
        quote = self._database.ops.quote_name
        columns = ", ".join(f"{quote(field.column)} = %s" for field in fields)
        parameters = [
            [*(field.get_db_prep_save(value, self._database) for field, value in zip(fields, values, strict=True)), pk]
            for pk, values in rows
        ]
        with self._database.cursor() as cursor:
            cursor.executemany(f"UPDATE {quote(model._meta.db_table)} SET {columns} WHERE id = %s", parameters)


def _moved(scope: Any, places: dict[str, str]) -> Any:
    """A spelt scope on its columns' new places. None if one of them no longer holds such values."""
    if isinstance(scope, dict):
        children = [_moved(child, places) for child in scope["children"]]
        return scope | {"children": children} if all(children) else None
    attr, joint, lookup = scope[0].partition("__")
    place = places.get(attr.removesuffix("_id"), attr)
    return [place + joint + lookup, scope[1]] if place else None
