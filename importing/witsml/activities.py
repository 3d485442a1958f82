"""What an activity of a WITSML report says: whether it happened, whether it was NPT, how long it took and how deep."""

import re
from datetime import UTC, timedelta, tzinfo
from typing import Any

from django.utils.translation import gettext as _

from domains.units import Quantity, find_unit
from importing.readers import NO_VALUE
from importing.report import BadValue
from importing.sheets import Exact
from importing.witsml.elements import child, text_of, time_of

NPT = "NPT"

_NOT_DONE = frozenset(["plan", "planned", "model", "cancelled", "canceled"])
# The standard activity codes that are trouble by their name. Cement has to set in any well.
_TROUBLE = re.compile(r"stuck pipe|fishing|lost circulation|well control|rig repair|wait(?:ing)? on (?!cement)", re.I)
_DEPTHS = ("md", "mdHoleEnd", "mdBitEnd", "mdHoleStart", "mdBitStart")
# Units of the standard that tables do not use, in hours and in metres.
_HOURS = {"ms": 1 / 3.6e6, "s": 1 / 3600, "d": 24, "wk": 168}
_METRES = {"mm": 0.001, "cm": 0.01, "in": 0.0254, "ftUS": 1200 / 3937, "ft[US]": 1200 / 3937}


def is_plan(element: Any) -> bool:
    """Of an activity or a whole report. The class "planned" is another matter: work that was done as intended."""
    states = (text_of(element, path) for path in ("itemState", "commonData/itemState", "activityState", "state"))
    return not _NOT_DONE.isdisjoint(map(str.casefold, states))


def type_and_cause(activity: Any) -> tuple[str, str]:
    """The Norwegian profile has only a proprietaryCode, `main -- sub`. Any other company's code is a last resort."""
    own = [text for code in activity.iterfind("{*}proprietaryCode") if (text := (code.text or "").strip())]
    standard, detail = text_of(activity, "activityCode"), text_of(activity, "detailActivity")
    codes = [*(code for code in own if "--" in code), standard.removesuffix("unknown"), *own]
    code = next(filter(None, codes), "")
    main, _dashes, sub = (part.strip() for part in code.partition("--"))
    if main.casefold() == "interruption":
        return NPT, sub or detail
    productive, kind = (text_of(activity, name).casefold() for name in ("productive", "typeActivityClass"))
    is_intended = productive in ("true", "1") or kind == "planned"
    if productive in ("false", "0") or kind == "downtime" or (_TROUBLE.match(standard) and not is_intended):
        return NPT, standard or code or detail
    return main or "unknown", sub or detail


def start_and_end(activity: Any, zone: tzinfo) -> tuple[str, str]:
    """A duration stands in for whichever is missing."""
    start, end = text_of(activity, "dTimStart"), text_of(activity, "dTimEnd")
    if (start and end) or not (known := time_of(start or end, zone)) or not (text := text_of(activity, "duration")):
        return start, end
    uom = child(activity, "duration").get("uom", "")
    try:
        if float(text) == NO_VALUE:
            return start, end
        span = timedelta(hours=float(text) * _factor(uom, Quantity.DURATION, _HOURS))
        other = (known.astimezone(UTC) + (span if start else -span)).isoformat()
    except (ValueError, OverflowError, KeyError):
        raise BadValue(_("“%(text)s” is not a duration.") % {"text": f"{text[:40]} {uom[:20]}".strip()}) from None
    return start or other, end or other


def depths(activities: list[Any]) -> tuple[list[str], str] | None:
    """Each activity's measured depth, and their unit: metres, where they have several."""
    found = [next((child(each, name) for name in _DEPTHS if text_of(each, name)), None) for each in activities]
    uoms = list(dict.fromkeys(md.get("uom", "") for md in found if md is not None))
    if not uoms:
        return None
    try:
        factors = {uom: _factor(uom, Quantity.LENGTH, _METRES) for uom in uoms}
    except KeyError:
        factors = {}
    if not factors or (len(uoms) == 1 and uoms[0] not in _METRES):
        return [_depth(md, {}) for md in found], "/".join(uoms)
    return [_depth(md, factors) for md in found], "m"


def _factor(uom: str, quantity: Quantity, others: dict[str, float]) -> float:
    return unit.factor if uom not in others and (unit := find_unit(uom, quantity)) else others[uom]


def _depth(md: Any, factors: dict[str, float]) -> str:
    text = "" if md is None else md.text.strip()
    try:
        value = float(text)
    except ValueError:
        return text
    return "" if value == NO_VALUE or value != value else Exact(value * factors.get(md.get("uom"), 1))
