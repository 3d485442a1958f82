"""What tells rows apart, in this file and in the next.

Much is unique in one file by luck, and a wrong key overwrites rows. So a key must also be plausible, and where none is
the importer makes IDs, which never overwrite.
"""

import re
from collections import Counter
from collections.abc import Sequence
from datetime import datetime
from itertools import combinations, pairwise

from django.utils.translation import gettext as _

from domains.catalog import Role
from domains.keys import id_key, name_key
from domains.models import OwnColumn
from domains.models.own import MAX_KEY_COLUMNS
from importing.cells import ROW_NUMBERS, RUNNING_NUMBER
from importing.dates import meanings_of
from importing.guessing.contents import SAMPLE_ROWS, Contents
from importing.guessing.types import Guess
from importing.guessing.vocabulary import Phrase, Sort
from importing.headers import header_key

Type = OwnColumn.Type
_DIMENSIONS = (*OwnColumn.LINKS, Type.CATEGORY, Type.ID, Type.FIELD, Type.AREA)
_OF_EVENTS = (Role.CAUSE, Role.KIND, Role.SEVERITY)
FULL = 0.9  # the share of a series' periods and members that have a row
FEWEST_PERIODS = 3
BEYOND_LUCK = 100  # rows


def choose_key(guesses: Sequence[Guess], contents: Contents, table: Phrase) -> list[Guess]:
    time = next((guess for guess in guesses if guess.column.is_time), None)
    own_id = _own_id(guesses, time, table)
    for key in (own_id, _series(guesses, time)):
        if key and not any(guess.cells.blanks for guess in key) and _is_unique(key, contents):
            return key
    if len(own_id) == 1 and len((cells := own_id[0].cells).values) >= FULL * len(cells.sample):
        message = _(
            "“%(column)s” is not the key, as some of its cells are blank or repeated. Each row gets an ID instead."
        )
        own_id[0].notes.append(message % {"column": cells.header})
    return []


def _own_id(guesses: Sequence[Guess], time: Guess | None, table: Phrase) -> list[Guess]:
    """The first ID, unless it is that of something else which the rows are about."""
    named = (guess for guess in guesses if guess.column.type in (Type.ID, *OwnColumn.LINKS))
    candidates = [guess for guess in named if not _numbers_the_rows(guess)]
    own = [guess for guess in candidates if _is_of(guess, table)]
    first = next((guess for guess in candidates if guess.column.type == Type.ID), None)
    if time is None and candidates[:1] == list(guesses[:1]):
        first = next(iter(candidates), None)
    if not (found := next(iter(own), first)) or found.column.refers_to:
        return []
    is_standing = found.column.type != Type.ID or any(term.standing for term in found.phrase.terms)
    is_register = time is None or any(term.standing for term in time.phrase.terms)
    if time and not is_register and (is_standing or _is_bare(found)) and len(time.cells.values) == 1:
        return [time, found]  # how things stood on one day
    if own:
        return [found] if is_register or found.column.type == Type.ID else []
    is_early = guesses.index(found) < 3
    return [found] if is_early and (is_register or (not is_standing and _numbers_events(found))) else []


def _numbers_events(guess: Guess) -> bool:
    """Its header says so, or there are too many for luck, or they were given out in turn."""
    numbers = [list(map(int, re.findall(r"\d{1,30}", text))) for text in guess.cells.sample]
    is_said = all(part.term for part in guess.phrase.parts)
    return is_said or len(numbers) >= BEYOND_LUCK or sorted(numbers) in (numbers, numbers[::-1])


def _is_bare(guess: Guess) -> bool:
    return len(guess.phrase.parts) == 1 and guess.phrase.head.type == Type.ID


def _is_of(guess: Guess, table: Phrase) -> bool:
    """As “Ship ID” is in a table of ships."""
    noun = table.parts[-1 if table.lang == "en" else 0]
    names = [
        {part.term.en if part.term else part.text.removesuffix("s") for part in p} for p in ([noun], guess.phrase.parts)
    ]
    return names[0] <= names[1] and len(names[1]) <= len(table.parts) + 1


def _numbers_the_rows(guess: Guess) -> bool:
    """1, 2, 3 under “No” start again in the next file, though a 2a or a heading may stand among them."""
    values, header = guess.cells.values, header_key(guess.title)
    small = [text for text in values if RUNNING_NUMBER.fullmatch(text)]
    if header != "id":
        return header in ROW_NUMBERS and 2 * len(small) >= len(values)
    numbers = {int(text.strip(".")) for text in small}
    return len(small) == len(values) and max(numbers, default=0) <= len(numbers)


def _series(guesses: Sequence[Guess], time: Guess | None) -> list[Guess]:
    """The time and what is measured, if nearly every period has a row for each."""
    if time is None or not any(guess.sort == Sort.FIGURES for guess in guesses) or not _is_regular(time):
        return []
    words = [guess for guess in guesses if guess.column.type in _DIMENSIONS and guess.column.role != Role.STATUS]
    dimensions = [guess for guess in words if not (guess.cells.blanks or _numbers_the_rows(guess))][:8]
    rows, periods = len(time.cells.sample), len(time.cells.values)
    for size in range(MAX_KEY_COLUMNS):
        for chosen in combinations(dimensions, size):
            members = _count(chosen)
            if _count([time, *chosen]) == rows >= FULL * periods * members:
                # One tank today may be two tomorrow, and a cause may repeat within a day.
                rest = [guess for guess in dimensions if guess not in chosen and guess.column.role != Role.CURRENCY]
                key = [time, *chosen, *(guess for guess in rest if len(guess.cells.values) == 1)]
                is_series = all(_count([*chosen, guess]) == members for guess in rest)
                is_of_events = any(guess.column.role in _OF_EVENTS for guess in words if guess not in chosen)
                return key if is_series and not is_of_events and len(key) <= MAX_KEY_COLUMNS else []
    return []


def _count(guesses: Sequence[Guess]) -> int:
    return len(set(zip(*(guess.cells.sample for guess in guesses), strict=True))) or 1


def _is_regular(time: Guess) -> bool:
    """Whether its days, weeks or months follow each other, with the day first or with the month first."""
    readings = [{m.value.replace(tzinfo=None) for m in meanings_of(text)} for text in time.cells.values]
    if len(readings) < FEWEST_PERIODS or not all(readings):
        return False
    if all(any(moment.day == 1 or moment.day >= 28 for moment in own) for own in readings):
        return True  # each is at the edge of a month
    moments: set[datetime] = set().union(*readings)
    step = Counter(later - earlier for earlier, later in pairwise(sorted(moments))).most_common(1)
    followed = sum(any(moment + gap in moments for moment in own) for own in readings for gap, _count in step)
    return followed >= FULL * (len(readings) - 1) and len(readings) > 2 * FEWEST_PERIODS


def _is_unique(key: Sequence[Guess], contents: Contents) -> bool:
    """As the importer compares them, in every row."""
    same = [id_key if g.column.type == Type.ID else str if g.sort == Sort.DATES else name_key for g in key]
    is_sampled = contents.row_count <= SAMPLE_ROWS
    blocks = [[guess.cells.sample for guess in key]] if is_sampled else contents.blocks([guess.cells for guess in key])
    seen: set[int] = set()
    for block in blocks:
        seen.update(map(hash, zip(*map(map, same, block), strict=True)))
    return len(seen) == contents.row_count
