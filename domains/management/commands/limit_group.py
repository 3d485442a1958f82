from typing import Any

from django.contrib.auth.models import Group
from django.core.management.base import CommandParser
from django.db import transaction

from core import groups
from core.acting import group_named
from core.commands import BaseCommand
from core.limits import Limit
from core.refusals import Refusal
from domains.catalog import SUBJECTS
from domains.limits.columns import names_hidden_by
from domains.limits.setting import column_named, copy_limit, field_named, limit_of, paths_of, set_limit
from domains.limits.territory import held_back


class Command(BaseCommand):
    help = "Make or change a group that sees only some oil and gas fields, and not some columns."

    def add_arguments(self, parser: CommandParser) -> None:
        option = parser.add_argument
        option("name", help="the group; it is made if there is none")
        option("--like", metavar="GROUP", help=f"take this group's rights (a new group's default: {groups.ENGINEERS})")
        option("--field", action="append", metavar="NAME", help="a field that it sees; these replace its fields")
        option("--hide", action="append", metavar="SUBJECT.FIELD", help="a column to hide, beside those that are")
        option("--show", action="append", metavar="SUBJECT.FIELD", help="a column to hide no longer")
        option("--all-fields", action="store_true", help="let it see every field again")
        option("--unassigned", choices=["yes", "no"], help="whether it sees the rows of no field (at first: no)")

    @transaction.atomic
    def handle(self, *args: Any, name: str, **options: Any) -> None:
        if options["field"] and options["all_fields"]:
            raise Refusal("Give --field or --all-fields, not both.")
        if not any(options[each] for each in ("like", "field", "hide", "all_fields")):
            group_named(name.strip())  # a slip in the name must not make a group that sees everything
        group, model = _group(name.strip(), options["like"])
        if model and not limit_of(group).pk:
            copy_limit(model, group)
        limit = limit_of(group)
        fields = [] if options["all_fields"] else list(map(field_named, options["field"] or ())) or limit.fields
        shown = set(options["show"] or ())
        if unknown := shown.difference(paths_of(limit.hidden)):
            raise Refusal(f"{min(unknown)} is not hidden from {group}.")
        hidden = [reference for reference in limit.hidden if shown.isdisjoint(paths_of([reference]))]
        unassigned = options["unassigned"] == "yes" if options["unassigned"] else limit.unassigned
        hidden += map(column_named, options["hide"] or ())
        set_limit(group, fields, unassigned, hidden, renews=bool(options["field"]))
        self.stdout.write("\n".join(_described(group, model)))


def _group(name: str, like: str | None) -> tuple[Group, Group | None]:
    """The group, and the one whose rights it was given."""
    if not 0 < len(name) <= Group._meta.get_field("name").max_length:  # type: ignore[operator]
        raise Refusal("A group's name has 1 to 150 characters.")
    group = Group.objects.filter(name__iexact=name).first()
    model = group_named(like or groups.ENGINEERS) if like or not group else None
    group = group or Group.objects.create(name=name)
    if model:
        group.permissions.set(model.permissions.all())
    return group, model


def _described(group: Group, model: Group | None) -> list[str]:
    stored = limit_of(group)
    limit, named = Limit.of(stored), paths_of(stored.hidden)
    lines = [f"{group} has the rights of {model}."] if model else []
    if stored.fields:
        rest = "and" if stored.unassigned else "but not"
        lines.append(f"{group} sees {', '.join(stored.fields)}, {rest} the rows and documents of no field.")
        if former := held_back(limit):
            lines.append(f"What was in {', '.join(sorted(former))} is held back until --field is given again.")
    else:
        lines.append(f"{group} sees every field.")
    following = [f"{name}.{each}" for name, subject in SUBJECTS.items() for each in names_hidden_by(limit, subject)]
    for title, paths in (("Hidden", named), ("Hidden with those", sorted(set(following) - set(named)))):
        lines += [f"{title}: {', '.join(paths)}."] if paths else []
    return lines
