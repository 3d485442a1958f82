"""Sentences for a result with a row for each group or period."""

from itertools import combinations

from asking.composing.figures import time_of, valued, with_label
from asking.composing.telling import Row, Telling
from core import formats
from core.formats import tidy
from core.phrases import listed
from domains.analyses.common import local_day
from domains.catalog import Agg, Purpose
from domains.query import Query, describe, shaping
from domains.query.figures import effective_agg
from domains.query.spec import COUNT, is_bucket

NAMED = 8


def tell_groups(telling: Telling) -> list[str]:
    query = telling.query
    if query.rollup:
        return _rolled_up(telling)
    if query.compare_with and not query.group_by:
        return _periods(telling)
    if _is_ranked(query):
        telling = _led_by_its_order(telling)
    if _is_ranked(query) and query.limit == 1 and not query.compare_with and not query.limit_per:
        parts = shaping.partition(telling.table.rows, telling.table.summary["splits"])
        return [_winner(telling, rows) for rows in parts.values()]
    only_skips_zeros = query.is_ranking and [(each.op, each.values) for each in query.having] == [("gt", [0])]
    if query.having and not only_skips_zeros:
        return [_met(telling)]
    is_a_change = len(query.compare_with) == len(query.measures) == 1 and telling.table.row_count > 4
    if (
        len(_keys(telling)) == 2
        and not query.order
        and not query.share
        and (is_a_change or telling.table.row_count > 6)
    ):
        return _crossed(telling)
    if (
        query.group_by == [query.bucket]
        and not query.order
        and telling.table.row_count > 6
        and not telling.table.summary["splits"]
        and "highest" in telling.table.summary
    ):
        others = listed(_other_totals(telling), telling.lang)
        return [_series(telling), *([telling.say("also_in_all", totals=others)] if others else [])]
    return _breakdown(telling)


def _is_ranked(query: Query) -> bool:
    """The first few in the order of their names or dates are no top few."""
    return bool(query.order and query.limit and query.order.by not in query.group_by)


def _led_by_its_order(telling: Telling) -> Telling:
    """A ranking is told by the measure that decides it. Shares are of the first measure, which therefore stays."""
    query = telling.query
    if query.share or query.share_of_total:
        return telling
    measures = sorted(query.measures, key=lambda measure: not query.order or measure.column != query.order.by)
    return Telling(query.but(measures=measures), telling.table, telling.caller)


def _keys(telling: Telling) -> list[str]:
    names = {column.name for column in telling.table.columns}
    return [name for name in ("period", *telling.splits, *telling.query.group_by) if name in names]


def _member(telling: Telling, row: Row) -> str:
    """A key that is the same in every row, such as the one day asked about, is not repeated."""
    keys = _keys(telling)
    varying = [key for key in keys if telling.query.limit_per or len({other[key] for other in telling.table.rows}) > 1]
    return ", ".join(_key(telling, row, key) for key in varying or keys)


def _key(telling: Telling, row: Row, key: str) -> str:
    """A priority of 2 or an asset called A needs its label."""
    text = telling.value(row, key)
    return (
        f"{telling.table.column(key).label} {text}:"
        if len(text) < 3
        or (telling.subject.is_own and text[:1].isdigit() and not any(map(str.isalpha, text)) and not is_bucket(key))
        else text
    )


def _figures(telling: Telling, row: Row, brief: bool = False) -> str:
    first, *others = telling.query.measures
    if telling.query.share:
        return f"{telling.value(row, 'share')} ({telling.value(row, first.column)}/{telling.value(row, 'whole')})"
    text = telling.value(row, first.column) + time_of(telling, row, first)
    extras = [telling.value(row, "share")] if "share" in row else []
    extras += [with_label(telling, row, m) for m in others if m in valued(telling, row) and not brief]
    if row[first.column] is None and extras:
        return ", ".join(extras)
    return f"{text} ({', '.join(extras)})" if extras else text


def _members(telling: Telling) -> str:
    table = telling.table
    brief = len(table.rows) > 4 and len(telling.query.measures) > 2
    texts = [f"{_member(telling, row)} {_figures(telling, row, brief)}" for row in table.rows[:NAMED]]
    count = len(table.rows) if telling.query.limit else table.row_count
    more = [telling.say("and_more", n=count - NAMED)] if count > NAMED else []
    return "; ".join(texts + more)


