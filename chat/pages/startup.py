from importlib import import_module

from chat.models import Review
from core import groups


def register() -> None:
    """Call from `ready()`."""
    groups.grant(groups.DATA_STAFF, ("view", "change"), Review)
    import_module("chat.report.mail")  # for its jobs
