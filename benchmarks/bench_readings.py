"""One tag's day over HTTP, against the same question on a site with a tenth of the readings."""

from collections.abc import Iterator
from functools import partial

from django.conf import settings
from django.db import connection
from django.db.models import Avg

from benchmarks import asking
from benchmarks.harness import Row, medians
from domains.models import Reading, Signal

SIZE = 10_000_000
TAGS = 20
QUESTION = "Average PT-7 on 2 January 2025"


def add_readings(numbers: range) -> None:
    """One for each tag and minute, in the order in which a historian delivers them."""
    minute = f"DATETIME('2025-01-01', (n / {TAGS}) || ' minutes')"
    value = "MOD(n * 7919, 10007) / 100.0"
    asking.fill(Reading, numbers, signal_id=f"1 + MOD(n, {TAGS})", ts_utc=minute, value=value)


def measure(size: int) -> Iterator[Row]:
    for n in range(TAGS):
        Signal.objects.create(pk=n + 1, name=f"PT-{n}", unit="bar")
    session = asking.sign_in()
    add_readings(range(size // 10))
    smaller = settings.SUMUR_HOME / "smaller"
    smaller.mkdir()
    with connection.cursor() as cursor:
        cursor.execute("VACUUM INTO %s", [str(smaller / "sumur.sqlite3")])
    add_readings(range(size // 10, size))

    day = Reading.objects.filter(signal__name="PT-7", ts_utc__gte="2025-01-02T00:00Z", ts_utc__lt="2025-01-03T00:00Z")
    with asking.served(settings.SUMUR_HOME, session) as large, asking.served(smaller, session) as small:
        for client in (large, small):
            asking.require_figure(asking.ask(client, QUESTION), day.aggregate(mean=Avg("value"))["mean"])
        seconds, baseline_seconds = medians(partial(asking.ask, large, QUESTION), partial(asking.ask, small, QUESTION))
    yield Row(
        "question: one tag's day", f"the same among {size // 10:,} readings", seconds, baseline_seconds, limit=1.5
    )
