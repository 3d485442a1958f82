"""An API number or a UWI tells two wells of one name apart, and finds a well that a file names in another way."""

import re
from collections import defaultdict
from collections.abc import Iterable

from django.utils.translation import gettext as _

from core.access import Person, within_limits
from core.phrases import first_of
from domains.journal.recording import give
from domains.keys import NAME_LENGTH, UNIVERSAL_UWI, is_same_uwi, name_key, uwi_key
from domains.models import Import, Well
from domains.names import find_ids
from importing.batch import Batch
from importing.report import Findings, ImportRefused

_NAMESAKE = re.compile(r"(.+) \(([^()]+)\)")


def _is_padding_of(one: str, other: str) -> bool:
    """Whether they differ at most by the zeros that stand for the first hole."""
    return is_same_uwi(one, other) and one.rstrip("0") == other.rstrip("0")


class WellIds:
    """Gives each row the name of the well that its id points to. A second well of one name is called “name (id)”."""

    def __init__(self, findings: Findings, user: Person) -> None:
        self.findings = findings
        self._given: dict[str, str] = {}  # by name: the ids that the import gives or confirms
        self._written: dict[str, str] = {}
        self._names: dict[str, str] = {}  # by the key of a name or an alias: the well's name
        self._ids: dict[str, str] = {}  # by name
        self._by_id: dict[str, list[str]] = defaultdict(list)
        self._namesakes: dict[str, list[str]] = defaultdict(list)
        self._ids_in_file: dict[str, set[str]] = {}
        self._names_in_file: dict[str, set[str]] = {}
        self._found: dict[tuple[str, str], str] = {}
        for name, uwi in within_limits(user, "view", Well).values_list("name", "uwi"):
            self._know(name, uwi)
        self._names |= dict(within_limits(user, "view", Well.alias_model()).values_list("key", "target__name"))

    def _know(self, name: str, uwi: str) -> None:
        self._names[name_key(name)] = name
        if key := uwi_key(uwi):
            self._ids[name], self._written[name] = key, uwi
            self._by_id[key].append(name)
            if (match := _NAMESAKE.fullmatch(name)) and uwi_key(match[2]) == key:
                self._namesakes[name_key(match[1])].append(name)

    def expect(self, pairs: Iterable[tuple[str, str]]) -> None:
        """Start a file that has these names with these ids."""
        self._ids_in_file, self._names_in_file, self._found = defaultdict(set), defaultdict(set), {}
        for name, uwi in pairs:
            if key := uwi_key(uwi):
                self._ids_in_file[name_key(name)].add(key)
                self._names_in_file[key].add(name_key(name))

    def name_wells(self, batch: Batch, keeps_ids: bool) -> None:
        values = batch.values
        if "well_id" in values and (self._ids or "uwi" in values):
            pairs = [(name or "", uwi or "") for _position, name, uwi in batch.rows("well_id", "uwi")]
            for pair in dict.fromkeys(pairs):
                if pair not in self._found:
                    self._found[pair] = self._find(*pair) if pair[0] else ""
            values["well_id"] = [self._found[pair] for pair in pairs]
            for position, (name, _uwi) in enumerate(pairs):
                if name and not values["well_id"][position]:
                    batch.reject(position, self._which(name))
        if not keeps_ids:
            values.pop("uwi", None)

    def store(self, source: Import) -> None:
        """Once the import's wells exist."""
        ids = find_ids(Well, self._given)
        if ids and source.change_set:
            give(source.change_set, Well, {pk: {"uwi": self._given[name]} for name, pk in ids.items()})

    def _which(self, name: str) -> str:
        message = _("Several wells are called “%(name)s”. Give its API number or UWI, or write one of: %(wells)s.")
        return message % {"name": name, "wells": first_of(self._namesakes[name_key(name)])}

    def _find(self, name: str, uwi: str) -> str:
        """Return nothing where the row does not tell which well it means."""
        key, stored = uwi_key(uwi), self._names.get(name_key(name), "")
        if not key or key == uwi_key(name):
            if not stored and len(owners := self._by_id.get(uwi_key(name), [])) == 1:
                return owners[0]
            return "" if self._namesakes.get(name_key(name)) else name
        namesake = f"{name[: NAME_LENGTH - len(uwi) - 3]} ({uwi})"
        same_id = [other for other in self._namesakes.get(name_key(name), []) if _is_padding_of(self._ids[other], key)]
        if found := self._names.get(name_key(namesake)) or "".join(same_id[:1]):
            return found
        twins = {other for other in self._ids_in_file.get(name_key(name), ()) if not _is_padding_of(other, key)}
        if not stored:
            is_shared = twins or self._namesakes.get(name_key(name))
            return self._renamed(name, uwi) or self._learn(namesake if is_shared else name, uwi)
        own = self._ids.get(stored, "")
        if _is_padding_of(own, key) or (is_same_uwi(own, key) and not twins):
            self._given[stored] = self._written[stored]
            return name
        if own in twins or min(len(own), len(key)) >= UNIVERSAL_UWI:
            message = _("“%(name)s” has another API number or UWI than the stored well, and so is “%(other)s”.")
            self.findings.note(message % {"name": name, "other": namesake})
            return self._learn(namesake, uwi)
        if twins:
            message = _(
                "By their ids, the file has several wells called “%(name)s”, and the stored one may be any of them. "
                "Enter its API number or UWI on its page first."
            )
            raise ImportRefused(message % {"name": name})
        return name if own else self._learn(stored, uwi)

    def _renamed(self, name: str, uwi: str) -> str:
        """The stored well with this id. A sidetrack may share its parent's, and has a name that starts like it."""
        key = uwi_key(uwi)
        owners = self._by_id.get(key, []) if len(key) >= UNIVERSAL_UWI else []
        owners = owners or [owner for owner in [self._names.get(name_key(uwi))] if owner]
        if len(owners) != 1 or len(self._names_in_file.get(key, ())) > 1:
            return ""
        one, other = name_key(name), name_key(owners[0])
        if one.startswith(other) or other.startswith(one):
            return ""
        message = _("“%(name)s” is read as “%(other)s”, which has the same API number or UWI.")
        self.findings.note(message % {"name": name, "other": owners[0]})
        return owners[0]

    def _learn(self, name: str, uwi: str) -> str:
        self._know(name, uwi)
        self._given[name] = uwi
        return name
