#!/usr/bin/env python3
"""Install what Sumur needs into .venv, and serve the site. Other options, such as --port, go to `manage.py serve`."""

import argparse
import os
import re

from _venv import ROOT, prepare, run_python

MYSQL_SETTING = re.compile(
    r"""^(export\s+)?(DATABASE_URL=["']?mysql|(DB_DSN|DB_DSN_FILE|DATABASE_URL_FILE)=["']?[^\s"'])""", re.M
)


def uses_mysql() -> bool:
    dotenv = ROOT / ".env"
    lines = [f"{name}={value}" for name, value in os.environ.items()]
    return bool(MYSQL_SETTING.search("\n".join([*lines, dotenv.read_text("utf-8-sig") if dotenv.exists() else ""])))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("--demo", action="store_true", help="serve a demo company, kept apart from the real site")
    parser.add_argument("--ocr", action="store_true", help="also install text recognition for scanned documents")
    parser.add_argument("--feeds", action="store_true", help="also install the drivers of remote feeds")
    options, rest = parser.parse_known_args()
    extras = {"mysql": uses_mysql() and not options.demo, "ocr": options.ocr, "feeds": options.feeds}
    prepare(*(name for name, wanted in extras.items() if wanted))
    run_python(str(ROOT / "manage.py"), "serve", *rest, *(["--demo"] if options.demo else []))


if __name__ == "__main__":
    main()
