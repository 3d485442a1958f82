#!/usr/bin/env python3
"""Install the test tools into .venv, and run the tests. Other options and paths go to pytest.

TEST_DATABASE_URL and TEST_REDIS_URL run them on MySQL or MariaDB, and Redis.
"""

import argparse
import os
import shutil

from _venv import ROOT, prepare, run_python


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("--ocr", action="store_true", help="also install and test text recognition")
    options, rest = parser.parse_known_args()
    mysql = os.environ.get("TEST_DATABASE_URL") or shutil.which("mariadb_config")  # feeds are tested against MariaDB
    extras = {"dev": True, "feeds": True, "mysql": mysql, "ocr": options.ocr}
    prepare(*(name for name, wanted in extras.items() if wanted))
    os.chdir(ROOT)
    # A file's tests stay in one process, where they share its servers. tests/fixtures.py orders the files.
    sharing = ["--numprocesses=auto", "--maxprocesses=4", "--dist=loadfile", "--no-loadscope-reorder"]
    run_python("-m", "pytest", *sharing, *rest)


if __name__ == "__main__":
    main()
