"""A folder's address as an fsspec file system."""

import threading
from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from typing import Any

import fsspec
from django.utils.translation import gettext as _

from core.refusals import Refusal
from importing.feeds.addresses import LOCAL, Address, local_path
from importing.feeds.drivers import TIMEOUT_SECONDS
from importing.feeds.models import Feed
from importing.feeds.parcels import Visit

Opened = tuple[fsspec.AbstractFileSystem, str]  # with the folder's path in it

# smbclient keeps one set of sessions for the process, and uses a server's first, whoever's it is.
_smb_turn = threading.Lock()


def opened(visit: Visit) -> AbstractContextManager[Opened]:
    return {LOCAL: _local, "sftp": _sftp, "smb": _smb, "s3": _s3}[visit.address.scheme](visit)


def _filesystem(protocol: str, **options: Any) -> fsspec.AbstractFileSystem:
    return fsspec.filesystem(protocol, skip_instance_cache=True, **options)


@contextmanager
def _local(visit: Visit) -> Iterator[Opened]:
    yield _filesystem("file"), local_path(visit.address.path, visit.feed).as_posix()


@contextmanager
def _sftp(visit: Visit) -> Iterator[Opened]:
    import paramiko

    address, connections = visit.address, ExitStack()

    class Pinned(paramiko.MissingHostKeyPolicy):
        """No key is loaded, so each is missing, and comes here before any password is sent."""

        def missing_host_key(self, client: paramiko.SSHClient, hostname: str, key: paramiko.PKey) -> None:
            connections.callback(client.close)  # fsspec leaves it open if signing in fails
            _check_host_key(visit, key.fingerprint)

    with connections:
        files = _filesystem(
            "sftp",
            host=address.host,
            port=address.port or 22,
            username=address.user,
            host_key_policy=Pinned(),
            allow_agent=False,
            look_for_keys=False,
            **_sftp_login(address),
            **dict.fromkeys(["timeout", "banner_timeout", "auth_timeout", "channel_timeout"], TIMEOUT_SECONDS),
        )
        files.ftp.get_channel().settimeout(TIMEOUT_SECONDS)
        yield files, address.path or files.ftp.normalize(".")


def _sftp_login(address: Address) -> dict[str, Any]:
    """Given a key's file and a password, paramiko sends the passphrase to a server that turns the key down."""
    import paramiko

    if not address.key_files:
        return {"password": address.password or None}
    try:
        return {"pkey": paramiko.PKey.from_path(address.key_files[0], address.password.encode() or None)}
    except (OSError, TypeError, ValueError, paramiko.SSHException, paramiko.UnknownKeyType) as error:
        message = _(
            "The key %(path)s cannot be read. It must be in OpenSSH's format, with the right passphrase: %(error)s"
        )
        raise Refusal(message % {"path": address.key_files[0], "error": error}) from None


def _check_host_key(visit: Visit, fingerprint: str) -> None:
    feed, names = visit.feed, {"found": fingerprint, "pinned": visit.feed.host_key}
    if not feed.host_key:
        visit.notes.append(_("The server's host key is %(found)s. The first run pins it.") % names)
        if not visit.is_trial:
            Feed.objects.filter(pk=feed.pk, address=feed.address, host_key="").update(host_key=fingerprint)
    elif feed.host_key != fingerprint:
        message = _(
            "The server's host key is %(found)s, not %(pinned)s, so nothing was sent to it. "
            "If its owner confirms the new key, enter that in the feed's settings."
        )
        raise Refusal(message % names)


@contextmanager
def _smb(visit: Visit) -> Iterator[Opened]:
    import smbclient

    address, port = visit.address, visit.address.port or 445
    with _smb_turn:
        try:
            files = _filesystem(
                "smb",
                host=address.host,
                port=port,
                username=address.user.replace(";", "\\") or None,
                password=address.password or None,
                timeout=TIMEOUT_SECONDS,
                share_access="r",
                register_session_retries=0,
            )
            yield files, address.path
        finally:
            smbclient.reset_connection_cache(fail_on_error=False)


@contextmanager
def _s3(visit: Visit) -> Iterator[Opened]:
    """With no key it is anonymous, and never borrows this host's credentials."""
    address = visit.address
    files = _filesystem(
        "s3",
        anon=not (address.user and address.password),
        key=address.user or None,
        secret=address.password or None,
        token=address.parameters.get("token"),
        endpoint_url=address.parameters.get("endpoint_url"),
        client_kwargs={"region_name": address.parameters.get("region", "us-east-1")},
        use_listings_cache=False,
    )
    yield files, address.host + address.path
