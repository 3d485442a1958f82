"""A time limit that the database itself enforces, so that a query given up on does not keep running."""

import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from django.db import DatabaseError, OperationalError, connection

from core.refusals import Refusal

_SQLITE_STEPS_BETWEEN_CHECKS = 100_000


class TimedOut(Refusal):
    reason = "timeout"
    status = 504

    def __init__(self, seconds: float) -> None:
        super().__init__(f"No result came within {seconds:g} seconds. Narrow the request, or try again.")


@contextmanager
def database_deadline(seconds: float) -> Iterator[None]:
    """Have this thread's connection abandon a statement that outlasts the limit, and raise TimedOut."""
    deadline = time.monotonic() + seconds
    _limit_statements(seconds)
    try:
        yield
    except OperationalError:
        if time.monotonic() < deadline:
            raise
        raise TimedOut(seconds) from None
    finally:
        with suppress(DatabaseError):  # a lost connection takes its limit with it
            _limit_statements(0)


def _limit_statements(seconds: float) -> None:
    """Zero lifts the limit."""
    if connection.vendor == "sqlite":
        deadline = time.monotonic() + seconds
        connection.ensure_connection()
        is_late = (lambda: time.monotonic() > deadline) if seconds else None
        connection.connection.set_progress_handler(is_late, _SQLITE_STEPS_BETWEEN_CHECKS)
        return
    with connection.cursor() as cursor:
        if getattr(connection, "mysql_is_mariadb", False):
            cursor.execute("SET SESSION max_statement_time = %s", [seconds])
        else:
            cursor.execute("SET SESSION max_execution_time = %s", [round(seconds * 1000)])
