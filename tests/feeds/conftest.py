import io
import os
import sqlite3
from contextlib import closing
from itertools import count

import pytest
from django.core.management import CommandError, call_command

from importing.feeds import deciding
from importing.models import Delivery, Feed

BATCH = 100
HEADER = "date,well,oil_bbl"


def days(*figures, first=2, well="RIMBA-1"):
    """A file's lines: one well's oil, from this day of March on."""
    return [f"2025-03-{day:02},{well},{oil}" for day, oil in enumerate(figures, first)]


def add_feed(*arguments):
    call_command("add_feed", *map(str, arguments), stdout=io.StringIO())
    return Feed.objects.get(name=arguments[0])


def run(feed):
    """What the command says, whether it fails or not."""
    out = io.StringIO()
    try:
        call_command("run_feed", feed.name, stdout=out)
    except CommandError as error:
        out.write(f"FAILED {error}")
    feed.refresh_from_db()
    return out.getvalue().strip()


def decide(decision, user, **which):
    delivery = Delivery.objects.filter(**which).first()
    getattr(deciding, decision)(delivery, user, deciding.mark_of(delivery))


@pytest.fixture(autouse=True)
def _in_small_steps(settings, tmp_path):
    settings.FEED_SETTLE_SECONDS = 0
    settings.FEED_BATCH_ROWS = BATCH
    settings.FEED_ROOTS = [tmp_path / "inbox"]


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "inbox").mkdir()
    return tmp_path / "inbox"


@pytest.fixture
def drop(folder):
    """Each file is a minute newer than the last, and long finished."""
    clock = count(1_700_000_000, 60)

    def write(name, lines, header=HEADER):
        path = folder / name
        path.parent.mkdir(exist_ok=True)
        path.write_text("\n".join([header, *lines]) + "\n")
        os.utime(path, (moment := next(clock), moment))
        return path

    return write


@pytest.fixture
def daily(db, folder):
    return add_feed("field", "production", "--folder", folder)


@pytest.fixture
def ledger(tmp_path):
    """Another system's database. It is a function that runs a statement there."""
    with closing(sqlite3.connect(tmp_path / "ledger.db", isolation_level=None)) as connection:
        connection.execute("CREATE TABLE days (day text, well text, oil_bbl real, changed text)")

        def execute(sql, *values):
            return connection.execute(sql, values).fetchall()

        execute.url = f"sqlite:///{tmp_path / 'ledger.db'}"
        yield execute
