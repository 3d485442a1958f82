import random
import zipfile
from datetime import timedelta
from urllib.parse import quote

import pytest
from django.contrib.admin.models import LogEntry
from django.core.management import CommandError, call_command
from django.urls import reverse
from django.utils import timezone

from core import backups, jobs
from core.models import AuditEntry, Job
from domains.models import Well
from importing.feeds import databases, drivers
from importing.feeds.addresses import Address
from importing.models import Delivery, Feed
from tests.conftest import make_user
from tests.feeds.conftest import add_feed, days, run
from tests.importing.conftest import produced

SECRET = "k7/Zq#v?x9"
ADD = "/admin/importing/feed/add/"


@pytest.mark.parametrize("seed", range(20))
def test_a_masked_address_and_its_secrets_give_the_address_back(seed):
    chance = random.Random(seed)
    password, token = ("Q" + "".join(chance.choices("ab1:/?#@&=+% é", k=8)) for _ in range(2))
    address = Address.parse(f"mssql://me%40corp:{quote(password, '')}@[::1]:14/a%40b?driver=x&PWD={quote(token, '')}")
    assert str(address) == "mssql://me%40corp:***@[::1]:14/a%40b?driver=x&PWD=***"
    assert address.secrets == {"": password, "PWD": token}
    assert Address.parse(str(address)).with_secrets(address.secrets) == address


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        ("production --folder http://127.0.0.1/files", "must start with one of: file://, sftp://, smb://, s3://"),
        ("production --folder simplecache::sftp://a:b@127.0.0.1/x", "cannot be read"),
        ("production --folder me:secret@127.0.0.1/x", "cannot be read"),
        ("production --sql mssql://127.0.0.1/books;PWD=secret --query x", "cannot be read"),
        ("production --folder sftp://127.0.0.1:22/a@b", "unclear where the password ends"),
        ("production --folder sftp://127.0.0.1:1/x?key_file=id", "whole path of each key"),
        ("readings --opcua opc.tcp://127.0.0.1:1?securty=x --node A=i=1", "It takes: security"),
        ("readings --opcua opc.tcp://127.0.0.1:1?security=Basic256Sha256,Sign,/a,/b --node A=i=1", "server's certif"),
        ("production --folder /x --pattern ../*", "within the folder"),
        ("production --folder /x --since id", "--since goes with --sql"),
        ("production --folder /x --every 0", "every_minutes"),
        ("production --folder /x --profile none", "has no profile"),
        ("output --folder /x", "not a kind of record"),
        ("production --sql sqlite:////x", "Give the query"),
        ("documents --sql sqlite:////x --query x", "Documents come from a folder"),
        ("production --opcua opc.tcp://127.0.0.1:1 --node A=i=1", "gives readings"),
        ("readings --opcua opc.tcp://127.0.0.1:1 --node ns=2;i=1", "is not TAG=NODE_ID"),
        ("readings --opcua opc.tcp://127.0.0.1:1 --node A=ns=2;i=x", "is not a node ID"),
    ],
)
def test_a_feed_that_cannot_work_is_refused(db, arguments, said):
    with pytest.raises(CommandError, match=said):
        add_feed("new", *arguments.split())
    assert not Feed.objects.exists()


def test_a_missing_driver_names_its_extra(db, monkeypatch):
    monkeypatch.setattr(drivers, "find_spec", lambda module: None)
    with pytest.raises(CommandError, match=r"sumur\[smb\]"):
        add_feed("new", "production", "--folder", "smb://127.0.0.1/share")


def form(**values):
    return {"name": "ledger", "kind": "production", "type": "folder", "every_minutes": 15} | values


def sql_form(**values):
    address = f"postgresql://reader:{SECRET}@127.0.0.1:1/books?sslpassword={quote(SECRET, '')}"
    return form(type="sql", address=address, query="SELECT 1") | values


