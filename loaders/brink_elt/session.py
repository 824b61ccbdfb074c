"""What every step works with: the settings, the workspace, the ledger and who is asking."""

import getpass
import os
import secrets
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import dataclass, field
from datetime import date
from functools import cached_property
from pathlib import Path

from .errors import BrinkError, SettingsError, printable
from .ledger import Ledger, pairing, queries, schema
from .ledger.inventory import document
from .ledger.records import (
    EXTRACT_RAW,
    FORMAT_VERSION,
    NORMALIZE_LOAD,
    Batch,
    Day,
    State,
    Tenant,
    new_batch_id,
    now,
)
from .locks import lock
from .parallel import for_each
from .reader import PARSER_VERSION, Treatment
from .result import Result
from .selection import DayKey, Selection
from .settings import HASH_KEY_VARIABLE, Settings, Source
from .storage import Store, keys, open_store
from .warehouse import DuckDBTarget, Scratch, Target, connect, target_from_environment


@dataclass
class Session:
    settings: Settings
    target: Target
    ledger: Ledger
    workspace: Store
    trigger: str
    requested_by: str
    result: Result = field(default_factory=Result)
    # The last load of earlier runs.
    earlier_seq: int = 0

    def store(self, source: Source) -> Store:
        """An API's replies are files by the time that they are read: see sources/inbox.py."""
        if source.is_api:
            return self.workspace
        return open_store(source.url, self.settings.copy_concurrency, source.requester_pays)

    def source_of(self, day: Day) -> Source:
        return self.source_named(day.source_id, day.source_format, day.source_url)

    def source_named(self, folder: str, format: str, url: str) -> Source:
        """A snapshot can outlive its source's settings; it is then read with the defaults."""
        named = [source for source in self.settings.sources if source.identity == (folder, format)]
        default = Source(url, folder, "xml" if format == "xml" else "json")
        return min(named, key=lambda source: source.url != url, default=default)

    def treatment(self) -> Treatment:
        key = os.environ.get(HASH_KEY_VARIABLE, "")
        if self.settings.personal_data == "hash" and not key:
            raise SettingsError(
                f'personal_data = "hash" needs a secret key in {HASH_KEY_VARIABLE}.'
            )
        return Treatment(self.settings.personal_data, os.fsencode(key))

    @cached_property
    def other_dbt_project(self) -> str | None:
        """Words for the dbt project that builds the tables, unless the loader's own copy does."""
        name = self.ledger.state().dbt_project if self.settings.dbt != "bundled" else None
        if name not in (None, "brink"):
            return printable(f"the dbt project {name}")
        return "your dbt project" if self.settings.dbt == "elsewhere" else None

    def new_batch(self, tenant_id: str, day: date | None, source_id: str, format: str) -> Batch:
        """A snapshot spans dates, so a batch with no `day` is one."""
        return Batch(
            batch_id=new_batch_id(),
            pipeline_stage=NORMALIZE_LOAD if day else EXTRACT_RAW,
            company_id=self.settings.company_id,
            tenant_id=tenant_id,
            business_date=day,
            source_id=source_id,
            source_type=keys.ENTITIES[format],
            status="running",
            checkpoint="read" if day else "listed",
            started_at=now(),
            trigger_type=self.trigger,
            requested_by=self.requested_by,
            parser_version=PARSER_VERSION,
        )

    def tenants(self, *others: str) -> list[Tenant]:
        """The stores that the settings name or that have days, each with its settings."""
        ids = {*self.settings.tenant_ids, *queries.live_tenant_ids(self.ledger), *others}
        return [
            Tenant(
                self.settings.company_id,
                name,
                own.time_zone,
                own.opened,
                own.closed,
                " ".join(map(str, own.closed_dates)),
                own.name,
                own.region,
            )
            for name, own in ((name, self.settings.tenant(name)) for name in sorted(ids))
        ]

    def unknown_tenants(self, selection: Selection) -> str:
        """A message, if the selection names a store that nothing here has heard of."""
        unknown = {*selection.tenants} - self.settings.tenant_ids
        unknown -= {snapshot.tenant_id for snapshot in self.result.snapshots}
        names = ", ".join(sorted(unknown and unknown - queries.tenant_ids(self.ledger)))
        return names and f"The tenant {names} has no file and no day in the ledger. Check --tenant."

    def publish_tenants(self) -> None:
        """dbt never reads the settings, so the stores go into landing."""

        def replace() -> None:
            self.ledger.delete(Tenant)
            self.ledger.insert(self.tenants())

        if set(self.tenants()) != set(self.ledger.select(Tenant)):
            self.ledger.note(replace)

    def mark_for_retry(self, days: Iterable[DayKey], cause: str) -> None:
        """The ledger has these days waiting. The marker is for people, and may not be writable."""
        company_id, at = self.settings.company_id, now()

        def mark(day: DayKey) -> None:
            self.workspace.write(
                keys.record("reprocessed", company_id, *day, at, "day", "json"),
                document(
                    company_id=company_id,
                    tenant_id=day[0],
                    business_date=day[1],
                    failed_at=at,
                    reason=cause,
                ),
            )

        with suppress(BrinkError):
            for_each(mark, days, self.workspace.threads)

    @contextmanager
    def scratch(self) -> Iterator[Scratch]:
        scratch = Scratch(self.workspace, f"{keys.TMP}{secrets.token_hex(16)}/")
        try:
            yield scratch
        finally:
            # `retain` clears what a lost connection leaves behind.
            with suppress(BrinkError):
                if scratch.is_used:
                    self.workspace.delete_under(scratch.prefix)


