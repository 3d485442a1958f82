from argparse import ArgumentParser
from typing import Any

from core.access import operator
from core.commands import BaseCommand
from core.refusals import Refusal
from domains.importing.undo import undo
from domains.models import Import


class Command(BaseCommand):
    help = "Undo an import: delete the rows that it created, and restore those that it changed or removed."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("number", metavar="NUMBER", type=int, help="as import_data printed it")

    def handle(self, *, number: int, **options: Any) -> None:
        if (source := Import.objects.filter(pk=number).first()) is None:
            raise Refusal(f"There is no import {number}.")
        undo(source, operator())
        self.stdout.write(f"Import {source} is undone.")
