import sys
from argparse import ArgumentParser, ArgumentTypeError
from datetime import date
from pathlib import Path
from typing import Any

from django.core.management import CommandError
from django.utils import translation

from chat.report import files
from chat.report.contents import build_report
from chat.report.spans import KINDS
from core.acting import USER_HELP, acting_user
from core.caller import Caller
from core.commands import BaseCommand


def _day(text: str) -> date:
    try:
        return date.fromisoformat(text)
    except ValueError:
        raise ArgumentTypeError(f"{text!r} is not a date such as 2025-09-05") from None


class Command(BaseCommand):
    help = "Write the daily, the weekly or the monthly report."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("kind", choices=KINDS)
        parser.add_argument(
            "--date", type=_day, help="a day that it tells of; by default the last day, week or month that has ended"
        )
        parser.add_argument("--format", choices=["html", "xlsx"], help="by default that of --output, else html")
        parser.add_argument("--output", type=Path, help="a file; standard output by default")
        parser.add_argument("--user", metavar="NAME", help=USER_HELP)
        parser.add_argument("--lang", choices=["en", "id"], default="en")

    def handle(self, *args: Any, output: Path | None, lang: Any, **options: Any) -> None:
        is_workbook = (options["format"] or (output and output.suffix.lower()[1:])) == "xlsx"
        if is_workbook and not output and sys.stdout.isatty():
            raise CommandError("A workbook cannot be shown in a terminal: name a file with --output.")
        with translation.override(lang):
            report = build_report(Caller(acting_user(options["user"]), lang=lang), options["date"], options["kind"])
            content = files.as_workbook(report) if is_workbook else files.as_html(report).encode()
        if output:
            output.write_bytes(content)
        else:
            sys.stdout.buffer.write(content)
