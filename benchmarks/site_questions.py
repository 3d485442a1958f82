"""A keyless question over HTTP, against a signed-in view that runs hand-written SQL for the same figure."""

from collections.abc import Iterator
from datetime import timedelta
from functools import cache, partial
from typing import NamedTuple

from django.conf import settings

from benchmarks import asking, company
from benchmarks.harness import Row, medians
from benchmarks.sites import Sites

_TABLE = "prod_allocation_daily"


class Question(NamedTuple):
    label: str
    text: str
    sql: str


@cache
def questions() -> list[Question]:
    """About the last whole month."""
    end = company.last_day().replace(day=1)
    day, well = end - timedelta(days=1), company.well_name(123)
    of_well = f"well_id = (SELECT id FROM wells WHERE name = '{well}')"
    month, in_month = f"{day:%B %Y}", f"date >= '{day.replace(day=1)}' AND date < '{end}'"
    return [
        Question(
            "one well's day",
            f"How much oil did {well} produce on {day.day} {month}?",
            f"SELECT oil_sm3 FROM {_TABLE} WHERE {of_well} AND date = '{day}'",
        ),
        Question(
            "one well's month",
            f"Total produksi gas {well} bulan {month}",
            f"SELECT SUM(gas_sm3) FROM {_TABLE} WHERE {of_well} AND {in_month}",
        ),
        Question(
            "all wells' month",
            f"Total oil production in {month}",
            f"SELECT SUM(oil_sm3) FROM {_TABLE} WHERE {in_month}",
        ),
        Question(
            "top five wells of a month",
            f"Top 5 wells by gas in {month}",
            f"SELECT SUM(gas_sm3), name FROM {_TABLE} JOIN wells ON wells.id = well_id WHERE {in_month} "
            "GROUP BY well_id, name ORDER BY 1 DESC LIMIT 5",
        ),
    ]


def measure(sites: Sites) -> Iterator[Row]:
    with asking.served(settings.SUMUR_HOME, asking.sign_in()) as client:
        for number, question in enumerate(questions()):
            ask, by_hand = partial(asking.ask, client, question.text), partial(client.get, f"/by-hand/{number}")
            asking.require_figure(ask(), by_hand().json()["rows"][0][0])
            seconds, baseline_seconds = medians(ask, by_hand)
            yield Row(f"question: {question.label}", "a view with hand-written SQL", seconds, baseline_seconds, limit=3)
