"""A grid's rows. A template's loop would take half of a report's time over its thousands of cells."""

from html import escape

from django import template
from django.utils.safestring import SafeString, mark_safe
from django.utils.translation import gettext as _

from chat.pages.grids import Cell, Grid, Heading
from chat.templatetags.pages import unit

register = template.Library()


@register.simple_tag
def rows_of(grid: Grid) -> SafeString:
    return mark_safe("\n".join(f"<tr>{''.join(_cell(*each) for each in row)}</tr>" for row in grid.rows))


def _cell(heading: Heading, cell: Cell) -> str:
    content = escape(cell.text)
    if cell.url:
        content = f'<a href="{escape(cell.url)}" title="{escape(_("Records behind it"))}">{content}</a>'
    if cell.unit and not heading.unit:
        content += f" <small>{escape(unit(cell.unit))}</small>"
    rank = "" if cell.rank is None else f' data-rank="{cell.rank}"'
    return f'<td class="{heading.style}"{rank}>{content}</td>'
