"""Finding wells, vendors, locations, assets, rigs and tags by any of their names."""

import re
from collections.abc import Iterable
from itertools import islice

from domains.keys import name_key
from domains.models import Named

_KEYS_A_QUERY = 900
_PREFIX = re.compile(r"^(?:(?:well|sumur)[\W_]+|(?:NO\s+)?\d+/\d+-(?=\w.*[^\W\d]|[^\W\d]))", re.IGNORECASE)


def find_ids(model: type[Named], names: Iterable[str]) -> dict[str, int]:
    """Map each name that is known, itself or as an alias, to its row's id."""
    keys = {name: name_key(name) for name in names}
    ids: dict[str, int] = {}
    remaining = iter(set(keys.values()))
    while batch := list(islice(remaining, _KEYS_A_QUERY)):
        ids.update(model._default_manager.filter(key__in=batch).order_by().values_list("key", "pk"))
        if others := [key for key in batch if key not in ids]:
            ids.update(model.alias_model().objects.filter(key__in=others).order_by().values_list("key", "target_id"))
    return {name: ids[key] for name, key in keys.items() if key in ids}


def short_name(well: str) -> str:
    """A12 for WELL_A12, and F-11 B for 15/9-F-11 B."""
    return _PREFIX.sub("", well) or well


def naming(well: str, texts: Iterable[str]) -> list[str]:
    """The texts that have this well's name in them."""
    runs = r"[\W_]*".join(map(re.escape, re.findall(r"\d+|[^\W\d_]+", short_name(well))))
    mention = re.compile(rf"(?<![^\W_]){runs}(?![^\W_])", re.IGNORECASE)
    return sorted({text for text in texts if mention.search(text)})
