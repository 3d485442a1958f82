"""What the answer is to hold: which columns of which rows, or which figures for which groups."""

from asking.grammar.frames import Rank
from asking.tables.figures import Figure, aggregates, in_unit
from asking.tables.labels import column_called
from asking.tables.ordering import Ordering, ordering
from asking.tables.pieces import Piece, names_the_rows
from asking.tables.sheet import NotPlain, Sheet
from asking.tables.vocabulary import AKIN, word_class
from asking.tokens import grammar
from domains.catalog import Agg, Entity, Field, Kind, Role
from domains.query.spec import COUNT, is_bucket, owners_of

_EXTREMES = (Agg.MAX, Agg.MIN)


def bind_results(sheet: Sheet) -> None:
    frame, order = sheet.frame, ordering(sheet)
    figures = aggregates(sheet)
    frame.group_by = _groups(sheet, has_figures=bool(figures))
    figures += [Figure(sheet.subject.by_name[name], agg) for name, agg in frame.paired.items()]
    figures += _amounts(sheet, figures, order)
    labels = _labels(sheet)
    is_of_its_row = labels and (not frame.group_by or any(map(sheet.is_row_name, _columns(sheet, labels))))
    if is_of_its_row and [figure.agg in _EXTREMES for figure in figures] == [True] and not (order or frame.thresholds):
        order, figures = Ordering(Figure(figures[0].column), figures[0].agg == Agg.MAX, 1, labels[0]), []
    if any(each.field in sheet.subject.ratio_by_name for each in frame.thresholds):
        _as_shares(sheet, figures, order, labels)
    elif figures or frame.thresholds or _ranks_groups(sheet, order, labels):
        _as_groups(sheet, figures, order, labels)
    else:
        _as_rows(sheet, order, labels)


def _groups(sheet: Sheet, has_figures: bool) -> list[str]:
    found = []
    for cue in sheet.unused("each", "by", "every"):
        label = cue if cue.kind == "every" else sheet.beside(cue, 1, "distinct", past_used=True)
        if label and label.kind == "rows":
            sheet.use(cue)  # "each ship", unless it is "each ship type"
            label = following if (following := sheet.free(label, 1, "column")) and not following.lead else None
            is_the_agent = (
                cue.text == "by" and sheet.beside(cue, 1) is sheet.pieces[-1] and sheet.pieces[-1].text.endswith("s")
            )
            found += _row_names(sheet) if has_figures and not (label or is_the_agent) else []
        if label and cue.text == "per" and not has_figures and _are_quantities(sheet, sheet.beside(cue, -1), label):
            raise NotPlain  # "price per page" divides
        while label and not label.used and label.kind in ("column", "bucket", "every"):
            sheet.use(cue, label)
            found.append(_group_name(sheet, label))
            link = sheet.free(label, 1, "and")
            label = sheet.beside(link, 1) if link and link.text != "," else None
            label = label if label and not label.lead and not sheet.columns(label, sheet.is_quantity) else None
    return list(dict.fromkeys(found))


def _are_quantities(sheet: Sheet, *labels: Piece | None) -> bool:
    return all(sheet.columns(label, sheet.is_quantity) or (label and label.kind == "unit") for label in labels)


def _row_names(sheet: Sheet) -> list[str]:
    """ "The total revenue of each company" is by the companies' names."""
    names = [column.name for column in sheet.subject.fields_with(Role.FULL_NAME)]
    if not names:
        raise NotPlain
    return names


def _group_name(sheet: Sheet, label: Piece) -> str:
    if label.kind != "column":
        if not sheet.subject.time or label.value not in ("day", "week", "month", "quarter", "year"):
            raise NotPlain
        return str(label.value)
    columns = sheet.columns(label)
    ways = [c for c in columns if any(word in sheet.subject.label("en", c.name).casefold() for word in _ways(sheet))]
    column = sheet.one_of(ways or [column for column in columns if column.kind == Kind.CATEGORY] or columns, label)
    if not column or (column.is_time and column.name != sheet.subject.time):
        raise NotPlain
    return "day" if column.is_time else column.name


