from django.urls import path

from rag import views

app_name = "rag"
urlpatterns = [
    path("documents", views.library_page, name="library"),
    path("documents/<int:pk>", views.viewer, name="viewer"),
    path("documents/<int:pk>/pages/<int:page_no>.jpg", views.page_picture, name="page_picture"),
    path("documents/<int:pk>/download", views.download, name="download"),
]
