from django.apps import AppConfig


class McpRouterConfig(AppConfig):
    name = "mcp_router"

    def ready(self) -> None:
        from mcp_router import named, tools  # noqa: F401
