"""Kinds of feed whose files are not rows. Documents lie in a higher app, which registers them here."""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from importing.feeds.models import Feed
from importing.files import SUFFIXES

if TYPE_CHECKING:
    from django_stubs_ext import StrOrPromise


@dataclass(frozen=True)
class Receiver:
    label: "StrOrPromise"
    suffixes: Collection[str]
    check: Callable[[str, int], None]  # refuses a file by its name and size
    # Gets the feed, where the file came from, and a copy. Tells whether it was news, and what became of it.
    # It may get a file twice.
    receive: Callable[[Feed, str, Path], tuple[bool, str]]


RECEIVERS: dict[str, Receiver] = {}  # by kind


def suffixes(feed: Feed) -> Collection[str]:
    return RECEIVERS[feed.kind].suffixes if feed.kind in RECEIVERS else SUFFIXES
