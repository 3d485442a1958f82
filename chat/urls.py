from django.urls import include, path

app_name = "chat"
urlpatterns = [path("", include("chat.pages.urls"))]
