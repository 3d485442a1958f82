from argparse import ArgumentParser
from typing import Any

from celery import current_app
from django.conf import settings
from django.core.management import CommandError

from core import schema
from core.commands import BaseCommand


class Command(BaseCommand):
    help = "Run a Celery worker for a site on shared servers."
    needs_database = False

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--concurrency", type=int, default=settings.JOB_CONCURRENCY, help="jobs at one time")

    def handle(self, *args: Any, concurrency: int, **options: Any) -> None:
        if not settings.REDIS_URL:
            raise CommandError("REDIS_URL is not set, so the serve command does the jobs itself.")
        schema.migrate()
        # Threads share one copy of the encoders, which release the interpreter's lock while they compute.
        current_app.worker_main(
            ["--quiet", "worker", "--pool=threads", f"--concurrency={concurrency}", "--without-heartbeat"]
        )
