from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.management import CommandError
from django.db import DatabaseError, connection
from django.utils import timezone

from core import audit, backups
from core.audit import origins
from core.commands import BaseCommand


class Command(BaseCommand):
    help = "Write the database and the files to one ZIP file. The site may stay up."
    needs_database = False  # a backup comes before an upgrade's migrations

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("path", nargs="?", type=Path, default=Path(), help="a file, or a folder for a dated one")

    def handle(self, *args: Any, path: Path, **options: Any) -> None:
        if not connection.introspection.table_names():
            raise CommandError(f"There is no site in {settings.SUMUR_HOME} to back up. Check SUMUR_HOME.")
        if path.is_dir():
            path /= f"sumur-{timezone.localtime():%Y%m%d-%H%M%S}.zip"
        if not path.parent.is_dir():
            raise CommandError(f"There is no folder {path.parent}.")
        self.stdout.write(f"Wrote {backups.write(path)} to {path}")
        try:
            audit.record(origins.current().user(), audit.Action.EXPORT, "backup", path=str(path.resolve()))
        except DatabaseError as error:  # a database that is locked, read-only or not yet migrated still gets its backup
            self.stderr.write(f"The backup is whole, but the audit log could not take its entry: {error}")
