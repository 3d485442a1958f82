"""Choosing the own table that a question is about, and proposing its plan."""

from dataclasses import dataclass, field

from pydantic import ValidationError

from asking import site
from asking.asides import without_asides
from asking.grammar import followups
from asking.grammar.borrowing import borrow
from asking.grammar.frames import Frame, Unclear
from asking.grammar.proposing import proposal_of
from asking.memory import Memory
from asking.pointing import asks_of_those, goes_on, loose_pronouns
from asking.proposals import Proposal
from asking.tables.cells import tagged_cells
from asking.tables.comparisons import pass_over_the_verb
from asking.tables.conditions import bind_conditions
from asking.tables.labels import columns_in, rows_in
from asking.tables.pieces import COMPARISONS, Piece, cut, names_the_rows
from asking.tables.results import bind_results
from asking.tables.sheet import NotPlain, Sheet
from asking.tables.spans import without_its_span
from asking.tables.unapplied import has_a_word_without_effect
from asking.tables.vocabulary import ALIKE, WIDER, PieceKind, word_class
from asking.tagging import Tagged
from asking.tagging.entries import PART
from asking.tagging.tags import Tag
from asking.tagging.words import CLEAR
from asking.tokens import runs_of, say
from core.caller import Caller
from core.phrases import listed
from core.refusals import NotRecorded, Refusal
from domains.catalog import SUBJECTS, Agg, Role, Subject

_MOST_TRIED = 3
_HALF = 0.5  # of a label, as "goals" is of Home goals
_NOUN = 3  # the evidence that a table's own name is, where a column's is up to 1
_LEAD_TO_A_FIGURE = (*COMPARISONS, "between", "number", "max", "min", "most", "least", "frequent", "fewest")
_HARMLESS: tuple[PieceKind, ...] = (
    *("rows", "and", "which", "who", "where", "when", "list", "exists", "details", "distinct", "split", "current"),
)


@dataclass
class Found:
    """A plan, or why a question that is plainly about the table has none."""

    proposals: list[Proposal] = field(default_factory=list)
    doubt: Exception | None = None
    is_named: bool = False  # by a word that no shipped subject with records has


def propose(tagged: Tagged, caller: Caller, before: Memory) -> Found:
    tables = [subject for subject in SUBJECTS.values() if subject.is_own and site.may_read(caller.user, subject)]
    evidence = {subject: _evidence(tagged, subject) for subject in tables}
    likeliest = sorted((s for s in tables if evidence[s]), key=lambda subject: -evidence[subject])[:_MOST_TRIED]
    sheets = [_sheet(tagged, subject, caller) for subject in likeliest]
    named = list(filter(_nouns, sheets))
    last = before.frames[-1] if before.frames else None
    leans_back = goes_on(tagged) or asks_of_those(tagged) or bool(loose_pronouns(tagged))
    may_follow = last and last.about in tables and (leans_back or not named)
    if last and may_follow and (found := _found(_sheet(tagged, last.about, caller), before)).proposals:
        return found
    if last and leans_back and not named:
        return Found()
    lender = before if last and loose_pronouns(tagged) else None
    read = [
        (sheet, _found(sheet, lender=lender)) for sheet in sheets if sheet in named or _is_told_by_its_columns(sheet)
    ]
    read = [(sheet, found) for sheet, found in read if found.proposals or found.doubt]
    best = [(sheet, found) for sheet, found in read if _weight(sheet) == max(_weight(each) for each, _ in read)]
    if best[1:]:
        labels = listed((sheet.subject.label(tagged.lang) for sheet, _ in best), tagged.lang, "or")
        return Found(doubt=Unclear("which_table", tables=labels))
    return best[0][1] if best else Found()


def _evidence(tagged: Tagged, subject: Subject) -> float:
    """Enough to say which tables are worth reading the question for."""
    nouns, columns = rows_in(tagged.tokens, subject), columns_in(tagged.tokens, subject)
    labels = {start: max(fits.values()) for (start, _), fits in columns.items()}
    cells = {start for start, _ in tagged_cells(tagged, subject)}
    common = {start for start in labels if tagged.tokens[start].text in word_class("common_labels")}
    of_labels = sum(fit / 2 if start in common else fit for start, fit in labels.items())
    return _NOUN * max(nouns.values(), default=0) + of_labels + len(cells)


def _sheet(tagged: Tagged, subject: Subject, caller: Caller) -> Sheet:
    places, notes = without_asides(tagged)
    whole = cut(tagged, list(range(len(tagged.tokens))), subject, caller.user)
    aside = [piece for piece in whole if piece.start not in places]
    is_prose = any(piece.kind == "unknown" for piece in aside)  # in which a column's word is by chance
    narrowing = ("value",) if is_prose else ("column", "value", "number")
    if any(piece.kind in narrowing and not piece.is_light for piece in aside):
        return Sheet(tagged, subject, caller, whole, Frame(subject=subject.name))  # it may narrow the rows
    pieces = [piece for piece in whole if piece not in aside]
    remarks = runs_of(i for i in range(len(tagged.tokens)) if i not in places)
    return Sheet(tagged, subject, caller, pieces, Frame(subject=subject.name), list(notes), remarks)


