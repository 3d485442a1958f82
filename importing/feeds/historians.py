"""Reading tags' history over OPC UA, each from its last value.

A historian may get values late, as when a link to the field comes back. So the hours before a tag's last value are read
again, and those whose digest has changed are imported again.
"""

import asyncio
import math
from collections.abc import AsyncGenerator, Iterator
from contextlib import aclosing, suppress
from datetime import UTC, datetime, time, timedelta
from itertools import groupby
from typing import Any, NamedTuple

import numpy as np
from asyncua import Client, Node, ua
from asyncua.crypto import uacrypto
from cryptography import x509
from django.utils import timezone
from django.utils.translation import gettext as _

from core.phrases import first_of
from core.refusals import Refusal
from importing.feeds.addresses import Address
from importing.feeds.drivers import TIMEOUT_SECONDS
from importing.feeds.parcels import Parcel, Visit, digest, table_parcel

HEADER = ("tag", "ts_utc", "value", "quality", "unit")
PAGE_VALUES = 5000
DISCOVERY_SECONDS = 3
CLOCK_SKEW = timedelta(minutes=5)
_LONG_AGO = datetime(1970, 1, 2, tzinfo=UTC)  # no start at all would mean "backwards from the end"
# These are about one node. Any other status may be about the session, and ends the run.
_NODE_FAULTS = {
    "BadNodeIdUnknown",
    "BadNodeIdInvalid",
    "BadHistoryOperationUnsupported",
    "BadHistoryOperationInvalid",
    "BadNotReadable",
    "BadUserAccessDenied",
}


class Sample(NamedTuple):
    time: datetime
    value: float | None
    quality: int


def read(visit: Visit) -> Iterator[Parcel]:
    """Each batch has a session of its own, which would time out while the last is imported."""
    history = History(visit)
    if visit.address.key_files:
        asyncio.run(_check_certificate(visit.address))
    while history.unread:
        start = {"at": dict(history.last)}
        if parcel := table_parcel(visit, HEADER, asyncio.run(history.next_batch())):
            parcel.start, parcel.position = start, {"at": dict(history.last), "seen": dict(history.hours)}
            yield parcel
    if history.problems:
        raise Refusal(_("These tags could not be read: %(tags)s.") % {"tags": first_of(history.problems)})


class History:
    def __init__(self, visit: Visit) -> None:
        self.visit, feed = visit, visit.feed
        self.last: dict[str, str] = dict(feed.position.get("at") or {})  # both by TAG=NODE_ID
        self.hours: dict[str, dict[str, str]] = dict(feed.position.get("seen", {}))
        self.unread: list[tuple[str, str]] = sorted(feed.nodes.items())
        self.problems: list[str] = []
        self.start = timezone.make_aware(datetime.combine(feed.first_day, time())) if feed.first_day else _LONG_AGO
        self.end = timezone.now() + CLOCK_SKEW

    async def next_batch(self) -> list[tuple[Any, ...]]:
        rows: list[tuple[Any, ...]] = []
        async with await self._client() as client:
            while self.unread and (room := self.visit.batch_rows - len(rows)) > 0:
                (tag, node_id), is_done = self.unread[0], True
                try:
                    node = await _node(client, node_id)
                    unit = await _unit_of(node)
                    samples, is_done = await self._news(f"{tag}={node_id}", node, room)
                    rows += [(tag, *sample, unit) for sample in samples]
                except Refusal as problem:
                    self.problems.append(f"{tag} ({problem})")
                if is_done:
                    self.unread.pop(0)
        return rows

    async def _client(self) -> Client:
        address = self.visit.address
        # The watchdog gives a server no longer to answer than its own interval.
        client = Client(_url_of(address), TIMEOUT_SECONDS, TIMEOUT_SECONDS)
        client.session_timeout = 4 * TIMEOUT_SECONDS * 1000  # a killed worker's session holds one of a few places
        if address.user:
            client.set_user(address.user)
            client.set_password(address.password)
        if security := address.parameters.get("security"):
            # A server turns away a client whose name is not the one in its certificate.
            client.application_uri = await _uri_in(address.key_files[0]) or client.application_uri
            await client.set_security_string(security)
        return client

    async def _news(self, key: str, node: Node, room: int) -> tuple[list[Sample], bool]:
        """What is new of one tag, and whether that is all of it."""
        last = datetime.fromisoformat(self.last[key]) if key in self.last else None
        old: dict[datetime, Sample] = {}
        new: dict[datetime, Sample] = {}
        async with aclosing(_pages(node, self._looking_back(last) if last else self.start, self.end)) as pages:
            async for page in pages:
                for sample in page:
                    (old if last and sample.time <= last else new)[sample.time] = sample
                if len(new) > room:
                    break
        earlier, later = sorted(old.values()), sorted(new.values())[:room]
        changed = {hour for hour, mark in _digests(earlier).items() if self.hours.get(key, {}).get(hour) != mark}
        if last := later[-1].time if later else last:
            self.last[key] = last.isoformat()
            start = self._looking_back(last)
            self.hours[key] = _digests([sample for sample in earlier + later if sample.time >= start])
        return [sample for sample in earlier if _hour(sample) in changed] + later, len(new) <= room

    def _looking_back(self, last: datetime) -> datetime:
        start = last - timedelta(hours=self.visit.feed.look_back_hours)
        return max(start.replace(minute=0, second=0, microsecond=0), self.start)


