"""The triggers that mark a rollup stale wherever its records are written, by whatever code."""

from django.db import connection

from domains.rollups.kinds import Rollup
from domains.rollups.models import Stale

_EVENTS = {"insert": ["NEW"], "update": ["OLD", "NEW"], "delete": ["OLD"]}
_LISTED = {
    "sqlite": "SELECT name FROM sqlite_master WHERE type = 'trigger'",
    "mysql": "SELECT trigger_name FROM information_schema.triggers WHERE trigger_schema = DATABASE()",
}
# Not SQLite's OR IGNORE, which gives way to the policy of the statement that fires the trigger, such as an upsert.
_MARKING = {
    "sqlite": "INSERT INTO {table} (kind, start, owner_id) {marks} ON CONFLICT DO NOTHING",
    "mysql": "INSERT IGNORE INTO {table} (kind, start, owner_id) {marks}",
}


def missing(rollup: Rollup) -> list[str]:
    """The events that have no trigger. SQLite drops a table's triggers when a migration alters the table."""
    with connection.cursor() as cursor:
        cursor.execute(_LISTED[connection.vendor])
        names = {name for (name,) in cursor.fetchall()}
    return [event for event in _EVENTS if _name(rollup, event) not in names]


def create(rollup: Rollup, event: str) -> None:
    marks = ", ".join(f"({_mark(rollup, row)})" for row in _EVENTS[event])
    _run(
        f"CREATE TRIGGER {_name(rollup, event)} AFTER {event.upper()} ON {rollup.model._meta.db_table} "
        f"FOR EACH ROW BEGIN {_marking(f'VALUES {marks}')}; END"
    )


def mark_everything(rollup: Rollup) -> None:
    """Without a WHERE, SQLite would take what follows for a join's condition."""
    _run(_marking(f"SELECT DISTINCT {_mark(rollup, 't')} FROM {rollup.model._meta.db_table} t WHERE 1 = 1"))


def _name(rollup: Rollup, event: str) -> str:
    return f"{rollup.kind}_after_{event}"


def _marking(marks: str) -> str:
    return _MARKING[connection.vendor].format(table=Stale._meta.db_table, marks=marks)


def _mark(rollup: Rollup, row: str) -> str:
    start = rollup.stale_start[connection.vendor].format(f"{row}.{rollup.time}")
    return f"'{rollup.kind}', {start}, {row}.{rollup.owner}"


def _run(sql: str) -> None:
    with connection.cursor() as cursor:
        cursor.execute(sql)
