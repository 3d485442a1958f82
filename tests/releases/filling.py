"""Something of every kind that a site stores, all made up. Runs inside the site. Add to it, and change nothing."""

import hashlib
from contextlib import chdir
from pathlib import Path

from django.contrib.auth.models import Group
from django.core.management import call_command

from chat import verified
from chat.alerts.models import Webhook
from chat.models import VerifiedQuestion
from core import schema
from core.encryption import encrypt
from core.models import ApiToken, Identity, User
from core.signin import identities, second_factors
from domains.journal.recording import Recording
from domains.models import ChangeSet, Difference, Source, WorkOrder
from domains.sources.choosing import choose
from importing.feeds.models import Feed
from tests.alerts.conftest import watch
from tests.pages.editing import Chat
from tests.releases.store import APP_KEY, PASSWORD, PROCEDURE, SECRET, TOKEN
from tests.signin.codes import code_for


def fill(folder):
    schema.migrate()
    with chdir(folder):
        _records()
        engineer, clerk = _accounts()
        _own_definitions()
        _second_source(clerk)
        _feeds()
        _deletion(clerk)
        _documents()
    Chat(engineer, "stored").ask("Oil from KRN-1 on 3 March 2025")
    _verified_question(engineer, clerk)
    _alert(engineer)


def _file(name, text):
    Path(name).parent.mkdir(exist_ok=True)
    Path(name).write_text(text)
    return name


def _load(kind, text, *options):
    call_command("import_data", kind, _file(f"{kind}.csv", text), *options)


def _user(name, group, **more):
    user = User.objects.create_user(name, **more)
    user.groups.add(Group.objects.get(name=group))
    return user


def _records():
    _load("wells", "well_id,field,aliases\nKRN-1,Kerinci,Si Tua\nMRG-1,Merangin,\n")
    _load("production", "date,well_id,oil (Sm3)\n2025-03-03,KRN-1,400\n2025-03-04,KRN-1,82.5\n2025-03-03,MRG-1,60\n")
    _load("production", "date,well_id,oil (Sm3)\n2025-03-03,KRN-1,417.5\n")
    _load("purchase_orders", "po_number,vendor,order_date,amount,currency\nPO-7,Pipa Jaya,2025-03-01,1250000.50,IDR\n")
    readings = "PT-1,2025-03-02T16:00Z,900\nPT-1,2025-03-02T17:00Z,10\nPT-1,2025-03-03T16:00Z,31\n"
    _load("readings", f"tag_id,ts_utc,value\n{readings}")


def _accounts():
    engineer = _user("engineer", "Engineers", password=PASSWORD)
    ApiToken.objects.create(user=engineer, prefix=TOKEN[:12], digest=hashlib.sha256(TOKEN.encode()).hexdigest())
    clerk = _user("clerk", "Data staff", password=PASSWORD, is_staff=True)
    second_factors.set_up(clerk, APP_KEY, code_for(APP_KEY))
    identities.link(Identity(issuer="https://id.invalid", subject="u-17", user=_user("guest", "HSSE")))
    call_command("limit_group", "Partners", "--field", "Merangin", "--hide", "production.gas")
    _user("partner", "Partners")
    return engineer, clerk


def _own_definitions():
    rentals = "rental_id,start_date,crew_size\nR-1,2025-03-01,4\nR-2,2025-03-02,7\n"
    call_command("add_table", "rentals", _file("rentals.csv", rentals), "--group", "Engineers")
    _load("wells", "well_id,paint colour\nKRN-1,ochre\n", "--keep", "paint colour")


def _second_source(clerk):
    _load("production", "date,well_id,oil (Sm3)\n2025-03-03,MRG-1,55\n", "--source", "Finance")
    choose([Difference.objects.get()], Source.called("Finance"), "Metered at the terminal", clerk, "MRG-1")


def _feeds():
    """Both are paused, since a restored site runs its feeds."""
    _file("inbox/orders.csv", "wo,cost\nW-1,5\n")
    call_command("add_feed", "Inbox", "work_orders", "--folder", "inbox")
    call_command("run_feed", "Inbox")
    call_command("add_feed", "Remote", "production", "--folder", f"sftp://reader:{SECRET}@files.invalid/daily")
    Feed.objects.update(is_active=False)


def _deletion(clerk):
    with Recording(clerk, ChangeSet.Action.DELETE, WorkOrder, "W-1").watching(WorkOrder.objects.all):
        WorkOrder.objects.all().delete()


def _documents():
    for text in (PROCEDURE.replace("345", "310"), PROCEDURE):
        call_command("ingest_docs", _file("isolation.txt", text), "--group", "Engineers")


def _verified_question(engineer, clerk):
    chat = Chat(engineer, "taught")
    chat.ask("What was the gusto of KRN-1 in March 2025?")
    chat.send("0.tool", tool="query_production")
    chat.send("0.measures.0", what="oil:max")
    chat.propose()
    verified.approve(VerifiedQuestion.objects.get(), clerk)


def _alert(engineer):
    hook = Webhook.objects.create(name="Control room", url=encrypt("https://hooks.invalid/7"), secret=encrypt(SECRET))
    hook.groups.add(Group.objects.get(name="Engineers"))
    watch(engineer, "Total oil from KRN-1 in March 2025", condition="above", limit=600, send_to=hook.pk)
