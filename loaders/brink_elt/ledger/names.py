"""landing.brink_names, and the copy of it in the workspace from which `recover` fills it again.

The names stay out of the journal, whose entries are never rewritten: an employee's name must be
able to go when `personal_data` changes.
"""

import gzip
import zlib
from collections.abc import Callable, Iterable
from typing import NamedTuple

import msgspec

from ..parallel import groups
from ..storage import Missing, Store, keys
from .inventory import DOCUMENT_VERSION
from .records import Name
from .tables import Ledger

_KEY = "coalesce(tenant_id, '') || ' ' || kind || ' ' || cast(id as varchar) || ' ' || origin"
_STATEMENT_BYTES = 2 * 2**20


class _Copy(msgspec.Struct):
    format_version: int
    rows: list[Name]


class _Sides(NamedTuple):
    """`copied` is None if the copy cannot be read."""

    landed: set[Name]
    copied: set[Name] | None
    wanted: set[Name]


def change(ledger: Ledger, workspace: Store, edit: Callable[[list[Name]], Iterable[Name]]) -> None:
    """Store what `edit` makes of the stored names. Of two rows with one key, the later wins.

    The copy is written first and read last, so whichever side a crash left behind catches up.
    """
    key = keys.names(ledger.company_id)

    def read() -> _Sides:
        landed, copied = ledger.select(Name), _read_copy(workspace, key)
        stored = _one_each([*landed, *(copied or ())])
        return _Sides(set(landed), copied, set(_one_each(edit(stored))))

    def write() -> None:
        landed, copied, wanted = read()
        if copied != wanted:
            copy = _Copy(DOCUMENT_VERSION, sorted(wanted, key=lambda row: row.key))
            workspace.write(key, gzip.compress(msgspec.json.encode(copy), compresslevel=1))
        gone = (" ".join(map(str, row.key)) for row in landed - wanted)
        for some in groups(gone, len, _STATEMENT_BYTES):
            ledger.warehouse.query(
                f"delete from {ledger.table(Name)} "
                f"where {ledger.ours} and {_KEY} in {ledger.warehouse.literals(some)}"
            )
        ledger.insert(list(wanted - landed))

    sides = read()
    if not sides.landed == sides.copied == sides.wanted:
        ledger.note(write)


def _one_each(rows: Iterable[Name]) -> list[Name]:
    return list({row.key: row for row in rows}.values())


def _read_copy(workspace: Store, key: str) -> set[Name] | None:
    try:
        return set(msgspec.json.decode(gzip.decompress(workspace.read(key)), type=_Copy).rows)
    except Missing:
        return set()
    except msgspec.DecodeError, OSError, EOFError, zlib.error:
        return None
