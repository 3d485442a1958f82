"""The age of an unfinished row, in the site's calendar days."""

from datetime import datetime, time

from django.db.models import Case, Value, When
from django.db.models.functions import Ceil
from django.utils import timezone

from domains.catalog.fields import Field, Row
from domains.catalog.kinds import Agg, Kind, Role
from domains.catalog.words import WORDS_DIR, read_words
from domains.sql import hours_between
from domains.units import Quantity

DAYS_OPEN = "days_open"
_WORDS = read_words(WORDS_DIR / "days_open.toml")


def days_open(raised: Field, unfinished: Field) -> Field:
    def hours(row: Row) -> Case:
        midnight = timezone.make_aware(datetime.combine(row.today, time.min))
        today = Value(row.today if raised.kind == Kind.DATE else midnight)
        return Case(When(row[unfinished.name], then=Ceil(hours_between(row[raised.name], today) / 24.0) * 24.0))

    return Field(
        DAYS_OPEN,
        Kind.NUMBER,
        quantity=Quantity.DURATION,
        unit="days",
        aggregate=Agg.MEAN,
        compute=hours,
        needs=(raised.name, *unfinished.needs),
        role=Role.TIME_OPEN,
        higher_is_better=False,
        words=_WORDS | {"implies": unfinished.name},
    )
