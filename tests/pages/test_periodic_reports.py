import io
from datetime import date
from email import message_from_bytes

import openpyxl
import pytest
from django.core.management import call_command
from lxml import html
from PIL import Image

from chat.models import Mailing
from chat.report.pictures import COLOURS, can_draw, picture_of
from chat.report.spans import Span
from core.models import SiteSettings
from domains.query import Chart, Column, Table
from tests.pages.conftest import client_of
from tests.pages.markup import document, text_of, texts
from tests.pages.test_report import run_the_schedule


@pytest.mark.parametrize(
    ("kind", "day", "days"),
    [
        ("weekly", None, ("2024-02-26", "2024-03-03", "2024-03-03")),
        ("weekly", date(2024, 3, 5), ("2024-03-04", "2024-03-10", "2024-03-05")),
        ("monthly", None, ("2024-02-01", "2024-02-29", "2024-02-29")),
        ("monthly", date(2024, 3, 6), ("2024-03-01", "2024-03-31", "2024-03-05")),
        ("daily", date(2024, 3, 6), ("2024-03-06",) * 3),
    ],
)
def test_a_report_is_of_the_week_or_month_that_holds_its_day_up_to_yesterday(kind, day, days):
    span = Span.holding(kind, day, today=date(2024, 3, 6))
    assert (str(span.first), str(span.last), str(span.until)) == days


def test_the_weekly_page_gives_the_week_against_target_and_the_week_before(field, engineer, buyer):
    page = document(client_of(engineer).get("/report", {"kind": "weekly", "date": "2025-03-12"}))
    assert texts(page, "tile")[0] == "Oil, daily average 1,215 Sm³/d 93.4% of target −2.9% on the week before"
    assert "MERAK-2 (1 day)" in texts(page, "warning")[0]
    assert len(page.xpath("//figure[@data-chart]")) == len(page.xpath("//div[@class='document']//img")) == 2

    page = document(client_of(buyer).get("/report", {"kind": "weekly", "date": "2025-03-12"}))
    assert "PO-001" in text_of(page)
    assert "MERAK" not in text_of(page)
    assert not page.xpath("//div[@class='document']//img")


def test_the_command_writes_a_month_as_a_page_and_as_a_workbook(field, tmp_path):
    SiteSettings.objects.update_or_create(pk=1, defaults={"company_name": "Merak <Energy>"})
    call_command("report", "monthly", "--date", "2025-03-09", "--lang", "id", "--output", tmp_path / "march.html")
    page = html.fromstring((tmp_path / "march.html").read_text())
    assert text_of(page.xpath("//body")[0]).startswith("Merak <Energy> Laporan bulanan Maret 2025")
    assert "minyak 24.160 Sm³" in text_of(page)
    assert "Data produksi baru masuk sampai 20 Maret 2025." in texts(page, "caution")
    assert [source[:22] for source in page.xpath("//img/@src")] == ["data:image/png;base64,"] * 2
    assert not page.xpath("//script")

    call_command("report", "monthly", "--date", "2025-03-09", "--output", tmp_path / "march.xlsx")
    book = openpyxl.load_workbook(tmp_path / "march.xlsx")
    assert list(book["1. Production"].values)[1][:3] == ("Oil", 24159.5, "Sm3")


def test_a_weekly_mail_goes_out_once_from_its_day_on_with_its_pictures(field, engineer, mailoutbox):
    SiteSettings.objects.update_or_create(pk=1, defaults={"weekly_report_day": 1, "monthly_report_day": 25})
    for kind in ("weekly", "monthly", "daily"):
        client_of(engineer).post("/report/mailing", {"wanted": "1", "kind": kind})
    client_of(engineer).post("/report/mailing")
    assert sorted(Mailing.objects.values_list("kind", flat=True)) == ["monthly", "weekly"]

    run_the_schedule(17, 7)
    assert not mailoutbox
    for day in (19, 20):  # the server was off on Tuesday
        run_the_schedule(day, 7)
    [mail] = mailoutbox
    assert mail.subject == "Weekly report for 10–16 March 2025"
    parts = list(message_from_bytes(mail.message().as_bytes()).walk())
    [related] = [part for part in parts if part.get_content_type() == "multipart/related"]
    body, *pictures = related.get_payload()
    shown = html.fromstring(body.get_payload(decode=True)).xpath("//img/@src")
    assert shown == [f"cid:{picture['Content-ID'][1:-1]}" for picture in pictures]
    assert [Image.open(io.BytesIO(picture.get_payload(decode=True))).width for picture in pictures] == [1360] * 2
    assert parts[-1].get_filename() == "weekly-report-2025-03-10.xlsx"


def charted(kind, x_type, values):
    columns = [Column(name="x", label="x", type=x_type), Column(name="y", label="y", type="number", unit="bbl")]
    rows = [{"x": x, "y": y} for x, y in values.items()]
    chart = Chart(kind=kind, x="x", y=["y"])
    return Table(subject="", columns=columns, rows=rows, row_count=len(rows), matched=1, understood="", chart=chart)


def inked(table):
    """The points of a table's picture that have its first colour."""
    image = Image.open(io.BytesIO(picture_of(table, "en").png))
    colour = tuple(bytes.fromhex(COLOURS[0][1:]))
    return [(x, y) for x in range(0, image.width, 4) for y in range(image.height) if image.getpixel((x, y)) == colour]


def test_a_bar_is_as_long_as_its_figure():
    points = inked(charted("bar", "text", {"Sand": 400, "A cause with\na very long name " * 9: 100}))
    rows = sorted({y for _x, y in points})
    first, second = (sum(y == row for _x, y in points) for row in (rows[0], rows[-1]))
    assert first / second == pytest.approx(4, rel=0.03)


def test_a_missing_day_breaks_the_line():
    table = charted("line", "date", {f"2025-03-0{day}": 5 for day in (1, 2, 4, 5)})
    assert can_draw(table)
    across = {x for x, _y in inked(table)}
    assert 400 in across
    assert 700 not in across


def test_a_cards_file_holds_the_cards_figures(field, engineer):
    client = client_of(engineer)
    cards = document(client.get("/report", {"kind": "weekly", "date": "2025-03-12"})).find_class("result")
    files = {text_of(card.find(".//h3")): card.xpath(".//a[.='CSV']/@href") for card in cards}
    assert not files["Production"]  # the report makes it from several results
    assert "MERAK-2,250.5," in client.get(files["Largest falls in oil rate"][0]).getvalue().decode()
