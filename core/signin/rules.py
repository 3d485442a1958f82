"""Changing the sign-in rules. What they no longer allow ends here, so that no request has to check them."""

from django.contrib.auth.models import Group
from django.db import transaction

from core import tokens
from core.models import GroupMapping, Identity, SignInRules, User
from core.signin import identities


@transaction.atomic
def adopt(rules: SignInRules) -> None:
    before = SignInRules.current()
    rules.save()
    if before.passwords and not rules.passwords:
        tokens.sign_out(*User.objects.exclude(pk=rules.rescue_id or 0))
    if before.rescue and before.rescue != rules.rescue and (not rules.passwords or identities.of(before.rescue)):
        tokens.sign_out(before.rescue)
    if rules.second_factor and not before.second_factor:
        tokens.sign_out(*filter(User.has_usable_password, User.objects.filter(second_factor=None)))
    if rules.session_length < before.session_length:
        tokens.sign_out(*filter(identities.of, User.objects.select_related("identity")))
    identities.regroup_all()


@transaction.atomic
def end_matching_by_name() -> list[GroupMapping]:
    """The names that people are in groups by become mappings, so that nobody is locked out. Return those."""
    mapped = {value.casefold() for value in GroupMapping.objects.values_list("value", flat=True)}
    claimed = {value for values in Identity.objects.values_list("claimed", flat=True) for value in values or ()}
    in_use = [group for group in Group.objects.all() if group.name in claimed and group.name.casefold() not in mapped]
    kept = [GroupMapping.objects.create(value=group.name, group=group) for group in in_use]
    rules = SignInRules.current()
    rules.groups_by_name = False
    adopt(rules)
    return kept
