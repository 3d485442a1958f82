"""The kinds of address that feeds know, and the extra that brings each one's driver."""

from importlib.util import find_spec

from django.utils.translation import gettext as _

from core.refusals import Refusal
from importing.feeds.addresses import LOCAL, Address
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


def require(feed_type: str, address: Address) -> None:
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
