from django.apps import AppConfig


class ImportingConfig(AppConfig):
    name = "importing"

    def ready(self) -> None:
        from importing import uploads  # noqa: F401 (it registers its job handlers)
