"""Work orders and purchase orders. Each has a whole life drawn for it, and shows the state that it has reached."""

import random
from collections import Counter
from collections.abc import Iterator
from datetime import date
from decimal import Decimal
from typing import Any

from demo.basics import DAY, FIRST_DAY, days, dice, fixture
from domains.models import ExchangeRate, OrderLine, PurchaseOrder, WorkOrder

_DAYS_ALLOWED = {1: 2, 2: 7, 3: 21, 4: 45}  # by priority
_PRICE_CREEP = 0.06  # a year
_GOODS_SHARE = Decimal("0.97")

Life = list[tuple[date, str]]


def _status(life: Life, until: date) -> str:
    return [status for day, status in life if day <= until][-1]


def work_orders(until: date, assets: dict[str, int]) -> Iterator[tuple[date, WorkOrder]]:
    """Each with the day on which it was raised."""
    number = 40_000
    for day in days(FIRST_DAY, until):
        roll = dice("work", day)
        for asset in roll.choices(fixture("supply")["assets"], k=roll.choice([0, 1, 1, 2, 3])):
            number += 1
            kind, description, millions = roll.choices(
                asset["jobs"], [1 if job[0] == "Corrective" else 3 for job in asset["jobs"]]
            )[0]
            priority = roll.choice([1, 2, 2, 3] if kind == "Corrective" else [3, 3, 4])
            life = _life_of_work(day, _DAYS_ALLOWED[priority], roll)
            broke_down = kind == "Corrective" and priority <= 2 and life[-1][1] != "cancelled"
            order = WorkOrder(
                wo_id=f"WO-{number}",
                asset_id=assets[asset["name"]],
                area=asset["area"],
                priority=priority,
                status=_status(life, until),
                created_date=day,
                due_date=day + DAY * _DAYS_ALLOWED[priority],
                completed_date=next((d for d, status in life if status == "completed" and d <= until), None),
                type=kind,
                breakdown=int(broke_down),
                downtime_hours=round(dice("downtime", number).uniform(2, 20), 1) if broke_down else 0,
                description=description,
                cost=Decimal(round(millions * roll.uniform(0.7, 1.4) * 100) * 10_000),
                currency="IDR",
            )
            yield day, order


def _life_of_work(raised: date, allowed: int, roll: random.Random) -> Life:
    started, fate = raised + DAY * round(allowed * roll.uniform(0.3, 0.8)), roll.random()
    if fate < 0.03:
        return [(raised, "open"), (started, "cancelled")]
    life = [(raised, "open"), (started, "in-progress")]
    done = started + DAY * round(allowed * roll.uniform(0, 0.4))
    if fate < 0.17:  # parts are missing
        life.append((done, "on-hold"))
        done += DAY * roll.randint(15, 90)
    return [*life, (done, "completed"), (done + 14 * DAY, "closed")]


def purchase_orders(until: date, ids: dict[str, int], repairs: dict[date, str]) -> Iterator[PurchaseOrder]:
    """`repairs` gives the corrective work order raised on a day, for which that day's parts are ordered."""
    vendors = {vendor["name"]: vendor for vendor in fixture("supply")["vendors"]}
    numbers: Counter[int] = Counter()
    for day in days(FIRST_DAY, until):
        scripted = [order for order in fixture("supply")["september_orders"] if order["date"] == day]
        for order in scripted or _draw_orders(day):
            numbers[day.year] += 1
            currency, life = vendors[order["vendor"]]["currency"], _life_of_order(day, order)
            yield PurchaseOrder(
                po_number=f"PO-{day.year}-{numbers[day.year]:04}",
                vendor_id=ids[order["vendor"]],
                status=_status(life, until),
                order_date=day,
                eta=day + DAY * order["lead_days"],
                delivered_date=next((d for d, status in life if status == "delivered" and d <= until), None),
                amount=Decimal(order["amount"]),
                currency=currency,
                description=order["description"],
                wo_id=repairs.get(day, "") if vendors[order["vendor"]].get("supplies_repairs") else "",
            )


def _draw_orders(day: date) -> Iterator[dict[str, Any]]:
    roll = dice("orders", day)
    for vendor in roll.choices(fixture("supply")["vendors"], k=roll.choice([0, 1, 1, 2]) if day.weekday() < 5 else 0):
        description, amount = roll.choice(vendor["items"])
        yield {
            "vendor": vendor["name"],
            "description": description,
            "amount": round(amount * roll.uniform(0.5, 1.5), -4 if vendor["currency"] == "IDR" else 0),
            "lead_days": round(vendor["lead_days"] * roll.uniform(0.7, 1.4)),
            "slip_days": roll.randint(5, 60) if roll.random() < 0.28 else -roll.randint(0, 2),
            "fate": roll.choices(["cancelled", "closed", "delivered"], [4, 60, 36])[0],
        }


def _life_of_order(placed: date, order: dict[str, Any]) -> Life:
    approved = placed + DAY * min(4, order["lead_days"] // 3)
    arrived = placed + DAY * (order["lead_days"] + order["slip_days"])
    life = [(placed, "created"), (approved, "approved")]
    if order.get("fate") == "cancelled":
        return [*life, (approved + 3 * DAY, "cancelled")]
    life += [(approved + (arrived - approved) * 0.6, "in-transit"), (arrived, "delivered")]
    return [*life, (arrived + 30 * DAY, "closed")] if order.get("fate") == "closed" else life


def order_lines(orders: list[PurchaseOrder]) -> Iterator[OrderLine]:
    """Goods are bought by the unit, and freight makes up their order's value. A service is one lot."""
    goods = fixture("supply")["goods"]
    for order in orders:
        shared = {name: getattr(order, name) for name in ("po_number", "currency", "eta", "delivered_date")}
        rest, lines = order.amount, []
        if item := goods.get(order.description):
            years = ((order.order_date or FIRST_DAY) - FIRST_DAY).days / 365
            price = item["price"] * (1 + _PRICE_CREEP * years) * dice("price", order.po_number).uniform(0.97, 1.03)
            price = Decimal(f"{round(price, -2 if order.currency == 'IDR' else 2):.2f}")
            quantity = int(rest * _GOODS_SHARE / price)
            lines.append(
                {"quantity": quantity, "unit_price": price, "material": item["material"], "unit": item["unit"]}
            )
            rest -= quantity * price
        lines.append({"quantity": 1, "unit_price": rest, "unit": "lot"})
        for number, (line, what) in enumerate(zip(lines, (order.description, "Freight and handling"), strict=False), 1):
            yield OrderLine(line=10 * number, description=what, **shared, **line)


def exchange_rates(until: date) -> Iterator[ExchangeRate]:
    for months, day in enumerate(day for day in days(FIRST_DAY, until) if day.day == 1):
        rate = 16_300 + 25 * months + 5 * dice("rate", day).randint(-20, 20)
        yield ExchangeRate(date=day, currency="IDR", per_usd=rate)
