"""A keyless question over HTTP, against a signed-in view that runs hand-written SQL for the same figure."""

from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

from django.conf import settings

from benchmarks import asking
from benchmarks.harness import Row, medians
from domains.keys import name_key
from domains.models import Production, Well

SIZE = 1_000_000
DAYS = 200


class Question(NamedTuple):
    label: str
    text: str
    sql: str


_TABLE = "prod_allocation_daily"
_WELL = "well_id = (SELECT id FROM wells WHERE name = 'KRN-123')"
_MARCH = "date >= '2025-03-01' AND date < '2025-04-01'"
QUESTIONS = [
    Question(
        "one well's day",
        "How much oil did KRN-123 produce on 14 March 2025?",
        f"SELECT oil_sm3 FROM {_TABLE} WHERE {_WELL} AND date = '2025-03-14'",
    ),
    Question(
        "one well's month",
        "Total produksi gas KRN-123 bulan Maret 2025",
        f"SELECT SUM(gas_sm3) FROM {_TABLE} WHERE {_WELL} AND {_MARCH}",
    ),
    Question(
        "all wells' month",
        "Total oil production in March 2025",
        f"SELECT SUM(oil_sm3) FROM {_TABLE} WHERE {_MARCH}",
    ),
    Question(
        "top five wells of a month",
        "Top 5 wells by gas in March 2025",
        f"SELECT SUM(gas_sm3), name FROM {_TABLE} JOIN wells ON wells.id = well_id WHERE {_MARCH} "
        "GROUP BY well_id ORDER BY 1 DESC LIMIT 5",
    ),
]


def measure(size: int) -> Iterator[Row]:
    wells = size // DAYS
    Well.objects.bulk_create(Well(pk=n + 1, name=f"KRN-{n}", key=name_key(f"KRN-{n}")) for n in range(wells))
    asking.fill(
        Production,
        range(size),
        well_id=f"1 + MOD(n, {wells})",
        date=f"DATE('2025-01-01', (n / {wells}) || ' days')",
        oil_sm3="20 + MOD(n * 7919, 10007) / 100.0",
        oil_unit="'Sm3'",
        gas_sm3="5000 + MOD(n * 104729, 99991)",
        gas_unit="'Sm3'",
    )
    with asking.served(settings.SUMUR_HOME, asking.sign_in()) as client:
        for number, question in enumerate(QUESTIONS):
            ask, by_hand = partial(asking.ask, client, question.text), partial(client.get, f"/by-hand/{number}")
            asking.require_figure(ask(), by_hand().json()["rows"][0][0])
            seconds, baseline_seconds = medians(ask, by_hand)
            yield Row(f"question: {question.label}", "a view with hand-written SQL", seconds, baseline_seconds, limit=3)
