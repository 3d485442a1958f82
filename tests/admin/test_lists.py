import re
from datetime import UTC, date, datetime
from urllib.parse import parse_qsl, urlsplit

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from core.caller import Caller
from domains.admin import long_lists
from domains.models import (
    DrillingEvent,
    Meaning,
    OrderLine,
    Production,
    PurchaseOrder,
    Reading,
    Target,
    Well,
    WellAlias,
    WorkOrder,
)
from domains.query import Filter, Query, run
from tests.admin.pages import act, listed, told, totals, url


@pytest.fixture
def well(db):
    return Well.objects.create(name="NORTH-7", field="North")


def order(number, amount, currency="USD", **fields):
    return PurchaseOrder.objects.create(po_number=number, amount=amount, currency=currency, **fields)


def test_totals_cover_every_page_and_keep_currencies_apart(staff):
    PurchaseOrder.objects.bulk_create(PurchaseOrder(po_number=f"P{n}", amount=10, currency="USD") for n in range(120))
    order("R1", 5_000_000, "IDR")
    assert totals(staff, PurchaseOrder) == [("", {"Value": "IDR 5,000,000"}), ("", {"Value": "USD 1,200"})]
    assert totals(staff, PurchaseOrder, currency="IDR") == [("", {"Value": "IDR 5,000,000"})]


def test_a_long_list_is_totalled_again_only_when_its_rows_or_their_lines_change(staff, well, monkeypatch):
    monkeypatch.setattr(long_lists, "LONG", 1)
    order("A", 10), order("B", 20)
    assert totals(staff, PurchaseOrder) == [("", {"Value": "USD 30"})]
    Production.objects.create(well=well, date=date(2025, 3, 1), oil_sm3=10)
    with CaptureQueriesContext(connection) as captured:
        assert totals(staff, PurchaseOrder) == [("", {"Value": "USD 30"})]
    assert not [q for q in captured if re.search(r"(COUNT\(\*\)|sum_amount).* FROM .purchase_orders", q["sql"])]

    OrderLine.objects.create(po_number="A", line=1, quantity=3, unit_price=5, currency="USD")
    assert totals(staff, PurchaseOrder) == [("", {"Value": "USD 35"})]
    order("C", 100)
    assert totals(staff, PurchaseOrder) == [("", {"Value": "USD 135"})]
    assert staff.get(url(PurchaseOrder)).context["cl"].result_count == 3


def test_a_months_row_is_not_added_to_its_days(staff, well):
    Production.objects.create(well=well, date=date(2025, 3, 1), oil_sm3=10, oil_unit="Sm3")
    Production.objects.create(well=well, date=date(2025, 3, 1), grain="month", oil_sm3=300, oil_unit="Sm3")
    lines = totals(staff, Production)
    assert [(of, *figures.values()) for of, figures in lines] == [("daily rows", "10 Sm³"), ("monthly rows", "300 Sm³")]


def test_a_fields_target_is_not_added_to_its_wells(staff, well):
    Target.objects.create(well=well, date=date(2025, 3, 1), oil_sm3=10, oil_unit="Sm3")
    Target.objects.create(field="North", date=date(2025, 3, 1), oil_sm3=40, oil_unit="Sm3")
    assert [(of, *figures.values()) for of, figures in totals(staff, Target)] == [
        ("wells", "10 Sm³"),
        ("fields", "40 Sm³"),
    ]


def test_mixed_units_are_totalled_in_the_sites(staff, well):
    Production.objects.create(well=well, date=date(2025, 3, 1), oil_sm3=100, oil_unit="Sm3")
    Production.objects.create(well=well, date=date(2025, 3, 2), oil_sm3=100, oil_unit="bbl")
    [(_, figures)] = totals(staff, Production)
    assert list(figures.values()) == ["1,257.96 bbl"]
    page = staff.get(url(Production)).text
    assert "100 Sm³" in page
    assert "628.98 bbl" in page


def test_search_finds_aliases_and_counts_each_row_once(staff, well):
    for name in ("Utara 7", "Utara Tujuh"):
        WellAlias.objects.create(name=name, target=well)
    Production.objects.create(well=well, date=date(2025, 3, 1), oil_sm3=10, oil_unit="Sm3")
    Production.objects.create(well=Well.objects.create(name="SOUTH-1"), date=date(2025, 3, 1), oil_sm3=5)
    for typed in ("utara-7", "north 7", "NORTH"):
        assert list(totals(staff, Production, q=typed)[0][1].values()) == ["10 Sm³"]
        assert list(listed(staff, Well, q=typed)) == [well]


