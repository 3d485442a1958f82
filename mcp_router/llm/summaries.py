"""Tool results, cut down to what a model is sent."""

import json
from typing import Any

MAX_ITEMS = 30
MAX_TEXT = 1500
MAX_CHARACTERS = 12_000
# For people and pages, not for the model.
_LEFT_OUT = ("chart", "admin_url", "score", "planner", "usage", "trace_id", "duration_ms")
_PART_OF_A_NUMBER = "0123456789.,"


def summary_of(data: Any) -> Any:
    """Shorten lists and texts until the whole is small. Each cut is stated, so that no part passes for the whole."""
    items, text = MAX_ITEMS, MAX_CHARACTERS if isinstance(data, str) else MAX_TEXT
    while len(as_json(cut := _cut(data, items, text))) > MAX_CHARACTERS and items > 1:
        items, text = items // 2, text * 2 // 3
    return cut


def as_json(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))


def _cut(value: Any, items: int, text: int) -> Any:
    if isinstance(value, str):
        return value if len(value) <= text else value[:text].rstrip(_PART_OF_A_NUMBER) + " … (cut)"
    if isinstance(value, list):
        return _cut({"items": value}, items, text) if len(value) > items else [_cut(v, items, text) for v in value]
    if not isinstance(value, dict):
        return value
    cut: dict[str, Any] = {}
    for name, part in value.items():
        if name in _LEFT_OUT or part in (None, "", {}) or (name == "url" and "title" in value):
            continue
        if name == "columns":
            cut[name] = part
        elif isinstance(part, list) and len(part) > items:
            cut[name] = _cut(part[:items], items, text)
            cut[f"{name}_cut"] = f"Only the first {items} of {len(part)} are shown."
        else:
            cut[name] = _cut(part, items, text)
    return cut
