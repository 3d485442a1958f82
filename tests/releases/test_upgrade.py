"""Each release's stored site is restored, or upgraded where it stands, and then used."""

from pathlib import Path

import pytest

from core.version import VERSION
from tests.releases.store import PASSWORD, SECRET_KEY, TOKEN

pytestmark = pytest.mark.lengthy

STORED = sorted(Path(__file__).parent.glob("*.zip"))
# A restore without its last step leaves the database and the files as the backup's own release had them.
UNMIGRATED = """
from pathlib import Path
from unittest.mock import patch
from core import backups
with patch("core.backups._restore.call_command"), patch("core.generations.bump"):
    backups.restore(Path({!r}))
"""


def test_this_release_has_its_stored_site():
    assert VERSION in [path.stem for path in STORED]


@pytest.mark.parametrize("backup", STORED, ids=lambda path: path.stem)
def test_a_stored_site_is_restored_whole(new_site, backup):
    site = new_site(TIME_ZONE="", SECRET_KEY=SECRET_KEY)
    site.manage("restore", backup)
    use(site, backup.stem)


@pytest.mark.parametrize("backup", [path for path in STORED if path.stem != VERSION], ids=lambda path: path.stem)
def test_an_earlier_site_is_upgraded_in_place_by_starting_it(new_site, backup):
    site = new_site(TIME_ZONE="", SECRET_KEY=SECRET_KEY)
    site.python(UNMIGRATED.format(str(backup)))
    assert "from an earlier release" in site.manage("ask", "Total oil", check=False).stderr
    use(site, backup.stem)


def use(site, release):
    with site.serve(jobs=False) as server, server.client(TOKEN) as client:

        def ask(question, **more):
            return client.post("/api/ask", json={"question": question, **more}).raise_for_status().json()

        assert client.post("/login", json={"username": "engineer", "password": PASSWORD}).is_success
        assert "500" in ask("Total oil from Si Tua in March 2025")["answer"]
        assert "20.5" in ask("Average PT-1 on 3 March 2025")["answer"]  # Jakarta's day
        assert "1,250,000.5" in ask("What is the amount of PO-7?")["answer"]
        assert "82.5" in ask("And on 4 March?", session_id="stored")["answer"]
        quoted = ask("To what pressure is the wing valve tested, according to the isolation procedure?")
        assert ("345 bar" in quoted["answer"], quoted["citations"]) == (True, ["DOC-1#p1"])
    site.python(f"from tests.releases import checks; checks.run({release!r})")
