"""What a reader is given, and what it hands over: always a file, so that the importer treats all feeds alike."""

import csv
import hashlib
import json
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from datetime import date, time
from decimal import Decimal
from pathlib import Path
from typing import Any

from django.conf import settings

from importing.feeds.addresses import Address
from importing.feeds.models import Feed
from importing.numbers import unmistakable

TRIAL_ROWS = 1000


@dataclass
class Visit:
    """One look at a feed's address."""

    feed: Feed
    address: Address
    scratch: Path
    is_by_hand: bool = False
    is_trial: bool = False  # then nothing is remembered
    notes: list[str] = field(default_factory=list)
    remember: Callable[[dict[str, Any]], None] = lambda position: None  # a position that no parcel brings

    @property
    def batch_rows(self) -> int:
        return TRIAL_ROWS if self.is_trial else settings.FEED_BATCH_ROWS


@dataclass
class Parcel:
    name: str
    path: Path  # until the next parcel is asked for
    checksum: str
    stamp: str = ""
    start: dict[str, Any] | None = None  # the position from which its rows would be read again
    position: dict[str, Any] | None = None  # how far the feed has got once this is stored
    new_rows: int | None = None  # where its other rows were read before
    problem: str = ""  # why the file could not be fetched
    folder_has: Callable[[str], bool] = lambda name: False  # whether another file lies in its folder now


def table_parcel(visit: Visit, header: Sequence[str], rows: Iterable[Sequence[Any]]) -> Parcel | None:
    """The rows as a CSV file, unless there are none. Its checksum ignores their order, which a database may change."""
    path, mark = visit.scratch / "rows", decimal_mark(visit.feed)
    count, total = 0, int(digest(header), 16)
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file, quoting=csv.QUOTE_ALL)
        writer.writerow(header)
        for row in rows:
            cells = [written(value, mark) for value in row]
            writer.writerow(cells)
            count, total = count + 1, total + int(digest(cells), 16)
    return Parcel(f"{visit.feed.name}.csv", path, f"{total:x}") if count else None


def decimal_mark(feed: Feed) -> str:
    """A profile may name the mark of numbers that the source keeps as text. The others are then written alike."""
    return (feed.profile and feed.profile.options.get("decimal")) or "."


def written(value: Any, mark: str) -> str:
    return unmistakable(cell(value), mark) if isinstance(value, float | Decimal) else cell(value)


def cell(value: Any) -> str:
    match value:
        case None:
            return ""
        case bool():
            return str(int(value))
        case float() | Decimal():
            return format(Decimal(str(value)), "f")
        case date() | time():
            return value.isoformat()
        case b"\x00" | b"\x01":  # MySQL's BIT
            return str(value[0])
        case bytes() | memoryview():
            return value.hex()
    return str(value).replace("\0", "")


def digest(values: Iterable[Any]) -> str:
    return hashlib.blake2b(json.dumps(list(values), default=cell).encode(), digest_size=8).hexdigest()
