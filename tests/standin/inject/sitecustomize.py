"""On PYTHONPATH, this points redshift_connector.connect at the stand-in in every child process."""

import os
from multiprocessing.connection import Client

import redshift_connector


class Connection:
    autocommit = False

    def __init__(self, **arguments):
        self.pipe = Client(os.environ["BRINK_TEST_STANDIN"])
        self.call(arguments)

    def call(self, request):
        try:
            self.pipe.send(request)
            error, *answer = self.pipe.recv()
        except EOFError, OSError:
            raise redshift_connector.InterfaceError("connection is closed") from None
        if error:
            raise redshift_connector.ProgrammingError({"S": "ERROR", "M": error})
        return answer

    def cursor(self):
        return Cursor(self)

    def commit(self):
        self.call(("commit", None))

    def rollback(self):
        self.call(("rollback", None))

    def close(self):
        self.pipe.close()


class Cursor:
    rowcount = -1

    def __init__(self, connection):
        self.connection = connection

    def __enter__(self):
        return self

    def __exit__(self, *_):
        pass

    def execute(self, sql, parameters=None):
        assert self.connection.autocommit, "the stand-in has no implicit transactions"
        self.description, self.rows = self.connection.call((sql, parameters))
        return self

    def fetchall(self):
        return self.rows

    def fetchmany(self, count):
        return self.rows[:count]

    def fetchone(self):
        return self.rows[0] if self.rows else None


redshift_connector.connect = Connection
