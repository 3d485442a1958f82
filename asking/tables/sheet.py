"""What the steps share while they read a question about one table."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

from asking.grammar.frames import Frame, Unclear
from asking.tables.labels import column_called, is_a_word_for_a_key
from asking.tables.pieces import Piece
from asking.tables.vocabulary import PieceKind, word_class
from asking.tagging import Tagged
from core.caller import Caller
from core.phrases import listed
from domains.catalog import Field, Kind, Role, Subject
from domains.query.spec import is_a_series

Test = Callable[[Field], bool]


class NotPlain(Exception):
    """The question is not built in a way that these steps know. The grammar may still read it."""


@dataclass
class Sheet:
    tagged: Tagged
    subject: Subject
    caller: Caller
    pieces: list[Piece]
    frame: Frame
    notes: list[str] = field(default_factory=list)
    remarks: list[range] = field(default_factory=list)  # the tokens that were set aside
    last: Frame | None = None  # the question that this one follows up

    def unused(self, *kinds: PieceKind) -> Iterator[Piece]:
        return (piece for piece in self.pieces if piece.kind in kinds and not piece.used)

    def beside(self, piece: Piece, step: int, *skipping: PieceKind, past_used: bool = False) -> Piece | None:
        """The next piece to the left (-1) or right (1), past those of these kinds."""
        at = self.pieces.index(piece)
        for other in self.pieces[at + 1 :] if step > 0 else reversed(self.pieces[:at]):
            if other.kind not in skipping and not (past_used and other.used):
                return other
        return None

    def free(self, piece: Piece | None, step: int, kind: PieceKind, *skipping: PieceKind) -> Piece | None:
        """That piece, if it is of this kind and still unused."""
        other = self.beside(piece, step, *skipping) if piece else None
        return other if other and other.kind == kind and not other.used else None

    def use(self, *pieces: Piece | None) -> None:
        for piece in filter(None, pieces):
            piece.used = True

    def typed(self, piece: Piece) -> str:
        return self.tagged.typed(piece.start, piece.end)

    def columns(self, piece: Piece | None, test: Test = bool) -> list[Field]:
        """Those that the piece names best, of the columns that pass the test."""
        fits = {column: fit for column, fit in piece.columns.items() if test(column)} if piece else {}
        return [column for column, fit in fits.items() if fit == max(fits.values())]

    def column(self, piece: Piece | None, test: Test = bool) -> Field | None:
        return self.one_of(self.columns(piece, test), piece) if piece else None

    def one_of(self, columns: list[Field], piece: Piece) -> Field | None:
        if columns[1:]:
            labels = [self.subject.label(self.tagged.lang, column.name) for column in columns]
            raise Unclear("which_column", text=self.typed(piece), columns=listed(labels, self.tagged.lang, "or"))
        return next(iter(columns), None)

    def is_quantity(self, column: Field) -> bool:
        """A number that is no year and no code."""
        return column.kind == Kind.NUMBER and not self.subject.words["fields"][column.name].get("is_ungrouped")

    def is_when(self, column: Field) -> bool:
        """A date, or a number that is a year, as those labelled Founded or Built are."""
        is_a_participle = self.subject.label("en", column.name).casefold().endswith(("ed", "built"))
        return column.is_time or column in self.years or (column.kind == Kind.NUMBER and is_a_participle)

    def numbered(self, label: Piece | None) -> list[Field]:
        """The IDs that are called so: "a branch ID above 5" compares one, and "a branch above 5" does not."""
        words = self.tagged.tokens[label.start : label.end] if label else []
        is_called_so = any(is_a_word_for_a_key(word.text) for word in words)
        return self.columns(label, lambda column: column.kind == Kind.ID) if is_called_so else []

    def is_row_name(self, column: Field) -> bool:
        return column.role == Role.FULL_NAME or self.subject.key == (column.name,)

    @property
    def is_series(self) -> bool:
        return is_a_series(self.subject)

    @property
    def quantities(self) -> list[Field]:
        return [column for column in self.subject.fields if column.is_stored and self.is_quantity(column)]

    @property
    def years(self) -> list[Field]:
        called = {column for word in word_class("years") for column in column_called(word, self.subject)}
        return [column for column in self.subject.fields if column in called and column.kind == Kind.NUMBER]

    @property
    def times(self) -> list[Field]:
        """What dates a row where the question does not say: its time, else its years or dates."""
        if self.subject.time:
            return [self.subject.by_name[self.subject.time]]
        return self.years or [column for column in self.subject.fields if column.is_time]

    @property
    def size(self) -> Field | None:
        """What "how much" and "biggest" are about where the question does not say."""
        names = (*(self.last.measures if self.last else ()), *self.subject.summary)
        usual = [self.subject.by_name[name] for name in names if name in self.subject.by_name]
        return next(iter(usual or ([] if self.quantities[1:] else self.quantities)), None)

    def on_scale(self, piece: Piece) -> Field | None:
        """The column that an adjective such as "cheapest" implies."""
        if isinstance(piece.value, Field):
            return piece.value
        earned = ("salary",) if not {"make", "makes", "making"}.isdisjoint(piece.lead) else ()
        for label in piece.scale.labels if piece.scale else earned:
            if found := [column for column in column_called(label, self.subject) if self.is_quantity(column)]:
                return self.one_of([column for column in found if column.is_stored] or found, piece)
        return None

    def asks(self, *kinds: PieceKind) -> list[Piece]:
        """Such question words, where they open or close the question and so are no relative pronouns."""
        ends = (self.pieces[0], self.pieces[-1]) if self.pieces else ()
        return [
            piece
            for piece in self.unused(*kinds)
            if piece in ends or (piece.kind != "who" and self.free(piece, -1, "and"))
        ]

    def is_a_verb(self, piece: Piece | None) -> bool:
        return bool(piece) and (piece.text.endswith(("ed", "ing")) or piece.text in word_class("irregular_verbs"))  # type: ignore[union-attr]

    def is_had(self, piece: Piece) -> bool:
        return not word_class("has").isdisjoint(piece.lead) and "been" not in piece.lead
