"""The source that a name stands for."""

from difflib import get_close_matches

from django.utils.translation import gettext as _

from core.access import Person, can
from core.phrases import first_of
from core.refusals import Refusal
from domains.keys import name_key
from domains.models import Source

_ALIKE = 0.75


def source_for_import(name: str, user: Person) -> Source:
    """The default source for no name, and an unsaved one for a new name. A name that looks mistyped is refused."""
    name, sources = " ".join(name.split()), Source.ranked()
    if known := Source.called(name) if name else next(source for source in sources if source.is_default):
        return known
    by_key = {name_key(each): source for source in sources for each in source.names}
    if near := get_close_matches(name_key(name), by_key, 1, _ALIKE):
        message = _("There is no source “%(name)s”. Did you mean %(near)s? If it is a new one, add it under Sources.")
        raise Refusal(message % {"name": name, "near": by_key[near[0]]})
    if not can(user, "add", Source):
        message = _("There is no source “%(name)s”, and you may not add one. The sources are: %(sources)s.")
        raise Refusal(message % {"name": name, "sources": first_of(sources)})
    longest = Source._meta.get_field("name").max_length or 0
    if len(name) > longest or not any(map(str.isalpha, name)):
        raise Refusal(
            _("A source's name has at least one letter, and at most %(most)d characters.") % {"most": longest}
        )
    return Source(name=name)
