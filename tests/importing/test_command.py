import json
import os
import time
from io import StringIO

import pytest
from django.core.management import CommandError, call_command

from domains.models import Import, Production, Reading, Signal
from tests.importing.conftest import produced
from tests.sites import wait_for

ODD = "When;Bore;Crude\n03/09/2025;K-1;1.234\n"
OPTIONS = ["--map", "date=When", "--map", "well_id=Bore", "--unit", "oil=bbl", "--day-first", "--decimal", ","]


def run(*args):
    call_command(*args, stdout=(out := StringIO()))
    return out.getvalue()


def test_a_profile_keeps_the_options_and_gives_way_to_new_ones(db, file_of):
    path = file_of(ODD)
    report = json.loads(run("import_data", "production", path, *OPTIONS, "--save-profile", "east", "--json"))
    assert (report["read"], report["created"], report["warnings"]) == (1, 1, [])
    text = run("import_data", "production", path, "--profile", "east", "--month-first", "--set", "well_id=K-2")
    assert "1 created" in text and "New wells: K-2" in text
    assert produced() == {("2025-09-03", "K-1"): 1234, ("2025-03-09", "K-2"): 1234}
    source = Import.objects.get(pk=report["import_id"])
    assert (source.files, source.options["decimal"], source.report["created"]) == (["table.csv"], ",", 1)
    with pytest.raises(CommandError, match="Saved: east"):
        run("import_data", "production", path, "--profile", "west")
    run("undo_import", source.pk)
    assert list(produced()) == [("2025-03-09", "K-2")]


def test_a_refusal_still_reports_as_json_and_writes_the_rejects(db, file_of, tmp_path):
    path, out = file_of("date,well,bopd\n2025-09-01,K-1,5\n2025-09-02,K-1,=cmd\n"), StringIO()
    with pytest.raises(CommandError, match="1 of 2 records is bad"):
        call_command("import_data", "production", path, "--json", "--rejects", tmp_path / "bad.csv", stdout=out)
    report = json.loads(out.getvalue())
    assert (report["rejected"], report["created"]) == (1, 0)
    assert (tmp_path / "bad.csv").read_text("utf-8-sig").endswith(",2025-09-02,K-1,'=cmd\n")
    assert not Production.objects.exists()


def test_a_files_name_need_not_be_text(db, file_of):
    path = file_of("well\nK-1\n", os.fsdecode(b"sumur-\xf8.csv"))
    assert json.loads(run("import_data", "wells", path, "--json"))["tables"] == ["sumur-\ufffd.csv"]


# Stops the real command after its rows are written, and before it commits.
PAUSED = """
import pathlib, time
from django.core.management import call_command
from importing.staging import Staging

insert = Staging.insert_new
def pause(*args):
    pathlib.Path({mark!r}).write_text(str(insert(*args)))
    time.sleep(120)
Staging.insert_new = pause
call_command("import_data", "readings", {path!r})
"""


def test_a_killed_import_leaves_nothing_and_can_run_again(site, load, file_of, tmp_path):
    load("readings", "tag,time,value\nT-0,2025-09-01 00:00:00,-1\n")
    rows = (f"T-{n % 4},{time.strftime('%F %T', time.gmtime(1756684800 + n))},{n}\n" for n in range(40_000))
    path, mark = file_of("tag,time,value\n" + "".join(rows)), tmp_path / "written"
    with site.start("shell", "-c", PAUSED.format(mark=str(mark), path=str(path))) as process:
        assert wait_for(lambda: mark.exists() and mark.read_text()) == "39999"
        assert Reading.objects.get().value == -1  # readers are not held up, and see none of it
        process.kill()
    assert (Reading.objects.get().value, Signal.objects.count(), Import.objects.count()) == (-1, 1, 1)
    report = load("readings", [path])
    assert (report.created, report.updated) == (39_999, 1)


def test_a_files_text_cannot_redraw_the_terminal(db, file_of):
    path = file_of("date,well,oil (bbl),\x1b[2Jspare\n2025-09-03,K-1,7,x\n")
    assert "Not used: [2Jspare" in run("import_data", "production", path)
