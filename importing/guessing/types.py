"""One column's type, its unit or currency, and whether it is a level. Its cells decide, and its header helps."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from django.utils.translation import gettext as _

from core.phrases import first_of
from domains.currencies import find_currency
from domains.keys import NAME_LENGTH
from domains.models import OwnColumn
from domains.numerals import split_number
from domains.units import find_unit
from importing import advice
from importing.dates import meanings_of
from importing.guessing.contents import Cells, is_figure
from importing.guessing.vocabulary import Phrase, Sort, listed
from importing.headers import money_in, words_of
from importing.measures import currency_code, title_money
from importing.own_columns import title_and_unit, unit_of, unwrapped

Type = OwnColumn.Type
FIGURES, DATES = (Type.NUMBER, Type.MONEY), (Type.DATE, Type.TIME)
NEARLY_ALL = 0.95  # the rest are slips, which the import asks about
MOST_DIGITS = 15  # that a number keeps
_CLOCK = re.compile(r"\d{1,9}(?::[0-5]\d){1,2}")
_CODE = re.compile(r"(?=.*\d)(?=.*[A-Za-z])[\w./-]{3,40}")


@dataclass
class Guess:
    """A file's column, and the definition that it is about to become."""

    cells: Cells
    column: OwnColumn
    notes: list[str] = field(default_factory=list)

    @property
    def sort(self) -> Sort:
        kind = self.column.type
        return Sort.FIGURES if kind in FIGURES else Sort.DATES if kind in DATES else Sort.WORDS

    @property
    def title(self) -> str:
        """Its header without a unit."""
        header = self.cells.header.removesuffix(f" ({self.cells.column.unit})")
        if self.sort != Sort.FIGURES:
            return unwrapped(header)
        group, name = self.cells.column.group, self.cells.column.name
        if group and name and header.startswith(group):
            return f"{title_and_unit(group)[0]} {title_and_unit(name)[0]}"
        return title_and_unit(header)[0]

    @property
    def phrase(self) -> Phrase:
        return Phrase.of(self.title, self.sort)

    @property
    def written_unit(self) -> str:
        labels = self.labels_in_cells
        return unit_of(self.cells.column) or (min(labels) if len(labels) == 1 else "")

    @property
    def labels_in_cells(self) -> set[str]:
        return _labels(self.cells)


def guess_type(cells: Cells) -> Guess:
    guess = Guess(cells, OwnColumn(headers=[cells.header]))
    figure, day, word = (Phrase.of(title_and_unit(cells.header)[0], s) for s in (Sort.FIGURES, Sort.DATES, Sort.WORDS))
    says_date, says_figure = (
        day.head.sort == Sort.DATES,
        bool(unit_of(cells.column)) or figure.head.sort == Sort.FIGURES,
    )
    says_id = word.head.type == Type.ID and not (says_figure and figure.parts[0].term is figure.head)
    if re.fullmatch(r"num(?:ber)? [a-z ]+[^su]s", " ".join(words_of(cells.header))):  # “Number Deaths” counts them
        says_id, says_figure = False, True
    if not cells.shapes:
        guess.column.type = Type.DATE if says_date else Type.NUMBER if says_figure else _of_words(cells, word)
    elif _is_yes_or_no(cells, word):
        guess.column.type = Type.YES_NO
    elif says_date and not says_figure and cells.share(_is_dated_number) == 1:
        guess.column.type = _date_or_time(cells)
    elif cells.share(is_figure) == 1 and _are_codes(cells, says_id, says_figure):
        guess.column.type = Type.ID
    elif not says_id and _fits(guess, _reads_as_figure(cells, figure), says_figure, Type.NUMBER):
        guess.column.type = Type.NUMBER if _has_one_unit(cells) else Type.CATEGORY
    elif (
        not says_id and _fits(guess, lambda text: not is_figure(text) and meanings_of(text), says_date, Type.DATE)
    ) or (says_date and cells.share(meanings_of) == 1):
        guess.column.type = _date_or_time(cells)
    else:
        guess.column.type = _of_words(cells, word)
    return guess


def _fits(guess: Guess, test: Callable[[str], object], is_expected: bool, type_: str) -> bool:
    cells = guess.cells
    share = cells.share(test)
    if share == 1 or share < 0.5:
        return share == 1
    strays = round((1 - share) * cells.shapes.total())
    if is_expected and (share >= NEARLY_ALL or (strays == 1 and share >= 0.75)):
        return True
    message = _("“%(column)s” stays text, as it also holds %(cells)s.")
    misfits = first_of((f"“{text[:30]}”" for text in cells.misfits(test)), 3)
    guess.notes.append(advice.TYPE.after(message, column=cells.header, cells=misfits, type=type_))
    return False


def _reads_as_figure(cells: Cells, phrase: Phrase) -> Callable[[str], object]:
    unit = find_unit(unit_of(cells.column) or phrase.head.unit)
    return (lambda text: is_figure(text) or _CLOCK.fullmatch(text)) if str(unit) == "hours" else is_figure


def _is_dated_number(text: str) -> bool:
    """A spreadsheet's serial number from 1954 on, or a date without its dashes."""
    return bool(re.fullmatch(r"[2-6]\d{4}(?:[.,]\d+)?|(?:19|20)\d{4}(?:\d\d)?", text) and meanings_of(text))


