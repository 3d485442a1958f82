from django.apps import AppConfig
from django.conf import settings
from django.db.models.signals import post_migrate
from django.utils.translation import gettext_lazy as _


class CoreConfig(AppConfig):
    name = "core"
    verbose_name = _("Site")

    def ready(self) -> None:
        from core import checks, lifespan  # noqa: F401
        from core.groups import create_groups

        post_migrate.connect(create_groups, sender=self)
        if settings.REDIS_URL:
            from core.events import relaying

            lifespan.register(relaying)