def _what(telling: Telling) -> str:
    query = telling.query
    what = telling.what(query.measures[0].column)
    if query.share:
        part = ", ".join(describe.filter_text(telling.subject, condition, telling.lang) for condition in query.share)
        return f"{describe.say(telling.lang, 'share_of', part=part)}, {what}"
    return what


def _at(telling: Telling, row: Row) -> str:
    bucket = telling.query.bucket
    assert bucket
    return telling.say(
        "in_bucket" if bucket in ("week", "month", "quarter", "year") else "on_bucket", when=telling.value(row, bucket)
    )


def _winner(telling: Telling, rows: list[Row]) -> str:
    query = telling.query
    assert query.order
    value = _figures(telling, rows[0], brief=len(rows) > 1) + (telling.say("tied") if len(rows) > 1 else "")
    more = [telling.say("and_more", n=len(rows) - NAMED)] if len(rows) > NAMED else []
    if query.group_by == [query.bucket]:
        key, members = (
            ("peaked" if query.order.descending else "bottomed") + ("_count" if query.order.by == COUNT else ""),
            [_at(telling, row) for row in rows[:NAMED]],
        )
    else:
        words = ("most", "fewest") if query.order.by == COUNT and not query.share else ("highest", "lowest")
        key = words[not query.order.descending]
        members = [
            ", ".join(_key(telling, row, name).removesuffix(":") for name in _keys(telling)) for row in rows[:NAMED]
        ]
    return telling.say(key, members=listed(members + more, telling.lang), what=_what(telling), value=value)


def _breakdown(telling: Telling) -> list[str]:
    query, table, lang = telling.query, telling.table, telling.lang
    first = query.measures[0].column
    groups = listed((table.column(key).label for key in _keys(telling)), lang)
    if query.order and query.limit and _is_ranked(query):
        rank = telling.say("top" if query.order.descending else "bottom", n=min(query.limit, table.row_count))
        if query.limit_per:
            groups = listed((table.column(key).label for key in _keys(telling) if key != query.limit_per), lang)
            groups = telling.say("within_each", groups=groups, each=table.column(query.limit_per).label)
        ranked = telling.say("ranked", what=_what(telling), rank=rank, groups=groups, members=_members(telling))
        return [ranked, *_joint_shares(telling)]
    texts = [telling.say("by", what=_what(telling), groups=groups, members=_members(telling))]
    if (
        table.row_count == len(table.rows) == 2
        and not query.share
        and not table.summary["splits"]
        and _are_alike(telling, table.rows[0], table.rows[1])
    ):
        one, other = sorted(table.rows, key=lambda row: -row[first])
        gap = _gap(telling, other, one)
        texts.append(
            telling.say("higher", one=_member(telling, one).removesuffix(":"), gap=gap)
            if one[first] != other[first]
            else telling.say("equal")
        )
    if table.row_count > 1 and "total" in table.summary and not query.share and not (query.order and query.limit):
        total = telling.value(table.rows[0], first, table.summary["total"])
        texts.insert(1, telling.say("in_all", total=listed([total, *_other_totals(telling)], lang)))
    return texts


def _joint_shares(telling: Telling) -> list[str]:
    """The share of "the top three" is what they have together, in each currency."""
    query, first = telling.query, telling.query.measures[0].column
    if not query.share_of_total or query.limit_per or query.compare_with:
        return []
    totals = [
        f"{telling.value(rows[0], first, tidy(sum(row[first] for row in rows)))} "
        f"({telling.value(rows[0], 'share', tidy(sum(row['share'] for row in rows)))})"
        for rows in shaping.partition(telling.table.rows, telling.table.summary["splits"]).values()
        if rows[1:] and all(row.get("share") is not None for row in rows)
    ]
    return [telling.say("together", total=listed(totals, telling.lang))] if totals else []


def _other_totals(telling: Telling) -> list[str]:
    table = telling.table
    totals = table.summary.get("other_totals", {})
    return [with_label(telling, totals, measure) for measure in telling.query.measures if measure.column in totals]