def _ways(sheet: Sheet) -> list[str]:
    """A place that things come "from" is their origin."""
    words = {token.text for token in sheet.tagged.tokens}
    return [way for word, way in (("from", "origin"), ("to", "destination")) if word in words]


def _amounts(sheet: Sheet, figures: list[Figure], order: Ordering | None) -> list[Figure]:
    """ "How much", and a log's bare measure, ask for a total where no other figure and no row is asked for."""
    sheet.use(*(label for label in sheet.unused("column") if _is_all_of_them(sheet, label)))
    frame, labels = sheet.frame, list(sheet.unused("column"))
    units = [in_unit(sheet, unit) for unit in sheet.unused("unit")]
    named = [sheet.column(label, sheet.is_quantity) for label in labels if not label.used]
    asks = frame.has("amount") or frame.group_by or (sheet.is_series and not any(sheet.unused("list", "when", "which")))
    if figures or order or frame.thresholds or not asks or not all(named):
        frame.shown += [column.name for column in units]
        return []
    columns = [column for column in (*named, *units) if column]
    is_a_stock = sheet.size and sheet.size.aggregate == Agg.LATEST
    if (
        not columns
        and (sheet.is_series or frame.has("amount"))
        and (frame.has("amount") or frame.group_by or is_a_stock)
    ):
        if not sheet.size:
            return [Figure()] if frame.group_by else []
        columns = [sheet.size]
    is_of_named_rows = any(sheet.is_row_name(sheet.subject.by_name[condition.field]) for condition in frame.filters)
    if not (frame.group_by or sheet.is_series) and (is_of_named_rows or any(c.aggregate == Agg.MEAN for c in columns)):
        return []  # each row's price is told, and not their average
    if any(sheet.is_row_name(sheet.subject.by_name[name]) for name in frame.group_by if name in sheet.subject.by_name):
        return []
    sheet.use(*labels)
    return [Figure(column) for column in columns] or ([Figure()] if frame.group_by else [])


def _is_all_of_them(sheet: Sheet, label: Piece) -> bool:
    """The stock "in the tanks" is that of all of them together."""
    is_an_owner = sheet.is_series and any(c.name in owners_of(sheet.subject) for c in sheet.columns(label))
    return is_an_owner and not {"in", "di", "across"}.isdisjoint(label.lead)


def _labels(sheet: Sheet) -> list[Piece]:
    """The columns that are asked for. A word that only seemed to name one is passed over."""
    labels = list(sheet.unused("column", "bucket"))
    dating = [sheet.subject.by_name.get(sheet.subject.time)] if any(map(is_bucket, sheet.frame.group_by)) else []
    verbs = (label for label in labels if sheet.is_a_verb(label))
    idle = [label for label in verbs if label.is_light or sheet.columns(label) == dating]  # "hired in each month"
    asked = [label for label in labels if label not in idle]
    if any(_is_a_condition(sheet, label) or _belongs_to_a_neighbour(sheet, label, asked) for label in asked):
        raise NotPlain
    sheet.use(*labels)
    return asked


def _belongs_to_a_neighbour(sheet: Sheet, label: Piece, asked: list[Piece]) -> bool:
    """As in "signed books", "above the average of their genre", and a name of two words that no column has."""
    before, after = sheet.beside(label, -1), sheet.beside(label, 1)
    if after and after.start == label.end:
        is_partly_named = min(max(piece.columns.values(), default=1) for piece in (label, after)) < AKIN
        is_an_adjective = names_the_rows(after) and sheet.tagged.lang == "en" and not sheet.is_series
        if (after in asked and is_partly_named) or (is_an_adjective and after.text.endswith("s")):
            return True
    compares = any(condition.than for condition in sheet.frame.filters)
    return bool(compares and before and before.used and not {"in", "of", "for", "within"}.isdisjoint(label.lead[:1]))


