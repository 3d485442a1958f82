"""A long list's count and totals take a pass over every row, so they are kept until the rows change."""

from collections.abc import Callable, Hashable
from functools import cached_property
from typing import Any, TypeVar

from django.contrib.admin.views.main import ORDER_VAR, PAGE_VAR
from django.core.paginator import Paginator
from django.db.models import QuerySet
from django.http import HttpRequest

from domains.listings import listings
from domains.rollups import reading as rollups
from domains.rollups.kinds import ROLLUPS

T = TypeVar("T")
LONG = 10_000


def of_all_pages(request: HttpRequest, rows: QuerySet[Any], what: Hashable, read: Callable[[], T]) -> T:
    is_whole = request.GET.keys() <= {ORDER_VAR, PAGE_VAR}  # a search or a filter is seldom repeated
    if is_whole and rows.model not in ROLLUPS and rows.order_by()[LONG:].exists():
        return listings.get().kept_for(rows.order_by(), what, read)
    return read()


class ListPaginator(Paginator):
    object_list: Any
    request: HttpRequest

    @cached_property
    def count(self) -> int:
        rows = self.object_list
        return rollups.count(rows) if rows.model in ROLLUPS else of_all_pages(self.request, rows, "count", rows.count)
