from importlib import import_module

from asking.verified import matching
from chat import verified
from chat.alerts.models import Webhook
from chat.models import Review, VerifiedQuestion
from core import audit, groups


def register() -> None:
    """Call from `ready()`."""
    groups.grant(groups.DATA_STAFF, ("view", "change"), Review)
    groups.grant(groups.DATA_STAFF, ("view", "change", "delete"), VerifiedQuestion)
    audit.watch(Webhook, audit.Action.SETTINGS, secret=["url", "secret"])
    matching.register(verified.approved.get)
    for module_with_jobs in ("chat.alerts.jobs", "chat.pages.streams", "chat.report.mail"):
        import_module(module_with_jobs)
