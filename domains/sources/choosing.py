"""Settling differences: a person chooses the value, which then outranks every source as any edit by hand does."""

from collections.abc import Sequence
from typing import Any

from django.db import IntegrityError, transaction
from django.utils.translation import gettext as _

from core.access import Person, can, visible
from core.refusals import Forbidden, Refusal
from domains.journal.columns import LAST_IMPORT, Values, is_blank
from domains.journal.ledger import Ledger, pages
from domains.journal.recording import Recording
from domains.journal.rows import Action, Row, Step
from domains.journal.settling import settle
from domains.limits.writing import require_within
from domains.models import ChangeSet, Difference, Source
from domains.models.base import records_changed
from domains.own.tables import model_called


def choose(
    differences: Sequence[Difference], source: Source | None, reason: str, user: Person, summary: str
) -> ChangeSet:
    """Take this source's values, or with none keep those in use. The differences are in rows of one kind."""
    if len({difference.model for difference in differences}) > 1:
        raise Refusal(_("Settle the differences of one kind of record at a time."))
    model = model_called(differences[0].model)
    if not can(user, "change", model):
        raise Forbidden(_("You may not change %(kind)s.") % {"kind": model._meta.verbose_name_plural})
    try:
        with transaction.atomic():
            change = Recording(user, ChangeSet.Action.EDIT, model, summary).change
            change.details = {"reason": reason}
            change.save()
            columns = _columns_by_row(differences, user)
            for page in pages(columns):
                require_within(user, "change", rows := model.objects.filter(pk__in=page))
                for row in (ledger := Ledger(model)).load(page):
                    values = _chosen(row, columns[row.id], source)
                    row.add(Step(Action.GAVE, change.pk, change.pk, values | {LAST_IMPORT: None}))
                settle(ledger)
                require_within(user, "change", rows)  # the value may be another field's well
            records_changed(model)
    except IntegrityError:
        raise Refusal(_("That value does not fit with the row's other values. Edit the row instead.")) from None
    return change


def _columns_by_row(differences: Sequence[Difference], user: Person) -> dict[int, set[str]]:
    """A row's differences are stored anew whenever it changes, so one that is gone was seen on a stale page."""
    ids = [difference.pk for difference in differences]
    if sum(visible(user, Difference).filter(pk__in=page).count() for page in pages(ids)) < len(ids):
        raise Refusal(_("These rows have changed since. Check them, and try again."))
    columns: dict[int, set[str]] = {}
    for difference in differences:
        columns.setdefault(difference.row_id, set()).add(difference.column)
    return columns


def _chosen(row: Row, columns: set[str], source: Source | None) -> Values:
    """Each figure goes with its unit. An amount in another currency takes the row's other amounts with it."""
    held: Any = row.stored
    given = row.versions().get(source.pk, {}) if source else held
    if source and any(is_blank(given.get(column)) for column in columns):
        raise Refusal(_("%(source)s gave no value for some of these.") % {"source": source})
    units = {unit: given.get(unit, held[unit]) for unit in row.columns.units_of(columns)}
    if any(unit != held[column] for column, unit in units.items()):
        columns = row.columns.with_partners(columns)
    return {column: given.get(column) for column in columns} | units
