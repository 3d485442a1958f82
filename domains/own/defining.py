"""Making tables and columns. They start as drafts, which only their import knows, and are published with its rows."""

import re
from collections import Counter
from collections.abc import Sequence
from datetime import datetime
from operator import attrgetter

from django.db import transaction
from django.utils.translation import gettext as _

from core import generations
from core.refusals import Refusal
from domains.catalog import SUBJECTS, Subject, faults_of
from domains.journal.recording import take_turn
from domains.models import OwnColumn, OwnFormula, OwnTable
from domains.models.base import Extensible
from domains.models.imports import OTHER_KINDS
from domains.models.own import MAX_COLUMNS, MAX_KEY_COLUMNS, MAX_TABLES, definitions_changed
from domains.own import loading, tables
from domains.query.spec import is_reserved

State = OwnTable.State
NAME = re.compile(r"[a-z][a-z0-9]*(?:_[a-z0-9]+)*")


def draft(name: str, columns: Sequence[OwnColumn], table: OwnTable | None = None) -> Subject:
    """Save a new table, if there is one, and new columns of the subject with this name. Returns it as it would be.

    Call it outside a transaction: other threads of this process learn of the drafts too.
    """
    with transaction.atomic():
        take_turn()
        if table:
            check_name(name)
            OwnColumn.objects.filter(subject=name).delete()  # of another draft, which this one replaces
            OwnTable.objects.filter(name=name).delete()
            table.state = State.DRAFT
            table.save()
        _place(name, columns)
        check_columns(name, [*OwnColumn.objects.filter(subject=name, state=State.IN_USE), *columns])
        OwnColumn.objects.bulk_create(columns)
        definitions_changed()
    generations.catch_up()
    drafts = list(OwnColumn.objects.filter(subject=name, attr__in=[column.attr for column in columns]))
    subject = loading.subject_with(name, drafts)
    if faults := faults_of(subject):
        discard(subject)
        raise Refusal(_("These columns do not fit together: %(faults)s.") % {"faults": "; ".join(faults)})
    return subject


def publish(subject: Subject) -> None:
    """Put a subject's drafts in use, inside the transaction that stores their first rows."""
    drafts = _drafts_of(subject)
    stored = OwnColumn.objects.filter(pk__in=[column.pk for column in drafts], state=State.DRAFT)
    is_taken = OwnColumn.objects.filter(subject=subject.name, state=State.IN_USE, name__in=[c.name for c in drafts])
    if is_taken.exists() or stored.update(state=State.IN_USE) < len(drafts):
        raise Refusal(_("The columns of this table were changed meanwhile. Start again."))
    if table := OwnTable.objects.filter(name=subject.name, state=State.DRAFT).first():
        table.state = State.IN_USE
        table.save()
        tables.rights_to(table)
    definitions_changed()


@transaction.atomic
def discard(subject: Subject) -> None:
    if OwnColumn.objects.filter(pk__in=[column.pk for column in _drafts_of(subject)], state=State.DRAFT).delete()[0]:
        OwnTable.objects.filter(name=subject.name, state=State.DRAFT).delete()  # unless another draft has replaced it
    definitions_changed()


@transaction.atomic
def discard_older(moment: datetime) -> None:
    """What imports that died have left behind."""
    for model in (OwnColumn, OwnTable):
        if model.objects.filter(state=State.DRAFT, created_at__lt=moment).delete()[0]:
            definitions_changed()


def are_unchanged(columns: Sequence[OwnColumn]) -> bool:
    """A value for a column that has been retired or retyped since these were read would be lost from sight."""
    kept = ("pk", "attr", "type", "unit", "is_key")
    stored = OwnColumn.objects.filter(pk__in=[column.pk for column in columns]).exclude(state=State.RETIRED)
    return set(stored.values_list(*kept)) == set(map(attrgetter(*kept), columns))


def _drafts_of(subject: Subject) -> list[OwnColumn]:
    return [field.own for field in subject.fields if field.own and field.own.state == State.DRAFT]


def check_name(name: str) -> None:
    """Whether a new table may be made, under this name."""
    longest = OwnTable._meta.get_field("name").max_length or 0
    if not NAME.fullmatch(name) or len(name) > longest:
        message = _("A table's name has up to %(most)d small letters, digits and underscores, as in work_permits.")
        raise Refusal(message % {"most": longest})
    if name in {*SUBJECTS.declared, *OTHER_KINDS} or OwnTable.objects.filter(name=name).exclude(state=State.DRAFT):
        raise Refusal(_("There is a table called %(name)s already.") % {"name": name})
    if OwnTable.objects.filter(state=State.IN_USE).count() >= MAX_TABLES:
        raise Refusal(_("A site has at most %(most)d tables of its own. Retire one first.") % {"most": MAX_TABLES})


def _place(name: str, columns: Sequence[OwnColumn]) -> None:
    """Give the key, the time and the links their indexed columns, and a column called "month" a name of its own."""
    stored = OwnColumn.objects.filter(subject=name)
    taken, first = set(stored.values_list("attr", flat=True)), stored.count()
    for position, column in enumerate(columns, first):
        column.subject, column.state, column.position = name, State.DRAFT, position
        if is_reserved(column.name) and not column.is_time:
            column.name = f"{name}_{column.name}"
        if name not in SUBJECTS.declared and column.indexed_attr not in {"", *taken}:
            column.attr = column.indexed_attr
            taken.add(column.attr)
        elif column.type in OwnColumn.LINKS:
            message = _("“%(column)s” cannot be linked: only an own table has links, and one of each type.")
            raise Refusal(message % {"column": column})


def check_columns(name: str, columns: Sequence[OwnColumn]) -> None:
    """Of all those that would be in use."""
    shipped = SUBJECTS.declared.get(name)
    if shipped and not issubclass(shipped.model, Extensible):
        raise Refusal(_("%(kind)s cannot have columns of the site's own.") % {"kind": name})
    if len(columns) > MAX_COLUMNS:
        message = _("A table has at most %(most)d columns of the site's own, and this would have %(count)d.")
        raise Refusal(message % {"most": MAX_COLUMNS, "count": len(columns)})
    if sum(column.is_key for column in columns) > MAX_KEY_COLUMNS:
        raise Refusal(_("A key has at most %(most)d columns.") % {"most": MAX_KEY_COLUMNS})
    formulas = OwnFormula.objects.filter(subject=name, state=State.IN_USE).values_list("name", flat=True)
    names = Counter([*(column.name for column in columns), *formulas, *(shipped.by_name if shipped else ()), "count"])
    if unfit := next((c.name for c in columns if names[c.name] > 1 or not NAME.fullmatch(c.name)), None):
        message = _("“%(name)s” cannot name a column: it is taken, or is not small letters, digits and underscores.")
        raise Refusal(message % {"name": unfit})
