"""The stand-in's sessions: transactions, locks, settings and the catalog queries that dbt sends."""

import re
import threading
from collections import defaultdict
from contextlib import suppress
from itertools import count
from multiprocessing.connection import Client, Listener
from pathlib import Path

import duckdb
import pyarrow
from sqlglot import exp

from . import bulk
from .translate import MACROS, Unsupported, translate

CASE_SETTINGS = {"enable_case_sensitive_identifier", "enable_case_sensitive_super_attribute"}
_TYPE_CODES = {
    "BOOLEAN": 16,
    "BIGINT": 20,
    "HUGEINT": 20,
    "INTEGER": 23,
    "VARCHAR": 1043,
    "DATE": 1082,
    "TIMESTAMP": 1114,
    "DECIMAL": 1700,
    "JSON": 4000,
}
# What Redshift answers from its system catalog, by a piece of the question.
_CATALOG = {
    r"from pg_namespace$": "select distinct schema_name from information_schema.schemata",
    r"from pg_proc.*ilike '(\w+)'": """
        select table_catalog as database, table_name as name, table_schema as schema,
            if(table_type = 'VIEW', 'view', 'table') as type
        from information_schema.tables where table_schema = '{}'""",
    r"with bound_views.*?table_name = '(\w+)'": """
        select column_name, replace(regexp_extract(data_type, '^\\w+'), 'JSON', 'super'), null, null, null
        from information_schema.columns where table_name = '{}' order by ordinal_position""",
    r"from pg_class|has_table_privilege|svv_relation_privileges": """
        select '' as grantee, '' as privilege_type where false""",
    r"^select current_user": "select 'loader'",
    r"^select has_(?:schema|database)_privilege": "select true",
}


class StandIn:
    """`before` sees each statement first, and may raise to inject an error or hang up."""

    def __init__(self, s3):
        self.s3 = s3
        self.database = duckdb.connect()
        self.database.execute("attach ':memory:' as dev; use dev")
        self.database.execute(MACROS)
        self.database.execute(
            "create table sys_load_error_detail (query_id int, session_id int, "
            "start_time timestamp, file_name text, line_number int, error_message text)"
        )
        self.statements = []
        self.under_lock = []
        self.sign_ins = []
        self.before = lambda sql: None
        self.locks = defaultdict(threading.Lock)
        self.numbers = count(1)
        self.listener = Listener(family="AF_UNIX", backlog=32)
        self.is_open = True
        threading.Thread(target=self._accept, daemon=True).start()

    @property
    def environment(self):
        return {
            "PYTHONPATH": str(Path(__file__).with_name("inject")),
            "BRINK_TEST_STANDIN": self.listener.address,
            "BRINK_ELT_TARGET": "redshift",
            "BRINK_ELT_REDSHIFT_HOST": "127.0.0.1",
            "BRINK_ELT_REDSHIFT_DATABASE": "dev",
            "BRINK_ELT_REDSHIFT_USER": "loader",
            "DBT_ENV_SECRET_REDSHIFT_PASSWORD": "ZZ-redshift-password",
        }

    def sql(self, query):
        return self.database.execute(query).fetchall()

    def script(self, statements):
        """Run Redshift SQL in one session, and return the last statement's rows."""
        session = _Session(self)
        return [session.execute(sql) for sql in statements.split(";")][-1][1]

    def drop_schemas(self):
        for schema in ("presentation", "audit", "staging", "brink_base", "landing"):
            self.sql(f"drop schema if exists {schema} cascade")

    def close(self):
        self.is_open = False
        Client(self.listener.address).close()

    def _accept(self):
        while (pipe := self.listener.accept()) and self.is_open:
            threading.Thread(target=_Session(self).serve, args=(pipe,), daemon=True).start()


