import os
import sys
import threading
import time
from datetime import timedelta

import pytest
from django.contrib.auth.models import Group
from django.core.management import call_command
from django.db import connection
from django.utils import timezone
from fsspec.implementations.local import LocalFileSystem
from smbprotocol.exceptions import SMBOSError
from smbprotocol.header import NtStatus

from core import jobs
from core.models import Job
from core.refusals import Refusal
from domains.catalog import SUBJECTS
from domains.models import Import, ImportProfile, Source
from importing.feeds import deciding, folders, memory, scheduling, setup, turns
from importing.feeds.running import run_feed, try_feed
from importing.models import Delivery, Feed, FeedRun
from importing.undo import undo
from rag.models import Document
from tests.feeds.conftest import add_feed, days, decide, run
from tests.importing.conftest import produced


def oil():
    return [figure for _key, figure in sorted(produced().items())]


def test_new_and_changed_files_are_taken_once(daily, drop):
    drop("a.csv", days(10, 11))
    drop("week/b.csv", days(12, first=4))
    assert "2 read, 2 created" in run(daily)
    assert run(daily) == "Nothing new."
    drop("a.csv", days(10, 11))  # saved again, as it was
    assert run(daily) == "Nothing new."
    drop("a.csv", days(10, 15))
    assert "1 updated" in run(daily)
    drop("a.csv", days(10, 11))
    run(daily)
    assert oil() == [10, 11, 12]
    assert [source.files for source in Import.objects.order_by("pk")] == [["a.csv"], ["week/b.csv"], *[["a.csv"]] * 2]


def test_a_correction_follows_what_it_corrects_and_outlasts_its_archiving(daily, drop, folder):
    first = drop("z.csv", days(10, 11))
    drop("a.csv", days(99))
    run(daily)
    (folder / "archive").mkdir()
    first.rename(folder / "archive" / "z.csv")
    assert "It was read as z.csv" in run(daily)
    assert oil() == [99, 11]


def test_clutter_and_what_the_pattern_leaves_out_are_not_read(db, drop, folder):
    for name in ("~$a.csv", ".~lock.a.csv#", "b.csv.part", ".hidden/c.csv", "old/d.csv", "notes.txt"):
        drop(name, ["nonsense"])
    drop("A.CSV", days(10))
    assert "FAILED" not in run(add_feed("field", "production", "--folder", folder, "--pattern", "*.csv*"))
    assert [delivery.name for delivery in Delivery.objects.all()] == ["A.CSV"]


def test_a_file_that_is_being_written_waits(daily, drop, monkeypatch):
    path = drop("a.csv", days(10))
    with monkeypatch.context() as patch:
        patch.setattr(folders.time, "sleep", lambda seconds: drop("a.csv", days(10, 11)))
        assert "Still being written" in run(daily)
    os.utime(path)
    assert "Still being written" in run_feed(daily).message  # a scheduled run waits longer
    assert oil() == []
    run(daily)
    assert oil() == [10, 11]


def failing_to_open(error):
    def open_(*_):
        raise error

    return open_


def test_a_file_that_its_writer_holds_on_a_share_waits(daily, drop, monkeypatch):
    drop("a.csv", days(10))
    monkeypatch.setattr(LocalFileSystem, "open", failing_to_open(SMBOSError(NtStatus.STATUS_SHARING_VIOLATION, "a")))
    assert run(daily) == "Still being written, and left for the next run: a.csv."


def test_a_file_that_could_not_be_opened_for_a_while_undoes_no_correction(daily, drop, monkeypatch):
    first = drop("a.csv", days(10))
    drop("b.csv", days(99))
    run(daily)
    os.utime(first, (1_600_000_000, 1_600_000_000))
    with monkeypatch.context() as patch:
        patch.setattr(LocalFileSystem, "open", failing_to_open(PermissionError("Permission denied")))
        assert "FAILED a.csv: Permission denied" in run(daily)
    assert (run(daily), oil(), daily.failure) == ("Nothing new.", [99], "")


def test_a_file_that_cannot_be_fetched_is_tried_at_each_run_until_it_is_skipped(daily, drop, monkeypatch, data_clerk):
    drop("a.csv", days(10))
    for cause in ("Locked", "Permission denied"):
        monkeypatch.setattr(LocalFileSystem, "open", failing_to_open(PermissionError(cause)))
        assert run_feed(daily).message == f"a.csv: {cause}"
    decide("skip", data_clerk)
    assert run(daily) == "Nothing new."


@pytest.fixture
def shut(monkeypatch):
    """The names of the subfolders that cannot be opened."""
    names, ls = set(), LocalFileSystem.ls

    def listed(self, path, **options):
        if path.rpartition("/")[2] in names:
            raise PermissionError("Permission denied")
        return ls(self, path, **options)

    monkeypatch.setattr(LocalFileSystem, "ls", listed)
    return names


