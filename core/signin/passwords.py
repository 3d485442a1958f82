"""Every password passes through one backend, so no route can skip the limits, the rules or the second factor."""

from typing import Any

from django.conf import settings
from django.contrib.auth.backends import ModelBackend
from django.contrib.auth.models import Permission
from django.http import HttpRequest
from django.utils.translation import gettext as _

from core.models import SecondFactor, SignInRules, User
from core.prepared import ID, Prepared
from core.rates import Allowance
from core.refusals import Refusal
from core.signin import attempts, identities, second_factors

WAY = "password"


@Prepared
def _rights_of_a_user() -> Any:
    rights = Permission.objects.order_by().values_list("content_type__app_label", "codename")
    return rights.filter(user=ID).union(rights.filter(group__user=ID), all=True)


class WrongPassword(Refusal):
    reason = "wrong_password"
    status = 401


class SecondStep(Refusal):
    """The password is right, and not enough."""

    def __init__(self, message: str, user: User) -> None:
        super().__init__(message)
        self.user = user


class CodeNeeded(SecondStep):
    reason = "code_needed"
    status = 401


class SecondFactorNeeded(SecondStep):
    reason = "second_factor_needed"
    status = 403


class Passwords(ModelBackend):
    """Raises a Refusal that says why, where Django's own returns None."""

    def authenticate(
        self, request: HttpRequest | None, username: str | None = None, password: str | None = None, **kwargs: Any
    ) -> User:
        rules = SignInRules.current()
        user = owner_of(request, username or "", password or "", rules)
        has_factor = SecondFactor.objects.filter(user=user).exists()
        if has_factor and kwargs.get("code"):
            attempts.record(user, f"{WAY} and {second_factors.check(user, kwargs['code'])}")
            return user
        if not (has_factor or rules.second_factor):
            attempts.record(user, WAY)
            return user
        attempts.record(user, f"{WAY}, awaiting the second factor")  # a stolen password leaves no other trace
        if has_factor:
            raise CodeNeeded(_("This account has a second factor. Give its code as well."), user)
        raise SecondFactorNeeded(_("This site requires a second factor. Set one up on the sign-in page."), user)

    def get_all_permissions(self, user_obj: Any, obj: Any = None) -> set[str]:
        """Django's own takes two queries, and a tenth of a simple question's time."""
        if user_obj.is_active and not user_obj.is_superuser and not hasattr(user_obj, "_perm_cache"):
            user_obj._perm_cache = {f"{app}.{name}" for app, name in _rights_of_a_user.values(user_obj.pk)}
        return super().get_all_permissions(user_obj, obj)


def owner_of(request: HttpRequest | None, username: str, password: str, rules: SignInRules) -> User:
    """Check the password alone. Failures count by address, so a stranger elsewhere cannot lock its owner out."""
    named = User.objects.filter(username=username).first()  # an unknown name may be a password: it is not kept
    key = f"{WAY}:{attempts.address_of(request)}:{(named.username if named else username).casefold()}"
    for_the_account = Allowance(key, settings.SIGN_IN_FAILURES, attempts.WINDOW_SECONDS)
    with attempts.limited(named, WAY, for_the_account, attempts.from_address(request, WAY)):
        user = ModelBackend().authenticate(request, username, password)
        if user and are_allowed(user, rules):
            return user
        reason = "passwords_off" if user else "disabled" if named and not named.is_active else "wrong_password"
        raise attempts.refused(named, WAY, WrongPassword(_failure_text(rules)), reason=reason)


def are_allowed(user: User, rules: SignInRules | None = None) -> bool:
    """A linked account has no use of its password, which would outlast the person's place at the provider."""
    rules = rules or SignInRules.current()
    if not user.has_usable_password():
        return False
    return user.pk == rules.rescue_id or (rules.passwords and not identities.of(user))


def _failure_text(rules: SignInRules) -> str:
    """The same for every cause, so that it tells nothing of the account or the password."""
    if not rules.passwords:
        return _("Passwords are switched off. Only the rescue administrator's is accepted.")
    text = _("Enter a correct username and password. Both are case-sensitive.")
    return f"{text} {_('An account with single sign-on has no password.')}" if settings.OIDC_ISSUER else text
