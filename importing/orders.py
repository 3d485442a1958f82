"""Files of orders and of their lines, as a purchasing system lists them."""

import re
from collections import defaultdict
from dataclasses import replace
from decimal import Decimal
from typing import Any

from django.db.models import Q
from django.utils.translation import gettext as _

from core.models import User
from core.phrases import first_of
from core.refusals import Forbidden
from domains.catalog import split_words
from domains.journal import sql as journal
from domains.journal.columns import LAST_IMPORT
from domains.journal.ledger import pages
from domains.journal.recording import give
from domains.keys import name_key
from domains.meanings import Meanings
from domains.models import Import, Meaning, OrderLine, PurchaseOrder, Source, Vendor
from domains.models.imports import can_import
from domains.names import find_ids
from domains.query.versions import according_to, given_by
from domains.subjects.purchasing import LINE_VALUE
from importing import advice
from importing.batch import Batch
from importing.destinations import MAX_LISTED_NAMES, TableDestination
from importing.duplicates import Folder
from importing.ids import Ids
from importing.kinds import WORDS, ImportKind
from importing.naming import Names
from importing.report import Findings, Report

Values = dict[str, Any]

_DELETED, _STANDING = (frozenset(split_words(WORDS["deletion_flags"][key])) for key in ("deleted", "standing"))
_PRICE_UNIT = re.compile(r"(?:per|/)?\s*([1-9]\d{0,2}(?:[., ]000)*|[1-9]\d*)(?:[.,]00?)?(?:\s*[^\W\d]\w*)?", re.I)
_FINEST_PRICE = Decimal("0.000001")
_ROUNDING = 0.01  # of a line's value: prices are listed rounded
_OF_THE_ORDER = ("vendor", "order_date", "status")


class FlaggedDestination(TableDestination):
    """A row that its file flags as deleted is not stored, and takes away the stored one that nothing else gives."""

    def __init__(self, kind: ImportKind, currency: str, source: Source | None) -> None:
        super().__init__(replace(kind, fields=tuple(field for field in kind.fields if field.column)), currency, source)
        self.deleted: set[tuple[Any, ...]] = set()
        self.numbers = Ids(PurchaseOrder, "po_number")

    def add(self, batch: Batch) -> None:
        self.leave_out_deleted(batch)
        super().add(batch)

    def leave_out_deleted(self, batch: Batch) -> None:
        if "deleted" not in batch.values:
            return
        self.numbers.respell(batch, "po_number")
        for position, flag in batch.rows("deleted"):
            if flag and flag.casefold() not in _DELETED | _STANDING:
                batch.reject(position, _("“%(flag)s” does not say whether it is deleted.") % {"flag": flag})
        batch.drop_bad()
        stands = [(flag or "").casefold() not in _DELETED for flag in batch.values.pop("deleted")]
        for position, *key in batch.rows(*self.kind.key):
            if not stands[position]:
                batch.warn(position, _("Flagged as deleted, and left out"))
                self.deleted.add(tuple(key))
        batch.keep(stands)

    def preview(self, report: Report) -> None:
        for page in pages({key[0] for key in self.deleted}):
            stored = self.kind.model.objects.filter(po_number__in=page)
            if self.kind.model is PurchaseOrder:  # one with lines goes when they do
                stored = stored.exclude(po_number__in=OrderLine.objects.values("po_number"))
            flagged = [pk for pk, *key in stored.values_list("pk", *self.kind.key) if tuple(key) in self.deleted]
            self.stale += self.lacks([Q(pk__in=ids) for ids in pages(flagged)])
        super().preview(report)


