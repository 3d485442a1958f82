"""The import pages: upload, check the columns, preview, confirm, and undo. Importing this package registers them."""

from importing.admin import definitions, imports, profiles, records

__all__ = ["definitions", "imports", "profiles", "records"]
