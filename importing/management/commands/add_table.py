from argparse import ArgumentParser
from typing import Any

from importing.management.commands import import_data
from importing.options import NewTable, Options


class Command(import_data.Command):
    help = "Make a table of the site's own from a file, guessing what its columns are, and import the file."

    def add_arguments(self, parser: ArgumentParser) -> None:
        add = parser.add_argument
        add("kind", metavar="NAME", help="for commands and tools, such as work_permits")
        add("--label", metavar="TEXT", default="", help="what people call it")
        add("--words", metavar="'A, B'", default="", help="other words for it, in either language")
        add("--key", metavar="COLUMN", action="append", help="tells rows apart; repeatable. '' has IDs made")
        add("--time", metavar="COLUMN", help="dates the rows; '' for none")
        add("--group", metavar="NAME", action="append", default=[], help="a group that sees it; repeatable")
        add("--editors", metavar="NAME", action="append", default=[], help="a group that also edits it; repeatable")
        self.add_reading_arguments(parser)

    def _options(self, kind: str, given: dict[str, Any]) -> Options:
        table = NewTable(
            label_en=given["label"][:100],
            words=given["words"],
            key=given["key"] and list(filter(None, given["key"])),
            time=given["time"],
            readers=given["group"],
            editors=given["editors"],
        )
        return super()._options(kind, given | {"table": table})
