"""Functions in the database, alike on SQLite and MySQL, with no time zone tables and no Python callbacks."""

from typing import Any

from django.db.models import BooleanField, DateField, DateTimeField, FloatField, Func, IntegerField


class _Portable(Func):
    sqlite = ""
    mysql = ""

    def as_sql(self, compiler: Any, connection: Any, *args: Any, **context: Any) -> Any:
        sql, params = compiler.compile(self.source_expressions[0])
        template = getattr(self, connection.vendor)
        return template.format(sql), list(params) * template.count("{0}")


class EpochSeconds(_Portable):
    """Whole seconds since 1970, of a date or of a time stored in UTC."""

    output_field = IntegerField()
    sqlite = "CAST(STRFTIME('%%s', {0}) AS INTEGER)"
    mysql = "TIMESTAMPDIFF(SECOND, '1970-01-01', {0})"


class DateOfEpoch(_Portable):
    output_field = DateField()
    sqlite = "DATE({0}, 'unixepoch')"
    mysql = "DATE(TIMESTAMPADD(SECOND, {0}, '1970-01-01'))"


class MonthNumber(_Portable):
    """Months since January of the year 0."""

    output_field = IntegerField()
    sqlite = "(STRFTIME('%%Y', {0}) * 12 + STRFTIME('%%m', {0}) - 1)"
    mysql = "(YEAR({0}) * 12 + MONTH({0}) - 1)"


class Quotient(_Portable):
    """Whole division of a positive integer."""

    output_field = IntegerField()

    def __init__(self, expression: Any, divisor: int) -> None:
        super().__init__(expression)
        self.sqlite, self.mysql = f"(({{0}}) / {divisor:d})", f"(({{0}}) DIV {divisor:d})"


class Remainder(_Portable):
    """Of a positive integer. Django's own Mod calls Python for each row on SQLite."""

    output_field = IntegerField()

    def __init__(self, expression: Any, divisor: int) -> None:
        super().__init__(expression)
        self.sqlite = self.mysql = f"(({{0}}) %% {divisor:d})"


class MonthEnd(_Portable):
    output_field = DateField()
    sqlite = "DATE({0}, 'start of month', '+1 month', '-1 day')"
    mysql = "LAST_DAY({0})"


class MonthStart(_Portable):
    output_field = DateField()
    sqlite = "DATE({0}, 'start of month')"
    mysql = "DATE_SUB({0}, INTERVAL DAYOFMONTH({0}) - 1 DAY)"


class HourStart(_Portable):
    output_field = DateTimeField()
    sqlite = "(SUBSTR({0}, 1, 13) || ':00:00')"
    mysql = "TIMESTAMPADD(HOUR, HOUR({0}), DATE({0}))"


class DayOfMonth(_Portable):
    output_field = IntegerField()
    sqlite = "CAST(SUBSTR({0}, 9, 2) AS INTEGER)"
    mysql = "DAYOFMONTH({0})"


class DaysInMonth(_Portable):
    output_field = IntegerField()
    sqlite = "CAST(STRFTIME('%%d', {0}, 'start of month', '+1 month', '-1 day') AS INTEGER)"
    mysql = "DAYOFMONTH(LAST_DAY({0}))"


class AsFloat(_Portable):
    output_field = FloatField()
    sqlite = "CAST({0} AS REAL)"
    mysql = "({0} + 0e0)"  # dividing integers would give a decimal of four places


class IsBeyondAscii(_Portable):
    output_field = BooleanField()
    sqlite = "(LENGTH(CAST({0} AS BLOB)) > LENGTH({0}))"
    mysql = "(LENGTH({0}) > CHAR_LENGTH({0}))"


def hours_between(start: Any, end: Any) -> Any:
    return AsFloat(EpochSeconds(end) - EpochSeconds(start)) / 3600.0
