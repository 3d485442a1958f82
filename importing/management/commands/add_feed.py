from argparse import ArgumentParser
from datetime import date
from pathlib import Path
from typing import Any

from django.core.exceptions import ValidationError
from django.core.management import CommandError

from core.acting import group_named
from core.commands import BaseCommand
from importing.feeds import setup
from importing.feeds.addresses import LOCAL, Address
from importing.feeds.models import Feed
from importing.management.commands.import_data import profile_named

# By the option that gives the address, which is the feed's type: the options that go with it.
OWN_OPTIONS = {"folder": ("pattern", "host_key", "group"), "sql": ("query", "since"), "opcua": ("node", "first_day")}
SETTINGS = ("pattern", "host_key", "query", "since", "first_day", "source")
NUMBERS = {"every": "every_minutes", "late_after": "late_after_hours", "most_changes": "most_changes"}


class Command(BaseCommand):
    help = "Add a feed: an import from a folder, a database or a historian that runs on a schedule."

    def add_arguments(self, parser: ArgumentParser) -> None:
        add = parser.add_argument
        add("name", metavar="NAME")
        add("kind", metavar="KIND", help="a kind of record, an own table, or documents")
        address = parser.add_mutually_exclusive_group(required=True).add_argument
        address("--folder", metavar="PATH_OR_URL", help="a path, or an sftp://, smb:// or s3:// address")
        address("--sql", metavar="URL", help="a database, as SQLAlchemy writes it")
        address("--opcua", metavar="URL", help="a historian: opc.tcp://host:port")
        add("--pattern", metavar="GLOB", help="only these files, as *.csv or **/daily*.xlsx")
        add("--host-key", metavar="SHA256:…", help="the SFTP server's; by default the first one seen is pinned")
        add("--group", metavar="NAME", action="append", help="limit the documents to this group; repeatable")
        add("--query", metavar="SQL", help="one SELECT")
        add("--since", metavar="COLUMN", help="read on from where this column had got to")
        add("--node", metavar="TAG=NODE_ID", action="extend", nargs="+", help="a tag and its node; repeatable")
        add("--first-day", metavar="DATE", type=date.fromisoformat, help="read no history before this day")
        add("--every", metavar="MINUTES", type=int, help="15 by default")
        add("--late-after", metavar="HOURS", type=int, help="its data is late when nothing new has come for so long")
        add("--most-changes", metavar="ROWS", type=int, help="an import that would change more waits for a person")
        add("--profile", metavar="NAME", help="saved options of the importer")
        add("--source", metavar="NAME", help="whose figures these are, if not the default source's")

    def handle(self, *, name: str, kind: str, **given: Any) -> None:
        feed_type = _type_of(given)
        values = {option: given[option] for option in SETTINGS} | {f: given[o] for o, f in NUMBERS.items()}
        feed = Feed(name=name.strip(), kind=kind, type=feed_type, is_confined=False)
        for field, value in values.items():
            if value is not None:
                setattr(feed, field, value)
        if Feed.objects.filter(name__iexact=feed.name).exists():
            raise CommandError(f"There is already a feed named {feed}. Change or delete it in the admin.")
        feed.nodes = setup.parse_nodes(given["node"] or ())
        feed.audience = [group_named(group).pk for group in given["group"] or ()]
        feed.profile = profile_named(kind, given["profile"]) if given["profile"] else None
        address = Address.parse(str(given[feed_type]))
        setup.set_address(feed, address)
        setup.check(feed)
        _check_fields(feed)
        setup.save(feed)
        if address.scheme == LOCAL and not Path(feed.address).is_dir():
            self.stderr.write(f"There is no folder {feed.address} yet.")
        self.stdout.write(f"Added {feed}: {kind} from {feed.address}, every {feed.every_minutes} minutes.")


def _type_of(given: dict[str, Any]) -> str:
    chosen = next(option for option in OWN_OPTIONS if given[option] is not None)
    for other, options in OWN_OPTIONS.items():
        if other != chosen and (misplaced := [option for option in options if given[option]]):
            raise CommandError(f"--{misplaced[0].replace('_', '-')} goes with --{other}.")
    return chosen


def _check_fields(feed: Feed) -> None:
    try:
        feed.clean_fields(exclude=[field.name for field in Feed._meta.fields if not field.editable])
    except ValidationError as error:
        field, messages = next(iter(error.message_dict.items()))
        raise CommandError(f"{field}: {messages[0]}") from None
