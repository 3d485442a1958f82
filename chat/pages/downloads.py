"""All the rows of a result, or the records behind it: as a page, a CSV file or a workbook."""

import re

from django import forms
from django.core.paginator import Paginator
from django.http import HttpResponseBase
from django.shortcuts import render
from django.utils.text import slugify
from django.utils.translation import gettext as _

from chat.pages.grids import grid_of
from chat.pages.requests import Request, page, valid
from chat.pages.rows import Rows
from chat.pages.sheets import sheet_of
from core import audit, formats
from core.refusals import Refusal
from domains.query import records
from domains.query.spec import MAX_ROWS
from importing.exports import download, export
from mcp_router.tools.queries import query_in


class RowsForm(forms.Form):
    of = forms.CharField()
    only = forms.CharField(required=False)
    sort = forms.CharField(required=False)
    page = forms.IntegerField(required=False, min_value=1, max_value=10**6)
    format = forms.ChoiceField(required=False, choices=[("csv", "csv"), ("xlsx", "xlsx")])


@page()
def rows(request: Request) -> HttpResponseBase:
    wanted = valid(RowsForm(request.GET)).cleaned_data
    chosen = Rows.from_token(wanted["of"], request.user)
    if wanted["only"]:
        chosen = chosen.only(wanted["only"])
    sort = wanted["sort"] or chosen.own_sort
    if wanted["format"]:
        return _download(chosen, sort, wanted["format"])
    table, size = chosen.page(sort, wanted["page"] or 1)
    pages = Paginator(range(table.row_count), size)
    shown = pages.get_page(wanted["page"])
    context = {
        "rows": chosen,
        "url": chosen.url,
        "table": table,
        "grid": grid_of(table, chosen.caller.lang),
        "sort": sort,
        "descending": sort.startswith("-"),
        "page": shown,
        "page_numbers": pages.get_elided_page_range(shown.number, on_each_side=1, on_ends=1),
    }
    return render(request, "chat/rows.html", context)


def _download(chosen: Rows, sort: str, kind: str) -> HttpResponseBase:
    user = chosen.caller.user
    if chosen.lists_records and chosen.whole(limit=1).row_count > MAX_ROWS and (query := query_in(chosen.route)):
        return export(records(query, chosen.caller), kind, user)  # which never holds them all in memory
    table = chosen.whole(sort)
    if len(table.rows) < table.row_count:
        counts = {"count": formats.number(table.row_count, chosen.caller.lang)}
        raise Refusal(_("%(count)s rows are too many for one file. Ask about a shorter period.") % counts)
    name = f"{slugify(re.sub('[–/]', '-', table.understood))[:80] or 'rows'}.{kind}"
    response = download(sheet_of(table, _("Rows")), name)
    audit.record(user, audit.Action.EXPORT, name, tool=chosen.route.tool, rows=len(table.rows))
    return response
