"""The standing cast: one user in each group, an administrator, and an outsider in none."""

from contextlib import nullcontext
from urllib.parse import urlsplit
from uuid import uuid4

import pytest
from django.conf import settings
from django.contrib.auth.models import Group
from django.core.management import call_command
from django.db import connection
from django.utils import translation

from core import generations, groups
from core.audit import origins
from core.models import User
from domains.listings import listings
from domains.own import loading
from tests.databases import MYSQL_URL, copy_tables, scratch_database

PASSWORD = "correct horse battery"


def make_user(username, group=None, **flags):
    user = User.objects.create_user(username, f"{username}@example.com", PASSWORD, **flags)
    if group:
        user.groups.add(Group.objects.get(name=group))
    return user


@pytest.fixture(scope="session")
def django_db_setup(django_test_environment, django_db_blocker):
    """The URL of this process's database. pytest-django's own fixture would run every migration to make it."""
    embedded = nullcontext(f"sqlite:///{settings.SUMUR_HOME / 'test.sqlite3'}")
    with scratch_database(MYSQL_URL) if MYSQL_URL else embedded as url:
        copy_tables(url)
        with django_db_blocker.unblock():
            connection.close()
            connection.settings_dict["NAME"] = urlsplit(url).path[1:]
            call_command("migrate", verbosity=0, skip_checks=True)
        yield url
        connection.close()


@pytest.fixture(autouse=True)
def _in_english():
    """A request in Indonesian leaves that language active in the test's thread."""
    with translation.override("en"):
        yield


@pytest.fixture(autouse=True)
def _outside_any_request():
    """A download that a test leaves unread is never closed, so its user would be audited in the next test."""
    yield
    origins.leave_request()


@pytest.fixture
def empty_cache(settings):
    """`cache.clear()` would empty all of Redis, under the tests that other processes are running."""
    settings.CACHES = {"default": settings.CACHES["default"] | {"VERSION": uuid4().hex}}


@pytest.fixture
def engineer(db):
    return make_user("engineer", groups.ENGINEERS, is_staff=True)


@pytest.fixture
def buyer(db):
    return make_user("buyer", groups.PROCUREMENT, is_staff=True)


@pytest.fixture
def safety_officer(db):
    return make_user("safety", groups.HSSE, is_staff=True)


@pytest.fixture
def data_clerk(db):
    return make_user("clerk", groups.DATA_STAFF, is_staff=True)


@pytest.fixture
def administrator(db):
    return make_user("administrator", is_staff=True, is_superuser=True)


@pytest.fixture
def outsider(db):
    return make_user("outsider")


def _forget_own_tables():
    loading.adopt([], [])
    for followed in generations.FOLLOWED:
        followed.forget()


@pytest.fixture(autouse=True, scope="module")
def _without_the_last_modules_tables():
    _forget_own_tables()


@pytest.fixture(autouse=True)
def _with_the_databases_own_tables(request):
    """A rollback takes definitions from the database, but not from this process."""
    if request.node.get_closest_marker("django_db") or {"db", "transactional_db"} & set(request.fixturenames):
        request.getfixturevalue("_django_db_helper")
        generations.catch_up()
        if len(connection.atomic_blocks) < 2:  # no rows are shared, and this test may write its own in bulk, unnoted
            listings.forget()
    else:
        _forget_own_tables()