def test_a_subfolder_that_cannot_be_opened_fails_the_feed_until_it_opens_or_is_skipped(daily, drop, shut, data_clerk):
    drop("a.csv", days(10))
    drop("east/b.csv", days(11, first=3))
    shut.add("east")
    for _run in range(2):
        assert "FAILED The folder east/ could not be opened. Permission denied" in run(daily)
    assert (oil(), Delivery.objects.filter(state="refused").count()) == ([10], 1)
    decide("skip", data_clerk, name="east/")
    assert run(daily) == "Nothing new."
    shut.clear()
    assert "FAILED" not in run(daily) and oil() == [10, 11]
    shut.add("east")
    assert "FAILED" in run(daily)


def test_a_subfolder_that_the_pattern_leaves_out_is_not_opened(db, drop, folder, shut):
    drop("Field east/a.csv", days(10))
    drop("payroll/b.csv", days(99))
    shut.add("payroll")
    assert "FAILED" not in run(add_feed("field", "production", "--folder", folder, "--pattern", "field*/*.csv"))
    assert oil() == [10]


@pytest.mark.parametrize("barred", ["file", "folder"])
def test_a_file_that_was_out_of_reach_does_not_overwrite_newer_ones(daily, drop, shut, monkeypatch, barred):
    drop("east/a.csv", days(10))
    with monkeypatch.context() as patch:
        if barred == "file":
            patch.setattr(LocalFileSystem, "open", failing_to_open(PermissionError("Permission denied")))
            run(daily)
    shut.add("east")
    drop("b.csv", days(99))
    run(daily)
    shut.clear()
    assert "newer files have been imported" in run(daily) and oil() == [99]
    drop("east/c.csv", days(77))
    run(daily)
    assert oil() == [77]


def test_old_deliveries_are_pruned_and_no_file_comes_twice(daily, drop, folder, monkeypatch):
    monkeypatch.setattr(memory, "RECENT", 1)
    for name, figure in [("a.csv", 1), ("a.csv", 2), ("a.csv", 3), ("b.csv", 4), ("b.csv", 5)]:
        drop(name, days(figure))
        run(daily)
    Delivery.objects.filter(name="a.csv").update(created_at=timezone.now() - timedelta(days=91))
    jobs.run_now("prune_deliveries")
    assert [delivery.name for delivery in Delivery.objects.all()] == ["b.csv", "b.csv", "a.csv"]
    assert (run(daily), oil(), Import.objects.count()) == ("Nothing new.", [5], 5)


@pytest.mark.parametrize("source", [[], ["--source", "Accounts"]])
def test_an_export_that_repeats_its_rows_is_no_new_data(db, drop, folder, source):
    feed = add_feed("field", "production", "--folder", folder, *source)
    drop("monday.csv", days(10))
    run(feed)
    arrived = feed.last_data_at
    drop("tuesday.csv", days(10))
    assert "1 unchanged" in run(feed) and feed.last_data_at == arrived
    drop("wednesday.csv", days(10, 11))
    run(feed)
    assert feed.last_data_at > arrived


def test_a_source_that_agrees_with_another_brings_new_data(daily, drop, folder):
    drop("a.csv", days(10))
    books = add_feed("books", "production", "--folder", folder, "--source", "Accounts")
    run(daily)
    assert "1 unchanged" in run(books) and books.last_data_at


def test_a_bad_file_stops_no_other_and_fails_the_feed_until_it_is_settled(daily, drop, folder):
    drop("a.csv", days(10, "lots"))
    drop("b.xlsx", ["\0\0"])
    drop("c.csv", days(12, first=4))
    assert "FAILED a.csv: 1 of 2 records is bad" in run(daily)
    assert oil() == [12]
    assert run_feed(daily).state == "failed"
    assert "FAILED" in run(daily)
    assert Delivery.objects.filter(state="refused").count() == 2
    drop("a.csv", days(10, 11))
    (folder / "b.xlsx").unlink()
    assert "FAILED" not in run(daily)
    assert (oil(), daily.failure) == ([10, 11, 12], "")
    assert not Delivery.objects.exclude(copy="").exists()


def test_a_file_with_no_rows_is_neither_a_fault_nor_news(daily, drop):
    drop("a.csv", [])
    assert "FAILED" not in run(daily)
    assert (daily.last_data_at, run(daily)) == (None, "Nothing new.")
    drop("a.csv", days(7))
    assert "1 created" in run(daily)
    drop("b.csv", [], header="Export failed")
    assert "FAILED" in run(daily)


