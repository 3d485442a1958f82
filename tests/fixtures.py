"""Real servers and a real browser. pyproject.toml loads this module as a plugin, so every test may use them."""

import gc
import os
import shutil
from collections import Counter
from contextlib import ExitStack

import pytest

from tests.databases import MYSQL_URL, copy_tables, scratch_database
from tests.sites import Site

_LENGTHY_IN_TESTS = 100  # how many usual tests take as long as one that is marked `lengthy`


def pytest_addoption(parser):
    parser.addoption("--no-skips", action="store_true", help="count a skipped test as a failure")
    parser.addoption("--stateful-only", action="store_true", help="run only the tests that depend on the database")
    parser.addoption("--slow", action="store_true", help="also run the tests marked slow")


@pytest.hookimpl(wrapper=True)
def pytest_collection_modifyitems(config, items):
    for item in items:
        if {"site", "new_site"} & set(item.fixturenames):
            item.add_marker("server")
        if "browser" in item.fixturenames:
            item.add_marker("browser")
    config.hook.pytest_deselected(items=[item for item in items if not _is_wanted(item)])
    items[:] = filter(_is_wanted, items)
    yield
    if hasattr(config, "workerinput"):  # the longest files first, so that no process is left to finish alone
        lengths = Counter()
        for item in items:
            lengths[item.path] += _LENGTHY_IN_TESTS if item.get_closest_marker("lengthy") else 1
        items.sort(key=lambda item: -lengths[item.path])


def pytest_collection_finish():
    gc.freeze()  # the loaded code and tests need not be searched for garbage again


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


@pytest.fixture
def site(transactional_db, django_db_setup, settings):
    """This test's own database and files as other processes see them: what the ORM writes, `site.serve()` serves."""
    return Site(settings.SUMUR_HOME, django_db_setup)


@pytest.fixture
def server(site):
    with site.serve() as running:
        yield running


@pytest.fixture(scope="session")
def new_site(tmp_path_factory):
    """Make empty sites, each with a folder and a database of its own. Capitals are environment variables.

    `with_tables` saves most of the time that the site's first `migrate` or `restore --replace` takes.
    """
    with ExitStack() as stack:

        def make(with_tables=False, **env):
            shared = MYSQL_URL and "DATABASE_URL" not in env
            url = stack.enter_context(scratch_database(MYSQL_URL)) if shared else ""
            site = Site(tmp_path_factory.mktemp("site"), url, **env)
            if with_tables:
                copy_tables(url or f"sqlite:///{site.home / 'sumur.sqlite3'}")
            return site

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
