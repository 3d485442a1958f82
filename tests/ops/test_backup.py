import json
import zipfile
from datetime import UTC, date, datetime
from decimal import Decimal

import pytest
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.core.management import CommandError, call_command
from django.db import OperationalError

from core import tokens
from core.models import AuditEntry, Job, User
from domains.models import Production, PurchaseOrder, Reading, Signal, Target, Well
from tests.conftest import PASSWORD

pytestmark = pytest.mark.django_db(transaction=True)

MOMENT = datetime(2025, 3, 1, 23, 59, 59, 123456, UTC)
SCAN = bytes(range(256))


@pytest.fixture
def backup(engineer, settings, tmp_path):
    """A backup of awkward values of every type."""
    settings.MEDIA_ROOT = tmp_path / "files"
    well = Well.objects.create(name="Kérinci-1 🛢")
    Production.objects.create(well=well, date=date(2025, 3, 1), oil_sm3=0.1 + 0.2, remarks='a\n"b"\u2028\\ %s')
    Target.objects.create(well=well, date=date(2025, 3, 1), oil_sm3=1e-7)
    PurchaseOrder.objects.create(po_number="PO-1", amount=Decimal("1234567890123.45"), currency="IDR")
    signal = Signal.objects.create(name="PT-1")
    Reading.objects.bulk_create(
        Reading(signal=signal, ts_utc=MOMENT.replace(microsecond=n), value=n) for n in range(2500)
    )
    Job.objects.create(kind="any", state="done", payload={"rows": [1, None, "é"]}, result="7", finished_at=MOMENT)
    default_storage.save("scans/2025/é.bin", ContentFile(SCAN))
    call_command("backup", tmp_path)
    [path] = tmp_path.glob("sumur-*.zip")
    return path


def contents():
    return [
        list(m.objects.order_by("pk").values()) for m in (User, Well, Production, Target, PurchaseOrder, Reading, Job)
    ]


def last_entry():
    entry = AuditEntry.objects.latest("pk")
    return entry.username, entry.action, entry.target, entry.detail["path"]


def tables(path):
    with zipfile.ZipFile(path) as archive:
        names = set(archive.namelist()) - {"manifest.json", "tables/core_generation.jsonl"}
        return {name: archive.read(name) for name in names}


def rewritten(path, name, change):
    target = path.with_name("changed.zip")
    with zipfile.ZipFile(path) as old, zipfile.ZipFile(target, "w") as new:
        for member in old.namelist():
            new.writestr(member, change(old.read(member)) if member == name else old.read(member))
    return target


def with_manifest(path, **changes):
    return rewritten(path, "manifest.json", lambda text: json.dumps(json.loads(text) | changes))


def test_a_restore_brings_back_exactly_what_was_there(backup):
    before = contents()
    Reading.objects.all().delete()
    Well.objects.create(name="Drilled later")
    default_storage.delete("scans/2025/é.bin")

    assert last_entry() == ("manage.py", "export", "backup", str(backup))

    call_command("restore", backup, "--replace")
    assert last_entry() == ("manage.py", "restore", "backup", str(backup))
    assert contents() == before
    assert default_storage.open("scans/2025/é.bin").read() == SCAN
    engineer = User.objects.get()
    assert engineer.check_password(PASSWORD)
    assert engineer.has_perm("domains.view_well")
    assert Well.objects.create(name="Next").pk > before[1][0]["id"]


def test_a_site_moves_to_an_embedded_one_and_back_unchanged(backup, new_site, tmp_path):
    embedded, final = new_site(with_tables=True, DATABASE_URL="", REDIS_URL=""), new_site(with_tables=True)
    embedded.manage("restore", backup, "--replace")
    embedded.manage("backup", tmp_path / "embedded.zip")
    final.manage("restore", tmp_path / "embedded.zip", "--replace")
    final.manage("backup", tmp_path / "final.zip")
    first, second, third = map(tables, (backup, tmp_path / "embedded.zip", tmp_path / "final.zip"))
    logs = [each.pop("tables/core_auditentry.jsonl").splitlines() for each in (first, second, third)]
    assert first == second == third
    assert logs[0] == logs[1][:-1] and logs[1] == logs[2][:-1]  # each restore adds its entry


@pytest.mark.any_database
def test_a_restored_site_keeps_its_time_zone(backup, new_site):
    site = new_site(with_tables=True, DATABASE_URL="", REDIS_URL="", TIME_ZONE="")
    site.manage("restore", with_manifest(backup, time_zone="Asia/Jakarta"), "--replace")
    assert site.python("from django.conf import settings; print(settings.TIME_ZONE)") == "Asia/Jakarta"


def test_a_restore_that_cannot_finish_changes_nothing(backup, tmp_path):
    Well.objects.create(name="Drilled later")
    before = contents()

    def refused(path, cause, flags=("--replace",)):
        with pytest.raises(CommandError, match=cause):
            call_command("restore", path, *flags)
        assert contents() == before

    refused(backup, "Pass --replace", flags=())
    refused(tmp_path / "missing.zip", "No such file")
    (tmp_path / "half.zip").write_bytes(backup.read_bytes()[:5000])
    refused(tmp_path / "half.zip", "cut short")
    refused(with_manifest(backup, format=2), "later release")
    refused(with_manifest(backup, migrations=[["core", "9999_future"]]), "core.9999_future")
    refused(with_manifest(backup, migrations=[["contenttypes", "0001_initial"]]), "earlier release")
    refused(with_manifest(backup, time_zone="Asia/Jakarta"), "Set TIME_ZONE")
    refused(rewritten(backup, "tables/ts_value.jsonl", lambda rows: rows + rows), "database failed")


def test_a_backup_is_private_and_holds_no_session(backup, client, engineer, tmp_path):
    client.force_login(engineer)
    call_command("backup", tmp_path / "later.zip")
    assert (tmp_path / "later.zip").stat().st_mode & 0o077 == 0
    assert not any(client.session.session_key.encode() in rows for rows in tables(tmp_path / "later.zip").values())


def test_a_backup_is_written_where_the_audit_log_cannot_be(engineer, monkeypatch, tmp_path, capsys):
    def locked(*args, **kwargs):
        raise OperationalError("database is locked")

    monkeypatch.setattr(AuditEntry, "save", locked)
    call_command("backup", tmp_path / "site.zip")
    assert engineer.username.encode() in tables(tmp_path / "site.zip")[f"tables/{User._meta.db_table}.jsonl"]
    assert "could not take its entry: database is locked" in capsys.readouterr().err


def test_a_failed_backup_leaves_the_last_one_whole(backup, monkeypatch):
    def full(*args):
        raise OSError(28, "No space left on device")

    before = backup.read_bytes()
    monkeypatch.setattr("shutil.copyfileobj", full)
    with pytest.raises(CommandError, match="No space left"):
        call_command("backup", backup)
    assert backup.read_bytes() == before
    assert {path.name for path in backup.parent.iterdir()} == {backup.name, "files"}


def test_a_token_revoked_since_the_backup_stays_revoked(engineer, tmp_path):
    leaked, kept = (tokens.issue_token(engineer, label)[1] for label in ("leaked", "kept"))
    call_command("backup", tmp_path / "before.zip")
    tokens.revoke(engineer.tokens.filter(label="leaked"))
    call_command("restore", tmp_path / "before.zip", "--replace")
    assert (tokens.user_with(leaked), tokens.user_with(kept)) == (None, engineer)
