"""Where each tag, asset, location and rig is: as staff linked it, or else as its name says.

A link made by hand is a column of its row. Those and the proposed ones are gathered in `Link`, which follows every
import, merge, rename and undo, so a proposal can never overwrite one made by hand. Nothing here passes the gate:
callers do.
"""

from domains.linking.reading import Links, links
from domains.linking.things import COLUMNS, MODELS, Thing, without_label
from domains.linking.updating import update_links

__all__ = ["COLUMNS", "MODELS", "Links", "Thing", "links", "update_links", "without_label"]
