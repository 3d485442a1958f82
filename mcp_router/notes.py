"""Notes on a flat result."""

from typing import Any


class _NotedList(list[Any]):
    notes: list[str]


def with_notes(result: Any, notes: list[str]) -> Any:
    """A bare list has no place for them, so it carries them for a protocol to send beside it."""
    if not notes:
        return result
    if isinstance(result, dict):
        return result | {"notes": [*result.get("notes", ()), *notes]}
    noted = _NotedList(result)
    noted.notes = [*notes_beside(result), *notes]
    return noted


def notes_beside(result: Any) -> list[str]:
    return result.notes if isinstance(result, _NotedList) else []
