"""Small writes that nobody should wait for. SQLite has one writer at a time, and an import may be it for seconds."""

import logging
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context

from django.db import DatabaseError, OperationalError, connection

logger = logging.getLogger(__name__)

_PATIENCE_MS = 100
_waiter = ThreadPoolExecutor(1, "late-writes")  # a process that stops in good order finishes these first


def soon(write: Callable[[], object]) -> None:
    """Do a write of one statement now or, if another writer holds the lock, in a thread that waits for it."""
    if connection.vendor != "sqlite" or connection.in_atomic_block:
        write()
        return
    connection.ensure_connection()
    database = connection.connection
    (usual,) = database.execute("PRAGMA busy_timeout").fetchone()
    database.execute(f"PRAGMA busy_timeout = {_PATIENCE_MS}")
    try:
        write()
    except OperationalError as error:
        if getattr(error.__cause__, "sqlite_errorname", "") != "SQLITE_BUSY":
            raise
        _waiter.submit(copy_context().run, _write_late, write)
    finally:
        database.execute(f"PRAGMA busy_timeout = {usual}")


def _write_late(write: Callable[[], object]) -> None:
    try:
        write()
    except DatabaseError:
        logger.exception("A write that had waited for its turn failed")
    finally:
        connection.close()
