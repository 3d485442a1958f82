"""A well's overview, the admin's home and the first page of each long list, each just after an import."""

from collections.abc import Iterator
from functools import partial

from benchmarks import asking, company
from benchmarks.comparing import beside_the_usual
from benchmarks.feeding import timed_after_an_import
from benchmarks.harness import Row
from benchmarks.pages import open_page
from benchmarks.sites import Sites

LISTS = {"production": "production", "readings": "reading", "work orders": "workorder", "orders": "purchaseorder"}
WORK = {
    '"how is X doing"': partial(asking.ask_here, f"How is {company.well_name(1)} doing?"),
    "the admin's home": partial(open_page, "/admin/", "of the target"),
    **{
        f"the first page of {name}": partial(open_page, f"/admin/domains/{model}/", "result_list")
        for name, model in LISTS.items()
    },
}


def measure(sites: Sites) -> Iterator[Row]:
    with beside_the_usual(sites) as on_both:
        for what, work in WORK.items():
            large, usual = on_both(partial(timed_after_an_import, work))
            yield Row(what, "on the usual site", large, usual, limit=2)
