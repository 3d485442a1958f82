"""Checking and saving a feed's settings, for the command and the admin alike."""

from collections.abc import Collection, Iterable
from dataclasses import replace
from pathlib import Path

from django.db import transaction
from django.utils.translation import gettext as _

from core.access import operator
from core.refusals import Refusal
from domains.sources.naming import source_for_import
from importing.feeds import drivers, memory
from importing.feeds.addresses import LOCAL, MASK, Address, local_path
from importing.feeds.models import Feed
from importing.feeds.receivers import RECEIVERS
from importing.kinds import find_kind

READINGS = "readings"
MAX_NODES = 5000
_WHAT_IS_READ = {"address", "query", "since", "first_day"}


def set_address(feed: Feed, address: Address) -> None:
    """A mask stands for the secret that the feed has, unless that would send it to another server or account."""
    earlier = Address.parse(feed.address)
    if masked := [name for name, value in address.secrets.items() if value == MASK]:
        kept = Address.of(feed).secrets if address.is_same_account(earlier) else {}
        if not kept.keys() >= set(masked):
            raise Refusal(_("Enter the password again, and any other secret that the address shows as ***."))
        address = address.with_secrets({name: kept[name] for name in masked})
    drivers.require(feed, address)
    if address.scheme == LOCAL:
        if address.host or not address.path:
            raise Refusal(_("Give the folder's whole path."))
        address = replace(address, path=str(local_path(address.path, feed)))
    elif address.scheme.startswith("sqlite"):
        address = replace(address, path=f"/{local_path(address.path.removeprefix('/'), feed)}")
    elif not address.host and feed.type != Feed.Type.SQL:
        raise Refusal(_("The address names no server."))
    if feed.address and address.server != earlier.server:
        feed.host_key = ""
    feed.address, feed.secrets = str(address), address.encrypted_secrets


def parse_nodes(lines: Iterable[str]) -> dict[str, str]:
    nodes: dict[str, str] = {}
    for line in filter(None, map(str.strip, lines)):
        tag, _equals, node_id = map(str.strip, line.partition("="))
        if not tag or "=" not in node_id or tag.casefold() in ("ns", "nsu"):
            raise Refusal(_("“%(line)s” is not TAG=NODE_ID, as in PT-101=ns=2;s=Line1.Pressure.") % {"line": line})
        if nodes.setdefault(tag, node_id) != node_id:
            raise Refusal(_("The tag %(tag)s has two nodes.") % {"tag": tag})
    return nodes


def check(feed: Feed) -> None:
    """Refuse settings that cannot work together."""
    if feed.kind not in RECEIVERS:
        find_kind(feed.kind)
        source_for_import(feed.source, operator())
    elif feed.type != Feed.Type.FOLDER or feed.profile or feed.source:
        raise Refusal(_("Documents come from a folder, and have no profile or source."))
    if feed.audience and feed.kind not in RECEIVERS:
        raise Refusal(_("Only documents can be limited to groups."))
    if feed.profile and feed.profile.kind != feed.kind:
        raise Refusal(_("The profile %(name)s is for another kind of record.") % {"name": feed.profile})
    if Path(feed.pattern).is_absolute() or ".." in Path(feed.pattern).parts:
        raise Refusal(_("The pattern names files within the folder, as *.csv does."))
    if any("**" in part and part != "**" for part in feed.pattern.split("/")):
        raise Refusal(_("In a pattern ** stands alone between slashes, as in **/*.csv."))
    if feed.type == Feed.Type.SQL and not feed.query.strip():
        raise Refusal(_("Give the query."))
    if feed.type == Feed.Type.OPCUA:
        _check_nodes(feed)


def _check_nodes(feed: Feed) -> None:
    from asyncua import ua

    if feed.kind != READINGS:
        raise Refusal(_("A historian gives readings. Choose that kind."))
    if not 0 < len(feed.nodes) <= MAX_NODES:
        raise Refusal(_("Name from 1 to %(most)d tags, each with its node.") % {"most": MAX_NODES})
    for node_id in feed.nodes.values():
        try:
            ua.NodeId.from_string(node_id)
        except ua.UaError:
            raise Refusal(_("“%(text)s” is not a node ID, such as ns=2;i=15.") % {"text": node_id}) from None


@transaction.atomic
def save(feed: Feed, changed: Collection[str] = ()) -> None:
    """Of a stored feed only what was changed is written. Another query may give older rows, so it starts afresh."""
    if feed.source:
        source_for_import(feed.source, operator()).save()
    if not feed.pk:
        feed.save()
        return
    feed.save(update_fields=changed)
    if _WHAT_IS_READ & set(changed):
        memory.interrupt(feed)
        if feed.type != Feed.Type.FOLDER:
            memory.rewind(feed, {})
    if feed.kind in RECEIVERS and {"address", "audience"} & set(changed):
        memory.interrupt(feed)
        memory.forget_files(feed)  # so that its documents follow their files, and take the limit


@transaction.atomic
def delete(feed: Feed) -> None:
    """Its imports and their rows stay."""
    memory.interrupt(feed)
    for delivery in memory.open_deliveries(feed):
        memory.discard_copy(delivery)
    feed.delete()
