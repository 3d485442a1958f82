"""Codes from an authenticator app (TOTP, RFC 6238), and recovery codes for when it is lost."""

import base64
import hashlib
import secrets
import time
from urllib.parse import urlsplit

from cryptography.hazmat.primitives.hashes import SHA1
from cryptography.hazmat.primitives.twofactor.totp import TOTP
from django.conf import settings
from django.db import transaction
from django.utils.crypto import constant_time_compare
from django.utils.translation import gettext as _

from core import audit, encryption, tokens
from core.models import SecondFactor, User
from core.rates import Allowance
from core.refusals import Refusal
from core.signin import attempts

WAY = "second factor"
KEY_PATTERN = r"^[A-Z2-7]{32}\Z"
RECOVERY_CODES = 10
_STEP_SECONDS = 30
_LOCK_SECONDS = 3600  # a code has only six digits


class WrongCode(Refusal):
    reason = "wrong_code"
    status = 401

    def __init__(self) -> None:
        super().__init__(_("The code is wrong, or has been used. Wait for the next one, and try again."))


def new_key() -> str:
    return base64.b32encode(secrets.token_bytes(20)).decode()


def app_address(user: User, key: str) -> str:
    """What the QR code holds."""
    return _totp(key).get_provisioning_uri(f"{user.username}@{urlsplit(settings.SITE_URL).hostname}", "Sumur")


@transaction.atomic
def set_up(user: User, key: str, code: str) -> list[str]:
    """Keep the key if the code shows that an app has it, and return the recovery codes."""
    if (step := _step_of(key, _plain(code))) is None:
        raise WrongCode
    codes = _new_recovery_codes()
    values = {"key": encryption.encrypt(key), "last_step": step, "recovery_digests": list(map(_digest, codes))}
    if not SecondFactor.objects.get_or_create(user=user, defaults=values)[1]:
        raise Refusal(_("This account already has a second factor."))
    tokens.sign_out(user)  # whoever got in with the password alone
    return codes


def check(user: User, code: str) -> str:
    """Use the code up, and return its kind. Only someone with the password gets here, so failures count by account."""
    with attempts.limited(user, WAY, Allowance(f"{WAY}:{user.pk}", settings.SIGN_IN_FAILURES, _LOCK_SECONDS)):
        if kind := _use(user, _plain(code)):
            return kind
        raise attempts.refused(user, WAY, WrongCode())


def renew_recovery_codes(user: User) -> list[str]:
    codes = _new_recovery_codes()
    SecondFactor.objects.filter(user=user).update(recovery_digests=list(map(_digest, codes)))
    audit.record(user, audit.Action.RIGHTS, f"recovery codes {user}", renewed=len(codes))
    return codes


@transaction.atomic
def remove(user: User) -> bool:
    """Tell whether there was one. Sessions end with it, since a lost phone may hold one."""
    if removed := SecondFactor.objects.filter(user=user).delete()[0]:
        tokens.sign_out(user)
    return bool(removed)


@transaction.atomic
def _use(user: User, code: str) -> str | None:
    stored = SecondFactor.objects.filter(user=user)
    if (factor := stored.select_for_update().first()) is None:
        return None
    if _digest(code) in factor.recovery_digests:
        stored.update(recovery_digests=[digest for digest in factor.recovery_digests if digest != _digest(code)])
        return "recovery code"
    try:
        step = _step_of(encryption.decrypt(factor.key), code)
    except encryption.Undecryptable:
        raise Refusal(
            _("The site's key has changed, so only a recovery code works. Then set the app up again.")
        ) from None
    return "code" if step and stored.filter(last_step__lt=step).update(last_step=step) else None


def _step_of(key: str, code: str) -> int | None:
    """A phone's clock may be half a minute off."""
    now = int(time.time()) // _STEP_SECONDS
    steps = (now + 1, now, now - 1)
    return next((s for s in steps if constant_time_compare(_totp(key).generate(s * _STEP_SECONDS), code)), None)


def _totp(key: str) -> TOTP:
    return TOTP(base64.b32decode(key), 6, SHA1(), _STEP_SECONDS)


def _new_recovery_codes() -> list[str]:
    """Each has 80 bits, too many to guess from its hash."""
    keys = [new_key().lower() for _code in range(RECOVERY_CODES)]
    return ["-".join(key[start : start + 4] for start in range(0, 16, 4)) for key in keys]


def _plain(code: str) -> str:
    return "".join(filter(str.isalnum, code)).lower()


def _digest(code: str) -> str:
    return hashlib.sha256(_plain(code).encode()).hexdigest()
