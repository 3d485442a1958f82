"""How people prove who they are. These models have no permissions, so only an administrator reaches their pages."""

from datetime import timedelta

from django.conf import settings
from django.contrib.auth.models import Group
from django.core.exceptions import ValidationError
from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from core.fields import ExactCharField
from core.models.accounts import User


class SignInRules(models.Model):
    """The one row that says who may sign in how."""

    passwords = models.BooleanField(
        _("allow passwords"),
        default=True,
        help_text=_("Switching this off ends every session and JWT but the rescue administrator's."),
    )
    rescue = models.ForeignKey(
        User,
        models.PROTECT,
        null=True,
        blank=True,
        related_name="+",
        limit_choices_to={"is_superuser": True, "is_active": True},
        verbose_name=_("rescue administrator"),
        help_text=_("Can always sign in with a password, for when the provider fails."),
    )
    second_factor = models.BooleanField(
        _("require a second factor"),
        default=False,
        help_text=_("Whoever has a password and no second factor is signed out, and sets one up at the next sign-in."),
    )
    groups_by_name = models.BooleanField(
        _("match groups by name"),
        default=True,
        help_text=_("A value of the groups claim that has no mapping stands for the group of that name."),
    )
    session_hours = models.PositiveSmallIntegerField(
        _("hours that a session lasts"),
        default=12,
        validators=[MinValueValidator(1), MaxValueValidator(336)],
        help_text=_("After that the provider is asked again."),
    )
    lapse_days = models.PositiveSmallIntegerField(
        _("days until access lapses"),
        default=30,
        validators=[MinValueValidator(1), MaxValueValidator(365)],
        help_text=_("So long after a person's last sign-in, their tokens, bots and mail stop until the next one."),
    )

    class Meta:
        verbose_name = verbose_name_plural = _("sign-in rules")
        default_permissions = ()

    def __str__(self) -> str:
        return str(_("Sign-in rules"))

    def clean(self) -> None:
        if self.rescue and not self.rescue.has_usable_password():
            raise ValidationError(_("The rescue administrator needs a password. Set one first."))
        if not self.passwords and not settings.OIDC_ISSUER:
            raise ValidationError(_("Set up single sign-on before you switch passwords off."))
        if not self.passwords and not self.rescue:
            raise ValidationError(_("Choose a rescue administrator before you switch passwords off."))

    @property
    def session_length(self) -> timedelta:
        """Of a session that the provider opened."""
        return min(timedelta(hours=self.session_hours), timedelta(days=self.lapse_days))

    @classmethod
    def current(cls) -> "SignInRules":
        """Return the stored row, or an unsaved one with the defaults."""
        return cls._default_manager.filter(pk=1).first() or cls(pk=1)


class Identity(models.Model):
    """A person at the sign-on provider. Names and e-mail addresses change hands, so neither is part of it."""

    issuer = ExactCharField(_("issuer"), max_length=255, editable=False)
    subject = ExactCharField(
        _("subject"), max_length=255, help_text=_("The provider's ID of the person: the claim “sub”.")
    )
    user = models.OneToOneField(User, models.CASCADE, related_name="identity", verbose_name=_("user"))
    claimed = models.JSONField(null=True, editable=False)  # the groups claim's values; null until the first sign-in
    confirmed_at = models.DateTimeField(_("last confirmed"), default=timezone.now, editable=False)

    class Meta:
        verbose_name = _("identity")
        verbose_name_plural = _("identities")
        ordering = ["user__username"]
        default_permissions = ()
        constraints = [models.UniqueConstraint(fields=["issuer", "subject"], name="one_account_an_identity")]

    def __str__(self) -> str:
        return self.subject


class GroupMapping(models.Model):
    """Whoever has this value in the provider's groups claim is in this group."""

    value = ExactCharField(
        _("value in the claim"), max_length=255, help_text=_("A group's name or ID at the provider, in any case.")
    )
    group = models.ForeignKey(Group, models.CASCADE, related_name="+", verbose_name=_("group"))

    class Meta:
        verbose_name = _("group mapping")
        verbose_name_plural = _("group mappings")
        ordering = ["value"]
        default_permissions = ()
        constraints = [models.UniqueConstraint(fields=["value", "group"], name="one_mapping_a_pair")]

    def __str__(self) -> str:
        return f"{self.value} → {self.group}"


class SecondFactor(models.Model):
    """An authenticator app's key, and the hashes of the recovery codes that are left."""

    user = models.OneToOneField(User, models.CASCADE, related_name="second_factor", verbose_name=_("user"))
    key = models.TextField()  # encrypted
    recovery_digests = models.JSONField(default=list)
    last_step = models.BigIntegerField()  # the half minute of the last code taken, so that none is taken twice

    class Meta:
        verbose_name = _("second factor")
        default_permissions = ()

    def __str__(self) -> str:
        return str(self.user)


class BotUser(models.Model):
    """Someone whom a bot knows by an ID of its own, and who asks with this account's rights."""

    bot = models.ForeignKey(User, models.CASCADE, related_name="+", verbose_name=_("bot's account"))
    channel = ExactCharField(
        _("channel"), max_length=24, default="web", help_text=_("As the bot sends it, such as whatsapp.")
    )
    sender = ExactCharField(_("user ID"), max_length=80, help_text=_("As the bot sends it in user_id."))
    user = models.ForeignKey(User, models.CASCADE, related_name="+", verbose_name=_("asks as"))

    class Meta:
        verbose_name = _("bot user")
        verbose_name_plural = _("bot users")
        ordering = ["channel", "sender"]
        default_permissions = ()
        constraints = [models.UniqueConstraint(fields=["bot", "channel", "sender"], name="one_account_a_bot_user")]

    def __str__(self) -> str:
        return f"{self.sender} ({self.channel})"
