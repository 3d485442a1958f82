"""Reading a query through SQLAlchemy: all its rows, or a batch at a time from the last value of one column."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from datetime import date, datetime, timedelta
from decimal import Decimal
from typing import Any
from urllib.parse import quote

import sqlalchemy as sql
from django.utils import timezone
from django.utils.translation import gettext as _

from core.phrases import first_of
from core.refusals import Refusal
from importing.feeds.addresses import local_path
from importing.feeds.drivers import TIMEOUT_SECONDS
from importing.feeds.parcels import Parcel, Visit, cell, digest, table_parcel

QUERY_SECONDS = 1800
MAX_SHARING = 200_000  # rows with the last value

# SQL Server has no read-only transaction. Like the others, it gets only a SELECT, and then a rollback.
_READ_ONLY = {
    "mysql": ["SET SESSION TRANSACTION READ ONLY"],
    "mariadb": ["SET SESSION TRANSACTION READ ONLY"],
    "postgresql": ["SET TRANSACTION READ ONLY", f"SET LOCAL statement_timeout = '{QUERY_SECONDS}s'"],
    "oracle": ["SET TRANSACTION READ ONLY"],
}
_MYSQL = {"connect_timeout": TIMEOUT_SECONDS, "read_timeout": QUERY_SECONDS}
_CONNECTING: dict[str, dict[str, Any]] = {  # by driver
    "mysqldb": _MYSQL | {"multi_statements": False},
    "pymysql": _MYSQL,
    "psycopg": {"connect_timeout": TIMEOUT_SECONDS},
}
_TYPES: dict[str, Callable[[str], Any]] = {
    "int": int,
    "float": float,
    "Decimal": Decimal,
    "str": str,
    "date": date.fromisoformat,
    "datetime": datetime.fromisoformat,
    "bytes": bytes.fromhex,
}


def read(visit: Visit) -> Iterator[Parcel]:
    """No connection is open while a parcel is imported, so the source holds no transaction for Sumur's sake."""
    engine = _engine(visit)
    # As a subquery it can be nothing but a SELECT. A colon would start a parameter, and a comment ends with its line.
    text = visit.feed.query.strip().rstrip(";").replace(":", "\\:") + "\n"
    rows: Any = sql.select(sql.literal_column("*")).select_from(sql.text(text).columns().subquery("feed_rows"))
    if visit.feed.since:
        yield from _batches(visit, engine, rows)
        return
    with _result(engine, rows.limit(visit.batch_rows) if visit.is_trial else rows) as result:
        parcel = table_parcel(visit, list(result.keys()), result)
    if parcel:
        yield parcel


def _batches(visit: Visit, engine: sql.Engine, rows: sql.Select) -> Iterator[Parcel]:
    with _result(engine, rows.where(sql.false())) as result:
        header = list(result.keys())
    index = _index_of(visit.feed.since, header)
    since: Any = sql.column(header[index])
    bookmark, has_more = Bookmark(visit.feed.position, index), True
    while has_more:
        limit = visit.batch_rows + bookmark.seen.total()
        onward = rows.where(since.is_not(None) if bookmark.value is None else since >= bookmark.value)
        with _result(engine, onward.order_by(since).limit(limit)) as result:
            parcel = table_parcel(visit, header, bookmark.unseen(result, limit))
        if parcel is None:
            break
        parcel.position, has_more = bookmark.position, bookmark.has_more
        yield parcel
    with _result(engine, rows.where(since.is_(None)).limit(1)) as result:
        if result.first():
            message = _("Rows with no %(column)s cannot be read. Give them one in the query, or leave them out there.")
            raise Refusal(message % {"column": header[index]})


class Bookmark:
    """The last value seen, and a digest of each row read from that value on, since more rows may come to share it."""

    def __init__(self, position: dict[str, Any], index: int) -> None:
        at = position.get("at")
        self.value = _TYPES[at["type"]](at["text"]) if at else None
        self.seen = Counter(position.get("seen", []))
        self.index, self.has_more = index, False

    @property
    def position(self) -> dict[str, Any]:
        text = self.value.hex() if isinstance(self.value, bytes) else cell(self.value)
        at = None if self.value is None else {"type": type(self.value).__name__, "text": text}
        return {"at": at, "seen": list(self.seen.elements())}

    def unseen(self, rows: Iterable[Sequence[Any]], limit: int) -> Iterator[Sequence[Any]]:
        """Move on through these rows, and yield those that were not read before."""
        unmet, met, count, has_moved = self.seen.copy(), Counter[str](), 0, False
        for row in rows:
            count, mark, value = count + 1, digest(row), row[self.index]
            if _as_compared(value) != _as_compared(self.value) and not _is_ahead(value):
                self._move_to(value)
                met, has_moved = Counter(), True
            met[mark] += 1
            if unmet[mark]:
                unmet[mark] -= 1
            else:
                yield row
        self.has_more = count == limit
        # Rows with one value come in any order, so a batch that ends among them may have missed some that are known.
        self.seen = met + unmet if self.has_more and not has_moved else met
        if self.seen.total() > MAX_SHARING:
            message = _("More than %(most)d rows share the value %(value)s. Resume by a finer column.")
            raise Refusal(message % {"most": MAX_SHARING, "value": self.value})

    def _move_to(self, value: Any) -> None:
        if type(value).__name__ not in _TYPES:
            raise Refusal(_("The column to resume by must hold numbers, dates, times or text."))
        self.value = value


def _as_compared(value: Any) -> Any:
    """A database may take texts for equal that differ in case or trailing spaces."""
    return value.rstrip().casefold() if isinstance(value, str) else value


def _is_ahead(value: Any) -> bool:
    """One row with a mistyped year must not hide all that come after it."""
    if isinstance(value, str) and value[4:5] == "-":
        with suppress(ValueError):
            value = datetime.fromisoformat(value)
    if isinstance(value, datetime):
        value = value.date()
    return isinstance(value, date) and value > timezone.now().date() + timedelta(days=1)


def _index_of(name: str, header: list[str]) -> int:
    for spell in (str, str.casefold):
        if spell(name) in (names := list(map(spell, header))):
            return names.index(spell(name))
    message = _("The query gives no column “%(name)s”. Its columns are: %(columns)s.")
    raise Refusal(message % {"name": name, "columns": first_of(header, 40)})


def _engine(visit: Visit) -> sql.Engine:
    address = visit.address
    database, parameters = address.path.removeprefix("/"), address.parameters
    if address.scheme.startswith("sqlite"):
        database = f"file:{quote(local_path(database, visit.feed).as_posix())}"
        parameters = {"mode": "ro", "uri": "true"}
    login = (address.user or None, address.password or None, address.host or None, address.port)
    url = sql.URL.create(address.scheme, *login, database or None, parameters)
    try:
        return sql.create_engine(url, poolclass=sql.NullPool, connect_args=_CONNECTING.get(url.get_driver_name(), {}))
    except ImportError as error:
        raise Refusal(_("The driver %(name)s is not installed. Install it with pip.") % {"name": error.name}) from None


@contextmanager
def _result(engine: sql.Engine, query: sql.Select) -> Iterator[sql.CursorResult]:
    """Streamed, in a transaction that cannot write and is never committed."""
    try:
        with engine.connect() as connection:
            for statement in _READ_ONLY.get(engine.dialect.name, []):
                connection.exec_driver_sql(statement)
            with connection.execution_options(yield_per=1000).execute(query) as result:
                yield result
    except sql.exc.DBAPIError as error:
        raise Refusal(_("The database said: %(error)s") % {"error": error.orig}) from None
