"""What an item cost when it was last bought, how its price has moved, and the exchange rate on a day."""

from collections import defaultdict
from datetime import date
from pathlib import Path
from statistics import fmean
from typing import Any, Literal

from pydantic import Field

from core import formats
from core.caller import Caller
from core.formats import Lang, tidy
from core.phrases import Phrases, listed, sentence
from core.refusals import NotRecorded, Refusal
from domains.analyses.common import only, scope_text
from domains.analyses.indicators import IndicatorParams, cut
from domains.catalog import Role
from domains.query import Chart, Filter, Measure, Order, Period, Query, Table, run
from domains.query.describe import period_text
from domains.query.scope import Scope
from domains.query.spec import MAX_ROWS, Strict

Line = dict[str, Any]
ITEMS_TOLD = 3
ITEMS_DRAWN = 8
DATE = "order_date_or_eta"
_COLUMNS = (DATE, "description", "unit_price", "currency", "quantity", "unit", "vendor", "po_number", "status")
say = Phrases(Path(__file__).with_suffix(".toml"))


class PriceParams(IndicatorParams):
    subject = "order_lines"

    view: Literal["last", "history", "vendors"] = Field(
        "last", description="Each item's last price, all its prices, or each vendor's last price, the lowest first."
    )
    highest_first: bool = Field(False, description="Of the vendors.")
    unit: str | None = Field(None, description="A currency to give the prices in.")


def item_prices(params: PriceParams, caller: Caller) -> Table:
    lang = caller.lang
    if params.view == "vendors" and not any(f.field in ("description", "material") for f in params.filters):
        raise NotRecorded(say(lang, "which_item"))
    table, bought, awaited = _lines(params, caller)
    table.understood = scope_text(caller, say(lang, params.view), *params.narrowing(caller), period=params.period)
    table.method = say(lang, "method")
    if not (items := _by_item(bought or awaited)):
        return table
    column = table.column("unit_price")
    for line in table.rows:
        line["paid_in"] = line[column.unit_from] if column.unit_from else column.unit
    told = list(items.values())[:ITEMS_TOLD]
    if params.view == "history":
        rows, texts = bought or awaited, [text for lines in told for text in _history(lines, lang)]
    elif params.view == "vendors":
        offers = [_vendors(lines, params.highest_first) for lines in items.values()]
        rows, texts = [line for each in offers for line in each], [_compared(o, lang) for o in offers[:ITEMS_TOLD]]
    else:
        rows, texts = [lines[0] for lines in items.values()], [_purchase("last_bought", own[0], lang) for own in told]
    if len(items) > ITEMS_TOLD:
        texts.append(say(lang, "more_items", n=len(items) - ITEMS_TOLD))
    if not bought:
        texts.insert(0, say(lang, "none_delivered"))
    elif awaited and awaited[0][DATE] >= bought[0][DATE]:
        texts.append(_purchase("awaited", awaited[0], lang))
    table.headline = " ".join(map(sentence, texts))
    table.chart = _chart(items, params.view)
    table.columns = [each for name in _COLUMNS for each in table.columns if each.name == name]
    table.row_count, table.rows = len(rows), rows
    table.summary = {"has_data": True}
    return table


def _lines(params: PriceParams, caller: Caller) -> tuple[Table, list[Line], list[Line]]:
    """The dated lines that were not cancelled, newest first: those that have come, and those still awaited."""
    scope = Scope(params.query().about, caller)
    scope.require("unit_price", even_if_empty=True)
    says_which = any(scope.subject.role_of(f.field) == Role.STATUS or f.field == "cancelled" for f in params.filters)
    filters = [*params.filters, Filter(field=DATE, op="present")]
    query = params.query(
        filters=filters,
        period=params.period,
        show=[Measure(name="unit_price", unit=params.unit)],
        order=Order(by=DATE, descending=True),
        limit=MAX_ROWS,
    )
    table = run(query, caller)
    if table.row_count > MAX_ROWS:
        raise Refusal(say(caller.lang, "too_many", n=MAX_ROWS))
    meanings = {} if says_which else scope.meanings("status")
    lines = sorted(table.rows, key=lambda line: (line[DATE], line["po_number"], line["line"]), reverse=True)
    table.rows = lines = [line for line in lines if meanings.get(line.get("status", "")) != "cancelled"]
    table.matched = table.row_count = len(lines)
    under_way = set(meanings.values()) - {"delivered", "closed"}
    is_awaited = [
        meanings.get(line.get("status", "")) in under_way and not line.get("delivered_date") for line in lines
    ]
    pairs = list(zip(lines, is_awaited, strict=True))
    return table, [line for line, waits in pairs if not waits], [line for line, waits in pairs if waits]


def _name(line: Line) -> str:
    return str(line.get("description") or line.get("material") or f"{line['po_number']}/{line['line']}")


def _by_item(lines: list[Line]) -> dict[tuple[str, ...], list[Line]]:
    """Prices can be compared only for one item, in one unit and one currency."""
    items = defaultdict(list)
    for line in lines:
        texts = (line.get("material") or _name(line), line.get("unit") or "")
        items[*(text.casefold() for text in texts)].append(line)
    return items


def _price(line: Line, lang: Lang, price: float | None = None) -> str:
    price = line["unit_price"] if price is None else price
    is_small = price < 1 and round(price, 2) != price
    amount = (
        f"{line['paid_in']} {formats.number(price, lang)}" if is_small else formats.amount(price, line["paid_in"], lang)
    )
    return f"{amount} per {line['unit']}" if line.get("unit") else amount


