"""Explore opens every plan, and lists what a user may read."""

import random
from collections import Counter
from urllib.parse import parse_qs, urlsplit

import pytest
from django.http import QueryDict
from django.template.loader import render_to_string
from django.utils.http import urlencode
from lxml.html import fromstring
from pydantic import ValidationError

from asking.chosen.parameters import label_of
from asking.chosen.plans import Chosen
from chat.editing.editor import Editor
from chat.editing.forms import offered_tools
from chat.editing.places import RANKING
from chat.models import Turn
from chat.pages import guide
from chat.pages.links import chosen_in, explore_url
from core.caller import Caller
from domains import models
from domains.catalog import SUBJECTS, Agg, Kind
from domains.query import Query
from domains.units import unit_symbols
from mcp_router.registry import tools
from mcp_router.tools.queries import query_in, route_for
from tests.pages.conftest import MARCH, MARKUP, at, client_of
from tests.pages.editing import Chat, chips, href, sent_by
from tests.pages.markup import document, link, table_rows, text_of, texts

pytestmark = [pytest.mark.usefixtures("field"), pytest.mark.any_database]

WORDS = ["MERAK-1", "Merak", " padded ", "a;b,c", "Émile", MARKUP, "two\nlines", 7, True]
MOMENTS = ["2025-03-01", "2025-03-05T06:30:00", "2025-03-09T23:59:59.250000+07:00", "2025-04-01"]


def url_of(**query):
    return explore_url(Chosen(routes=[route_for(Query(**query))]))


def query_at(url):
    return query_in(chosen_in(parse_qs(urlsplit(url).query)["plan"][0]).routes[0])


class Queries:
    """Draws each part at random. The engine's own validation says which of the results are queries."""

    def __init__(self, seed):
        self.random = random.Random(seed)

    def some(self, make, most):
        return [make() for _ in range(self.random.randint(1, most))]

    def unit(self, field):
        return self.random.choice([None, *unit_symbols(field.quantity)]) if field.quantity else None

    def period(self, subject):
        start, end = sorted(self.random.sample(range(len(MOMENTS)), 2))
        pick = self.random.choice
        return {
            "start": pick([MOMENTS[start], MOMENTS[start], None]),
            "end": pick([MOMENTS[end], MOMENTS[end], None]),
            "field": pick([None, *(f.name for f in subject.fields if f.is_time)]),
            "of_event": {"subject": subject.name} if self.random.random() < 0.1 else None,
        }

    def condition(self, subject, depth):
        pick, field = self.random.choice, self.random.choice(subject.fields)
        pool = {Kind.FLAG: [True, False], Kind.NUMBER: [0, 3, -1.5, 1e-7, 1250.5, 10**17 + 1]}.get(field.kind, WORDS)
        op = pick(["in", "in", "not_in", "gt", "lte", "contains", "not_like", "missing", "time_of_day"])
        count = pick([1, 1, 1, 2, 20])
        values = [pick(MOMENTS if field.is_time else pool) for _ in range(count)]
        plain = {"field": field.name, "op": op, "unit": self.unit(field), "as_written": self.random.random() < 0.1}
        plain["values"] = {"missing": [], "time_of_day": ["22:00", "06:00:30"]}.get(op, values)
        inner = {"subject": subject.name, "measures": [{"name": "count"}]}
        return pick(
            [plain] * 6
            + [
                {"field": field.name, "among": inner | {"group_by": [field.name]}},
                {"field": field.name, "op": "gt", "than": inner},
                plain | {"alternatives": [self.condition(subject, 1)]} if not depth else plain,
            ]
        )

    def measure(self, subject):
        pick, field = self.random.choice, self.random.choice(subject.fields)
        own = {"name": field.name, "agg": pick([None, None, *Agg]), "unit": self.unit(field)}
        ratio = {"name": "ratio", "over": {"name": "count"}, "under": {"name": "count"}}
        return pick([own, own, own, {"name": "count"}, ratio, {"name": pick(["count", *subject.ratio_by_name])}])

    def parts(self, subject, query):
        pick, names = self.random.choice, list(subject.by_name)
        columns = [measure.column for measure in query.measures] or ["count"]
        return {
            "measures": lambda: self.some(lambda: self.measure(subject), 2),
            "filters": lambda: self.some(lambda: self.condition(subject, 0), 2),
            "period": lambda: self.period(subject),
            "compare_with": lambda: [self.period(subject)],
            "group_by": lambda: self.some(lambda: pick([*names, "month", "day", "5minute"]), 2),
            "having": lambda: [{"field": pick(columns), "op": pick(["gt", "in"]), "values": [2.5]}],
            "rollup": lambda: pick(list(Agg)),
            "share": lambda: [self.condition(subject, 0)],
            "show": lambda: [{"name": (field := pick(subject.fields)).name, "unit": self.unit(field)}],
            "order": lambda: {"by": pick([*columns, *query.group_by, pick(names)]), "descending": pick([True, False])},
            "limit": lambda: pick([1, 5, 100_000]),
            "limit_per": lambda: pick([None, *query.group_by]),
            "offset": lambda: 3,
            "source": lambda: "Operations",
            **{name: lambda: True for name, field in Query.model_fields.items() if field.annotation is bool},
            "behind": lambda: [{"subject": subject.name, "measures": [{"name": "count"}]}],
        }

    def query(self):
        subject = self.random.choice(list(SUBJECTS.values()))
        query = Query(subject=subject.name)
        for name in self.parts(subject, query):
            for _attempt in range(6 * (self.random.random() < (0.7 if name in ("measures", "filters") else 0.35))):
                try:
                    query = Query.model_validate(query.model_dump() | {name: self.parts(subject, query)[name]()})
                    break
                except ValidationError:
                    continue
        return query


