from argparse import ArgumentParser
from typing import Any

from django.core.management.base import CommandError

from core import jobs
from core.commands import BaseCommand
from rag import encoders, upkeep
from rag.management import terminal
from rag.models import Chunk


class Command(BaseCommand):
    help = "Embed every passage again and rebuild the search index, from the database. Search goes on meanwhile."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--queue", action="store_true", help="leave the work to a worker")

    def handle(self, queue: bool, **options: Any) -> None:
        if queue:
            self.stdout.write(f"Queued as job {jobs.enqueue(upkeep.REINDEX_JOB).pk}.")
            return
        terminal.fetch_models()
        try:
            with terminal.progress_bar("Embedding") as progress:
                embedded = upkeep.reindex(progress)
        except encoders.Unavailable as error:
            raise CommandError(str(error)) from error
        self.stdout.write(f"{Chunk.objects.count()} passages indexed, {embedded} embedded.")
