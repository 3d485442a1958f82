"""What a table's definitions must agree on, after any change."""

from collections.abc import Sequence
from typing import Any

from django.utils.translation import gettext as _

from core.refusals import Refusal
from domains.catalog import SUBJECTS, Role, Subject, faults_of
from domains.formulas.calculated import formulas_of
from domains.models import OwnColumn, OwnTable
from domains.models.own import MAX_FORMULAS, MAX_TABLES
from domains.own import defining

Type, State = OwnColumn.Type, OwnColumn.State


def check_columns(name: str, columns: Sequence[OwnColumn]) -> None:
    live, shipped = [column for column in columns if column.state == State.IN_USE], SUBJECTS.declared.get(name)
    defining.check_columns(name, live)
    if not shipped and not any(column.is_key for column in live):
        raise Refusal(_("A table needs a key. Choose another first, under “Change the table”."))
    if sum(column.is_time for column in live) > 1:
        raise Refusal(_("Only one column can date the rows."))
    has_currency = any(c.role == Role.CURRENCY for c in live) or bool(shipped and shipped.field_with(Role.CURRENCY))
    for column in live:
        if fault := _fault_of(column, columns, has_currency):
            raise Refusal(fault % {"column": column})


def _fault_of(column: OwnColumn, others: Sequence[OwnColumn], has_currency: bool) -> str:
    if column.type in OwnColumn.LINKS and column.is_in_json:
        if any(other.attr == column.type and other.state == State.RETIRED for other in others):
            return _("“%(column)s” cannot be linked: a retired column is. Bring that back, and change its type first.")
        return _("“%(column)s” cannot be linked: only an own table has links, and one of each type.")
    if column.is_time and column.type not in (Type.DATE, Type.TIME):
        return _("“%(column)s” dates the rows, so it must be a date. Choose another first, under “Change the table”.")
    if column.is_key and column.type == Type.TEXT:
        return _("“%(column)s” is part of the key, so it cannot be free text. Make it an ID.")
    if column.type == Type.MONEY and not (column.unit or has_currency):
        return _("“%(column)s” needs a currency: its own, or a column whose role is the currency.")
    return ""


def check_subject(subject: Subject, edited: Sequence[Any]) -> None:
    if len(formulas_of(subject)) > MAX_FORMULAS:
        raise Refusal(_("A table has at most %(most)d formulas. Retire one first.") % {"most": MAX_FORMULAS})
    for definition in (each for each in edited if each.state == State.IN_USE):
        if isinstance(definition, OwnTable):
            _check_room(definition)
        else:
            _check_labels(subject, definition)
    if faults := faults_of(subject):
        raise Refusal(_("These columns do not fit together: %(faults)s.") % {"faults": "; ".join(faults)})


def _check_room(table: OwnTable) -> None:
    if OwnTable.objects.filter(state=State.IN_USE).exclude(pk=table.pk).count() >= MAX_TABLES:
        raise Refusal(_("A site has at most %(most)d tables of its own. Retire one first.") % {"most": MAX_TABLES})


def _check_labels(subject: Subject, definition: Any) -> None:
    """A new label that another column has would leave questions, formulas and imports to guess between them."""
    stored = type(definition).objects.filter(pk=definition.pk, state=State.IN_USE).first()
    new = {label.casefold() for label in definition.labels.values()} - {
        label.casefold() for label in (stored.labels.values() if stored else ())
    }
    for name, entry in subject.words["fields"].items():
        is_its_own = name in (definition.name, f"is_{definition.name}")
        if not is_its_own and (taken := new & {entry["en"].casefold(), entry["id"].casefold()}):
            raise Refusal(_("This table has “%(name)s” already. Choose another name.") % {"name": min(taken)})
