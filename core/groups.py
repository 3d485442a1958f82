"""The groups that every site starts with. Each app grants them its own models in `ready()`."""

from collections import defaultdict
from typing import Any

from django.apps import apps
from django.contrib.auth import get_permission_codename
from django.contrib.auth.management import create_permissions
from django.contrib.auth.models import Group, Permission
from django.db import transaction
from django.db.models import Model

ENGINEERS, PROCUREMENT, HSSE, DATA_STAFF = GROUPS = ("Engineers", "Procurement", "HSSE", "Data staff")
READ = ("view",)
EDIT = ("view", "add", "change", "delete")

_grants: dict[str, list[tuple[type[Model], str]]] = defaultdict(list)


def grant(group: str, actions: tuple[str, ...], *models: type[Model]) -> None:
    _grants[group] += [(model, action) for model in models for action in actions]


def create_groups(using: str, **_: Any) -> None:
    """Give a new site its groups, and old groups the rights to new models. What staff took away stays away."""
    permissions, groups = Permission.objects.using(using), Group.objects.using(using)
    with transaction.atomic(using):  # once a right exists, it is never granted again
        known = set(permissions.values_list("pk", flat=True))
        for app in apps.get_app_configs():
            create_permissions(app, verbosity=0, using=using)
        if not known:  # in bulk here and below, since the audit log's table may not be ready
            groups.bulk_create([Group(name=name) for name in GROUPS], ignore_conflicts=True)
        new = {(p.content_type.app_label, p.codename): p for p in permissions.exclude(pk__in=known).select_related()}
        for name in GROUPS:
            granted = {(m._meta.app_label, get_permission_codename(action, m._meta)) for m, action in _grants[name]}
            if group := groups.filter(name=name).first():
                link = Group.permissions.through
                links = [link(group=group, permission=new[right]) for right in granted & new.keys()]
                link.objects.using(using).bulk_create(links)
