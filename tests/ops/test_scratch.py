"""What a killed process leaves is removed, and what a live one uses is not."""

import asyncio
import errno

import httpx2
import pytest

from config.asgi import application
from core import scratch
from tests.sites import Site, wait_for

pytestmark = [pytest.mark.server, pytest.mark.any_database]

AT_WORK = """
import os, pathlib, tempfile, time
from django.core.files.uploadedfile import TemporaryUploadedFile
from core import scratch

name = os.environ["WORK"]
upload = TemporaryUploadedFile(f"{name}.{name}", "text/csv", 0, None)
with tempfile.TemporaryDirectory() as unpacked, scratch.folder(pathlib.Path(os.environ["BACKUPS"])) as draft:
    for folder in (unpacked, draft):
        pathlib.Path(folder, f"wells.{name}").touch()
    print("at work", flush=True)
    time.sleep(300)
"""


def test_the_next_process_removes_a_killed_ones_files_and_leaves_a_live_ones(tmp_path):
    backups, system = tmp_path / "backups", tmp_path / "system"
    backups.mkdir()
    system.mkdir()
    site = Site(tmp_path / "home", BACKUPS=str(backups), TMPDIR=str(system))

    def files():
        return len(list(tmp_path.rglob("*.killed"))), len(list(tmp_path.rglob("*.alive")))

    with (
        site.start("shell", "-c", AT_WORK, WORK="killed") as killed,
        site.start("shell", "-c", AT_WORK, WORK="alive") as alive,
    ):
        wait_for(lambda: "at work" in killed.log and "at work" in alive.log)
        killed.kill()
        assert files() == (3, 3)
        site.manage("check")
        with scratch.folder(backups):
            assert files() == (0, 3)
    site.manage("check")
    assert [*(site.home / "tmp").iterdir(), *system.iterdir()] == []


def test_a_folder_outlasts_its_own_process_sweeping_and_goes_when_the_work_fails(tmp_path):
    with pytest.raises(ZeroDivisionError), scratch.folder(tmp_path) as folder:
        (folder / "draft").write_text("kept")
        scratch.sweep(tmp_path)
        assert (folder / "draft").read_text() == "kept"
        raise ZeroDivisionError
    assert list(tmp_path.iterdir()) == []


def test_an_upload_that_finds_the_disk_full_is_told_so(monkeypatch):
    def full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    async def upload():
        async with httpx2.AsyncClient(transport=httpx2.ASGITransport(application)) as client:
            return await client.post("http://localhost/admin/docs/upload", content=b"text")

    monkeypatch.setattr("tempfile.SpooledTemporaryFile.write", full)
    response = asyncio.run(upload())
    assert (response.status_code, "disk is full" in response.json()["detail"]) == (503, True)
