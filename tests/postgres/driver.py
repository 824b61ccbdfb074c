"""Make redshift_connector start a session on PostgreSQL, and send it SQL that it understands."""

import re
import struct
from functools import cache

import redshift_connector
from redshift_connector.core import Connection
from redshift_connector.cursor import Cursor

_ONLY_REDSHIFTS = re.compile(
    rb"(?<=\0)(client_protocol_version|driver_version|os_version|driver_discovery_version)\0[^\0]*\0"
)
_PATH = r'(?<!["\w.])([a-z_]\w*(?:\.[a-z_]\w*)?)((?:\."[^"]+"|\[0\])+)'


def _steps(match, operator):
    steps = re.findall(r'"([^"]+)"|\[(0)\]', match[2])
    return f"({match[1]} {operator} '{{{','.join(map(''.join, steps))}}}')"


_REWRITES = [
    (r"diststyle \w+|(compound\s+)?(distkey|sortkey)\s*\([^)]*\)|with no schema binding", ""),
    (r" password disable", ""),
    # Redshift's cast cuts the digits past the scale, where PostgreSQL's would round them.
    (r" as decimal\(38, 20\)", " as numeric"),
    (r"set enable_case_", "set redshift.enable_case_"),
    (r"\b(json_serialize|regexp_replace)\(", r"rs_\1("),
    (r"\bmedian\(", "percentile_cont(0.5) within group (order by "),
    (r', ([\w."$]+) as (\w+) at (\w+)', r", lateral rs_each(\1) as each_\2 (\2, \3)"),
    (rf"(?<=cast\(){_PATH}(?= as )", lambda match: _steps(match, "#>>")),
    (_PATH, lambda match: _steps(match, "#>")),
]


@cache
def adapt():
    connect, execute = redshift_connector.connect, Cursor.execute
    note_parameter = Connection.handle_PARAMETER_STATUS

    def without_suffix(self, data, *rest):
        if data.startswith(b"server_version\0"):
            data = re.sub(rb" [^\0]*", b"", data)
        return note_parameter(self, data, *rest)

    def rewritten(self, sql, *arguments, **options):
        if sql.startswith(("copy ", "unload ")):
            return _bulk(self, sql, execute)
        for pattern, replacement in _REWRITES:
            sql = re.sub(pattern, replacement, sql)
        return execute(self, sql, *arguments, **options)

    redshift_connector.connect = lambda **options: connect(**options | {"ssl": False})
    Connection._write = property(lambda self: self._writer, _filter_start_up)
    Connection.handle_PARAMETER_STATUS = without_suffix
    Cursor.execute = rewritten


def _filter_start_up(connection, write):
    """A connection's first two writes are the start-up packet's length, and the packet."""
    written = []

    def filtered(data):
        written.append(data)
        if len(written) == 2:
            packet = _ONLY_REDSHIFTS.sub(b"", bytes(data))
            write(struct.pack("!i", len(packet) + 4) + packet)
            connection._writer = write

    connection._writer = filtered


def _bulk(cursor, sql, execute):
    import boto3
    import pyarrow

    from standin import bulk

    s3 = boto3.client("s3")
    if match := bulk.COPY.fullmatch(sql):
        marked = bulk.copied_documents(s3, bulk.unquote(match[2]), match[3])
        documents = re.sub(r'"\\u0001([^"]*)"', r"\1", f"[{','.join(marked)}]")
        statement = (
            f"insert into {match[1]} select jsonb_array_elements(cast(cast(%s as text) as jsonb))"
        )
        return execute(cursor, statement, (documents,))
    match = bulk.UNLOAD.fullmatch(sql)
    execute(cursor, bulk.unquote(match[1]))
    names = [column[0] for column in cursor.description]
    rows = [dict(zip(names, row, strict=True)) for row in cursor.fetchall()]
    bulk.unload(s3, pyarrow.Table.from_pylist(rows), bulk.unquote(match[2]))
    return cursor
