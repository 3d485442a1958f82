"""The admin pages of the records. Importing this package registers them."""

from domains.admin import home, names, subjects, well_page, wording

__all__ = ["home", "names", "subjects", "well_page", "wording"]
