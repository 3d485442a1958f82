"""What the benchmarks of questions share: bulk rows, and a signed-in client of a real server."""

import io
import math
import os
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stderr
from pathlib import Path
from typing import Any

import httpx2
from django.conf import settings
from django.db import connection
from django.db.models import Model
from django.test import Client
from django.utils.crypto import get_random_string

from chat import pipeline
from core.models import User
from tests.sites import Site


def fill(model: type[Model], numbers: range, **columns: str) -> None:
    """Insert a row for each number. A column is given as SQL of the number `n`, or takes its default."""
    defaults = {f.column: f.get_default() for f in model._meta.fields if f.has_default() and f.column not in columns}
    with connection.cursor() as cursor:
        cursor.execute(
            f"WITH RECURSIVE numbers(n) AS (SELECT %s UNION ALL SELECT n + 1 FROM numbers WHERE n + 1 < %s) "
            f"INSERT INTO {model._meta.db_table} ({', '.join([*columns, *defaults])}) "
            f"SELECT {', '.join([*columns.values(), *['%s'] * len(defaults)])} FROM numbers",
            [numbers.start, numbers.stop, *defaults.values()],
        )


def engineer() -> User:
    user, is_new = User.objects.get_or_create(username="engineer")
    if is_new:
        user.groups.set(user.groups.model.objects.filter(name="Engineers"))
    return user


def sign_in() -> str:
    """Return the key of a new session of an engineer's."""
    client = Client()
    client.force_login(engineer())
    return client.cookies[settings.SESSION_COOKIE_NAME].value


@contextmanager
def served(home: Path, session: str) -> Iterator[httpx2.Client]:
    database_url = os.environ["DATABASE_URL"]
    site = Site(
        home, database_url, DJANGO_SETTINGS_MODULE="benchmarks.baseline_settings", SECRET_KEY=settings.SECRET_KEY
    )
    site.env |= {"ENCODER_MODEL": "none", "RERANKER_MODEL": "none"}  # or a download would run beside the questions
    csrf = get_random_string(32)
    # The server's log would be printed when it stops.
    with redirect_stderr(io.StringIO()), site.serve() as server, server.client() as client:
        client.cookies.update({settings.SESSION_COOKIE_NAME: session, settings.CSRF_COOKIE_NAME: csrf})
        client.headers["X-CSRFToken"] = csrf
        yield client


def ask(client: httpx2.Client, question: str) -> dict[str, Any]:
    return _answered(question, client.post("/api/ask", json={"question": question}).raise_for_status().json())


def ask_here(question: str) -> dict[str, Any]:
    """In this process, with no server."""
    return _answered(question, pipeline.ask(question, engineer()))


def _answered(question: str, reply: dict[str, Any]) -> dict[str, Any]:
    if reply["outcome"] != "answered":
        raise RuntimeError(f"{question!r} got no answer: {reply['answer']}")
    return reply


def require_figure(reply: dict[str, Any], expected: float) -> None:
    """A fast wrong answer is no result."""
    cells = [cell for source in reply["sources"] for row in source["data"]["rows"] for cell in row.values()]
    if not any(isinstance(cell, int | float) and math.isclose(cell, expected, rel_tol=1e-6) for cell in cells):
        raise RuntimeError(f"{expected} is not among the figures of {reply['answer']!r}")
