import random
from collections import Counter
from datetime import date

import pytest

from core.access import operator
from domains.models import Import, ImportProfile, Incident, Production, PurchaseOrder
from importing.feeds import bookmarks, setup
from importing.feeds.running import try_feed
from importing.models import Delivery
from importing.options import Options
from importing.run import import_files
from importing.undo import undo
from tests.feeds.conftest import add_feed, decide, run
from tests.importing.conftest import produced

QUERY = "SELECT day AS date, well, oil_bbl, changed FROM days WHERE well NOT LIKE '%:x' -- all of them"


@pytest.fixture
def enter(ledger):
    def insert(day, well, oil, changed="2025-04-01 08:00"):
        day = day if isinstance(day, str) else f"2025-03-{day:02}"
        ledger("INSERT INTO days VALUES (?, ?, ?, ?)", day, f"RIMBA-{well}", oil, changed)

    return insert


@pytest.fixture
def feed(db, ledger):
    return add_feed("ledger", "production", "--sql", ledger.url, "--query", QUERY, "--since", "Changed")


def oil():
    return sorted(produced().values())


def rows_read():
    return [source.report["read"] for source in Import.objects.order_by("pk")]


def test_rows_that_share_the_last_value_are_neither_missed_nor_read_twice(feed, enter, ledger, settings):
    settings.FEED_BATCH_ROWS = 2
    for well in (1, 2, 3):
        enter(2, well, well)
    run(feed)
    assert run(feed) == "Nothing new."
    enter(2, 4, 4)
    run(feed)
    for figure in (9, 1):
        ledger("UPDATE days SET oil_bbl = ? WHERE well = 'RIMBA-1'", figure)
        run(feed)
    assert (oil(), rows_read()) == ([1, 2, 3, 4], [2, 1, 1, 1, 1])


@pytest.mark.parametrize("has_ids", [True, False])
@pytest.mark.parametrize("seed", range(30))
def test_each_row_comes_once_whatever_the_order_among_equals(seed, has_ids, monkeypatch):
    chance, table, read, position = random.Random(seed), [], Counter(), {}
    monkeypatch.setattr(bookmarks, "LOOK_BACK_ROWS", 5)
    for _run in range(8):
        oldest = min(sorted(row[0] for row in table)[-5:], default=0)  # so that some rows come late
        table += [(oldest + chance.randrange(6), chance.randrange(4)) for _ in range(chance.randrange(9))]
        has_more = True
        while has_more:
            bookmark = bookmarks.Bookmark(position, 0)
            limit = chance.randint(1, 4) + bookmark.size
            rows = sorted((r for r in table if r[0] >= (bookmark.value or 0)), key=lambda r: (r[0], chance.random()))
            batch = Counter(bookmark.unseen(rows[:limit], limit, () if has_ids else (0, 1)))
            read = read + batch if has_ids else read | batch  # the importer numbers those of a batch that are alike
            position, has_more = bookmark.position, bookmark.has_more
    assert read == Counter(table)
    assert sum(rows for _start, rows in bookmark.behind) == sum(row[0] < (bookmark.value or 0) for row in table)
    assert sum(row[0] > (bookmark.value or 0) for row in table) < 5


def test_a_row_that_is_committed_late_is_found_and_can_be_read_again(feed, enter, administrator):
    enter(2, 1, 1, "2025-04-01 08:00")
    enter(4, 1, 3, "2025-04-01 08:10")
    run(feed)
    enter(3, 1, 2, "2025-04-01 08:05")
    run(feed)
    assert (run(feed), oil(), rows_read()) == ("Nothing new.", [1, 2, 3], [2, 1])
    for source in Import.objects.all():
        undo(source, administrator)
    decide("read_again", administrator)
    run(feed)
    assert oil() == [2, 3]


def test_looking_back_doubles_no_edited_row_that_has_no_id(db, ledger, enter):
    query = "SELECT rowid AS entry, day AS event_time, well AS description FROM days"
    feed = add_feed("log", "hsse_incidents", "--sql", ledger.url, "--query", query, "--since", "entry")
    enter(2, 1, 0)
    run(feed)
    ledger("UPDATE days SET well = 'Reworded'")
    enter(3, 2, 0)
    run(feed)
    assert sorted(Incident.objects.values_list("description", flat=True)) == ["RIMBA-1", "RIMBA-2"]


