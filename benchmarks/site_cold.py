"""The `ask` command from its start to its end."""

from collections.abc import Iterator
from functools import partial

from benchmarks import company
from benchmarks.harness import Row, medians
from benchmarks.sites import Sites
from tests.sites import Site


def ask(site: Site) -> None:
    answer = site.manage("ask", f"How much oil did {company.well_name(1)} produce on {company.last_day()}?").stdout
    if "Sm³" not in answer:
        raise RuntimeError(f"There is no figure in {answer!r}")


def measure(sites: Sites) -> Iterator[Row]:
    large, usual = medians(*(partial(ask, sites.open(name)) for name in ("large", "usual")), rounds=3)
    yield Row("a cold `ask`", "on the usual site", large, usual, limit=2)
