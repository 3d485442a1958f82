"""Numbers and dates as each language writes them."""

import math
from datetime import date, datetime
from decimal import Decimal
from typing import Literal

from babel.dates import format_date
from babel.numbers import format_decimal, is_currency
from django.utils import timezone

Lang = Literal["en", "id"]
_PER_HOUR = {"en": " per hour", "id": " per jam"}


def tidy(value: float) -> float:
    """Round to 12 significant digits, which drops what converting a unit there and back adds."""
    return float(f"{value:.12g}")


def number(value: float | Decimal, lang: Lang, digits: int = 4) -> str:
    """Every digit before the decimal mark, two after it, and more where that shows fewer than `digits` in all."""
    whole_digits = math.floor(math.log10(abs(float(value)))) + 1 if value else 1
    return format_decimal(value, "#,##0." + "#" * max(2, digits - whole_digits), locale=lang)


def amount(value: float | None, unit: str, lang: Lang) -> str:
    """A figure with its unit or currency. Money is never abbreviated, and shows cents only where it has them."""
    if value is None:
        return "–"
    if is_currency(unit[:3]) and unit[3:] in ("", "/h"):
        pattern = "#,##0" if float(value).is_integer() else "#,##0.00"
        return f"{unit[:3]} {format_decimal(value, pattern, locale=lang)}" + (_PER_HOUR[lang] if unit[3:] else "")
    if unit == "%":
        return number(value, lang) + "%"
    if lang == "en" and value == 1 and unit in ("hours", "minutes", "days"):
        unit = unit[:-1]
    unit = f"× {unit}" if unit[:1].isdigit() else unit
    return f"{number(value, lang)} {unit.replace('m3', 'm³')}".strip()


def day(value: date, lang: Lang) -> str:
    return format_date(value, "d MMMM y", locale=lang)


def month(value: date, lang: Lang) -> str:
    return format_date(value, "MMMM y", locale=lang)


def clock(value: datetime) -> str:
    local = timezone.localtime(value)
    return local.strftime("%H:%M:%S" if local.second else "%H:%M")


def moment(value: datetime, lang: Lang) -> str:
    return f"{day(timezone.localdate(value), lang)} {clock(value)}"
