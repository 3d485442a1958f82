"""Random imports, edits, renames, merges, deletions and undos, against a model that knows nothing of layers.

In the model, every value that was ever given is a gift to one well's day. A cell holds its last gift that is neither
undone nor hidden by a deletion, and a merge makes two wells one.
"""

from dataclasses import dataclass, field
from datetime import date
from io import StringIO
from itertools import count

import pytest
from django.core.management import call_command
from django.db import transaction
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st

from domains.models import ChangeSet, Production, Well
from domains.names import find_ids
from tests.admin.pages import act, edit, told, url

WELLS, DAYS, PRODUCTS = (0, 1, 2), (1, 2), ("oil", "gas")


@dataclass(eq=False)
class Change:
    id: int
    source: int | None
    gifts: list = field(default_factory=list)  # (well, day, product, value)
    hides: set = field(default_factory=set)  # (change, well, day)
    merges: tuple = ()  # the duplicate, and the well that is kept
    is_undone: bool = False


class Site:
    def __init__(self, client, folder):
        self.client, self.file = client, folder / "daily.csv"
        self.changes, self.numbers = [], count(100)

    @property
    def standing(self):
        return [change for change in self.changes if not change.is_undone]

    def kept(self, well):
        merges = dict(change.merges for change in self.standing if change.merges)
        while well in merges:
            well = merges[well]
        return well

    def gifts(self):
        hidden = {hide for change in self.standing for hide in change.hides}
        return [(c, *gift) for c in self.standing for gift in c.gifts if (c, *gift[:2]) not in hidden]

    def expected(self):
        return {(self.kept(well), day, product): value for _change, well, day, product, value in self.gifts()}

    def well(self, number):
        """By its first name, whatever has become of that."""
        return Well.objects.filter(pk__in=find_ids(Well, [f"W-{number}"]).values()).first()

    def row(self, well, day):
        return Production.objects.filter(well=self.well(well), date=date(2025, 3, day)).first()

    def done(self, **what):
        last = ChangeSet.objects.first()
        assert last.pk not in [change.id for change in self.changes]
        self.changes.append(Change(last.pk, last.source_id, **what))

    def load(self, rows, products, repeats):
        held = self.expected() if repeats else {}
        rows = sorted({(self.kept(well), day) for well, day in rows})
        cells = {(*row, p): held.get((*row, p)) or next(self.numbers) for row in rows for p in products}
        lines = [[f"W-{w}", f"2025-03-0{d}", *(str(cells[w, d, p]) for p in products)] for w, d in rows]
        self.file.write_text("\n".join(map(",".join, [["well", "date", *(f"{p} (Sm3)" for p in products)], *lines])))
        call_command("import_data", "production", str(self.file), stdout=StringIO())
        self.done(gifts=[(*cell, value) for cell, value in cells.items()])

    def edit(self, well, day, product):
        if row := self.row(well, day):
            value, well = next(self.numbers), self.kept(well)
            assert edit(self.client, row, **{f"{product}_sm3": value, f"{product}_unit": "Sm3"}).status_code == 302
            self.done(gifts=[(self.owner(well, day, product), day, product, value)])

    def owner(self, well, day, product):
        """Of merged wells, an edit is for the one whose value it corrects, or else whose row it is."""
        gifts = [(w, p) for _change, w, d, p, _value in self.gifts() if (self.kept(w), d) == (well, day)]
        owners = [w for w, p in gifts if p == product] or [w for w, _product in gifts]
        return well if well in owners else owners[-1]

    def delete(self, well, day):
        if row := self.row(well, day):
            hides = {(c, w, d) for c, w, d, *_cell in self.gifts() if (self.kept(w), d) == (self.kept(well), day)}
            act(self.client, Production, "delete_selected", [row], confirmed=1)
            self.done(hides=hides)

    def rename(self, well):
        if row := self.well(well):
            assert edit(self.client, row, name=f"Renamed {next(self.numbers)}").status_code == 302
            self.done()

    def merge(self, kept, duplicate):
        rows = [self.well(kept), self.well(duplicate)]
        if None in rows or rows[0] == rows[1]:
            return
        kept, duplicate, held = self.kept(kept), self.kept(duplicate), self.expected()
        clash = any(held.get((kept, *cell), value) != value for (w, *cell), value in held.items() if w == duplicate)
        answer = told(act(self.client, Well, "merge_selected", rows, confirmed=1, keep=rows[0].pk))
        assert ("Nothing was merged" in answer) == clash
        if not clash:
            self.done(merges=(duplicate, kept))

    def undo(self, number):
        if not self.standing:
            return
        change = self.standing[-1 - number % len(self.standing)]
        page = (
            url(ChangeSet, "change", change.id)
            if change.source is None
            else f"/admin/domains/import/{change.source}/act/"
        )
        answer = told(self.client.post(page, {"undo": 1, "confirmed": 1}))
        change.is_undone = "is undone" in answer
        # Only a later merge may stand in the way.
        assert change.is_undone or any(other.merges and other.id > change.id for other in self.standing), answer

    def check(self):
        self.client.cookies.pop("messages", None)
        wells = {number: well.pk for number in WELLS if (well := self.well(number))}
        stored = {
            (row["well_id"], row["date"].day, product): row[f"{product}_sm3"]
            for row in Production.objects.values()
            for product in PRODUCTS
            if row[f"{product}_sm3"] is not None
        }
        assert stored == {(wells.get(well), *cell): value for (well, *cell), value in self.expected().items()}
        assert Production.objects.count() == len({cell[:2] for cell in stored})


wells, days = st.sampled_from(WELLS), st.sampled_from(DAYS)
loads = st.tuples(
    st.just("load"),
    st.lists(st.tuples(wells, days), min_size=1, max_size=3),
    st.sampled_from([("oil",), ("gas",), PRODUCTS]),
    st.booleans(),
)
steps = st.one_of(
    loads,
    st.tuples(st.just("edit"), wells, days, st.sampled_from(PRODUCTS)),
    st.tuples(st.just("delete"), wells, days),
    st.tuples(st.just("rename"), wells),
    st.tuples(st.just("merge"), wells, wells),
    st.tuples(st.just("undo"), st.integers(0, 9)),
)


@pytest.mark.lengthy
@settings(
    max_examples=15, derandomize=True, deadline=None, phases=[Phase.generate], suppress_health_check=list(HealthCheck)
)
@given(st.lists(loads, min_size=2, max_size=4), st.lists(steps, min_size=8, max_size=14), st.randoms())
def test_no_value_is_ever_lost_or_doubled(staff, tmp_path, first, then, random):
    with transaction.atomic():
        site = Site(staff, tmp_path)
        for name, *arguments in [*first, *then]:
            getattr(site, name)(*arguments)
            site.check()
        for _attempt in range(len(site.standing)):
            site.undo(random.randrange(20))
            site.check()
        while site.standing:
            site.undo(0)
            site.check()
        assert not Well.objects.exists()
        transaction.set_rollback(True)
