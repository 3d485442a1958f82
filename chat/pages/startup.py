from importlib import import_module

from chat.models import Review
from core import groups


def register() -> None:
    """Call from `ready()`."""
    groups.grant(groups.DATA_STAFF, ("view", "change"), Review)
    for module_with_jobs in ("chat.pages.streams", "chat.report.mail"):
        import_module(module_with_jobs)
