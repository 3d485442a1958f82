"""What the site stands on goes away and comes back. No process of the site is restarted."""

import os
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from pathlib import Path
from types import SimpleNamespace

import httpx2
import pytest

from tests.faults import field
from tests.faults.field import SlowModel
from tests.faults.services import MariaDB, Redis, program
from tests.sites import Server, Site, free_port, wait_for

pytestmark = [pytest.mark.slow, pytest.mark.server]


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    """Two web processes, a worker and beat, on MariaDB and Redis."""
    pytest.importorskip("MySQLdb")
    folder = tmp_path_factory.mktemp("cluster")
    with MariaDB(folder) as database, Redis(folder) as redis, SlowModel() as model:
        site = Site(folder / "home", database.url, REDIS_URL=redis.url, TIME_ZONE="Asia/Jakarta")
        site.env |= {"OPENAI_BASE_URL": model.url, "OPENAI_TIMEOUT_SECONDS": "120", "JOB_LEASE_SECONDS": "8"}
        site.env |= {"OPENAI_EMBED_MODEL": "stub", "QUESTIONS_PER_MINUTE": "1000"}
        field.seed_site(site)
        with site.serve() as first, site.serve(jobs=False) as second:
            here, there = (field.sign_in(server.client()) for server in (first, second))
            yield SimpleNamespace(database=database, redis=redis, model=model, here=here, there=there)


def follow_across_processes(cluster, session, meanwhile=lambda: None):
    cluster.model.go.clear()
    with cluster.here.stream("GET", field.ask_on_page(cluster.there, session)) as events:
        lines = events.iter_lines()
        field.read_until(lines, "text")
        meanwhile()
        cluster.model.go.set()
        field.read_until(lines, "end")
    assert field.FIGURE in field.shown(cluster.here, session)


def failing(client):
    return client.get("/readyz").json().get("failed", [])


def test_redis_stops_for_thirty_seconds(cluster):
    client = cluster.here
    follow_across_processes(cluster, "as it stops", meanwhile=cluster.redis.stop)
    stopped = time.monotonic()
    assert failing(client) == ["redis"]
    assert field.FIGURE in field.answer(field.sign_in(httpx2.Client(base_url=client.base_url, trust_env=False)))
    assert field.upload(client, "kenari").is_success
    follow_across_processes(cluster, "while it is down")
    time.sleep(max(0, stopped + 30 - time.monotonic()))
    assert field.states(client)["kenari.txt"] == "queued"

    cluster.redis.start()
    wait_for(lambda: field.states(client)["kenari.txt"] == "ready", 90)
    assert (failing(client), len(field.passages(client, "kenari"))) == ([], 1)
    follow_across_processes(cluster, "afterwards")


def test_the_database_restarts_in_the_middle_of_a_job(cluster):
    client = cluster.here
    cluster.model.go.clear()
    assert field.upload(client, "bangau").is_success
    wait_for(lambda: cluster.model.waiting)
    cluster.database.stop()
    cluster.model.go.set()

    assert (failing(client), client.get("/healthz").status_code) == (["database"], 200)
    for reply in (client.post("/api/ask", json={"question": field.QUESTION}), client.get("/"), client.get("/admin/")):
        assert (reply.status_code, "database is not available" in reply.text) == (503, True)
    time.sleep(5)

    cluster.database.start()
    assert field.FIGURE in field.answer(client)
    unfinished = "SELECT COUNT(*) FROM sumur.core_job WHERE kind = 'read_document' AND state <> 'done'"
    wait_for(lambda: cluster.database.query(unfinished) == "0")
    assert cluster.database.query("SELECT width FROM sumur.doc_chunks WHERE snippet LIKE '%bangau%'") == "2"
    follow_across_processes(cluster, "after the restart")


@pytest.mark.parametrize("kind", ["page", "api"])
def test_three_hundred_open_streams_leave_the_admin_its_connections(cluster, kind):
    cluster.model.go.clear()
    limits = httpx2.Limits(max_connections=400)
    client = field.sign_in(httpx2.Client(base_url=cluster.here.base_url, limits=limits, timeout=120, trust_env=False))
    if kind == "page":
        path, first, last = field.ask_on_page(cluster.there, "watched by many"), "text", "end"
    else:
        path, first, last = f"/chat/stream?q={field.QUESTION}", "delta", "done"
    with ExitStack() as held:
        streams = []
        for _ in range(300):
            streams.append(held.enter_context(client.stream("GET", path)).iter_lines())
            field.read_until(streams[-1], first)
        assert int(cluster.database.query("SELECT COUNT(*) FROM information_schema.processlist")) < 10
        assert client.get("/admin/domains/production/", timeout=10).status_code == 200

        cluster.model.go.set()
        for lines in streams:
            field.read_until(lines, last)


def test_more_questions_at_once_than_there_are_connections(cluster):
    cluster.model.go.set()
    cluster.database.query("SET GLOBAL max_connections = 20")
    with ThreadPoolExecutor(60) as pool:
        assert all(field.FIGURE in answer for answer in pool.map(field.answer, [cluster.here] * 60))
    cluster.database.query("SET GLOBAL max_connections = 151")


def test_the_disk_fills(tmp_path):
    seeded, disk, port = Site(tmp_path / "seeded", REDIS_URL=""), tmp_path / "disk", free_port()
    field.seed_site(seeded)
    disk.mkdir()
    # A 32 MB file system that only the server sees, and that ends with it.
    private = [program("unshare"), "--map-root-user", "--mount"]
    if subprocess.call([*private, "true"]):
        pytest.skip("This system allows no private mounts.")
    script = 'mount -t tmpfs -o size=32m scratch "$SUMUR_HOME" && cp -r "$0"/. "$SUMUR_HOME" && exec "$@"'
    command = [*private, "sh", "-c", script, seeded.home, *seeded.command("serve", "--port", port)]
    with Server(command, seeded.env | {"SUMUR_HOME": str(disk)}, port) as server:
        wait_for(server.is_up)
        client = field.sign_in(server.client())
        assert field.upload(client, "kenari").is_success
        wait_for(lambda: field.passages(client, "kenari"))

        ballast = Path(f"/proc/{server.process.pid}/root{disk}/ballast")
        with suppress(OSError):
            ballast.write_bytes(os.urandom(32 * 2**20))
        assert "disk" in failing(client)
        refused = field.upload(client, "bangau")
        assert (refused.status_code, "disk is full" in refused.text) == (503, True)
        for _ in range(100):  # the database's log has some room of its own
            reply = client.post("/api/ask", json={"question": field.QUESTION})
            if not reply.is_success:
                break
        assert (reply.status_code, "disk is full" in reply.text) == (503, True)

        ballast.unlink()
        assert (failing(client), field.states(client)) == ([], {"kenari.txt": "ready"})
        assert field.FIGURE in field.answer(client)
        assert field.upload(client, "bangau").is_success
        wait_for(lambda: field.passages(client, "bangau"))
        assert len(field.passages(client, "kenari")) == 1
