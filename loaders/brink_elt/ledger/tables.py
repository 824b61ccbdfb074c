"""Read and write one company's part of the ledger."""

import secrets
from collections.abc import Callable, Iterable, Sequence
from datetime import date
from typing import Any, NamedTuple, TypeVar

from ..errors import BrinkError
from ..project import ROOT
from ..selection import DayKey, Selection
from ..warehouse.base import T, Warehouse
from .records import FORMAT_VERSION, TABLES, Batch, Cutoff, Day, State

R = TypeVar("R", bound=NamedTuple)


class Ledger:
    def __init__(self, warehouse: Warehouse, schema: str, company_id: str) -> None:
        self.warehouse = warehouse
        self.schema = schema
        self.company_id = company_id
        self.orders = f"{warehouse.schema(schema)}.brink_getorders"
        self.ours = f"company_id = {warehouse.literal(company_id)}"

    def table(self, record: type) -> str:
        return f"{self.warehouse.schema(self.schema)}.{TABLES[record]}"

    def exists(self) -> bool:
        if (self.schema, TABLES[State]) not in self.warehouse.tables([self.schema]):
            return False
        [(version,)] = self.warehouse.query(f"select format_version from {self.table(State)}")
        if version > FORMAT_VERSION:
            raise BrinkError(
                f"The {self.schema} schema has format {version}, and this brink-elt knows "
                f"{FORMAT_VERSION}. Upgrade brink-elt."
            )
        return True

    def create(self) -> None:
        import jinja2

        macro: Any = jinja2.Template((ROOT / "macros" / "landing" / "landing_ddl.sql").read_text()).module
        schema = self.warehouse.schema(self.schema)
        ddl = macro.landing_ddl(schema, self.warehouse.name, secrets.token_hex(16))
        try:
            self.warehouse.transaction(
                lambda: [self.warehouse.query(sql) for sql in ddl.split(";") if sql.strip()]
            )
        except BrinkError:
            # Two first runs can race to create it.
            if not self.exists():
                raise

    def commit(self, work: Callable[[], T]) -> T:
        """Every writer takes the same lock first, so that what `work` reads stays true."""
        return self.warehouse.transaction(work, lock=self.table(State))

    def select(self, record: type[R], where: str = "true") -> list[R]:
        sql = f"select {', '.join(record._fields)} from {self.table(record)} where {where}"
        return [record._make(row) for row in self.warehouse.query(sql)]

    def insert(self, rows: Sequence[NamedTuple]) -> None:
        if rows:
            self.warehouse.insert(self.table(type(rows[0])), rows[0]._fields, rows)

    def update(self, record: type, where: str, **values: object) -> None:
        changes = ", ".join(f"{k} = {self.warehouse.literal(v)}" for k, v in values.items())
        self.warehouse.query(f"update {self.table(record)} set {changes} where {where}")

    def delete(self, record: type, where: str) -> None:
        self.warehouse.query(f"delete from {self.table(record)} where {where}")

    def among(self, batch_ids: Iterable[str | None], column: str = "batch_id") -> str:
        return f"{column} in {self.warehouse.literals({found for found in batch_ids if found})}"

    def within(self, selection: Selection) -> str:
        """A condition for this company's selected tenant-days."""
        literal, literals = self.warehouse.literal, self.warehouse.literals
        conditions = [self.ours]
        if selection.tenants:
            conditions.append(f"tenant_id in {literals(selection.tenants)}")
        if selection.start:
            conditions.append(f"business_date >= {literal(selection.start)}")
        if selection.end:
            conditions.append(f"business_date <= {literal(selection.end)}")
        if selection.days is not None:
            names = literals(f"{tenant} {day}" for tenant, day in selection.days)
            conditions.append(f"tenant_id || ' ' || cast(business_date as varchar) in {names}")
        return " and ".join(conditions)

    def state(self) -> State:
        return self.select(State)[0]

    def next_load(self) -> int:
        """Call this inside `commit`."""
        load_seq = self.state().load_seq + 1
        self.update(State, "true", load_seq=load_seq)
        return load_seq

    def supersede(self, batch_ids: Iterable[str | None], load_seq: int) -> None:
        self.update(Batch, self.among(batch_ids), is_current=False, superseded_seq=load_seq)

    def days(self, selection: Selection, where: str = "true") -> dict[DayKey, Day]:
        return {day.key: day for day in self.select(Day, f"{self.within(selection)} and {where}")}

    def save_days(self, days: Sequence[Day]) -> None:
        if days:
            self.delete(Day, self.within(Selection.of(day.key for day in days)))
            self.insert([day._replace(revision=day.revision + 1) for day in days])

    def batches(self, batch_ids: Iterable[str | None]) -> dict[str, Batch]:
        return {batch.batch_id: batch for batch in self.select(Batch, self.among(batch_ids))}

    def save_batches(self, batches: Sequence[Batch]) -> None:
        self.delete(Batch, self.among(batch.batch_id for batch in batches))
        self.insert(batches)

    def cutoff(self) -> date | None:
        """Days before this one hold no personal data."""
        return max((row.cutoff_date for row in self.select(Cutoff, self.ours)), default=None)