def _nouns(sheet: Sheet) -> list[range]:
    """Where the table is named: alone, or within a column's name such as "contract value"."""
    pieces = [piece for piece in sheet.pieces if piece.kind in ("rows", "column")]
    stretches = [range(*at) for at, fit in rows_in(sheet.tagged.tokens, sheet.subject).items() if fit >= WIDER]
    return [
        each
        for each in stretches
        if any(
            p.start <= each.start and each.stop <= p.end and (p.kind == "rows" or len(each) < p.end - p.start)
            for p in pieces
        )
    ]


def _weight(sheet: Sheet) -> float:
    def of(piece: Piece) -> float:
        return (
            _NOUN * piece.value
            if piece.kind == "rows"
            else 1
            if piece.cells
            else max(piece.columns.values(), default=0)
        )

    return sum(map(of, sheet.pieces))


def _is_told_by_its_columns(sheet: Sheet) -> bool:
    """A question that names no table needs a column of it in full, or a column and a value."""
    labels = [max(piece.columns.values()) for piece in sheet.unused("column") if not piece.is_light]
    is_counted = any(sheet.unused("count", "column"))
    cells = [piece for piece in sheet.unused("value") if any(match.closeness > PART for match in piece.cells.values())]
    asks_a_party = any(column.role == Role.PARTY for piece in sheet.unused("column") for column in piece.columns)
    is_of_another = not asks_a_party and any(not piece.value for piece in sheet.unused("rows"))  # "the price of oil"
    is_a_row = any(sheet.is_row_name(column) for piece in cells for column in piece.cells)
    is_a_figure = any(sheet.unused("count", "sum", "mean")) and not any(sheet.unused("unknown"))
    is_called = max(labels, default=0) >= (_HALF if is_a_figure and not sheet.is_series else ALIKE)
    return not is_of_another and (is_called or is_a_row or len(cells) + is_counted > 1)


def _found(sheet: Sheet, before: Memory | None = None, lender: Memory | None = None) -> Found:
    """With `before`, the question is read as a follow-up. `lender` has what its pronoun stands for."""
    is_named, sheet.last = _is_named_alone(sheet), before.frames[-1] if before else None
    if _asks_for_a_definition(sheet):
        return Found(doubt=NotRecorded(say(sheet.tagged.lang, "no_definitions")), is_named=is_named)
    try:
        _read(sheet)
        frame = _edited(sheet, before) if before else sheet.frame
        if lender:
            frame = borrow(frame, lender.frames[-1], sheet.tagged.known, sheet.caller, lender.focus)
        proposal = proposal_of("table", [frame], sheet.caller)
    except (NotPlain, ValidationError):
        return Found(doubt=Unclear("cannot_combine") if _is_beyond_the_grammar(sheet) and not before else None)
    except (Unclear, Refusal) as doubt:
        is_understood = not any(sheet.unused("unknown"))
        return Found(doubt=doubt if is_understood else None, is_named=is_named)
    proposal.effects = dict.fromkeys(range(len(sheet.tagged.tokens)), sheet.subject.name)
    proposal.remarks = sheet.remarks
    proposal.notes, proposal.follows_up = list(dict.fromkeys(sheet.notes)), before is not None
    return Found([proposal], is_named=is_named)


def _asks_for_a_definition(sheet: Sheet) -> bool:
    """That is for the documents."""
    text = " ".join(token.text for token in sheet.tagged.tokens)
    opens_so = any(text.startswith(f"{opening} ") for opening in word_class("asks_a_definition"))
    return opens_so and not any(sheet.unused("number", "period", "count", "sum", "mean", "max", "min"))


def _names_a_ratio(sheet: Sheet) -> bool:
    """The grammar reads those. Their words, one by one, may be columns' too."""
    tags = (tag for tag in sheet.tagged.tags if tag.sense.subject == sheet.subject.name)
    return any(
        tag.sense.field in sheet.subject.ratio_by_name
        and not any(p.start <= tag.start and tag.end <= p.end and _is_surely_its_own(p, tag) for p in sheet.pieces)
        for tag in tags
    )


def _is_surely_its_own(piece: Piece, ratio: Tag) -> bool:
    """ "Utilisation" is only akin to a column called Spent."""
    is_longer = piece.end - piece.start > ratio.end - ratio.start
    is_its_label = any(piece.text == str(column.own).casefold() for column in piece.columns)
    return piece.kind == "value" or (piece.kind == "column" and (is_longer or is_its_label))


