"""The base of Sumur's management commands."""

import os
import sys
from typing import Any

from django.core.exceptions import ImproperlyConfigured, ValidationError
from django.core.management import base
from django.db import Error as DatabaseFailure

from core import generations, schema, tracing
from core.jobs import PermanentFailure
from core.refusals import Refusal


class BaseCommand(base.BaseCommand):
    """Runs on a ready database under one trace id, and fails with one message. `--traceback` shows the rest."""

    needs_database = True
    # Loading every URL and admin to check them would add a second to each command. `serve` and `check` do that.
    requires_system_checks: Any = ["sumur"]
    _called_from_command_line: bool

    def execute(self, *args: Any, **options: Any) -> Any:
        try:
            with tracing.traced():
                if self.needs_database and self._called_from_command_line:
                    schema.require_current()
                if self.needs_database:
                    generations.catch_up()
                return super().execute(*args, **options)
        except base.CommandError:
            raise
        except BrokenPipeError:  # as under `| head`; Python's last flush must not fail too
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            sys.exit(141)
        except KeyboardInterrupt:
            raise base.CommandError("Interrupted.", returncode=130) from None
        except Exception as error:
            raise base.CommandError(explain(error)) from error


def explain(error: Exception) -> str:
    match error:
        case Refusal() | PermanentFailure() | ImproperlyConfigured():
            return str(error)
        case ValidationError():
            return " ".join(error.messages)
        case DatabaseFailure():
            return f"The database failed: {error.args[-1] if error.args else repr(error)}"
        case OSError(strerror=str(cause)):
            return f"{error.filename}: {cause}" if error.filename else cause
    return f"{type(error).__name__}: {error} (--traceback shows where)"
