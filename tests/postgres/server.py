"""A PostgreSQL server on loopback for one test. BRINK_TEST_POSTGRES names the folder of its programs."""

import os
import shutil
import socket
import subprocess
import tempfile
import time
from contextlib import closing, contextmanager
from pathlib import Path

import redshift_connector

from .driver import adapt

PROGRAMS = os.environ.get("BRINK_TEST_POSTGRES")
DATABASE = "analytics"
_HERE = Path(__file__).parent


class Postgres:
    def __init__(self, port):
        self.port = port

    def environment(self, user):
        return {
            "PYTHONPATH": os.pathsep.join(map(str, (_HERE / "inject", _HERE.parent))),
            "BRINK_ELT_TARGET": "redshift",
            "BRINK_ELT_REDSHIFT_HOST": "127.0.0.1",
            "BRINK_ELT_REDSHIFT_PORT": str(self.port),
            "BRINK_ELT_REDSHIFT_DATABASE": DATABASE,
            "BRINK_ELT_REDSHIFT_USER": user,
            "DBT_ENV_SECRET_REDSHIFT_PASSWORD": "ZZ-unused",
        }

    @contextmanager
    def session(self, user="admin"):
        """Yields a function that runs one statement. A wait for a lock ends in an error."""
        place = {"host": "127.0.0.1", "port": self.port, "database": DATABASE}
        with closing(
            redshift_connector.connect(user=user, password="unused", **place)
        ) as connection:
            connection.autocommit = True

            def sql(query):
                cursor = connection.cursor()
                cursor.execute(query)
                return list(map(tuple, cursor.fetchall())) if cursor.description else []

            sql("set lock_timeout to '20s'")
            yield sql

    def sql(self, query, user="admin"):
        with self.session(user) as sql:
            return sql(query)

    def await_waiting(self, count):
        """Return once this many sessions wait for a lock."""
        deadline = time.monotonic() + 180
        while self.sql("select count(*) from pg_locks where not granted")[0][0] < count:
            assert time.monotonic() < deadline, "nothing came to wait for the lock"
            time.sleep(0.2)


@contextmanager
def serve():
    adapt()
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    # The server refuses to run as root.
    owner = "nobody" if os.geteuid() == 0 else None
    with tempfile.TemporaryDirectory() as folder:
        if owner:
            shutil.chown(folder, owner)

        def run(program, *arguments, **options):
            command = [Path(PROGRAMS, program), *map(str, arguments)]
            subprocess.run(command, user=owner, cwd=folder, check=True, **options)

        settings = (
            f"-p {port} -c listen_addresses=127.0.0.1 -c unix_socket_directories= -c fsync=off "
            "-c jit=off -c default_transaction_isolation='repeatable read'"
        )
        client = ("-h", "127.0.0.1", "-p", port, "-U", "admin")
        run("initdb", "-D", "data", "-U", "admin", "-A", "trust", "-E", "UTF8", "--no-locale", "-N")
        run("pg_ctl", "start", "-w", "-D", "data", "-l", "log", "-o", settings)
        try:
            run("createdb", *client, DATABASE)
            functions = (_HERE / "redshift.sql").read_bytes()
            run("psql", *client, "-v", "ON_ERROR_STOP=1", "-q", DATABASE, input=functions)
            server = Postgres(port)
            server.sql(f"revoke temp on database {DATABASE} from public")
            yield server
        finally:
            run("pg_ctl", "stop", "-m", "immediate", "-D", "data")
