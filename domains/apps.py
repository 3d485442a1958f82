from django.apps import AppConfig
from django.db.models.signals import post_migrate
from django.utils.translation import gettext_lazy as _


class DomainsConfig(AppConfig):
    name = "domains"
    verbose_name = _("Records")

    def ready(self) -> None:
        from core import access, audit, generations
        from domains import meanings, rights, subjects  # noqa: F401
        from domains.journal.sql import reserve_ids
        from domains.limits.gate import RecordGate
        from domains.models import Source
        from domains.models.base import KnownToParser
        from domains.models.own import DEFINITIONS
        from domains.own import loading

        rights.grant_records()
        access.GATES[KnownToParser] = RecordGate()
        audit.watch(Source, audit.Action.SETTINGS, ignore=["key"])
        generations.FOLLOWED.append(generations.Cached(DEFINITIONS, loading.load))
        post_migrate.connect(meanings.ship_usual_meanings, sender=self)
        post_migrate.connect(reserve_ids, sender=self)
