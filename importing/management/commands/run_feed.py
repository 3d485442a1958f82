from argparse import ArgumentParser
from typing import Any

from django.core.management import CommandError

from core.commands import BaseCommand
from core.phrases import first_of
from core.terminal import plain
from importing.feeds import memory
from importing.feeds.models import Delivery, Feed, FeedRun
from importing.feeds.running import run_feed
from importing.management.commands.import_data import COUNTS


class Command(BaseCommand):
    help = "Run a feed now, to the end. Fails if anything was refused, or waits for a person."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("name", metavar="NAME")

    def handle(self, *, name: str, **options: Any) -> None:
        if not (feed := Feed.objects.filter(name__iexact=name).first()):
            raise CommandError(f"There is no feed named {name}. Feeds: {first_of(Feed.objects.all(), 30) or 'none'}.")
        run = run_feed(feed, is_by_hand=True)
        deliveries = Delivery.objects.filter(run=run.pk) | memory.open_deliveries(feed)
        for delivery in deliveries.select_related("stored_as").order_by("pk"):
            self.stdout.write(plain(f"{delivery.state:8} {delivery.name}: {_outcome(delivery)}"))
        if run.state == FeedRun.State.WAITING:
            raise CommandError(f"{feed} waits for a person: accept or skip it under Feeds in the admin.")
        if run.state != FeedRun.State.DONE:
            raise CommandError(plain(run.message) or f"{feed} was changed while it ran. Run it again.")
        self.stdout.write(plain(run.message) or ("Done." if deliveries.exists() else "Nothing new."))


def _outcome(delivery: Delivery) -> str:
    if not (source := delivery.stored_as):
        return delivery.message
    return f"{', '.join(f'{source.report[name]} {name}' for name in COUNTS)}. Stored as import {source.pk}."
