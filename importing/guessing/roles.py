"""What each column says of its row, and which of them dates it."""

from collections.abc import Collection, Sequence
from typing import Any

from django.utils.translation import gettext_lazy as _

from domains.catalog import Role
from domains.models import OwnColumn
from importing.guessing.types import DATES, FIGURES, Guess, holds_currencies
from importing.guessing.vocabulary import Sort

Type = OwnColumn.Type
_OF_WORDS = (Role.STATUS, Role.KIND, Role.CAUSE, Role.SEVERITY, Role.PRIORITY, Role.PARTY, Role.UNIT, Role.CURRENCY)
# The roles that a column of each type may have.
ROLES: dict[str, tuple[Role, ...]] = {
    Type.CATEGORY: (*_OF_WORDS, Role.FULL_NAME, Role.DESCRIPTION),
    Type.TEXT: (Role.DESCRIPTION, Role.CAUSE, Role.FULL_NAME),
    Type.ID: (Role.REFERENCE,),
    Type.VENDOR: (Role.PARTY,),
    **dict.fromkeys(DATES, (Role.START, Role.END, Role.DUE_DATE, Role.DONE_DATE)),
    Type.NUMBER: (Role.COST, Role.DURATION, Role.DEPTH, Role.PRIORITY),
    Type.MONEY: (Role.COST,),
}
ROLE_LABELS: dict[str, Any] = {
    Role.STATUS: _("Status"),
    Role.KIND: _("Kind"),
    Role.CAUSE: _("Cause"),
    Role.SEVERITY: _("Severity"),
    Role.PRIORITY: _("Priority"),
    Role.PARTY: _("Who"),
    Role.FULL_NAME: _("Name"),
    Role.DESCRIPTION: _("Description"),
    Role.REFERENCE: _("Reference"),
    Role.CURRENCY: _("Currency"),
    Role.UNIT: _("Unit"),
    Role.START: _("Start"),
    Role.END: _("End"),
    Role.DUE_DATE: _("Due date"),
    Role.DONE_DATE: _("Done date"),
    Role.COST: _("Cost"),
    Role.DURATION: _("Duration"),
    Role.DEPTH: _("Depth"),
}
ORDINARY_TIME = 2  # as `words.toml` ranks dates


def assign_roles(guesses: Sequence[Guess], taken: Collection[str] = ()) -> None:
    """Each role goes to one column: that whose header says least besides."""
    given = {*taken, ""}
    if any(guess.column.type == Type.VENDOR for guess in guesses):
        given.add(Role.PARTY)
    for guess in sorted(guesses, key=lambda guess: len(guess.phrase.parts)):
        role = _role_of(guess, guesses)
        if role not in given and role in ROLES.get(guess.column.type, ()):
            guess.column.role = role
            given.add(role)
    prose = [guess.column for guess in guesses if guess.column.type == Type.TEXT and not guess.column.role]
    if prose and Role.DESCRIPTION not in given:
        prose[0].role = Role.DESCRIPTION


def _role_of(guess: Guess, all_: Sequence[Guess]) -> str:
    if holds_currencies(guess):
        is_used = any(other.column.type == Type.MONEY and not other.column.unit for other in all_)
        return Role.CURRENCY if is_used else ""
    if guess.column.refers_to:
        return Role.REFERENCE
    if guess.sort == Sort.DATES:
        return str(guess.phrase.first("role") or "")
    role = guess.phrase.head.role
    is_bare_figure = guess.column.type in FIGURES and role in (Role.DURATION, Role.DEPTH) and not guess.column.unit
    return "" if role == Role.CURRENCY or is_bare_figure else role


def choose_time(guesses: Sequence[Guess], row_count: int) -> Guess | None:
    """When the row happened, rather than when it is due. A birthday dates nothing."""
    dates = [guess for guess in guesses if guess.sort == Sort.DATES and time_rank(guess) > 0 and guess.cells.shapes]
    return max(dates, key=lambda guess: (2 * guess.cells.blanks <= row_count, time_rank(guess)), default=None)


def time_rank(guess: Guess) -> int:
    ranks = [term.time for term in guess.phrase.terms if term.time]
    is_known = all(part.term and not part.term.qualifies for part in guess.phrase.parts)
    return min([*ranks, *([] if is_known and ranks else [ORDINARY_TIME + bool(ranks)])])