def _date_or_time(cells: Cells) -> str:
    texts = [*cells.examples.values(), *(text for text in cells.values if not text.endswith(" 00:00:00"))][:3000]
    has_clock = any(m.value.time() != m.value.min.time() for text in texts for m in meanings_of(text))
    return Type.TIME if has_clock else Type.DATE


def _are_codes(cells: Cells, says_id: bool, says_figure: bool) -> bool:
    """Digits that name something, and that nobody adds up."""
    if says_id or cells.has_leading_zeros:
        return True
    shapes = list(cells.shapes)
    if not all(re.fullmatch(r"\+?1+", shape) for shape in shapes):
        return False
    if not says_figure and any(map(_ends_as_an_id, words_of(cells.header))):
        return True
    is_long = len(shapes) == 1 and len(shapes[0]) >= 8 and len(cells.values) > 2
    is_round = all(text.endswith("00") for text in cells.values)
    return max(map(len, shapes)) > MOST_DIGITS or (is_long and not says_figure and not is_round)


def _ends_as_an_id(word: str) -> bool:
    """As “empno” and “custid” do."""
    return bool(re.fullmatch(r"[a-z]{2,8}(?:id|no|nbr|num)", word)) and word not in listed("not_ids")


def _labels(cells: Cells) -> set[str]:
    """The units or currencies that are written beside its figures."""
    labels = {written.label for text in cells.examples.values() if (written := split_number(text))} - {""}
    return {find_currency(label) or str(find_unit(label) or label) for label in labels}


def _has_one_unit(cells: Cells) -> bool:
    labels = _labels(cells)
    if labels == {"%"} and not unit_of(cells.column):  # as in a list of indicators, some of which are percentages
        bare = sum(n for text, n in cells.values.items() if is_figure(text) and "%" not in text and text.strip("0.,"))
        return bare <= (1 - NEARLY_ALL) * cells.values.total()
    return len(labels) < 2 or all(map(find_currency, labels))


def _is_yes_or_no(cells: Cells, phrase: Phrase) -> bool:
    if len(cells.shapes) > 8:
        return False
    words = {text.casefold() for text in cells.values}
    if words <= {"0", "1"}:
        asks = cells.header.endswith("?") or not listed("asking").isdisjoint(words_of(cells.header))
        return asks or phrase.head.type == Type.YES_NO
    return words <= listed("yes_or_no") and not (words == {"x", "y"} or phrase.head.role or phrase.head.type == Type.ID)


def _of_words(cells: Cells, phrase: Phrase) -> str:
    values, said = cells.values, phrase.head.type
    if cells.longest > NAME_LENGTH or any("\n" in text for text in values):
        return Type.TEXT
    is_varied = 2 * len(values) > values.total()
    length = sum(len(text.split()) for text in values) / (len(values) or 1)
    if said == Type.ID:
        return Type.ID if is_varied or cells.share(lambda text: re.search(r"\d", text)) > 0.5 else Type.CATEGORY
    if said == Type.TEXT and (length > 2 or is_varied or not values):
        return Type.TEXT
    if is_varied and len(values) > 1 and cells.share(_CODE.fullmatch) >= NEARLY_ALL:
        return Type.ID
    return Type.TEXT if length > (4 if is_varied else 8) and not phrase.head.role else Type.CATEGORY


def holds_currencies(guess: Guess) -> bool:
    values = guess.cells.values
    is_named = guess.phrase.head.role == "currency"
    return guess.sort == Sort.WORDS and bool(values) and all(map(currency_code if is_named else find_currency, values))


def guess_measure(guess: Guess, titles: Sequence[str], has_currencies: bool) -> None:
    """The unit and the level of a column of figures. No currency is ever assumed."""
    column, phrase, labels = guess.column, guess.phrase, guess.labels_in_cells
    written = guess.written_unit
    money = money_in(written)
    is_per = bool(re.search(r"/|\bper\b", written))
    is_money = phrase.head.type == Type.MONEY and not (written and money.scale == 1)
    is_money |= bool(not written and _is_of_any_figure(phrase) and title_money(titles).currency)
    column.unit = (written or phrase.head.unit or phrase.first("unit") or "")[:20]
    if len(labels) > 1 or (is_money and has_currencies):
        column.type, column.unit = Type.MONEY, ""
    elif money.currency and money.scale and not is_per:
        column.type, column.unit = Type.MONEY, money.currency
    elif is_money and (currency := min(filter(find_currency, labels), default="") or title_money(titles).currency):
        column.type, column.unit = Type.MONEY, currency
    unit = find_unit(column.unit)
    is_share = column.unit == "%" or "per" in words_of(guess.title)
    is_gauged = bool(unit and (unit.is_rate or unit.quantities[0] == "pressure")) or column.unit.startswith("°")
    column.is_level = is_share or is_per or is_gauged or _says_level(phrase) or _are_years(guess)


def _is_of_any_figure(phrase: Phrase) -> bool:
    return bool(phrase.parts) and all(p.term and p.term.en[0] in listed("of_any_figure") for p in phrase.parts)


def _says_level(phrase: Phrase) -> bool:
    """An average or a closing figure is one, whatever it is of."""
    return phrase.head.level or any(term.level for term in phrase.terms if term.qualifies or not phrase.head.en)


def _are_years(guess: Guess) -> bool:
    is_plain = not guess.column.unit and guess.phrase.head.sort != Sort.FIGURES
    return is_plain and all(re.fullmatch(r"(?:1[89]|20)\d\d", text) for text in guess.cells.values)
