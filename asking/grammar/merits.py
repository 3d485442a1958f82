"""Where two subjects can read the same words, which of them is meant."""

from asking.grammar.reading import Reading
from asking.grammar.weights import FAR_LIKELIER, IMPLIED_SUBJECT, LESS_LIKELY, LIKELIER, NEARLY_AS_GOOD, UNLIKELY
from asking.tagging.tags import Tag
from domains.catalog import Entity, Purpose, Role, Subject
from domains.query.spec import is_bucket


def merit(reading: Reading) -> float:
    return reading.score + _leaning(reading)


def most_merit(tags: list[Tag], subject: Subject) -> float:
    """What no reading of these tags for this subject can exceed."""
    weights: dict[int, float] = {}
    for tag in (tag for tag in tags if tag.sense.subject in ("", subject.name)):
        weights[tag.start] = max(tag.sense.weight, weights.get(tag.start, 0))
    is_output = subject.purpose == Purpose.OUTPUT
    may_be_likelier = is_output or subject.lists or subject.field_with(Role.PRICE)  # see `_leaning`
    return sum(weights.values()) + IMPLIED_SUBJECT * is_output + FAR_LIKELIER * bool(may_be_likelier)


def _leaning(reading: Reading) -> float:
    subject, frame = reading.subject, reading.frame
    if subject.is_own:  # a word or a name that shipped records have too is first theirs
        return 0 if reading.any("hint") else -NEARLY_AS_GOOD
    if subject.trusted and not frame.named(Entity.TAG):
        return LESS_LIKELY
    if subject.is_periodic and not all(period.is_whole_days for period in frame.periods):
        return UNLIKELY  # a clock time selects the sensor
    if subject.is_periodic and _asks_for_a_days_extreme(reading):
        return UNLIKELY  # a day has one figure, so its highest is the sensor's
    if subject.purpose == Purpose.PLANS:
        return 0 if reading.any("hint", "missed", "met") else UNLIKELY
    if subject.purpose == Purpose.OUTPUT:
        return _of_output(reading)
    if subject.field_with(Role.PRICE):
        return _of_items(reading)
    if subject.lists == Entity.TAG:
        return _of_tags(reading)
    return _of_a_list_of_names(reading) if subject.lists else 0


def _asks_for_a_days_extreme(reading: Reading) -> bool:
    """Of something that a sensor of the well measures too."""
    frame, values = reading.frame, (tag.sense.value for tag in reading.tagged.tags if tag.sense.kind == "value")
    is_one_day = [period.first_day == period.last_day for period in frame.periods] == [True]
    has_a_sensor = any(match.through == Entity.TAG and match.values for match in values)
    return is_one_day and has_a_sensor and bool(frame.ranks) and len(frame.wells) == 1


def _asks_what_a_well_is(reading: Reading) -> bool:
    """ "Which field is it in?" and "is it in Merak?" ask nothing of its output."""
    frame = reading.frame
    asked = {*frame.which, *(each.field for each in frame.filters)} - {reading.subject.name_of(Entity.WELL)}
    asks_no_more = frame.filled <= {"filters", "wells", "which"} and not (reading.leftovers or frame.has("doing"))
    is_a_question = frame.which or reading.spans[0].text in ("is", "apakah")
    return len(frame.wells) == 1 and asks_no_more and bool(asked and is_a_question)


def _of_output(reading: Reading) -> float:
    frame = reading.frame
    counts_wells = reading.subject.entity_of(frame.count_of) == Entity.WELL and not frame.periods
    names_a_kind = frame.named(Role.WELL_KIND) or frame.named(Role.WELL_STATUS)
    if counts_wells and names_a_kind and not (frame.thresholds or reading.any("hint")):
        return UNLIKELY  # the register knows how many injectors there are
    if _asks_what_a_well_is(reading) and not reading.any("hint"):
        return UNLIKELY
    # A field is meant, rather than a location that has the field's name in its own.
    return LIKELIER if reading.implies_output and frame.named(Entity.FIELD) else 0


def _of_items(reading: Reading) -> float:
    """The lines of orders are read for an item, a price or a quantity. For all else the orders themselves are."""
    if reading.any("topic"):
        return FAR_LIKELIER if reading.any("hint", "weak_field") else 0
    asks_its_own = {Role.PRICE, Role.QUANTITY} & set(map(reading.subject.role_of, reading.frame.measures))
    is_named = reading.frame.has("noun") or reading.frame.named(Role.ITEM_CODE)
    return 0 if is_named or (asks_its_own and reading.any("field")) else 2 * UNLIKELY


def _of_a_list_of_names(reading: Reading) -> float:
    """A period seldom means a well's spud date unless it says so, and "best" never means its depth."""
    frame = reading.frame
    names_a_date = any(sense.field == reading.subject.time for span in reading.spans for sense in span.senses)
    is_about_time = (frame.periods or is_bucket(frame.count_of)) and not names_a_date
    if is_about_time or (reading.any("best", "worst") and not frame.measures):
        return UNLIKELY
    if _asks_what_a_well_is(reading):
        return FAR_LIKELIER
    return LIKELIER if names_a_date and reading.any("hint") else 0  # "wells drilled" are wells, and not their events


def _of_tags(reading: Reading) -> float:
    """A question is about a tag's readings unless it asks about the tag itself."""
    frame = reading.frame
    is_about_readings = frame.periods or frame.aggs or frame.ranks or frame.pick or frame.has("trend", "current")
    asked, is_named = {*frame.shown, *frame.which}, frame.named(Entity.TAG)
    if not is_about_readings and not (frame.has("count") or asked):
        return LESS_LIKELY
    if is_named and is_about_readings and not asked:
        return UNLIKELY
    return FAR_LIKELIER if is_named and asked - set(reading.subject.key) else 0
