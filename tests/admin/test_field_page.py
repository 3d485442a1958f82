from datetime import date, timedelta

import pytest

from domains import models
from tests.admin.pages import url
from tests.pages.conftest import client_of
from tests.pages.markup import document, text_of

FIELDS = "/admin/domains/well/fields/"
NAME = "Balam / <b>East</b>"


@pytest.fixture
def wells(db):
    fields = {"BLM-1": NAME, "BLM-2": NAME, "TNG-1": "Tanjung"}
    wells = [models.Well.objects.create(name=name, field=field, status="active") for name, field in fields.items()]
    models.Production.objects.bulk_create(
        models.Production(well=well, date=date(2025, 4, 1) + timedelta(days=n), oil_sm3=100 * number, oil_unit="Sm3")
        for number, well in enumerate(wells, 1)
        for n in range(3)
    )
    models.Asset.objects.create(name="Heater 4", field=NAME)
    return wells


def rows(page):
    return [[text_of(cell) for cell in row] for row in page.xpath("//table[@class='s-table']/tbody/tr")]


def test_the_list_gives_each_fields_wells_and_rate(root, wells):
    assert rows(document(root.get(FIELDS))) == [[NAME, "–", "2", "300 Sm³/d"], ["Tanjung", "–", "1", "300 Sm³/d"]]


def test_a_well_links_to_its_field_whose_page_has_only_what_is_in_it(root, wells):
    [link] = document(root.get(url(models.Well, "change", wells[0].pk))).xpath(
        "//a[contains(@href, 'fields/page')]/@href"
    )
    page = document(root.get(link))
    assert rows(page) == [
        ["BLM-1", "–", "active", "100 Sm³/d"],
        ["BLM-2", "–", "active", "200 Sm³/d"],
        ["Assets", "Heater 4"],
    ]
    assert "production on 3 April 2025: oil 300 Sm³" in text_of(page)
    assert len(page.xpath("//figure[@data-chart]")) == 1


def test_a_field_is_seen_only_by_those_who_may_read_wells(root, buyer, wells):
    assert client_of(buyer).get(FIELDS).status_code == 403
    assert client_of(buyer).get(f"{FIELDS}page/", {"name": "Tanjung"}).status_code == 403
    assert root.get(f"{FIELDS}page/", {"name": "Nowhere"}).status_code == 404
