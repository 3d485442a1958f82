"""Build the usual and the large site, to be kept between runs: `python -m benchmarks.sites FOLDER`."""

import argparse
import os
import subprocess
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import unquote, urlsplit

from tests.sites import ROOT, Site

SCALES = {"usual": 1, "large": 10}
# Whatever .env says, a benchmark runs embedded and keyless, on data of its own.
_UNSET = ["DB_DSN", "REDIS_URL", "STORAGE_BACKEND", "STORAGE_OPTIONS", "SITE_URL", "GRAFANA_LOKI_URL", "SUMUR_DEMO"]
_UNSET += ["OPENAI_API_KEY", "OPENAI_BASE_URL", "OPENAI_EMBED_MODEL", "MCP_SERVERS_FILE", "EMAIL_URL"]
SETTINGS = dict.fromkeys(_UNSET, "") | {
    "DJANGO_SETTINGS_MODULE": "config.settings",
    "TIME_ZONE": "UTC",
    "QUESTIONS_PER_MINUTE": "0",
}
_WITHOUT_ENCODERS = {"ENCODER_MODEL": "none", "RERANKER_MODEL": "none"}  # or a download would run beside the questions


@dataclass(frozen=True)
class Sites:
    """Each site has a folder in `folder`. On a MariaDB `server` it also has a database of its name."""

    folder: Path
    server: str = ""

    def open(self, name: str) -> Site:
        """Return the site, migrated. The first call builds it."""
        home = self.folder.resolve() / (f"{name}-mariadb" if self.server else name)
        site = Site(home, self.server and f"{self.server.rstrip('/')}/{name}", **SETTINGS, **_WITHOUT_ENCODERS)
        if self.server:
            self._create_database(name)
        script = f"from benchmarks import company; company.prepare({SCALES[name]})"
        subprocess.run(site.command("shell", "-v0", "-c", script), env=site.env, cwd=ROOT, check=True)
        return site

    def _create_database(self, name: str) -> None:
        import MySQLdb

        at = urlsplit(self.server)
        account = {"user": unquote(at.username or ""), "password": unquote(at.password or "")}
        with MySQLdb.connect(host=at.hostname, port=at.port or 3306, **account) as server:
            server.query(f"CREATE DATABASE IF NOT EXISTS `{name}` CHARACTER SET utf8mb4")


def enter(site: Site) -> None:
    """Make this process one of the site's. It sets Django up, so a process can do it once."""
    import django

    os.environ.update(site.env)
    django.setup()


def add_server_option(parser: argparse.ArgumentParser) -> None:
    text = "keep the sites in the databases `usual` and `large` of this server, as in mysql://root@127.0.0.1:3306"
    parser.add_argument("--server", default="", metavar="URL", help=text)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="python -m benchmarks.sites", description=__doc__)
    parser.add_argument("folder", type=Path)
    add_server_option(parser)
    options = parser.parse_args()
    for name in SCALES:
        print(Sites(options.folder, options.server).open(name).home, flush=True)