def new_session(
    settings: Settings, trigger: str = "manual", requested_by: str | None = None
) -> Session:
    target = target_from_environment()
    if not isinstance(target, DuckDBTarget) and not settings.workspace.startswith("s3://"):
        raise SettingsError("Redshift loads from S3, so its workspace must be an s3:// URL.")
    if requested_by is None:
        requested_by = "unknown"
        with suppress(KeyError, OSError):
            requested_by = getpass.getuser()
    trigger, requested_by = printable(trigger), printable(requested_by)
    if max(len(trigger.encode()), len(requested_by.encode())) > 256:
        raise SettingsError("--trigger and --requested-by take up to 256 bytes.")
    ledger = Ledger(connect(target), settings.schemas.landing, settings.company_id)
    workspace = open_store(settings.workspace, settings.copy_concurrency)
    return Session(settings, target, ledger, workspace, trigger, requested_by)


@contextmanager
def open_session(
    settings: Settings,
    trigger: str = "manual",
    requested_by: str | None = None,
    paired: bool = True,
) -> Iterator[Session]:
    """For commands that write. Only `recover` goes on when the ledger and the workspace differ."""
    session = new_session(settings, trigger, requested_by)
    ledger, workspace = session.ledger, session.workspace
    with _connected(session):
        if not _has_ledger(session):
            # Look again: another first run may just have created the ledger and filled the workspace.
            if (
                paired
                and pairing.is_in_use(workspace, ledger.company_id)
                and not _has_ledger(session)
            ):
                raise pairing.empty_ledger(workspace)
            schema.create(ledger)
        if paired:
            pairing.check(ledger, workspace)
            pairing.join(ledger, workspace)
        state = ledger.state()
        session.earlier_seq = state.load_seq
        if state.staging_schema != settings.schemas.staging:
            unbuilt = {"built_seq": -1, "tested_seq": -1, "dbt_project": None}
            moved = {"staging_schema": settings.schemas.staging, **unbuilt}
            ledger.note(lambda: ledger.update(State, moved))
        yield session


@contextmanager
def open_to_look(settings: Settings, paired: bool = True) -> Iterator[Session]:
    """For commands that change nothing. An empty ledger in memory stands for one not yet created."""
    session = new_session(settings)
    with ExitStack() as stack:
        if not session.target.is_absent:
            stack.enter_context(_connected(session))
        if not _has_ledger(session):
            memory = stack.enter_context(closing(connect(DuckDBTarget(Path(":memory:")))))
            session.ledger = Ledger(memory, settings.schemas.landing, settings.company_id)
            schema.create(session.ledger)
        if paired:
            pairing.check(session.ledger, session.workspace)
        yield session


def _has_ledger(session: Session) -> bool:
    """The first command to open a ledger of an earlier format upgrades it, and writes its journal."""
    version = 0 if session.target.is_absent else schema.version(session.ledger)
    if 0 < version < FORMAT_VERSION:
        schema.upgrade(session.ledger)
        # A command that needs the pair checks it again, and reports what is wrong.
        with suppress(BrinkError):
            pairing.check(session.ledger, session.workspace)
            pairing.join(session.ledger, session.workspace)
    return version > 0


def _connected(session: Session) -> ExitStack:
    stack = ExitStack()
    if isinstance(session.target, DuckDBTarget):
        stack = lock(Path(f"{session.target.path}.lock"), session.settings.lock_wait_seconds)
    stack.callback(session.ledger.warehouse.close)
    return stack
