from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from core import audit, backups, schema
from core.audit import origins
from core.commands import BaseCommand
from core.workers import sole_server


class Command(BaseCommand):
    help = "Restore a backup, from this release or an earlier one, on SQLite or MySQL. Stop the site first."
    needs_database = False

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("path", type=Path)
        parser.add_argument("--replace", action="store_true", help="overwrite the site that is here")

    def handle(self, *args: Any, path: Path, replace: bool, **options: Any) -> None:
        schema.check()
        with sole_server():
            manifest = backups.restore(path, replace=replace)
        detail = {"path": str(path.resolve()), "as_of": manifest.created_at.isoformat()}
        audit.record(origins.current().user(), audit.Action.RESTORE, "backup", **detail)
        self.stdout.write(f"Restored {manifest}, as of {manifest.created_at:%Y-%m-%d %H:%M} UTC")
