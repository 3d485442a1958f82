from datetime import timedelta
from typing import Any

from django.core.management.base import CommandError, CommandParser
from django.db import transaction
from django.utils import timezone

from core.acting import group_named
from core.commands import BaseCommand
from core.models import User
from core.tokens import issue_token

MAX_DAYS = 36_500


class Command(BaseCommand):
    help = "Print a new API token, with its user's rights. It cannot be shown again."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("username")
        parser.add_argument("--create-user", action="store_true", help="make the account, with no password, if need be")
        parser.add_argument("--group", action="append", default=[], metavar="NAME", help="add the user to this group")
        parser.add_argument("--label", default="", help="what the token is for")
        parser.add_argument("--days", type=int, help="expire after this many days (default: never)")
        parser.add_argument("--acts-for-people", action="store_true", help="let a bot ask as its linked users")

    def handle(
        self, username: str, create_user: bool, group: list[str], label: str, days: int | None, **options: Any
    ) -> None:
        if days is not None and not 1 <= days <= MAX_DAYS:
            raise CommandError(f"--days must be between 1 and {MAX_DAYS}.")
        with transaction.atomic():
            user = _account(username, create_user)
            user.groups.add(*map(group_named, group))
            expires_at = timezone.now() + timedelta(days=days) if days else None
            token, secret = issue_token(user, label, expires_at, acts_for_people=options["acts_for_people"])
            token.clean_fields()
        self.stdout.write(secret)


def _account(username: str, create: bool) -> User:
    user = User.objects.filter(username=username).first()
    if user is None and not create:
        raise CommandError(f"There is no user named {username}. Add --create-user to make one.")
    if user is None:
        user = User(username=username)
        user.set_unusable_password()
        user.full_clean()
        user.save()
    if not user.is_active:
        raise CommandError(f"The account {username} is disabled.")
    return user
