"""Secrets that Sumur must be able to read again, such as a feed's password.

A model keeps what `encrypt` returns in a plain text column, and decrypts it where it is used. No field does that by
itself, since backups, the audit log and the admin all read fields.
"""

from base64 import urlsafe_b64encode

from cryptography.fernet import Fernet, InvalidToken
from django.conf import settings
from django.utils.crypto import salted_hmac
from django.utils.translation import gettext as _

from core.refusals import Refusal


class Undecryptable(Refusal):
    pass


def encrypt(text: str) -> str:
    return _cipher().encrypt(text.encode()).decode() if text else ""


def decrypt(token: str) -> str:
    try:
        return _cipher().decrypt(token).decode() if token else ""
    except InvalidToken:
        message = _("Its secret was stored under another SECRET_KEY. Enter it again, or set the key that the site had.")
        raise Undecryptable(message) from None


def _cipher() -> Fernet:
    key = salted_hmac("sumur.encryption", "key", settings.SECRET_KEY, algorithm="sha256").digest()
    return Fernet(urlsafe_b64encode(key))
