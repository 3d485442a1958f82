"""Real servers and a real browser. pyproject.toml loads this module as a plugin, so every test may use them."""

import os
import shutil
import uuid
from contextlib import ExitStack, closing, contextmanager
from urllib.parse import unquote, urlsplit

import pytest

from tests.sites import Site

MYSQL_URL = os.environ.get("TEST_DATABASE_URL", "")


def pytest_addoption(parser):
    parser.addoption("--no-skips", action="store_true", help="count a skipped test as a failure")
    parser.addoption("--stateful-only", action="store_true", help="run only the tests that depend on the database")
    parser.addoption("--slow", action="store_true", help="also run the tests marked slow")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(config, items):
    for item in items:
        if {"site", "new_site"} & set(item.fixturenames):
            item.add_marker("server")
        if "browser" in item.fixturenames:
            item.add_marker("browser")
    config.hook.pytest_deselected(items=[item for item in items if not _is_wanted(item)])
    items[:] = filter(_is_wanted, items)


def _is_wanted(item):
    markers = {marker.name for marker in item.iter_markers()}
    if "slow" in markers and not item.config.getoption("slow"):
        return False
    stateful = markers & {"django_db", "server"} or {"db", "transactional_db", "django_db_setup"} & set(
        item.fixturenames
    )
    return (bool(stateful) and "any_database" not in markers) or not item.config.getoption("stateful_only")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    return _refuse_skip((yield), item.config)


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report(collector):
    return _refuse_skip((yield), collector.config)


def _refuse_skip(report, config):
    if report.skipped and config.getoption("no_skips"):
        report.outcome, report.longrepr = "failed", f"--no-skips: {report.longrepr}"
    return report


def with_database(url, name):
    return urlsplit(url)._replace(path=f"/{name}").geturl()


@contextmanager
def scratch_database(url):
    """Yield the URL of a new, empty database on this MySQL server."""
    import MySQLdb

    parts, name = urlsplit(url), f"test_{uuid.uuid4().hex}"

    def execute(sql):
        account = {"user": unquote(parts.username), "password": unquote(parts.password or "")}
        with closing(MySQLdb.connect(host=parts.hostname, port=parts.port or 3306, **account)) as connection:
            connection.query(sql)

    execute(f"CREATE DATABASE {name} CHARACTER SET utf8mb4")
    try:
        yield with_database(url, name)
    finally:
        execute(f"DROP DATABASE {name}")


@pytest.fixture
def site(transactional_db, settings):
    """This test's own database and files as other processes see them: what the ORM writes, `site.serve()` serves."""
    from django.db import connection

    name = connection.settings_dict["NAME"]
    return Site(settings.SUMUR_HOME, with_database(MYSQL_URL, name) if MYSQL_URL else f"sqlite:///{name}")


@pytest.fixture
def server(site):
    with site.serve() as running:
        yield running


@pytest.fixture(scope="session")
def new_site(tmp_path_factory):
    """Make empty sites, each with a folder and a database of its own. Keywords are environment variables."""
    with ExitStack() as stack:

        def make(**env):
            shared = MYSQL_URL and "DATABASE_URL" not in env
            url = stack.enter_context(scratch_database(MYSQL_URL)) if shared else ""
            return Site(tmp_path_factory.mktemp("site"), url, **env)

        yield make


@pytest.fixture(scope="module")
def browser():
    """Chromium: the one that CHROMIUM names, or one on the PATH, or Playwright's own."""
    from playwright.sync_api import Error, sync_playwright

    names = [os.environ.get("CHROMIUM", "chromium"), "chromium-browser", "google-chrome"]
    path = next(filter(None, map(shutil.which, names)), None)
    # Playwright keeps an event loop running in this thread, which Django would take for async code.
    with pytest.MonkeyPatch.context() as patch, sync_playwright() as playwright:
        patch.setenv("DJANGO_ALLOW_ASYNC_UNSAFE", "true")
        try:
            chromium = playwright.chromium.launch(executable_path=path, args=["--disable-gpu", "--disable-quic"])
        except Error:
            if path:
                raise
            pytest.skip("Install Chromium, or run `playwright install chromium`.")
        with chromium:
            yield chromium


@pytest.fixture
def page(browser):
    """A page in a fresh profile. An uncaught script error fails the test."""
    from playwright.sync_api import expect

    expect.set_options(timeout=30_000)
    errors = []
    with browser.new_context(viewport={"width": 1280, "height": 900}, locale="en-GB") as context:
        context.on("weberror", lambda failure: errors.append(failure.error))
        yield context.new_page()
    assert not errors
