from argparse import ArgumentParser
from typing import Any

from django.core.management.base import CommandError

from core import jobs
from core.access import operator
from core.commands import BaseCommand
from core.terminal import plain
from rag import encoders, ingest, upkeep
from rag.management import terminal
from rag.models import Chunk, Document


class Command(BaseCommand):
    help = "Embed every passage again and rebuild the search index, from the database. Search goes on meanwhile."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--queue", action="store_true", help="leave the work to a worker")
        parser.add_argument("--read-again", action="store_true", help="first reread files that an earlier release read")

    def handle(self, queue: bool, read_again: bool, **options: Any) -> None:
        if read_again:
            self.read_again(queue)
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

    def read_again(self, queue: bool) -> None:
        for document in ingest.read_by_earlier_releases(Document.objects.all()):
            job = ingest.read_again(document, operator())
            if job and not queue and jobs.run(job.pk):
                document.refresh_from_db()
                self.stdout.write(plain(f"{document.filename}: {document.failure or f'revision {document.revision}'}"))