def test_a_row_with_no_id_that_is_like_an_earlier_one_is_another_row(db, ledger, enter):
    query = "SELECT rowid AS entry, day AS event_time, well AS description FROM days"
    feed = add_feed("log", "hsse_incidents", "--sql", ledger.url, "--query", query, "--since", "entry")
    for count in (1, 2, 3):
        enter(2, 1, 0)
        run(feed)
        assert (Incident.objects.count(), run(feed)) == (count, "Nothing new.")


@pytest.fixture
def long_read(feed, enter, monkeypatch):
    """Eight days, of which the feed compares the last two, and counts the others in stretches of three."""
    monkeypatch.setattr(bookmarks, "LOOK_BACK_ROWS", 2)
    monkeypatch.setattr(bookmarks, "STRETCH_ROWS", 3)
    for day in range(2, 10):
        enter(day, 1, day, f"2025-04-{day:02}")
    run(feed)
    return feed


def test_rows_that_are_added_far_behind_are_found(long_read, enter, ledger):
    ledger("DELETE FROM days WHERE oil_bbl = 2")
    assert run(long_read) == "Nothing new."
    for day in (3, 6, 10):
        enter(day, 2, 10 * day, f"2025-04-{day:02}")
    assert "FAILED" not in run(long_read)
    assert (run(long_read), oil(), rows_read()) == ("Nothing new.", [*range(2, 10), 30, 60, 100], [8, 3, 4, 1])


@pytest.mark.parametrize(("decision", "stored"), [("accept", [2, 3, 4, 30]), ("skip", [])])
def test_rows_far_behind_bring_back_no_undone_ones_unasked(long_read, enter, administrator, decision, stored):
    undo(Import.objects.get(), administrator)
    enter(3, 2, 30, "2025-04-03")
    assert "added among older ones" in run(long_read)
    assert oil() == []
    decide(decision, administrator)
    assert "FAILED" not in run(long_read)
    assert (run(long_read), oil()) == ("Nothing new.", stored)


def test_an_old_delivery_brings_back_no_position_of_another_column(feed, enter, administrator):
    enter(2, 1, 1)
    run(feed)
    feed.since = "date"
    setup.save(feed, ["since"])
    decide("read_again", administrator)
    enter(3, 1, 2)
    run(feed)
    assert oil() == [1, 2]


def test_a_mistyped_year_hides_no_later_row(feed, enter):
    enter(2, 1, 1)
    enter(3, 1, 2, f"{date.today().year + 30}-04-01 08:00")  # noqa: DTZ011
    run(feed)
    enter(4, 1, 3, "2025-04-02 08:00")
    run(feed)
    assert (oil(), rows_read()) == ([1, 2, 3], [2, 1])


def test_rows_with_no_value_to_resume_by_are_reported(feed, enter):
    enter(2, 1, 1)
    enter(3, 1, 2, None)
    assert "FAILED Rows with no changed cannot be read" in run(feed)
    assert oil() == [1]


@pytest.mark.parametrize("stored_by", [None, "Operations", "Finance"])
def test_late_rows_of_two_firsts_are_still_days(feed, enter, tmp_path, stored_by):
    if stored_by:
        (path := tmp_path / "earlier.csv").write_text("date,well,oil_bbl\n2025-03-02,RIMBA-1,1\n")
        import_files("production", [path], Options(source=stored_by), operator())
    enter(2, 1, 1)
    run(feed)
    enter("2025-01-01", 1, 2)
    enter("2025-02-01", 1, 3)
    run(feed)
    assert list(Production.objects.values_list("grain", flat=True)) == ["day"] * 3


def test_a_month_that_follows_days_is_not_taken_for_its_first_day(feed, enter):
    enter(2, 1, 1)
    run(feed)
    enter("2025-02", 1, 28)
    run(feed)
    assert produced() == {("2025-03-02", "RIMBA-1"): 1, ("2025-02", "RIMBA-1"): 28}


