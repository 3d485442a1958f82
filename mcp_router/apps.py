from django.apps import AppConfig


class McpRouterConfig(AppConfig):
    name = "mcp_router"
