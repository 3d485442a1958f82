"""Money in one currency: each row's amount at the latest rate on or before its date."""

from dataclasses import replace
from datetime import date, datetime
from functools import cached_property
from pathlib import Path
from typing import Any

from django.db.models import Count, DecimalField, FloatField, Func, Max, Min, Q, QuerySet, Sum, Value
from django.db.models.expressions import Case, ExpressionWrapper, F, When
from django.db.models.functions import Coalesce
from django.db.models.lookups import IsNull
from django.utils import timezone

from core import formats
from core.access import visible
from core.caller import Caller
from core.phrases import Phrases, listed
from core.refusals import NotRecorded
from domains.catalog import SUBJECTS, Agg, Field, Kind, Row
from domains.models import ExchangeRate
from domains.query.buckets import local_date
from domains.query.scope import Scope
from domains.query.spec import Query
from domains.sql import AsFloat

BASE = "USD"
say = Phrases(Path(__file__).with_suffix(".toml"))


class _PerUsd(Func):
    """Of a currency on a day. As a Subquery it could not refer to a computed date."""

    output_field = FloatField()

    def as_sql(self, compiler: Any, connection: Any, *args: Any, **context: Any) -> Any:
        (currency, its), (day, days) = map(compiler.compile, self.source_expressions)
        latest = f"r.currency = {currency} AND r.date <= {day} ORDER BY r.date DESC LIMIT 1"
        rate = f"(SELECT r.per_usd FROM {ExchangeRate._meta.db_table} r WHERE {latest})"
        return f"(CASE WHEN {currency} = '{BASE}' THEN 1 ELSE {rate} END)", [*its, *its, *days]


class Exchange:
    """`subject` is the query's, but for the amounts that it asks for in a currency, which are computed in that one."""

    def __init__(self, query: Query, caller: Caller) -> None:
        self.query = query
        self.original = self.subject = subject = query.about
        asked = ((subject.by_name.get(m.name), (m.unit or "").upper()) for m in (*query.measures, *query.show))
        self.wanted = {
            field: unit for field, unit in asked if field and field.is_money and unit not in ("", field.unit)
        }
        if self.wanted and subject.time and visible(caller.user, ExchangeRate).exists():
            self._check(query, Scope(subject, caller))
            fields = (self._converted(f, self.wanted[f]) if f in self.wanted else f for f in subject.fields)
            self.subject = replace(subject, fields=tuple(fields))
        else:
            self.wanted = {}

    def _check(self, query: Query, scope: Scope) -> None:
        Scope(SUBJECTS["exchange_rates"], scope.caller).refuse_hidden("per_usd")
        for field, currency in self.wanted.items():
            scope.require(field.name)
            limits = {f.unit.upper() for f in query.filters if f.field == field.name and f.unit} - {currency}
            if limits:
                raise NotRecorded(scope.say("limit_in_other_currency", have=min(limits), want=currency))

    def _converted(self, field: Field, currency: str) -> Field:
        def compute(row: Row) -> Any:
            amount = ExpressionWrapper(AsFloat(_amount(row, field)) * self._rate(row, field), FloatField())
            return _AsMoney(amount)

        needs = field.needs if field.compute else ()
        return replace(field, compute=compute, preferred=None, needs=needs, unit=currency, unit_attr="")

    def _rate(self, row: Row, field: Field) -> Any:
        """Null where one is missing."""
        time, wanted = self.original.by_name[self.original.time], self.wanted[field]
        day = self._local_day if time.kind == Kind.TIME else row[time.name]
        rate = _PerUsd(Value(wanted), day) / _PerUsd(_currency(field), day)
        return Case(When(Q(**{field.unit_attr: wanted}), then=1.0), default=rate) if field.unit_attr else rate

    @cached_property
    def _local_day(self) -> Any:
        attr = self.original.by_name[self.original.time].attr
        ends = self.original.model._default_manager.aggregate(first=Min(attr), last=Max(attr))
        return local_date(attr, ends["first"] or timezone.now(), ends["last"] or timezone.now())

    def account_for(self, scope: Scope, rows: QuerySet[Any]) -> None:
        """Say what was converted, or refuse where a rate is missing: a total without those rows would mislead."""
        for field, wanted in self.wanted.items():
            valued = rows.filter(IsNull(_amount(scope, field), False))
            foreign = valued.annotate(held_in=_currency(field)).exclude(held_in=wanted)
            lacking = foreign.filter(IsNull(self._rate(scope, field), True))
            if (missing := lacking.aggregate(n=Count("pk"), first=Min(scope[self.original.time])))["n"]:
                held = {wanted, *lacking.values_list("held_in", flat=True).distinct()} - {BASE}
                first: date | None = missing["first"]
                first = timezone.localdate(first) if isinstance(first, datetime) else first
                day = formats.day(first, scope.lang) if first else "–"
                raise NotRecorded(scope.say("no_rate", n=missing["n"], held=listed(sorted(held), scope.lang), day=day))
            if count := foreign.count():
                held_in = listed(sorted(set(foreign.values_list("held_in", flat=True).distinct())), scope.lang)
                scope.note("converted", n=count, have=held_in, want=wanted, date=scope.label(self.original.time))
                self._note_unconverted(scope, field, valued)

    def _note_unconverted(self, scope: Scope, field: Field, rows: QuerySet[Any]) -> None:
        """ "The total in USD" may also have meant that of the orders in dollars."""
        wanted, query = self.wanted[field], self.query
        is_one_total = not query.group_by and any((m.agg or field.aggregate) == Agg.SUM for m in query.measures)
        if is_one_total and field.unit_attr:
            own = rows.filter(**{field.unit_attr: wanted}).aggregate(total=Sum(_amount(scope, field)))["total"]
            if own:
                amount = formats.amount(float(round(own, 2)), wanted, scope.lang)
                scope.notes.append(say(scope.lang, "unconverted", want=wanted, amount=amount))


class _AsMoney(Func):
    """Read back as a decimal, so that a total is rounded to cents once, and not for each row."""

    template = "%(expressions)s"
    output_field = DecimalField(max_digits=30, decimal_places=6)


def _amount(row: Row, field: Field) -> Any:
    if field.compute:
        return field.compute(row)
    return Coalesce(field.preferred(row), field.attr) if field.preferred else F(field.attr)


def _currency(field: Field) -> Any:
    return F(field.unit_attr) if field.unit_attr else Value(field.unit)
