"""Store a small site of this release for test_upgrade.py: `python -m tests.releases.store`.

Run it for each release once its migrations are final, and keep the earlier files as they are.
"""

import tempfile
from pathlib import Path

from core.version import VERSION
from tests.sites import Site

PASSWORD = "an old password"
TOKEN = "sumur_stored-site-token"
SECRET_KEY = "the key of the stored sites, which guards nothing but their made-up secrets"
SECRET = "an old secret"
APP_KEY = "STOREDSITE234567STOREDSITE234567"
PROCEDURE = "Isolation procedure\n\nThe wing valve is pressure tested to 345 bar before any work starts.\n"


def main():
    with tempfile.TemporaryDirectory() as scratch:
        site = Site(Path(scratch, "home"), TIME_ZONE="Asia/Jakarta", SECRET_KEY=SECRET_KEY, ALLOWED_HOSTS="testserver")
        embedded = dict.fromkeys(["DB_DSN", "REDIS_URL", "STORAGE_BACKEND", "STORAGE_OPTIONS"], "")
        keyless = dict.fromkeys(["OPENAI_API_KEY", "OPENAI_BASE_URL", "OPENAI_EMBED_MODEL"], "")
        encoders = dict.fromkeys(["ENCODER_MODEL", "RERANKER_MODEL"], "none")
        site.env |= embedded | keyless | encoders
        site.env |= {"DJANGO_SETTINGS_MODULE": "config.settings", "FEED_SETTLE_SECONDS": "0"}
        site.python(f"from tests.releases.filling import fill; fill({scratch!r})")
        print(site.manage("backup", Path(__file__).with_name(f"{VERSION}.zip")).stdout, end="")


if __name__ == "__main__":
    main()
