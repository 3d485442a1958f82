from typing import Any

from django.core.management.base import CommandError

from chat import verified
from chat.models import VerifiedQuestion
from core.access import operator
from core.commands import BaseCommand
from core.terminal import plain


class Command(BaseCommand):
    help = "Ask every verified question again, and tell which answers differ from the approved ones."

    def handle(self, *args: Any, **options: Any) -> None:
        rows = verified.rerun(VerifiedQuestion.objects.order_by("pk"), operator())
        changed = [row for row in rows if row.verdict != VerifiedQuestion.Verdict.SAME]
        for row in changed:
            self.stdout.write(plain(f"{row.question}: {row.get_verdict_display()}"))
            for when, answer in (("approved", row.approved_answer), ("now", row.rerun_answer)):
                self.stdout.write(plain(f"  {when}: [{answer['understood']}] {answer['text']}"))
        summary = f"{len(changed)} of {len(rows)} verified questions changed."
        if changed:
            raise CommandError(summary)
        self.stdout.write(summary)
