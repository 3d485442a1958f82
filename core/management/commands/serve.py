import os
import signal
import socket
import sys
import tempfile
from argparse import ArgumentParser
from contextlib import ExitStack
from typing import Any

import uvicorn
from django.conf import settings
from django.core.management import CommandError, call_command
from django.db import connection
from uvicorn.supervisors import Multiprocess

from core import first_start, schema, tracing, workers
from core.commands import BaseCommand

OPEN_FILES = 10_000  # an open stream takes up to three, and the usual limit is 1,024


class Command(BaseCommand):
    help = "Serve the site, first migrating it and, if it is new, setting it up."
    needs_database = False
    requires_system_checks = "__all__"

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--host", default="127.0.0.1", help="the address to listen on")
        parser.add_argument("--port", type=int, default=settings.PORT)
        parser.add_argument("--workers", type=int, default=1, help="web processes; more than one needs REDIS_URL")

    def handle(self, *args: Any, host: str, port: int, **options: Any) -> None:
        processes = options["workers"]
        if processes < 1:
            raise CommandError("--workers must be 1 or more.")
        if processes > 1 and not settings.REDIS_URL:
            raise CommandError("More than one web process needs Redis. Set REDIS_URL, or leave out --workers.")
        with ExitStack() as stack:
            if not settings.REDIS_URL:
                stack.enter_context(workers.sole_server())
            listener = stack.enter_context(_listen(host, port))
            if host in {"0.0.0.0", "::"} and not (os.environ.get("SITE_URL") or os.environ.get("ALLOWED_HOSTS")):
                self._say("Other machines are refused until SITE_URL or ALLOWED_HOSTS has the name that they use.")
            address = _address(listener)
            credentials = self._prepare_site()
            tracing.forget()  # or every request would inherit this command's id
            if not settings.REDIS_URL:
                workers.start_embedded()
            else:
                self._say("With Redis, the worker and beat commands do the background jobs.")
            connection.close()
            if processes > 1:  # each process counts in files here, and /metrics adds them up
                os.environ["PROMETHEUS_MULTIPROC_DIR"] = stack.enter_context(tempfile.TemporaryDirectory("-metrics"))
            self.stdout.write(f"\nSumur is at {address}\n{credentials}")
            self.stdout.flush()
            _serve(listener, processes)

    def _prepare_site(self) -> str:
        """Make the site ready, and return what to tell the operator about signing in."""
        if not schema.is_current():
            self._say("Preparing the database...")
            schema.migrate()
        if settings.SUMUR_DEMO:
            self._say("Bringing the demo company up to today...")
            call_command("load_demo", queue=True)  # the documents are read while the site is up
            return f"Username: {settings.ADMIN_USERNAME}\nPassword: {first_start.open_demo()}\n"
        if not first_start.is_due():
            return "Lost the password? The changepassword command sets a new one.\n"
        at_terminal = sys.stdin is not None and sys.stdin.isatty()
        chosen = first_start.ask() if at_terminal else first_start.defaults()
        password = first_start.apply(chosen)
        return f"Username: {chosen.username}\n" + (f"Password: {password}\n" if password else "")

    def _say(self, progress: str) -> None:
        self.stderr.write(progress, style_func=str)


def _listen(host: str, port: int) -> socket.socket:
    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except (OSError, OverflowError) as error:
        raise CommandError(f"Cannot listen on {host}:{port}: {error}. Choose another with --port or PORT.") from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # connections inherit it; events are small
    return listener


def _address(listener: socket.socket) -> str:
    """Return the address to open. Unless SITE_URL is set, links in answers follow the port in use."""
    if not os.environ.get("SITE_URL"):
        host, port = listener.getsockname()[:2]
        host = "127.0.0.1" if host == "0.0.0.0" else "[::1]" if ":" in host else host
        settings.SITE_URL = os.environ["SITE_URL"] = f"http://{host}:{port}"
        settings.ALLOWED_HOSTS.append(host)
    return settings.SITE_URL


def _serve(listener: socket.socket, processes: int) -> None:
    if sys.platform != "win32":
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        if 0 <= soft < OPEN_FILES:
            resource.setrlimit(resource.RLIMIT_NOFILE, (min(OPEN_FILES, hard) if hard > 0 else OPEN_FILES, hard))
    config = uvicorn.Config(
        "config.asgi:application",
        workers=processes,
        forwarded_allow_ips=settings.TRUSTED_PROXIES,
        timeout_graceful_shutdown=3,  # open streams never end by themselves
        timeout_worker_healthcheck=60,
        log_config=None,
        access_log=False,
        server_header=False,
    )
    if processes > 1:
        Multiprocess(config, sockets=[listener]).run()
    else:
        # uvicorn raises the signal again once it has stopped. Python's own handler would wait for a running job.
        signal.signal(signal.SIGINT, signal.SIG_DFL)
        server = uvicorn.Server(config)
        server.run(sockets=[listener])
        if not server.started:
            raise CommandError("The server could not start. The log above says why.")
