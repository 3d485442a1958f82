"""Keeping a process's catalog in step with the definitions. `core.generations.catch_up` calls `load` after a change."""

import logging
from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import Any

from domains.catalog import SUBJECTS, Entity, Subject, faults_of
from domains.models import OwnColumn, OwnFormula, OwnTable
from domains.models.base import Extensible
from domains.own import declaring, rules, tables
from domains.own.formulas import with_formulas

logger = logging.getLogger(__name__)
IN_USE = OwnTable.State.IN_USE

LISTENERS: list[Callable[[], None]] = []  # each is called once the catalog has changed


def load() -> None:
    adopt(list(OwnTable.objects.all()), list(OwnColumn.objects.all()), list(OwnFormula.objects.filter(state=IN_USE)))


def adopt(
    own_tables: Sequence[OwnTable], own_columns: Sequence[OwnColumn], own_formulas: Sequence[OwnFormula] = ()
) -> None:
    columns: dict[str, list[OwnColumn]] = defaultdict(list)
    for column in own_columns:
        columns[column.subject].append(column)
    for name, shipped in SUBJECTS.declared.items():
        if issubclass(shipped.model, Extensible):
            tables.attach(shipped.model, columns[name])
    tables.set_defined([tables.define(table, columns[table.name]) for table in own_tables])

    built = declared_by(own_tables, own_columns)
    if own_tables or own_columns or own_formulas or SUBJECTS.own:
        calculated = (
            with_formulas(each, [f for f in own_formulas if f.subject == name]) for name, each in built.items()
        )
        changed = (subject for subject in calculated if subject is not SUBJECTS.declared.get(subject.name))
        SUBJECTS.set_own({subject.name: subject for subject in changed if _is_sound(subject)})
        for listener in LISTENERS:
            listener()


def declared_by(own_tables: Sequence[OwnTable], own_columns: Sequence[OwnColumn]) -> dict[str, Subject]:
    """Every subject, before its formulas. Its model must have these columns already."""
    in_use: dict[str, list[OwnColumn]] = defaultdict(list)
    for column in (column for column in own_columns if column.state == IN_USE):
        in_use[column.subject].append(column)
    built = [declaring.extended(shipped, own) for name, shipped in SUBJECTS.declared.items() if (own := in_use[name])]
    built += [declaring.table_subject(table, in_use[table.name]) for table in own_tables if table.state == IN_USE]
    subjects = SUBJECTS.declared | {subject.name: rules.with_rules(subject) for subject in built}
    wells = next(subject for subject in subjects.values() if subject.lists == Entity.WELL)
    return {name: rules.with_columns_of(wells, subject) for name, subject in subjects.items()}


def _is_sound(subject: Subject) -> bool:
    """Definitions are checked as they are saved, but one that a release disagrees with must not stop the site."""
    if faults := faults_of(subject):
        logger.error("The definitions of %s are left out: %s.", subject.name, "; ".join(faults))
    return not faults


def model_of(name: str) -> Any:
    """Also of a retired table."""
    return SUBJECTS.declared[name].model if name in SUBJECTS.declared else tables.model_for(name)


def subject_with(name: str, drafts: Sequence[OwnColumn]) -> Subject:
    """The subject as it would be with these columns, for their import, or to check them. Its table may be a draft."""
    columns = [*OwnColumn.objects.filter(subject=name, state=IN_USE), *drafts]
    if name in SUBJECTS.declared:
        return declaring.extended(SUBJECTS.declared[name], columns)
    return declaring.table_subject(OwnTable.objects.get(name=name), columns)