def test_dates_drill_down_in_the_sites_zone(staff, well, settings):
    settings.TIME_ZONE = "Asia/Jakarta"
    event = DrillingEvent.objects.create(well=well, event_type="NPT", start_time=datetime(2024, 12, 31, 18, tzinfo=UTC))
    params, path = {}, []
    for _ in range(3):
        [link] = [link for link in staff.get(url(DrillingEvent), params).context["date_links"] if not link.is_path]
        params = dict(parse_qsl(urlsplit(link.url).query))
        path.append(link.title)
    assert path == ["2025", "January", "1"]
    assert list(listed(staff, DrillingEvent, **params)) == [event]
    assert list(listed(staff, DrillingEvent, start_time_from="2025-01-01", start_time_to="2025-01-01")) == [event]
    assert not listed(staff, DrillingEvent, start_time_to="2024-12-31")
    assert staff.get(url(DrillingEvent), {"start_time__year": 9999}).status_code == 302


def test_the_rule_filter_is_the_engines(staff):
    late = order("A", 1, status="approved", eta=date(2020, 1, 1))
    order("B", 1, status="delivered", eta=date(2020, 1, 1))
    order("C", 1, status="approved", eta=date(2199, 1, 1))
    assert list(listed(staff, PurchaseOrder, rule="late")) == [late]


@pytest.mark.parametrize(
    "params", [{"rule": "no such rule"}, {"status": "never used"}, {"rows": "cut short"}, {"eta_from": "03/09/2025"}]
)
def test_a_filter_that_fits_nothing_shows_nothing(staff, params):
    order("A", 1, eta=date(2025, 12, 1))
    assert not listed(staff, PurchaseOrder, **params)


def test_an_answers_link_shows_its_rows_and_confines_bulk_actions(staff, data_clerk):
    wanted, other = order("A", 7, status="approved"), order("B", 9, status="closed")
    link = run(
        Query(subject="purchase_orders", filters=[Filter(field="status", values=["approved"])]), Caller(data_clerk)
    )
    query = urlsplit(link.admin_url).query
    assert list(listed(staff, PurchaseOrder, **dict(parse_qsl(query)))) == [wanted]
    assert totals(staff, PurchaseOrder, **dict(parse_qsl(query))) == [("", {"Value": "USD 7"})]
    assert told(staff.get(f"{url(WorkOrder)}?{query}"))  # another subject's link is refused

    act(staff, PurchaseOrder, "delete_selected", [wanted], everything=True, query=f"?{query}", confirmed=1)
    assert list(PurchaseOrder.objects.all()) == [other]


def test_readings_are_never_counted(demo, staff):
    with CaptureQueriesContext(connection) as captured:
        response = staff.get(url(Reading), {"ts_utc__year": 2025, "ts_utc__month": 9})
    assert len(response.context["cl"].result_list) == 50
    assert [link.title for link in response.context["date_links"] if not link.is_path] == ["14"]
    assert not [q for q in captured if "COUNT(" in q["sql"] and "ts_value" in q["sql"]]
    assert {row.signal.name for row in listed(staff, Reading, q="oil d01")[:2000]} == {"OIL_D01"}
    assert "9999999999" not in response.text.replace(",", "")


def test_a_status_with_no_meaning_is_offered_until_it_has_one(staff):
    order("A", 1, status="Tunggu QC")
    order("B", 1, status="Delivered")
    assert [group.words for group in staff.get(url(Meaning)).context["unmapped"]] == [["Tunggu QC"]]
    assert staff.get(url(Meaning, "add")).context["adminform"].form.fields["meaning"].choices[0][0] == ""
    staff.post(url(Meaning, "add"), {"scale": "order_status", "word": "tunggu qc", "meaning": "open"})
    assert staff.get(url(Meaning)).context["unmapped"] == []


def test_text_stays_text(staff):
    order("<u>1</u>", 1, status="<i>x</i>", description="<script>alert(1)</script>")
    for page in (staff.get(url(PurchaseOrder)).text, staff.get(url(Meaning)).text):
        assert re.findall(".{60}(?:<u>1|<i>x|<script>alert)", page, re.DOTALL) == []
