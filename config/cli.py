"""The `sumur` command, and manage.py. With `--demo`, any command works on the demo site instead of the real one."""

import gc
import io
import os
import sys

import django
from django.core.exceptions import ImproperlyConfigured
from django.core.management import execute_from_command_line
from django.db import OperationalError

from core import scratch


def main() -> None:
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "config.settings")
    if "--demo" in sys.argv:
        sys.argv.remove("--demo")
        os.environ["SUMUR_DEMO"] = "true"
    if isinstance(sys.stdout, io.TextIOWrapper):  # a pipe whose encoding lacks a letter must not fail finished work
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        django.setup()
        gc.freeze()  # or a fifth of a short command's time goes on taking the loaded code apart at its end
        scratch.hold_temporary_files()
        execute_from_command_line()
    except (ImproperlyConfigured, OSError, OperationalError) as error:  # in the settings, or in Django's own commands
        if "--traceback" in sys.argv:
            raise
        sys.exit(f"The database failed: {error.args[-1]}" if isinstance(error, OperationalError) else str(error))
