"""The archive's layout, and how values are spelt in it."""

import base64
from collections.abc import Callable
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from typing import Any
from uuid import UUID

from django.apps.registry import Apps
from django.db.models import Field, Model
from pydantic import BaseModel

FORMAT = 1
MANIFEST = "manifest.json"
FILES = "files/"
BATCH_ROWS = 1000
# Sessions would let whoever reads a backup sign in, and stream events last only while an answer is written.
# Rollups are made again as a restore ends.
LEFT_OUT = {"sessions", "django_eventstream", "rollups"}


class Table(BaseModel):
    columns: list[str]
    rows: int


class Manifest(BaseModel):
    format: int = FORMAT
    created_at: datetime
    time_zone: str
    migrations: list[tuple[str, str]]
    tables: dict[str, Table]
    files: int

    def __str__(self) -> str:
        return f"{sum(table.rows for table in self.tables.values()):,} rows and {self.files:,} files"


def member(table: str) -> str:
    return f"tables/{table}.jsonl"


def stored_models(apps: Apps) -> list[type[Model]]:
    return [m for m in apps.get_models(include_auto_created=True) if m._meta.managed and not m._meta.proxy]


def stored_fields(model: type[Model]) -> dict[str, Field]:
    return {str(f.column): f for f in model._meta.local_concrete_fields if not getattr(f, "generated", False)}


def spell(value: Any) -> str:
    """Spell what JSON has no type for. Django's own encoder would drop the microseconds."""
    match value:
        case date() | time():
            return value.isoformat()
        case bytes() | memoryview():
            return base64.b64encode(value).decode()
        case Decimal() | UUID() | timedelta():
            return str(value)
    raise TypeError(f"A backup cannot hold a {type(value).__name__}.")


def reader(field: Field, connection: Any) -> Callable[[Any], Any]:
    """Return the function that turns a spelt value into what the database driver takes."""
    return lambda value: None if value is None else field.get_db_prep_save(field.to_python(value), connection)
