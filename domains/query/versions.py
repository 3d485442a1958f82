"""A table as one source gave it."""

from typing import Any

from django.db import connection, models
from django.db.models import Exists, Func, OuterRef, Q, QuerySet, Subquery
from django.db.models.lookups import Exact
from django.db.models.sql.datastructures import BaseTable

from core import formats
from core.caller import Caller
from core.fields import ExactCharField
from core.formats import Lang
from core.phrases import listed
from core.refusals import NotRecorded, UnknownName
from domains.catalog import Subject, subject_of
from domains.journal.columns import LAST_IMPORT, columns_of
from domains.models import Claim, Import, Source
from domains.own import fields as own
from domains.phrases import say
from domains.query.grains import DAILY, MONTHLY, same_month
from domains.query.scope import Scope
from domains.query.spec import Query
from domains.sql import DaysInMonth

_READERS: dict[type, Any] = {
    models.DateTimeField: own.Time,
    models.DateField: own.Date,
    models.CharField: own.Word,
    models.TextField: own.Word,
}


class SourceScope(Scope):
    """A subject as one source gave it."""

    def __init__(self, subject: Subject, caller: Caller, query: Query) -> None:
        super().__init__(subject, caller)
        self.source, self.fills_in = source_called(query.source or "", caller.lang), query.fills_in
        self.all = according_to(self.source, self.all, self.fills_in)

    def visible(self, model: type[models.Model]) -> QuerySet[Any]:
        """So an order's amount is that of the source's own lines."""
        return according_to(self.source, super().visible(model), self.fills_in)

    def say(self, key: str, **values: Any) -> str:
        is_its_lack = key in ("not_recorded", "not_recorded_here") and not self.fills_in
        return super().say("not_given" if is_its_lack else key, source=self.source, **values)

    def account_for(self, in_use: QuerySet[Any], matched: int) -> None:
        """Refuse, or own up, where the source gave none or only some of the rows that the query is otherwise about."""
        total, given = in_use.count(), in_use.filter(given_by(self.source, in_use.model)).count()
        if not self.all.exists():
            raise NotRecorded(self.say("gave_nothing"))
        if total and not (given or matched):
            raise NotRecorded(self.say("gave_none", n=total))
        if given < total and self.subject.is_periodic and self.may_have_months():
            total -= in_use.exclude(given_by(self.source, in_use.model)).filter(self._in_the_other_grain()).count()
        if given < total:
            self.note("gave_some", n=total, given=formats.number(given, self.lang))

    def _in_the_other_grain(self) -> Q:
        """The days whose month the source gave, and the months whose every day it gave."""
        own = same_month(self)
        days = Subquery(own.filter(DAILY).annotate(n=Func("pk", function="COUNT")).values("n"))
        return DAILY & Q(Exists(own.filter(MONTHLY))) | MONTHLY & Q(Exact(days, DaysInMonth("date")))


def source_called(name: str, lang: Lang) -> Source:
    if source := Source.called(name):
        return source
    raise UnknownName(say(lang, "unknown_source", name=name, sources=listed(map(str, Source.ranked()), lang)))


def given_by(source: Source, model: Any) -> Q:
    """The rows that a source gave. One with no claims has a single source, which is its import's."""
    if source.pk is None:
        return Q(pk__isnull=not source.is_default)
    claims = Claim.objects.filter(model=model._meta.label_lower, row_id=OuterRef("pk"))
    if source.is_default:
        its_import = ~Q(last_import__in=Import.objects.filter(given_by__is_default=False).values("pk"))
    else:
        its_import = Q(last_import__in=Import.objects.filter(given_by=source).values("pk"))
    return Q(Exists(claims.filter(source=source))) | (its_import & ~Q(Exists(claims)))


def according_to(source: Source, rows: QuerySet[Any], fills_in: bool = False) -> QuerySet[Any]:
    """The source's rows with its values alone or, if it `fills_in`, all the rows with its values where it gave any."""
    rows = rows.all() if fills_in else rows.filter(given_by(source, rows.model))
    if source.pk:
        alias = rows.query.get_initial_alias()
        rows.query.alias_map[alias] = _Version(rows.model._meta.db_table, alias, _sql(source, rows.model, fills_in))
    return rows


class _Version(BaseTable):
    """A subquery under the table's own name, so that every filter, formula and total reads it in the table's place."""

    def __init__(self, table_name: str, alias: Any, sql: str) -> None:
        super().__init__(table_name, alias)
        self.sql = sql

    def as_sql(self, compiler: Any, connection: Any) -> Any:
        return f"({self.sql}) {compiler.quote_name_unless_alias(self.table_alias)}", []

    def relabeled_clone(self, change_map: Any) -> "_Version":
        return _Version(self.table_name, change_map.get(self.table_alias, self.table_alias), self.sql)


def _sql(source: Source, model: Any, fills_in: bool) -> str:
    quote, claimed = connection.ops.quote_name, _claimed(model, fills_in)
    selected = []
    for field in model._meta.concrete_fields:
        value = held = f"t.{quote(field.column)}"
        if field.name == "own":
            patch = "JSON_MERGE_PATCH" if connection.vendor == "mysql" else "JSON_PATCH"
            value = (
                f"COALESCE({patch}(COALESCE(t.own, '{{}}'), c.content), t.own)"
                if fills_in
                else "COALESCE(c.content, t.own)"
            )
        elif field.attname in claimed:
            lacks = f"JSON_EXTRACT(c.content, '$.{field.attname}') IS NULL"
            value = _either(field, lacks if claimed[field.attname] else "c.id IS NULL", held)
        selected.append(f"{value} AS {quote(field.column)}")
    return (
        f"SELECT {', '.join(selected)} FROM {quote(model._meta.db_table)} t LEFT JOIN {Claim._meta.db_table} c "
        f"ON c.model = '{model._meta.label_lower}' AND c.row_id = t.id AND c.source_id = {int(source.pk)}"
    )


def _claimed(model: Any, fills_in: bool) -> dict[str, bool]:
    """The columns to read from a claim, each with whether the row's own value stands in where it has none.

    That holds of what only places a row: its date, its well or vendor. An answer that is filled in keeps its units.
    """
    columns, subject = columns_of(model), subject_of(model)
    time = subject.by_name[subject.time].attr if subject and subject.time else ""
    return {
        column: fills_in or column in (time, *columns.links) or bool(columns.defaults[column])
        for column in columns.fields
        if column not in (LAST_IMPORT, "name", *columns.key) and not (fills_in and column.endswith("_unit"))
    }


def _either(field: Any, is_held: str, held: str) -> str:
    reader = next((reader for kind, reader in _READERS.items() if isinstance(field, kind)), own.Number)
    is_mysql = connection.vendor == "mysql"
    claimed = getattr(reader, connection.vendor).format(own="c.content", path=f"'$.{field.attname}'")
    if reader is own.Number and not isinstance(field, models.FloatField):
        exact = "DECIMAL(30, 6)" if isinstance(field, models.DecimalField) else "SIGNED"
        claimed = f"CAST(JSON_VALUE(c.content, '$.{field.attname}') AS {exact})" if is_mysql else claimed
    value = f"CASE WHEN {is_held} THEN {held} ELSE {claimed} END"
    ignores_case = is_mysql and reader is own.Word and not isinstance(field, ExactCharField)
    return f"CONVERT({value} USING utf8mb4)" if ignores_case else value
