"""The calendar, the dice and the files that all parts of the demo share."""

import random
import tomllib
from collections.abc import Iterator
from datetime import UTC, date, datetime, time, timedelta
from functools import cache
from typing import Any

from django.conf import settings
from django.utils import timezone

from domains.units import find_unit

FIRST_DAY = date(2025, 8, 1)
STORY_MONTH = date(2025, 9, 1)  # written out in the fixtures, and told of in the documents
DAY = timedelta(days=1)
HOUR = timedelta(hours=1)


@cache
def fixture(name: str) -> dict[str, Any]:
    return tomllib.loads((settings.FIXTURES_DIR / "demo" / f"{name}.toml").read_text(encoding="utf-8"))


def dice(*topic: object) -> random.Random:
    return random.Random(" ".join(map(str, topic)))


def days(first: date, last: date) -> Iterator[date]:
    return (first + DAY * n for n in range((last - first).days + 1))


def months(last: date) -> list[date]:
    return [day for day in days(FIRST_DAY, last) if day.day == 1]


def instant(clock: datetime) -> datetime:
    """A time on the site's clock, in UTC, where adding hours is exact."""
    return timezone.make_aware(clock).astimezone(UTC)


def at(day: date, hour: int = 0, minute: int = 0) -> datetime:
    return instant(datetime.combine(day, time(hour, minute)))


def quantity(name: str, value: float | None, symbol: str, stored_as: str = "sm3") -> dict[str, Any]:
    """A model's two fields for a figure in this unit, rounded as a field report would be."""
    unit = find_unit(symbol)
    if value is None or unit is None:
        return {}
    return {f"{name}_{stored_as}": round(value, 4 if symbol == "MMSCF" else 1) * unit.factor, f"{name}_unit": symbol}
