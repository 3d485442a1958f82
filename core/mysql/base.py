import random
import time
from typing import Any

import MySQLdb
from django.db.backends.mysql import base

TOO_MANY_CONNECTIONS = {1040, 1203}  # for the server, and for the account
PATIENCE_SECONDS = 30


class DatabaseWrapper(base.DatabaseWrapper):
    def get_new_connection(self, conn_params: dict[str, Any]) -> Any:
        """When hundreds of streams wake at once, each needs a connection for a moment. They take turns."""
        deadline = time.monotonic() + PATIENCE_SECONDS
        while True:
            try:
                return super().get_new_connection(conn_params)
            except MySQLdb.OperationalError as error:
                if error.args[0] not in TOO_MANY_CONNECTIONS or time.monotonic() > deadline:
                    raise
            time.sleep(random.uniform(0.1, 1))
