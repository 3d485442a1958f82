"""A question on an own table, against the same question on a shipped kind with the same rows."""

import io
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.management import call_command

from benchmarks import asking
from benchmarks.harness import Row, medians

SIZE = 200_000
STATUSES = ("open", "in progress", "closed", "closed", "cancelled")
TYPES = ("preventive", "corrective", "inspection")
QUESTIONS = {
    "a count of one status": "How many {} have status cancelled?",
    "a sum by category": "Total cost of {} by type",
    "a month's sum": "Total cost of {} due in March 2025",
    "the top five rows": "Top 5 {} by cost",
}


def _lines(size: int) -> Iterator[str]:
    yield "Number,Type,Status,Due Date,Cost (USD),Description\n"
    for n in range(size):
        day = f"{2023 + n % 3}-{n // 3 % 12 + 1:02}-{n // 36 % 28 + 1:02}"
        yield f"N-{n},{TYPES[n // 7 % 3]},{STATUSES[n % 5]},{day},{n * 7919 % 1_000_003 / 100},Check unit {n % 9973}\n"


def _figures(reply: dict[str, Any]) -> list[float]:
    cells = (cell for row in reply["sources"][0]["data"]["rows"] for cell in row.values())
    return [cell for cell in cells if isinstance(cell, int | float)]


def measure(size: int) -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "rows.csv"
        path.write_text("".join(_lines(size)), encoding="utf-8")
        call_command("import_data", "work_orders", path, "--map", "wo_id=Number", stdout=io.StringIO())
        call_command("add_table", "errands", path, "--time", "Due Date", "--group", "Engineers", stdout=io.StringIO())
    with asking.served(settings.SUMUR_HOME, asking.sign_in()) as client:
        for label, question in QUESTIONS.items():
            own, shipped = (partial(asking.ask, client, question.format(noun)) for noun in ("errands", "work orders"))
            asking.require_figure(own(), _figures(shipped())[0])
            seconds, baseline_seconds = medians(own, shipped, rounds=7)
            yield Row(f"own table: {label}", "the same on work orders", seconds, baseline_seconds, limit=8)
