"""A table's definitions and their history, as its page lists them."""

from collections.abc import Iterator
from typing import Any

from django.contrib.auth.models import Group
from django.utils.text import capfirst
from django.utils.translation import gettext as _

from domains.admin.columns import language
from domains.catalog import SUBJECTS, Kind, Subject
from domains.formulas.calculated import formula_of
from domains.formulas.syntax import as_shown
from domains.models import DefinitionChange, OwnColumn, OwnFormula
from domains.own.formulas import applied
from importing.guessing.roles import ROLE_TITLES
from importing.redefining.edits import AUDIENCE, Edit


def traits_of(column: OwnColumn) -> list[str]:
    other = SUBJECTS.get(column.refers_to)
    traits = [
        column.is_key and _("key"),
        column.is_time and _("dates the row"),
        column.is_level and _("a level"),
        ROLE_TITLES.get(column.role),
        other and f"→ {other.label(language())}",
    ]
    return [str(trait) for trait in traits if trait]


def formula_text(stored: str, subject: Subject | None) -> str:
    return as_shown(stored, subject, language()) if subject else stored


def sort_of(formula: OwnFormula, subject: Subject | None) -> str:
    """What it declares, with its unit. Nothing, if it is not at work."""
    field = subject.by_name.get(formula.name) if subject else None
    declared = field or (subject.ratio_by_name.get(formula.name) if subject else None)
    if declared is None or (formula_of(declared) != formula):
        return ""
    sort = _("measure") if not field else _("condition") if field.kind == Kind.FLAG else _("calculated column")
    return f"{sort} ({declared.unit})" if declared.unit else sort


def fault_of(formula: OwnFormula, subject: Subject | None) -> str:
    """Why it is in use, and yet not at work. A release may have changed a field that it uses."""
    if subject is None or formula.state != formula.State.IN_USE or sort_of(formula, subject):
        return ""
    return next((fault for _formula, fault in applied(subject, [formula])[1]), "")


def formula_line(formula: OwnFormula, subject: Subject | None) -> tuple[OwnFormula, str, str, str]:
    return formula, formula_text(formula.text, subject), sort_of(formula, subject), fault_of(formula, subject)


def group_names(ids: list[int]) -> str:
    return ", ".join(Group.objects.filter(pk__in=ids).order_by("name").values_list("name", flat=True))


def described(edits: list[Edit], subject: Subject | None) -> Iterator[dict[str, Any]]:
    """For each edit, what `admin/parts/edit.html` shows."""
    for edit in edits:
        definition = edit.definition()
        summary = f"{capfirst(definition._meta.verbose_name)} “{definition.labels[language()]}”"
        if "name" in edit.after:
            yield {"summary": f"{summary}: {_('added')}", "values": []}
        else:
            values = [_change_in(definition, name, edit, subject) for name in edit.after]
            yield {"summary": summary, "values": [each for each in values if each[1] != each[2]]}


def _change_in(definition: Any, name: str, edit: Edit, subject: Subject | None) -> tuple[str, ...]:
    values = (edit.before[name], edit.after[name])
    if name in AUDIENCE:
        return (_("Readers") if name == "readers" else _("Editors"), *map(group_names, values))
    stored = definition._meta.get_field(name)
    titles = ROLE_TITLES if name == "role" else dict(stored.flatchoices)

    def shown(value: Any) -> str:
        if isinstance(value, bool):
            return _("yes") if value else _("no")
        if isinstance(value, list):
            return ", ".join(value)
        return (
            formula_text(value, subject) if name == "text" else str(titles.get(value, "" if value is None else value))
        )

    return (capfirst(stored.verbose_name), *map(shown, values))


def history_of(name: str, most: int | None) -> list[dict[str, Any]]:
    changes = DefinitionChange.objects.filter(subject=name).select_related("made_by", "undone_by")[:most]
    return [
        {"change": change, "edits": described([Edit(**each) for each in change.edits], SUBJECTS.get(name))}
        for change in changes
    ]
