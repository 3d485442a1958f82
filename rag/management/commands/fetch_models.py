from typing import Any

from django.core.management.base import CommandError

from core.commands import BaseCommand
from rag import encoders
from rag.encoders import files


class Command(BaseCommand):
    help = "Download and prepare the search models in SUMUR_MODELS_DIR, which can be copied to a site with no internet."
    needs_database = False

    def handle(self, **options: Any) -> None:
        try:
            encoders.fetch()
        except encoders.Unavailable as error:
            raise CommandError(str(error)) from error
        for model in encoders.wanted():
            self.stdout.write(str(files.folder(model)))
