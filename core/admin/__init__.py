"""The admin's shared parts, and the pages that govern the site. Importing this package registers those."""

from core.admin import accounts, jobs, logs, site

__all__ = ["accounts", "jobs", "logs", "site"]
