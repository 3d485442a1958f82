"""All that Sumur guesses of a file's columns, with what the person has said laid over it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from django.utils.translation import gettext as _

from core.models import User
from core.phrases import first_of
from domains.catalog import SUBJECTS, Role, Subject
from domains.models import OwnColumn, OwnTable
from domains.models.own import MAX_KEY_COLUMNS
from importing import advice
from importing.continuing import names_only_a_period
from importing.dates import is_month
from importing.grid import Column
from importing.guessing import labels
from importing.guessing.contents import Cells, Contents
from importing.guessing.keys import choose_key
from importing.guessing.links import link
from importing.guessing.roles import ROLES, assign_roles, choose_time
from importing.guessing.types import DATES, FIGURES, Guess, guess_measure, guess_type, holds_currencies
from importing.guessing.vocabulary import Phrase, Sort
from importing.headers import Matcher, header_key, money_in
from importing.kinds import RESERVED_NAMES, kind_of
from importing.options import Options, Suggestions
from importing.own_columns import SHEET_NAME
from importing.report import ImportRefused

Type = OwnColumn.Type


@dataclass
class Proposal:
    contents: Contents
    guesses: list[Guess]  # one for each column of the file
    made: list[OwnColumn]  # that no column holds: the importer fills them
    table: OwnTable | None = None

    @property
    def columns(self) -> list[OwnColumn]:
        ids = [column for column in self.made if column.is_key]
        return [*ids, *(guess.column for guess in self.guesses), *(c for c in self.made if not c.is_key)]

    @property
    def notes(self) -> list[str]:
        return [note for guess in self.guesses for note in guess.notes]


def propose_table(name: str, contents: Contents, options: Options, user: User) -> Proposal:
    assert options.table is not None
    table = OwnTable(name=name, **options.table.model_dump(include={"label_en", "label_id", "words"}))
    labels.label_table(table, (options.suggested or Suggestions()).table)
    guesses = _guesses(contents, options, user, None)
    if options.table.time is None:
        time = choose_time(guesses, contents.row_count)
    else:
        time = find(guesses, options.table.time) if options.table.time else None
    if time:
        if time.column.type not in DATES:
            raise ImportRefused(_("“%(column)s” cannot date the rows, as it holds no dates.") % {"column": time.title})
        time.column.is_time = True
    if options.table.key is None:
        key = choose_key(guesses, contents, Phrase.of(name, Sort.WORDS))
    else:
        key = [find(guesses, text) for text in options.table.key]
    for guess in key:
        _make_key(guess, is_alone=len(key) == 1)
    if len(key) > MAX_KEY_COLUMNS:
        raise ImportRefused(_("A key has at most %(most)d columns.") % {"most": MAX_KEY_COLUMNS})
    made = [] if key else [_made(guesses, "row_id", Type.ID, "row ID", "ID baris", is_key=True)]
    made += _made_currency(guesses, None) + _made_of_sheets(guesses, contents, is_dated=bool(time))
    return Proposal(contents, guesses, made, table)


def propose_columns(subject: Subject, contents: Contents, options: Options, user: User) -> Proposal:
    guesses = _guesses(contents, options, user, subject)
    return Proposal(contents, guesses, _made_currency(guesses, subject))


def find(guesses: Sequence[Guess], text: str) -> Guess:
    """The column that a person means: by its header, its letter as in $C, or its name."""
    tests: tuple[Callable[[Guess], bool], ...] = (
        lambda guess: text in (guess.cells.reference, f"${guess.cells.column.letters}"),
        lambda guess: text == guess.column.name,
        lambda guess: header_key(text) in map(header_key, (guess.cells.header, guess.cells.column.name, guess.title)),
    )
    if found := next((guess for test in tests for guess in guesses if test(guess)), None):
        return found
    message = _("There is no new column “%(column)s”. The new columns are: %(columns)s.")
    raise ImportRefused(message % {"column": text, "columns": first_of((g.cells.header for g in guesses), 40)})


def _guesses(contents: Contents, options: Options, user: User, subject: Subject | None) -> list[Guess]:
    guesses = [guess_type(cells) for cells in contents.columns]
    if subject is None:
        _take_names(guesses, options)
    link(guesses, user, is_new_table=subject is None)
    typed = [(find(guesses, text), type_) for text, type_ in options.type.items()]
    said = [(find(guesses, text), correction) for text, correction in options.columns.items()]
    for guess, type_ in typed:
        _retype(guess, type_)
    _measure(guesses, contents, subject, {id(guess): type_ for guess, type_ in typed})
    for guess, unit in _units_given(guesses, options, subject):
        _set_unit(guess.column, unit)
    if subject is None or subject.is_own:
        assign_roles(guesses, [field.role for field in subject.fields if field.role] if subject else ())
    elif not subject.field_with(Role.CURRENCY):  # on a shipped kind, no other role: its rules stay its own
        assign_roles(guesses, set(Role) - {Role.CURRENCY})
    labels.name_columns(guesses, _is_taken_in(subject))
    labels.label_columns(guesses, subject, (options.suggested or Suggestions()).columns)
    for guess, correction in said:
        for other in (other.column for other in guesses if correction.role and other.column.role == correction.role):
            other.role = ""
        for attribute, value in correction.model_dump(exclude_none=True).items():
            setattr(guess.column, attribute, value)
    for guess in guesses:
        _check(guess, guesses, subject)
    return guesses


def _take_names(guesses: list[Guess], options: Options) -> None:
    """In a new table, --map names a column, and --set adds one."""
    for name, text in options.map.items():
        if text:
            find(guesses, text).column.name = name
    for name, text in options.set.items():
        cells = Cells(Column(len(guesses), name), name, name)
        cells.see([text] * len(guesses[0].cells.sample))
        guesses.append(guess_type(cells))
        guesses[-1].column.name = name


def _retype(guess: Guess, type_: str) -> None:
    if type_ not in Type.values:
        message = _("“%(type)s” is not a type. Choose one of: %(types)s.")
        raise ImportRefused(message % {"type": type_, "types": ", ".join(Type.values)})
    guess.column.type, guess.notes = type_, []
    if type_ != Type.ID:
        guess.column.refers_to = ""


def _measure(guesses: list[Guess], contents: Contents, subject: Subject | None, typed: dict[int, str]) -> None:
    has_currencies = any(map(holds_currencies, guesses)) or bool(subject and subject.field_with(Role.CURRENCY))
    for guess in (guess for guess in guesses if guess.column.type in FIGURES):
        guess_measure(guess, contents.titles, has_currencies)
        if typed.get(id(guess)) == Type.MONEY and guess.column.type != Type.MONEY:
            guess.column.unit = money_in(guess.column.unit).currency
        elif typed.get(id(guess)) == Type.NUMBER and guess.column.type == Type.MONEY:
            guess.column.unit = guess.written_unit or guess.column.unit
        guess.column.type = typed.get(id(guess), guess.column.type)


def _units_given(guesses: list[Guess], options: Options, subject: Subject | None) -> list[tuple[Guess, str]]:
    fields = kind_of(subject).by_name if subject else {}
    return [(find(guesses, text), unit) for text, unit in options.unit.items() if text not in fields]


def _set_unit(column: OwnColumn, unit: str) -> None:
    currency = "" if "/" in unit else money_in(unit).currency
    column.type, column.unit = (Type.MONEY, currency) if currency else (Type.NUMBER, unit)


def _is_taken_in(subject: Subject | None) -> Callable[[str], bool]:
    if subject is None:
        return RESERVED_NAMES.__contains__
    stored = OwnColumn.objects.filter(subject=subject.name).exclude(state=OwnColumn.State.DRAFT)
    names = {*RESERVED_NAMES, *subject.words["fields"], *kind_of(subject).by_name, *(column.name for column in stored)}
    if subject.is_own:
        return names.__contains__
    # An export heads a column with its name, which no shipped field may then take for its own.
    names |= {field.attname for field in subject.model._meta.concrete_fields}
    matcher = Matcher(kind_of(SUBJECTS.declared[subject.name]))
    return lambda name: name in names or bool(matcher.match(name))


def _check(guess: Guess, guesses: list[Guess], subject: Subject | None) -> None:
    column, names = guess.column, {"column": guess.cells.header}
    if column.name in RESERVED_NAMES:
        raise ImportRefused(_("“%(name)s” cannot name a column. Choose another name.") % {"name": column.name})
    if column.role and column.role not in ROLES.get(column.type, ()):
        raise ImportRefused(_("The role of “%(column)s” does not suit its type.") % names)
    if column.refers_to and column.refers_to not in SUBJECTS:
        raise ImportRefused(_("“%(column)s” holds the IDs of a table that is no longer there.") % names)
    if column.type not in FIGURES:
        column.unit, column.is_level = "", False
    if len(column.unit) > (OwnColumn._meta.get_field("unit").max_length or 0):
        raise ImportRefused(_("The unit of “%(column)s” is too long.") % names)
    if column.type == Type.MONEY and column.unit:
        column.unit = money_in(column.unit).currency or column.unit
    has_currencies = (subject and subject.field_with(Role.CURRENCY)) or any(
        other.column.role == Role.CURRENCY for other in guesses
    )
    if column.type == Type.MONEY and not (column.unit or has_currencies or guess.labels_in_cells):
        message = _("“%(column)s” is money, but in no known currency.")
        raise ImportRefused(advice.CURRENCY.after(message, field=column.name, **names))


def _make_key(guess: Guess, is_alone: bool) -> None:
    column = guess.column
    column.is_key = True
    if column.type == Type.TEXT or (column.type in FIGURES and is_alone):
        column.type = Type.CATEGORY if column.type == Type.TEXT else Type.ID
        column.unit, column.is_level, column.role = "", False, ""


def _made_currency(guesses: list[Guess], subject: Subject | None) -> list[OwnColumn]:
    """Where the cells of a column name several currencies, each row's needs a column to be kept in."""
    is_needed = any(guess.column.type == Type.MONEY and not guess.column.unit for guess in guesses)
    has_one = any(g.column.role == Role.CURRENCY for g in guesses) or (subject and subject.field_with(Role.CURRENCY))
    if not is_needed or has_one:
        return []
    return [_made(guesses, "currency", Type.CATEGORY, "currency", "mata uang", role=Role.CURRENCY)]


def _made_of_sheets(guesses: list[Guess], contents: Contents, is_dated: bool) -> list[OwnColumn]:
    """With a sheet for each month or each site, only its name says which a row is of."""
    names = {grid.sheet.name for grid, _columns in contents.tables}
    if len(names) < 2 or "" in names or (is_dated and all(map(names_only_a_period, names))):
        return []
    if not is_dated and all(map(is_month, names)):
        return [_made(guesses, "month", Type.DATE, "month", "bulan", headers=[SHEET_NAME], is_time=True)]
    return [_made(guesses, "sheet", Type.CATEGORY, "sheet", "lembar", headers=[SHEET_NAME])]


def _made(guesses: list[Guess], name: str, type_: str, en: str, id_: str, **more: object) -> OwnColumn:
    while any(guess.column.name == name for guess in guesses):
        name += "_2"
    return OwnColumn(name=name, type=type_, label_en=en, label_id=id_, **more)
