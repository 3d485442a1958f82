"""What is impossible, and so a bad row, and what is only unusual, and so a warning."""

import hashlib
import re
import unicodedata
from base64 import b32encode
from collections import Counter
from datetime import date
from typing import Any

from django.utils.translation import gettext as _

from domains.keys import MADE_ID_PREFIX
from domains.models.base import Grain, days_in_month
from domains.units import BBL_PER_SM3
from importing.batch import Batch
from importing.dates import YEARS
from importing.gross import work_out
from importing.kinds import ImportField, ImportKind
from importing.report import Findings

MOST_OIL_BBL_A_DAY = 500_000
# Above what whole fields make, since some files give a field as one well.
MOST_SM3_A_DAY = {
    **dict.fromkeys(("condensate", "water", "water_injection"), 5_000_000 / BBL_PER_SM3),
    **dict.fromkeys(("gas", "gas_injection"), 1e9),
}
FEWEST_RUPIAH_A_DOLLAR = 300  # 16.250 may be read as sixteen and a quarter


def apply_rules(batch: Batch, kind: ImportKind, currency: str) -> None:
    values = batch.values
    for name in kind.required:
        if name in values and (None in values[name] or "" in values[name]):
            for position, value in batch.rows(name):
                if value in (None, ""):
                    batch.reject(position, _("%(field)s is missing.") % {"field": name})
    if kind.rules.get("gross"):
        work_out(batch)
    if either := kind.rules.get("either"):
        _keep_one(batch, *either)
    for name in kind.key:
        if name not in values and name != kind.id_field:
            values[name] = ["" if kind.by_name[name].is_text else kind.by_name[name].default] * len(batch)
    if (name := kind.currency_field) in values:
        values[name] = [code or currency for code in values[name]]
    _check_values(batch, kind)


class _Warnings(Findings):
    """Of one row, which has no place in a file."""

    def warn(self, table: int, line: int, text: str) -> None:
        self.note(text)


def check_row(kind: ImportKind, row: Any) -> tuple[str, list[str]]:
    """Why an import would reject a row that is entered by hand, and what it would warn of."""
    findings = _Warnings()
    batch = Batch(findings, 0, [1], {f.name: [getattr(row, f.column)] for f in kind.fields if f.column})
    for field in (field for field in kind.fields if field.is_time and field.column):
        if (moment := batch.values[field.name][0]) and moment.year not in YEARS:
            batch.reject(0, _("The year %(year)d cannot be right.") % {"year": moment.year})
    _check_values(batch, kind)
    return batch.bad.get(0, ""), list(findings.notes)


def _check_values(batch: Batch, kind: ImportKind) -> None:
    values = {field.shipped_name for field in kind.fields} & batch.values.keys()
    for start, end in (("start_time", "end_time"), ("start_date", "end_date")):
        if {start, end} <= values:
            _check_interval(batch, start, end)
    if kind.name == "work_orders":
        _check_breakdowns(batch)
    if kind.name in ("production", "well_tests"):
        _check_production(batch)
    if kind.name == "exchange_rates":
        _check_rates(batch)
    if kind.name == "signals":
        _check_limits(batch)
    if "delivered_date" in values:
        _check_delivery(batch)
    for field in kind.measures:
        if field.name in values and (field.quantity or field.is_money or field.bounds):
            for position, value in batch.rows(field.name):
                if value and value < 0:
                    batch.warn(position, _("Negative %(field)s") % {"field": field.name})


def _keep_one(batch: Batch, first: str, second: str) -> None:
    seconds = []
    for position, one, other in batch.rows(first, second):
        if not (one or other):
            batch.reject(position, _("It needs a %(one)s or a %(other)s.") % {"one": first, "other": second})
        seconds.append("" if one else other or "")
    batch.values[second] = seconds


def _check_interval(batch: Batch, *ends: str) -> None:
    for position, start, end in batch.rows(*ends):
        if start and end and end < start:
            batch.reject(position, _("It ends before it starts."))


def _check_breakdowns(batch: Batch) -> None:
    for position, breakdown in batch.rows("breakdown"):
        if breakdown not in (None, 0, 1):
            batch.reject(position, _("Its breakdown is neither yes nor no."))


