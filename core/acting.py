"""Whose rights a command uses."""

from core.access import operator
from core.models import User
from core.refusals import Refusal

USER_HELP = "use this account's rights (default: full access)"


def acting_user(username: str | None) -> User:
    if username is None:
        return operator()
    if user := User.objects.filter(username=username, is_active=True).first():
        return user
    raise Refusal(f"There is no active user named {username}.")
