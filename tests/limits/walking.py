"""All that a user can reach, found in the registries. Each walk yields where it went, and the text that came back."""

import json
import re
import uuid
import zipfile
from contextlib import suppress
from datetime import timedelta
from io import BytesIO
from itertools import product

from django.contrib import admin
from django.core import mail
from django.db import transaction
from django.test import Client
from django.urls import get_resolver, resolve
from django.utils.regex_helper import normalize
from pydantic import TypeAdapter, ValidationError

from chat.alerts.models import Alert, Notice
from chat.models import Conversation, Turn
from core.caller import Caller
from core.refusals import Refusal
from domains.catalog import SUBJECTS, Kind
from domains.models import Import, OwnColumn
from domains.query import Period
from mcp_router.registry import tools
from mcp_router.tools.queries import PREFIX
from rag.models import Document
from tests.admin.pages import url
from tests.alerts.conftest import run
from tests.limits.planting import DAY, DAYS, INSIDE, OUTSIDE

PERIOD = {"start": str(DAYS[-1]), "end": str(DAY + timedelta(days=1))}
QUESTIONS = [
    "total oil by well",
    "water cut by field",
    "list purchase orders",
    "how many incidents by cause",
    "list hauls",
    "how are we doing",
    "what data do you have",
    "how often is the flowline pigged",
    f"how is {OUTSIDE.alias} doing",
    f"work orders at {OUTSIDE.alias}",
    "oil from Zorvat-1",
    "oil from the far pad",
    "orders from Zorvat Valves",
    "trend of the gauge",
]
_NEEDED = ("query", "tags")  # optional, where another parameter may take their place
SEARCH = {"q": "zorva", "term": "zorva"}
# For a parameter of an address that is no row's id.
FILLINGS = {
    "name": ["hauls"],
    "kind": ["production"],
    "extension": ["csv"],
    "part": ["column"],
    "number": [0, 1],
    "page_no": [1],
    "batch": [uuid.uuid4()],
    "app_label": ["domains"],
    "url": ["nowhere"],
}


def client_of(user):
    client = Client()
    client.force_login(user)
    return client


def text_of(response):
    body = b"".join(response) if response.streaming else response.content
    if body.startswith(b"PK"):  # a workbook
        with zipfile.ZipFile(BytesIO(body)) as book:
            body = b" ".join(map(book.read, book.namelist()))
    return f"{response.headers} {body.decode(errors='replace')}"


def _values(side):
    """What any parameter may be: the first that fits its type is taken."""
    names = [side.alias, f"{INSIDE.field}-PT", f"{INSIDE.field}-Valves", "pigged flowline"]
    series = [{"name": "a", "points": []}]
    return [[PERIOD, str(DAYS[-1]), "oil", name, [name], [name, "Nobody"], series, 1] for name in names]


def arguments_for(params):
    """Its required parameters, filled in several ways."""
    found = []
    required = {name: field for name, field in params.model_fields.items() if field.is_required() or name in _NEEDED}
    for values in (*_values(INSIDE), _values(OUTSIDE)[0]):
        arguments = {name: _fitting(name, field, values) for name, field in required.items()}
        found += [arguments] * (arguments not in found)
    takes_wells = "wells" in params.model_fields
    return found + [found[0] | {"wells": [OUTSIDE.alias]}] * takes_wells


def _fitting(name, field, values):
    if hasattr(field.annotation, "model_fields") and not issubclass(field.annotation, Period):
        return arguments_for(field.annotation)[0]
    is_text = field.annotation in (str, str | None)
    for value in values[3:] if is_text else [str(DAY + timedelta(days=1))] if name.startswith("end") else values:
        with suppress(ValidationError):
            TypeAdapter(field.rebuild_annotation()).validate_python(value)
            return value
    raise AssertionError(f"The walk cannot fill the parameter {name}: add a value for it to _values.")


def _queries(subject):
    measures = [{"name": f.name} for f in subject.fields if f.kind == Kind.NUMBER] + [
        {"name": r.name} for r in subject.ratios
    ]
    yield {}
    yield from ({"measures": measures[n : n + 4]} for n in range(0, len(measures), 4))
    for field in subject.fields:
        if field.is_dimension:
            yield {"measures": [{"name": "count"}], "group_by": [field.name]}


def walk_tools(user):
    unanswered = []
    for name, tool in tools().items():
        subject, answered = SUBJECTS.get(name.removeprefix(PREFIX)), False
        for arguments in _queries(subject) if subject else arguments_for(tool.params) if tool.read_only else ():
            try:
                result = json.dumps(tool.call(arguments, Caller(user)))
            except Refusal as refusal:
                result, answered = str(refusal), answered or refusal.reason != "invalid"
            else:
                answered = True
            yield f"{name} {arguments}", result
        unanswered += [f"{name}: {result}"] * (tool.read_only and not answered)
    assert not unanswered, f"The walk has no valid call of {unanswered}"


def walk_questions(user):
    client = client_of(user)
    for question in QUESTIONS:
        yield question, text_of(client.post("/api/ask", {"question": question}, content_type="application/json"))
    for start in ("oil from zo", "orders from zo", "incidents caused by hu"):
        yield start, text_of(client.get("/names", {"q": start}))


