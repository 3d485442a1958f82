"""How far a query has been read, by one column's values.

An ID or a time is given out before its transaction commits, so a row may appear behind those that were read. A bookmark
therefore trails the newest row, and holds a digest of each row from there on. Of the rows behind it, it holds only how
many lie in each stretch.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from datetime import date, datetime, timedelta
from decimal import Decimal
from itertools import groupby, pairwise
from typing import Any, NamedTuple

from django.utils import timezone
from django.utils.translation import gettext as _

from core.refusals import Refusal
from importing.feeds.parcels import cell, digest

LOOK_BACK_ROWS = 10_000
MAX_SHARING = 200_000  # rows with one value
STRETCH_ROWS = 100_000
STRETCHES = 10
_TYPES: dict[str, Callable[[str], Any]] = {
    "int": int,
    "float": float,
    "Decimal": Decimal,
    "str": str,
    "date": date.fromisoformat,
    "datetime": datetime.fromisoformat,
    "bytes": bytes.fromhex,
}

Row = Sequence[Any]


class Stretch(NamedTuple):
    """Of the rows behind a bookmark, those from `start` up to the next stretch."""

    start: Any
    rows: int


class Bookmark:
    """`value` is where reading starts, or None for the first row. Only the database knows how values are ordered."""

    def __init__(self, position: dict[str, Any], index: int) -> None:
        self.value = _value_at(position)
        self.behind = [Stretch(_value_at(each), each["rows"]) for each in position.get("behind", ())]
        self.newest = position.get("newest", "")
        self.known = {key: Counter(marks) for key, marks in position.get("known", {}).items()}  # by value
        self.index, self.has_more = index, False
        self.batch_start: dict[str, Any] = {}  # the position from which the last batch would be read again

    @property
    def position(self) -> dict[str, Any]:
        known = {key: list(marks.elements()) for key, marks in self.known.items()}
        behind = [position_at(start) | {"rows": rows} for start, rows in self.behind]
        return position_at(self.value) | {"newest": self.newest, "known": known, "behind": behind}

    @property
    def size(self) -> int:
        return sum(marks.total() for marks in self.known.values())

    def unseen(self, rows: Iterable[Row], limit: int, content: Sequence[int] = ()) -> Iterator[Row]:
        """Move on through these rows, and yield those that were not read before.

        `content` is the columns from which rows that have no ID get one. An edit would double such a row, so only
        those of a value that more rows have than before are new. Older ones that are alike follow, to be told apart.
        """
        alike: dict[str, list[Row]] = defaultdict(list)
        new: set[str] = set()
        met: dict[str, Counter[str]] = defaultdict(Counter)
        values: dict[str, Any] = {}  # in order, without those that lie ahead
        count, latest, self.batch_start, self.has_more = 0, self.value, {}, False
        for key, group in groupby(rows, lambda row: _key(row[self.index])):
            unmet, fresh = self.known.setdefault(key, Counter()), []
            for row in group:
                count += 1
                met[key][mark := digest(row)] += 1
                if unmet[mark]:
                    unmet[mark] -= 1
                    if content:
                        alike[digest(row[index] for index in content)].append(row)
                else:
                    fresh.append(row)
            if not _is_ahead(row[self.index]):
                latest = values[key] = row[self.index]
                self.newest = cell(latest)
            self.has_more = count == limit  # and so more rows may have this value, since they come in any order
            if fresh and (not content or self.has_more or len(fresh) > unmet.total()):
                self.batch_start = self.batch_start or position_at(latest)
                new.update(digest(row[index] for index in content) for row in fresh if content)
                yield from fresh
        yield from (row for mark in alike if mark in new for row in alike[mark])
        unread = {k: marks for k, marks in self.known.items() if k == key or k not in met} if self.has_more else {}
        self.known = {key: met[key] + unread.get(key, Counter()) for key in (*met, *unread)}
        self._trail(values)

    def _trail(self, values: dict[str, Any]) -> None:
        """Move to the last value that still leaves enough rows to look back on."""
        left = sum(self.known[key].total() for key in values)
        for key, following in pairwise(values):
            if (left := left - self.known[key].total()) < LOOK_BACK_ROWS:
                break
            if not self.behind or self.behind[-1].rows >= STRETCH_ROWS:
                self.behind = [*self.behind, Stretch(self.value, 0)][-STRETCHES:]
            start, rows = self.behind[-1]
            self.behind[-1] = Stretch(start, rows + self.known.pop(key).total())
            self.value = values[following]
        if self.size > LOOK_BACK_ROWS + MAX_SHARING:
            message = _("More than %(most)d rows share the value %(value)s. Resume by a finer column.")
            raise Refusal(
                message % {"most": MAX_SHARING, "value": max(self.known, key=lambda k: self.known[k].total())}
            )


def _value_at(position: dict[str, Any]) -> Any:
    at = position.get("at")
    return _TYPES[at["type"]](at["text"]) if at else None


def position_at(value: Any) -> dict[str, Any]:
    if value is None:
        return {"at": None}
    if type(value).__name__ not in _TYPES:
        raise Refusal(_("The column to resume by must hold numbers, dates, times or text."))
    return {"at": {"type": type(value).__name__, "text": value.hex() if isinstance(value, bytes) else cell(value)}}


def _key(value: Any) -> str:
    """A database may take texts for equal that differ in case or trailing spaces."""
    return cell(value).rstrip().casefold()


def _is_ahead(value: Any) -> bool:
    """Rows with a mistyped year must not hide all that come after them."""
    if isinstance(value, str) and value[4:5] == "-":
        with suppress(ValueError):
            value = datetime.fromisoformat(value)
    if isinstance(value, datetime):
        value = value.date()
    return isinstance(value, date) and value > timezone.now().date() + timedelta(days=1)
