"""The admin pages of the records. Importing this package registers them."""

from domains.admin import (
    groups,
    home,
    journal,
    names,
    own_panels,
    own_rows,
    places,
    purchasing,
    subjects,
    well_page,
    wording,
)

__all__ = [
    "groups",
    "home",
    "journal",
    "names",
    "own_panels",
    "own_rows",
    "places",
    "purchasing",
    "subjects",
    "well_page",
    "wording",
]
