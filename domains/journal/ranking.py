"""The order of the site's sources, and whose each import is."""

from typing import TYPE_CHECKING

from domains.journal.columns import LAST_IMPORT
from domains.models import Import, Source

if TYPE_CHECKING:
    from domains.journal.rows import Step

UNSAVED = 0  # stands for the id of a source or an import that is not stored yet


class Ranking:
    def __init__(self) -> None:
        sources = Source.ranked()
        self.order = [source.pk or UNSAVED for source in sources]  # the highest first
        self.default = next(source.pk or UNSAVED for source in sources if source.is_default)
        self._named: dict[int, int | None] = {}

    @property
    def has_several(self) -> bool:
        return len(self.order) > 1

    @property
    def may_have_had_several(self) -> bool:
        """The imports of that time stay under the edits by hand, even once the other sources are deleted."""
        return self.has_several or self.default != UNSAVED

    def source_of(self, step: "Step") -> int:
        """A row that no import gave is the default source's."""
        return self._named_by(step) or self.default

    def is_ranked(self, step: "Step") -> bool:
        """Whether it is of an import that was made while the site had several sources."""
        return self._named_by(step) is not None

    def _named_by(self, step: "Step") -> int | None:
        if not self.may_have_had_several or (pk := step.values.get(LAST_IMPORT)) is None:
            return None
        if pk not in self._named:
            self._named[pk] = Import.objects.filter(pk=pk).values_list("given_by", flat=True).first()
        return self._named[pk]

    def suppose(self, source: Source) -> None:
        """For a preview: the unsaved import is this source's. A new source ranks last."""
        if source.pk is None:
            self.order.append(max(self.order) + 1)
        self._named[UNSAVED] = source.pk or self.order[-1]
