"""The admin pages of the records. Importing this package registers them."""

from domains.admin import (
    differences,
    groups,
    home,
    journal,
    names,
    own_panels,
    own_rows,
    places,
    purchasing,
    sources,
    subjects,
    well_page,
    wording,
)

__all__ = [
    "differences",
    "groups",
    "home",
    "journal",
    "names",
    "own_panels",
    "own_rows",
    "places",
    "purchasing",
    "sources",
    "subjects",
    "well_page",
    "wording",
]