def walk_mcp(user):
    client, headers = client_of(user), {"Accept": "application/json, text/event-stream"}
    uris = ["sumur://catalog", f"sumur://documents/{INSIDE.name('SOP')}"]
    calls = [("tools/list", {}), ("resources/list", {}), *(("resources/read", {"uri": uri}) for uri in uris)]
    for method, params in [*calls, ("tools/call", {"name": "query_production", "arguments": {}})]:
        call = {"jsonrpc": "2.0", "id": 1, "method": method, "params": params}
        response = client.post("/mcp", call, content_type="application/json", headers=headers)
        assert "result" in response.json(), response.content
        yield f"{method} {params}", text_of(response)


def _patterns(patterns, before=""):
    for each in patterns:
        pattern = before + each.pattern.regex.pattern.removeprefix("^")
        if hasattr(each, "url_patterns"):
            yield from _patterns(each.url_patterns, pattern)
        else:
            yield pattern, each


def _ids(address):
    """Of the rows that the address may be about: the first and the last, which are Melati's and Zorvath's."""
    page = next((model for model in admin.site._registry if address.startswith(url(model)[1:])), None)
    named = {"documents/": Document, "c/": Conversation, "turns/": Turn, "alerts/notices/": Notice, "alerts/": Alert}
    model = page or next((model for start, model in named.items() if address.startswith(start)), Import)
    if "%(part)s" in address:
        model = OwnColumn
    pks = sorted(model._default_manager.values_list("pk", flat=True)) or [1]
    return list(dict.fromkeys([pks[0], pks[-1]]))


def addresses():
    seen = set()
    for pattern, route in _patterns(get_resolver().url_patterns):
        address, names = normalize(pattern)[0]
        is_id = {name: name in ("pk", "id") or name.endswith(("_id", "_pk")) for name in names}
        unknown = [name for name in names if not is_id[name] and name not in FILLINGS]
        assert not unknown, f"The walk cannot fill {unknown} in /{address}: add a value to FILLINGS."
        if address.removesuffix("/") not in seen and not (address.endswith("%(object_id)s/") and not route.name):
            seen.add(address.removesuffix("/"))
            for values in product(*(_ids(address) if is_id[name] else FILLINGS[name] for name in names)):
                yield "/" + address % dict(zip(names, values, strict=True))


def walk_routes(user):
    client = client_of(user)
    for address in addresses():
        view = resolve(address).func
        params = getattr(view, "view_initkwargs", {}).get("params") or getattr(
            getattr(view, "cls", None), "params", None
        )
        arguments = arguments_for(params)[0] if params else {}
        response = client.get(
            address, {name: v if isinstance(v, str) else json.dumps(v) for name, v in arguments.items()}
        )
        if response.status_code == 405:
            with transaction.atomic():
                kind = {"content_type": "application/json"} if params else {}
                response = client_of(user).post(address, arguments, **kind)
                text = text_of(response)
                transaction.set_rollback(True)
        else:
            text = "" if getattr(response, "is_async", False) else text_of(response)
        assert response.status_code != 500, address
        yield address, text


def walk_lists(user):
    """What a list does beyond opening: its search, its filters on names, its autocompletes and its exports."""
    client = client_of(user)
    for model, page in admin.site._registry.items():
        opened = client.get(url(model), {"q": SEARCH["q"]})
        yield f"{url(model)} searched", text_of(opened)
        if opened.status_code != 200:
            continue
        for name in page.get_autocomplete_fields(opened.wsgi_request):
            meta, other = model._meta, model._meta.get_field(name).related_model._default_manager.order_by("pk").last()
            asked = {"app_label": meta.app_label, "model_name": meta.model_name, "field_name": name}
            yield f"autocomplete {asked}", text_of(client.get("/admin/autocomplete/", asked))
            if other and page.list_filter:
                yield f"{url(model)} by {name}", text_of(client.get(url(model), {f"{name}__id__exact": other.pk}))
        for action in (name for name in page.get_actions(opened.wsgi_request) if re.search("export|download", name)):
            chosen = {"action": action, "select_across": 1, "_selected_action": 0}
            yield f"{url(model)} {action}", text_of(client.post(url(model), chosen))


def walk_reports(user):
    client = client_of(user)
    for kind, format in product(("daily", "weekly", "monthly"), ("", "xlsx")):
        yield f"{kind} {format}", text_of(client.get("/report", {"kind": kind, "date": DAY, "format": format}))
    for field in (INSIDE.field, OUTSIDE.field):
        response = client.get("/admin/domains/well/fields/page/", {"name": field})
        yield "a field's page", text_of(response) if response.status_code == 200 else ""


def walk_alerts(user):
    """What is mailed: any notice that was waiting, and then one in which every row is new."""
    mail.outbox.clear()
    Alert.objects.exclude(user=user).update(is_paused=True)
    Alert.objects.filter(user=user).update(is_paused=False, seen=[], checked_mark="")
    run("send_alerts", "check_alerts", "check_alerts", "send_alerts")
    assert INSIDE.well in mail.outbox[-1].body
    yield from (("an alert's mail", f"{message.subject} {message.body}") for message in mail.outbox)


WALKS = [walk_tools, walk_questions, walk_mcp, walk_routes, walk_lists, walk_reports, walk_alerts]
