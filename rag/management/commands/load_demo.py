from datetime import date
from typing import Any

from django.core.management.base import CommandParser
from django.utils import timezone

from core.commands import BaseCommand
from domains.demo.loading import load_records


class Command(BaseCommand):
    help = "Load the demo company into an empty site, or bring an earlier demo up to date."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--until", type=date.fromisoformat, metavar="DATE", help="its last day; today by default")
        parser.add_argument("--queue", action="store_true", help="leave reading the documents to the worker")

    def handle(self, *args: Any, until: date | None, queue: bool, **options: Any) -> None:
        for kind, count in load_records(until or timezone.localdate()).items():
            self.stdout.write(f"{kind}: {count}")
