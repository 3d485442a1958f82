from chat.api.asking import AskView, StreamView
from chat.api.canonical import Canonical
from chat.api.orchestrator import Health, Orchestrate
from core.api.views import paths

urlpatterns = [
    *paths(AskView.as_view(), "api/ask"),
    *paths(StreamView.as_view(), "chat/stream", "api/chat/stream"),
    *paths(Orchestrate.as_view(), "orchestrate"),
    *paths(Canonical.as_view(), "canonical/message", "canonical/voice"),
    *paths(Health.as_view(), "health"),
]
