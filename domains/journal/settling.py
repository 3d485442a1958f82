"""Making a table hold what its rows' layers come to, where rows may meet on one key or name a well that is gone."""

from typing import Any

from django.db.models import Q
from django.utils.translation import gettext as _

from core.refusals import Refusal
from domains.journal.columns import LAST_IMPORT, Values, is_blank
from domains.journal.ledger import Ledger, pages
from domains.journal.rows import Action, Row, State, Step


class Clash(Refusal):
    """Two rows that a merge makes one have different values in a column."""

    def __init__(self, model: Any, column: str, one: Values, other: Values) -> None:
        super().__init__(column)
        self.column, self.rows = column, (model(**one), model(**other))


def settle(ledger: Ledger, may_join_names: bool = False) -> None:
    """Write all the rows that are loaded, and their layers."""
    names: dict[Any, Ledger] = {}
    for row in list(ledger.rows.values()):
        _follow_names(row, names)
    _join_twins(ledger, may_join_names)
    wanted: dict[Row, Values | None] = {}
    for row in ledger.rows.values():
        state = row.state()
        if state.clash and not state.is_removed:
            raise Clash(ledger.model, state.clash[0], state.values, state.clash[1])
        wanted[row] = state.values if row.steps and row.should_exist(state) else None
        if not (state.is_given or ledger.columns.is_named or any(step.twin for step in row.steps)):
            row.steps = []  # nothing can bring it back
    ledger.write_rows(wanted)
    ledger.write_layers()


def _follow_names(row: Row, ledgers: dict[Any, Ledger]) -> None:
    """A row that comes back goes where its well has gone since."""
    for column, model in row.columns.links.items():
        while row.steps and row.should_exist(state := row.state()):
            pk = state.values[column]
            if pk is None or pk == (row.stored or {}).get(column):
                break
            [named] = ledgers.setdefault(model, Ledger(model)).load([pk])
            if named.stored:
                break
            merged = named.first(Action.ABSORBED)
            if not (merged and merged.twin):
                message = _("It would bring back a row of the %(kind)s “%(name)s”, which is deleted. Undo that first.")
                raise Refusal(message % {"kind": model._meta.verbose_name, "name": named.state().values["name"] or pk})
            if merged.change:
                given = max(step.position for step in row.steps if step.values.get(column) == pk or step.move)
                move = (column, pk, merged.twin.id)
                row.add(Step(Action.MOVED, merged.change, max(merged.position, given), move=move))
            else:
                for step in (step for step in row.steps if step.values.get(column) == pk):
                    step.values[column] = merged.twin.id
                if row.state().values[column] == pk:
                    row.steps.append(
                        Step(Action.MOVED, None, row.steps[-1].position, move=(column, pk, merged.twin.id))
                    )


def _living(ledger: Ledger) -> list[tuple[Row, State]]:
    states = ((row, row.state()) for row in ledger.rows.values() if row.steps)
    return [(row, state) for row, state in states if row.should_exist(state)]


def _join_twins(ledger: Ledger, may_join_names: bool) -> None:
    columns = ledger.columns
    keys = {row: columns.key_of(state.values) for row, state in _living(ledger)}
    arriving = [key for row, key in keys.items() if not row.stored or key != columns.key_of(row.stored)]
    if not arriving or columns.key == ["id"]:
        return
    ledger.load(_holders(ledger, arriving))
    holders: dict[tuple[Any, ...], Row] = {}
    for row, state in sorted(_living(ledger), key=lambda pair: pair[0].stored is None):
        key = columns.key_of(state.values)
        if (other := holders.setdefault(key, row)) is not row:
            if columns.is_named and not may_join_names:
                raise name_is_taken(state.values["name"])
            holders[key] = _join(other, row)


def name_is_taken(name: str) -> Refusal:
    return Refusal(_("The name “%(name)s” now stands for something else. Change that first.") % {"name": name})


def _holders(ledger: Ledger, keys: list[tuple[Any, ...]]) -> list[int]:
    """The stored rows that have these keys."""
    columns, found = ledger.columns.key, []
    for page in pages(range(len(keys))):
        wanted, rows = {keys[number] for number in page}, ledger.model._base_manager.order_by()
        for column, values in zip(columns, map(set, zip(*wanted, strict=True)), strict=True):
            among = Q((f"{column}__in", values - {None}))
            rows = rows.filter(among | Q((f"{column}__isnull", True)) if None in values else among)
        found += [pk for pk, *key in rows.values_list("pk", *columns) if tuple(key) in wanted]
    return found


def _join(one: Row, other: Row) -> Row:
    """Make one row of two with the same key, and return it."""
    moves = [{step.change for step in row.steps if _moves_key(row, step)} for row in (one, other)]
    if merges := moves[0] ^ moves[1]:
        merge = max(change or 0 for change in merges)
        return absorb(other, one, merge) if merge in moves[0] else absorb(one, other, merge)
    # It is the same record, entered again: had it never gone, the later changes would have been made to it.
    _hand_over(other, one, other.steps)
    if one.columns.is_named:
        other.steps = [Step(Action.ABSORBED, None, 0, twin=one)]  # so that its records find the way
    return one


def _moves_key(row: Row, step: Step) -> bool:
    return bool(step.change and step.move and step.move[0] in row.columns.key)


def absorb(host: Row, guest: Row, merge: int) -> Row:
    _hand_over(guest, host, [step for step in guest.steps if step.position > merge])
    guest.add(Step(Action.ABSORBED, merge, merge, twin=host))
    host.add(Step(Action.FILLED, merge, merge, twin=guest))
    return host


def _hand_over(giver: Row, taker: Row, steps: list[Step]) -> None:
    taker.add(*steps)
    giver.steps = [step for step in giver.steps if not any(step is given for given in steps)]
    for twin in (step.twin for step in steps if step.twin):
        for step in (step for step in twin.steps if step.twin is giver):
            step.twin = taker


def part(host: Row, guest: Row, merge: int) -> None:
    """Undo `absorb`. What was done by hand since, to the guest's values, goes with them."""
    guest.steps = [step for step in guest.steps if step.twin is not host]
    host.steps = [step for step in host.steps if step.twin is not guest]
    brought = {column for column, value in guest.state().values.items() if not is_blank(value)} - host.columns.required
    for number, step in enumerate(host.steps):
        if step.position <= merge or step.is_import or not step.change:
            continue
        if step.action == Action.REMOVED:
            guest.add(Step(Action.REMOVED, step.change, step.position))
        elif step.action == Action.GAVE:
            own = host.state(number).values
            if theirs := {c for c in step.values if c in brought and is_blank(own[c]) and c != LAST_IMPORT}:
                values = {column: step.values.pop(column) for column in host.columns.with_partners(theirs)}
                guest.add(Step(Action.GAVE, step.change, step.position, values | {LAST_IMPORT: None}))
    host.steps = [
        step
        for step in host.steps
        if step.action != Action.GAVE or step.values.keys() - {LAST_IMPORT} or step.is_import
    ]
