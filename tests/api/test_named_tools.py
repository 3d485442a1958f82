from datetime import date, timedelta

import pytest
from django.utils import timezone

from domains import models
from domains.units import BBL_PER_SM3
from mcp_router.urls import TOOL_ROUTES
from tests.api.conftest import client_for, post

MARCH = {"start": "2024-03-01", "end": "2024-04-01"}


def test_production_is_the_same_by_get_and_post_and_keeps_zero_apart_from_missing(api):
    asked = {"well": "KRN", "start": "2024-03-04", "end": "2024-03-05"}
    rows = [
        {"date": "2024-03-04", "well_id": "KRN-1", "gas_mmscfd": 0, "oil_bopd": 1180},
        {"date": "2024-03-04", "well_id": "KRN-12", "gas_mmscfd": None, "oil_bopd": 655},
    ]
    assert api.get("/api/production", asked).json() == post(api, "/api/production/", asked) == rows


def test_production_pages_newest_first_and_knows_aliases(api):
    (row,) = api.get("/api/production", MARCH | {"well_id": "kirana satu", "limit": 1, "offset": 1}).json()
    assert (row["date"], row["well_id"], row["gas_mmscfd"]) == ("2024-03-03", "KRN-1", 2.5)


def test_production_defaults_to_the_30_days_that_end_today(api):
    well, today = models.Well.objects.get(name="KRN-1"), timezone.localdate()
    for age in (0, 29, 30):
        models.Production.objects.create(well=well, date=today - timedelta(age), oil_sm3=1)
    assert [row["date"] for row in api.get("/api/production").json()] == [str(today), str(today - timedelta(29))]


def test_a_months_volume_is_not_passed_off_as_a_daily_rate(api):
    well = models.Well.objects.get(name="KRN-1")
    models.Production.objects.create(well=well, date=date(2024, 1, 1), grain="month", oil_sm3=3100 / BBL_PER_SM3)
    (row,) = api.get("/api/production", {"start": "2024-01-01", "end": "2024-02-01"}).json()
    assert (row["oil_bopd"], row["average_of_month"]) == (100, True)


def test_timeseries_includes_its_end_under_either_spelling(api):
    start, end = "2024-03-03T07:01:00+07:00", "2024-03-03T00:03:00Z"
    by_id = api.get("/api/timeseries", {"tag_id": "pt 101", "start": start, "end": end}).json()
    assert by_id == post(api, "/api/timeseries", {"tag": "separator pressure", "start_date": start, "end_date": end})
    assert [(p["value"], p["quality"]) for p in by_id["points"]] == [(21, 1), (22, 0), (23, 1)]
    assert (by_id["tag_id"], by_id["count"], by_id["points"][0]["ts_utc"]) == ("PT-101", 3, "2024-03-03T00:01:00Z")


def test_timeseries_states_a_cut_and_can_leave_out_bad_readings(api):
    series = post(api, "/api/timeseries", {"tag": "PT-101", "order": "desc", "limit": 3, "good_only": True})
    assert ([point["value"] for point in series["points"]], series["truncated"]) == ([24, 23, 21], True)
    assert "PT-999" in post(api, "/api/timeseries", {"tag": "PT-999"}, 404)["detail"]


def test_drilling_events_are_filtered_by_their_start(api):
    events = api.get("/api/drilling-events", {"event_type": "npt", "start": "2024-03-02", "end": "2024-03-10"}).json()
    assert [(e["sub_cause"], e["end_time"], e["cost_usd"]) for e in events] == [
        ("Weather", "2024-03-10T03:00:00Z", None),
        ("stuck pipe", "2024-03-05T02:30:00Z", 1000),
    ]


def test_npt_counts_each_event_whole_and_only_npt(api):
    summary = post(api, "/api/npt/summarize", {"well_id": "KRN-1", "end": "2024-03-10T00:00:00Z", "top_k": 1})
    assert summary == {
        "breakdown": [
            {"sub_cause": "stuck pipe", "hours": 8.5, "cost_usd": 10_000},
            {"sub_cause": "weather", "hours": 4, "cost_usd": None},
        ],
        "top_3_levers": ["stuck pipe"],
    }


