"""Accounts and groups that follow the sign-on provider.

A provider does not say when it removes someone. So what it last said holds for a time, and then lapses.
"""

import itertools
import re
from collections import defaultdict
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from typing import Any

from django.conf import settings
from django.contrib.auth.models import Group
from django.core.exceptions import ValidationError
from django.core.validators import validate_email
from django.db import IntegrityError, transaction
from django.db.models import Q, QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from core import audit, tokens
from core.access import operator
from core.models import GroupMapping, Identity, SignInRules, User
from core.refusals import Forbidden

Claims = dict[str, Any]


class Unmapped(Forbidden):
    reason = "unmapped"

    def __init__(self, subject: str) -> None:
        text = _(
            "Your organisation knows you, but none of your groups has access to Sumur. "
            "Ask your administrator, and give them this ID: %(subject)s"
        )
        super().__init__(text % {"subject": subject})


class Disabled(Forbidden):
    reason = "disabled"


class Unconfirmed(Forbidden):
    reason = "unconfirmed"


class Mapping:
    """The groups that each value of the claim stands for."""

    def __init__(self) -> None:
        self._groups: dict[str, set[int]] = defaultdict(set)
        for value, group in GroupMapping.objects.values_list("value", "group"):
            self._groups[value.casefold()].add(group)
        by_name = Group.objects.values_list("name", "pk") if SignInRules.current().groups_by_name else ()
        self._named = {name: {group} for name, group in by_name}

    def groups_of(self, claimed: list[str]) -> set[int]:
        return {group for value in claimed for group in self._groups.get(value.casefold(), self._named.get(value, ()))}


def matches_by_name() -> bool:
    return bool(settings.OIDC_ISSUER) and SignInRules.current().groups_by_name


def of(user: User) -> Identity | None:
    """Links count for nothing on a site that has given up single sign-on."""
    return getattr(user, "identity", None) if settings.OIDC_ISSUER else None


def is_subject(value: object) -> bool:
    """MySQL would take two that differ only in trailing spaces for one."""
    return isinstance(value, str) and 0 < len(value) <= 255 and value == value.rstrip()


def named_by(claims: Claims) -> Identity | None:
    return Identity.objects.select_related("user").filter(issuer=settings.OIDC_ISSUER, subject=claims["sub"]).first()


def groups_claim(claims: Claims) -> list[str] | None:
    """The claim's values, or None without the claim. A dot in its name may lead into an object."""
    name = settings.OIDC_GROUPS_CLAIM
    found: Any = claims
    for part in [name] if name in claims else name.split("."):
        found = found.get(part) if isinstance(found, dict) else None
    if found is None:
        return None
    return sorted({str(value) for value in (found if isinstance(found, list | dict) else [found])})


def sign_in(claims: Claims) -> User:
    """Return the account of the person whom the provider has just vouched for, or raise Forbidden."""
    return _admitted(_confirm(claims, groups_claim(claims) or []))


def bearer_of(claims: Claims) -> User:
    """The same for an access token. One with no groups claim, or older than the last word, changes nothing."""
    identity, claimed = named_by(claims), groups_claim(claims)
    if claimed is not None and (identity is None or _is_news(identity, claimed, _issued_at(claims))):
        identity = _confirm(claims, claimed)
    if identity is None or identity.claimed is None:
        raise _unconfirmed()
    return _admitted(identity)


def current_users() -> QuerySet[User]:
    """Those whose tokens, bots, mail and alerts work: enabled and, if linked, still vouched for by the provider."""
    enabled = User.objects.filter(is_active=True)
    if not settings.OIDC_ISSUER:
        return enabled
    rules = SignInRules.current()
    unmapped = Q(claimed__isnull=False, user__groups=None)
    paused = Identity.objects.filter(unmapped | Q(confirmed_at__lt=_lapse_before(rules)))
    return enabled.exclude(pk__in=paused.exclude(user=rules.rescue_id or 0).values("user"))


def is_current(user: User) -> bool:
    return current_users().filter(pk=user.pk).exists() if settings.OIDC_ISSUER else user.is_active


def regroup_all() -> None:
    """Apply the mappings to what the provider last said of each person."""
    if settings.OIDC_ISSUER:
        mapping = Mapping()
        for identity in Identity.objects.select_related("user").prefetch_related("user__groups"):
            _regroup(identity, mapping)


