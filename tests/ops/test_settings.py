import json
import os
import re
import subprocess
import sys

import pytest
from django.core import checks
from django.core.exceptions import ImproperlyConfigured

from config.environment import Environment, database, stored_secret, time_zone
from tests.sites import ROOT, Site

pytestmark = pytest.mark.any_database


@pytest.fixture
def read(tmp_path):
    """Load the settings in a new process, and return the named ones."""

    def load(*names, **env):
        code = f"import json, config.settings as s; print(json.dumps([getattr(s, n) for n in {names}], default=str))"
        environment = Site(tmp_path, REDIS_URL="").env | env
        return json.loads(subprocess.check_output([sys.executable, "-c", code], env=environment, cwd=ROOT))

    return load


def test_the_defaults_are_safe(read, tmp_path):
    debug, hosts, secret = read("DEBUG", "ALLOWED_HOSTS", "SECRET_KEY", DEBUG="", ALLOWED_HOSTS="", SECRET_KEY="")
    assert (debug, hosts) == (False, ["localhost", "127.0.0.1", "[::1]"])
    assert len(secret) >= 50
    assert secret == stored_secret(tmp_path / "secret_key") != stored_secret(tmp_path / "another")
    assert os.name == "nt" or (tmp_path / "secret_key").stat().st_mode & 0o077 == 0


def test_the_demo_shares_nothing_with_the_real_site(read, tmp_path):
    real = {"DATABASE_URL": "mysql://sumur@127.0.0.1/real", "REDIS_URL": "redis://127.0.0.1"}
    databases, redis, files = read("DATABASES", "REDIS_URL", "MEDIA_ROOT", SUMUR_DEMO="true", **real)
    demo = tmp_path.resolve() / "demo"
    assert (databases["default"]["NAME"], redis, files) == (str(demo / "sumur.sqlite3"), "", str(demo / "files"))


def test_mail_comes_from_one_address(read):
    names = "EMAIL_HOST", "EMAIL_PORT", "EMAIL_HOST_PASSWORD", "EMAIL_USE_TLS"
    assert read(*names, EMAIL_URL="smtp+tls://me:p%40ss@mail.test:587") == ["mail.test", 587, "p@ss", True]


def test_an_https_address_is_all_that_the_deployment_check_needs(tmp_path):
    site = Site(tmp_path, REDIS_URL="")
    strict = "check", "--deploy", "--fail-level=WARNING"
    assert "security.W008" in site.manage(*strict, check=False).stderr
    assert "no issues" in site.manage(*strict, SITE_URL="https://sumur.example.com").stdout


def test_a_malformed_setting_stops_a_command_with_one_line(tmp_path):
    done = Site(tmp_path).manage("migrate", check=False, PORT="eighty")
    assert (done.returncode, done.stderr) == (1, "PORT must be a whole number.\n")


@pytest.mark.parametrize(
    ("kind", "text", "value"),
    [("bool", "Off", False), ("bool", "", None), ("int", " 7 ", 7), ("list", "a, b", ["a", "b"]), ("str", "$x", "$x")],
)
def test_values_are_read_as_people_type_them(monkeypatch, kind, text, value):
    monkeypatch.setenv("SETTING", text)
    assert getattr(Environment(), kind)("SETTING", default=None) == value


@pytest.mark.parametrize(("kind", "text"), [("bool", "flase"), ("int", "1.5"), ("float", "30s"), ("json", "{a")])
def test_malformed_values_are_refused_by_name(monkeypatch, kind, text):
    monkeypatch.setenv("SETTING", text)
    with pytest.raises(ImproperlyConfigured, match="SETTING must be"):
        getattr(Environment(), kind)("SETTING", default=None)


def test_a_secret_may_come_from_a_file(monkeypatch, tmp_path):
    (tmp_path / "secret").write_text("swordfish\n")
    monkeypatch.setenv("SETTING_FILE", str(tmp_path / "secret"))
    assert Environment().str("SETTING", "") == "swordfish"


@pytest.mark.parametrize("name", ["WIB", "Jakarta", "../etc", "Asia"])
def test_an_unknown_time_zone_is_refused(name):
    with pytest.raises(ImproperlyConfigured, match="Asia/Jakarta"):
        time_zone(name)


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("DB_DSN", "ops:p@s:s@tcp(db.test:3307)/field?parseTime=true"),
        ("DATABASE_URL", "mysql://ops:p%40s:s@db.test:3307/field"),
    ],
)
def test_both_spellings_name_the_same_database(monkeypatch, tmp_path, name, value):
    monkeypatch.setattr("config.environment.find_spec", lambda name: True)
    monkeypatch.setenv("DATABASE_URL", "")
    monkeypatch.setenv(name, value)
    config = database(Environment(), tmp_path)
    parts = [str(config[key]) for key in ("USER", "PASSWORD", "HOST", "PORT", "NAME")]
    assert parts == ["ops", "p@s:s", "db.test", "3307", "field"]


