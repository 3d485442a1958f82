"""Conditions on words: "from Chicago", "not closed", "starting with S", "with no manager"."""

from collections.abc import Iterator

from asking import site
from asking.grammar.frames import Unclear
from asking.tables.comparisons import Condition, negation_of
from asking.tables.labels import column_called
from asking.tables.pieces import Piece
from asking.tables.sheet import NotPlain, Sheet
from asking.tables.vocabulary import word_class
from asking.tagging.entries import EXACT, PART, domain_of
from asking.tagging.linked import note_on
from asking.tagging.mentions import Match
from asking.tokens import say
from domains.catalog import Field, Kind, Role
from domains.own.rules import EXPIRED
from domains.query import Filter
from domains.query.spec import Op

_PATTERNS = {"starts": "{}*", "ends": "*{}", "contains": "*{}*", "letter": "*{}*"}
_WAYS = {"from": "origin", "dari": "origin", "to": "destination", "ke": "destination"}
_OF_A_PATTERN = ("letter", "contains", "not", "which", "equals")


def _holds_words(column: Field) -> bool:
    return column.is_dimension or column.kind == Kind.TEXT


def on_patterns(sheet: Sheet) -> list[Condition]:
    found = list(_quoted_parts(sheet))
    for cue in sheet.unused("starts", "ends", "contains", "letter"):
        sought, text = _sought(sheet, cue)
        before = sheet.free(cue, -1, "column", *_OF_A_PATTERN)  # type: ignore[arg-type]
        after = sheet.free(sought[-1], 1, "column") if sought else None
        label = after if after and {"in", "di", "pada"} & set(after.lead) and not before else before
        is_a_value = cue.kind == "contains" and sought and sought[0].kind == "value" and not label
        if not text or is_a_value:
            cue.used = cue.kind == "contains" and bool(sheet.beside(cue, 1))  # "contain at least two employees"
            continue
        usual = sheet.subject.fields_with(Role.FULL_NAME) or sheet.subject.fields_with(Role.DESCRIPTION)
        if found and sheet.beside(cue, -1, "and", "or", "not") is found[-1].last:
            usual = [sheet.subject.by_name[found[-1].filters[0].field]]
        column = sheet.column(label, _holds_words) or sheet.one_of(usual, cue)
        if not column:
            raise NotPlain
        op: Op = "not_like" if negation_of(sheet, cue, label) else "like"
        sheet.use(cue, label, *sought)
        pattern = _PATTERNS[cue.kind].format(text)
        found.append(Condition(cue, sought[-1], [Filter(field=column.name, op=op, values=[pattern])]))
    return found


def _quoted_parts(sheet: Sheet) -> Iterator[Condition]:
    """As in "with 'Bay' in their name"."""
    for quote in (piece for piece in sheet.unused("quote", "value") if piece.value):
        label, before = sheet.free(quote, 1, "column"), sheet.beside(quote, -1)
        is_led = before and before.kind in _PATTERNS
        if label and "in" in label.lead and not is_led and (column := sheet.column(label, _holds_words)):
            op: Op = "not_like" if negation_of(sheet, quote) else "like"
            sheet.use(quote, label)
            yield Condition(quote, quote, [Filter(field=column.name, op=op, values=[f"*{quote.value}*"])])


def _sought(sheet: Sheet, cue: Piece) -> tuple[list[Piece], str]:
    """The pieces from the cue to the text that it looks for, and that text. A single letter may be an idle word."""
    words, tokens = [cue], sheet.tagged.tokens
    while (following := sheet.beside(words[-1], 1)) and following.kind in ("letter", "contains"):
        words.append(following)
    at = words[-1].end + any(token.text == "is" for token in tokens[words[-1].end : words[-1].end + 1])
    is_a_letter = at < len(tokens) and tokens[at].is_word and len(tokens[at].raw) == 1
    if is_a_letter and (words[-1].kind != "contains" or tokens[at].raw.isupper()):
        return [*words[1:], *(p for p in sheet.pieces if p.start == at)] or words, tokens[at].raw
    if not following or not (following.kind in ("quote", "value", "unknown") or cue.kind in ("starts", "ends")):
        return [], ""
    if following.kind in ("quote", "value") and following.value:
        return [*words[1:], following], following.value
    text = [following]
    while (more := sheet.beside(text[-1], 1)) and more.kind in ("unknown", "value") and more.start == text[-1].end:
        text.append(more)
    return [*words[1:], *text], sheet.tagged.typed(text[0].start, text[-1].end)


