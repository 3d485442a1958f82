import csv
import io
from datetime import date, datetime, timedelta

import openpyxl
import pytest

from chat.pages import downloads, rows
from core.models import AuditEntry
from domains import models
from rag.models import Document
from tests.pages.conftest import MARCH, MARKUP, at, client_of, save_turn
from tests.pages.markup import column, document, link, table_rows, text_of, texts

OIL = [{"name": "oil"}]
BY_WELL = ("query_production", {"measures": OIL, "group_by": ["well_id"], "period": MARCH})
ORDERS = ("query_purchase_orders", {})

pytestmark = pytest.mark.usefixtures("field")


def shown(user, *routes, **reply):
    turn = save_turn(user, "A question", *routes, **reply)
    return document(client_of(user).get(turn.conversation.get_absolute_url()))


def follow(user, page, text):
    return document(client_of(user).get(link(page, text)))


def download(user, page, kind):
    return client_of(user).get(link(page, kind)).getvalue()


def csv_rows(content):
    return list(csv.reader(io.StringIO(content.decode("utf-8-sig"))))


@pytest.mark.parametrize(
    ("lang", "figures", "day"),
    [("en", ["19,400.0", "4,759.5"], "20 Mar 2025"), ("id", ["19.400,0", "4.759,5"], "20 Mar 2025")],
)
def test_figures_are_written_in_the_language_of_their_answer(engineer, lang, figures, day):
    page = shown(engineer, BY_WELL, lang=lang)
    assert [row[1] for row in table_rows(page)] == figures
    assert texts(page, "fresh") == [f"Data up to {day}"]


def test_actual_against_target_is_as_fresh_as_production(engineer):
    assert texts(shown(engineer, ("target_attainment", {"period": MARCH})), "fresh") == ["Data up to 20 Mar 2025"]


def test_the_records_behind_a_figure_are_open_to_whoever_may_read_them(engineer, buyer):
    engineer.is_staff = False
    engineer.save()
    one_well = [{"field": "well_id", "values": ["MERAK-2"]}]
    page = shown(engineer, ("query_production", {"measures": OIL, "filters": one_well, "period": MARCH}))
    assert "4,759.5 Sm³" in texts(page, "figures")[0]

    behind = follow(engineer, page, "Records behind it")
    assert column(behind, "Oil Sm³") == ["250.5"] * 19
    assert "admin" not in text_of(behind)
    assert client_of(buyer).get(link(page, "Records behind it")).status_code == 403
    assert client_of(buyer).get(link(page, "CSV")).status_code == 403
    assert client_of(engineer).get(link(page, "Records behind it") + "x").status_code == 400


def test_the_records_behind_a_comparison_are_those_of_both_periods_only(engineer):
    first, second = ({"start": f"2025-03-{day:02}", "end": f"2025-03-{day + 1:02}"} for day in (2, 20))
    page = shown(engineer, ("query_production", {"measures": OIL, "period": second, "compare_with": [first]}))
    assert column(follow(engineer, page, "Records behind it"), "Date") == ["2 Mar 2025"] * 2 + ["20 Mar 2025"] * 2


def test_a_groups_figure_links_to_that_groups_records(engineer):
    from_the_5th = {"start": "2025-03-05", "end": "2025-04-01"}
    weekly = ("query_production", {"measures": OIL, "group_by": ["week", "well_id"], "period": from_the_5th})
    page = shown(engineer, weekly)
    days = [column(follow(engineer, page, figure), "Date") for figure in ("5,000", "1,503")]
    assert days == [[f"{day} Mar 2025" for day in week] for week in (range(5, 10), range(11, 17))]


@pytest.mark.parametrize(
    "group", ["[", "7", '{"day": 7}', '{"year": "9999-01-01"}', '{"password": "x"}', '{"oil": {}}']
)
def test_a_link_to_no_group_is_refused(engineer, group):
    assert (
        client_of(engineer).get(f"{link(shown(engineer, BY_WELL), 'Records behind it')}&only={group}").status_code
        == 400
    )


@pytest.mark.parametrize("sorted_here", [2000, 10])
def test_a_cut_list_says_so_and_sorts_over_all_its_rows(buyer, monkeypatch, sorted_here):
    monkeypatch.setattr(rows, "SORTED_HERE", sorted_here)
    page = shown(buyer, ORDERS)
    assert "The first 200 of 230 rows." in texts(page, "pager")[0]

    by_value = follow(buyer, page, "Value")
    assert column(by_value, "Value USD")[:2] == ["23,000", "22,900"]
    last_page = document(client_of(buyer).get("/rows" + by_value.xpath("//nav[@class='pager']//a/@href")[-1]))
    assert column(last_page, "Value USD")[-1] == "100"


def test_a_table_sorted_in_place_keeps_currencies_apart(buyer):
    models.PurchaseOrder.objects.filter(po_number="PO-002").update(currency="IDR")
    first_three = {"filters": [{"field": "status", "values": ["approved"]}]}
    cells = shown(buyer, ("query_purchase_orders", first_three)).xpath("//td[@class='number'][small]")
    in_order = [text_of(cell) for cell in sorted(cells, key=lambda cell: int(cell.get("data-rank")))]
    assert in_order == ["200 IDR", "100 USD", "300 USD"]


