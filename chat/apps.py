from django.apps import AppConfig


class ChatConfig(AppConfig):
    name = "chat"

    def ready(self) -> None:
        from asking.verified import matching
        from chat import verified
        from chat.alerts import jobs  # noqa: F401 (as with streams and mail, importing it registers its jobs)
        from chat.alerts.models import Webhook
        from chat.models import Review, VerifiedQuestion
        from chat.pages import streams  # noqa: F401
        from chat.report import mail  # noqa: F401
        from chat.tool import ASK
        from core import audit, groups
        from mcp_router.registry import register

        register(ASK)
        matching.register(verified.approved.get)
        groups.grant(groups.DATA_STAFF, ("view", "change"), Review)
        groups.grant(groups.DATA_STAFF, ("view", "change", "delete"), VerifiedQuestion)
        audit.watch(Webhook, audit.Action.SETTINGS, secret=["url", "secret"])
