from typing import Any

from django.conf import settings
from django.core.management import CommandError

from core import schema, tracing, workers
from core.commands import BaseCommand


class Command(BaseCommand):
    help = "Wake the workers of a site on shared servers for schedules, retries and dead workers' jobs."
    needs_database = False

    def handle(self, *args: Any, **options: Any) -> None:
        if not settings.REDIS_URL:
            raise CommandError("REDIS_URL is not set, so the serve command keeps the schedule itself.")
        schema.migrate()
        tracing.forget()  # or every scheduled job would inherit this command's id
        workers.sweep_forever()
