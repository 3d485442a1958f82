"""Finding wells, vendors, locations and tags by any of their names."""

from collections.abc import Iterable
from itertools import islice

from domains.keys import name_key
from domains.models import Named

_KEYS_A_QUERY = 900


def find_ids(model: type[Named], names: Iterable[str]) -> dict[str, int]:
    """Map each name that is known, itself or as an alias, to its row's id."""
    keys = {name: name_key(name) for name in names}
    ids: dict[str, int] = {}
    remaining = iter(set(keys.values()))
    while batch := list(islice(remaining, _KEYS_A_QUERY)):
        ids.update(model.alias_model().objects.filter(key__in=batch).values_list("key", "target_id"))
        ids.update(model._default_manager.filter(key__in=batch).values_list("key", "pk"))
    return {name: ids[key] for name, key in keys.items() if key in ids}
