"""Importing readings, against the least that Python can do with the same file and table."""

import csv
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from datetime import UTC, datetime, timedelta
from pathlib import Path

from django.db import connection, transaction

from benchmarks.harness import Row, timed
from core.access import operator
from domains.models import Import, Reading, Signal
from importing.options import Options
from importing.run import import_files

SIZE = 1_000_000
TAGS = 20
ROUNDS = 3
MOST_MB = 400
ROOT = Path(__file__).resolve().parent.parent


def write_readings(path: Path, count: int) -> Path:
    """Each tag's minutes in turn, so that no time repeats within a block of rows."""
    start, minutes = datetime(2025, 1, 1, tzinfo=UTC), count // TAGS
    with path.open("w") as file:
        file.write("tag_id,ts_utc,value,quality\n")
        for n in range(count):
            moment = start + timedelta(minutes=n % minutes)
            file.write(f"TAG_{n // minutes},{moment:%Y-%m-%d %H:%M:%S},{n * 7919 % 1_000_003 / 97:.4f},1\n")
    return path


def bare_insert(path: Path) -> None:
    tags, source = dict(Signal.objects.values_list("name", "pk")), Import.objects.create(kind="readings").pk
    sql = "INSERT INTO ts_value (signal_id, ts_utc, value, quality, last_import_id) VALUES (%s, %s, %s, %s, %s)"
    with path.open(newline="") as file, transaction.atomic(), connection.cursor() as cursor:
        rows = csv.reader(file)
        next(rows)
        cursor.executemany(sql, ((tags[tag], at, float(value), int(good), source) for tag, at, value, good in rows))  # type: ignore[arg-type]


def seconds_from_empty(action: Callable[[], object], count: int) -> float:
    Reading.objects.all().delete()
    seconds = timed(action, time.process_time)
    assert Reading.objects.count() == count
    return seconds


def peak_mb(path: Path) -> float:
    Reading.objects.all().delete()
    return import_by_command(path)


def import_by_command(path: Path) -> float:
    """Returns the peak memory of the command's process, in MB."""
    script = "from config.cli import main; main(); print(open('/proc/self/status').read())"
    command = [sys.executable, "-c", script, "import_data", "readings", str(path)]
    status = subprocess.run(command, check=True, capture_output=True, text=True, cwd=ROOT).stdout
    return int(status.split("VmHWM:")[1].split()[0]) / 1024


def measure(size: int) -> Iterator[Row]:
    for number in range(TAGS):
        Signal.objects.create(name=f"TAG_{number}")
    with tempfile.TemporaryDirectory() as folder:
        path = write_readings(Path(folder, "readings.csv"), size)
        actions = (lambda: import_files("readings", [path], Options(), operator()), lambda: bare_insert(path))
        rounds = [[seconds_from_empty(action, size) for action in actions] for _ in range(ROUNDS)]
        work, baseline = map(statistics.median, zip(*rounds, strict=True))
        peak, quarter = peak_mb(path), peak_mb(write_readings(Path(folder, "quarter.csv"), size // 4))
    yield Row(
        f"importing {size:,} readings",
        "`csv` plus `executemany` into the same table",
        work,
        baseline,
        limit=4,
        note=f"CPU time; peak memory {peak:.0f} MB, and {quarter:.0f} MB for a quarter of the rows",
        holds=peak < MOST_MB and peak < 1.5 * quarter,
    )
