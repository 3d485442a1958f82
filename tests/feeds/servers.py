"""Real servers on loopback. Each can be made to stall at one point of its data, so that it is stopped in mid-run."""

import asyncio
import getpass
import os
import shutil
import threading
from contextlib import closing, suppress
from datetime import UTC, datetime, timedelta

import asyncssh
import pytest
from asyncua import Server, ua
from asyncua.crypto.cert_gen import setup_self_signed_certificate
from asyncua.crypto.validator import CertificateValidator, CertificateValidatorOptions
from cryptography.x509.oid import ExtendedKeyUsageOID

from tests.sites import Process, free_port, wait_for

PASSWORD = "s3cr/et"
SEARCHED = os.pathsep.join([*os.get_exec_path(), "/usr/sbin"])
USES = (ExtendedKeyUsageOID.CLIENT_AUTH, ExtendedKeyUsageOID.SERVER_AUTH)
START = datetime(2025, 3, 2, tzinfo=UTC)


class MariaDB:
    """Its reads are serializable, so a row that another session has locked stalls a query that reaches it."""

    def __init__(self, folder):
        self.driver, self.program = pytest.importorskip("MySQLdb"), shutil.which("mariadbd", path=SEARCHED)
        if not self.program:
            pytest.skip("MariaDB's server is not installed")
        self.folder, self.port, self.holder = folder, free_port(), None
        self.url = f"mysql://root@127.0.0.1:{self.port}/field"
        self.start()
        self.execute("CREATE DATABASE field")

    def start(self):
        options = f"""--no-defaults --user={getpass.getuser()} --datadir={self.folder} --socket=db.sock
            --bind-address=127.0.0.1 --port={self.port} --skip-grant-tables --transaction-isolation=SERIALIZABLE
            --innodb-log-file-size=4M --innodb-buffer-pool-size=16M"""
        self.process = Process([self.program, *options.split()])
        wait_for(self._answers, what="MariaDB")

    def _answers(self):
        assert self.process.process.poll() is None, self.process.log
        with suppress(self.driver.OperationalError):
            return self.execute("SELECT 1")

    def _connect(self):
        return self.driver.connect(host="127.0.0.1", port=self.port, user="root", autocommit=True)

    def execute(self, sql):
        with closing(self._connect()) as connection, connection.cursor() as cursor:
            cursor.execute(sql)
            return cursor.fetchall()

    def stall_at(self, row):
        self.holder = self._connect()
        self.holder.query("BEGIN")
        self.holder.cursor().execute(f"{row} FOR UPDATE")

    def is_stalled(self):
        return self.execute("SHOW GLOBAL STATUS LIKE 'Innodb_row_lock_current_waits'")[0][1] != "0"

    def release(self):
        self.holder.close()

    def stop(self):
        self.process.kill()


class InAThread:
    def __init__(self):
        self.port, self.loop = free_port(), asyncio.new_event_loop()
        self.stalls_at, self.stalled = None, threading.Event()
        threading.Thread(target=self.loop.run_forever, daemon=True).start()

    def call(self, coroutine):
        return asyncio.run_coroutine_threadsafe(coroutine, self.loop).result(60)

    def start(self):
        self.call(self._start())

    def stop(self):
        self.call(self._stop())

    def stall_at(self, point):
        self.stalls_at = point

    def is_stalled(self):
        return self.stalled.is_set()

    def release(self):
        self.stalls_at = None
        self.stalled.clear()

    async def stall(self):
        self.stalled.set()
        while self.stalls_at:
            await asyncio.sleep(0.02)


class Sftp(InAThread):
    """It stalls in the middle of the file with the given name."""

    def __init__(self, folder):
        super().__init__()
        self.folder, self.connections, self.passwords = folder, [], []
        self.key, self.users_key = (asyncssh.generate_private_key("ssh-ed25519") for _ in range(2))
        self.url = f"sftp://field:{PASSWORD}@127.0.0.1:{self.port}/"
        self.start()

    async def _start(self):
        server = self

        class Login(asyncssh.SSHServer):
            def connection_made(self, connection):
                server.connections.append(connection)

            def public_key_auth_supported(self):
                return True

            def validate_public_key(self, username, key):
                return key.public_data == server.users_key.public_data

            def password_auth_supported(self):
                return True

            def validate_password(self, username, password):
                server.passwords.append(password)
                return (username, password) == ("field", PASSWORD)

        class Files(asyncssh.SFTPServer):
            def __init__(self, channel):
                super().__init__(channel, chroot=bytes(server.folder))

            async def read(self, file, offset, size):
                if offset and server.stalls_at and file.name.endswith(server.stalls_at.encode()):
                    await server.stall()
                return super().read(file, offset, min(size, 100))

        self.listener = await asyncssh.listen(
            "127.0.0.1", self.port, server_factory=Login, server_host_keys=[self.key], sftp_factory=Files, gss_host=None
        )

    async def _stop(self):
        self.listener.close()
        while self.connections:
            self.connections.pop().abort()


class Historian(InAThread):
    """It gives 40 values in a reply, with a continuation point, and stalls at the page that holds the given time."""

    def __init__(self, keys):
        super().__init__()
        self.keys = keys  # a folder, which gets the certificates and keys of both sides
        self.url = f"opc.tcp://127.0.0.1:{self.port}/plant"
        self.call(self._build())
        self.start()

    async def _build(self):
        self.server = Server()
        await self.server.init()
        self.server.set_endpoint(self.url)
        for side, uri in [("server", self.server.get_application_uri()), ("client", "urn:field:sumur")]:
            files = self.keys / f"{side}.pem", self.keys / f"{side}.der"
            await setup_self_signed_certificate(*files, uri, "localhost", list(USES), {})
        await self.server.load_certificate(self.keys / "server.der")
        await self.server.load_private_key(self.keys / "server.pem")
        self.server.set_certificate_validator(CertificateValidator(CertificateValidatorOptions.URI))
        policies = ua.SecurityPolicyType
        self.server.set_security_policy([policies.NoSecurity, policies.Basic256Sha256_SignAndEncrypt])
        self.history = self.server.iserver.history_manager.storage
        self.history.max_history_data_response_size = 40
        read = self.history.read_node_history

        async def read_or_stall(*arguments):
            values, point = await read(*arguments)
            if self.stalls_at and any(value.SourceTimestamp == self.stalls_at for value in values):
                await self.stall()
            return values, point

        self.history.read_node_history = read_or_stall

    async def _start(self):
        await self.server.start()

    async def _stop(self):
        """As a crash does it: the connections go first."""
        for transport in list(self.server.iserver.asyncio_transports):
            transport.abort()
        self.stalls_at = None
        await self.server.stop()

    def add_tag(self, name, unit=""):
        async def add():
            node = await self.server.nodes.objects.add_variable(f"ns=1;s={name}", name, 0.0)
            await node.write_attribute(ua.AttributeIds.Historizing, ua.DataValue(True))
            await self.history.new_historized_node(node.nodeid, None)
            if unit:
                units = ua.EUInformation(DisplayName=ua.LocalizedText(unit))
                await node.add_property(f"ns=1;s={name}.units", "0:EngineeringUnits", units)

        self.call(add())
        return f"{name}=ns=1;s={name}"

    def record(self, name, minute, value, status="Good"):
        code, when = ua.StatusCode(getattr(ua.StatusCodes, status)), START + timedelta(minutes=minute)
        values = self.history._datachanges[ua.NodeId(name, 1)]
        values.append(ua.DataValue(ua.Variant(value), code, SourceTimestamp=when))
        values.sort(key=lambda value: value.SourceTimestamp)
