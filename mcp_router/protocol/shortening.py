"""A tool's result, cut to what a model's context has room for, in the same shape."""

import json
from typing import Any

USUAL_CHARACTERS = 20_000
_FEWEST_ITEMS = 5
_KEPT_WHOLE = ("columns", "sources", "routes")
_CUT = "Lists are cut to their first {most} items ({lists}). Totals cover every row. Give a `limit` to get more."


def shortened(result: Any) -> tuple[Any, list[str]]:
    """With a sentence that says what was cut, if anything was."""
    cut, most, lists = result, 320, dict[str, int]()
    while len(json.dumps(cut, ensure_ascii=False)) > USUAL_CHARACTERS and most > _FEWEST_ITEMS:
        most, lists = most // 2, {}
        cut = _cut(result, "result", most, lists)
    told = ", ".join(f"{name} has {length}" for name, length in lists.items())
    return cut, [_CUT.format(most=most, lists=told)] if lists else []


def _cut(value: Any, name: str, most: int, lists: dict[str, int]) -> Any:
    if isinstance(value, dict):
        return {key: None if key == "chart" else _cut(part, key, most, lists) for key, part in value.items()}
    if not isinstance(value, list):
        return value
    if len(value) > most and name not in _KEPT_WHOLE:
        lists[name], value = len(value), value[:most]
    return [_cut(item, name, most, lists) for item in value]
