"""What the pages of records take from the importer: its checks of a row, and its exports."""

from django.core.exceptions import ValidationError
from django.utils.translation import gettext as _

from domains.admin.forms import CHECKS, RecordForm
from domains.admin.records import EXPORTS
from importing.exports import export_csv, export_xlsx
from importing.ids import Ids
from importing.kinds import find_kind
from importing.rules import check_row


def check_as_an_import(form: RecordForm) -> None:
    kind = find_kind(form.subject.name)
    problem, form.warnings = check_row(kind, form.instance)
    if problem:
        form.add_error(None, problem)
    if kind.id_field and (column := kind.by_name[kind.id_field].column) in form.changed_data:
        others = Ids(kind.model, column).others(form.cleaned_data[column])
        if taken := [other for other in others if other != form.initial.get(column)]:
            form.add_error(column, ValidationError(_("This is the same id as “%(id)s”.") % {"id": taken[0]}, "unique"))


CHECKS.append(check_as_an_import)
EXPORTS.extend([export_xlsx, export_csv])
