from django.apps import AppConfig
from django.conf import settings
from django.core.signals import request_finished
from django.db.models.signals import post_migrate
from django.utils.translation import gettext_lazy as _


class CoreConfig(AppConfig):
    name = "core"
    verbose_name = _("Site")

    def ready(self) -> None:
        from django.contrib.auth.models import Group

        from core import audit, checks, lifespan  # noqa: F401
        from core.audit import origins, retention  # noqa: F401
        from core.groups import create_groups
        from core.models import ApiToken, GroupLimit, SiteSettings, User

        post_migrate.connect(create_groups, sender=self)
        request_finished.connect(origins.leave_request)
        audit.watch(User, audit.Action.RIGHTS, secret=["password"], ignore=["last_login", "date_joined"])
        audit.watch(Group, audit.Action.RIGHTS)
        audit.watch(GroupLimit, audit.Action.RIGHTS)
        audit.watch(ApiToken, audit.Action.TOKEN, ignore=["digest", "form_mark", "created_at", "last_used_at"])
        audit.watch(SiteSettings, audit.Action.SETTINGS)
        if settings.REDIS_URL:
            from core.events import relaying

            lifespan.register(relaying)
