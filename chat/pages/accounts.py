"""Signing in, and changing one's password."""

from django.contrib.auth import views
from django.contrib.messages.views import SuccessMessageMixin
from django.urls import reverse_lazy
from django.utils.translation import gettext_lazy as _


class SignIn(views.LoginView):
    template_name = "registration/signin.html"


class ChangePassword(SuccessMessageMixin, views.PasswordChangeView):
    template_name = "registration/password.html"
    success_url = reverse_lazy("chat:home")
    success_message = _("Your password is changed.")
