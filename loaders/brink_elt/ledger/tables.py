"""Read and write one company's rows of the ledger.

The methods take a `selection` of tenant-days and `column=value` conditions. A list or a set
matches any of its values, and None matches null.
"""

import secrets
from collections.abc import Callable, Iterable, Sequence
from datetime import date
from typing import Any, NamedTuple

from ..selection import EVERYTHING, DayKey, Selection
from ..warehouse import Warehouse
from .records import JOURNALLED, LOCK, TABLES, Batch, Cutoff, Day, File, Pair, State


class Ledger:
    def __init__(self, warehouse: Warehouse, schema: str, company_id: str) -> None:
        self.warehouse = warehouse
        self.schema = schema
        self.company_id = company_id
        self.ours = f"company_id = {warehouse.literal(company_id)}"
        # `pairing.attach` sets these two.
        self.workspace_url = ""
        self.after_commit: Callable[[], None] = lambda: None
        self._is_journalled = False
        self._change_seq = 0

    def table(self, record: type | str) -> str:
        return f"{self.warehouse.schema(self.schema)}.{TABLES.get(record, record)}"

    def commit[T](self, work: Callable[[], T]) -> T:
        """Do all of `work` or none, and copy the rows that it wrote to the workspace's journal."""
        self._is_journalled = True
        try:
            result = self.note(work)
        finally:
            self._is_journalled = False
        if self._change_seq:
            self.after_commit()
        return result

    def note[T](self, work: Callable[[], T]) -> T:
        """Like `commit`, for what `recover` can work out again, such as how far an export has got.

        Every writer takes the same lock first, so that what `work` reads stays true.
        """

        def attempt() -> T:
            self._change_seq = 0
            return work()

        return self.warehouse.transaction(attempt, lock=self.table(LOCK))

    def change_seq(self) -> int:
        """This transaction's change number. A company's first one pairs it with the workspace."""
        if not self._change_seq:
            new = Pair(self.company_id, secrets.token_hex(16), self.workspace_url, 0, 0)
            pair = self.pair() or new
            self._change_seq = pair.change_seq + 1
            if pair is new:
                self.insert([new])
            self.update(Pair, {"change_seq": self._change_seq})
        return self._change_seq

    def pair(self) -> Pair | None:
        return next(iter(self.select(Pair)), None)

    def select[R: NamedTuple](
        self, record: type[R], selection: Selection = EVERYTHING, **equal: Any
    ) -> list[R]:
        rows = self.warehouse.query(
            f"select {', '.join(record._fields)} {self._from(record, selection, equal)}"
        )
        return list(map(record._make, rows))

    def insert(self, rows: Sequence[NamedTuple]) -> None:
        if rows:
            stamp = self._stamp(record := type(rows[0]))
            values = [(*row, *stamp.values()) for row in rows]
            self.warehouse.insert(self.table(record), (*record._fields, *stamp), values)

    def update(self, record: type[NamedTuple], changes: dict[str, Any], **equal: Any) -> None:
        changes = changes | self._stamp(record)
        values = ", ".join(f"{k} = {self.warehouse.literal(v)}" for k, v in changes.items())
        where = self._where(record, EVERYTHING, equal)
        self.warehouse.query(f"update {self.table(record)} set {values} where {where}")

    def delete(
        self, record: type[NamedTuple], selection: Selection = EVERYTHING, **equal: Any
    ) -> None:
        self.warehouse.query(f"delete {self._from(record, selection, equal)}")

    def within(self, selection: Selection, **equal: Any) -> str:
        """A condition for this company's selected tenant-days."""
        return self._where(Day, selection, equal)

    def state(self) -> State:
        return self.select(State)[0]

    def next_load(self) -> int:
        """Call this inside `commit`."""
        load_seq = self.state().load_seq + 1
        self.update(State, {"load_seq": load_seq})
        return load_seq

    def cutoff(self) -> date | None:
        """Days before this one hold no personal data."""
        return max((row.cutoff_date for row in self.select(Cutoff)), default=None)

    def days(self, selection: Selection, **equal: Any) -> dict[DayKey, Day]:
        return {day.key: day for day in self.select(Day, selection, **equal)}

    def batches(self, batch_ids: Iterable[str | None]) -> dict[str, Batch]:
        return {
            batch.batch_id: batch for batch in self.select(Batch, batch_id=set(batch_ids) - {None})
        }

    def files(
        self, wanted: Iterable[tuple[str | None, date]]
    ) -> dict[tuple[Any, date], list[File]]:
        """The files of each snapshot and date."""
        found: dict[tuple[Any, date], list[File]] = {key: [] for key in wanted}
        span = Selection.spanning(when for _, when in found)
        for file in self.select(File, span, batch_id={key[0] for key in found}) if found else ():
            found.get((file.batch_id, file.business_date), []).append(file)
        return found

    def save_days(self, days: Sequence[Day]) -> None:
        if days:
            self.delete(Day, Selection.of(day.key for day in days))
            self.insert([day._replace(revision=day.revision + 1) for day in days])

    def save_batches(self, batches: Sequence[Batch]) -> None:
        if batches:
            self.delete(Batch, batch_id=[batch.batch_id for batch in batches])
            self.insert(batches)

    def change_files(self, changed: Iterable[File]) -> None:
        """Replace the rows of these files, which are known by their snapshot keys."""
        by_key = {file.snapshot_key: file for file in changed}
        if by_key:
            span = Selection.spanning(file.business_date for file in by_key.values())
            snapshots = {file.batch_id for file in by_key.values()}
            files = self.select(File, span, batch_id=snapshots)
            self.delete(File, span, batch_id=snapshots)
            self.insert([by_key.get(file.snapshot_key, file) for file in files])

    def _stamp(self, record: type) -> dict[str, int]:
        is_stamped = self._is_journalled and record in JOURNALLED
        return {"change_seq": self.change_seq()} if is_stamped else {}

    def _from(self, record: type[NamedTuple], selection: Selection, equal: dict[str, Any]) -> str:
        return f"from {self.table(record)} where {self._where(record, selection, equal)}"

    def _where(self, record: type[NamedTuple], selection: Selection, equal: dict[str, Any]) -> str:
        literal, literals = self.warehouse.literal, self.warehouse.literals
        conditions = [self.ours if "company_id" in record._fields else "true"]
        if selection.tenants:
            conditions.append(f"tenant_id in {literals(selection.tenants)}")
        if selection.start:
            conditions.append(f"business_date >= {literal(selection.start)}")
        if selection.end:
            conditions.append(f"business_date <= {literal(selection.end)}")
        if selection.days is not None:
            names = literals(f"{tenant} {day}" for tenant, day in selection.days)
            conditions.append(f"tenant_id || ' ' || cast(business_date as varchar) in {names}")
        for column, value in equal.items():
            if isinstance(value, list | set | tuple):
                or_null = f" or {column} is null" * (None in value)
                conditions.append(
                    f"({column} in {literals(v for v in value if v is not None)}{or_null})"
                )
            else:
                conditions.append(f"{column} {'is' if value is None else '='} {literal(value)}")
        return " and ".join(conditions)
