from typing import Any

from django.core.management.base import CommandError, CommandParser

from core.acting import acting_user
from core.commands import BaseCommand
from core.models import SignInRules
from core.signin.rules import adopt


class Command(BaseCommand):
    help = "Show or change who may sign in how. It is the way back in for an administrator who is locked out."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--passwords", choices=["on", "off"])
        parser.add_argument("--rescue", metavar="USERNAME", help="the administrator whose password always works")
        parser.add_argument("--second-factor", choices=["optional", "required"])

    def handle(self, passwords: str | None, rescue: str | None, second_factor: str | None, **_: Any) -> None:
        rules = SignInRules.current()
        if passwords:
            rules.passwords = passwords == "on"
        if second_factor:
            rules.second_factor = second_factor == "required"
        if rescue:
            rules.rescue = acting_user(rescue)
            if not rules.rescue.is_superuser:
                raise CommandError(f"{rescue} is no administrator.")
        if passwords or second_factor or rescue:
            rules.clean()
            adopt(rules)
        self.stdout.write(f"Passwords: {'on' if rules.passwords else 'off'}")
        self.stdout.write(f"Rescue administrator: {rules.rescue or 'none'}")
        self.stdout.write(f"Second factor: {'required' if rules.second_factor else 'optional'}")
