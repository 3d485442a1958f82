"""The accounts and groups that a command names."""

from django.contrib.auth.models import Group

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


def group_named(name: str) -> Group:
    if group := Group.objects.filter(name__iexact=name).first():
        return group
    known = ", ".join(Group.objects.order_by("name").values_list("name", flat=True))
    raise Refusal(f"There is no group named {name}. The groups are: {known}.")