@transaction.atomic
def link(identity: Identity) -> None:
    """Save a link that an administrator made or changed. The account keeps its groups until the person signs in."""
    before = Identity.objects.filter(pk=identity.pk).first()
    identity.issuer = settings.OIDC_ISSUER or identity.issuer
    if before and _parts(before) == _parts(identity):
        return
    identity.claimed, identity.confirmed_at = None, timezone.now()
    identity.save()
    tokens.sign_out(identity.user)
    if before and before.user != identity.user:
        _release(before.user)


@transaction.atomic
def unlink(identity: Identity) -> None:
    identity.delete()
    _release(identity.user)


def _parts(identity: Identity) -> tuple[str, str, int]:
    return identity.issuer, identity.subject, identity.user_id


def _release(user: User) -> None:
    """An account that loses its link keeps nothing that the provider gave, since that could never lapse."""
    user.groups.clear()
    tokens.end_access(user)


def _admitted(identity: Identity) -> User:
    user = User.objects.get(pk=identity.user_id)
    if not user.is_active:
        raise Disabled(_("Your account is disabled. Ask your administrator."))
    if identity.confirmed_at < _lapse_before(SignInRules.current()):
        raise _unconfirmed()
    if not user.groups.exists():
        raise Unmapped(identity.subject)
    return user


def _lapse_before(rules: SignInRules) -> datetime:
    return timezone.now() - timedelta(days=rules.lapse_days)


def _unconfirmed() -> Unconfirmed:
    text = _("This token does not list your groups. Sign in at %(address)s, and try again.")
    return Unconfirmed(text % {"address": settings.SITE_URL})


def _is_news(identity: Identity, claimed: list[str], at: datetime) -> bool:
    if identity.claimed is None or at > identity.confirmed_at + timedelta(minutes=5):  # not a write for each request
        return True
    return at >= identity.confirmed_at and claimed != identity.claimed


def _issued_at(claims: Claims) -> datetime:
    now = timezone.now()
    issued = claims.get("iat")
    if isinstance(issued, int | float) and 0 < issued < now.timestamp():
        return datetime.fromtimestamp(issued, UTC)
    return now


def _confirm(claims: Claims, claimed: list[str]) -> Identity:
    mapping = Mapping()
    with audit.acting_as(None, "provider's claims"):
        identity = named_by(claims)
        if identity is None and not mapping.groups_of(claimed):
            raise Unmapped(claims["sub"])
        identity = identity or _new_identity(claims)
        with transaction.atomic():
            identity.claimed, identity.confirmed_at = claimed, _issued_at(claims)
            identity.save(update_fields=["claimed", "confirmed_at"])
            _copy_profile(identity.user, claims)
            _regroup(identity, mapping)
    return identity


def _regroup(identity: Identity, mapping: Mapping) -> None:
    if identity.claimed is None:
        return
    wanted = mapping.groups_of(identity.claimed)
    if wanted != {group.pk for group in identity.user.groups.all()}:
        identity.user.groups.set(wanted)
        if not wanted:
            tokens.sign_out(identity.user)


def _new_identity(claims: Claims) -> Identity:
    try:
        with transaction.atomic():
            user = User(username=_free_username(claims), is_staff=True)  # an answer links to its records in the admin
            user.set_unusable_password()
            user.save()
            return Identity.objects.create(issuer=settings.OIDC_ISSUER, subject=claims["sub"], user=user)
    except IntegrityError:  # a client's first requests come together
        if identity := named_by(claims):
            return identity
        raise


def _free_username(claims: Claims) -> str:
    wanted = str(claims.get("preferred_username") or claims.get("email") or claims["sub"])
    stem = re.sub(r"[^\w.@+-]+", "-", User.normalize_username(wanted))[:140]
    names = itertools.chain([stem], (f"{stem}-{number}" for number in itertools.count(2)))
    return next(n for n in names if n != operator().username and not User.objects.filter(username__iexact=n).exists())


def _copy_profile(user: User, claims: Claims) -> None:
    profile = {}
    if first_name := claims.get("given_name") or claims.get("name"):
        last_name = claims.get("family_name") if claims.get("given_name") else None
        profile = {"first_name": str(first_name)[:150], "last_name": str(last_name or "")[:150]}
    if claims.get("email_verified") not in (False, "false"):  # reports are mailed to it
        with suppress(ValidationError):
            validate_email(email := str(claims.get("email"))[:254])
            profile["email"] = email
    for name, value in profile.items():
        setattr(user, name, value)
    user.save(update_fields=list(profile))
