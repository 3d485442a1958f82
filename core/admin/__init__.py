"""The admin's shared parts, and the pages that govern the site. Importing this package registers those."""

from core.admin import accounts, jobs, logs, signin, site

__all__ = ["accounts", "jobs", "logs", "signin", "site"]