def _crossed(telling: Telling) -> list[str]:
    """Two keys make too many cells to name: say how each member moved, and leave the cells to the table."""
    query, table, keys = telling.query, telling.table, _keys(telling)
    name = query.measures[0].column
    groups = listed((table.column(key).label for key in keys), telling.lang)
    texts = [telling.say("crossed", what=_what(telling), groups=groups, n=table.row_count)]
    if "total" in table.summary:
        texts.append(telling.say("in_all", total=telling.value(table.rows[0], name, table.summary["total"])))
    time = next((key for key in keys if key == "period" or is_bucket(key)), None)
    if not time or len(table.rows) < table.row_count:
        return texts
    (owner,) = (key for key in keys if key != time)
    histories = shaping.partition([row for row in table.rows if row[name] is not None], [owner]).values()
    for first, *_, last in sorted(
        (rows for rows in histories if len(rows) > 1), key=lambda rows: -abs(rows[-1][name] - rows[0][name])
    )[:4]:
        ends = {"before": telling.value(first, name), "after": telling.value(last, name)}
        texts.append(
            telling.say(
                "went",
                member=telling.value(first, owner),
                earlier=telling.value(first, time),
                later=telling.value(last, time),
                **ends,
            )
        )
    return texts


def _are_alike(telling: Telling, one: Row, other: Row, name: str = "") -> bool:
    column = telling.table.column(name or telling.query.measures[0].column)
    valued_alike = one[column.name] is not None and other[column.name] is not None and column.type == "number"
    return valued_alike and one.get(column.unit_from) == other.get(column.unit_from)


def _gap(telling: Telling, base: Row, row: Row, name: str = "") -> str:
    name = name or telling.query.measures[0].column
    gap = tidy(abs(row[name] - base[name]))
    if telling.table.column(name).unit == "%":
        return telling.say("points", n=round(gap, 4))
    percent = f" ({formats.amount(100 * gap / abs(base[name]), '%', telling.lang)})" if base[name] else ""
    return telling.value(row, name, gap) + percent


def _periods(telling: Telling) -> list[str]:
    query, table = telling.query, telling.table
    pairs = list(shaping.partition(table.rows, table.summary["splits"]).values())
    names = ["share"] if query.share else [m.column for m in query.measures]
    comparable = [
        (rows, name)
        for rows in pairs
        for name in names
        if len(rows) == 2 and _are_alike(telling, rows[0], rows[1], name)
    ]
    if len(query.compare_with) > 1 or not comparable or len(comparable) < len(pairs):
        texts = [telling.say("by", what=_what(telling), groups=table.column("period").label, members=_members(telling))]
        comparable = []
    else:
        texts = []
    if len(pairs) == 1 and comparable and (by_day := _by_the_day(telling, pairs[0], names)):
        return by_day
    for (before, after), name in comparable:
        key = "rose" if after[name] > before[name] else "fell" if after[name] < before[name] else "unchanged"
        earlier, later = (describe.period_text(p, telling.lang, True) for p in (query.period, *query.compare_with) if p)
        what = _what(telling) if name == "share" else telling.what(name) if not texts else table.column(name).label
        which = "".join(f" ({before[split]})" for split in table.summary["splits"])
        values = {"before": telling.value(before, name), "after": telling.value(after, name)}
        texts.append(
            telling.say(
                key, what=what + which, gap=_gap(telling, before, after, name), earlier=earlier, later=later, **values
            )
        )
    first = query.measures[0]
    field = telling.subject.by_name.get(first.name)
    adds_up = first.name == COUNT or (field and effective_agg(field, first) == Agg.SUM)
    if (
        adds_up
        and _are_apart(query)
        and len(pairs) == 1
        and not query.share
        and all(row[first.column] is not None for row in table.rows)
    ):
        total = tidy(sum(row[first.column] for row in table.rows))
        texts.insert(1, telling.say("together", total=telling.value(table.rows[0], first.column, total)))
    return texts


def _by_the_day(telling: Telling, rows: list[Row], names: list[str]) -> list[str]:
    """A part of a week falls short of a whole one whatever happened, so their daily averages are compared."""
    query, subject = telling.query, telling.subject
    periods = [period for period in (query.period, *query.compare_with) if period]
    fields = [(subject.by_name.get(measure.name), measure) for measure in query.measures]
    adds_up = all(field and effective_agg(field, measure) == Agg.SUM for field, measure in fields)
    if not (subject.is_periodic and subject.purpose == Purpose.OUTPUT and adds_up) or query.share:
        return []
    if not telling.table.covers:
        return []
    since, last = map(local_day, telling.table.covers)
    spans = [(each.first_day, each.last_day) for each in periods if each.first_day and each.last_day]
    if len(spans) != 2:
        return []
    days = [(min(end, last) - max(first, since)).days + 1 for first, end in spans]
    are_unlike = max(days) >= 2 * min(days) or any(first <= last < end for first, end in spans)
    if min(days) < 1 or days[0] == days[1] or not are_unlike:
        return []
    earlier, later = (describe.period_text(period, telling.lang, True) for period in periods)
    texts: list[str] = []
    for name in (name for name in names if _are_alike(telling, rows[0], rows[1], name)):
        before, after = (row | {name: tidy(row[name] / n)} for row, n in zip(rows, days, strict=True))
        key = "rose" if after[name] > before[name] else "fell" if after[name] < before[name] else "unchanged"
        what = telling.say("per_day", what=telling.table.column(name).label if texts else telling.what(name))
        values = {"before": telling.value(before, name), "after": telling.value(after, name)}
        gap = _gap(telling, before, after, name)
        texts.append(telling.say(key, what=what, gap=gap, earlier=earlier, later=later, **values))
        totals = {"before": telling.value(rows[0], name), "after": telling.value(rows[1], name)}
        texts.append(telling.say("totals_of_days", n_before=days[0], n_after=days[1], **totals))
    return texts


