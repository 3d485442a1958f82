"""Kinds of feed whose files are not rows. Documents lie in a higher app, which registers them here."""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from typing import TYPE_CHECKING

from importing.feeds.models import Feed
from importing.feeds.parcels import Parcel
from importing.files import SUFFIXES

if TYPE_CHECKING:
    from django_stubs_ext import StrOrPromise


@dataclass(frozen=True)
class Receiver:
    label: "StrOrPromise"
    suffixes: Collection[str]
    check: Callable[[str, int], None]  # refuses a file by its name and size
    # Tells whether the file was news, and what became of it. It may get a file twice.
    receive: Callable[[Feed, Parcel], tuple[bool, str]]


RECEIVERS: dict[str, Receiver] = {}  # by kind


def suffixes(feed: Feed) -> Collection[str]:
    return RECEIVERS[feed.kind].suffixes if feed.kind in RECEIVERS else SUFFIXES
