"""Databases for tests. Migrating one takes many seconds, so it is done once, and the tables are copied from then on."""

import hashlib
import json
import os
import sqlite3
import tempfile
import uuid
from contextlib import ExitStack, closing, contextmanager
from urllib.parse import unquote, urlsplit

from filelock import FileLock

from tests.sites import ROOT, Site

MYSQL_URL = os.environ.get("TEST_DATABASE_URL", "")

_KEPT = ROOT / ".pytest_cache" / "tables"
_SOURCES = (
    "[!.]*/migrations/*.py",
    "[!.]*/*/migrations/*.py",
    "core/fields.py",
    "requirements.txt",
    "tests/databases.py",
)
# Not the command: the rights, words and triggers that it adds afterwards depend on more code than _SOURCES.
_MIGRATE = """
from django.db import connection
from django.db.migrations.executor import MigrationExecutor
executor = MigrationExecutor(connection)
executor.migrate(executor.loader.graph.leaf_nodes())
"""


def with_database(url, name):
    return urlsplit(url)._replace(path=f"/{name}").geturl()


@contextmanager
def scratch_database(url):
    """Yield the URL of a new, empty database on this MySQL server."""
    name, server = f"test_{uuid.uuid4().hex}", with_database(url, "")
    _execute(server, f"CREATE DATABASE {name} CHARACTER SET utf8mb4")
    try:
        yield with_database(url, name)
    finally:
        _execute(server, f"DROP DATABASE {name}")


def copy_tables(url):
    """Give an empty database what the migrations make. `migrate` then has only its last steps left."""
    digest = hashlib.sha256(_version(url).encode())
    for path in sorted(path for pattern in _SOURCES for path in ROOT.glob(pattern)):
        digest.update(path.name.encode() + path.read_bytes())
    kept = _KEPT / f"{digest.hexdigest()}.json"
    _KEPT.mkdir(parents=True, exist_ok=True)
    with FileLock(kept.with_suffix(".lock")):
        if not kept.exists():
            kept.write_text(json.dumps(_migrated_like(url)))
    _execute(url, *json.loads(kept.read_text()))


def _migrated_like(url):
    """The statements that make a migrated database of this kind."""
    with ExitStack() as stack:
        home = stack.enter_context(tempfile.TemporaryDirectory())
        first = f"sqlite:///{home}/first.sqlite3" if _is_sqlite(url) else stack.enter_context(scratch_database(url))
        Site(home, first, REDIS_URL="").python(_MIGRATE)
        connection = stack.enter_context(_connected(first))
        return list(connection.iterdump() if _is_sqlite(url) else _dump_mysql(connection))


def _dump_mysql(connection):
    def rows(sql):
        with connection.cursor() as cursor:
            cursor.execute(sql)
            return cursor.fetchall()

    yield "SET foreign_key_checks = 0"
    for (table,) in rows("SHOW TABLES"):
        yield rows(f"SHOW CREATE TABLE `{table}`")[0][1]
        for row in rows(f"SELECT * FROM `{table}`"):
            yield f"INSERT INTO `{table}` VALUES {connection.literal(row).decode()}"


def _is_sqlite(url):
    return url.startswith("sqlite:")


def _version(url):
    if _is_sqlite(url):
        return sqlite3.sqlite_version
    with _connected(url) as connection:
        return connection.get_server_info()


def _execute(url, *statements):
    with _connected(url) as connection:
        for statement in statements:
            connection.cursor().execute(statement)


def _connected(url):
    if _is_sqlite(url):
        return closing(sqlite3.connect(url.removeprefix("sqlite:///"), isolation_level=None))
    import MySQLdb

    parts = urlsplit(url)
    account = {"user": unquote(parts.username), "password": unquote(parts.password or "")}
    place = {"host": parts.hostname, "port": parts.port or 3306, "database": parts.path[1:]}
    return closing(MySQLdb.connect(**place, **account, charset="utf8mb4", autocommit=True))
