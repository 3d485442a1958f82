from django.contrib.auth.models import AbstractUser
from django.db import models
from django.utils.crypto import salted_hmac
from django.utils.translation import gettext_lazy as _

from core.fields import ExactCharField


class User(AbstractUser):
    """A person or a script that may sign in. Its groups decide which records it sees."""

    sign_outs = models.PositiveIntegerField(default=0, editable=False)  # raising it ends every session and JWT

    class Meta:
        verbose_name = _("user")
        verbose_name_plural = _("users")
        ordering = ["username"]

    def get_session_auth_hash(self) -> str:
        return salted_hmac(str(self.sign_outs), super().get_session_auth_hash(), algorithm="sha256").hexdigest()


class ApiToken(models.Model):
    """A script's credential, with its user's rights. Only its hash is stored."""

    user = models.ForeignKey(User, models.CASCADE, related_name="tokens", verbose_name=_("user"))
    label = models.CharField(_("label"), max_length=100, blank=True)
    acts_for_people = models.BooleanField(
        _("may act for people"),
        default=False,
        help_text=_("For a bot. Its users who are linked to accounts ask with those accounts' rights."),
    )
    prefix = models.CharField(_("starts with"), max_length=16, editable=False)
    digest = ExactCharField(max_length=64, unique=True, editable=False)
    form_mark = models.CharField(max_length=64, default="", editable=False)  # of the admin's form that made it
    created_at = models.DateTimeField(_("created"), auto_now_add=True)
    expires_at = models.DateTimeField(_("expires"), null=True, blank=True)
    revoked_at = models.DateTimeField(_("revoked"), null=True, editable=False)
    last_used_at = models.DateTimeField(_("last used"), null=True, editable=False)

    class Meta:
        verbose_name = _("API token")
        verbose_name_plural = _("API tokens")
        ordering = ["-id"]

    def __str__(self) -> str:
        return f"{self.prefix}…"

    @classmethod
    def rows_for(cls, user: User) -> models.QuerySet["ApiToken"]:
        from core.limits import limits_of  # which reads these models

        rows = cls.objects.all() if user.has_perm("core.view_apitoken") else cls.objects.none()
        return rows.filter(user=user) if limits_of(user).on(cls) else rows
