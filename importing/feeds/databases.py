"""Reading a query through SQLAlchemy: all its rows, or a batch at a time in the order of one column."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from itertools import pairwise
from typing import Any
from urllib.parse import quote

import sqlalchemy as sql
from django.utils.translation import gettext as _

from core.phrases import first_of
from core.refusals import Refusal
from importing.feeds import memory
from importing.feeds.addresses import local_path
from importing.feeds.bookmarks import Bookmark, Stretch, position_at
from importing.feeds.drivers import TIMEOUT_SECONDS
from importing.feeds.models import Feed
from importing.feeds.parcels import Parcel, Visit, table_parcel
from importing.kinds import find_kind

QUERY_SECONDS = 1800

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
    if bookmark.behind:
        yield from _added_behind(visit, engine, rows, header, bookmark)
    while has_more:
        limit, content = visit.batch_rows + bookmark.size, _made_into_ids(visit.feed, header)
        onward = rows.where(since.is_not(None) if bookmark.value is None else since >= bookmark.value)
        with _result(engine, onward.order_by(since).limit(limit)) as result:
            parcel = table_parcel(visit, header, bookmark.unseen(result, limit, content))
        if parcel is None:
            break
        parcel.start, parcel.position, has_more = bookmark.batch_start, bookmark.position, bookmark.has_more
        yield parcel
    with _result(engine, rows.where(since.is_(None)).limit(1)) as result:
        if result.first():
            message = _("Rows with no %(column)s cannot be read. Give them one in the query, or leave them out there.")
            raise Refusal(message % {"column": header[index]})


def _added_behind(
    visit: Visit, engine: sql.Engine, rows: sql.Select, header: list[str], bookmark: Bookmark
) -> Iterator[Parcel]:
    """Each stretch that has more rows than when it was read. Rows that leave one must not hide later arrivals."""
    since: Any = sql.column(header[bookmark.index])

    def between(start: Any, end: Any) -> Any:
        return since < end if start is None else (since >= start) & (since < end)

    edges = [*(stretch.start for stretch in bookmark.behind), bookmark.value]
    stretches = [between(*pair) for pair in pairwise(edges)]
    counting = rows.with_only_columns(*(sql.func.count(sql.case((each, 1))) for each in stretches))
    with _result(engine, counting.where(between(edges[0], edges[-1]))) as result:
        counts = result.one()
    for number, ((start, known), count) in enumerate(zip(bookmark.behind, counts, strict=True)):
        bookmark.behind[number] = Stretch(start, count)
        if count < known:
            visit.remember(bookmark.position)
        elif count > known:
            with _result(engine, rows.where(stretches[number]).order_by(since)) as result:
                parcel = table_parcel(visit, header, result)
            if parcel:
                yield replace(parcel, start=position_at(start), position=bookmark.position, new_rows=count - known)


def _made_into_ids(feed: Feed, header: list[str]) -> list[int]:
    """The columns from which the rows get IDs, if the query gives none."""
    name, last = find_kind(feed.kind).id_field, memory.last_import(feed)
    if not (name and last) or name in last.report["columns"]:
        return []
    return [index for index, column in enumerate(header) if column not in last.report["ignored_columns"]]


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
