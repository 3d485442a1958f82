"""A subject's fields as the admin shows them: in the reader's language, and each figure with its unit."""

from collections.abc import Callable
from dataclasses import replace
from datetime import datetime
from decimal import Decimal
from typing import Any

from django.contrib import admin
from django.utils import timezone
from django.utils.formats import date_format
from django.utils.functional import lazy
from django.utils.html import format_html
from django.utils.text import Truncator, capfirst
from django.utils.translation import get_language
from django.utils.translation import gettext as _

from core import formats
from core.caller import Caller
from core.formats import Lang
from core.models import SiteSettings
from domains.catalog import Field, Kind, Subject, subject_of
from domains.formulas.calculated import formula_of
from domains.units import Quantity, Unit, find_unit

TEXT_LENGTH = 70
UNWRAPPED_LENGTH = 28


def language() -> Lang:
    return "id" if get_language() == "id" else "en"


def caller_of(request: Any) -> Caller:
    return Caller(request.user, lang=language())


def label(subject: Subject, name: str, capital: bool = True) -> Any:
    text = lazy(lambda: subject.label(language(), name), str)()
    return capfirst(text) if capital else text


def is_measured(field: Field) -> bool:
    """Whether it is stored in one unit and shown in the one that it arrived in."""
    return bool(field.is_stored and field.quantity and field.unit_attr)


def unit_of(field: Field, symbol: str) -> Unit:
    """The unit with this symbol, or else the one in which the field is stored."""
    stored = {Quantity.PRESSURE: "bar", Quantity.LENGTH: "m"}.get(field.quantity, "Sm3")  # type: ignore[arg-type]
    unit = find_unit(symbol, field.quantity) or find_unit(stored)
    assert unit is not None
    return unit.per_day(field.is_rate)


def site_unit(field: Field, site: SiteSettings) -> Unit:
    symbols = {Quantity.GAS: site.gas_unit, Quantity.PRESSURE: site.pressure_unit, Quantity.LENGTH: site.length_unit}
    return unit_of(field, symbols.get(field.quantity, site.liquid_unit))  # type: ignore[arg-type]


def figure(field: Field, value: float | Decimal, symbol: str = "") -> str:
    """A stored number with its unit. `symbol` is the row's own unit or currency, where the field has one."""
    if is_measured(field) or (field.quantity and field.unit):
        unit = unit_of(field, symbol or field.unit)
        value, symbol = formats.tidy(unit.from_stored(float(value))), str(unit)
    elif field.quantity == Quantity.DURATION:
        value, symbol = round(float(value), 2), _("h")
    return formats.amount(float(value), symbol or field.unit, language())


def is_worked_out(field: Field) -> bool:
    """Whether it is a formula, or something may outrank its stored value, as an order's lines do its amount."""
    return bool(formula_of(field) or field.preferred)


def worked_out(name: str) -> str:
    """The annotation in which a page's rows may hold a field's value, where no column does."""
    return f"worked_out_{name}"


def text_of(field: Field, row: Any) -> str | None:
    if hasattr(row, worked_out(field.name)):
        field = replace(field, attr=worked_out(field.name), compute=None)
    if field.compute:  # an interval's hours
        return figure(field, (row.end_time - row.start_time).total_seconds() / 3600) if row.end_time else None
    value = _follow(row, field.attr)
    if value is None or value == "":
        return None
    if field.kind == Kind.FLAG:
        return _("yes") if value else _("no")
    if field.kind == Kind.NUMBER:
        return figure(field, value, _follow(row, field.unit_attr) if field.unit_attr else "")
    if isinstance(value, datetime):
        local = timezone.localtime(value)
        return f"{date_format(local, 'j M Y')} {formats.clock(local)}"
    if field.kind == Kind.DATE:
        return date_format(value, "F Y" if getattr(row, "grain", "") == "month" else "j M Y")
    return str(value)


def stored_values(row: Any) -> list[tuple[str, str]]:
    """The label and value of each column that has one, with every digit."""
    subject = subject_of(type(row))
    fields = {field.attr: field for field in (subject.fields if subject else ()) if field.own or is_measured(field)}
    units, values = {field.unit_attr for field in fields.values() if is_measured(field)}, []
    for stored in row._meta.fields:
        value, title = getattr(row, stored.name) if stored.editable else None, str(capfirst(stored.verbose_name))
        if value is None or value is False or value == "" or stored.primary_key or stored.name in units:
            continue
        if subject and (field := fields.get(stored.name)):
            title = str(label(subject, field.name))
            if field.quantity:
                unit = unit_of(field, getattr(row, field.unit_attr, field.unit))
                value = f"{unit.from_stored(value):.12g} {unit}"
        values.append(
            (title, f"{timezone.localtime(value):%Y-%m-%d %H:%M:%S}" if isinstance(value, datetime) else str(value))
        )
    return values


def column_name(field: Field) -> str:
    """It ends up in the cells' CSS class, by which figures are set to the right."""
    return f"{field.name}_{'figure' if field.kind == Kind.NUMBER else 'text'}"


def column(subject: Subject, name: str) -> Callable[[Any], str | None]:
    field = subject.by_name[name]
    ordering = worked_out(name) if is_worked_out(field) else None if field.compute else field.attr

    @admin.display(description=label(subject, name), ordering=ordering)
    def show(row: Any) -> str | None:
        if (text := text_of(field, row)) is None:
            return None
        if field.kind == Kind.TEXT or len(text) > UNWRAPPED_LENGTH:
            return Truncator(text).chars(TEXT_LENGTH)
        return format_html('<span class="s-word">{}</span>', text)

    return show


def _follow(row: Any, path: str) -> Any:
    for attr in path.split("__"):
        row = row and getattr(row, attr)
    return row
