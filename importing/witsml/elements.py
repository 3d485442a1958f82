"""The values of WITSML elements, in any namespace."""

from datetime import datetime, tzinfo
from typing import Any

from importing.dates import meanings_of


def child(element: Any, path: str) -> Any:
    return element.find("/".join("{*}" + step for step in path.split("/")))


def text_of(element: Any, *paths: str) -> str:
    """The first of these that the element has."""
    children = (child(element, path) for path in paths)
    return next((text for own in children if own is not None and (text := (own.text or "").strip())), "")


def time_of(text: str, zone: tzinfo) -> datetime | None:
    meanings = meanings_of(text)
    if len(meanings) != 1:
        return None
    time = meanings.pop().value
    return time.replace(tzinfo=time.tzinfo or zone)
