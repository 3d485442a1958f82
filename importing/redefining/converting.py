"""What a column's value becomes in another type or unit. Text is read as an import would read it."""

from collections.abc import Iterable
from datetime import UTC, datetime, time
from functools import cached_property, lru_cache
from typing import Any

from django.utils import timezone
from django.utils.translation import gettext as _

from domains.currencies import find_currency
from domains.journal.columns import is_blank
from domains.journal.ledger import Ledger
from domains.keys import NAME_LENGTH, name_key
from domains.models import Layer, OwnColumn, OwnRow
from domains.numerals import LARGEST
from domains.own.declaring import convertible_unit
from domains.units import find_unit
from importing.cells import MISSING_VALUE
from importing.dates import DateSurvey, read_moment
from importing.forms import Form
from importing.headers import money_in
from importing.numbers import SHAPES, NumberSurvey, plain_floats, read_number
from importing.own_columns import title_and_unit
from importing.redefining.edits import Reading
from importing.report import Ambiguous, BadValue

Type = OwnColumn.Type
NUMBERS, MOMENTS = (Type.NUMBER, Type.MONEY), (Type.DATE, Type.TIME)
Converted = tuple[Any, str]  # the new value, and why something of the old one is lost


def holds_words(column: OwnColumn) -> bool:
    return column.type not in (*NUMBERS, *MOMENTS, *OwnColumn.LINKS)


def can_convert(source: OwnColumn, target: OwnColumn) -> bool:
    one, other = find_unit(source.unit), find_unit(target.unit)
    return bool(one and other and set(one.quantities) & set(other.quantities) and one.is_rate == other.is_rate)


def surveyed(reading: Reading, words: Iterable[str], target: OwnColumn) -> Reading:
    """What the person has left open is settled by those values that can be read in only one way."""
    survey: Any
    if target.type in NUMBERS:
        name, survey = "decimal", NumberSurvey()
        survey.see(list({word.translate(SHAPES) for word in words}), MISSING_VALUE)
    else:
        name, survey = "day_first", DateSurvey()
        survey.see(list(words))
    is_settled = len(survey.votes.counts) == 1 and getattr(reading, name) is None
    return reading.model_copy(update={name: next(iter(survey.votes.counts))}) if is_settled else reading


class Values:
    """A column's values as people see them."""

    def __init__(self, column: OwnColumn) -> None:
        self.column, self.unit = column, convertible_unit(column)
        self.blank = "" if holds_words(column) else None
        self.named: Any = OwnRow._meta.get_field(column.type).related_model if column.type in OwnColumn.LINKS else None

    def figure(self, value: float) -> float:
        return float(f"{self.unit.from_stored(value):.14g}") if self.unit else value

    def text(self, value: Any) -> str:
        if is_blank(value):
            return ""
        if self.named:
            return self._names.get(value) or self._name_of_gone(value)
        if self.column.type in NUMBERS:
            return repr(float(self.figure(value))).removesuffix(".0")
        if isinstance(value, datetime):
            return f"{timezone.localtime(value):%Y-%m-%d %H:%M:%S}".removesuffix(":00")
        return str(value)

    def shown(self, value: Any) -> str:
        return f"{self.text(value)} {self.column.unit}".strip() if not is_blank(value) else ""

    @cached_property
    def _names(self) -> dict[int, str]:
        return dict(self.named.objects.values_list("pk", "name"))

    def _name_of_gone(self, pk: int) -> str:
        """The journal still names wells that were merged into others, or deleted."""
        [row] = Ledger(self.named).load([pk])
        merged = row.first(Layer.Action.ABSORBED)
        return self.text(merged.twin.id) if merged and merged.twin else row.state().values["name"] or ""

    @cached_property
    def ids(self) -> dict[str, int]:
        aliases = self.named.alias_model().objects.values_list("key", "target_id")
        return dict(aliases) | dict(self.named.objects.values_list("key", "pk"))


class Conversion:
    def __init__(self, source: OwnColumn, target: OwnColumn, reading: Reading) -> None:
        self.source, self.target, self._reading = Values(source), Values(target), reading
        # Money is stored whole, and other types as the file wrote them: 1.5 under “Rp juta”.
        scale = money_in(title_and_unit("".join(target.headers[:1]))[1]).scale or 1
        self._scale = scale ** ((target.type == Type.MONEY) - (source.type == Type.MONEY))
        self.of = lru_cache(maxsize=10_000)(self._of)

    def _of(self, value: Any) -> Converted:
        if self._scale < 1:
            return self._converted(self._scaled(value))
        converted, loss = self._converted(value)
        return self._scaled(converted) if self._scale > 1 else converted, loss

    def _scaled(self, figure: Any) -> float | None:
        return None if is_blank(figure) else float(f"{figure * self._scale:.15g}")

    def _converted(self, value: Any) -> Converted:
        source, target = self.source.column, self.target.column
        if is_blank(value):
            return self.target.blank, ""
        if (source.type, source.unit) == (target.type, target.unit):
            return value, ""
        if source.type in NUMBERS and target.type in NUMBERS:
            return self._in_new_unit(value), ""
        if (source.type, target.type) == (Type.TIME, Type.DATE):
            local = timezone.localtime(value)
            return local.date(), "" if local.time() == time.min else _("Its time of day is lost.")
        try:
            return self._read(self.source.text(value))
        except Ambiguous:
            return None, _("It can be read in two ways.")
        except BadValue:
            return None, _("It is not a number.") if target.type in NUMBERS else _("It is not a date.")

    def _in_new_unit(self, value: float) -> float:
        old, new = find_unit(self.source.column.unit), find_unit(self.target.column.unit)
        if not (self._reading.converts and old and new):
            return self._stored(self.source.figure(value))
        return (
            value
            if self.source.unit and self.target.unit
            else self._stored(new.from_stored(old.to_stored(self.source.figure(value))))
        )

    def _stored(self, figure: float) -> float:
        return self.target.unit.to_stored(figure) if self.target.unit else figure

    def _read(self, text: str) -> Converted:
        kind = self.target.column.type
        if kind in NUMBERS:
            return self._number(text.strip())
        if kind in MOMENTS:
            given = self._reading.day_first
            moment = read_moment(text.strip(), Form(bool(given), is_settled=given is not None)).value
            if kind == Type.TIME:
                return moment.replace(tzinfo=moment.tzinfo or timezone.get_current_timezone()).astimezone(UTC), ""
            return moment.date(), "" if moment.time() == time.min else _("Its time of day is lost.")
        if self.target.named:
            pk = self.target.ids.get(name_key(text))
            return pk, "" if pk else _("Nothing has this name. Add it, or make it an alias, and try again.")
        if kind == Type.TEXT or len(text := " ".join(text.split())) <= NAME_LENGTH:
            return text, ""
        return "", _("It is longer than %(count)d characters.") % {"count": NAME_LENGTH}

    def _number(self, text: str) -> Converted:
        mark, unit = self._reading.decimal, self.target.column.unit
        if (mark == "." or text.isdecimal()) and (plain := plain_floats([text])):
            return self._stored(plain[0]), ""
        digits, label = read_number(text, Form(mark or ".", is_settled=mark is not None))
        if label and _meant_by(label) != _meant_by(unit):
            return None, _("It is not in the column's unit or currency.")
        return (self._stored(float(digits)), "") if abs(float(digits)) < LARGEST else (None, _("It is too large."))


def _meant_by(unit: str) -> object:
    return find_currency(unit) or find_unit(unit) or unit.casefold()
