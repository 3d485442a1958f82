from datetime import date
from io import BytesIO
from typing import Any

from django.core.management.base import CommandError, CommandParser
from django.utils import timezone

from core.commands import BaseCommand
from core.models import SiteSettings
from demo.documents import documents
from demo.loading import load_records, loaded_until
from rag import ingest
from rag.management import terminal
from rag.models import Document


class Command(BaseCommand):
    help = "Load the demo company into an empty site, or bring an earlier demo up to date."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--until", type=date.fromisoformat, metavar="DATE", help="its last day; today by default")
        parser.add_argument(
            "--queue", action="store_true", help="leave fetching the encoders and embedding to the worker"
        )

    def handle(self, *args: Any, until: date | None, queue: bool, **options: Any) -> None:
        until = until or timezone.localdate()
        if not SiteSettings.current().is_demo and Document.objects.exists():
            raise CommandError("This site holds real documents. Add --demo to load the demo into a folder of its own.")
        if loaded_until() != until:
            counts = load_records(until)
            self.stdout.write(", ".join(f"{count:,} {kind.replace('_', ' ')}" for kind, count in counts.items()))
        if not queue:
            terminal.fetch_models()
        stored = set(Document.objects.values_list("filename", flat=True))
        for document in documents(skip=stored):
            ingest.add_document(document.name, BytesIO(document.content), title=document.title, queue=queue)
        self.stdout.write(f"The demo company runs to {until}, with {Document.objects.count()} documents.")
