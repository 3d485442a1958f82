"""The import pages: upload, check the columns, preview, confirm, and undo. Importing this package registers them."""

from domains.importing.admin import imports, profiles

__all__ = ["imports", "profiles"]
