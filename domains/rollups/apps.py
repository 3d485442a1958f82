from django.apps import AppConfig
from django.db.models.signals import post_migrate


class RollupsConfig(AppConfig):
    name = "domains.rollups"

    def ready(self) -> None:
        from domains.rollups import upkeep

        post_migrate.connect(upkeep.after_migrating, sender=self)