def test_a_person_may_take_a_refused_files_good_rows(daily, drop, data_clerk):
    drop("a.csv", days(10, "lots", 12))
    run(daily)
    decide("accept", data_clerk)
    assert "FAILED" not in run(daily)
    assert oil() == [10, 12]


def test_a_file_that_is_readable_only_later_does_not_overwrite_newer_ones(db, drop, folder):
    profile = ImportProfile.objects.create(kind="production", name="field", options={})
    feed = add_feed("field", "production", "--folder", folder, "--profile", "field")
    drop("a.csv", days(10, "shut"))
    drop("b.csv", days(99))
    run(feed)
    profile.options = {"null": ["shut"]}
    profile.save()
    assert "newer files have been imported" in run(feed)
    assert oil() == [99]


def test_an_undo_lasts_until_the_file_is_read_again(daily, drop, administrator):
    drop("a.csv", days(10))
    run(daily)
    undo(Import.objects.get(), administrator)
    assert (run(daily), oil()) == ("Nothing new.", [])
    decide("read_again", administrator)
    run(daily)
    assert oil() == [10]


@pytest.fixture
def restated(daily, drop):
    drop("a.csv", days(*[10] * 25))
    run(daily)
    drop("a.csv", days(*[10_000] * 25))
    assert "It would change 25 stored rows" in run(daily)
    assert daily.waiting_since and not daily.failure and oil() == [10] * 25
    return daily


@pytest.mark.parametrize(("decision", "figure"), [("accept", 10_000), ("skip", 10)])
def test_many_changes_wait_for_a_person(restated, data_clerk, decision, figure):
    assert "waits for a person" in run(restated)
    decide(decision, data_clerk)
    assert "FAILED" not in run(restated)
    assert (oil(), restated.waiting_since) == ([figure] * 25, None)


def test_nobody_accepts_what_they_were_not_shown(restated, drop, data_clerk):
    seen = Delivery.objects.first()
    drop("b.csv", days(77))
    run(restated)
    deciding.accept(seen, data_clerk, shown := deciding.mark_of(seen))
    assert "changed after it was shown" in run(restated)
    with pytest.raises(Refusal, match="changed after you opened"):
        deciding.accept(Delivery.objects.get(pk=seen.pk), data_clerk, shown)
    assert oil()[:2] == [77, 10]


def test_new_columns_wait_and_are_accepted_once(daily, drop, data_clerk):
    drop("a.csv", days(10))
    run(daily)
    for day in (3, 4):
        drop(f"{day}.csv", days(1, first=day), "date,well,oil_m3")
    assert "New: oil_m3. Gone: oil_bbl." in run(daily)
    assert oil() == [10]
    decide("accept", data_clerk, name="3.csv")
    assert "FAILED" not in run(daily)
    assert oil() == pytest.approx([10, 6.2898, 6.2898], abs=1e-3)


def test_another_well_in_a_wide_table_is_no_change_of_columns(daily, drop):
    drop("a.csv", ["2025-03-02,1,2"], "date,RIMBA-1 oil (bbl),RIMBA-2 oil (bbl)")
    run(daily)
    drop("b.csv", ["2025-03-03,3,4,5"], "date,RIMBA-1 oil (bbl),RIMBA-2 oil (bbl),RIMBA-3 oil (bbl)")
    run(daily)
    assert oil() == [1, 2, 3, 4, 5]


def test_rows_and_memory_are_stored_together(daily, drop, monkeypatch):
    drop("a.csv", days(10))
    with monkeypatch.context() as patch:
        patch.setattr(memory, "close", lambda *_: (_ for _ in ()).throw(OSError("No space left")))
        assert "No space left" in run(daily)
    assert (oil(), Import.objects.count()) == ([], 0)
    run(daily)
    assert oil() == [10]


def test_a_run_that_dies_is_a_failure_until_one_ends(daily, drop, monkeypatch):
    drop("a.csv", days(10))
    with monkeypatch.context() as patch:
        patch.setattr(time, "sleep", sys.exit)
        for _attempt in range(2):
            with pytest.raises(SystemExit):
                run_feed(daily)
    assert Feed.objects.get().failure == "Its last run stopped before it finished."
    run(daily)
    assert (daily.failure, oil()) == ("", [10])


def test_a_trial_stores_nothing(daily, drop):
    drop("a.csv", days(10, 11))
    drop("b.csv", days("lots"))
    good, bad = try_feed(daily).deliveries
    assert (good.report["created"], bad.state) == (2, "refused")
    assert not (oil() or Delivery.objects.exists() or FeedRun.objects.exists() or Import.objects.exists())


