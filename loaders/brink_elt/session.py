"""What every stage works with: the settings, the workspace, the ledger and who is asking."""

import getpass
import os
import secrets
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import dataclass, field
from datetime import date
from pathlib import Path

from .errors import BrinkError, SettingsError, printable
from .ledger import Ledger
from .ledger.records import Batch, Day, Problem, State, new_batch_id, now
from .progress import log
from .reader import PARSER_VERSION, Treatment
from .result import Result
from .settings import HASH_KEY_VARIABLE, Settings, Source
from .storage import Store, keys, open_store
from .warehouse import DuckDBTarget, Target, connect, target_from_environment


@dataclass
class Session:
    settings: Settings
    target: Target
    ledger: Ledger
    workspace: Store
    trigger: str
    requested_by: str
    result: Result = field(default_factory=Result)

    def store(self, source: Source) -> Store:
        return open_store(source.url, self.settings.copy_concurrency)

    def source_of(self, day: Day | Problem) -> Source:
        """A snapshot can outlive its source's settings; it is then read with the defaults."""
        named = [
            source
            for source in self.settings.sources
            if (source.folder, source.format) == (day.source_id, day.source_format)
        ]
        named.sort(key=lambda source: source.url != day.source_url)
        is_xml = day.source_format == "xml"
        return (
            named[0]
            if named
            else Source(
                url=day.source_url, folder=day.source_id, format="xml" if is_xml else "json"
            )
        )

    def treatment(self) -> Treatment:
        key = os.environ.get(HASH_KEY_VARIABLE, "")
        if self.settings.personal_data == "hash" and not key:
            raise SettingsError(
                f'personal_data = "hash" needs a secret key in {HASH_KEY_VARIABLE}.'
            )
        return Treatment(self.settings.personal_data, os.fsencode(key))

    def new_batch(self, stage: str, tenant_id: str, day: date | None, source: Source) -> Batch:
        return Batch(
            batch_id=new_batch_id(),
            pipeline_stage=stage,
            company_id=self.settings.company_id,
            tenant_id=tenant_id,
            business_date=day,
            source_id=source.folder,
            source_type=keys.ENTITIES[source.format],
            status="running",
            checkpoint="started",
            started_at=now(),
            trigger_type=self.trigger,
            requested_by=self.requested_by,
            parser_version=PARSER_VERSION,
        )

    @contextmanager
    def scratch(self) -> Iterator["_Scratch"]:
        scratch = _Scratch(self.workspace, f"{keys.TMP}{secrets.token_hex(16)}/")
        try:
            yield scratch
        finally:
            # `retain` clears what a lost connection leaves behind.
            with suppress(BrinkError):
                if scratch.is_used:
                    self.workspace.delete_under(scratch.prefix)

    def lock(self, path: Path) -> ExitStack:
        return _lock(path, self.settings.lock_wait_seconds)


@dataclass
class _Scratch:
    store: Store
    prefix: str
    is_used: bool = False

    def uri(self, name: str) -> str:
        self.is_used = True
        return self.store.uri(self.prefix + name)

    def write(self, name: str, data: bytes) -> None:
        self.is_used = True
        self.store.write(self.prefix + name, data)

    def read_all(self, folder: str) -> Iterable[bytes]:
        return (self.store.read(found.key) for found in self.store.list(self.prefix + folder))


@contextmanager
def open_session(
    settings: Settings, trigger: str = "manual", requested_by: str | None = None
) -> Iterator[Session]:
    session = new_session(settings, trigger, requested_by)
    ledger = session.ledger
    with _connected(session):
        if not ledger.exists():
            ledger.create()
        if ledger.state().staging_schema != settings.schemas.staging:
            moved = {"staging_schema": settings.schemas.staging, "built_seq": -1, "tested_seq": -1}
            ledger.commit(lambda: ledger.update(State, "true", **moved))
        yield session


@contextmanager
def open_to_look(settings: Settings) -> Iterator[Session]:
    """For commands that change nothing. An empty ledger in memory stands for one not yet created."""
    session = new_session(settings)
    target = session.target
    if not isinstance(target, DuckDBTarget) or target.path.exists():
        with _connected(session):
            if session.ledger.exists():
                yield session
                return
    memory = connect(DuckDBTarget(Path(":memory:")))
    session.ledger = Ledger(memory, settings.schemas.landing, settings.company_id)
    with closing(memory):
        session.ledger.create()
        yield session


def _connected(session: Session) -> ExitStack:
    stack = ExitStack()
    if isinstance(session.target, DuckDBTarget):
        stack = session.lock(Path(f"{session.target.path}.lock"))
    stack.callback(session.ledger.warehouse.close)
    return stack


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


def _lock(path: Path, seconds: int) -> ExitStack:
    """The operating system holds the lock, so a run that dies leaves nothing to clear."""
    from filelock import FileLock, Timeout

    lock, held = FileLock(path), ExitStack()
    try:
        try:
            held.enter_context(lock.acquire(timeout=0))
        except Timeout:
            log.info("Another brink-elt is at work here; waiting up to %s seconds for it.", seconds)
            held.enter_context(lock.acquire(timeout=seconds))
    except Timeout:
        raise BrinkError(
            f"Another brink-elt still holds {path}. Try again when it ends, "
            "or raise lock_wait_seconds."
        ) from None
    except OSError as error:
        raise BrinkError(printable(f"{path}: {error.strerror}")) from None
    return held
