"""The ledger's copy in the workspace, from which `recover` rebuilds it.

Each commit that changes the ledger takes the next change number and puts it on the rows that it
writes. Those rows then go into a journal entry, and `pair.json` is moved on to that number. The
ledger is written first, so after a crash it is ahead, and the next command writes the entry.
"""

import gzip
import zlib
from typing import Any, NamedTuple

import msgspec

from ..errors import BrinkError, printable
from ..parallel import in_threads
from ..storage import Missing, Store, keys
from .inventory import document
from .records import FORMAT_VERSION, JOURNALLED, TABLES, Batch, FileResult, Pair
from .tables import Ledger

# The columns that tell one row from another. A later entry's row replaces an earlier one's.
_KEYS = {
    "brink_batches": ("batch_id",),
    "brink_days": ("tenant_id", "business_date"),
    "brink_files": ("snapshot_key",),
    "brink_file_results": ("batch_id", "source_key"),
    "brink_retention": ("applied_at",),
}


class Mark(NamedTuple):
    """What the workspace knows of its ledger: which one it is, and how far it has got."""

    pair_id: str
    change_seq: int


class _Entry(msgspec.Struct):
    """The rows that changed after the change number `after`. From 0, that is all of them."""

    format_version: int
    after: int
    columns: dict[str, list[str]]
    rows: dict[str, list[Any]]


def read_mark(workspace: Store, company_id: str) -> Mark | None:
    key = keys.pair(company_id)
    try:
        found = msgspec.json.decode(workspace.read(key))
        version, mark = found["format_version"], Mark(found["pair_id"], int(found["change_seq"]))
    except Missing:
        return None
    except msgspec.DecodeError, LookupError, TypeError, ValueError:
        raise _damaged(workspace, company_id, key) from None
    if version > FORMAT_VERSION:
        raise BrinkError(f"{workspace.uri(key)} has the format {version}. Upgrade brink-elt.")
    return mark


def write(ledger: Ledger, workspace: Store, pair: Pair, after: int) -> None:
    """Call this under the ledger's lock. An entry from 0 makes the earlier ones needless."""
    changed = f"{ledger.ours} and coalesce(change_seq, 1) > {after}"
    results = f"batch_id in (select batch_id from {ledger.table(Batch)} where {changed})"
    entry = _Entry(FORMAT_VERSION, after, {}, {})
    for record, where in (*((record, changed) for record in JOURNALLED), (FileResult, results)):
        entry.columns[TABLES[record]] = list(record._fields)
        entry.rows[TABLES[record]] = ledger.warehouse.query(
            f"select {', '.join(record._fields)} from {ledger.table(record)} where {where}"
        )
    key = keys.journal_entry(pair.company_id, pair.change_seq)
    workspace.write(key, gzip.compress(msgspec.json.encode(entry), compresslevel=1))
    mark = document(format_version=FORMAT_VERSION, pair_id=pair.pair_id, change_seq=pair.change_seq)
    workspace.write(keys.pair(pair.company_id), mark)
    if after == 0:
        entries = workspace.list(keys.journal(pair.company_id))
        workspace.delete([listed.key for listed in entries if listed.key != key])
    ledger.update(Pair, {"recorded_seq": pair.change_seq})


def read(workspace: Store, company_id: str, mark: Mark) -> dict[type, list[Any]]:
    """The rows of each record as they were at the mark."""

    def entry(key: str) -> _Entry | None:
        try:
            return msgspec.json.decode(gzip.decompress(workspace.read(key)), type=_Entry)
        except msgspec.DecodeError, OSError, EOFError, zlib.error:
            return None

    stored = [listed.key for listed in workspace.list(keys.journal(company_id))]
    entries = dict(zip(stored, in_threads(entry, stored, workspace.threads), strict=True))
    records: dict[str, Any] = {TABLES[record]: record for record in (*JOURNALLED, FileResult)}
    rows: dict[str, dict[object, Any]] = {table: {} for table in records}
    seq = mark.change_seq
    while seq:
        key = keys.journal_entry(company_id, seq)
        if not (found := entries.get(key)) or found.after >= seq:
            raise _damaged(workspace, company_id, key)
        for table, record in records.items():
            for values in found.rows[table]:
                row = dict(zip(found.columns[table], values, strict=True))
                rows[table].setdefault(tuple(row[name] for name in _KEYS[table]), record(**row))
        seq = found.after
    return {
        record: [msgspec.convert(list(row), record) for row in rows[table].values()]
        for table, record in records.items()
    }


def _damaged(workspace: Store, company_id: str, key: str) -> BrinkError:
    return BrinkError(
        printable(
            f"{workspace.uri(key)} is missing or damaged. Put it back from a backup. Or delete "
            f"{workspace.uri(keys.ledger(company_id))} and run `brink-elt recover`: it then works "
            "from the warehouse and the snapshots, and knows only the decisions that the warehouse has."
        )
    )