def test_every_spelling_of_a_status_is_one_status(api):
    wanted = {"status": "in_transit", "count": 3}
    assert api.get("/api/po/status", {"status": "In-Transit"}).json() == wanted
    assert api.post("/api/po/status", {"status": "in transit"}).json() == wanted
    assert post(api, "/api/po/status", {"params": {"status": "in_transit"}}) == wanted
    assert api.get("/api/po/status").json()["counts"] == [wanted, {"status": "delivered", "count": 2}]
    assert api.get("/api/po/status", {"status": "cancelled"}).json()["count"] == 0


def test_open_orders_are_all_those_under_way(api):
    assert api.get("/api/po/status", {"status": "Open"}).json() == {"status": "open", "count": 3}
    counts = api.get("/api/po/status", {"statuses": "open,delivered"}).json()["counts"]
    assert [row["count"] for row in counts] == [3, 2]


def test_vendors_are_compared_by_eta_with_the_end_left_out(api):
    asked = {"vendors": ["adhi valve", "Borneo Pumps"], "start_date": "2024-03-01", "end_date": "2024-03-20"}
    compared = api.get("/api/po/vendor-compare", asked).json()
    assert compared["results"] == [{"vendor": "Borneo Pumps", "total": 2000}, {"vendor": "Adhi Valve", "total": 1200.5}]
    assert (compared["winner"]["vendor"], compared["totals_in"]) == ("Borneo Pumps", "USD")
    one = api.get("/api/po/status", asked | {"mode": "vendor_compare", "vendors": "Adhi Valve"}).json()
    assert (one["top_vendor"], one["top_total"]) == ("Adhi Valve", 1200.5)


def test_currencies_are_never_ranked_together_or_relabelled(api):
    asked = MARCH | {"vendors": ["Cakra", "Borneo Pumps"]}
    mixed = post(api, "/api/po/vendor-compare", asked)
    assert mixed["winner"] is None
    assert [row["by_currency"] for row in mixed["results"]] == [{"USD": 2100}, {"IDR": 90_000_000}]
    assert post(api, "/api/po/vendor-compare", asked | {"currency": "usd"})["winner"]["total"] == 2100

    top = api.get("/mcp/get_po_top_amount", {"limit": 2}).json()
    assert ([order["po_number"] for order in top["purchase_orders"]], top["other_currencies"]) == (
        ["PO-3", "PO-2"],
        ["IDR"],
    )
    rupiah = api.get("/mcp/get_po_top_amount", {"currency": "IDR"}).json()["purchase_orders"]
    assert [(order["amount"], order["currency"]) for order in rupiah] == [(90_000_000, "IDR")]


def test_vendor_summary_ranks_by_count_and_reads_its_body(api):
    assert api.get("/mcp/get_po_vendor_summary").json()["vendors"] == [
        {"vendor": "Adhi Valve", "count": 2, "total": 1200.5},
        {"vendor": "Borneo Pumps", "count": 1, "total": 100},
    ]
    delivered = post(api, "/mcp/get_po_vendor_summary", {"status": "delivered", "currency": "USD"})
    assert delivered["vendors"] == [{"vendor": "Borneo Pumps", "count": 1, "total": 2000}]


def test_top_amount_echoes_its_filters_and_days_back_includes_today(api):
    models.PurchaseOrder.objects.filter(po_number="PO-1").update(order_date=timezone.localdate())
    top = post(api, "/mcp/get_po_top_amount", {"days_back": 1, "vendor": "valve", "statuses": ["In Transit"]})
    assert [order["po_number"] for order in top["purchase_orders"]] == ["PO-1"]
    assert (top["vendor_filter"], top["status_filter"], top["days_back"]) == ("valve", ["in_transit"], 1)


@pytest.mark.parametrize(
    ("asked", "found"),
    [
        ({}, ["WO-2", "WO-3", "WO-1"]),
        ({"status": "open,in_progress", "sort": "prio_asc"}, ["WO-1", "WO-2"]),
        ({"asset_id": "pump", "area": "north", "min_priority": 2}, ["WO-3"]),
        ({"due_start": "2024-03-02", "due_end": "2024-03-09", "sort": "created_desc"}, ["WO-3", "WO-2"]),
    ],
)
def test_work_orders(api, asked, found):
    assert [row["wo_id"] for row in api.get("/api/work-orders/search", asked).json()] == found


