"""`export --model`: one presentation view as a Parquet or CSV file for a consumer."""

from pathlib import Path
from typing import TYPE_CHECKING, Literal

from ..errors import BrinkError, SettingsError
from ..project import tables
from ..selection import Selection
from ..session import Session
from ..storage import open_store
from .parquet import to_parquet

if TYPE_CHECKING:
    import pyarrow

FileFormat = Literal["parquet", "csv"]

_CONTROL = r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f]"
_FORMULA = r"^(\s*[=+\-@\x{FF1D}\x{FF0B}\x{FF0D}\x{FF20}]|[\t\r\n])"


def unload(
    session: Session, selection: Selection, model: str, url: str, format: FileFormat | None
) -> None:
    """`url` names the file when it ends in .csv or .parquet, and otherwise its folder."""
    model, prefix = model.removeprefix("presentation."), session.settings.alias_prefix
    if model not in tables("presentation"):
        model = model.removeprefix(prefix)
    if model not in tables("presentation"):
        raise SettingsError(f"--model must be one of {', '.join(tables('presentation'))}.")
    if not url.startswith("s3://"):
        if "://" in url:
            raise SettingsError("--to-url must be s3://bucket/prefix or a local path.")
        url = str(Path(url).expanduser().resolve())
    suffix = url.rpartition(".")[2].lower()
    if suffix not in ("csv", "parquet"):
        suffix = format or "parquet"
        url = f"{url.rstrip('/')}/{model}.{suffix}"
    elif format not in (None, suffix):
        raise SettingsError(f"--format {format} does not fit a file that ends in .{suffix}.")
    for source in session.settings.sources:
        if url.startswith(f"{source.url}/{source.prefix}"):
            raise SettingsError("--to-url is inside a source, which is read-only.")

    if unknown := session.unknown_tenants(selection):
        raise BrinkError(unknown)

    ledger = session.ledger
    view = f"{ledger.warehouse.schema(session.settings.schemas.presentation)}.{prefix}{model}"
    with session.scratch() as scratch:
        sql = f"select * from {view} where {ledger.within(selection)}"
        rows = ledger.warehouse.fetch(sql, None, scratch)
    rows = rows.sort_by([(name, "ascending") for name in rows.column_names])
    folder, _, name = url.rpartition("/")
    open_store(folder).write(name, _to_csv(rows) if suffix == "csv" else to_parquet(rows))
    session.result.notes.append(f"Wrote {rows.num_rows:,} rows to {url}")


def _to_csv(rows: pyarrow.Table) -> bytes:
    """Text must not become a spreadsheet's formula, nor drive the terminal that shows the file."""
    import pyarrow as pa
    import pyarrow.compute as pc
    import pyarrow.csv

    def as_text(column: pyarrow.ChunkedArray) -> pyarrow.ChunkedArray:
        column = pc.replace_substring_regex(column, _CONTROL, "\ufffd")
        return pc.replace_substring_regex(column, _FORMULA, r"'\1")

    columns = [as_text(c) if pa.types.is_string(c.type) else c for c in rows.columns]
    sink = pa.BufferOutputStream()
    pyarrow.csv.write_csv(pa.table(columns, names=rows.column_names), sink)
    return bytes(sink.getvalue().to_pybytes())