@pytest.fixture
def root(client, administrator):
    client.force_login(administrator)
    return client


def page(name, row):
    return reverse(f"admin:importing_{row._meta.model_name}_{name}", args=[row.pk])


def test_no_secret_is_shown_logged_or_backed_up(transactional_db, root, tmp_path, monkeypatch, caplog):
    def leak(visit):
        raise RuntimeError(f"no entry with {visit.address.password}")

    monkeypatch.setattr(databases, "_engine", leak)
    pages = [root.post(ADD, sql_form(name="")), root.post(ADD, sql_form(), follow=True)]
    feed = Feed.objects.get()
    assert Address.of(feed).secrets == {"": SECRET, "sslpassword": SECRET}
    pages.append(root.post(page("change", feed), sql_form(password=SECRET + "2", _opened="{}")))
    pages.append(root.post(page("change", feed), sql_form(password=SECRET + "2"), follow=True))
    pages.append(root.post(page("status", feed), {"try": 1}))
    root.post(page("status", feed), {"run": 1})
    jobs.run(Job.objects.get(kind="feed").pk)
    pages += [root.get(page(name, feed)) for name in ("status", "change", "history")]
    backups.write(tmp_path / "site.zip")
    with zipfile.ZipFile(tmp_path / "site.zip") as archive:
        stored = "".join(archive.read(name).decode() for name in archive.namelist() if name.startswith("tables/"))
    everything = "".join([*(response.text for response in pages), stored, caplog.text, run(feed)])
    assert "no entry with ***" in feed.failure and "no entry with ***" in caplog.text
    assert AuditEntry.objects.filter(action="feed").count() == 4 and LogEntry.objects.count() == 2
    assert "Zq" + "#v" not in everything and "Zq%23v" not in everything


def test_a_password_is_kept_but_never_sent_to_another_server(root):
    root.post(ADD, sql_form())
    feed = Feed.objects.get()
    root.post(page("change", feed), sql_form(address=feed.address.replace("books", "sales")))
    moved = root.post(page("change", feed), sql_form(address=feed.address.replace(":1/", ":2/")))
    assert "Enter the password again" in moved.text
    feed.refresh_from_db()
    assert (Address.of(feed).path, Address.of(feed).password) == ("/sales", SECRET)


def test_under_another_key_the_secret_is_asked_for_again(client, administrator, settings):
    feed = add_feed("ledger", "production", "--folder", f"sftp://me:{SECRET}@127.0.0.1:1/out")
    settings.SECRET_KEY = "that of another site"
    assert "stored under another SECRET_KEY" in run(feed)
    client.force_login(administrator)
    client.post(page("change", feed), form(address=feed.address, password="anew"))
    assert Address.of(Feed.objects.get()).password == "anew"


def test_local_files_must_lie_under_a_root(root, folder, tmp_path):
    (folder / "up").symlink_to(tmp_path)
    outside = [form(address=path) for path in (tmp_path, folder / "..", folder / "up", f"file://{tmp_path}")]
    for values in [*outside, sql_form(address=f"sqlite:///{tmp_path}/site.db")]:
        assert "lies outside the folders" in root.post(ADD, values).text
    assert root.post(ADD, form(address=folder)).status_code == 302


def test_keys_and_certificates_must_lie_under_a_root(root, folder, tmp_path):
    def historian(*places):
        return "opc.tcp://127.0.0.1:1?security=Basic256Sha256,Sign,{}/a.der,{}/a.pem::word,{}/b.der".format(*places)

    values = form(kind="readings", type="opcua", nodes="A=i=1")
    assert "lies outside the folders" in root.post(ADD, form(address=f"sftp://127.0.0.1:1?key_file={tmp_path}/id")).text
    for at in range(3):
        places = [tmp_path if n == at else folder for n in range(3)]
        assert "lies outside the folders" in root.post(ADD, values | {"address": historian(*places)}).text
    feed = add_feed("ledger", "readings", "--opcua", historian(*[tmp_path] * 3), "--node", "A=i=1")
    assert root.post(page("change", feed), values | {"address": feed.address}).status_code == 302
    assert "lies outside" in root.post(page("change", feed), values | {"address": historian(*["/else"] * 3)}).text