@pytest.mark.parametrize("tool", ["production_decline", "exchange_rate"])
def test_an_indicators_download_holds_the_rows_past_those_of_its_answer(engineer, tool):
    well, days = models.Well.objects.create(name="MERAK-3"), [date(2024, 1, 1) + timedelta(days=n) for n in range(250)]
    models.Production.objects.bulk_create(
        models.Production(well=well, date=day, oil_sm3=900 - n, oil_unit="Sm3") for n, day in enumerate(days)
    )
    models.ExchangeRate.objects.bulk_create(
        models.ExchangeRate(date=day, currency="IDR", per_usd=15_000) for day in days
    )
    page = shown(engineer, (tool, {"period": {"start": "2024-01-01", "end": "2025-01-01"}}))
    assert "The first 200 of 250 rows." in texts(page, "pager")[0]
    assert len(csv_rows(download(engineer, page, "CSV"))) == 1 + 250


def test_downloads_hold_every_row_with_real_types_and_no_formula(buyer):
    page = shown(buyer, ORDERS)
    header, *lines = csv_rows(download(buyer, page, "CSV"))
    assert len(lines) == 230
    assert sum(float(line[header.index("Value (USD)")]) for line in lines) == 2_656_500
    assert lines[0][header.index("Description")] == "'=HYPERLINK(1)"

    header, first, *rest = openpyxl.load_workbook(io.BytesIO(download(buyer, page, "XLSX"))).active.rows
    cells = {heading.value: cell for heading, cell in zip(header, first, strict=True)}
    assert len(rest) == 229
    assert (cells["Value (USD)"].value, cells["ETA"].value.date()) == (100, date(2025, 3, 5))
    assert cells["Description"].data_type == "s"
    assert AuditEntry.objects.filter(action="export", user=buyer).count() == 2


def test_a_top_three_is_three_rows_in_its_file_and_behind_it(buyer):
    page = shown(buyer, ("query_purchase_orders", {"order": {"by": "amount", "descending": True}, "limit": 3}))
    response = client_of(buyer).get(link(page, "CSV"))
    assert [line[0] for line in csv_rows(response.getvalue())[1:]] == ["PO-230", "PO-229", "PO-228"]
    assert "top-3-by-value" in response["Content-Disposition"]
    behind = follow(buyer, page, "Records behind it")
    assert column(behind, "Value USD") == ["23,000", "22,900", "22,800"]
    assert client_of(buyer).get(link(behind, "Open in the admin")).context["cl"].result_count == 3

    everything = follow(buyer, page, "See them all")
    assert len(csv_rows(download(buyer, everything, "CSV"))) == 1 + 230
    assert "top" not in texts(everything, "row")[0]


def test_the_best_of_each_group_downloads_one_row_for_each(engineer):
    best = {"order": {"by": "oil", "descending": True}, "limit": 1, "limit_per": "week"}
    page = shown(engineer, ("query_production", {"measures": OIL, "group_by": ["week", "well_id"], **best}))
    response = client_of(engineer).get(link(page, "CSV"))
    assert [line[1:] for line in csv_rows(response.getvalue())[1:]] == [
        ["MERAK-1", total] for total in ("2000", "7000", "7000", "3400")
    ]
    assert "highest-in-each-week" in response["Content-Disposition"]
    assert column(follow(engineer, page, "Records behind it"), "Well") == ["MERAK-1"] * 20


def test_an_ordered_table_downloads_whole_and_under_no_ranking(engineer):
    page = shown(engineer, ("query_production", {"measures": OIL, "group_by": ["day"], "order": {"by": "oil"}}))
    response = client_of(engineer).get(link(page, "CSV"))
    assert len(csv_rows(response.getvalue())) == 1 + 20
    assert 'filename="oil-production-by-day.csv"' in response["Content-Disposition"]


def test_a_count_of_days_opens_those_days(engineer):
    low = {"group_by": ["day"], "having": [{"field": "oil", "op": "lt", "values": [1100]}], "rollup": "count"}
    behind = follow(engineer, shown(engineer, ("query_production", {"measures": OIL, **low})), "Records behind it")
    assert column(behind, "Date") == ["10 Mar 2025", "20 Mar 2025", "20 Mar 2025"]
    assert client_of(engineer).get(link(behind, "Open in the admin")).context["cl"].result_count == 3


def test_a_groups_figure_opens_its_own_word_and_no_synonym(buyer):
    models.PurchaseOrder.objects.filter(po_number__in=["PO-004", "PO-005"]).update(status="Diterima")
    page = shown(buyer, ("query_purchase_orders", {"measures": [{"name": "count"}], "group_by": ["status"]}))
    assert "225 rows" in text_of(follow(buyer, page, "225"))