def _is_a_condition(sheet: Sheet, label: Piece) -> bool:
    """To "permits that expired", a list of every permit's expiry is no answer."""
    earlier = sheet.pieces[: sheet.pieces.index(label)]
    if any(
        other is not label and set(sheet.columns(other)) & set(sheet.columns(label))
        for other in sheet.pieces
        if other.kind == "column" and other.used
    ):
        return False  # "that earns the highest revenue"
    if "whose" in label.lead or (earlier[1:] and earlier[-1].kind == "where" and not sheet.frame.thresholds):
        return True
    if sheet.asks("who", "when", "where", "amount") or sheet.frame.has("amount") or sheet.frame.thresholds:
        return False
    is_said_of_them = sheet.is_a_verb(label) or not word_class("predicates").isdisjoint(label.lead)
    is_after_the_rows = any(map(names_the_rows, earlier)) and earlier[-1].kind != "and"
    if (
        is_after_the_rows
        and word_class("leads_to_more").intersection(label.lead)
        and grammar("pronouns").isdisjoint(label.lead)
    ):
        return True  # "employees in a department that ..."
    follows_the_rows = (
        bool(earlier) and earlier[-1].kind in ("rows", "who", "which") and any(map(names_the_rows, earlier))
    )
    return is_said_of_them and follows_the_rows and sheet.typed(label).casefold() not in _own_labels(sheet, label)


def _own_labels(sheet: Sheet, label: Piece) -> set[str]:
    """A column may be called Rating, which only looks like a verb."""
    return {name for c in label.columns if (name := sheet.subject.label("en", c.name).casefold()).endswith("ing")}


def _columns(sheet: Sheet, labels: list[Piece]) -> list[Field]:
    times = [sheet.subject.by_name[sheet.subject.time]] if sheet.subject.time else []
    found = (column for label in labels for column in (sheet.columns(label) if label.kind == "column" else times))
    return list(dict.fromkeys(found))


def _ranks_groups(sheet: Sheet, order: Ordering | None, labels: list[Piece]) -> bool:
    """ "Which country has the highest capacity" ranks countries. "The country of the largest plant" ranks plants."""
    if not order:
        return False
    if not order.by.column or order.by.agg or (sheet.frame.group_by and order.cue):
        return True
    adds_up = sheet.is_quantity(order.by.column) and order.by.column.aggregate == Agg.SUM
    if sheet.is_series and adds_up and not labels and _asked_by_word(sheet):
        return True
    if sheet.tagged.lang == "id":
        labels = [label for label in labels if sheet.columns(label) != [order.by.column]]
    if not order.cue or len(labels) != 1 or not sheet.is_quantity(order.by.column):
        return False
    (label,), cue = labels, order.cue
    if label.kind == "bucket":
        return True
    is_a_kind = all(
        not sheet.is_row_name(c) and not c.is_time and not sheet.is_quantity(c) for c in sheet.columns(label)
    )
    nouns = [piece for piece in sheet.pieces if names_the_rows(piece) and sheet.beside(piece, 1) is not label]
    if sheet.tagged.lang == "id" and adds_up:  # "pembeli dengan volume lifting terbesar" ranks the buyers
        nouns = [noun for noun in nouns if noun.start < label.start or not sheet.columns(sheet.beside(noun, -1))]
    of_a_row = any(p.start < cue.start or (p is sheet.beside(cue, 1) and cue.kind in ("max", "min")) for p in nouns)
    is_a_verb = sheet.is_series and cue.kind in ("most", "least")  # "which site flared the most"
    return is_a_kind and (is_a_verb or not of_a_row or (sheet.is_series and "of" not in nouns[0].lead))