def _are_apart(query: Query) -> bool:
    """Periods that overlap have no total."""
    return all(
        (one.end and other.start and one.end <= other.start) or (other.end and one.start and other.end <= one.start)
        for one, other in combinations(filter(None, (query.period, *query.compare_with)), 2)
    )


def _series(telling: Telling) -> str:
    table, bucket = telling.table, telling.query.group_by[0]
    name = "share" if telling.query.share else telling.query.measures[0].column
    low, high = table.summary["lowest"], table.summary["highest"]
    return telling.say(
        "series_total" if "total" in table.summary and not telling.query.share else "series",
        what=_what(telling),
        n=table.row_count,
        groups=describe.groups_noun(telling.subject, bucket, telling.lang)
        if not bucket[0].isdigit()
        else telling.say("slices", width=table.column(bucket).label),
        total=telling.value(high, name, table.summary.get("total")),
        low=telling.value(low, name),
        high=telling.value(high, name),
        low_at=_at(telling, low),
        high_at=_at(telling, high),
    )


def _conditions(telling: Telling) -> str:
    texts = (
        telling.say(f"count_{c.op}", n=c.values[0], things=telling.things())
        if c.field == COUNT and not c.than
        else describe.having_text(telling.query, c, telling.lang)
        for c in telling.query.having
    )
    return listed(texts, telling.lang)


def _scope(telling: Telling) -> str:
    if any(condition.field == COUNT and not condition.than for condition in telling.query.having):
        return ""
    query = telling.query
    if telling.subject.is_own and telling.subject.key == tuple(query.group_by) and not (query.filters or query.period):
        return ""  # the groups are the rows, and have been named
    if telling.subject.is_periodic:
        return f"{telling.narrowing(prefix='for')} {telling.when()}"
    return telling.scope()


def _met(telling: Telling) -> str:
    count, name = telling.table.row_count, telling.query.group_by[-1]
    groups = describe.groups_noun(telling.subject, name, telling.lang, count)
    text = telling.say("met", n=count, groups=groups, conditions=_conditions(telling), scope=_scope(telling))
    return f"{text}: {_members(telling)}" if count else text


def _rolled_up(telling: Telling) -> list[str]:
    query, texts = telling.query, []
    inner, first = query.group_by[-1], query.measures[0].column
    groups = describe.groups_noun(telling.subject, inner, telling.lang)
    for row in telling.table.rows[:NAMED]:
        if row["groups"] is None:
            continue
        facts = {"n": row["groups"], "groups": groups, "scope": _scope(telling)}
        if query.rollup != Agg.COUNT:
            label = describe.say(telling.lang, f"agg_{query.rollup}", label=telling.table.column(first).label)
            group = describe.group_label(telling.subject, inner, telling.lang)
            if query.having:
                facts["groups"] = f"{groups} {telling.say('having', conditions=_conditions(telling))}"
            text = telling.say(
                "count_per_group" if first == COUNT and query.rollup == Agg.MEAN else "per_group",
                things=telling.things(),
                label=label,
                group=group,
                value=_figures(telling, row),
                **facts,
            )
        elif query.having:
            out_of = formats.number(row["out_of"], telling.lang)
            text = telling.say("met_of", of=out_of, conditions=_conditions(telling), **facts)
            text += f" ({formats.amount(shaping.percent(row['groups'], row['out_of']), '%', telling.lang)})"
        else:
            text = telling.say("counted", **facts)
        texts.append(
            f"{_member(telling, row)}: {text}"
            if [key for key in _keys(telling) if not is_bucket(key) or key != inner]
            else text
        )
    return texts