def test_any_query_opens_and_comes_back_unchanged_or_says_why_a_part_is_read_only(administrator):
    queries, client, seen, reasons = Queries(15), client_of(administrator), set(), set()
    assert set(queries.parts(SUBJECTS["wells"], Query(subject="wells"))) == set(Query.model_fields) - {"subject"}
    for number in range(70):
        query = queries.query()
        chosen = Chosen(routes=[route_for(query)])
        url, editor = explore_url(chosen), Editor(chosen, Caller(administrator), "/explore?")
        [(parts, _add)] = editor.rows
        assert query_at(url) == query
        if number < 5:
            assert chips(document(client.get(url))) == [" ".join(part.label.split()) for part in parts]
        shown = {name for part in parts for name in ([part.place.name], RANKING)[part.place.name == "order"]}
        assert shown >= set(chosen.routes[0].params), query
        seen |= set(chosen.routes[0].params)
        for part in parts:
            context = {"editor": editor, "panel": editor.panel(part.place.key), "csrf_token": "token"}
            page = fromstring(render_to_string("chat/part.html", context))
            if part.form:
                sent = QueryDict(urlencode(sent_by(page.find(".//form")), doseq=True))
                panel = editor.panel(part.place.key, sent)
                assert panel.result, (part, panel.error, panel.form.errors)
                assert query_in(panel.result.routes[0]) == query, part
            else:
                assert texts(page, "read-only") == [f"This part is read-only. {part.why_fixed}"]
                reasons.add(part.why_fixed)
    assert seen == set(Query.model_fields) - {"subject"}
    assert len(reasons) >= 6
    assert all(reasons)


def press(client, page, *texts, **changes):
    for text in texts:
        page = document(client.get(href(page, text)))
    form = page.xpath(".//form[@data-edits]")[0]
    return document(client.post(form.action, sent_by(form, **changes), follow=True))


def test_an_empty_subject_becomes_a_question_whose_link_runs_with_the_reader_s_rights(engineer, data_clerk, buyer):
    client = client_of(engineer)
    page = document(client.get(link(document(client.get("/explore")), "Production")))
    page = press(client, page, "Add", "Grouping", by="well_id")
    page = press(client, page, "Add", "Period", first_day="2025-03-19", last_day="2025-03-20")
    page = press(client, page, "oil production", unit="bbl")
    assert chips(page) == ["production", "oil production in bbl", "by well", "19–20 March 2025"]
    assert [row[:2] for row in table_rows(page)] == [["MERAK-1", "8,805.72"], ["MERAK-2", "3,151.19"]]
    assert page.xpath(".//figure[@data-chart]")
    assert "MERAK-2,3151.1898" in client.get(link(page, "CSV")).getvalue().decode()

    shared = page.get_element_by_id("link").value
    assert table_rows(document(client_of(data_clerk).get(shared))) == table_rows(page)
    refused = client_of(buyer).get(shared).content.decode()
    assert "production" in refused
    assert "MERAK" not in refused
    assert "damaged" in client.get(shared[:-3]).content.decode()

    form = page.xpath(".//form[@action='/explore/chat']")[0]
    for _press in range(2):
        client.post(form.action, sent_by(form))
    chat = Chat(engineer, Turn.objects.get().conversation.session_id)
    assert "75,150" in chat.ask("and gas?")["answer"]


