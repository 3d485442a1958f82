from typing import Any

from django.core.management.base import CommandError, CommandParser

from core.acting import acting_user
from core.commands import BaseCommand
from core.signin import second_factors


class Command(BaseCommand):
    help = "Remove an account's second factor and recovery codes, and sign it out."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("username")

    def handle(self, username: str, **_: Any) -> None:
        if not second_factors.remove(acting_user(username)):
            raise CommandError(f"{username} has no second factor.")
        self.stdout.write(f"The second factor of {username} is removed.")