def _as_groups(sheet: Sheet, figures: list[Figure], order: Ordering | None, labels: list[Piece]) -> None:
    frame = sheet.frame
    is_by_name = order and order.by.column and not order.by.agg and not sheet.is_quantity(order.by.column)
    if order and not is_by_name:
        same = next((f for f in figures if f.column is order.by.column and not order.by.agg), order.by)
        figures = list(dict.fromkeys([same, *figures]))
    measured = {figure.column for figure in figures}
    labels = [label for label in labels if measured.isdisjoint(sheet.columns(label))]
    first = sheet.columns(labels[0]) if labels and (order or frame.thresholds) else None  # it is what is asked for
    if any(_is_no_group(sheet, label) for label in labels if sheet.columns(label) != first):
        raise NotPlain
    asked = [name for label in labels if (name := _group_name(sheet, label)) not in frame.group_by]
    asked = list(dict.fromkeys(asked)) or ([] if frame.group_by or not order else _asked_by_word(sheet))
    if any(sheet.subject.key == (name,) for name in (*asked, *frame.group_by)):
        raise NotPlain
    if order and order.limit and frame.group_by and order.by.column and not order.by.agg:  # the top row of each group
        extreme = Agg.MAX if order.descending else Agg.MIN
        figures = [Figure(order.by.column, extreme)] if not sheet.is_series else figures
        is_of_rows = order.cue and any(names_the_rows(p) and p.start < order.cue.start for p in sheet.pieces)
        asked = asked or (_row_names(sheet) if is_of_rows and not sheet.is_series else [])
        order = order if asked else None
    _set_figures(sheet, figures)
    if order and order.limit and frame.group_by and asked:
        frame.which = asked
    else:
        frame.group_by = [*frame.group_by, *asked]
    if not frame.group_by and (order or (frame.thresholds and not frame.count_of)):
        raise NotPlain
    if order:
        _rank_groups(sheet, order, bool(is_by_name))


def _as_shares(sheet: Sheet, figures: list[Figure], order: Ordering | None, labels: list[Piece]) -> None:
    """The rows, or the groups asked for, whose share passes a test."""
    groups = [_group_name(sheet, label) for label in labels]
    if (
        order
        or figures not in ([], [Figure()])
        or sheet.frame.group_by
        or groups[1:]
        or any(map(sheet.is_quantity, _columns(sheet, labels)))
    ):
        raise NotPlain
    sheet.frame.which = [name for name in groups if sheet.subject.key != (name,)]
    sheet.frame.cues |= {"count"} if figures else set()


def _is_no_group(sheet: Sheet, label: Piece) -> bool:
    """A column beside a figure is its group only as an item of the same list: "the type and the number of ships"."""
    columns = {column.name for column in sheet.columns(label)}
    is_listed = any(sheet.free(label, step, "and", "rows", "distinct") for step in (-1, 1))
    is_grouped = not columns.isdisjoint(sheet.frame.group_by)
    return not is_grouped and (not is_listed or bool(sheet.columns(label, sheet.is_quantity)))


def _asked_by_word(sheet: Sheet) -> list[str]:
    """ "Who" and "where" ask for a party and a place."""
    name = sheet.subject.name_of
    options = {
        "who": next(iter(_who(sheet)), ""),
        "where": name(Entity.LOCATION),
        "when": "day" if sheet.subject.time else "",
    }
    return [options[piece.kind] for piece in sheet.asks("who", "where", "when") if options[piece.kind]][:1]


def _who(sheet: Sheet) -> list[str]:
    """The column that holds a party, an owner or a person."""
    called = (column for word in ("owner", "employee") for column in column_called(word, sheet.subject))
    columns = (*sheet.subject.fields_with(Role.PARTY), *called)
    return [column.name for column in columns if column.is_dimension][:1]


def _set_figures(sheet: Sheet, figures: list[Figure]) -> None:
    frame = sheet.frame
    distinct = [figure.column for figure in figures if figure.agg == Agg.DISTINCT and figure.column]
    measured = [(figure.column, figure.agg) for figure in figures if figure.column and figure.agg != Agg.DISTINCT]
    if distinct[1:] or ((distinct and (measured or Figure() in figures)) and not frame.thresholds):
        raise NotPlain
    frame.count_of = distinct[0].name if distinct else ""
    frame.measures = list(dict.fromkeys(column.name for column, _ in measured))
    frame.aggs += dict.fromkeys(agg for _, agg in measured if agg)
    is_one_each = len(measured) == len(frame.measures) > 1
    frame.paired = {column.name: agg or column.aggregate for column, agg in measured} if is_one_each else {}
    if Figure() in figures or not (measured or distinct):
        frame.cues.add("count")
    if not sheet.is_series and measured and not set(frame.group_by) <= set(sheet.subject.by_name):
        frame.cues.add("trend")  # the average of each year, and not that of the years' totals