def find_in_texts(sheet: Sheet) -> None:
    """A name that no cell is may be a part of one: "Waterloo" of "London Waterloo"."""
    tokens = sheet.tagged.tokens
    texts = [column for column in sheet.subject.fields if column.kind == Kind.TEXT]
    for piece in sheet.unused("unknown", "quote"):
        if piece.kind == "quote" or (piece.start and tokens[piece.start].raw[0].isupper()):
            text = piece.value or sheet.typed(piece)
            holding = [column for column in texts if site.has_text(sheet.caller.user, sheet.subject, column, text)]
            holding = [column for column in holding if sheet.is_row_name(column)] or holding
            piece.cells = dict.fromkeys(holding, Match((text,), PART))
            piece.kind = "value" if holding else piece.kind


def on_values(sheet: Sheet) -> list[Condition]:
    found: list[Condition] = []
    lapsed = _lapsed_by_its_date(sheet)
    for piece in sheet.unused("value", "flag"):
        label = _label(sheet, piece)
        verb = None if label else _verb_before(sheet, piece)
        earlier = found[-1] if found and sheet.beside(piece, -1, "and", "or", "not") is found[-1].last else None
        if late := _not_on_time(sheet, piece):
            condition = late
        elif lapsed and piece is not lapsed and _means_finished(sheet, piece) and negation_of(sheet, piece):
            condition = Filter(field=sheet.subject.name_of(Role.UNFINISHED), values=[True])
        elif piece.flag and (piece is lapsed or _is_the_rule(sheet, piece, label)):
            condition = Filter(field=piece.flag.field, values=[piece.flag.value != bool(negation_of(sheet, piece))])
        else:
            column = _column(sheet, piece, label, earlier)
            is_negated = negation_of(sheet, piece, label if label and label.start < piece.start else verb)
            condition = _selecting(sheet, piece, column, bool(is_negated))
            if verb:
                meant = f"{sheet.subject.label(sheet.tagged.lang, column.name)} {condition.values[0]}"
                typed = sheet.tagged.typed(verb.start, piece.end)
                sheet.notes.append(say(sheet.tagged.lang, "read_as", typed=typed, meant=meant))
                verb.used = True
        sheet.use(piece, label, sheet.free(piece, -1, "equals"), sheet.free(piece, -1, "by"))
        found.append(Condition(label if label and label.start < piece.start else piece, piece, [condition]))
    return found


def _not_on_time(sheet: Sheet, piece: Piece) -> Filter | None:
    """What was "not closed on time" was closed late or is overdue. What is not due yet is neither."""
    name = sheet.subject.name_of
    rule = sheet.free(piece, 1, "flag") if _means_finished(sheet, piece) else piece
    if not (rule and rule.flag and rule.flag.field == name(Role.DONE_ON_TIME) and negation_of(sheet, piece)):
        return None
    sheet.use(rule)
    return Filter(
        field=name(Role.DONE_LATE), values=[True], alternatives=[Filter(field=name(Role.OVERDUE), values=[True])]
    )


