"""Sentences in both languages, kept in data files."""

import tomllib
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from babel.lists import format_list
from django.utils.translation import gettext as _

from core import formats
from core.formats import Lang


class Phrases:
    """Each entry has `en` and `id`, and may have `one`: the English for when its count `n` is 1."""

    def __init__(self, path: Path) -> None:
        self.entries = tomllib.loads(path.read_text(encoding="utf-8"))

    def __call__(self, lang: Lang, key: str, **values: Any) -> str:
        entry = self.entries[key]
        template: str = entry["one"] if lang == "en" and values.get("n") == 1 and "one" in entry else entry[lang]
        if "n" in values:
            values["n"] = formats.number(values["n"], lang)
        return template.format(**values)


def listed(items: Iterable[str], lang: Lang, joiner: Any = "standard") -> str:
    """A, B and C; or with the joiner "or", A, B or C."""
    return format_list(list(items), joiner, locale="en_GB" if lang == "en" else lang)


def first_of(items: Iterable[Any], limit: int = 12) -> str:
    """For a message in the active language: A, B and 7 more."""
    names = [str(item) for item in items]
    more = " " + _("and %(count)d more") % {"count": len(names) - limit} if len(names) > limit else ""
    return ", ".join(names[:limit]) + more


def sentence(text: str) -> str:
    text = " ".join(text.split()).replace(" ,", ",").replace(" :", ":").replace(" .", ".")
    return text[:1].upper() + text[1:] + ("" if text.endswith((".", "?", "!")) else ".")
