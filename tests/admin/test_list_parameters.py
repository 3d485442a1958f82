"""No parameter in a list's address is passed over."""

import pytest
from django.contrib import admin

from domains.catalog import SUBJECTS
from tests.admin.conftest import load_a_short_demo
from tests.admin.pages import url
from tests.asking.talking import rolled_back

pytestmark = pytest.mark.any_database


@pytest.fixture(scope="module")
def demo(django_db_setup, django_db_blocker):
    with rolled_back(django_db_blocker, load_a_short_demo):
        yield


def listed(client, model, query):
    return client.get(f"{url(model, 'changelist')}?{query}", follow=True).context["cl"]


@pytest.mark.parametrize("name", [name for name, each in SUBJECTS.items() if admin.site.is_registered(each.model)])
def test_a_filter_that_nothing_can_match_shows_no_rows(demo, staff, name):
    model = SUBJECTS[name].model
    specs = listed(staff, model, "").filter_specs
    names = [name for spec in specs for name in spec.expected_parameters() if not name.endswith("isnull")]
    queries = [f"{name}=987654321" for name in (*names, "q", "rows", "no_such_field")]
    assert [query for query in queries if listed(staff, model, query).result_list] == []


def test_a_filter_given_twice_is_refused(demo, staff):
    orders = SUBJECTS["purchase_orders"].model
    assert listed(staff, orders, "status=approved").result_count
    assert not listed(staff, orders, "status=created&status=approved").result_count
