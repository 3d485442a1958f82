"""The kinds of address that feeds know, what each takes, and the extra that brings its driver."""

import re
from importlib.util import find_spec
from pathlib import Path

from django.utils.translation import gettext as _

from core.refusals import Refusal
from importing.feeds.addresses import LOCAL, Address, local_path
from importing.feeds.models import Feed

TIMEOUT_SECONDS = 30  # for a server to answer

_SQL = {"sqlalchemy": "sql"}
NEEDS: dict[str, dict[str, dict[str, str]]] = {  # by type and scheme: each module, and its extra
    Feed.Type.FOLDER: {LOCAL: {}, "sftp": {"paramiko": "sftp"}, "smb": {"smbclient": "smb"}, "s3": {"s3fs": "s3"}},
    Feed.Type.SQL: {
        "mysql": _SQL | {"MySQLdb": "mysql"},
        "mariadb": _SQL | {"MySQLdb": "mysql"},
        "postgresql": _SQL | {"psycopg": "postgres"},
        "sqlite": _SQL,
        "mssql": _SQL,
        "oracle": _SQL,
    },
    Feed.Type.OPCUA: {"opc.tcp": {"asyncua": "opcua"}},
}
# A database's go to its driver, which judges them.
_PARAMETERS = {"sftp": {"key_file"}, "s3": {"endpoint_url", "region", "token"}, "opc.tcp": {"security"}}
# Without the server's certificate, asyncua would trust whichever one it is shown.
_SECURITY = re.compile(r"(Basic256Sha256|Aes128Sha256RsaOaep|Aes256Sha256RsaPss),Sign(AndEncrypt)?(,[^,]+){3}")


def require(feed: Feed, address: Address) -> None:
    """Refuse an address that this feed cannot read, or may not."""
    _require_driver(feed.type, address)
    if feed.type != Feed.Type.SQL:
        _check_parameters(feed, address)


def _check_parameters(feed: Feed, address: Address) -> None:
    """A misspelt `security` must not pass for none."""
    known = _PARAMETERS.get(address.scheme, set())
    if not known.issuperset(address.parameters):
        message = _("The address has a parameter that %(scheme)s:// does not take. It takes: %(names)s.")
        raise Refusal(message % {"scheme": address.scheme, "names": ", ".join(sorted(known)) or "–"})
    if "security" in address.parameters and not _SECURITY.fullmatch(address.parameters["security"]):
        example = "security=Basic256Sha256,SignAndEncrypt,/keys/own.der,/keys/own.pem,/keys/server.der"
        message = _("Give the policy, the mode, Sumur's certificate, its key and the server's certificate: %(example)s")
        raise Refusal(message % {"example": example})
    for path in address.key_files:
        if not Path(path).is_absolute():  # a worker has another working folder
            raise Refusal(_("Give the whole path of each key and certificate."))
        local_path(path, feed)


def _require_driver(feed_type: str, address: Address) -> None:
    scheme, _plus, driver = address.scheme.partition("+")
    schemes = NEEDS[feed_type]
    if scheme not in schemes or (driver and feed_type != Feed.Type.SQL):
        known = ", ".join(f"{name}://" for name in schemes)
        raise Refusal(_("The address must start with one of: %(schemes)s.") % {"schemes": known})
    for module, extra in (_SQL if driver else schemes[scheme]).items():
        if not find_spec(module):
            message = _(
                "%(scheme)s:// needs the %(extra)s extra, which is not installed: pip install 'sumur[%(extra)s]'"
            )
            raise Refusal(message % {"scheme": scheme, "extra": extra})
