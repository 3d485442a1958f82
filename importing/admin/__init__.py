"""The import pages: upload, check the columns, preview, confirm, and undo. Importing this package registers them."""

from importing.admin import audit_log, definitions, deliveries, feeds, freshness, imports, profiles, records

__all__ = ["audit_log", "definitions", "deliveries", "feeds", "freshness", "imports", "profiles", "records"]
