"""A site driven from outside: its commands and its servers, each in a process of its own."""

import os
import socket
import subprocess
import sys
import tempfile
import time
import uuid
from contextlib import ExitStack, contextmanager
from pathlib import Path

import httpx2

ROOT = Path(__file__).resolve().parent.parent


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def wait_for(condition, seconds=60, what="the condition"):
    """Return the first true value that `condition()` gives."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, f"waited {seconds} s for {what}"
        time.sleep(0.1)
    return value


def sign_in(page, server, username, password):
    page.goto(f"{server.url}/signin")
    page.fill("[name=username]", username)
    page.fill("[name=password]", password)
    page.press("[name=password]", "Enter")
    page.wait_for_url(lambda url: "/signin" not in url)


class Process:
    """A program that runs until the `with` block ends. `log` is all that it has printed."""

    def __init__(self, command, env=None, cwd=ROOT):
        self._output = tempfile.NamedTemporaryFile(suffix=".log")  # noqa: SIM115
        self.process = subprocess.Popen(
            [str(word) for word in command],
            env=env,
            cwd=cwd,
            stdin=subprocess.DEVNULL,
            stdout=self._output,
            stderr=subprocess.STDOUT,
        )

    @property
    def log(self):
        return Path(self._output.name).read_text(errors="replace")

    def kill(self):
        self.process.kill()
        self.process.wait()

    def stop(self):
        self.process.terminate()
        try:
            self.process.wait(20)
        except subprocess.TimeoutExpired:
            self.kill()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.stop()
        print(self.log[-8000:], file=sys.stderr)  # pytest shows it if the test fails
        self._output.close()


class Server(Process):
    def __init__(self, command, env, port, cwd=ROOT):
        super().__init__(command, env, cwd)
        self.port = port
        self.url = f"http://127.0.0.1:{port}"

    def client(self, token=None):
        headers = {"Authorization": f"Bearer {token}"} if token else {}
        # This is plain HTTP, and loading certificates would take longer than most requests.
        return httpx2.Client(base_url=self.url, headers=headers, timeout=60, trust_env=False, verify=False)

    def is_up(self):
        assert self.process.poll() is None, self.log
        try:
            with self.client() as client:
                return client.get("/healthz").status_code < 500
        except httpx2.TransportError:
            return False


class Site:
    def __init__(self, home, database_url="", **env):
        self.home = Path(home)
        self.env = os.environ | {
            "DJANGO_SETTINGS_MODULE": "tests.site_settings",
            "SUMUR_HOME": str(home),
            "DATABASE_URL": database_url,
            "REDIS_PREFIX": f"test-{uuid.uuid4().hex}:",
        }
        self.env.pop("DJANGO_ALLOW_ASYNC_UNSAFE", None)  # the browser fixture's need, not the site's
        self.env |= env

    def command(self, *args):
        return [sys.executable, str(ROOT / "manage.py"), *map(str, args)]

    def manage(self, *args, stdin="", check=True, **env):
        """Run a command to its end, and return the `CompletedProcess`."""
        done = subprocess.run(
            self.command(*args), input=stdin, env=self.env | env, cwd=ROOT, capture_output=True, text=True, timeout=600
        )
        assert not (check and done.returncode), f"{args[0]} exited {done.returncode}:\n{done.stdout}{done.stderr}"
        return done

    def python(self, code):
        """Run Python inside the site, with its models imported, and return what it prints."""
        return self.manage("shell", "-v0", "-c", code).stdout.strip()

    def start(self, *args, **env):
        return Process(self.command(*args), self.env | env)

    @contextmanager
    def serve(self, *args, jobs=True, port=None, **env):
        """Serve the site. With Redis a worker and beat run beside the server, unless `jobs` is false."""
        port = port or free_port()
        with ExitStack() as stack:
            server = stack.enter_context(Server(self.command("serve", "--port", port, *args), self.env | env, port))
            if jobs and (self.env | env).get("REDIS_URL"):
                for name in ("worker", "beat"):
                    stack.enter_context(self.start(name, **env))
            wait_for(server.is_up, 300, "the server")
            yield server
