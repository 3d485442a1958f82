"""The Indonesian catalog is whole, and the compiled one that Django reads is the same."""

import gettext
import re
from io import BytesIO

import pytest
from babel.messages.extract import DEFAULT_KEYWORDS, extract
from babel.messages.pofile import read_po
from django.conf import settings
from django.utils.translation import templatize

from core.models import Job
from domains.models import Import, Rig, Well
from tests.admin.pages import edit, url
from tests.pages.markup import document, table_rows, texts

FOLDER = settings.LOCALE_PATHS[0] / "id" / "LC_MESSAGES"
PACKAGES = ("config", "core", "domains", "importing", "rag", "demo", "mcp_router", "asking", "chat")
KEYWORDS = DEFAULT_KEYWORDS | {
    "gettext_lazy": None,
    "gettext_noop": None,
    "ngettext_lazy": (1, 2),
    "pgettext_lazy": ((1, "c"), 2),
}
PLACEHOLDER = re.compile(r"%(?:\(\w+\))?[sd]|\{\w*\}|--[a-z-]+")


@pytest.fixture(scope="module")
def catalog():
    with (FOLDER / "django.po").open("rb") as file:
        return [message for message in read_po(file) if message.id]


def texts_in_the_source():
    root = settings.ASSETS_DIR
    sources = [path.read_text("utf-8") for package in PACKAGES for path in (root / package).rglob("*.py")]
    for path in filter(lambda path: path.is_file(), (root / "templates").rglob("*")):
        sources.append("\n".join(line.strip() for line in templatize(path.read_text("utf-8")).splitlines()))
    for source in (source for source in sources if "gettext" in source):
        yield from (text for _, text, _, _ in extract("python", BytesIO(source.encode()), KEYWORDS))


def test_every_text_is_translated(catalog):
    """If this fails, see “a translation” in docs/extending.md."""
    translated = {m.id for m in catalog if not m.fuzzy and all(m.string if m.pluralizable else [m.string])}
    texts = set(texts_in_the_source())
    assert {"Merge duplicates", "Failed jobs", ("%(days)s day ago", "%(days)s days ago")} <= texts
    assert texts - translated == set()


def test_translations_keep_their_placeholders_and_options(catalog):
    for message in catalog:
        english, indonesian = (
            (message.id[1], message.string[0]) if message.pluralizable else (message.id, message.string)
        )
        assert sorted(PLACEHOLDER.findall(indonesian)) == sorted(PLACEHOLDER.findall(english)), english


def test_the_compiled_catalog_is_in_step(catalog):
    with (FOLDER / "django.mo").open("rb") as file:
        compiled = gettext.GNUTranslations(file)
    for message in catalog:
        text = message.id[0] if message.pluralizable else message.id
        key = f"{message.context}\x04{text}" if message.context else text
        if message.pluralizable:
            assert compiled.ngettext(key, message.id[1], 2) == message.string[0]
        else:
            assert compiled.gettext(key) == message.string


def test_the_admin_offers_both_languages(staff):
    switches = document(staff.get("/admin/")).xpath("//form[@action='/language']/input[@name='language']/@value")
    assert set(switches) == {"en", "id"}


def test_the_admin_speaks_indonesian(demo, staff):
    staff.post("/language", {"language": "id"})
    page = staff.get("/admin/domains/deferment/", {"q": "WELL_B07", "cause": "Workover"}).text
    for text in ("Sumur dan produksi", "Ketik untuk mencari", "Penyebab", "4.670", "1 baris"):
        assert text in page


def test_a_history_names_each_change_once_and_in_indonesian(staff):
    well = Well.objects.create(name="A1", long_name="Kenari 1")
    edit(staff, well, long_name="Kenari Satu", **{"aliases-TOTAL_FORMS": 1, "aliases-0-name": "K1"})
    staff.post("/language", {"language": "id"})
    [[_time, _user, change]] = table_rows(document(staff.get(url(Well, "history", well.pk))))
    assert change.count("Nama lengkap: Kenari 1 → Kenari Satu") == 1
    assert "K1" in change
    assert "Full name" not in change


def test_a_state_with_no_colour_is_in_indonesian_too(root):
    Job.objects.create(kind="reindex")
    Import.objects.create(kind="wells", state=Import.State.UNDONE)
    pages = [document(root.get(url(model), headers={"Accept-Language": "id"})) for model in (Job, Import)]
    assert [texts(page, "field-shown_state") for page in pages] == [["dalam antrean"], ["dibatalkan"]]


def test_a_rigs_field_is_an_oil_field_in_its_form_and_its_history(staff):
    Well.objects.create(name="CMR-7", field="Camar")
    rig = Rig.objects.create(name="Rig 4")
    edit(staff, rig, field="Camar")
    for page in ("change", "history"):
        text = staff.get(url(Rig, page, rig.pk), headers={"Accept-Language": "id"}).text
        assert ("Lapangan" in text, "Isian" in text) == (True, False)
