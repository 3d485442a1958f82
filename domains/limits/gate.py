"""What `core.access` does with the records of a limited user."""

from typing import Any

from django.db.models import QuerySet

from core.limits import Limit
from domains.limits.columns import masked_fields
from domains.limits.rows import wholly_within, within
from domains.masking import masked
from domains.models import ExchangeRate, Meaning

# Every field's figures are read through these, and they say nothing of any one field.
READ_BY_ALL = (ExchangeRate, Meaning)


class RecordGate:
    def narrow(self, rows: QuerySet[Any], limit: Limit, action: str) -> QuerySet[Any]:
        if action != "view":
            rows = wholly_within(limit, rows)
        elif rows.model not in READ_BY_ALL:
            rows = within(limit, rows)
        return masked(rows, masked_fields(limit, rows.model))

    def hidden_fields(self, model: Any, limit: Limit) -> list[Any]:
        return [field for field in masked_fields(limit, model) if issubclass(model, field.model)]