def _is_beyond_the_grammar(sheet: Sheet) -> bool:
    """The grammar knows logs and registers with due dates. Of a plain table's known words it would make a guess."""
    is_plain = not (sheet.is_series or sheet.subject.field_with(Role.DUE_DATE, Role.DONE_DATE, Role.OVERDUE))
    return (
        is_plain
        and not (any(sheet.unused("unknown")) or _names_a_ratio(sheet))
        and any(map(names_the_rows, sheet.pieces))
    )


def _is_named_alone(sheet: Sheet) -> bool:
    def is_shipped_too(noun: range) -> bool:
        tags = (tag for tag in sheet.tagged.tags if tag.start <= noun.start and noun.stop <= tag.end)
        senses = (
            tag.sense for tag in tags if tag.sense.kind in ("hint", "field", "flag") and tag.sense.weight >= CLEAR
        )
        rivals = (SUBJECTS[sense.subject] for sense in senses)
        return any(not rival.is_own and site.has_rows(sheet.caller.user, rival) for rival in rivals)

    return not all(map(is_shipped_too, _nouns(sheet)))


def _read(sheet: Sheet) -> None:
    if has_a_word_without_effect(sheet):
        raise Unclear("cannot_combine")
    if _names_a_ratio(sheet):
        raise NotPlain
    bind_conditions(sheet)
    bind_results(sheet)
    _pass_over_verbs(sheet)
    frame = sheet.frame
    sheet.use(*(piece for piece in sheet.unused("each") if frame.group_by and piece is sheet.pieces[-1]))
    if any(not piece.used and piece.kind not in _HARMLESS and not _is_idle(piece) for piece in sheet.pieces):
        raise NotPlain
    if any(sheet.unused("split")) and not frame.group_by:
        raise NotPlain
    if any(sheet.unused("current")):
        if sheet.is_series and not (sheet.size and sheet.size.aggregate == Agg.LATEST):
            raise NotPlain
        frame.cues.add("current")
    frame.cues |= {"noun"} if any(map(names_the_rows, sheet.pieces)) else set()
    frame.cues |= {"exists"} if any(sheet.unused("exists")) else set()


def _pass_over_verbs(sheet: Sheet) -> None:
    """The "seat" of "halls that seat over 300 people" only leads to a figure whose column is named too."""
    asked = (
        sheet.subject.by_name.get(name) for name in (*sheet.frame.shown, *sheet.frame.group_by, *sheet.frame.which)
    )
    if sheet.pieces and (date := next((column for column in asked if column and sheet.is_when(column)), None)):
        pass_over_the_verb(sheet, sheet.pieces[-1] if sheet.pieces[-1].kind == "unknown" else None, date)
    if sheet.is_series and not sheet.subject.field_with(Role.STATUS, Role.DONE_DATE):  # all that a log holds is done
        sheet.use(*(verb for verb in sheet.unused("unknown") if verb.text in word_class("done")))
    for verb in sheet.unused("unknown") if sheet.tagged.lang == "en" else ():
        before, after = sheet.beside(verb, -1), sheet.beside(verb, 1)
        label = after and sheet.beside(after, 1, "number", "and", "count", "or_more", "or_less", *COMPARISONS)
        is_a_verb = before and before.kind in ("rows", "who", "which") and sheet.typed(verb).islower()
        leads = after and after.used and after.kind in _LEAD_TO_A_FIGURE and set(after.lead) <= {"the", "for", "a"}
        if is_a_verb and leads and label and label.used and (columns := sheet.columns(label, sheet.is_quantity)):
            verb.used, meant = True, sheet.subject.label("en", columns[0].name)
            sheet.notes.append(say("en", "read_as", typed=sheet.typed(verb), meant=meant))


def _is_idle(piece: Piece) -> bool:
    """A filler that had another reading, for which no step had a use."""
    return piece.is_light and piece.kind in ("by", "each", "or", "amount", "unit", "between", "contains")


def _edited(sheet: Sheet, before: Memory) -> Frame:
    new, last = sheet.frame, before.frames[-1]
    new.cues -= {"noun"} if any(sheet.unused("list")) else {"noun", "list"}
    if any(sheet.unused("who")) and not new.filled:
        new.shown = _parties(sheet)
    if not new.periods and any(piece.kind == "period" for piece in sheet.pieces):
        last = without_its_span(last)
    if not (new.filled or new.cues):
        raise NotPlain
    if new.which and not new.ranks and (last.ranks or not last.has("count")):
        new.shown, new.which = new.which, []
    is_its = loose_pronouns(sheet.tagged) or any(token.possessed for token in sheet.tagged.tokens)
    new.cues.add("that" if is_its or asks_of_those(sheet.tagged) else "follow")
    return followups.edit(last, new, before.focus)


def _parties(sheet: Sheet) -> list[str]:
    return [name for name, entry in sheet.subject.words["fields"].items() if "who" in entry.get("asks", "")]
