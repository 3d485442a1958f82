"""Wells, vendors, locations and tags that an import names: found through their aliases, or created."""

import re
from collections.abc import Sequence
from typing import Any

from django.utils.translation import gettext as _

from domains.keys import NAME_LENGTH, name_key
from domains.models import Import
from domains.names import find_ids
from domains.units import find_unit, spelling
from importing.batch import Batch
from importing.kinds import ImportField
from importing.report import Findings, ImportRefused

LONGEST_SYMBOL = 2  # case may tell these apart: mW and MW
MAX_SOUGHT = 10  # words of a category that are looked for one by one
ALIAS_SEPARATORS = r"[;,|\n]"


class Names:
    """The ids of one model's names. An unknown name has a negative id until the commit."""

    def __init__(self, model: Any) -> None:
        self.model = model
        self.new: dict[int, Any] = {}
        self.seen: dict[str, int | None] = {"": None}
        self._new_by_key: dict[str, int] = {}
        self._checked_units: set[tuple[int, str]] = set()

    def ids(self, names: Sequence[str]) -> list[int | None]:
        unseen = [name for name in dict.fromkeys(names) if name not in self.seen]
        self.seen.update(find_ids(self.model, unseen))
        for name in unseen:
            if name not in self.seen:
                early = self.seen[name] = self._new_by_key.setdefault(name_key(name), -len(self._new_by_key) - 1)
                self.new.setdefault(early, self.model(name=name, key=name_key(name)))
        return list(map(self.seen.__getitem__, names))

    def expect_unit(self, pk: int, unit: str, findings: Findings) -> None:
        """Give a new tag its unit. Readings stay in their tag's unit, so those of a known tag must be in it."""
        if (pk, unit) in self._checked_units:
            return
        self._checked_units.add((pk, unit))
        tag = self.new.get(pk) or self.model.objects.get(pk=pk)
        if pk < 0 and not tag.unit:
            tag.unit = unit[:NAME_LENGTH]
        names = {"tag": tag.name, "unit": unit, "own": tag.unit or "–"}
        given, own = find_unit(unit), find_unit(tag.unit)
        if given and own and given != own:
            raise ImportRefused(_("%(tag)s is kept in %(own)s, but this file gives it in %(unit)s.") % names)
        if not (given and own) and spelling(unit) != spelling(tag.unit):
            findings.note(_("The file gives %(tag)s in %(unit)s; the tag's own unit stays %(own)s.") % names)

    def create(self, source: Import) -> dict[int, int]:
        """Store the new names, and map their early ids to the real ones."""
        names = [row.name for row in self.new.values()]
        known = find_ids(self.model, names)  # another import may have come first
        for row in self.new.values():
            row.last_import = source
        self.model.objects.bulk_create([row for row in self.new.values() if row.name not in known], batch_size=500)
        ids = find_ids(self.model, names)
        return {early: ids[row.name] for early, row in self.new.items()}


class Spellings:
    """One category's words. In a key, another spelling must find the stored row; elsewhere it is kept, and noted.

    The site's own columns are typed by hand, so there another case takes the first spelling, or a total would be split.
    """

    def __init__(self, model: Any, field: ImportField, is_key: bool) -> None:
        self.field, self.is_key = field, is_key
        self._stored = model.objects.order_by().values_list(field.column, flat=True)
        self._known: dict[str, str] = {}
        self._all: set[str] | None = None  # the stored words, once they have had to be read
        self._first: dict[str, str] = {}  # by key

    def _is_stored(self, word: str) -> bool:
        """A usual word is soon found, where listing them all would read the whole table."""
        if self._all is None:
            if len(self._known) < MAX_SOUGHT and word in self._stored.filter(**{self.field.column: word})[:1]:
                return True
            self._all = set(self._stored.distinct())
            self._first = {name_key(each): each for each in sorted(filter(None, self._all))}
        return word in self._all

    def words(self, batch: Batch) -> list[Any]:
        words = batch.values[self.field.name]
        for word in (word for word in dict.fromkeys(words) if word and word not in self._known):
            if self._is_stored(word):
                self._known[word] = word
            else:
                first = self._first.setdefault(name_key(word), word)
                is_recased = self.field.own and first.casefold() == word.casefold() and len(word) > LONGEST_SYMBOL
                self._known[word] = first if self.is_key or is_recased else word
                if first != word:
                    batch.warn(
                        words.index(word), _("Another spelling of a known %(field)s") % {"field": self.field.name}
                    )
        return [self._known.get(word, word) for word in words]


class Register:
    """For a file that lists the wells or tags themselves: the key of each row, and the aliases that it adds."""

    def __init__(self, model: Any) -> None:
        self.model = model
        self.added: dict[str, tuple[str, str]] = {}  # an alias's key: its name, and its owner's key
        self._owners: dict[str, str] = dict(model.alias_model().objects.values_list("key", "target__key"))
        self._owners |= {key: key for key in model.objects.values_list("key", flat=True)}

    def keys(self, batch: Batch, name: str) -> list[str]:
        keys = []
        for position, text, aliases in batch.rows(name, "aliases"):
            key = self._owners.get(name_key(text), name_key(text))
            names = {
                name_key(alias): alias.strip() for alias in re.split(ALIAS_SEPARATORS, aliases or "") if alias.strip()
            }
            taken = [alias for k, alias in names.items() if self._owners.get(k, key) != key or len(alias) > NAME_LENGTH]
            if taken:
                message = _(
                    "The alias “%(alias)s” is too long, or already names another. Merge duplicates in the admin."
                )
                batch.reject(position, message % {"alias": taken[0][:60]})
            else:
                self._owners[key] = key
                self.added |= {k: (alias, key) for k, alias in names.items() if k not in self._owners}
                self._owners |= dict.fromkeys(names, key)
            keys.append(key)
        return keys

    def create_aliases(self, source: Import) -> None:
        if self.added:
            alias, ids = self.model.alias_model(), dict(self.model.objects.values_list("key", "pk"))
            rows = [
                alias(name=name, key=key, target_id=ids[owner], last_import=source)
                for key, (name, owner) in self.added.items()
            ]
            alias.objects.bulk_create(rows, batch_size=500)
