"""What the figures of a wide table are, where its headers name only wells or dates."""

from django.utils.translation import gettext as _

from importing import advice
from importing.figure_names import mentions
from importing.fit import is_in_other_unit
from importing.grid import Column
from importing.headers import BRACKETS, Matcher, split_unit, unit_in, words_of
from importing.kinds import WORDS, ImportField, ImportKind
from importing.layout import Layout


def measure_of_table(layout: Layout, columns: list[Column], kind: ImportKind, matcher: Matcher) -> str:
    """Return the field, or add to the layout's problems."""
    layout.needs_figures = len(kind.measures) > 1
    name = layout.options.figures_of(layout.grid.sheet.name) or _guess(layout, columns, kind, matcher)
    if name and all(_is_in_other_unit(layout, column, kind.by_name[name]) for column in columns):
        message = _("Its figures are percentages (%%), days, money or the like, and so cannot be %(field)s.")
        layout.problems.append(message % {"field": name})
        layout.holds_other_figures = True
        return ""
    return name


def _guess(layout: Layout, columns: list[Column], kind: ImportKind, matcher: Matcher) -> str:
    """By the sheet's name, the title, a unit that was given, or their own unit."""
    measures = {field.name for field in kind.measures}
    if len(measures) == 1:
        return measures.pop()
    texts = [layout.grid.sheet.name, " ".join(layout.grid.titles)]
    for text in texts:
        found = mentions(text, kind, matcher)
        # In “Oil per 24 hours”, the hours are not what the table holds.
        named = {name for name in found.measures if kind.by_name[name].unit_column}
        if not named and not set(found.rest) - {word for word in found.rest if word.isdecimal()}:
            named = found.measures
        if len(named) == 1:
            return named.pop()
        if found.others and not named:
            message = _("It seems to hold %(figure)s, which may be a percentage or a ratio, and is not kept.")
            layout.problems.append(advice.OTHER_FIGURES.after(message, figure=found.others[0]))
            layout.holds_other_figures = True
            return ""
    units = [word for text in [*texts, *(column.header for column in columns)] for word in words_of(text)]
    for names in (measures & layout.options.unit.keys(), measures & {WORDS["implied"].get(word) for word in units}):
        if len(names) == 1:
            return names.pop()
    if all(is_in_other_unit(layout.grid, c, kind.measures[0], _unit_of(c)) for c in columns):
        layout.holds_other_figures = True
    lacking = kind.name_field if kind.period[0] in layout.sources else kind.period[0]
    cause = advice.COLUMN_OR_VALUE.after(_("No column holds %(field)s."), field=lacking)
    layout.problems.append(f"{cause} {advice.FIGURES.after(_('Or does the table have one column for each?'))}")
    return ""


def _unit_of(column: Column) -> str:
    return f"({column.unit or split_unit(column.name)[1]})"


def _is_in_other_unit(layout: Layout, column: Column, field: ImportField) -> bool:
    unit = _unit_of(column)
    if not (field.quantity and unit_in(unit, field.quantity)):
        texts = [layout.grid.sheet.name, *layout.grid.titles]
        unit += "".join(f"({text})" for title in texts for text in BRACKETS.findall(title))
        unit += "%" * ("%" in layout.grid.sheet.name)
    return is_in_other_unit(layout.grid, column, field, unit)
