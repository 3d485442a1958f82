import errno

import pytest
from django.core.exceptions import ValidationError
from django.core.management import CommandError, call_command
from django.db import OperationalError

from core.commands import BaseCommand
from core.refusals import Refusal
from tests.sites import Site


@pytest.mark.parametrize(
    ("error", "message"),
    [
        (Refusal("There is no well KRN-9."), "There is no well KRN-9."),
        (ValidationError({"name": "It is taken."}), "It is taken."),
        (FileNotFoundError(errno.ENOENT, "No such file", "a.csv"), "a.csv: No such file"),
        (OperationalError(2002, "Can't connect"), "The database failed: Can't connect"),
        (KeyboardInterrupt(), "Interrupted."),
        (ZeroDivisionError("division by zero"), "ZeroDivisionError: division by zero (--traceback shows where)"),
    ],
)
def test_any_failure_becomes_one_message(db, error, message):
    class Failing(BaseCommand):
        def handle(self, *args, **options):
            raise error

    with pytest.raises(CommandError) as failure:
        call_command(Failing())
    assert str(failure.value) == message


def test_a_command_makes_a_new_sites_tables_but_leaves_an_upgrade_to_the_operator(new_site):
    site = new_site()
    assert site.manage("create_token", "script", "--create-user").stdout.strip()

    site.manage("migrate", "sessions", "zero")
    done = site.manage("create_token", "script", check=False)
    assert (done.returncode, done.stdout) == (1, "")
    assert done.stderr.endswith("Run the migrate command first.\n")


def test_output_survives_a_pipe_that_takes_only_ascii(tmp_path):
    done = Site(tmp_path).manage("shell", "-v0", "-c", "print('Sm\\u00b3')", PYTHONIOENCODING="ascii")
    assert done.stdout == "Sm\\xb3\n"
