from contextlib import contextmanager

from django.db import connection, transaction
from django.test.utils import CaptureQueriesContext

from domains.rollups.models import Filled
from tests.importing.conftest import file_of, load  # noqa: F401
from tests.query.conftest import ask, caller  # noqa: F401


@contextmanager
def without_rollups():
    with transaction.atomic():
        Filled.objects.all().delete()
        yield
        transaction.set_rollback(True)


@contextmanager
def tables_summed():
    """Yield a set, which at the end holds the table of each statement that aggregated."""
    tables = set()
    with CaptureQueriesContext(connection) as statements:
        yield tables
    for statement in statements:
        if "SUM(" in statement["sql"] or "COUNT(" in statement["sql"]:
            tables.add(statement["sql"].partition(" FROM ")[2].split()[0].strip('"`'))
