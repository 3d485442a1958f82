from django.contrib.auth.views import LogoutView
from django.urls import path
from django.views.i18n import set_language

from chat.alerts import views as alerts
from chat.pages import accounts, conversation, corrections, downloads, explore, history, report, second_factor, viewing

app_name = "chat"
urlpatterns = [
    path("", conversation.home, name="home"),
    path("signin", accounts.SignIn.as_view(), name="signin"),
    path("signin/code", second_factor.second_step, name="second_step"),
    path("signin/sso", accounts.to_the_provider, name="sso"),
    path("signin/sso/callback", accounts.from_the_provider),
    path("signout", LogoutView.as_view(), name="signout"),
    path("password", accounts.ChangePassword.as_view(), name="password"),
    path("second-factor", second_factor.manage, name="second_factor"),
    path("language", set_language, name="language"),
    path("names", conversation.names, name="names"),
    path("c", history.search, name="history"),
    path("c/<int:pk>", conversation.show, name="conversation"),
    path("c/<int:pk>/rename", history.rename, name="rename"),
    path("c/<int:pk>/delete", history.delete, name="delete"),
    path("turns", conversation.turns, name="turns"),
    path("turns/<int:pk>/events", conversation.stream, name="stream"),
    path("turns/<int:pk>/stop", conversation.stop, name="stop"),
    path("turns/<int:pk>/rate", conversation.rate, name="rate"),
    path("turns/<int:pk>/pin", report.pin, name="pin"),
    path("turns/<int:pk>/edit", corrections.edit, name="edit"),
    path("turns/<int:pk>/propose", corrections.propose, name="propose"),
    path("turns/<int:pk>/watch", alerts.watch, name="watch"),
    path("alerts", alerts.show, name="alerts"),
    path("alerts/<int:pk>/pause", alerts.pause, name="pause_alert"),
    path("alerts/<int:pk>/delete", alerts.delete, name="delete_alert"),
    path("alerts/notices/<int:pk>/send", alerts.send_again, name="send_notice"),
    path("explore", explore.show, name="explore"),
    path("explore/chat", explore.to_the_chat, name="explore_to_chat"),
    path("view-as", viewing.ask, name="viewing"),
    path("view-as/<int:pk>", viewing.start, name="view_as"),
    path("view-as/stop", viewing.stop, name="stop_viewing"),
    path("rows", downloads.rows, name="rows"),
    path("report", report.show, name="report"),
    path("report/mailing", report.mailing, name="mailing"),
    path("report/pins/<int:pk>/delete", report.unpin, name="unpin"),
]
