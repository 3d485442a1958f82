"""Measuring: one grouped query, in which the database aggregates, and a row for each group."""

from collections import defaultdict
from datetime import datetime, timedelta
from typing import Any

from django.db.models import Count, F, Max, Min, Q, QuerySet

from core.deadlines import check_deadline
from core.refusals import NotRecorded, Refusal
from domains.catalog import Agg, Kind
from domains.query import describe, grains
from domains.query.buckets import Bucket
from domains.query.conditions import any_of, passing, spellings
from domains.query.figures import FieldFigure, Figure, Group, figure_for, own_unit_key
from domains.query.selection import Selection, as_time, iso
from domains.query.showing import Shown, column_type, has_own_units, unit_field
from domains.query.spec import Period, bucket_seconds, is_bucket
from domains.query.table import Column
from domains.rollups import reading as rollups

MAX_GROUPS = 200_000
MAX_SECOND_PASSES = 10_000  # a median, deviation or latest value takes one more query for each group
MAX_TIMED_GROUPS = 50


def _is_one_of(key: str, values: list[Any]) -> Q:
    listed = Q(**{f"{key}__in": values})
    return listed | Q(**{f"{key}__isnull": True}) if None in values else listed


class Grouping:
    """After construction: `columns`, `rows`, and the `groups` that the rows were finished from."""

    def __init__(self, selection: Selection) -> None:
        self.selection, self.query, self.scope = selection, selection.query, selection.scope
        self.figures = self._figures()
        fields = (figure.field for figure in self.figures.values() if figure.field)
        self._own_units = {own_unit_key(field): field.unit_attr for field in fields if has_own_units(field)}
        self.unmixed = self._unmixed()
        self.keys = self._keys()
        self.groups = self._fetch()
        self.matched = sum(group["matched"] for group in self.groups)
        # What keeps rows apart without having been asked for, such as the currency, where it varies.
        self.splits = [k for k in self.keys if k not in self.query.group_by and self._varies(k)]
        self.apart = [name for name in self.unmixed if self._varies(name)]  # those, and the ones that were asked for
        self.groups += self._absent_members() + self._quiet_buckets()
        self.columns: list[Column] = [self._key_column(name) for name in (*self.splits, *self.query.group_by)]
        self.rows: list[dict[str, Any]] = [self._key_values(group) for group in self.groups]
        for name, figure in self.figures.items():
            self._finish(name, figure)

    def rows_of(self, group: Group) -> QuerySet[Any]:
        rows = self.rows_in([group])
        if self.query.bucket:  # lets the database use its index on time
            rows = rows.filter(**{f"{self.scope.path(self.selection.time)}__range": (group["first"], group["last"])})
        return rows

    def rows_in(self, groups: list[Group]) -> QuerySet[Any]:
        """The records of these groups."""
        keys = {f"key_{name}": key for name, key in self.keys.items()}
        rows = self.selection.rows.alias(**keys)
        groups = [group for group in groups if group["matched"]]
        if not groups or not keys:
            return rows if groups else rows.none()
        # The key with the most values is listed, for each combination of the others.
        *others, widest = sorted(keys, key=lambda key: len({group[key] for group in groups}))
        listed: dict[tuple[Any, ...], list[Any]] = defaultdict(list)
        for group in groups:
            listed[tuple(group[key] for key in others)].append(group[widest])
        return rows.filter(
            any_of(
                Q(
                    *(_is_one_of(key, [value]) for key, value in zip(others, shared, strict=True)),
                    _is_one_of(widest, own),
                )
                for shared, own in listed.items()
            )
        )

    def _figures(self) -> dict[str, Figure]:
        first, *others = self.query.measures
        part = Q(*(passing(self.scope, condition) for condition in self.query.share))
        figures = {first.column: figure_for(self.selection, first, "m0_", part)}
        if self.query.share:
            figures["whole"] = figure_for(self.selection, first, "whole_")
            if not figures["whole"].is_additive:
                raise Refusal("share: the first measure must be a count or a sum.")
        return figures | {m.column: figure_for(self.selection, m, f"m{n}_") for n, m in enumerate(others, 1)}

    @property
    def shared(self) -> dict[str, Any]:
        """The one currency, plan or tag of all the rows, which therefore has no column."""
        names = [name for name in self.keys if name not in (*self.splits, *self.query.group_by)]
        return {name: self._key_value(self.groups[0], name) for name in names if self.matched}

    def _unmixed(self) -> list[str]:
        """The fields across which the measures are never added or averaged."""
        subject, names = self.selection.subject, list[str]()
        for figure in self.figures.values():
            if figure.field and figure.agg not in (Agg.COUNT, Agg.DISTINCT) and figure.field.kind == Kind.NUMBER:
                names += subject.never_mixed
                if has_own_units(figure.field) and (name := unit_field(subject, figure.field)):
                    names.append(name)
        return list(dict.fromkeys(names))

    def _keys(self) -> dict[str, Any]:
        keys = {}
        for name in self.query.group_by:
            self.scope.require(self.selection.time if is_bucket(name) else name)
            keys[name] = self._bucket(name) if is_bucket(name) else self.scope[name]
        return keys | {name: self.scope[name] for name in self.unmixed}

    def _bucket(self, name: str) -> Any:
        time = self.selection.subject.by_name[self.selection.time]
        if time.kind == Kind.DATE and bucket_seconds(name):
            raise NotRecorded(self.scope.say("only_daily"))
        return Bucket(name).number(self.scope, time.name, *self._extent())

    def _extent(self) -> tuple[datetime, datetime]:
        """The part of the period that the records cover."""
        first, last = map(as_time, self.selection.covers or (self.scope.caller.now,) * 2)
        period = self.query.period or Period()
        return max(first, period.start or first), min(last, period.end - timedelta(seconds=1) if period.end else last)

    def _quiet_buckets(self) -> list[Group]:
        """A month with no incidents is a month with 0, in an average and in a chart."""
        query, name = self.query, self.query.bucket
        if not name or self.selection.is_full_log or not self.groups:
            return []
        is_averaged_over = query.rollup and query.group_by[-1] == name
        if not is_averaged_over and (query.group_by != [name] or self.splits):
            return []
        series: dict[tuple[Any, ...], set[int]] = defaultdict(set)
        outer = [f"{part}_{key}" for key in self.keys if key != name for part in ("key", "name")]
        outer += self._own_units
        outer = [key for key in outer if key in self.groups[0]]
        for group in self.groups:
            series[tuple(group[key] for key in outer)].add(group[f"key_{name}"])
        first, last = map(Bucket(name).number_at, self._extent())
        if (last - first) * len(series) > MAX_GROUPS:
            raise Refusal(self.scope.say("too_many_groups", n=MAX_GROUPS))
        return [
            dict(zip(outer, values, strict=True)) | {"matched": 0, f"key_{name}": number}
            for values, seen in series.items()
            for number in range(first, last + 1)
            if number not in seen
        ]

    def _fetch(self) -> list[Group]:
        selection, time = self.selection, self.selection.time
        parts: dict[str, Any] = {"matched": Count("pk")}
        for figure in self.figures.values():
            parts |= {figure.prefix + name: part for name, part in figure.parts().items()}
        if time:
            parts |= {"first": Min(self.scope[time]), "last": Max(self.scope[time])}
        if selection.subject.is_periodic and self.scope.may_have_months():
            parts["last_month"] = Max("date", filter=grains.MONTHLY)
        dated = self.scope.present(time) if self.query.bucket else Q()
        keys = {f"key_{name}": key for name, key in self.keys.items()}
        groups = rollups.grouped(selection.rows.filter(dated), keys, parts, self._kept_whole(), MAX_GROUPS + 1)
        slow = any(figure.agg in (Agg.STDDEV, Agg.MEDIAN, Agg.LATEST) for figure in self.figures.values())
        if len(groups) > (most := MAX_SECOND_PASSES if slow else MAX_GROUPS):
            raise Refusal(self.scope.say("too_many_groups", n=most))
        self._name(groups)
        return groups if groups or self.query.group_by else [{"matched": 0}]

    def _kept_whole(self) -> dict[str, str]:
        if not (name := self.query.bucket):
            return {}
        kind = self.selection.subject.by_name[self.selection.time].kind
        return {f"key_{name}": Bucket(name).keeps_whole(kind, *self._extent())}

    def _name(self, groups: list[Group]) -> None:
        """Groups are keyed by row ids, which spares the database a join for each record."""
        subject = self.selection.subject
        for name in self.keys:
            field = subject.by_name.get(name)
            its = ((key, attr) for key, attr in self._own_units.items() if field and attr.split("__")[0] == field.attr)
            unit_key, own = next(its, ("", ""))
            if field and field.kind == Kind.NAME and field.attr != "name":
                relation, _, unit = own.partition("__")
                named = subject.named_model(name).objects.annotate(
                    its_unit=F(unit if relation == field.attr else "name")
                )
                ids = {group[f"key_{name}"] for group in groups}
                named = named.filter(pk__in=ids - {None}) if len(ids) < 900 else named
                known = {pk: rest for pk, *rest in named.values_list("pk", "name", "its_unit")}
                for group in groups:
                    group[f"name_{name}"], its_unit = known.get(group[f"key_{name}"], (None, None))
                    group |= {unit_key: its_unit} if relation == field.attr else {}
            elif field and field.attr == own:
                for group in groups:
                    group[unit_key] = group[f"key_{name}"]

    def _varies(self, name: str) -> bool:
        return len({group.get(f"key_{name}") for group in self.groups}) > 1

    def _absent_members(self) -> list[Group]:
        """A member that the question names and no row has still gets its row."""
        if len(self.query.group_by) != 1 or self.query.rollup or not self.groups:
            return []
        (name,) = self.query.group_by
        field = self.selection.subject.by_name.get(name)
        lists = [f.values for f in self.query.filters if f.field == name and f.op == "in"]
        asked = [value for values in lists[:1] for value in values if all(value in other for other in lists[1:])]
        if not asked:
            return []
        seen = {self._key_values(group)[name] for group in self.groups}
        if field and field.kind == Kind.CATEGORY:
            asked = [v for v in asked if seen.isdisjoint(spellings(self.scope, field, str(v)))]
        elif len(seen) >= len(asked) or not seen <= set(asked):
            return []
        first = self.groups[0]
        like = {key: first[key] for key in first if key in self._own_units or key.removeprefix("key_") in self.splits}
        return [like | {"matched": 0, f"name_{name}": value} for value in asked if value not in seen]

    def _key_values(self, group: Group) -> dict[str, Any]:
        return {name: self._key_value(group, name) for name in (*self.splits, *self.query.group_by)}

    def _key_value(self, group: Group, name: str) -> Any:
        if is_bucket(name):
            return iso(Bucket(name).start(group[f"key_{name}"]))
        value = group.get(f"name_{name}", group.get(f"key_{name}"))
        return None if value == "" else int(value) if isinstance(value, float) and value.is_integer() else value

    def _key_column(self, name: str) -> Column:
        label = describe.group_label(self.selection.subject, name, self.scope.lang)
        return Column(name=name, label=label, type=Bucket(name).column_type if is_bucket(name) else "text")

    def _finish(self, name: str, figure: Figure) -> None:
        subject, lang, field = self.selection.subject, self.scope.lang, figure.field
        label = self.scope.say("whole") if name == "whole" else describe.measure_label(subject, figure.measure, lang)
        is_when = bool(field and field.is_time and figure.agg in (Agg.MIN, Agg.MAX))
        column = Column(name=name, label=label, type=column_type(field) if field and is_when else "number")
        self.columns.append(column)

        unit_key = own_unit_key(field) if field and has_own_units(field) else ""
        by_unit: dict[Any, list[Group]] = {}
        for group in self.groups:
            by_unit.setdefault(group.get(unit_key), []).append(group)
        shown: dict[Any, Shown] = {unit: figure.shown(groups) for unit, groups in by_unit.items()}
        labels = {each.label for each in shown.values()}
        column.unit, column.unit_from = (next(iter(labels), ""), "") if len(labels) < 2 else ("", "unit")
        if column.unit_from and field and "unit" in self.keys:  # a field has that name: each unit is a key's value
            column.unit_from = unit_field(subject, field)
        elif column.unit_from and not any(other.name == "unit" for other in self.columns):
            self.columns.append(Column(name="unit", label=self.scope.say("unit")))

        timed = isinstance(figure, FieldFigure) and figure.has_a_time
        timed = timed and (figure.agg == Agg.LATEST or len(self.groups) <= MAX_TIMED_GROUPS)
        if timed:
            kind = column_type(subject.by_name[self.selection.time])
            self.columns.append(Column(name=f"{name}_at", label=self.scope.say("time_of"), type=kind))
        for group, row in zip(self.groups, self.rows, strict=True):
            check_deadline()
            its = shown[group.get(unit_key)]
            value = figure.value(group, self.rows_of)
            row[name] = value if is_when else its(value)
            if column.unit_from and "unit" not in self.keys:
                row["unit"] = its.label
            if timed and isinstance(figure, FieldFigure):
                row[f"{name}_at"] = figure.time(group, self.rows_of)
