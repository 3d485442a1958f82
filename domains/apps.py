from django.apps import AppConfig
from django.db.models.signals import post_migrate
from django.utils.translation import gettext_lazy as _


class DomainsConfig(AppConfig):
    name = "domains"
    verbose_name = _("Records")

    def ready(self) -> None:
        from domains import meanings, rights, subjects  # noqa: F401
        from domains.journal.sql import reserve_ids

        rights.grant_records()
        post_migrate.connect(meanings.ship_usual_meanings, sender=self)
        post_migrate.connect(reserve_ids, sender=self)
