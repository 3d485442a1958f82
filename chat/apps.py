from django.apps import AppConfig


class ChatConfig(AppConfig):
    name = "chat"

    def ready(self) -> None:
        from chat.pages import startup
        from chat.tool import ASK
        from mcp_router.registry import register

        register(ASK)
        startup.register()
