from django.contrib import admin
from django.urls import include, path, re_path
from django.views.generic import RedirectView

from chat.pages.accounts import admin_sign_in
from core.api.views import no_such_route

urlpatterns = [
    path("", include("core.urls")),
    path("", include("mcp_router.urls")),  # before the admin, which would take /admin/docs
    path("", include("chat.api.urls")),
    re_path("^(?:api|canonical|mcp)/", no_such_route),
    path("admin/login/", admin_sign_in),  # these two take the place of the admin's own pages
    path("admin/password_change/", RedirectView.as_view(pattern_name="chat:password")),
    path("admin/", admin.site.urls),
    path("", include("rag.urls")),
    path("", include("chat.pages.urls")),
]
handler500 = "core.outages.server_error"
