"""All the rows of a result, and the records behind it. They are fetched afresh, with the rights of whoever looks."""

import json
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Any, Self

from django.core import signing
from django.urls import reverse
from django.utils.translation import gettext as _

from chat.pages.grids import Row, is_missing, sort_key
from chat.pages.links import damaged_link
from chat.pages.listings import listing_of, narrowed
from core.caller import Caller
from core.models import User
from core.refusals import Refusal
from domains.catalog import SUBJECTS
from domains.query import Table
from domains.query.links import query_linked
from domains.query.spec import DEFAULT_ROWS, MAX_ROWS
from mcp_router.executor import execute
from mcp_router.plans import Plan, Route
from mcp_router.registry import tools
from mcp_router.tools.queries import PREFIX, query_in, route_for

PAGE_SIZE = 50
SORTED_HERE = 2000  # a longer list of records is sorted and paged by the database

_SALT = "sumur.pages.rows"
_CUTS = ("limit", "limit_per", "offset", "with_ties")


@dataclass(frozen=True)
class Rows:
    route: Route
    caller: Caller

    @classmethod
    def behind(cls, table: Table, caller: Caller) -> Self | None:
        """The records that a table's figures rest on."""
        if not (table.matched and (linked := query_linked(table.admin_url, caller.user))):
            return None
        query, then = linked
        return cls(route_for(listing_of(query, table)), Caller(caller.user, then.now, caller.lang))

    @classmethod
    def from_token(cls, token: str, user: User) -> Self:
        try:
            tool, params, now, lang = signing.Signer(salt=_SALT).unsign_object(token)
        except signing.BadSignature:
            raise damaged_link() from None
        return cls(Route(tool=tool, params=params), Caller(user, datetime.fromisoformat(now), lang))

    def only(self, group: str) -> Self:
        """The records of one row of a result. `group` is its keys as JSON: it only narrows, so it is unsigned."""
        try:
            if (query := query_in(self.route)) and self.lists_records:
                return replace(self, route=route_for(narrowed(query, dict(json.loads(group)))))
        except (ValueError, TypeError, OverflowError, RecursionError):
            pass
        raise damaged_link()

    @property
    def url(self) -> str:
        held = [self.route.tool, self.route.params, self.caller.now.isoformat(), self.caller.lang]
        return f"{reverse('chat:rows')}?of={signing.Signer(salt=_SALT).sign_object(held, compress=True)}"

    @property
    def subject(self) -> str:
        """Of a plain query; an analysis has none."""
        name = (self.route.tool or "").removeprefix(PREFIX)
        return name if name in SUBJECTS else ""

    @property
    def lists_records(self) -> bool:
        return bool(self.subject) and not self.route.params.get("measures")

    @property
    def is_ranking(self) -> bool:
        """A top five is five rows, on its page and in its file."""
        params = self.route.params
        return bool(params.get("order") or params.get("rank")) and int(params.get("limit") or MAX_ROWS) < MAX_ROWS

    @property
    def unranked(self) -> Self:
        """All that a ranking chose from."""
        params = {name: value for name, value in self.route.params.items() if name not in _CUTS}
        return replace(self, route=Route(tool=self.route.tool, params=params))

    def whole(self, sort: str = "", limit: int = MAX_ROWS) -> Table:
        """`sort` is a column's name, after a minus sign to start from the largest."""
        if self.is_ranking:
            table = self._run(self.route.params)
            return _sorted(table.model_copy(update={"row_count": len(table.rows)}), sort)
        if not self.lists_records:
            return _sorted(self._fetch(limit=limit), sort)
        # With an order and a limit a list is a ranking, which leaves out the records that lack the value.
        shown = self.route.params.get("show", [])
        if (order := self.route.params.get("order")) and all(measure["name"] != order["by"] for measure in shown):
            shown = [*shown, {"name": order["by"]}]
        return _sorted(self._fetch(limit=limit, order=None, show=shown), sort or self.own_sort)

    @property
    def own_sort(self) -> str:
        order = None if self.is_ranking else self.route.params.get("order")
        return ("-" if order.get("descending") else "") + order["by"] if order else ""

    def page(self, sort: str, number: int) -> tuple[Table, int]:
        """One page of the rows, and how many a page holds."""
        table = self.whole(sort, SORTED_HERE if self.lists_records else MAX_ROWS)
        if not self.lists_records or self.is_ranking or table.row_count <= SORTED_HERE:
            table.rows = table.rows[(number - 1) * PAGE_SIZE : number * PAGE_SIZE]
            return table, PAGE_SIZE
        is_field = sort.lstrip("-") in SUBJECTS[self.subject].by_name
        order = {"by": sort.lstrip("-"), "descending": sort.startswith("-")} if is_field else None
        return self._fetch(order=order, offset=(number - 1) * DEFAULT_ROWS), DEFAULT_ROWS

    def _fetch(self, **changes: Any) -> Table:
        tool = tools().get(self.route.tool or "")
        is_paged = tool and "limit" in tool.params.model_fields
        return self._run(self.unranked.route.params | changes if is_paged else self.route.params)

    def _run(self, params: dict[str, Any]) -> Table:
        if (tool := tools().get(self.route.tool or "")) and not tool.read_only:
            raise Refusal(_("This tool may change things, so a link does not run it again."))
        caller = replace(self.caller, wants_all_rows=True)
        [source] = execute(Plan(routes=[Route(tool=self.route.tool, params=params)]), caller)
        if source.error:
            refusal = Refusal(source.error)
            refusal.status = source.status
            raise refusal
        return Table.model_validate(source.data)


def _sorted(table: Table, sort: str) -> Table:
    """Missing values go last either way. Amounts in different units are never ranked against each other."""
    if column := next((column for column in table.columns if column.name == sort.lstrip("-")), None):
        present: list[Row] = [row for row in table.rows if not is_missing(row.get(column.name))]
        present.sort(key=lambda row: sort_key(row[column.name]), reverse=sort.startswith("-"))
        present.sort(key=lambda row: row.get(column.unit_from) or "")
        table.rows = present + [row for row in table.rows if is_missing(row.get(column.name))]
    return table
