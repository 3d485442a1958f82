"""What each column says of its row, and which of them dates it."""

from collections.abc import Collection, Sequence
from typing import Any

from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from domains.catalog import Role
from domains.models import OwnColumn
from importing.dates import meanings_of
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
ROLE_TITLES: dict[str, Any] = {
    Role.STATUS: _("status"),
    Role.KIND: _("kind"),
    Role.CAUSE: _("cause"),
    Role.SEVERITY: _("severity"),
    Role.PRIORITY: _("priority"),
    Role.PARTY: _("who"),
    Role.FULL_NAME: _("name"),
    Role.DESCRIPTION: _("description"),
    Role.REFERENCE: _("reference"),
    Role.CURRENCY: _("currency"),
    Role.UNIT: _("unit"),
    Role.START: _("start"),
    Role.END: _("end"),
    Role.DUE_DATE: _("due date"),
    Role.DONE_DATE: _("date done"),
    Role.COST: _("cost"),
    Role.DURATION: _("duration"),
    Role.DEPTH: _("depth"),
}
MOSTLY, MOST_DATES = 0.8, 1000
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
        return _role_of_date(guess)
    if guess.column.type in FIGURES:
        role = guess.phrase.head.role
        rivals = [o for o in all_ if o.phrase.first("role") == role and len(o.phrase.parts) <= len(guess.phrase.parts)]
        return role if len(rivals) == 1 and (guess.column.unit or role not in (Role.DURATION, Role.DEPTH)) else ""
    return _role_of_words(guess)


def _role_of_words(guess: Guess) -> str:
    """A “cause category” is a cause, and a name that many rows share is not a row's own."""
    phrase, values = guess.phrase, guess.cells.values
    role, other = phrase.head.role, next((term.role for term in phrase.terms[1:] if term.role), "")
    if role == Role.FULL_NAME and len(values) < MOSTLY * values.total():
        return other
    if (role == Role.KIND or phrase.head.type == Type.ID) and other == Role.CAUSE:
        return other
    return "" if role == Role.CURRENCY else role


def _role_of_date(guess: Guess) -> str:
    """Nothing was done on a day that is yet to come."""
    role, today = str(guess.phrase.first("role") or ""), timezone.localdate()
    texts = list(guess.cells.values)[:MOST_DATES] if role == Role.DONE_DATE else []
    ahead = [all(moment.value.date() > today for moment in meanings_of(text)) for text in texts]
    return Role.END if sum(ahead) > (1 - MOSTLY) * len(ahead) else role


def choose_time(guesses: Sequence[Guess], row_count: int) -> Guess | None:
    """When the row happened, rather than when it is due. A birthday dates nothing."""
    dates = [guess for guess in guesses if guess.sort == Sort.DATES and time_rank(guess) > 0 and guess.cells.shapes]
    return max(dates, key=lambda guess: (2 * guess.cells.blanks <= row_count, time_rank(guess)), default=None)


def time_rank(guess: Guess) -> int:
    ranks = [term.time for term in guess.phrase.terms if term.time]
    is_known = all(part.term and not part.term.qualifies for part in guess.phrase.parts)
    return min([*ranks, *([] if is_known and ranks else [ORDINARY_TIME + bool(ranks)])])
