"""Which of Sumur's wells a WITSML report is about. A wellbore's name need only be unique within its well."""

import re
from typing import Any, NamedTuple

from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from core.access import operator
from domains.keys import NAME_LENGTH, name_key
from domains.models import DrillingEvent, Well
from domains.names import find_ids, naming
from importing.advice import Advice
from importing.batch import Batch
from importing.report import BadValue, Findings
from importing.well_ids import WellIds
from importing.witsml.elements import text_of

# Both match a name's key.
_FIRST_HOLE = re.compile(
    r"(?:original|orig|main|mother|parent|primary|default|oh|wellbore|borehole|bore|hole|well|wb|lubang|utama)+0*1?"
    r"|(?:st|bp|-|0)*0"
)
_LATER_HOLE = re.compile(
    r"(?:sidetrack|st|bypass|bp|lateral|lat|leg|branch|pilot|horizontal|redrill|reentry|wellbore|hole|wb|no)"
    r"(?:sidetrack|st|bp|hole|no|[\d-])*[a-z]?"
)
_COUNTER = re.compile(r"(?:w|wb|b|well|wellbore)?[\W_]*\d{0,3}", re.IGNORECASE)

_NAME_IT = Advice(
    gettext_lazy("Say once which well it is, stored or new, with --set well_id=NAME."),
    gettext_lazy("Say once which well it is, stored or new, by giving one value of well_id for every row."),
)


class Wellbore(NamedTuple):
    name: str  # of its well in Sumur
    uid: str
    uwi: str = ""


class Wellbores:
    """Names the well of each report: by its uids where they have been seen, and else by its UWI and its names."""

    def __init__(self, given: str, findings: Findings) -> None:
        self.given, self.findings = given, findings
        self._ids = WellIds(findings, operator())
        self._names: dict[str, str] = {}  # by uid
        self._taken: set[str] = set()  # the keys of the names that have a uid
        stored = DrillingEvent.objects.exclude(wellbore_uid="").order_by("well_id")
        for uid, name in stored.values_list("wellbore_uid", "well__name").distinct():
            self._remember(uid, name)

    def identify(self, report: Any) -> Wellbore:
        uid, uwi = _uid(report), _uwi(report)
        if self.given:
            found = Wellbore(_stored_name([self.given]) or self.given, uid)
        elif not (name := _name(report)):
            raise BadValue(_("A report needs nameWell or nameWellbore."))
        elif known := self._names.get(uid):
            found = Wellbore(known, uid)
            if name_key(known) != name_key(name):
                message = _("“%(name)s” is stored as “%(known)s”, whose uid it has.")
                self.findings.note(message % {"name": name, "known": known})
        else:
            found = Wellbore(self._by_uwi(name, uwi), uid, uwi)
            if uid and not uwi and name_key(found.name) in self._taken:
                cause = _("“%(name)s” is already the name of a wellbore with another uid, so this may be another.")
                raise BadValue(_NAME_IT.after(cause, name=found.name))
        if uid:
            self._remember(uid, found.name)
        return found

    def _by_uwi(self, name: str, uwi: str) -> str:
        """As a table's row would be named. It has to be known before the versions of a well are compared."""
        row = Batch(self.findings, 0, [1], {"well_id": [name], "uwi": [uwi]})
        self._ids.name_wells(row, keeps_ids=False)
        if row.bad:
            raise BadValue(row.bad[0])
        return row.values["well_id"][0]

    def _remember(self, uid: str, name: str) -> None:
        self._names[uid] = name
        self._taken.add(name_key(name))


def _uid(report: Any) -> str:
    """Every system has its own well 1, so such a uid counts only together with the names."""
    uids = [report.get(name, "").strip() for name in ("uidWell", "uidWellbore")]
    if not any(uids):
        return ""
    is_weak = not uids[1] or all(map(_COUNTER.fullmatch, uids))
    names = [name_key(_full_name(report))] if is_weak else []
    return "/".join("".join(part.split()) for part in [*uids, *names]).casefold()[:NAME_LENGTH]


def _name(report: Any) -> str:
    # A short number is a regulator's serial, which another well may have for a name.
    aliases = [name for name, _system in _aliases(report) if not re.fullmatch(r"\d{0,7}", name)]
    others = [name for name in (text_of(report, "nameWellbore"), *aliases) if name and not _is_common(name)]
    return _stored_name([_full_name(report), *others]) or _full_name(report)


def _uwi(report: Any) -> str:
    return next((name for name, system in _aliases(report) if re.search(r"\b(?:API|UWI)", system, re.IGNORECASE)), "")


def _full_name(report: Any) -> str:
    well, bore = text_of(report, "nameWell"), text_of(report, "nameWellbore")
    if not well:
        return bore
    if not bore or _FIRST_HOLE.fullmatch(name_key(bore)):
        return well
    if name_key(bore).startswith(name_key(well)) or (not _is_common(bore) and naming(well, [bore])):
        rest = name_key(bore).removeprefix(name_key(well))
        return well if not rest[:1].isdigit() and _FIRST_HOLE.fullmatch(rest) else bore
    return well if naming(bore, [well]) and not _is_common(bore) else f"{well} {bore}"


def _is_common(name: str) -> bool:
    """Whether any well might call a wellbore this, as with "ST1"."""
    key = name_key(name)
    return bool(re.fullmatch(r"\W*\w{1,2}", name) or _FIRST_HOLE.fullmatch(key) or _LATER_HOLE.fullmatch(key))


def _aliases(report: Any) -> list[tuple[str, str]]:
    """Each with its naming system. A sidetrack is a well of its own here, so it does not take its well's."""
    aliases = report.findall("{*}wellboreAlias")
    if name_key(_full_name(report)) == name_key(text_of(report, "nameWell")):
        aliases += report.findall("{*}wellAlias")
    return [(text_of(alias, "name"), text_of(alias, "namingSystem")) for alias in aliases]


def _stored_name(names: list[str]) -> str:
    ids = find_ids(Well, names)
    return next((Well.objects.get(pk=ids[name]).name for name in names if name in ids), "")
