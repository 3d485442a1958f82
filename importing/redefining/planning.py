"""What a change of definitions would do. Nothing is written here."""

import hashlib
from collections import Counter
from collections.abc import Sequence
from copy import copy
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from django.utils.translation import gettext as _

from core.phrases import first_of
from core.refusals import Refusal
from domains.catalog import SUBJECTS, Subject
from domains.journal.columns import is_blank
from domains.keys import id_key
from domains.models import OwnColumn, OwnFormula, OwnTable
from domains.models.own import Definition, new_attr
from domains.own import formulas, loading
from domains.own.loading import model_of
from importing.redefining import checks
from importing.redefining.carrying import Move, held_in
from importing.redefining.converting import MOMENTS, NUMBERS, Values, can_convert, holds_words, surveyed
from importing.redefining.edits import AUDIENCE, Edit, Reading, values_of

State = Definition.State
SHOWN_LOSSES = 200
SHOWN_EXAMPLES = 5


class Stale(Refusal):
    """The definitions, or the values, are no longer as the person saw them."""


@dataclass
class Effects:
    examples: dict[str, str] = field(default_factory=dict)  # a value before, and after
    losses: list[tuple[int, str, str, str]] = field(default_factory=list)  # the row's id, before, after and why
    lost: int = 0
    mark: str = ""  # of all the losses, which is what a person agrees to


