from argparse import ArgumentParser
from typing import Any

from core.access import operator
from core.commands import BaseCommand
from core.refusals import Refusal
from core.terminal import plain
from domains.models import Import
from importing.undo import undo


class Command(BaseCommand):
    help = "Undo an import: take back its rows and values, except those that another change also holds."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("number", metavar="NUMBER", type=int, help="as import_data printed it")

    def handle(self, *, number: int, **options: Any) -> None:
        if (source := Import.objects.filter(pk=number).first()) is None:
            raise Refusal(f"There is no import {number}.")
        said = undo(source, operator())
        self.stdout.write(plain("\n".join([f"Import {source} is undone.", *said])))
