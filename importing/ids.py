"""Orders, work orders and incidents that an import names by another spelling of their ids."""

from collections import defaultdict
from typing import Any

from django.utils.translation import gettext as _

from domains.keys import id_key
from importing.batch import Batch


class Ids:
    """The stored ids of one model, and those of this import."""

    def __init__(self, model: Any, column: str) -> None:
        # A site may hold two spellings from before they were the same id.
        self._spellings: dict[str, list[str]] = defaultdict(list)
        for stored in model.objects.order_by().values_list(column, flat=True).iterator():
            self._spellings[id_key(stored)].append(stored)

    def others(self, text: str) -> list[str]:
        """The other spellings of this id, unless it is itself known."""
        known = self._spellings.get(id_key(text), [])
        return [] if text in known else known

    def respell(self, batch: Batch, name: str) -> None:
        ids = []
        for position, text in batch.rows(name):
            others = self.others(text)
            if len(others) > 1:
                message = _("“%(id)s” may be %(one)s or %(other)s, which are both stored. Spell it as one of them.")
                batch.reject(position, message % {"id": text, "one": others[0], "other": others[1]})
            elif others:
                batch.warn(position, _("Another spelling of a known %(field)s") % {"field": name})
            else:
                self._spellings.setdefault(id_key(text), [text])
            ids.append(others[0] if others else text)
        batch.values[name] = ids
        batch.drop_bad()