@pytest.mark.parametrize(
    ("name", "value"),
    [("DB_DSN", "db.test/field"), ("DATABASE_URL", "postgres://db.test/a"), ("DATABASE_URL", "db.test")],
)
def test_any_other_database_is_refused_by_name(monkeypatch, tmp_path, name, value):
    monkeypatch.setenv("DATABASE_URL", "")
    monkeypatch.setenv(name, value)
    with pytest.raises(ImproperlyConfigured, match=name):
        database(Environment(), tmp_path)


@pytest.mark.parametrize(
    ("name", "value", "check"),
    [
        ("PLANNER", "gpt", "sumur.E001"),
        ("PLAN_MAX_ROUTES", 0, "sumur.E002"),
        ("REPORT_MAIL_HOUR", 24, "sumur.E002"),
        ("SITE_URL", "sumur.example.com", "sumur.E003"),
        ("SITE_URL", "https://example.com/sumur", "sumur.E004"),
        ("MCP_SERVERS_FILE", "/no/such.json", "sumur.E006"),
        ("PLANNER", "llm", "sumur.W001"),
    ],
)
def test_each_misconfiguration_is_named_with_its_remedy(settings, name, value, check):
    settings.REDIS_URL = ""
    assert checks.run_checks(tags=["sumur", "sumur_serving"]) == []
    setattr(settings, name, value)
    [fault] = checks.run_checks(tags=["sumur", "sumur_serving"])
    assert fault.id == check
    assert name in fault.msg
    assert fault.hint


def test_a_certificate_authority_makes_mysql_prove_its_name(monkeypatch, tmp_path):
    monkeypatch.setattr("config.environment.find_spec", lambda name: True)
    monkeypatch.setenv("DATABASE_URL", "mysql://ops@db.test/field?ssl-ca=/etc/ca.pem")
    options = database(Environment(), tmp_path)["OPTIONS"]
    assert (options["ssl"], options["ssl_mode"], "ssl-ca" in options) == (
        {"ca": "/etc/ca.pem"},
        "VERIFY_IDENTITY",
        False,
    )


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("DB_DSN", "ops:pw@tcp(db.test)/field?parseTime=true&tls=true"),
        ("DATABASE_URL", "mysql://ops@db.test/field?tls=true"),
        ("DATABASE_URL", "mysql://ops@db.test/field?ssl=1"),
    ],
)
def test_every_way_of_asking_mysql_for_tls_checks_the_certificate(monkeypatch, tmp_path, name, value):
    monkeypatch.setattr("config.environment.find_spec", lambda name: True)
    monkeypatch.setenv("DATABASE_URL", "")
    monkeypatch.setenv(name, value)
    options = database(Environment(), tmp_path)["OPTIONS"]
    assert (options["ssl_mode"], list(options["ssl"]), "tls" in options) == ("VERIFY_IDENTITY", ["ca"], False)
    monkeypatch.setenv(name, f"{value}&ssl-ca=/etc/ca.pem")
    assert database(Environment(), tmp_path)["OPTIONS"]["ssl"] == {"ca": "/etc/ca.pem"}


def test_a_tls_setting_that_is_not_understood_is_refused(monkeypatch, tmp_path):
    monkeypatch.setattr("config.environment.find_spec", lambda name: True)
    monkeypatch.setenv("DATABASE_URL", "")
    monkeypatch.setenv("DB_DSN", "ops:pw@tcp(db.test)/field?tls=custom")
    with pytest.raises(ImproperlyConfigured, match="ssl-ca"):
        database(Environment(), tmp_path)


def test_the_manual_names_every_setting():
    source = "".join(path.read_text() for path in (ROOT / "config").glob("*.py"))
    manual = "".join(path.read_text() for path in (ROOT / "docs").glob("*.md"))
    names = set(re.findall(r'env\.\w+\("([A-Z_]+)"', source)) - {"SUMUR_DEMO", "XDG_CACHE_HOME"}
    assert "DATABASE_URL" in names
    assert {name for name in names if name not in manual} == set()
