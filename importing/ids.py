"""Orders, work orders and incidents that an import names by another spelling of their ids."""

from collections.abc import Iterable
from typing import Any

from django.db.models import Q
from django.utils.translation import gettext as _

from domains.journal.ledger import pages
from domains.keys import id_key
from domains.sql import IsBeyondAscii
from importing.batch import Batch

MAX_SEARCHED = 50  # new ids. For more, it is quicker to read every stored one.


class Ids:
    """The ids of this import, and the stored ids of one model that may be the same."""

    def __init__(self, model: Any, column: str) -> None:
        self._column, self._stored = column, model.objects.order_by().values_list(column, flat=True)
        # A site may hold two spellings from before they were the same id.
        self._spellings: dict[str, list[str]] = {}
        self._searched: set[str] = set()  # the keys whose every spelling is known

    def others(self, text: str) -> list[str]:
        """The other spellings of this id, unless it is itself known."""
        self._look_up([text])
        return self._others(text)

    def stored_as(self, texts: set[str]) -> dict[str, list[str]]:
        """For each of these, the stored ids that it may be."""
        self._look_up(texts)
        known = {text: self._spellings.get(id_key(text), []) for text in texts}
        return {text: [text] if text in spellings else spellings for text, spellings in known.items()}

    def _others(self, text: str) -> list[str]:
        known = self._spellings.get(id_key(text), [])
        return [] if text in known else sorted(known)

    def _look_up(self, texts: Iterable[str]) -> None:
        """An id that is stored as it is spelt is found by the index. Only the rest need a search."""
        if len(self._searched) > MAX_SEARCHED:
            return
        unknown = set(texts)
        for page in pages(unknown):
            unknown -= self._learn(self._stored.filter(Q((f"{self._column}__in", page))))
        if keys := set(map(id_key, unknown)) - self._searched:
            self._searched |= keys
            self._learn(self._stored.filter(self._alike(keys) if len(self._searched) <= MAX_SEARCHED else Q()))

    def _alike(self, keys: set[str]) -> Q:
        """A spelling in ASCII holds every part of its key. The last part rules out the most."""
        holding = (Q(*((f"{self._column}__icontains", part) for part in reversed(key.split()))) for key in keys)
        return Q(IsBeyondAscii(self._column), *holding, _connector=Q.OR)

    def _learn(self, stored: Any) -> set[str]:
        found = set(stored.iterator())
        for text in found:
            if text not in (known := self._spellings.setdefault(id_key(text), [])):
                known.append(text)
        return found

    def respell(self, batch: Batch, name: str) -> None:
        self._look_up(batch.values[name])
        ids = []
        for position, text in batch.rows(name):
            others = self._others(text)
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
