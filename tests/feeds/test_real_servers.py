"""Each server is stopped in mid-run, and so is the worker. Nothing is lost or doubled."""

import os
from concurrent.futures import ThreadPoolExecutor
from datetime import date, timedelta
from types import SimpleNamespace

import asyncssh
import pytest
from cryptography.hazmat.primitives import serialization

from core import jobs
from domains.models import Import, Reading, Signal
from importing.feeds import bookmarks
from importing.feeds.running import try_feed
from importing.models import Feed, FeedRun
from rag.models import Document
from tests.feeds import servers
from tests.feeds.conftest import BATCH, HEADER, add_feed, run
from tests.importing.conftest import produced
from tests.sites import wait_for

pytestmark = pytest.mark.any_database

ROWS = 3 * BATCH


@pytest.fixture(scope="module")
def mariadb(tmp_path_factory):
    server = servers.MariaDB(tmp_path_factory.mktemp("mariadb"))
    server.execute("CREATE TABLE field.days (day date, well varchar(9), oil_bbl decimal(9,2), PRIMARY KEY (day, well))")
    rows = ", ".join(f"('{day_of(n // 7)}', 'SQL-{n % 7}', {n})" for n in range(ROWS))  # batches end within a day
    server.execute(f"INSERT INTO field.days VALUES {rows}")
    yield server
    server.stop()


@pytest.fixture(scope="module")
def sftp(tmp_path_factory):
    server = servers.Sftp(tmp_path_factory.mktemp("sftp"))
    for part in range(3):
        lines = [f"{day_of(n)},SFTP-1,{n}" for n in range(part * BATCH, (part + 1) * BATCH)]
        (path := server.folder / f"{part}.csv").write_text("\n".join([HEADER, *lines]))
        os.utime(path, (1_700_000_000, 1_700_000_000))
    yield server
    server.stop()


@pytest.fixture(scope="module")
def historian(tmp_path_factory):
    server = servers.Historian(tmp_path_factory.mktemp("keys"))
    server.add_tag("PT-1")
    for minute in range(ROWS):
        server.record("PT-1", minute, float(minute))
    yield server
    server.stop()


def day_of(number):
    return date(2024, 1, 2) + timedelta(days=number)


def oil_of(prefix):
    return sorted(figure for (_day, well), figure in produced().items() if well.startswith(prefix))


@pytest.fixture
def from_mariadb(db, mariadb):
    query = "SELECT day AS date, well, oil_bbl FROM days WHERE well LIKE 'SQL%' AND day > '2020-01-01 00:00'"
    feed = add_feed("sql", "production", "--sql", mariadb.url, "--query", query, "--since", "date")
    mariadb.stall_at(f"SELECT * FROM field.days WHERE day = '{day_of(21)}' AND well = 'SQL-3'")
    return SimpleNamespace(server=mariadb, feed=feed, figures=lambda: oil_of("SQL"))


@pytest.fixture
def from_sftp(db, sftp):
    feed = add_feed("sftp", "production", "--folder", sftp.url)
    sftp.stall_at("1.csv")
    return SimpleNamespace(server=sftp, feed=feed, figures=lambda: oil_of("SFTP"))


@pytest.fixture
def from_historian(db, historian):
    feed = add_feed("opcua", "readings", "--opcua", historian.url, "--node", "PT-1=ns=1;s=PT-1")
    historian.stall_at(servers.START + timedelta(minutes=170))
    figures = Reading.objects.order_by("ts_utc").values_list("value", flat=True)
    return SimpleNamespace(server=historian, feed=feed, figures=lambda: list(figures.all()))


def assert_whole(*sources):
    for source in sources:
        assert source.figures() == list(range(ROWS))
    reports = [source.report for source in Import.objects.all()]
    assert sum(r["read"] for r in reports) == sum(r["created"] for r in reports) == ROWS * len(sources)


@pytest.mark.parametrize("name", ["from_mariadb", "from_sftp", "from_historian"])
def test_a_server_stops_in_mid_run(db, request, name):
    source = request.getfixturevalue(name)
    server, feed = source.server, source.feed

    def stop_it():
        wait_for(server.is_stalled, what="the stall")
        server.stop()

    with ThreadPoolExecutor() as pool:
        stopping = pool.submit(stop_it)
        assert "FAILED" in run(feed)
        stopping.result()
    assert source.figures() == list(range(BATCH))
    assert "FAILED" in run(feed) and feed.failure and servers.PASSWORD not in feed.failure
    server.release()
    server.start()
    assert "FAILED" not in run(feed)
    assert (run(feed), feed.failure) == ("Nothing new.", "")
    assert_whole(source)


@pytest.mark.server
def test_the_worker_is_killed_in_mid_run(site, from_mariadb, from_sftp, from_historian):
    sources = [from_mariadb, from_sftp, from_historian]
    env = {"REDIS_URL": "", "JOB_CONCURRENCY": "3", "FEED_BATCH_ROWS": str(BATCH), "FEED_SETTLE_SECONDS": "0"}
    with site.serve(**env) as worker:  # its schedule starts the feeds
        wait_for(lambda: all(source.server.is_stalled() for source in sources), what="the stalls")
        worker.kill()
    for source in sources:
        assert source.figures() == list(range(BATCH))
        source.server.release()
    jobs.expire_leases()  # as the next worker does when it starts
    while jobs.run_next():
        pass
    assert sorted(FeedRun.objects.values_list("state", flat=True)) == ["done"] * 3 + ["interrupted"] * 3
    assert_whole(*sources)


def test_mariadb_is_read_in_a_transaction_that_cannot_write(db, mariadb):
    mariadb.execute("CREATE SEQUENCE field.numbers")
    feed = add_feed("sql", "production", "--sql", mariadb.url, "--query", "SELECT NEXTVAL(numbers) AS n")
    assert "READ ONLY transaction" in run(feed)