def test_a_read_only_part_stays_while_the_others_change(engineer):
    client = client_of(engineer)
    with_npt = {"subject": "drilling_events", "measures": [{"name": "count"}], "group_by": ["well_id"], "period": MARCH}
    filters = [{"field": "well_id", "among": with_npt}]
    page = document(client.get(url_of(subject="production", measures=[{"name": "oil"}], filters=filters, period=MARCH)))
    page = press(client, page, "March 2025", first_day="2025-03-20", last_day="2025-03-20")
    query = query_at(page.get_element_by_id("link").value)
    assert query.filters[0].among.period == query.period
    assert "250.5 Sm³" in texts(page, "answer-text")[0]


def test_a_part_that_does_not_fit_is_refused_with_the_cause(engineer):
    client = client_of(engineer)
    page = document(client.get(url_of(subject="production", measures=[{"name": "oil"}])))
    assert texts(press(client, page, "oil production", unit="MMSCF"), "error") == [
        "That measure cannot be given in MMSCF."
    ]
    assert texts(press(client, page, "Add", "Oil", op="gt"), "error") == ["Give a value."]


@pytest.mark.parametrize("lang", ["en", "id"])
def test_every_declared_subject_and_indicator_is_listed_and_opens_with_all_its_controls(administrator, lang):
    client, caller = client_of(administrator), Caller(administrator, lang=lang)
    entries = document(client.get("/explore", headers={"Accept-Language": lang})).find_class("entry")
    assert len(entries) == len(offered_tools(caller)) > len(SUBJECTS)
    columns = [row for entry in entries for row in entry.xpath(".//dl/div")]
    assert len(columns) == sum(len(subject.fields) + len(subject.ratios) for subject in SUBJECTS.values())
    assert all(len(row.findall("dd")) == 2 for row in columns)
    for entry in entries:
        url = entry.find(".//h3/a").get("href")
        editor = Editor(chosen_in(url.partition("plan=")[2]), caller, "")
        assert editor.rows[0][0][0].label.casefold() == text_of(entry.find(".//h3")).casefold()
        for part in editor.panel("0.add").menu.get("Add", ()):
            assert editor.panel(part.place.key).form is not None


def test_the_list_holds_only_what_the_user_may_read(buyer):
    page = document(client_of(buyer).get("/explore"))
    headings = [text_of(heading) for heading in page.xpath(".//li/h3")]
    assert "Purchase orders" in headings
    assert not {"Production", "Wells", "Wells down"} & set(headings)
    assert "Open, with an ETA before today." in text_of(page)


@pytest.mark.parametrize("lang", ["en", "id"])
def test_no_two_subjects_or_indicators_have_one_label(lang):
    labels = Counter(label_of(name, lang).casefold() for name, tool in tools().items() if tool.plannable)
    assert [label for label, count in labels.items() if count > 1] == []


@pytest.mark.parametrize("lang", ["en", "id"])
@pytest.mark.parametrize("tool", ["item_prices", "beyond_limits", "production_decline"])
def test_an_example_leads_to_its_indicator(administrator, tool, lang):
    models.OrderLine.objects.create(
        po_number="PO-001", line=1, description="Gasket", quantity=1, unit_price=5, currency="USD"
    )
    tag = models.Signal.objects.create(name="PT-9", unit="bar", high_limit=60)
    models.Reading.objects.create(signal=tag, ts_utc=at(20, 0), value=70)
    question = guide.entry_for(tool, Caller(administrator, lang=lang)).question
    reply = Chat(administrator).ask(question)
    assert (reply["lang"], reply["plan"]["routes"][0]["tool"]) == (lang, tool)
