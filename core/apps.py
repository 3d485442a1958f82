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
        from django.contrib.auth.signals import user_logged_out

        from core import audit, checks, lifespan  # noqa: F401
        from core.audit import origins, retention  # noqa: F401
        from core.groups import create_groups
        from core.models import (
            ApiToken,
            BotUser,
            GroupLimit,
            GroupMapping,
            Identity,
            SecondFactor,
            SignInRules,
            SiteSettings,
            User,
        )
        from core.signin import attempts

        post_migrate.connect(create_groups, sender=self)
        request_finished.connect(origins.leave_request)
        user_logged_out.connect(attempts.record_sign_out)
        audit.watch(User, audit.Action.RIGHTS, secret=["password"], ignore=["last_login", "date_joined"])
        audit.watch(Group, audit.Action.RIGHTS)
        audit.watch(GroupLimit, audit.Action.RIGHTS)
        audit.watch(Identity, audit.Action.RIGHTS, ignore=["confirmed_at"])
        audit.watch(GroupMapping, audit.Action.RIGHTS)
        audit.watch(BotUser, audit.Action.RIGHTS)
        audit.watch(SecondFactor, audit.Action.RIGHTS, ignore=["key", "recovery_digests", "last_step"])
        audit.watch(SignInRules, audit.Action.SETTINGS)
        audit.watch(ApiToken, audit.Action.TOKEN, ignore=["digest", "form_mark", "created_at", "last_used_at"])
        audit.watch(SiteSettings, audit.Action.SETTINGS)
        if settings.REDIS_URL:
            from core.events import relaying

            lifespan.register(relaying)
