"""The admin pages of the records. Importing this package registers them."""

from domains.admin import names, subjects, wording

__all__ = ["names", "subjects", "wording"]
