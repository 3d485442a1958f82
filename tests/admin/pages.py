"""Using admin pages as a browser would."""

from django import forms
from django.contrib.messages import get_messages
from django.urls import reverse
from django.utils.html import strip_tags


def url(model, page="changelist", *args):
    return reverse(f"admin:{model._meta.app_label}_{model._meta.model_name}_{page}", args=args)


def text(response):
    """What a reader sees. The markup also holds random tokens, in which any short name can turn up."""
    return " ".join(strip_tags(response.text).split())


def listed(client, model, **params):
    response = client.get(url(model), params)
    assert response.status_code == 200
    return response.context["cl"].queryset


def totals(client, model, **params):
    lines = client.get(url(model), params).context["totals"]
    return [(line.of, {str(label): figure for label, figure in line.figures}) for line in lines]


def act(client, model, action, rows, *, everything=False, query="", **answers):
    data = {"action": action, "_selected_action": [row.pk for row in rows], "select_across": int(everything)}
    return client.post(url(model) + query, data | (answers or {"index": 0}))


def told(response):
    return " ".join(str(message) for message in get_messages(response.wsgi_request))


def edit(client, row, **changes):
    """Open the row's form, and send back what it shows with these changes."""
    return save(client, client.get(url(type(row), "change", row.pk)), **changes)


def save(client, opened, **changes):
    """Send back what an open form shows, with these changes."""
    page, context = opened.request["PATH_INFO"], opened.context
    shown = [context["adminform"].form]
    for inline in context["inline_admin_formsets"]:
        shown += [inline.formset.management_form, *inline.formset.forms]
    data = {"_opened": context.get("opened") or False}
    for field in (field for form in shown for field in form):
        if isinstance(field.field, forms.SplitDateTimeField):
            value = field.value()
            parts = value if isinstance(value, list) else field.field.widget.decompress(value)
            data |= {f"{field.html_name}_{n}": str(part or "") for n, part in enumerate(parts)}
        elif field.value() is not None and field.value() is not False:
            data[field.html_name] = field.value()
    return client.post(page, {name: value for name, value in (data | changes).items() if value is not False})
