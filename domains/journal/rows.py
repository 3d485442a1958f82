"""A row as its layers, and what they come to."""

import math
from dataclasses import dataclass, field
from typing import Any

from domains.journal.columns import LAST_IMPORT, Columns, Values, is_blank
from domains.models import Layer

Action = Layer.Action
GIVING = (Action.CREATED, Action.GAVE)
MERGING = (Action.ABSORBED, Action.FILLED)


@dataclass
class Step:
    """A layer in memory."""

    action: str
    change: int | None
    position: int
    values: Values = field(default_factory=dict)
    twin: "Row | None" = None  # of a merge's two rows, the other
    move: tuple[str, int, int] | None = None  # the column, from and to

    @property
    def is_import(self) -> bool:
        return self.values.get(LAST_IMPORT) is not None


@dataclass
class State:
    values: Values
    is_given: bool = False  # by some change that still stands
    is_removed: bool = False
    clash: tuple[str, Values] | None = None  # a column in which an absorbed twin differs, and that twin's values


@dataclass(eq=False)
class Row:
    columns: Columns
    id: int
    steps: list[Step]
    stored: Values | None  # what its table holds

    def add(self, *steps: Step) -> None:
        self.steps = sorted([*self.steps, *steps], key=lambda step: step.position)

    def first(self, *actions: str) -> Step | None:
        return next((step for step in self.steps if step.action in actions), None)

    def state(self, until: int | None = None) -> State:
        """What the steps come to, or the first `until` of them."""
        state = State(dict(self.columns.defaults))
        for step in self.steps[:until]:
            if step.action in GIVING:
                _give(state, step.values)
            elif step.action == Action.OUTLINED and not state.is_given:
                state.values |= step.values
            elif step.action == Action.REMOVED:
                state.is_removed = True
            elif step.move and state.values[step.move[0]] == step.move[1]:
                state.values[step.move[0]] = step.move[2]
            elif step.action == Action.FILLED and step.twin:
                self._fill(state, step.twin.state())
        return state

    def should_exist(self, state: State) -> bool:
        """A well that nothing gives any longer stays while records name it, which is settled last."""
        return (state.is_given or self.columns.is_named) and not (state.is_removed or self.first(Action.ABSORBED))

    def outline(self, values: Values, position: int) -> Step:
        return Step(Action.OUTLINED, None, position, {c: values[c] for c in self.columns.required if c in values})

    def _fill(self, state: State, twin: State) -> None:
        if not twin.is_given:
            return
        columns = self.columns
        if not state.is_given:
            state.values = twin.values | {c: state.values[c] for c in ("name", "key") if columns.is_named}
            state.is_given = True
            return
        for column, value in twin.values.items():
            if is_blank(value) or column == LAST_IMPORT or column in columns.key or column.endswith("_unit"):
                continue
            if is_blank(state.values[column]):
                state.values |= {partner: twin.values[partner] for partner in columns.with_partners([column])}
            elif columns.fields[column].editable and not (columns.is_named or _agree(value, state.values[column])):
                state.clash = state.clash or (column, twin.values)


def _give(state: State, values: Values) -> None:
    """A row's source is the last change that made a difference to it."""
    if not state.is_given or any(state.values[c] != value for c, value in values.items() if c != LAST_IMPORT):
        state.values |= values
    state.is_given = True


def _agree(one: Any, other: Any) -> bool:
    """The same quantity, from files in two units, differs in its last digits."""
    return math.isclose(one, other, rel_tol=1e-11) if isinstance(one, float) else one == other