class _Session:
    def __init__(self, server):
        self.server = server
        self.pid = next(server.numbers)
        self.db = server.database.cursor()
        self.db.execute(f"use dev; create temp macro rs_pg_backend_pid() as {self.pid}")
        self.settings = set()
        self.held = []
        self.in_transaction = False

    def serve(self, pipe):
        with suppress(EOFError, OSError), pipe:
            self.server.sign_ins.append(pipe.recv())
            pipe.send((None,))
            while True:
                sql, parameters = pipe.recv()
                try:
                    answer = (None, *(self.execute(sql, parameters) or (None, [])))
                except duckdb.TransactionException as error:
                    answer = (f"1023 Serializable isolation violation: {error}",)
                except (duckdb.Error, Unsupported) as error:
                    answer = (str(error),)
                pipe.send(answer)
        self.end("rollback")
        self.db.close()

    def end(self, how):
        try:
            if self.in_transaction:
                self.in_transaction = False
                self.db.execute(how)
        finally:
            while self.held:
                self.held.pop().release()

    def execute(self, sql, parameters=None):
        sql = re.sub(r"^(\s|/\*.*?\*/|--[^\n]*)*|[\s;]*$", "", sql, flags=re.DOTALL)
        word = sql.split()[0].lower()
        if parameters:
            if word in ("copy", "unload"):
                raise Unsupported('syntax error at or near "$1"')
            sql %= tuple(exp.convert(value).sql("redshift") for value in parameters)
        self.server.statements.append(sql)
        if self.server.locks["brink_progress_lock"] in self.held:
            self.server.under_lock.append(sql)
        sql = self.server.before(sql) or sql
        for pattern, answer in _CATALOG.items():
            if match := re.search(pattern, sql, re.DOTALL):
                return self.rows(answer.format(*match.groups()))
        handler = getattr(self, f"on_{sql.split()[0].lower()}", None)
        if handler:
            return handler(sql)
        answer = self.rows(translate(sql, self.settings >= CASE_SETTINGS))
        return answer if word in ("select", "with") else None

    def rows(self, sql):
        cursor = self.db.execute(sql)
        columns = [
            (c[0], _TYPE_CODES.get(str(c[1]).split("(")[0])) for c in cursor.description or ()
        ]
        return columns, cursor.fetchall() if columns else []

    def on_begin(self, _):
        if not self.in_transaction:
            self.db.execute("begin")
            self.in_transaction = True

    def on_commit(self, _):
        self.end("commit")

    def on_rollback(self, _):
        self.end("rollback")

    def on_truncate(self, sql):
        self.db.execute(sql)
        self.end("commit")

    def on_grant(self, _):
        pass

    def on_set(self, sql):
        match = re.fullmatch(r"set (\w+) to true", sql)
        if not match or match[1] not in CASE_SETTINGS:
            raise Unsupported(f"unrecognized configuration parameter: {sql}")
        self.settings.add(match[1])

    def on_lock(self, sql):
        if not self.in_transaction:
            raise Unsupported("a lock outside a transaction protects nothing")
        lock = self.server.locks[sql.replace('"', "").split(".")[-1]]
        if lock not in self.held:
            if not lock.acquire(timeout=120):
                raise Unsupported("deadlock detected")
            self.held.append(lock)

    def on_copy(self, sql):
        if not (match := bulk.COPY.fullmatch(sql)):
            raise Unsupported(f"syntax error in {sql}")
        try:
            documents = bulk.copied_documents(self.server.s3, bulk.unquote(match[2]), match[3])
        except bulk.LoadError as error:
            self.server.database.cursor().execute(
                "insert into dev.sys_load_error_detail values (?, ?, timezone('UTC', now()), ?, ?, ?)",
                (next(self.server.numbers), self.pid, *error.args),
            )
            raise Unsupported("Load into table failed. Check 'sys_load_error_detail'") from None
        self.db.register("documents", pyarrow.table({"d": pyarrow.array(documents, "string")}))
        self.db.execute(f"insert into {match[1]} select * from documents")

    def on_unload(self, sql):
        if not (match := bulk.UNLOAD.fullmatch(sql)):
            raise Unsupported(f"syntax error in {sql}")
        query = translate(bulk.unquote(match[1]), self.settings >= CASE_SETTINGS)
        bulk.unload(self.server.s3, self.db.sql(query).to_arrow_table(), bulk.unquote(match[2]))