class LineDestination(FlaggedDestination):
    """Stores lines, and with them what they tell of their orders."""

    def __init__(self, kind: ImportKind, currency: str, source: Source | None, user: User) -> None:
        super().__init__(kind, currency, source)
        self.may_write_orders = can_import(user, PurchaseOrder)
        self.vendors = Names(Vendor)
        self.stages = Meanings(Meaning.Scale.ORDER_STATUS)
        self.orders: dict[str, Values] = {}  # by number: what the file says of each
        self.stored: dict[str, Values] = {}

    def add(self, batch: Batch) -> None:
        self.numbers.respell(batch, "po_number")
        self.leave_out_deleted(batch)
        self.stored |= _stored_orders(set(batch.values["po_number"]) - self.stored.keys())
        _price_one_unit(batch)
        self._take_orders(batch)
        batch.drop_bad()
        super().add(batch)

    def _take_orders(self, batch: Batch) -> None:
        currencies = []
        for position, number, currency, *given in batch.rows("po_number", "currency", *_OF_THE_ORDER):
            order = self.orders.get(number) or {"currency": self.stored.get(number, {}).get("currency")}
            currencies.append(currency or order["currency"] or self.currency)
            told = {name: value for name, value in zip(_OF_THE_ORDER, given, strict=True) if value}
            told["currency"] = currencies[-1]
            differing = [name for name in told if order.get(name) and not _is_same(order[name], told[name])]
            if "status" in differing:
                differing.remove("status")
                told["status"] = min(order["status"], told["status"], key=self._stage)
                batch.warn(position, _("Its order's lines differ in status, so the order has the least advanced"))
            if differing:
                message = _("Its %(field)s is not its order's, which is %(value)s.")
                batch.reject(position, message % {"field": differing[0], "value": order[differing[0]]})
            elif position not in batch.bad:
                self.orders[number] = order | told
        batch.values = {name: values for name, values in batch.values.items() if name not in _OF_THE_ORDER}
        batch.values["currency"] = currencies

    def _stage(self, status: str) -> int:
        stages, meaning = Meaning.OPTIONS[Meaning.Scale.ORDER_STATUS], self.stages.of(status)
        return len(stages) if meaning == "cancelled" else stages.index(meaning) if meaning in stages else -1

    def settle(self, folder: Folder) -> None:
        super().settle(folder)
        if not self.may_write_orders:
            raise Forbidden(_("Order lines also set their orders, and you may not import purchase orders."))
        self.vendors.ids([order.get("vendor", "") for order in self.orders.values()])
        self._note_new_orders(folder.findings)

    def _note_new_orders(self, findings: Findings) -> None:
        if bare := [n for n, order in self.orders.items() if n not in self.stored and "vendor" not in order]:
            message = _("These orders are not stored, and will be created with no vendor: %(orders)s.")
            findings.note(message % {"orders": first_of(bare, 5)})

    def preview(self, report: Report) -> None:
        super().preview(report)
        added = {
            PurchaseOrder: [number for number in self.orders if number not in self.stored],
            Vendor: [row.name for row in self.vendors.new.values()],
        }
        report.new_names |= {
            str(m._meta.verbose_name_plural): new[:MAX_LISTED_NAMES] for m, new in added.items() if new
        }

    def commit(self, source: Import, report: Report) -> None:
        numbers = {*self.orders, *(key[0] for key in self.deleted)}
        before = _sums_of_lines(numbers, self.given_by)
        super().commit(source, report)
        after, stored = _sums_of_lines(numbers, self.given_by), _stored_orders(numbers)
        self.vendors.create(source)
        vendors = find_ids(Vendor, filter(None, self.vendors.seen))
        new, changed = [], {}
        for number in sorted(before.keys() | after.keys()):
            told: Values = dict(self.orders.get(number, {})) | {LAST_IMPORT: source.pk}
            told |= {"vendor_id": vendors[told.pop("vendor")]} if "vendor" in told else {}
            if order := stored.get(number):
                told = _following_its_lines(order, before.get(number, {}), after.get(number, {})) | told
                changed[order["pk"]] = _with_its_arrival(told, order["status"])
            elif number in after:
                new.append(PurchaseOrder(po_number=number, **_with_its_arrival(after[number] | told, "")))
        PurchaseOrder.objects.bulk_create(new, batch_size=500)
        table = f"{PurchaseOrder._meta.db_table} t"
        journal.keep_as_created(PurchaseOrder, table, "t.last_import_id = %s", [source.pk])
        give(source.change_set, PurchaseOrder, changed)
        self._record_vendors(source, vendors)

    def _record_vendors(self, source: Import, vendors: dict[str, int]) -> None:
        used = defaultdict(list)
        for name, pk in vendors.items():
            used[pk].append(name_key(name))
        source.change_set.names[Vendor._meta.label_lower] = used
        source.change_set.save(update_fields=["names"])


def _is_same(one: Any, other: Any) -> bool:
    return bool(name_key(one) == name_key(other) if isinstance(one, str) else one == other)


def _price_one_unit(batch: Batch) -> None:
    """A price may be for 100 or 1,000 units. The line's own value, where the file has it, shows a misreading."""
    prices = []
    for position, price, per, quantity, value in batch.rows("unit_price", "price_unit", "quantity", "net_value"):
        if per and price is not None and (units := _PRICE_UNIT.fullmatch(per)):
            price = (price / int(re.sub(r"\D", "", units[1]))).quantize(_FINEST_PRICE)
        elif per and price is not None:
            batch.reject(position, _("“%(unit)s” is not the number of units that a price is for.") % {"unit": per})
        if price and quantity and value and abs(float(price) * quantity / float(value) - 1) > _ROUNDING:
            message = _("Its value is not its quantity times its price. Check the price's unit.")
            batch.reject(position, advice.LEAVE_OUT.after(message, field="net_value"))
        prices.append(price)
    if "unit_price" in batch.values:
        batch.values["unit_price"] = prices
    for name in ("price_unit", "net_value"):
        batch.values.pop(name, None)


def _stored_orders(numbers: set[str]) -> dict[str, Values]:
    columns = ("pk", "po_number", "status", "currency", "eta", "delivered_date", "description")
    found = (PurchaseOrder.objects.filter(po_number__in=page).values(*columns) for page in pages(numbers))
    return {order["po_number"]: order for orders in found for order in orders}


def _sums_of_lines(numbers: set[str], source: Source | None) -> dict[str, Values]:
    """Each order as this source's lines describe it. It is due with its last line, and delivered once they all are."""
    lines, stored = defaultdict(list), OrderLine.objects.all()
    if source:
        stored = according_to(source, stored.filter(given_by(source, OrderLine)), fills_in=True)
    for page in pages(numbers):
        for line in stored.filter(po_number__in=page).annotate(value=LINE_VALUE):
            lines[line.po_number].append(line)
    return {
        number: {
            "amount": round(sum(line.value for line in own), 2),
            "currency": own[0].currency,
            "eta": max(filter(None, (line.eta for line in own)), default=None),
            "delivered_date": max(filter(None, days)) if all(days := [line.delivered_date for line in own]) else None,
            "description": "; ".join(dict.fromkeys(filter(None, (line.description for line in own)))),
        }
        for number, own in lines.items()
    }


def _following_its_lines(order: Values, before: Values, after: Values) -> Values:
    """Its value is always theirs. Its dates and description are only where it has none of its own."""
    follow = [name for name in ("eta", "delivered_date", "description") if name in after]
    values = {name: after[name] for name in follow if order[name] in (None, "", before.get(name))}
    return values | {"amount": after.get("amount", Decimal(0)), "currency": order["currency"]}


def _with_its_arrival(values: Values, status: str) -> Values:
    """As in a file of orders, one with a delivery date and no status is delivered."""
    return (
        values | {"status": "delivered"}
        if values.get("delivered_date") and not (status or "status" in values)
        else values
    )