def _url_of(address: Address) -> str:
    return f"opc.tcp://{address.server}{address.path}"


async def _check_certificate(address: Address) -> None:
    """A server gives no answer to what is encrypted for another. One that will not list its own is simply tried."""
    expected = uacrypto.der_from_x509(await uacrypto.load_certificate(path := address.key_files[-1]))
    endpoints = []
    with suppress(OSError, ua.UaError):
        endpoints = await Client(_url_of(address), DISCOVERY_SECONDS).connect_and_get_server_endpoints()
    shown = [endpoint.ServerCertificate for endpoint in endpoints if endpoint.ServerCertificate]
    if shown and not any(chain.startswith(expected) for chain in shown):
        raise Refusal(_("The server's certificate is not the one in %(path)s.") % {"path": path})


async def _uri_in(certificate: str) -> str:
    extensions = (await uacrypto.load_certificate(certificate)).extensions
    names = (name for each in extensions if isinstance(each.value, x509.SubjectAlternativeName) for name in each.value)
    return next((name.value for name in names if isinstance(name, x509.UniformResourceIdentifier)), "")


async def _node(client: Client, text: str) -> Node:
    """asyncua parses a namespace's URI, and then takes the node for one of namespace 0."""
    node_id = ua.NodeId.from_string(text)
    if uri := getattr(node_id, "NamespaceUri", None):
        if uri not in (namespaces := await client.get_namespace_array()):
            raise Refusal(_("the server has no namespace %(uri)s") % {"uri": uri})
        node_id = ua.NodeId(node_id.Identifier, ua.Int16(namespaces.index(uri)))
    return client.get_node(node_id)


async def _pages(node: Node, start: datetime, end: datetime) -> AsyncGenerator[list[Sample], None]:
    """Some servers cut a reply short and give no continuation point, so this asks on until nothing later comes."""
    point, latest = None, start
    while True:
        details = ua.ReadRawModifiedDetails(False, start, end, PAGE_VALUES, ReturnBounds=False)
        result = await node.history_read(details, point)
        if result.StatusCode.name in _NODE_FAULTS:
            raise Refusal(result.StatusCode.name)
        if result.StatusCode.name != "BadNoData":
            result.StatusCode.check()
        page = [_sample(value) for value in getattr(result.HistoryData, "DataValues", None) or ()]
        yield page
        before, latest = latest, max([latest, *(sample.time for sample in page)])
        if result.ContinuationPoint and (result.ContinuationPoint != point or latest > before):
            point = result.ContinuationPoint
        elif latest > start:
            point, start = None, latest
        else:
            return


def _sample(data: ua.DataValue) -> Sample:
    """Uncertain counts as bad, as it does in files."""
    value, when = data.Value.Value if data.Value else None, data.SourceTimestamp or data.ServerTimestamp
    is_good, is_number = data.StatusCode is None or data.StatusCode.is_good(), isinstance(value, int | float)
    if when is None or (is_good and not is_number and value is not None):
        raise Refusal(_("its values are not numbers with a time"))
    if not isinstance(value, int | float) or not math.isfinite(value):
        return Sample(when, None, 0)
    if data.Value and data.Value.VariantType == ua.VariantType.Float:
        value = float(str(np.float32(value)))  # or 20.1 would be 20.100000381
    return Sample(when, value, int(is_good))


async def _unit_of(node: Node) -> str:
    try:
        units = await (await node.get_child("0:EngineeringUnits")).read_value()
    except ua.UaStatusCodeError:
        return ""
    return (units.DisplayName.Text or "") if isinstance(units, ua.EUInformation) else ""


def _hour(sample: Sample) -> str:
    return f"{sample.time:%Y%m%d%H}"


def _digests(samples: list[Sample]) -> dict[str, str]:
    return {hour: digest(own) for hour, own in groupby(samples, _hour)}