def test_a_link_cannot_lead_out_of_the_roots(daily, drop, folder, tmp_path):
    Feed.objects.update(is_confined=True)
    (folder / "a.csv").symlink_to(drop("b.csv", days(10)).rename(tmp_path / "private.csv"))
    (folder / "up").symlink_to(tmp_path)
    assert "lies outside the folders" in run(daily)
    assert oil() == []
    assert [delivery.copy.name for delivery in Delivery.objects.all()] == [""]


def test_a_missing_folder_is_a_failure(daily, folder):
    folder.rmdir()
    assert run(daily) == f"FAILED There is no folder {folder}."
    assert daily.last_failure_at and not daily.last_success_at


def test_a_feed_passes_its_source_on(db, drop, folder):
    drop("a.csv", days(10))
    run(add_feed("books", "production", "--folder", folder, "--source", "Accounts"))
    assert Import.objects.get().given_by.name == "Accounts"


def test_a_source_that_has_lost_its_name_is_not_made_anew(db, drop, folder):
    feed = add_feed("books", "production", "--folder", folder, "--source", "Finance")
    source = Source.objects.get(name="Finance")
    source.name = "Accounting"
    source.save()
    drop("a.csv", days(1))
    assert "FAILED There is no source “Finance”" in run(feed)
    source.words = "Finance"
    source.save()
    run(feed)
    assert Import.objects.get().given_by.name == "Accounting"


def test_documents_are_added_and_revised_for_their_groups(db, drop, folder):
    feed = add_feed("papers", "documents", "--folder", folder, "--group", "HSSE")
    drop("flare.txt", ["The flare tip is checked each May."], "Flare")
    drop("broken.pdf", [], "no PDF")
    drop("rows.csv", days(10))
    assert "FAILED broken.pdf" in run(feed)
    drop("flare.txt", ["The flare tip is checked each June."], "Flare")
    run(feed)
    document = Document.objects.get(filename="flare.txt")
    assert (document.revision, document.groups.get().name) == (2, "HSSE")
    assert "June" in document.chunks.get().snippet
    Feed.objects.update(audience=[Group.objects.order_by("pk").last().pk + 1])
    drop("new.txt", ["Not for everyone."], "New")
    assert "no longer exist" in run(feed)


def test_documents_follow_their_feeds_address_and_limit(db, drop, folder):
    for place in ("old", "new"):
        drop(f"{place}/flare.txt", ["The flare tip is checked each May."], "Flare")
    run(feed := add_feed("papers", "documents", "--folder", folder / "old"))
    feed.address, feed.audience = str(folder / "new"), [Group.objects.get(name="HSSE").pk]
    setup.save(feed, ["address", "audience"])
    run(feed)
    document = Document.objects.get()
    assert (document.path, document.groups.get().name) == (str(folder / "new" / "flare.txt"), "HSSE")


def test_an_own_table_is_fed(db, drop, folder):
    call_command("add_table", "permits", drop("a.csv", ["P-1,4", "P-2,6"], "permit no,crew"), "--key", "permit no")
    drop("a.csv", ["P-2,7", "P-3,1"], "permit no,crew")
    assert "1 created, 1 updated" in run(add_feed("permits", "permits", "--folder", folder))
    assert SUBJECTS["permits"].model.objects.count() == 3


def test_due_feeds_run_as_jobs(daily, drop, folder):
    def tick():
        jobs.run_now("start_feeds")
        jobs.run_now("start_feeds")
        queued = list(Job.objects.filter(kind=scheduling.JOB, state="queued"))
        return [jobs.run(job.pk) and job.payload["feed"] for job in queued]

    add_feed("paused", "production", "--folder", folder)
    Feed.objects.filter(name="paused").update(is_active=False)
    drop("a.csv", days(10))
    assert (tick(), oil()) == ([daily.pk], [10])
    assert tick() == []
    Feed.objects.update(last_run_at=timezone.now() - timedelta(minutes=15))
    assert tick() == [daily.pk]


def test_two_runs_never_overlap(transactional_db, folder, monkeypatch):
    feed, refusals = add_feed("field", "production", "--folder", folder), []
    monkeypatch.setattr(turns, "PATIENCE_SECONDS", 0)

    def rival():
        refusals.append(run(Feed.objects.get()))
        connection.close()

    with turns.turn_of(feed):
        thread = threading.Thread(target=rival)
        thread.start()
        thread.join()
    assert refusals == ["FAILED Another run of field is still under way."]
    assert run(feed) == "Nothing new."


def test_a_run_stores_nothing_once_its_feed_has_been_changed(daily, drop, monkeypatch):
    drop("a.csv", days(10))
    monkeypatch.setattr(time, "sleep", lambda seconds: memory.interrupt(daily))
    assert "was changed while it ran" in run(daily)
    assert oil() == []
