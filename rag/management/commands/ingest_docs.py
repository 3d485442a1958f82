from argparse import ArgumentParser
from collections import Counter
from pathlib import Path
from typing import Any

from django.contrib.auth.models import Group
from django.core.management.base import CommandError
from tqdm import tqdm

from core.acting import group_named
from core.commands import BaseCommand, explain
from core.folders import files_in
from core.refusals import Refusal
from core.terminal import plain
from rag import deletion, embedding, encoders, extraction, ingest
from rag.management import terminal
from rag.models import Document


class Command(BaseCommand):
    help = "Add documents from files or folders. Unchanged files are skipped, and changed ones become revisions."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("paths", nargs="+", type=Path, metavar="PATH")
        parser.add_argument("--group", action="append", default=[], metavar="NAME", help="limit them to this group")
        parser.add_argument("--prune", action="store_true", help="delete documents whose files left these folders")
        parser.add_argument("--queue", action="store_true", help="leave the reading to a worker")

    def handle(self, paths: list[Path], group: list[str], prune: bool, queue: bool, **options: Any) -> None:
        groups = [group_named(name) for name in group]
        if absent := [str(path) for path in paths if not Path(path).exists()]:
            raise CommandError(f"No such file or folder: {', '.join(absent)}")
        roots = [Path(path).resolve() for path in paths]
        if not queue:
            terminal.fetch_models()
        tally: Counter[str] = Counter()
        unopened: list[OSError] = []
        files = [path for root in roots for path in (files_in(root, unopened.append) if root.is_dir() else [root])]
        for error in unopened:
            tally["failed"] += 1
            self.stdout.write(plain(f"{'failed':9} {explain(error)}"))
        for path in tqdm(list(dict.fromkeys(files)), unit="file", disable=None, leave=False):
            outcome, detail, *remarks = self.take(path, groups, queue, named=path in roots)
            tally[outcome] += 1
            if outcome != "unchanged" or remarks:
                with tqdm.external_write_mode():
                    self.stdout.write(plain(f"{outcome:9} {path.name}: {'; '.join([detail, *remarks])}"))
        if prune and unopened:
            self.stdout.write("Nothing is removed while a folder cannot be read.")
        elif prune:
            tally.update(removed=self.prune(roots))
        self.stdout.write(", ".join(f"{count} {outcome}" for outcome, count in tally.items()) or "No files found.")
        if not queue:
            self.embed_the_rest()
        if tally["failed"]:
            raise CommandError(f"{tally['failed']} of the files and folders could not be read. The others are stored.")

    def take(self, path: Path, groups: list[Group], queue: bool, named: bool) -> tuple[str, ...]:
        """Return the outcome, its detail, and any remarks."""
        if extraction.suffix(path.name) not in extraction.READERS and not named:
            return "skipped", "this type of file is not supported"
        try:
            with path.open("rb") as file:
                received = ingest.receive(path.name, file, groups=groups or None, queue=queue, path=str(path))
        except (Refusal, OSError) as error:
            return "failed", explain(error)
        document, outcome, notes = received
        if received.changed and queue:
            return "queued", document.doc_id, *notes
        if document.unread_pages:
            notes.append(f"no text on page {', '.join(map(str, document.unread_pages))}: OCR needs the `ocr` extra")
        if received.changed and document.may_revise:
            notes.append(f"it looks like a new revision of {document.may_revise.doc_id}: join them in the admin")
        if received.changed and document.kind == Document.Kind.RECORDS:
            notes.append("it is a sheet of records: `add_table` makes a table of it, which can be counted and added up")
        return outcome, f"{document.doc_id}, {document.page_count} page{'s' * (document.page_count != 1)}", *notes

    def prune(self, roots: list[Path]) -> int:
        stored = [(pk, Path(path)) for pk, path in Document.objects.exclude(path="").values_list("pk", "path")]
        gone = [(pk, path) for pk, path in stored if any(map(path.is_relative_to, roots)) and not path.exists()]
        for pk, path in gone:
            deletion.delete(pk, user=None)
            self.stdout.write(plain(f"removed   {path.name}"))
        return len(gone)

    def embed_the_rest(self) -> None:
        """Documents that were added while there was no encoder."""
        try:
            with terminal.progress_bar("Embedding") as progress:
                embedding.embed(embedding.without_vectors(), progress)
        except encoders.Unavailable as error:
            raise CommandError(f"The documents are stored, and found by keyword only. {error}") from error