def test_an_attainment_opens_only_the_wells_and_days_that_it_counts(engineer):
    models.Target.objects.all().delete()
    one = models.Well.objects.get(name="MERAK-1")
    for day in (18, 19, 20):
        models.Target.objects.create(date=date(2025, 3, day), well=one, oil_sm3=900)
    page = shown(engineer, ("target_attainment", {"period": MARCH}))
    assert column(follow(engineer, page, "Records behind it"), "Oil Sm³") == ["1,000", "1,000", "400"]
    page = shown(engineer, ("target_attainment", {"period": MARCH, "group_by": "day", "keep": "below"}))
    assert column(follow(engineer, page, "Records behind it"), "Oil Sm³") == ["400"]


def test_a_trend_downloads_every_reading_in_site_time(engineer, settings):
    settings.TIME_ZONE = "Asia/Jakarta"
    tag = models.Signal.objects.create(name="PT-9", unit="bar")
    models.Reading.objects.bulk_create(
        models.Reading(signal=tag, ts_utc=at(1, 0) + timedelta(minutes=n), value=n) for n in range(1600)
    )
    content = download(engineer, shown(engineer, ("sensor_trend", {"tags": ["PT-9"]})), "XLSX")
    _header, *readings = openpyxl.load_workbook(io.BytesIO(content)).active.values
    assert len(readings) == 1600
    assert readings[0][1] == datetime.fromisoformat("2025-03-01 07:00")


def test_a_list_too_long_for_one_query_is_still_downloaded_whole(buyer, monkeypatch):
    monkeypatch.setattr(downloads, "MAX_ROWS", 100)
    assert len(csv_rows(download(buyer, shown(buyer, ORDERS), "CSV"))) == 1 + 230


def test_markup_in_a_row_stays_text(safety_officer):
    about_it = {"filters": [{"field": "description", "op": "contains", "values": [MARKUP]}]}
    page = shown(safety_officer, ("query_hsse_incidents", about_it), answer=MARKUP, suggestions=[MARKUP])
    for part in ("figures", "answer-text", "understood", "suggestions"):
        assert MARKUP in texts(page, part)[0]
    assert not page.xpath("//main//img")


def passage(doc_id, page_no, snippet, url="/documents/1"):
    place = {"doc_id": doc_id, "title": doc_id, "filename": "a.pdf", "page_no": page_no, "url": url}
    return place | {"snippet": snippet, "score": 1}


def test_each_marker_leads_to_the_passage_that_it_quotes(engineer):
    for pk, doc_id in enumerate("ABC", 1):
        Document.objects.create(pk=pk, doc_id=doc_id, title=doc_id, revision=1)
    hits = [
        passage("A", 1, "Another part of the same page."),
        passage("A", 1, "First. Close the\nvalve. Last."),
        passage("B", 4, f"Wear {MARKUP} gloves.", url="javascript:alert(1)"),
        passage("C", 2, "Not cited.", url="/documents/3"),
    ]
    quotes = [
        {"text": "Close the valve.", "citation": "A#p1", "title": "A"},
        {"text": f"Wear {MARKUP} gloves.", "citation": "B#p4", "title": "B"},
    ]
    source = {"route": {"kind": "rag"}, "data": {"retrieved_chunks": hits, "quotes": quotes}}
    page = shown(engineer, answer="Gloves [B#p4], valve [A#p1], [sic].", sources=[source])

    cards = [page.get_element_by_id(href[1:]) for href in page.xpath("//a[@class='marker']/@href")]
    assert [text_of(card.find(".//mark")) for card in cards] == [f"Wear {MARKUP} gloves.", "Close the valve."]
    assert [card.xpath(".//a/@href") for card in cards] == [[], ["/documents/1"]]
    assert texts(page, "answer-text")[0] == "Gloves1, valve2, [sic]."
    assert "Not cited." in texts(page, "more")[0]


def test_a_long_answer_sets_its_result_apart(engineer):
    result, detail = "Oil fell by 1.5 Sm³.", " ".join(["It was the pump."] * 20)
    [text] = shown(engineer, answer=f"{result} {detail}").find_class("answer-text")[:1]
    assert list(map(text_of, text)) == [result, detail]


def test_an_empty_result_shows_only_when_there_is_no_other(engineer):
    nothing = ("query_production", {"measures": OIL, "period": {"start": "2024-01-01", "end": "2024-02-01"}})
    assert len(texts(shown(engineer, BY_WELL, nothing), "result")) == 1
    alone = shown(engineer, nothing)
    assert "1 Mar 2025 – 20 Mar 2025" in texts(alone, "method")[0]
    assert not texts(alone, "figures")


def test_a_failed_source_is_told_beside_those_that_stand(engineer):
    turn = save_turn(engineer, "A question", BY_WELL)
    turn.reply["sources"].append({"route": {"tool": "find_anomalies"}, "error": "Too slow.", "reason": "timeout"})
    turn.save()
    page = document(client_of(engineer).get(turn.conversation.get_absolute_url()))
    assert "Too slow. Trace ID: trace-1" in texts(page, "error")
    assert len(table_rows(page)) == 2


def test_a_heading_gives_its_unit_once(engineer):
    page = shown(engineer, ("query_purchase_orders", {"show": [{"name": "days_overdue"}], "limit": 2}))
    assert {"Days past ETA", "Value USD"} <= {text_of(heading) for heading in page.iter("th")}
