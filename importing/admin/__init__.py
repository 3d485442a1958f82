"""The import pages: upload, check the columns, preview, confirm, and undo. Importing this package registers them."""

from importing.admin import imports, profiles, records

__all__ = ["imports", "profiles", "records"]