def test_another_query_starts_afresh_and_another_schedule_does_not(root, ledger):
    query = "SELECT day AS date, well, oil_bbl FROM days"
    feed = add_feed("ledger", "production", "--sql", ledger.url, "--query", query, "--since", "date")
    ledger("INSERT INTO days VALUES ('2025-03-02', 'RIMBA-1', 5, NULL)")
    run(feed)
    values = sql_form(address=feed.address, query=query, since="date", every_minutes=60)
    root.post(page("change", feed), values)
    assert (run(feed), feed.every_minutes) == ("Nothing new.", 60)
    root.post(page("change", feed), values | {"query": f"{query} WHERE oil_bbl > 0"})
    assert "1 unchanged" in run(feed)


def test_a_feed_is_tried_started_settled_and_deleted(root, folder, drop):
    drop("a.csv", days(10, 11))
    assert "Try it, and then start it" in root.post(ADD, form(address=folder), follow=True).text
    feed = Feed.objects.get()
    trial = root.post(page("status", feed), {"try": 1}).text
    assert "RIMBA-1" in trial and "Ledger" in trial
    assert root.get(f"/admin/importing/delivery/?feed__id__exact={feed.pk}").status_code == 200
    assert produced() == {}
    root.post(page("status", feed), {"start": 1})
    assert jobs.run_next() and len(produced()) == 2
    drop("b.csv", ["2025-03-04,RIMBA-1,12,3"], "date,well,oil_bbl,water_bbl")
    run(feed)
    waiting = page("change", Delivery.objects.first())
    shown = root.get(waiting)
    assert "New: water_bbl." in shown.text
    assert b"water_bbl" in root.get(page("copy", Delivery.objects.first())).getvalue()
    decision = {"decision": "accept", "shown": shown.context["shown"]}
    root.post(waiting, decision)
    assert "Nothing was done" in root.post(waiting, decision, follow=True).text
    assert jobs.run_next() and len(produced()) == 3
    assert "the feed ledger" in root.get("/admin/domains/import/").text
    root.post(page("delete", feed), {"post": "yes"})
    assert not Feed.objects.exists() and len(produced()) == 3


def test_only_administrators_set_an_address(client, daily, drop, data_clerk, engineer):
    Well.objects.create(name="RIMBA-1", field="Rimba")
    drop("a.csv", days("lots"))
    run(daily)
    delivery = Delivery.objects.get()
    client.force_login(data_clerk)
    for url in (ADD, page("change", daily), page("delete", daily), page("copy", delivery)):
        assert client.post(url, form(address="/")).status_code == 403
    assert client.post(page("status", daily), {"pause": 1}).status_code == 302
    assert client.get(page("change", delivery)).status_code == 200
    assert client.get(page("change", daily)).url == page("status", daily)
    call_command("limit_group", "Rimba staff", "--like", "Data staff", "--field", "Rimba")
    for outsider in (engineer, make_user("rimba", "Rimba staff", is_staff=True)):
        client.force_login(outsider)
        for url in (page("status", daily), page("change", delivery)):
            assert client.get(url).status_code == 404
            assert client.post(url, {"start": 1, "decision": "skip"}).status_code == 404
    assert not Feed.objects.get().is_active


def test_the_page_of_a_late_feed_names_it_and_says_so(root, daily):
    run(daily)
    Feed.objects.update(name="Tank gauges", last_data_at=timezone.now() - timedelta(days=3))
    shown = root.get(page("status", daily)).text.partition("</title>")[2]
    assert "Tank gauges" in shown and 'role="status">Late<' in shown