class Plan:
    """Raises a `Refusal` if the edits do not fit the definitions as they are now."""

    def __init__(self, name: str, edits: Sequence[Edit]) -> None:
        self.name, self.edits = name, [edit.model_copy() for edit in edits if edit.after]
        self.model = model_of(name)
        self._stored: list[Any] = [each for kind in (OwnTable, OwnColumn, OwnFormula) for each in kind.objects.all()]
        self.edited = [self._edited(edit) for edit in self.edits]
        self._wanted = [*(each for each in self._stored if each not in self.edited), *self.edited]
        self.columns = [each for each in self._wanted if isinstance(each, OwnColumn) and each.subject == name]
        self.moves: list[Move] = []
        self.formers: dict[int, OwnColumn] = {}  # by the id of the column that each is the past of
        self.cleared: list[OwnColumn] = []
        self.replaced: list[OwnColumn] = []  # columns that only change places
        if any(edit.model == "owncolumn" and {"type", "is_key", "is_time"} & edit.after.keys() for edit in self.edits):
            self._place()

    def _edited(self, edit: Edit) -> Any:
        definition = edit.definition()
        if definition is None or (edit.id and values_of(definition, edit.before) != edit.before):
            raise Stale(_("“%(name)s” has been changed since. Look at it again.") % {"name": definition or self.name})
        for name, value in edit.after.items():
            if name not in AUDIENCE:
                setattr(definition, name, value)
        return definition

    def _place(self) -> None:
        """The key, the time and the links get the indexed columns, and converted values a place beside the old."""
        old = {each.pk: each for each in self._stored if isinstance(each, OwnColumn)}
        retyped = {edit.id: edit for edit in self.edits if edit.retypes}
        self.columns = [column if column in self.edited else copy(column) for column in self.columns]
        live = [column for column in self.columns if column.state == State.IN_USE]
        for column in live:
            if column.pk in retyped or not (column.is_in_json or column.attr == column.indexed_attr):
                column.attr = new_attr()
        for column in live if self.name not in SUBJECTS.declared else ():
            if column.indexed_attr not in {"", *(other.attr for other in self.columns)}:
                column.attr = column.indexed_attr
        for column in (column for column in live if column.pk):
            if column.pk in retyped:
                self._retype(old[column.pk], column, retyped[column.pk])
            elif column.attr != old[column.pk].attr:
                self.moves.append(Move(old[column.pk], column, Reading()))
                self.cleared.append(old[column.pk])
                self.replaced.append(column)

    def _retype(self, old: OwnColumn, new: OwnColumn, edit: Edit) -> None:
        if edit.reading.converts and not can_convert(old, new):
            raise Refusal(
                _("%(old)s cannot be converted to %(new)s.") % {"old": old.unit or "–", "new": new.unit or "–"}
            )
        if holds_words(old) and new.type in (*NUMBERS, *MOMENTS):
            words = {held[old.attr] for _pk, held in held_in(self.model, [old])}
            edit.reading = surveyed(edit.reading, words, new)
        restored = OwnColumn.objects.get(pk=edit.restores) if edit.restores else None
        self.moves.append(Move(old, new, edit.reading, restored))
        self.cleared += [restored] if restored else []
        former = OwnColumn(subject=self.name, name=old.name, label_en=old.label_en, state=State.FORMER, unit=old.unit)
        former.type = OwnColumn.Type.CATEGORY if old.type in OwnColumn.LINKS else old.type  # links, by their names
        self.formers[old.pk] = former
        if old.is_in_json:
            former.attr = old.attr
        else:
            self.moves.append(Move(old, former, Reading()))
            self.cleared.append(old)

    @cached_property
    def _built(self) -> tuple[dict[str, Subject], list[tuple[OwnFormula, str]]]:
        checks.check_columns(self.name, self.columns)  # no subject can be built without a key
        others = [each for each in self._wanted if not (isinstance(each, OwnColumn) and each.subject == self.name)]
        return _build([*others, *self.columns])

    @property
    def subject(self) -> Subject | None:
        """As it would be. None if its table would be retired."""
        return self._built[0].get(self.name)

    @cached_property
    def broken(self) -> list[tuple[OwnFormula, str]]:
        """The formulas that would not work, with the reasons, but for those that are out of order already."""
        faults = self._built[1]
        already = [formula for formula, _fault in _build(self._stored)[1]] if faults else []
        return [(formula, fault) for formula, fault in faults if formula in self.edited or formula not in already]

    def check(self) -> None:
        if self.subject is None:
            if all(isinstance(each, OwnTable) for each in self.edited):
                return
            raise Refusal(_("It is retired. Bring it back first."))
        for formula, fault in self.broken:
            message = _("The formula “%(name)s” would not work. %(fault)s Change or retire it first.")
            raise Refusal(fault if formula in self.edited else message % {"name": formula, "fault": fault})
        checks.check_subject(self.subject, self.edited)
        key = [column for column in self.columns if column.is_key and column.state == State.IN_USE]
        stored = OwnColumn.objects.filter(subject=self.name, is_key=True, state=State.IN_USE)
        if set(key) != set(stored) or any(column.pk in self.formers for column in key):
            self._check_key(key)

    def _check_key(self, key: list[OwnColumn]) -> None:
        moved = {move.target.pk: move for move in self.moves}
        moves = [moved.get(column.pk) or Move(column, column, Reading()) for column in key]
        rows = held_in(self.model, [column for move in moves for column in move.reads])
        seen = Counter(tuple(_as_key(move.target, move.of(held)[0]) for move in moves) for _pk, held in rows)
        for number, column in enumerate(key):
            blanks = sum(count for values, count in seen.items() if is_blank(values[number]))
            if blanks and (len(key) == 1 or column.is_time):
                message = _("“%(column)s” cannot tell the rows apart. The rows where it is blank: %(count)d.")
                raise Refusal(message % {"column": column, "count": blanks})
        readers = [Values(column) for column in key]
        if shared := [values for values, count in seen.items() if count > 1][:SHOWN_LOSSES]:
            texts = [" ".join(map(Values.text, readers, values)) for values in shared]
            raise Refusal(_("Several rows would have the same key: %(keys)s.") % {"keys": first_of(texts, 5)})

    @cached_property
    def effects(self) -> Effects:
        effects, digest = Effects(), hashlib.sha256()
        for move in (move for move in self.moves if move.target.pk in self.formers):
            old, new = move.conversion.source, move.conversion.target
            for pk, held in held_in(self.model, move.reads):
                was, (value, why) = held[move.source.attr], move.of(held)
                if why:
                    effects.lost += 1
                    digest.update(repr((pk, was)).encode())
                    if effects.lost <= SHOWN_LOSSES:
                        effects.losses.append((pk, old.shown(was), new.shown(value), why))
                elif len(effects.examples) < SHOWN_EXAMPLES and not is_blank(value):
                    effects.examples[old.shown(was)] = new.shown(value)
        effects.mark = digest.hexdigest() if effects.lost else ""
        return effects


def _as_key(column: OwnColumn, value: Any) -> Any:
    """Imports take two spellings of a word for one."""
    return id_key(value).upper() if holds_words(column) else value


def _build(definitions: Sequence[Any]) -> tuple[dict[str, Subject], list[tuple[OwnFormula, str]]]:
    columns = sorted(
        (_unattached(each) for each in definitions if isinstance(each, OwnColumn)), key=lambda c: c.position
    )
    subjects = loading.declared_by([each for each in definitions if isinstance(each, OwnTable)], columns)
    in_use = [each for each in definitions if isinstance(each, OwnFormula) and each.state == State.IN_USE]
    results = {
        name: formulas.applied(each, [f for f in in_use if f.subject == name]) for name, each in subjects.items()
    }
    return {name: each for name, (each, _faults) in results.items()}, [
        f for _each, its in results.values() for f in its
    ]


def _unattached(column: OwnColumn) -> OwnColumn:
    """No model has a new column until it is saved, so the JSON that is to hold it stands in."""
    if column.is_in_json and column.attr not in {each.name for each in model_of(column.subject).own_fields}:
        column = copy(column)
        column.attr = "own"
    return column