def test_mariadb_counts_the_rows_that_lie_far_behind(db, mariadb, monkeypatch):
    monkeypatch.setattr(bookmarks, "LOOK_BACK_ROWS", 1)
    mariadb.execute("CREATE TABLE field.late (date date, well varchar(9), oil_bbl int)")
    mariadb.execute("INSERT INTO field.late VALUES ('2024-01-02', 'LATE-1', 1), ('2024-01-09', 'LATE-1', 3)")
    run(feed := add_feed("sql", "production", "--sql", mariadb.url, "--query", "SELECT * FROM late", "--since", "date"))
    mariadb.execute("INSERT INTO field.late VALUES ('2024-01-05', 'LATE-1', 2)")
    assert "2 read, 1 created" in run(feed)
    assert (run(feed), oil_of("LATE")) == ("Nothing new.", [1, 2, 3])


def test_a_host_key_is_pinned_and_another_gets_no_password(db, sftp):
    feed = add_feed("sftp", "production", "--folder", sftp.url, "--pattern", "0.csv")
    assert sftp.key.get_fingerprint() in try_feed(feed).notes[0] and not Feed.objects.get().host_key
    run(feed)
    assert feed.host_key == sftp.key.get_fingerprint()
    sftp.stop()
    sftp.key, sftp.passwords = asyncssh.generate_private_key("ssh-ed25519"), []
    sftp.start()
    assert f"host key is {sftp.key.get_fingerprint()}, not {feed.host_key}" in run(feed)
    assert sftp.passwords == []


def test_a_key_signs_in_and_its_passphrase_is_never_sent(db, sftp, tmp_path):
    def save(key):
        locked = serialization.PrivateFormat.OpenSSH.encryption_builder().kdf_rounds(1).build(b"phrase")
        forms = serialization.Encoding.PEM, serialization.PrivateFormat.OpenSSH
        (tmp_path / "id").write_bytes(key.pyca_key.private_bytes(*forms, locked))

    def feed(phrase):
        address = f"sftp://field:{phrase}@127.0.0.1:{sftp.port}/?key_file={tmp_path}/id"
        return add_feed(phrase, "production", "--folder", address, "--pattern", "0.csv")

    sftp.passwords = []
    save(asyncssh.generate_private_key("ssh-ed25519"))
    assert "Authentication failed" in run(right := feed("phrase"))
    save(sftp.users_key)
    assert "cannot be read" in run(feed("wrong"))
    assert "100 read, 100 created" in run(right)
    assert sftp.passwords == []


def test_a_copy_on_a_server_is_another_document_and_a_moved_file_the_same(db, sftp):
    (folder := sftp.folder / "papers").mkdir()
    for name in ("a.txt", "b.txt"):
        (folder / name).write_text("The flare tip is checked each May.")
    feed = add_feed("papers", "documents", "--folder", f"{sftp.url}papers")
    run(feed)
    (folder / "a.txt").rename(folder / "c.txt")
    run(feed)
    assert list(Document.objects.order_by("pk").values_list("filename", flat=True)) == ["c.txt", "b.txt"]


def test_a_historian_is_read_over_an_encrypted_channel(db, historian):
    tag, keys = historian.add_tag("LT-4"), historian.keys
    historian.record("LT-4", 0, 7.0)
    security = f"Basic256Sha256,SignAndEncrypt,{keys}/client.der,{keys}/client.pem,{keys}/server.der"
    assert "FAILED" not in run(
        add_feed("opcua", "readings", "--opcua", f"{historian.url}?security={security}", "--node", tag)
    )
    assert Reading.objects.get().value == 7


def test_a_wrong_certificate_for_the_server_is_named(db, historian):
    keys = historian.keys
    address = f"{historian.url}?security=Basic256Sha256,Sign,{keys}/client.der,{keys}/client.pem,{keys}/client.der"
    feed = add_feed("opcua", "readings", "--opcua", address, "--node", "PT-1=ns=1;s=PT-1")
    assert "FAILED The server's certificate is not the one in" in run(feed)


def test_a_historian_gives_quality_units_and_values_that_come_late(db, historian):
    tags = [historian.add_tag("TT-2", "°C"), "GONE=ns=1;s=gone"]
    for values in [
        (0, 20.5),
        (1.001, 21.0, "UncertainSubNormal"),
        (2, "I/O Timeout", "BadNoCommunication"),
        (200, 1.234),
    ]:
        historian.record("TT-2", *values)
    feed = add_feed("opcua", "readings", "--opcua", historian.url, "--node", *tags)
    assert "FAILED These tags could not be read: GONE (Bad" in run(feed)
    historian.record("TT-2", 100, 22.0)  # from a buffer in the field
    historian.record("TT-2", 201, True)
    assert "2 read, 2 created" in run(feed)
    readings = Reading.objects.order_by("ts_utc")
    assert [(r.value, r.quality) for r in readings] == [(20.5, 1), (21, 0), (None, 0), (22, 1), (1.234, 1), (1, 1)]
    assert readings[1].ts_utc == servers.START + timedelta(minutes=1.001)
    assert Signal.objects.get().unit == "°C"


def test_a_node_is_found_by_its_namespaces_uri(db, historian):
    historian.add_tag("FT-3")
    historian.record("FT-3", 0, 7.0)
    tags = [f"FT-3=nsu={historian.server.get_application_uri()};s=FT-3", "LOST=nsu=urn:elsewhere;s=FT-3"]
    feed = add_feed("opcua", "readings", "--opcua", historian.url, "--node", *tags)
    assert "could not be read: LOST (the server has no namespace urn:elsewhere)." in run(feed)
    assert Reading.objects.get().value == 7