def test_incidents(api):
    assert [row["incident_id"] for row in api.get("/api/hsse").json()] == ["I-2", "I-1"]
    assert [row["category"] for row in api.get("/api/hsse", {"location": "jetty"}).json()] == ["Spill"]


def test_anomalies_use_the_sample_deviation_and_pair_on_shared_times(api):
    def series(name, values):
        return {"name": name, "points": [{"ts_utc": f"t{n}", "value": value} for n, value in enumerate(values)]}

    given = [
        series("up", [1, 1, 1, 5]),
        series("down", [3, 3, 3, 1, 2]),
        series("flat", [2, 2, 2]),
        series("few", [1, 9]),
    ]
    found = post(api, "/api/timeseries/anomalies", {"series": given, "min_zscore": 1.5})
    assert found["anomalies"] == ["up@t3 value=5 z=1.5", "down@t3 value=1 z=-1.56525"]
    assert found["top_correlations"] == ["up vs down r=-1 n=4"]


def test_search_and_cited_answers(api, procedure):
    found = api.get("/rag/search_v2", {"q": "pipeline pigged"}).json()
    assert (found["alpha"], found["count"], found["retrieved_chunks"][0]["doc_id"]) == (0.6, 1, "SOP-9")
    answer = post(api, "/api/answer-with-docs", {"question": "How often is the export pipeline pigged?"})
    assert ("every 45 days" in answer["answer"], answer["citations"]) == (True, ["SOP-9#p1"])
    silent = post(api, "/api/answer-with-docs", {"question": "Siapa yang menyetujui anggaran helikopter?"})
    assert (silent["outcome"], silent["citations"], silent["answer"][:9]) == ("declined", [], "Tidak ada")


def test_an_answer_from_the_clients_own_passages(api):
    passage = {"doc_id": "X-1", "page_no": 4, "snippet": "The flare tip is inspected every 18 months."}
    asked = {"question": "How often is the flare tip inspected?", "retrieved_chunks": [passage]}
    assert post(api, "/api/answer-with-docs", asked)["citations"] == ["X-1#p4"]


@pytest.mark.parametrize(
    ("path", "asked", "named"),
    [
        ("/api/production", {"start": "2024-02-30"}, "start"),
        ("/api/production", {"start": "2024-03-05", "end": "2024-03-01"}, "end"),
        ("/api/production", {"limit": 1001}, "limit"),
        ("/api/production", {"wel": "KRN-1"}, "wel"),
        ("/api/timeseries", {"tag": "PT-101", "start": "2024"}, "start"),
        ("/api/timeseries", {}, "tag_id"),
        ("/api/po/status", {"status": "teleported"}, "status"),
        ("/api/po/status", {"mode": "vendor_compare"}, "vendors"),
        ("/api/po/vendor-compare", MARCH | {"vendors": ["Cakra"]}, "vendors"),
        ("/api/work-orders/search", {"min_priority": 3, "max_priority": 1}, "max_priority"),
        ("/rag/search_v2", {"q": "pig", "alpha": 2}, "alpha"),
        ("/rag/search_v2", {"top_k": 3}, "query"),
    ],
)
def test_a_bad_parameter_is_named_and_never_ignored(api, path, asked, named):
    got = api.get(path, asked)
    assert (got.status_code, got.json()["detail"].startswith(named)) == (400, True)
    assert post(api, path, asked, 400)["detail"] == got.json()["detail"]


def test_an_empty_site_gives_empty_results(engineer):
    client = client_for(engineer)
    assert client.get("/api/production").json() == client.get("/api/drilling-events", MARCH).json() == []
    assert client.get("/api/npt/summarize").json() == {"breakdown": [], "top_3_levers": []}
    assert client.get("/mcp/get_po_top_amount").json()["count"] == 0


def test_each_route_needs_the_right_to_its_records(company, buyer):
    client = client_for(buyer)
    refused = {route for route in TOOL_ROUTES if client.get(f"/{route}").status_code == 403}
    assert refused == {"api/production", "api/timeseries", "api/drilling-events", "api/npt/summarize", "api/hsse"}