def _check_production(batch: Batch) -> None:
    for position, day, grain, oil, hours in batch.rows("date", "grain", "oil", "hours_on"):
        days = days_in_month(day) if day and grain == Grain.MONTH else 1
        if oil and (rate := oil * BBL_PER_SM3 / days) > MOST_OIL_BBL_A_DAY + 1e-3:
            message = _("%(rate)s bbl of oil a day is more than any well makes. Check the unit and the decimal mark.")
            batch.reject(position, message % {"rate": f"{rate:.0f}"})
        if hours and hours > 24 * days + 1:  # the day on which the clocks go back has 25
            message = _("%(hours)s hours on stream is more than its %(most)d hours.")
            batch.reject(position, message % {"hours": f"{hours:g}", "most": 24 * days})
        elif hours and hours > 24 * days:
            batch.warn(position, _("More than 24 hours on stream in a day"))
    for name in (name for name in MOST_SM3_A_DAY if name in batch.values):
        for position, day, grain, volume in batch.rows("date", "grain", name):
            if volume and volume > MOST_SM3_A_DAY[name] * (days_in_month(day) if day and grain == Grain.MONTH else 1):
                message = _("Its %(field)s is more than any well has. Check the unit and the decimal mark.")
                batch.reject(position, message % {"field": name})


def _check_rates(batch: Batch) -> None:
    for position, currency, rate in batch.rows("currency", "per_usd"):
        if rate is None:
            continue
        if rate <= 0:
            batch.reject(position, _("A rate must be above 0."))
        elif currency == "USD" and rate != 1:
            batch.reject(position, _("Its currency must be the one that a US dollar is changed into, such as IDR."))
        elif currency == "IDR" and rate < FEWEST_RUPIAH_A_DOLLAR:
            message = _("A dollar buys far more than %(rate)s rupiah. Check the decimal mark.")
            batch.reject(position, message % {"rate": f"{rate:g}"})


def _check_limits(batch: Batch) -> None:
    for position, low, high in batch.rows("low_limit", "high_limit"):
        if low is not None and high is not None and low >= high:
            batch.reject(position, _("Its low limit is not below its high limit."))


def _check_delivery(batch: Batch) -> None:
    for position, ordered, delivered in batch.rows("order_date", "delivered_date"):
        if ordered and delivered and delivered < ordered:
            batch.warn(position, _("Delivered before it was ordered"))


def infer_delivered(batch: Batch, kind: ImportKind) -> None:
    """An order with a delivery date and no status, in the file or stored, is delivered."""
    values = batch.values
    stored: dict[str, str] = {}
    if "status" not in values and kind.id_field in values:
        orders = kind.model.objects.filter(**{f"{kind.id_field}__in": set(values[kind.id_field])})
        stored = dict(orders.values_list(kind.id_field, "status"))
    statuses = [
        "delivered" if delivered and not (status or stored.get(number)) else status
        for _position, number, status, delivered in batch.rows(kind.id_field, "status", "delivered_date")
    ]
    values["status"] = statuses  # None keeps the stored one


class IdMaker:
    """Ids for one file that has none: from each row's content, and its position among identical rows.

    Stored rows are found again by these, so the recipe can never change.
    """

    def __init__(self, kind: ImportKind) -> None:
        self.kind = kind
        self.seen: Counter[bytes] = Counter()

    def __call__(self, batch: Batch) -> None:
        # Keeping a column on a shipped kind must not give its rows other ids.
        known = [field for field in self.kind.fields if not field.own] or self.kind.fields
        fields = sorted((field for field in known if field.name in batch.values), key=_lasting_name)
        ids = []
        for _position, *row in batch.rows(*(field.name for field in fields)):
            pairs = (
                f"{_lasting_name(f)}={_canonical(v)}" for f, v in zip(fields, row, strict=True) if v not in (None, "")
            )
            content = hashlib.sha256("\x1f".join(pairs).encode()).digest()[:16]
            self.seen[content] += 1
            digest = hashlib.sha256(content + b"%d" % self.seen[content]).digest()
            ids.append(MADE_ID_PREFIX + b32encode(digest).decode()[:12])
        batch.values[self.kind.id_field] = ids


def _lasting_name(field: ImportField) -> str:
    """An own column may be renamed."""
    return field.own.headers[0] if field.own and field.own.headers else field.name


def _canonical(value: Any) -> str:
    if isinstance(value, float):
        return f"{value + 0:.12g}"
    if isinstance(value, date):
        return value.isoformat()
    if isinstance(value, str):  # saving a file again may change the case, spacing or encoding of its text
        return " ".join(re.findall(r"\w+", unicodedata.normalize("NFKC", value).casefold()))
    return str(value)
