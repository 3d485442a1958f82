"""Own tables for tests, defined column by column."""

from core.access import operator
from core.caller import Caller
from domains import query
from domains.catalog import SUBJECTS
from domains.models import OwnColumn, OwnTable
from domains.own import defining
from importing.options import Options
from importing.run import import_files

HAULS = """Ticket,Day,Well,Hauler,Load (bbl),Charge,Left At,Paid On,Note
T-1,2025-09-01,K-1,Rimba,120.5,300,2025-09-01 06:30,2025-09-20,Gate closed
T-2,2025-09-01,K-2,Sawah,80,210.25,2025-09-01 23:15,,
T-3,2025-10-02,K-1,Rimba,100,,,2025-10-09,"Said ""later"" at 100%"
"""


def column(name, type, **options):
    title = name.replace("_", " ")
    return OwnColumn(name=name, type=type, label_en=title, headers=[title], **options)


def haul_columns():
    return [
        column("ticket", "id", is_key=True),
        column("day", "date", is_time=True),
        column("well", "well"),
        column("hauler", "category"),
        column("load", "number", unit="bbl"),
        column("charge", "money", unit="USD"),
        column("left_at", "time"),
        column("paid_on", "date"),
        column("note", "text"),
    ]


def load(folder, name, text, drafted=None, **options):
    path = folder / f"{name}.csv"
    path.write_text(text, encoding="utf-8")
    return import_files(name, [path], Options(**options), operator(), drafted=drafted)


def make_table(folder, name="hauls", text=HAULS, columns=None, **words):
    table = OwnTable(name=name, label_en=name.replace("_", " "), **words)
    load(folder, name, text, defining.draft(name, columns or haul_columns(), table))
    return SUBJECTS[name]


def result(subject, user=None, **parts):
    asked = query.Query.model_validate({"subject": subject, **parts})
    return query.run(asked, Caller(user or operator())).rows