def _lapsed_by_its_date(sheet: Sheet) -> Piece | None:
    """ "Expired" is a status too. Beside another status, or of one record, it says that the date has passed."""
    pieces = list(sheet.unused("value", "flag"))
    lapsed = next((piece for piece in pieces if piece.flag and piece.flag.field == EXPIRED), None)
    others = [piece for piece in pieces if piece is not lapsed]
    is_of_one = any(sheet.subject.key == (column.name,) for piece in others for column in piece.cells)
    has_a_status = any(_is_a_stage(sheet, piece) for piece in others)
    is_listed = any(sheet.unused("or", "each", "by", "split"))
    return lapsed if is_of_one or (has_a_status and not is_listed and not _are_counted_apart(sheet, lapsed)) else None


def _is_a_stage(sheet: Sheet, piece: Piece) -> bool:
    is_a_rule = piece.flag and sheet.subject.role_of(piece.flag.field) in (Role.UNFINISHED, Role.FINISHED)
    return bool(is_a_rule) or any(column.role == Role.STATUS for column in piece.cells)


def _means_finished(sheet: Sheet, piece: Piece) -> bool:
    if (status := sheet.subject.field_with(Role.STATUS)) and (match := piece.cells.get(status)):
        return all(site.meanings(status.scale).of(value) in ("completed", "closed") for value in match.values)
    return piece.flag is not None and sheet.subject.role_of(piece.flag.field) == Role.FINISHED


def _are_counted_apart(sheet: Sheet, status: Piece | None) -> bool:
    """As in "active and expired permits"."""
    for step in (-1, 1):
        link = sheet.free(status, step, "and")
        other = sheet.beside(link, step) if link and link.text in ("and", "dan", ",") else None
        if other and _is_a_stage(sheet, other) and not other.lead:
            return True
    return False


def _is_the_rule(sheet: Sheet, piece: Piece, label: Piece | None) -> bool:
    """ "Open" and "completed" take every status that means so. "Status open" and "active" are the company's word."""
    assert piece.flag
    is_stored = any(
        match.closeness == EXACT and piece.text in map(str.casefold, match.values) for match in piece.cells.values()
    )
    is_wider = sheet.subject.role_of(piece.flag.field) in (Role.UNFINISHED, Role.FINISHED, Role.OVERDUE)
    is_its_word = piece.flag.weight > 1 and is_wider and not (label and is_stored)
    return piece.kind == "flag" or is_its_word


def _label(sheet: Sheet, piece: Piece) -> Piece | None:
    """The column's name beside one of its values, which then asks for nothing."""
    status = sheet.subject.fields_with(Role.STATUS) if piece.flag else []
    before = sheet.free(piece, -1, "column", "not", "equals", "by", "which", "who", "where", "both")
    after = sheet.free(piece, 1, "column")
    is_joined = after and (not after.lead or after.lead[0] == "as")
    for label in filter(None, (before, after if is_joined else None)):
        if not label.columns.keys().isdisjoint([*piece.cells, *status]) and not sheet.free(label, -1, "each"):
            twice = sheet.free(label, -1, "column")  # "whose headquarter is located in"
            sheet.use(twice if twice and sheet.is_a_verb(label) and twice.columns.keys() & piece.cells.keys() else None)
            return label
    if before and before.is_light and sheet.is_a_verb(before):
        before.used = True  # "located in", "named"
    return None


def _verb_before(sheet: Sheet, piece: Piece) -> Piece | None:
    """The "directed" of "directed by Ang Lee" says only which column that is, and the name says so too."""
    verb = sheet.free(piece, -1, "unknown", "by")
    if not verb or not piece.cells or not (piece.lead or sheet.free(piece, -1, "by")):
        return None
    if verb.text in word_class("outcomes"):
        return None  # the games that a team won are not all that it played
    is_whole = all(match.closeness > PART for match in piece.cells.values())
    return verb if sheet.is_a_verb(verb) and is_whole and not any(map(sheet.is_row_name, piece.cells)) else None


