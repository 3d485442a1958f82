"""Keep the database's tables in step with this release."""

import io
from collections.abc import Iterator
from contextlib import contextmanager

from django.conf import settings
from django.core.checks import Tags
from django.core.exceptions import ImproperlyConfigured
from django.core.management import call_command
from django.db import connection
from django.db.migrations.executor import MigrationExecutor
from filelock import FileLock


def is_current() -> bool:
    executor = MigrationExecutor(connection)
    return not executor.migration_plan(executor.loader.graph.leaf_nodes())


def check() -> None:
    """Refuse a database on which the tables would be made wrongly."""
    call_command("check", tags=[Tags.database], databases=["default"], stdout=io.StringIO())


def migrate() -> None:
    with _alone():
        if not is_current():
            check()
            call_command("migrate", verbosity=0, interactive=False, skip_checks=True)


def require_current() -> None:
    """Make a new site's tables. An older site is left for its operator, who may want a backup first."""
    if is_current():
        return
    with _alone():
        is_new = not connection.introspection.table_names()
    if is_new:
        migrate()
    elif not is_current():
        raise ImproperlyConfigured("The database is from an earlier release. Run the migrate command first.")


@contextmanager
def _alone() -> Iterator[None]:
    """Processes that start together, on any host, take turns."""
    if connection.vendor == "sqlite":
        with FileLock(settings.SUMUR_HOME / "migrate.lock"):
            yield
        return
    name = f"migrate {connection.settings_dict['NAME']}"[:64]
    with connection.cursor() as cursor:
        cursor.execute("SELECT GET_LOCK(%s, 86400)", [name])
        try:
            yield
        finally:
            cursor.execute("SELECT RELEASE_LOCK(%s)", [name])
