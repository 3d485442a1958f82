"""What must hold inside a stored site once it has been brought up to date. Each runs in the site's own process."""

from datetime import date
from io import StringIO

from django.conf import settings
from django.contrib.auth.models import Group
from django.core.management import call_command
from django.db.models import Sum

from chat import pipeline
from chat.alerts import checking
from chat.alerts.models import Alert
from core import generations
from core.access import visible
from core.encryption import decrypt
from core.models import AuditEntry, Identity, User
from core.signin import second_factors
from domains.journal.undoing import undo
from domains.models import ChangeSet, Difference, Production, Source, WorkOrder
from domains.rollups.models import Filled, ProductionMonth, ReadingHour, Stale
from importing.feeds.addresses import Address
from importing.feeds.models import Delivery, Feed
from rag.models import Document, Revision
from tests.releases.store import APP_KEY, PROCEDURE, SECRET
from tests.signin.codes import code_for


def run(release):
    generations.catch_up()
    _of_any_site()
    (_of_the_first if release == "0.1.0" else _of_later_ones)()


def _equal(found, expected):
    assert found == expected, f"{found!r} is not {expected!r}"


def _says(username, question, expected):
    answer = pipeline.ask(question, User.objects.get(username=username))["answer"]
    assert expected in answer, answer


def _import_oil(row, *options):
    (file := settings.SUMUR_HOME / "oil.csv").write_text(f"date,well_id,oil (Sm3)\n{row}\n")
    call_command("import_data", "production", str(file), *options, stdout=StringIO())


def _rolled_up_oil():
    well = Production.objects.filter(well__name="KRN-1")[0].well_id
    return ProductionMonth.objects.filter(well_id=well).aggregate(oil=Sum("oil"))["oil"]


def _of_any_site():
    _equal(Document.objects.get().file.read().decode(), PROCEDURE)
    _equal((Filled.objects.count(), Stale.objects.count(), _rolled_up_oil()), (2, 0, 500))
    _equal(sorted(ReadingHour.objects.values_list("value", flat=True)), [10, 31, 900])
    asked = AuditEntry.objects.get(target="Oil from KRN-1 on 3 March 2025")
    _equal((asked.user.username, asked.detail["tools"]), ("engineer", ["query_production"]))


def _of_the_first():
    """It had no sources, limits or feeds: its rows become the first source's, and its groups get the new rights."""
    _import_oil("2025-03-03,KRN-1,390", "--source", "Finance")
    _equal([source.name for source in Source.ranked()], ["Operations", "Finance"])
    _equal((Difference.objects.get().source.name, _rolled_up_oil()), ("Finance", 500))
    _says("engineer", "Oil from KRN-1 on 3 March 2025 according to Operations", "417.5")
    _import_oil("2025-04-01,MRG-1,55")
    call_command("limit_group", "Partners", "--field", "Kerinci", stdout=StringIO())
    User.objects.create_user("partner").groups.add(Group.objects.get(name="Partners"))
    _says("partner", "Total oil in 2025", "500")
    _says("engineer", "Total oil in 2025", "555")
    assert Group.objects.get(name="Data staff").permissions.filter(codename="change_feed").exists()


def _of_later_ones():
    clerk, partner = (User.objects.get(username=name) for name in ("clerk", "partner"))
    _says("engineer", "Total crew size of rentals", "11")
    _says("engineer", "What is the paint colour of KRN-1?", "ochre")
    _says("engineer", "What was the gusto of KRN-1 in March 2025?", "417.5")

    _says("partner", "Total oil in March 2025", "55 Sm³")
    _equal((visible(partner, Production).count(), len(partner.groups.get().limit.hidden)), (1, 1))
    _equal(Identity.objects.get(issuer="https://id.invalid", subject="u-17").user.username, "guest")
    _equal(second_factors.check(clerk, code_for(APP_KEY, steps_ahead=1)), "code")

    _equal(Address.of(Feed.objects.get(name="Remote")).password, SECRET)
    _equal(Delivery.objects.get(feed__name="Inbox", state="stored").name, "orders.csv")
    _equal(Revision.objects.get().file.read().decode(), PROCEDURE.replace("345", "310"))

    undo(Difference.objects.get(source__name="Operations").settled_by, clerk)
    _equal(Production.objects.get(well__name="MRG-1", date=date(2025, 3, 3)).oil_sm3, 60)
    undo(ChangeSet.objects.get(action="delete"), clerk)
    _equal(WorkOrder.objects.get().wo_id, "W-1")

    _import_oil("2025-03-05,KRN-1,150")
    checking.check(alert := Alert.objects.get(), "a later mark")
    _equal((alert.notices.get().kind, decrypt(alert.webhook.secret), _rolled_up_oil()), ("change", SECRET, 650))
