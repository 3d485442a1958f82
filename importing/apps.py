from django.apps import AppConfig
from django.utils.translation import gettext_lazy as _


class ImportingConfig(AppConfig):
    name = "importing"
    verbose_name = _("Files")

    def ready(self) -> None:
        from core import audit, groups, metrics
        from importing import uploads  # noqa: F401 (these register their job handlers)
        from importing.feeds import scheduling  # noqa: F401
        from importing.freshness.metrics import of_feeds
        from importing.models import Feed
        from importing.redefining import starting  # noqa: F401

        groups.grant(groups.DATA_STAFF, ("view", "change"), Feed)
        kept_by_runs = [field.name for field in Feed._meta.fields if not field.editable and field.name != "secrets"]
        audit.watch(Feed, audit.Action.FEED, secret=["secrets"], ignore=kept_by_runs)
        metrics.GAUGES.append(of_feeds)
