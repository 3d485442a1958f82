"""Giving a group its limit. The command and the group's page both come here."""

from collections.abc import Iterable, Sequence

from django.contrib.auth.models import Group
from django.utils.translation import gettext as _

from core.models import GroupLimit
from core.phrases import first_of
from core.refusals import Refusal
from domains.catalog import SUBJECTS, Subject
from domains.keys import name_key
from domains.limits.columns import Measure, declared_as, may_be_hidden, measures_of, reference_to
from domains.limits.territory import fields_in_use, former_fields, successors


def limit_of(group: Group) -> GroupLimit:
    return GroupLimit.objects.filter(group=group.pk).first() or GroupLimit() if group.pk else GroupLimit()


def copy_limit(model: Group, group: Group) -> None:
    """For a group that has none yet. What is held back from the model is held back from it too."""
    if (limit := limit_of(model)).pk:
        limit.pk, limit.group = None, group
        limit.save()


def set_limit(group: Group, fields: Sequence[str], unassigned: bool, hidden: Sequence[str], renews: bool) -> None:
    """With `renews`, the fields are taken as they are today, with whatever has been merged into them."""
    limit = limit_of(group)
    if not (fields or hidden):
        if limit.pk:
            limit.delete()
        return
    if renews or not limit.fields:
        limit.former_fields = sorted(former_fields())
    elif gained := set(fields).difference(limit.fields):  # those are taken as they are today in any case
        within = (field for field, now in successors().items() if now and now <= gained)
        limit.former_fields = sorted({*limit.former_fields, *within})
    limit.group, limit.fields, limit.hidden = group, sorted(set(fields)), sorted(set(hidden))
    limit.unassigned = unassigned and bool(fields)
    limit.save()


def field_named(name: str) -> str:
    known = fields_in_use()
    if found := next((field for field in known if name_key(field) == name_key(name)), None):
        return found
    message = _("No well is in a field called “%(name)s”. The fields are: %(fields)s.")
    raise Refusal(message % {"name": name, "fields": first_of(known, 50) if known else "–"})


def columns_of(subject: Subject) -> list[Measure]:
    """Those that can be hidden."""
    return [each for each in measures_of(subject) if may_be_hidden(subject, each)]


def column_named(path: str) -> str:
    """The reference to store for SUBJECT.FIELD."""
    table, _dot, name = path.partition(".")
    if (subject := SUBJECTS.get(table)) is None:
        message = _("“%(path)s” is not SUBJECT.FIELD. The subjects are: %(subjects)s.")
        raise Refusal(message % {"path": path, "subjects": first_of(sorted(SUBJECTS), 50)})
    columns = {each.name: each for each in columns_of(subject)}
    if name in columns:
        return reference_to(subject, columns[name])
    if name in subject.by_name:
        message = _(
            "%(path)s cannot be hidden: it identifies, dates or places a row, gives a unit, or is another table's. "
            "These can: %(columns)s."
        )
    else:
        message = _("There is no column %(path)s. These can be hidden: %(columns)s.")
    raise Refusal(message % {"path": path, "columns": first_of(columns, 120) if columns else "–"})


def paths_of(references: Iterable[str]) -> list[str]:
    """As they are called today."""
    paths = (
        [f"{subject.name}.{each.name}" for subject, each in declared_as(reference)] or [reference.partition("#")[0]]
        for reference in references
    )
    return sorted({path for some in paths for path in some})
