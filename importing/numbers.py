"""A column's numbers: which decimal mark they are written with, and what they come to."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

from django.utils.translation import gettext as _

from domains.numerals import LARGEST, split_number
from importing import advice
from importing.forms import Form, Votes
from importing.report import Ambiguous, BadValue
from importing.sheets import Exact

_PLAIN = re.compile(r"[-+.\deE\n]*", re.ASCII)
_LIKE_THOUSANDS = re.compile(r"-?[1-9]\d{0,2}\.\d{3}")
SHAPES = str.maketrans("23456789", "1" * 8)


def read_number(text: str, form: Form[str]) -> tuple[str, str]:
    """Return the number as Python writes it, and the unit or currency beside it."""
    if type(text) is Exact:
        digits, _space, label = text.partition(" ")
        return digits, label
    written = split_number(text)
    if written is None:
        raise BadValue(advice.NULL.after(_("is not a number.")))
    if written.is_ambiguous and not form.is_settled:
        one, other = written.values.values()
        raise Ambiguous(advice.DECIMAL.after(_("may be %(one)s or %(other)s."), one=one, other=other))
    if form.choice not in written.values:
        raise BadValue(_("does not have the decimal mark of its column, “%(mark)s”.") % {"mark": form.choice})
    return written.values[form.choice], written.label


def unmistakable(number: str, mark: str) -> str:
    """A number that came typed, as a file's cell. 750.125 would pass for thousands in a column of rupiah."""
    return (number + "0" * bool(_LIKE_THOUSANDS.fullmatch(number))).replace(".", mark)


def plain_floats(cells: Sequence[str]) -> list[float] | None:
    """Read cells that are all bare numbers with a decimal point, at C speed."""
    try:
        values = list(map(float, cells)) if _PLAIN.fullmatch("\n".join(cells)) else None
    except ValueError:
        return None
    return values if values and max(map(abs, values)) < LARGEST else None


@dataclass
class NumberSurvey:
    """What all the cells of a column say about how it is written."""

    votes: Votes[str] = field(default_factory=Votes)
    labels: Counter[str] = field(default_factory=Counter)
    numbers: int = 0
    others: int = 0  # cells that are neither numbers nor missing

    def see(self, cells: Sequence[str], missing: frozenset[str]) -> None:
        typed = [cell for cell in cells if type(cell) is not Exact]
        if exact := len(cells) - len(typed):
            self.numbers += exact
            self.labels.update(cell.partition(" ")[2] for cell in cells if type(cell) is Exact and " " in cell)
        # Only a number's shape matters here, and there are few of those.
        if _PLAIN.fullmatch(joined := "\n".join(typed)):
            typed = joined.translate(SHAPES).split("\n")
        for text, count in Counter(typed).items():
            if text.strip().casefold() in missing:
                continue
            if (written := split_number(text)) is None:
                self.others += count
                continue
            self.numbers += count
            if written.label:
                self.labels[written.label] += count
            if len(written.values) == 1:
                self.votes.counts[next(iter(written.values))] += count
            self.votes.has_ambiguous |= written.is_ambiguous
