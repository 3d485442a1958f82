from django.apps import AppConfig


class ImportingConfig(AppConfig):
    name = "importing"

    def ready(self) -> None:
        from importing import uploads  # noqa: F401 (these register their job handlers)
        from importing.redefining import starting  # noqa: F401
