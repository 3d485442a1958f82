"""A row as its layers, and what they come to.

While a site has one source, each layer lies over those before it. With several, each source's layers come to its own
version of the row. The versions lie over each other by rank, and the edits by hand over them all.
"""

import math
from dataclasses import dataclass, field
from typing import Any

from domains.journal.columns import LAST_IMPORT, Columns, Values, is_blank
from domains.journal.ranking import Ranking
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

    @property
    def is_edit(self) -> bool:
        """Whether it gives values by hand. Such a layer blanks the row's import."""
        is_made = self.action == Action.GAVE or (self.action == Action.CREATED and self.change is not None)
        return is_made and self.values.get(LAST_IMPORT, 0) is None


@dataclass
class State:
    values: Values
    given: set[str] = field(default_factory=set)  # the columns that some layer gave
    is_given: bool = False  # by some change that still stands
    is_removed: bool = False
    clash: tuple[str, Values] | None = None  # a column in which an absorbed twin differs, and that twin's values


@dataclass(eq=False)
class Row:
    columns: Columns
    ranking: Ranking
    id: int
    steps: list[Step]
    stored: Values | None  # what its table holds

    def add(self, *steps: Step) -> None:
        self.steps = sorted([*self.steps, *steps], key=lambda step: step.position)

    def first(self, *actions: str) -> Step | None:
        return next((step for step in self.steps if step.action in actions), None)

    def state(self, until: int | None = None) -> State:
        """What the steps come to, or the first `until` of them."""
        steps = self.steps[:until]
        in_order = self._in_order(steps)
        return self._by_rank(steps, in_order) if self._is_ranked(steps) else in_order

    def versions(self, until: int | None = None) -> dict[int, Values]:
        """By source, the highest first, the values that each gives."""
        states = self._of_sources(self.steps[:until])
        return {source: {c: state.values[c] for c in state.given} for source, state in states.items()}

    def edits(self, until: int | None = None) -> Values:
        """The values given by hand. An import replaces them only while the site has one source."""
        edits: Values = {}
        for number, step in enumerate(self.steps[:until]):
            if step.is_edit:
                edits |= {c: v for c, v in step.values.items() if step.action == Action.GAVE or not is_blank(v)}
            elif step.action in GIVING and not self.ranking.is_ranked(step):
                edits = {column: value for column, value in edits.items() if column not in step.values}
            elif step.move and edits.get(step.move[0]) == step.move[1]:
                edits[step.move[0]] = step.move[2]
            elif step.action == Action.FILLED and step.twin:
                other = step.twin.state().values
                filled = {column: other[column] if is_blank(value) else value for column, value in edits.items()}
                edits = self._edits_from(step.twin, number) | filled
        return {column: value for column, value in edits.items() if column != LAST_IMPORT}

    def _edits_from(self, twin: "Row", number: int) -> Values:
        """Those that the merge at this step brings. The well that is kept takes only what it lacks."""
        own = self._in_order(self.steps[:number]).values if self.columns.is_named else {}
        return {c: value for c, value in twin.edits().items() if not is_blank(value) and is_blank(own.get(c))}

    def edit_that_settles(self, column: str, source: int) -> Step | None:
        """The edit by hand whose value the column holds, unless the source has given another value since."""
        numbers = [number for number, step in enumerate(self.steps) if step.is_edit and column in step.values]
        if not numbers or column not in self.edits():
            return None
        then, now = (self.versions(until).get(source, {}).get(column) for until in (numbers[-1] + 1, None))
        return self.steps[numbers[-1]] if agree(then, now) else None

    def _is_ranked(self, steps: list[Step]) -> bool:
        twins = (step.twin for step in steps if step.action == Action.FILLED and step.twin)
        return self.ranking.may_have_had_several and (
            any(map(self.ranking.is_ranked, steps)) or any(twin._is_ranked(twin.steps) for twin in twins)
        )

    def _in_order(self, steps: list[Step], source: int | None = None) -> State:
        """Each step over those before it: all of them, or one source's alone."""
        state = State(dict(self.columns.defaults))
        for step in steps if source is None else (step for step in steps if self._counts_for(source, step)):
            if step.action in GIVING:
                _give(state, step.values)
            elif step.action == Action.OUTLINED and not state.is_given:
                state.values |= step.values
            elif step.action == Action.REMOVED and source is not None:
                state = State(dict(self.columns.defaults))
            elif step.action == Action.REMOVED:
                state.is_removed = True
            elif step.move and state.values[step.move[0]] == step.move[1]:
                state.values[step.move[0]] = step.move[2]
            elif step.action == Action.FILLED and (twin := step.twin):
                self._fill(state, twin.state() if source is None else twin._in_order(twin.steps, source))
        return state

    def _counts_for(self, source: int, step: Step) -> bool:
        if step.action not in (*GIVING, Action.REMOVED):
            return True
        is_by_hand = (
            step.is_edit if step.action == Action.GAVE else step.action == Action.REMOVED and not step.is_import
        )
        return not is_by_hand and self.ranking.source_of(step) == source

    def _of_sources(self, steps: list[Step]) -> dict[int, State]:
        states = ((source, self._in_order(steps, source)) for source in self.ranking.order)
        return {source: state for source, state in states if state.is_given}

    def _by_rank(self, steps: list[Step], in_order: State) -> State:
        """A source's blank is no value, and a row stays for as long as any source gives it."""
        columns, edits, states = self.columns, self.edits(len(steps)), list(self._of_sources(steps).values())
        values = columns.defaults | {column: in_order.values[column] for column in columns.required}
        values |= {column: states[-1].values[column] for column in states[-1].given} if states else {}
        for state in reversed(states[:-1]):
            self._lay_over(values, state)
        values |= edits | {column: in_order.values[column] for column in columns.identity}
        values[LAST_IMPORT] = states[0].values[LAST_IMPORT] if states and not edits else None
        is_deleted = any(step.action == Action.REMOVED and not step.is_import for step in steps)
        is_held = bool(states) or any(step.is_edit and step.action == Action.CREATED for step in steps)
        return State(
            values,
            in_order.given,
            in_order.is_given,
            is_removed=is_deleted or (in_order.is_removed and not is_held),
            clash=in_order.clash if any(state.clash for state in states) else None,  # two sources may differ
        )

    def _lay_over(self, values: Values, higher: State) -> None:
        """A figure brings its unit. Amounts in another currency than the higher source's go."""
        for column in higher.given - self.columns.unranked:
            if not is_blank(higher.values[column]):
                is_alike = all(values[unit] == higher.values[unit] for unit in self.columns.units_of([column]))
                values |= {
                    c: higher.values[c] for c in ([column] if is_alike else self.columns.with_partners([column]))
                }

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
            state.is_given, state.given = True, set(twin.given)
            return
        for column, value in twin.values.items():
            if is_blank(value) or column == LAST_IMPORT or column in columns.key or column.endswith("_unit"):
                continue
            if is_blank(state.values[column]):
                state.values |= {partner: twin.values[partner] for partner in columns.with_partners([column])}
                state.given |= columns.with_partners([column])
            elif columns.fields[column].editable and not (columns.is_named or agree(value, state.values[column])):
                state.clash = state.clash or (column, twin.values)


def _give(state: State, values: Values) -> None:
    """A row's import is the last change that made a difference to it."""
    if not state.is_given or any(state.values[c] != value for c, value in values.items() if c != LAST_IMPORT):
        state.values |= values
    state.given |= values.keys()
    state.is_given = True


def agree(one: Any, other: Any) -> bool:
    """The same quantity, from files in two units, differs in its last digits."""
    return math.isclose(one, other, rel_tol=1e-11) if isinstance(one, float) and other is not None else one == other