def _rank_groups(sheet: Sheet, order: Ordering, is_by_name: bool) -> None:
    frame, column = sheet.frame, order.by.column
    if is_by_name and column and column.name not in frame.group_by:
        raise NotPlain
    by = "" if order.by.agg == Agg.DISTINCT else column.name if column else COUNT
    frame.ranks = [Rank(descending=order.descending, limit=order.limit, by=by)]
    if order.limit and len(frame.group_by) == 1 and not frame.which:
        frame.which, frame.group_by = frame.group_by, []
        is_open = column and not order.by.agg and not sheet.is_series and frame.which[0] in sheet.subject.by_name
        if is_open and order.cue and order.cue.kind in ("max", "min") and not is_by_name:
            frame.cues |= {"rows_or_groups", "columns"}  # its total, or its one highest row


def _as_rows(sheet: Sheet, order: Ordering | None, labels: list[Piece]) -> None:
    frame, subject = sheet.frame, sheet.subject
    if any(name not in subject.by_name for name in frame.group_by):
        raise NotPlain
    columns = [*(subject.by_name[name] for name in frame.group_by), *_columns(sheet, labels)]
    frame.shown, frame.group_by = list(dict.fromkeys([*(column.name for column in columns), *frame.shown])), []
    asks_who = sheet.asks("who") or any(piece.text == "siapa" for piece in sheet.unused("who"))
    asks_whose = any("whose" in piece.lead for piece in sheet.pieces[:1])
    is_one_record = len(subject.key) == 1 and frame.named(subject.key[0])
    is_tested = is_one_record and (frame.filters[1:] or frame.periods)  # its other cells say whether that holds
    asks_more = any(sheet.unused("details")) or asks_who or sheet.asks("where") or is_tested
    frame.cues |= {"columns"} if columns and not asks_more else set()
    if sheet.asks("when") and not any(map(sheet.is_when, columns)):
        if not sheet.times:
            raise NotPlain
        frame.shown.insert(0, sheet.times[0].name)
    if order and order.by.column:
        _order_rows(sheet, order, order.by.column)
    elif _asks_for_values(sheet, columns):
        frame.which, frame.shown = frame.shown, []
        frame.cues |= {"count"} if any(sheet.unused("distinct")) or any(f.among for f in frame.filters) else set()
    elif not is_one_record:
        frame.cues.add("list")
        frame.shown += _who(sheet) if (asks_who or asks_whose) and not columns and not sheet.last else []


def _order_rows(sheet: Sheet, order: Ordering, column: Field) -> None:
    rank = Rank(descending=order.descending, limit=order.limit, by=column.name, of_rows=True)
    if order.limit and column.name == sheet.subject.time and sheet.is_series:
        sheet.frame.pick = rank.model_copy(update={"by": ""})
    else:
        sheet.frame.ranks = [rank]


def _asks_for_values(sheet: Sheet, columns: list[Field]) -> bool:
    """ "The different types", and "which countries ...", ask for each value once."""
    if not 0 < len(columns) <= 3 or any(column.is_time or sheet.subject.key == (column.name,) for column in columns):
        return False
    is_of_a_group = any(condition.among and condition.field == columns[0].name for condition in sheet.frame.filters)
    is_a_kind = not columns[1:] and columns[0].is_dimension and not sheet.is_row_name(columns[0])
    is_of_rows = any(
        names_the_rows(piece) and not (sheet.is_had(piece) or "with" in piece.lead or sheet.asks("which"))
        for piece in sheet.pieces
    )
    return any(sheet.unused("distinct")) or (is_a_kind and (is_of_a_group or not is_of_rows))