def _column(sheet: Sheet, piece: Piece, label: Piece | None, earlier: Condition | None) -> Field:
    columns = sheet.columns(label, lambda column: column in piece.cells) or list(piece.cells)
    ways = [column_called(_WAYS[word], sheet.subject) for word in piece.lead[-2:] if word in _WAYS]
    if ways and ways[-1] and not label and not any(column in ways[-1] for column in columns):
        other_way = [column for way in set(_WAYS.values()) for column in column_called(way, sheet.subject)]
        if all(column in other_way for column in columns):
            raise NotPlain  # nothing goes to a place that things only come from
    closest = max(piece.cells[column].closeness for column in columns)
    for preferred in (
        lambda column: bool(ways) and column in ways[-1],
        lambda column: earlier is not None and column.name == earlier.filters[0].field,
        lambda column: piece.cells[column].closeness == closest,
        lambda column: not piece.cells[column].through,
        lambda column: not piece.lead and sheet.is_row_name(column),
    ):
        columns = list(filter(preferred, columns)) or columns
    if not (column := sheet.one_of(columns, piece)):
        raise NotPlain
    return column


def _selecting(sheet: Sheet, piece: Piece, column: Field, is_negated: bool) -> Filter:
    match, lang, typed = piece.cells[column], sheet.tagged.lang, sheet.typed(piece)
    if not match.values:
        raise NotPlain
    if column.kind == Kind.TEXT and match.closeness == PART:
        return Filter(field=column.name, op="not_contains" if is_negated else "contains", values=[*match.values])
    if column.kind == Kind.NAME and match.values[1:] and not match.means_all:
        what = sheet.subject.label(lang, column.name)
        raise Unclear("ambiguous", (piece.start, piece.end), match.values, text=typed, what=what)
    if match.taken_as:
        sheet.notes.append(note_on(match, typed, lang))
    if match.values[1:]:
        sheet.frame.pooled.append(column.name)
    return Filter(field=column.name, op="not_in" if is_negated else "in", values=[*match.values])


def on_blanks(sheet: Sheet) -> list[Condition]:
    """ "With no manager", "whose email is not blank" and "that have a commission"."""
    found = []
    for label in sheet.unused("column"):
        blank = sheet.free(label, 1, "blank", "not") or sheet.free(label, -1, "blank")
        negation = sheet.free(blank, -1, "not") or sheet.free(label, -1, "not", "exists", "blank")
        is_ranked = any(sheet.unused("max", "min", "most", "least"))
        is_had = (
            sheet.is_had(label)
            and not is_ranked
            and any(p.kind == "rows" for p in sheet.pieces[: sheet.pieces.index(label)])
        )
        if not (blank or negation or is_had) or not (column := sheet.column(label)):
            continue
        following = sheet.beside(label, 1)
        if not blank and following and following.kind in ("quote", "value", "number", "unknown"):
            raise NotPlain  # more is said of it
        sheet.use(label, blank, negation)
        is_missing, zero = bool(blank) != bool(negation), column.kind == Kind.NUMBER and not blank
        none = [Filter(field=column.name, op="in" if is_missing else "not_in", values=[0])] if zero else []
        if not blank and (said := _in_its_own_words(sheet, column, is_missing)):
            filters = [said]
        elif is_missing:
            filters = [Filter(field=column.name, op="missing", alternatives=none)]
        else:
            filters = [Filter(field=column.name, op="present"), *none]
        found.append(Condition(negation or label, label, filters))
    return found


def _in_its_own_words(sheet: Sheet, column: Field, is_missing: bool) -> Filter | None:
    """A row whose cell says F or None does not have the thing, though the cell is not blank."""
    held = sheet.tagged.known.values(domain_of(sheet.subject, column)) if column.kind == Kind.CATEGORY else ()
    words = {value.casefold() for value in held}
    if words == {"t", "f"}:
        return Filter(field=column.name, values=["F" if is_missing else "T"])
    if words == {"y", "t"} or not word_class("denials").isdisjoint(words):
        raise NotPlain
    return None
