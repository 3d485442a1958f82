"""The fixed meanings behind the company's own statuses and severities."""

import re
import tomllib
from collections.abc import Iterable
from typing import Any

from django.db import connections

from core.steady import once
from domains.catalog import WORDS_DIR, split_words
from domains.keys import name_key
from domains.models import Meaning

_BETWEEN_CODES = re.compile(r"[\s,;/|+]+")
_SAP_CODE = re.compile(r"[A-Z][A-Z0-9]{1,3}")
_NOT_YET = {"NO", "NOT", "NON", "PRE", "TO", "FOR", "WAIT", "BLM", "TDK", "TAK", "AKAN"}  # as short as a code


def ship_usual_meanings(using: str, **_: Any) -> None:
    """Fill a new site's table. An older site gets a release's new words once, from a migration."""
    table = Meaning.objects.using(using)
    if Meaning._meta.db_table not in connections[using].introspection.table_names() or table.exists():
        return
    scales = tomllib.loads((WORDS_DIR / "meanings.toml").read_text(encoding="utf-8"))
    usual = {
        (scale, name_key(word)): Meaning(scale=scale, key=name_key(word), word=word, meaning=meaning)
        for scale, meanings in scales.items()
        for meaning, words in meanings.items()
        for word in split_words(words)
    }
    table.bulk_create(usual.values())


def _words_on(scale: str) -> Iterable[tuple[str, str, str]]:
    return Meaning.objects.filter(scale=scale).values_list("key", "word", "meaning")


class Meanings:
    """What the words on one scale mean, as staff have the table now."""

    def __init__(self, scale: str) -> None:
        rows = once((Meaning, scale), lambda: list(_words_on(scale)))
        self._stages = Meaning.OPTIONS[scale] if scale in Meaning.STATUSES else ()
        self._whole = {key: meaning for key, _, meaning in rows if meaning != Meaning.NO_STAGE}
        self._codes = {key: meaning for key, word, meaning in rows if word.isupper() or meaning == Meaning.NO_STAGE}

    def of(self, text: str) -> str | None:
        """The meaning of the whole text, or else the furthest stage among its codes."""
        if whole := self._whole.get(name_key(text)):
            return whole
        reached = {self._codes.get(name_key(code)) for code in self.codes_in(text)}
        return next((stage for stage in reversed(self._stages) if stage in reached), None)

    def is_code(self, text: str) -> bool:
        return name_key(text) in self._codes

    def codes_in(self, text: str) -> list[str]:
        """The parts of a compound status such as "TECO CNF NMAT". A phrase such as "NOT TECO" has none."""
        parts = _BETWEEN_CODES.split(text.strip())
        if not self._stages or len(parts) < 2:
            return []
        # No table lists all of SAP's codes. One like NMAT, which no phrase holds, vouches for the others.
        is_sap = any(self._codes.get(name_key(part)) == Meaning.NO_STAGE for part in parts)
        are_codes = all(self.is_code(part) or (is_sap and _SAP_CODE.fullmatch(part)) for part in parts)
        return parts if are_codes and _NOT_YET.isdisjoint(map(str.upper, parts)) else []
