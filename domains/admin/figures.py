"""Form fields for numbers, which take either decimal mark and guess neither."""

from decimal import Decimal
from typing import Any

from django import forms
from django.core.exceptions import ValidationError
from django.db import models
from django.utils.translation import get_language
from django.utils.translation import gettext as _
from unfold.widgets import UnfoldAdminTextInputWidget

from domains.numerals import LARGEST, split_number


class Figure(forms.Field):
    def to_python(self, value: Any) -> Any:
        if isinstance(value, str) and value.strip():
            value = _read(value)
        return super().to_python(value.strip() if isinstance(value, str) else value)

    def prepare_value(self, value: Any) -> Any:
        if not isinstance(value, float | Decimal):
            return value
        text = _plain(str(value).removesuffix(".0"))
        return text.replace(".", ",") if get_language() == "id" else text


def _plain(number: str) -> str:
    """With a fourth decimal, three cannot be taken for thousands."""
    written = split_number(number)
    return f"{number}0" if written and written.is_ambiguous else number


def _read(text: str) -> str:
    written = split_number(text)
    if written is None or written.label:
        raise ValidationError(_("Enter a number."))
    readings = sorted(set(written.values.values()), key=len)
    if written.is_ambiguous:
        message = _("%(text)s can be read in two ways. Type %(whole)s or, if those are decimals, %(text)s0.")
        raise ValidationError(message % {"text": text.strip(), "whole": readings[0]})
    if abs(float(readings[0])) >= LARGEST:
        raise ValidationError(_("Enter a number."))
    return readings[0]


class FloatFigure(Figure, forms.FloatField):
    pass


class IntegerFigure(Figure, forms.IntegerField):
    pass


class DecimalFigure(Figure, forms.DecimalField):
    pass


# As text: a browser's number box drops a comma that is not its own decimal mark.
FIGURE_FIELDS: dict[Any, dict[str, Any]] = {
    column: {"form_class": field, "widget": UnfoldAdminTextInputWidget(attrs={"inputmode": "decimal"})}
    for column, field in (
        (models.FloatField, FloatFigure),
        (models.IntegerField, IntegerFigure),
        (models.DecimalField, DecimalFigure),
    )
}
