"""Changing definitions in tests, agreeing to whatever is lost."""

from core import generations
from core.access import operator
from domains.catalog import SUBJECTS
from domains.formulas.syntax import as_stored
from domains.models import DefinitionChange, Import, OwnColumn, OwnFormula
from importing.redefining import changing
from importing.redefining.edits import edit
from importing.redefining.planning import Plan
from importing.undo import undo


def define(subject, name, text, **options):
    OwnFormula.objects.create(
        subject=subject, name=name, label_en=name, text=as_stored(text, SUBJECTS[subject]), **options
    )
    generations.catch_up()


def definition(subject, name):
    columns = OwnColumn.objects.exclude(state="former")
    return columns.filter(subject=subject, name=name).first() or OwnFormula.objects.get(subject=subject, name=name)


def make(subject, edits, undoes=None):
    return changing.change(subject, edits, operator(), Plan(subject, edits).effects.mark, undoes)


def alter(subject, name, reading=None, **wanted):
    return make(subject, [edit(definition(subject, name), reading, **wanted)])


def undo_change():
    latest = DefinitionChange.objects.first()
    make(latest.subject, changing.undoing(latest), latest.pk)


def undo_import():
    undo(Import.objects.filter(state="done").latest("pk"), operator())


def values(subject, name):
    subject = SUBJECTS[subject]
    field = subject.by_name[name]
    path = f"{field.attr}__name" if field.kind == "name" else field.attr
    return list(subject.model.objects.order_by("pk").values_list(path, flat=True))
