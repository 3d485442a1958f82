"""The wheel, run from outside the checkout."""

import re
import subprocess
import sys
import zipfile

import pytest

from tests.sites import ROOT, Server, Site, free_port, wait_for

pytestmark = [pytest.mark.any_database, pytest.mark.lengthy]


def test_the_wheel_carries_all_that_the_demo_needs(tmp_path):
    subprocess.run([sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path], cwd=ROOT, check=True)
    [wheel] = tmp_path.glob("*.whl")
    with zipfile.ZipFile(wheel) as archive:
        archive.extractall(tmp_path / "installed")
    site = Site(tmp_path / "home", PYTHONPATH=str(tmp_path / "installed"), DJANGO_SETTINGS_MODULE="config.settings")
    port = free_port()
    (tmp_path / "core.py").write_text("raise SystemExit('imported from the current folder')")
    command = [sys.executable, "-P", "-c", "from config.cli import main; main()", "serve", "--demo", "--port", port]

    with Server(command, site.env, port, cwd=tmp_path) as server, server.client() as client:
        wait_for(server.is_up, 300)
        page = client.get("/signin", headers={"Accept-Language": "id"}).text
        assert "Masuk" in page
        assets = re.findall(r'"(/static/[^"]+)"', page)
        assert {client.get(asset).status_code for asset in assets} == {200}

        password = re.search(r"Password: (\S+)", server.log)[1]
        token = client.post("/login", json={"username": "admin", "password": password}).json()["token"]
        client.headers["Authorization"] = f"Bearer {token}"
        assert client.post("/api/ask", json={"question": "Oil production yesterday"}).json()["outcome"] == "answered"
        wait_for(lambda: {row["state"] for row in client.get("/admin/docs").json()["docs"]} == {"ready"}, 120)
    assert "There is no site" in site.manage("backup", tmp_path, check=False).stderr  # the real one is untouched
