"""The fixed meanings behind the company's own statuses and severities."""

import tomllib
from typing import Any

from django.db import connections

from domains.catalog import WORDS_DIR, split_words
from domains.keys import name_key
from domains.models import Meaning


def ship_usual_meanings(using: str, **_: Any) -> None:
    """Fill each scale that is still empty. One that staff have edited stays as they left it."""
    if Meaning._meta.db_table not in connections[using].introspection.table_names():
        return
    table = Meaning.objects.using(using)
    for scale, meanings in tomllib.loads((WORDS_DIR / "meanings.toml").read_text(encoding="utf-8")).items():
        if not table.filter(scale=scale).exists():
            usual = {name_key(w): (w, meaning) for meaning, words in meanings.items() for w in split_words(words)}
            table.bulk_create(Meaning(scale=scale, key=key, word=w, meaning=m) for key, (w, m) in usual.items())


def meanings_on(scale: str) -> dict[str, str]:
    """Map the key of each known word to its meaning."""
    return dict(Meaning.objects.filter(scale=scale).values_list("key", "meaning"))
