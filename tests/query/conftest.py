import pytest

from core.access import operator
from core.caller import Caller
from domains.query import Query, run
from tests.query.records import NOW


@pytest.fixture
def caller(db):
    return Caller(operator(), NOW)


@pytest.fixture
def ask(caller):
    """Run a query. A measure is "oil", "max oil" or "max oil bbl"; `where` maps fields to their values."""

    def measure(text):
        words = text.split()
        return {"name": text} if len(words) == 1 else dict(zip(("agg", "name", "unit"), words, strict=False))

    def ask(subject, *measures, where=None, filters=(), by=caller, **rest):
        filters = [*filters, *({"field": name, "values": [value]} for name, value in (where or {}).items())]
        measures = [measure(m) if isinstance(m, str) else m for m in measures]
        return run(Query(subject=subject, measures=measures, filters=filters, **rest), by)

    return ask
