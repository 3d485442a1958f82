from core import health
from core.api.views import Login, Metrics, OpenApi, OpenApiPage, paths

urlpatterns = [
    *paths(health.healthz, "healthz", "api/healthz"),
    *paths(health.readyz, "readyz", "api/readyz"),
    *paths(Metrics.as_view(), "metrics", "api/metrics"),
    *paths(Login.as_view(), "login", "api/login"),
    *paths(OpenApi.as_view(), "api/schema"),
    *paths(OpenApiPage.as_view(), "api/docs"),
]
