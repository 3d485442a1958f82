"""Messages that ask for no figure: greetings, thanks, and requests to change data."""

from asking.grammar.reading import HARMLESS
from asking.tagging import Tagged
from asking.tagging.tags import Tag, tokens_of
from asking.tokens import grammar
from domains.catalog import SUBJECTS


def social_cue(tagged: Tagged) -> str | None:
    """ "help", "greeting" or "thanks", if the message holds nothing else."""
    idle = tokens_of(
        t for t in tagged.tags if (t.sense.kind in HARMLESS and not t.sense.subject) or t.sense.kind == "clock"
    )
    if any(not token.is_mark and i not in idle and token.text != "sumur" for i, token in enumerate(tagged.tokens)):
        return None
    kinds = {tag.sense.kind for tag in tagged.tags}
    if _asks_if_it_helped(tagged):
        return None
    if "help" not in kinds and not kinds.isdisjoint(("show", "list", "summary")):
        return None  # "give me the morning's headlines" names no records, and is a request all the same
    return next(
        (kind for kind in ("help", "greeting", "thanks") if kind in kinds), "greeting" if "clock" in kinds else None
    )


def _asks_if_it_helped(tagged: Tagged) -> bool:
    """In "did that help?" the help is not Sumur's."""
    pronouns = {tag.end for tag in tagged.tags if tag.sense.kind == "that"}
    pronouns |= {i + 1 for i, token in enumerate(tagged.tokens) if token.text in ("this", "that")}
    helps = (tag for tag in tagged.tags if tag.sense.kind == "help" and tag.end == tag.start + 1)
    return any(end <= tag.start for tag in helps for end in pronouns)


def asks_for_a_change(tagged: Tagged, is_follow_up: bool) -> bool:
    """An editing verb in the imperative. "Change in oil" and "change that to barrels" ask for none."""
    tokens = tagged.tokens
    for tag in (tag for tag in tagged.tags if tag.sense.kind in ("edit", "edit_to")):
        if _is_a_column(tagged, tag):
            continue
        at = tag.start
        if at and tokens[at - 1].text == "saya" and tokens[at].raw.startswith("di"):
            continue  # "saya ditugaskan" tells of the asker
        while at and tokens[at - 1].text in grammar("before_an_imperative"):
            at -= 1
        if (at and tokens[at - 1].text not in ",.:;!?") or (
            tokens[tag.end - 1].raw.lower().endswith("s") and tokens[tag.end - 1].text != "hapus"
        ):
            continue
        rest = [token.text for token in tokens[tag.end :]]
        if tokens[at].text in grammar("the_asker") and _goes_on_to_ask(rest):
            continue
        if tokens[tag.start].text == "close" and tag.end == tag.start + 1:
            if any(
                tag.end <= t.start <= tag.end + 2 * (rest[:1] == ["-"])
                and t.sense.kind in ("hint", "value")
                and t.sense.weight >= 3
                for t in tagged.tags
            ):
                return True
            continue
        if tag.sense.kind == "edit":
            if not (is_follow_up and tokens[tag.start].text == "remove" and len(rest) < 5):
                return True
            continue
        becomes = next((tag.end + n for n, word in enumerate(rest) if word in grammar("becomes")), None)
        if becomes is None or rest[0] in ("in", "on", "me", "of", "from", "between", "terbaru", "terakhir"):
            continue
        targets = {t.sense.kind for t in tagged.tags if t.start == becomes + 1}
        if "unit" not in targets and not (is_follow_up and becomes - tag.end <= 2):
            return True
    return False


def _goes_on_to_ask(words: list[str]) -> bool:
    """In "I need to raise an order. Who signs it?" the change is the asker's to make, and only the occasion."""
    end = next((i for i, word in enumerate(words) if word in ".,;"), len(words))
    return not grammar("asks_openly").isdisjoint(words[end:] if "?" in words else words[end : end + 2])


def _is_a_column(tagged: Tagged, verb: Tag) -> bool:
    """A column of the site's own may be called Email."""
    senses = (tag.sense for tag in tagged.tags if tag.start == verb.start and tag.sense.kind == "field")
    labels = (SUBJECTS[s.subject].label("en", s.field) for s in senses if SUBJECTS[s.subject].is_own)
    return any(label.casefold().split()[0] == tagged.tokens[verb.start].text for label in labels if verb.start)
