"""Numbers and dates as each language writes them."""

import math
from datetime import date, datetime
from decimal import Decimal
from typing import Literal

from babel.dates import format_date
from babel.numbers import format_decimal
from django.utils import timezone

Lang = Literal["en", "id"]


def tidy(value: float) -> float:
    """Round to 12 significant digits, which drops what converting a unit there and back adds."""
    return float(f"{value:.12g}")


def number(value: float | Decimal, lang: Lang, digits: int = 6) -> str:
    """Every digit before the decimal mark, two after it, and more where that shows fewer than `digits` in all."""
    whole_digits = math.floor(math.log10(abs(value))) + 1 if value else 1
    return format_decimal(value, "#,##0." + "#" * max(2, digits - whole_digits), locale=lang)


def day(value: date, lang: Lang) -> str:
    return format_date(value, "d MMMM y", locale=lang)


def month(value: date, lang: Lang) -> str:
    return format_date(value, "MMMM y", locale=lang)


def clock(value: datetime) -> str:
    local = timezone.localtime(value)
    return local.strftime("%H:%M:%S" if local.second else "%H:%M")


def moment(value: datetime, lang: Lang) -> str:
    return f"{day(timezone.localdate(value), lang)} {clock(value)}"