def test_another_querys_days_are_not_taken_for_the_last_ones_months(feed, enter, ledger):
    enter("2025-02", 1, 28)
    run(feed)
    ledger("UPDATE days SET day = '2025-02-09', oil_bbl = 1")
    feed.query = QUERY.replace("all of them", "by day")
    setup.save(feed, ["query"])
    run(feed)
    assert produced() == {("2025-02-09", "RIMBA-1"): 1, ("2025-02", "RIMBA-1"): 28}


def test_a_bad_row_holds_the_position_until_it_is_mended(feed, enter, ledger):
    enter(2, 1, 1)
    enter(3, 1, "lots")
    assert "FAILED" in run(feed)
    assert "FAILED" in run(feed)
    assert (feed.position, Delivery.objects.count()) == ({}, 1)
    ledger("UPDATE days SET oil_bbl = 2 WHERE oil_bbl = 'lots'")
    assert "FAILED" not in run(feed)
    assert oil() == [1, 2]


@pytest.mark.parametrize(("decision", "figure"), [("accept", 1000), ("skip", 1)])
def test_nothing_is_read_past_rows_that_wait(feed, enter, ledger, data_clerk, decision, figure):
    for well in range(25):
        enter(2, well, 1)
    run(feed)
    ledger("UPDATE days SET oil_bbl = 1000, changed = '2025-04-02'")
    assert "unusually many" in run(feed)
    enter(3, 1, 5000, "2025-04-03")
    run(feed)
    assert oil() == [1] * 25
    decide(decision, data_clerk)
    assert "FAILED" not in run(feed)
    assert oil() == [figure] * 25 + [5000]


@pytest.mark.parametrize("since", [[], ["--since", "changed"]])
def test_an_undo_lasts_until_the_rows_are_read_again(db, ledger, enter, administrator, since):
    feed = add_feed("ledger", "production", "--sql", ledger.url, "--query", QUERY + "\n;", *since)
    enter(2, 1, 1)
    run(feed)
    undo(Import.objects.get(), administrator)
    assert (run(feed), oil()) == ("Nothing new.", [])
    decide("read_again", administrator)
    run(feed)
    assert oil() == [1]


@pytest.mark.parametrize("options", [{}, {"decimal": ","}])
def test_numbers_keep_their_point(db, ledger, enter, options):
    ImportProfile.objects.create(kind="production", name="ledger", options=options)
    enter(2, 1, 1.234)
    enter(3, 1, 0.00002)
    run(add_feed("ledger", "production", "--sql", ledger.url, "--query", QUERY, "--profile", "ledger"))
    assert oil() == [0.00002, 1.234]


def test_three_decimals_of_rupiah_are_no_thousands_unless_they_are_text(db, ledger):
    query = """SELECT 'PO-1' AS po_number, 750.251 AS "amount (IDR)" UNION SELECT 'PO-2', '750.251'"""
    run(add_feed("orders", "purchase_orders", "--sql", ledger.url, "--query", query))
    assert list(PurchaseOrder.objects.order_by("po_number").values_list("amount", flat=True)) == [750.25, 750_251]


@pytest.mark.parametrize("query", ["DELETE FROM days RETURNING *", "SELECT 1) AS x; DELETE FROM days; SELECT (1"])
def test_a_query_cannot_write(db, ledger, enter, query):
    enter(2, 1, 1)
    assert "FAILED The database said" in run(add_feed("ledger", "production", "--sql", ledger.url, "--query", query))
    assert ledger("SELECT COUNT(*) FROM days") == [(1,)]


def test_a_trial_moves_nothing(feed, enter):
    enter(2, 1, 1)
    assert try_feed(feed).deliveries[0].report["created"] == 1
    feed.refresh_from_db()
    assert (feed.position, oil()) == ({}, [])


def test_an_unknown_column_is_named(db, ledger):
    feed = add_feed("ledger", "production", "--sql", ledger.url, "--query", QUERY, "--since", "id")
    assert "no column “id”. Its columns are: date, well, oil_bbl, changed." in run(feed)
