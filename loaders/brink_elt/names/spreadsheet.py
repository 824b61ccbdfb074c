"""Read the names file: a CSV as a spreadsheet saves it. No message quotes a name."""

import csv
import io
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from typing import NamedTuple

from ..errors import BrinkError, printable, some
from ..ledger.records import Name
from ..settings import ID, ID_RULE
from .kinds import FILE, ITEM, KINDS, NAME_BYTES, tidy

MOST_BYTES = 16 * 2**20
MOST_ROWS = 200_000
_HEADER_WITHIN = 20
_MOST_FAULTS = 5

_REQUIRED = ("kind", "id", "name")
_COLUMNS = (*_REQUIRED, "category", "tenant_id")
# Three zeros after the mark could be thousands, as in 1.000.
_WHOLE_NUMBER = re.compile(r"'?(-?[0-9]{1,18})(?:[.,]00?)?")

Rows = Iterator[tuple[int, list[str]]]


class Sheet(NamedTuple):
    names: list[Name]
    ignored_columns: list[str]


class _Bad(Exception):
    """The message completes a sentence that starts with the file or a row of it."""


def read_sheet(path: str, company_id: str) -> Sheet:
    """All of the file's names or none, since a row that is left out would lose its stored name."""
    try:
        header, rows = _table(_text(path))
        ignored = [column for column in header if column and column not in _COLUMNS]
        return Sheet(_names(company_id, header, rows), ignored)
    except _Bad as error:
        raise BrinkError(printable(f"The names file {path} {error}")) from None


def _text(path: str) -> str:
    try:
        with open(path, "rb") as file:
            data = file.read(MOST_BYTES + 1)
        if len(data) > MOST_BYTES:
            raise _Bad(f"is over the limit of {MOST_BYTES >> 20} MiB. Leave out what no order uses")
        return data.decode("utf-8-sig")
    except OSError as error:
        raise _Bad(f"cannot be read: {error.strerror}. Check the setting `names`") from None
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise _Bad(f'is not UTF-8 text (line {line}). Save it as "CSV UTF-8"') from None


def _table(text: str) -> tuple[list[str], Rows]:
    """The separator is whichever one gives a header."""
    for separator in ",;\t|":
        lines = io.StringIO(text, newline="")
        with suppress(_Bad):
            # A title may hold any quotes. In the table, one that is left open would swallow rows.
            for number, cells in islice(_rows(lines, separator, 0, strict=False), _HEADER_WITHIN):
                header = list(map(_word, cells))
                if set(header) >= set(_REQUIRED):
                    return header, _rows(lines, separator, number, strict=True)
    raise _Bad(
        f"has no header in its first {_HEADER_WITHIN} rows. Start it with the row "
        'kind,id,name and save it as "CSV UTF-8"'
    )


def _rows(lines: io.StringIO, separator: str, above: int, strict: bool) -> Rows:
    """The rows that are not empty, numbered as a spreadsheet shows them."""
    number = above
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)
    try:
        for number, row in enumerate(reader, above + 1):
            if any(row) and any(cells := list(map(tidy, row))):
                yield number, cells
    except csv.Error as error:
        raise _Bad(f"is not valid CSV in row {number + 1}: {error}. Check its quotes") from None


def _names(company_id: str, header: list[str], rows: Rows) -> list[Name]:
    if twice := [column for column in _COLUMNS if header.count(column) > 1]:
        raise _Bad(f"has the column {twice[0]} twice. Remove one")
    found: dict[object, tuple[int, Name]] = {}
    faults = []
    for count, (number, cells) in enumerate(rows, 1):
        if count > MOST_ROWS:
            raise _Bad(f"is over the limit of {MOST_ROWS:,} rows. Leave out what no order uses")
        try:
            if name := _name(company_id, header, cells):
                first, other = found.setdefault(name.key, (number, name))
                if other != name:
                    what = "names" if other.name != name.name else "categories"
                    raise _Bad(f"and row {first} give {name.kind} {name.id} two {what}. Keep one")
        except _Bad as error:
            faults.append(f"row {number} {error}")
            if len(faults) == _MOST_FAULTS:
                break
    if faults:
        raise _Bad(f"has mistakes: {some(faults, _MOST_FAULTS)}")
    return [name for _, name in found.values()]


def _name(company_id: str, header: list[str], cells: list[str]) -> Name | None:
    """None for a header that is repeated, and for a row whose name is yet to be filled in."""
    row = dict(zip(header, cells, strict=False))
    kind, id, name, category, tenant_id = (row.get(column, "") for column in _COLUMNS)
    if (kind := _word(kind)) == "kind" and _word(id) == "id":
        return None
    if any(cell and not "".join(header[place : place + 1]) for place, cell in enumerate(cells)):
        raise _Bad("has a cell under no heading. Put quotes around a name that holds the separator")
    if kind not in KINDS:
        raise _Bad(f"has {'an unknown' if kind else 'no'} kind. Use one of {', '.join(KINDS)}")
    if not (number := _WHOLE_NUMBER.fullmatch(id)):
        shown = (
            f"the id {id}" if re.fullmatch(r"[-+0-9.,' Ee]{1,30}", id) else "no number as its id"
        )
        raise _Bad(f"has {shown}. Write it in plain digits, such as 1001")
    if tenant_id and not ID.fullmatch(tenant_id):
        raise _Bad(f"has a bad tenant_id: it {ID_RULE}")
    if max(len(name.encode()), len(category.encode())) > NAME_BYTES:
        raise _Bad(f"has a name or category over the limit of {NAME_BYTES:,} bytes. Shorten it")
    if kind != ITEM:
        category = ""
    if not (name or category):
        return None
    return Name(
        company_id, tenant_id or None, kind, int(number[1]), FILE, name or None, category or None
    )


def _word(cell: str) -> str:
    """Tenant ID, tenant-id and TenantId are all tenant_id."""
    return re.sub(r"[ _-]+|(?<=[a-z])(?=[A-Z])", "_", cell).lower()