def _day(line: Line, lang: Lang) -> str:
    return formats.day(date.fromisoformat(line[DATE]), lang)


def _purchase(key: str, line: Line, lang: Lang) -> str:
    facts = [line.get("vendor"), f"PO {line['po_number']}".replace("PO PO", "PO")]
    if "value" in line:  # it may be hidden, or the quantity may
        quantity, total = formats.number(line["quantity"], lang), formats.amount(line["value"], line["currency"], lang)
        facts.append(say(lang, "lot", quantity=f"{quantity} {line.get('unit') or ''}", total=total))
    if arrived := line.get("delivered_date"):
        facts.append(say(lang, "delivered", day=formats.day(date.fromisoformat(arrived), lang)))
    details = "; ".join(filter(None, facts))
    return say(lang, key, item=_name(line), price=_price(line, lang), day=_day(line, lang), details=details)


def _history(lines: list[Line], lang: Lang) -> list[str]:
    last = lines[0]
    lines = [line for line in lines if line["paid_in"] == last["paid_in"]]
    first, prices = lines[-1], [line["unit_price"] for line in lines]
    if len(lines) == 1 or not first["unit_price"]:
        return [_purchase("last_bought", last, lang)]
    change = 100 * (last["unit_price"] / first["unit_price"] - 1)
    ends = {
        "first": _price(first, lang),
        "since": _day(first, lang),
        "last": _price(last, lang),
        "day": _day(last, lang),
    }
    mean = fmean(prices)
    figures = {"low": min(prices), "high": max(prices), "mean": round(mean, 2 if mean >= 1 else 6)}
    spread = {name: _price(last, lang, price) for name, price in figures.items()}
    moved = "rose" if change > 0 else "fell" if change else "held"
    return [
        say(lang, moved, item=_name(last), percent=formats.amount(abs(tidy(change)), "%", lang), **ends),
        say(lang, "spread", n=len(lines), **spread),
    ]


def _vendors(lines: list[Line], highest_first: bool) -> list[Line]:
    """Each vendor's last line of one item."""
    last = {line.get("vendor"): line for line in reversed(lines)}
    sign = -1 if highest_first else 1
    return sorted(last.values(), key=lambda line: (line["paid_in"], sign * line["unit_price"]))


def _compared(offers: list[Line], lang: Lang) -> str:
    texts = [f"{line.get('vendor') or '–'} {_price(line, lang)} ({_day(line, lang)})" for line in offers[:ITEMS_DRAWN]]
    key = "one_vendor" if len(offers) == 1 else "by_vendor"
    return say(lang, key, item=_name(offers[0]), offers=listed(texts, lang))


def _chart(items: dict[tuple[str, ...], list[Line]], view: str) -> Chart | None:
    points = [line | {"description": _name(lines[0])} for lines in items.values() for line in reversed(lines)]
    if len(items) > ITEMS_DRAWN or len(points) < 2:
        return None
    series = "vendor" if view == "vendors" and len(items) == 1 else "description"
    points.sort(key=lambda line: line[DATE])
    drawn = [{name: line.get(name) for name in (DATE, "unit_price", "currency", series)} for line in points]
    return Chart(kind="line", x=DATE, y=["unit_price"], series=series, points=drawn, step_seconds=10**9)


class RateParams(Strict):
    currencies: list[str] = Field([], description="By default, all that have rates.")
    period: Period | None = Field(None, description="The rate is the one in force at its end, or today.")


def exchange_rate(params: RateParams, caller: Caller) -> Table:
    lang, asked = caller.lang, params.period or Period()
    day = min(asked.last_day or caller.today, max(caller.today, asked.first_day or caller.today))
    query = Query(subject="exchange_rates", filters=only("currency", params.currencies), limit=MAX_ROWS)
    Scope(query.about, caller).require("per_usd", even_if_empty=True)
    table = run(query.but(period=Period(end=Period.of_days(day, day).end), order=Order(by="date")), caller)
    table.understood = scope_text(caller, say(lang, "rate"), *params.currencies, period=params.period)
    table.method, texts, rows = say(lang, "method_rate"), [], []
    for currency in sorted({row["currency"] for row in table.rows}):
        rates = [row for row in table.rows if row["currency"] == currency]
        within = [row for row in rates if row["date"] >= str(asked.first_day or "")]
        rows += within or rates[-1:]
        since, rate = date.fromisoformat(rates[-1]["date"]), formats.amount(rates[-1]["per_usd"], currency, lang)
        texts.append(say(lang, "in_force", rate=rate, day=formats.day(day, lang), since=formats.day(since, lang)))
        if len(values := [row["per_usd"] for row in within]) > 1:
            figures = {"low": min(values), "high": max(values), "mean": round(fmean(values), 4)}
            spread = {name: formats.amount(value, currency, lang) for name, value in figures.items()}
            when = period_text(asked, lang, with_preposition=True)
            is_past = day < caller.today  # of a past year, its average is wanted before its last day's rate
            texts.insert(len(texts) - is_past, say(lang, "rates_spread", n=len(values), when=when, **spread))
    table.headline = " ".join(map(sentence, texts))
    table.row_count, table.rows = len(rows), rows[::-1]
    cut(table, caller)
    table.summary = {"has_data": bool(rows)}
    if len(rows) > 1:
        table.chart = Chart(kind="line", x="date", y=["per_usd"], series="currency", points=rows, step_seconds=10**9)
    return table
