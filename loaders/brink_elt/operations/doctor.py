"""Check the set-up before any work, and leave nothing behind."""

import os
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from msgspec.structs import astuple

from ..errors import BrinkError, printable
from ..ledger import pairing, schema
from ..ledger.records import FORMAT_VERSION
from ..names.spreadsheet import read_sheet
from ..session import Session
from ..settings import Settings, Source
from ..sources.client import Client, for_stores
from ..sources.listing import Stray, locate
from ..storage import Changed, Listed, Store
from ..warehouse import DuckDBTarget, Incoming


@dataclass(frozen=True)
class Check:
    name: str
    ok: bool
    message: str


def doctor(session: Session) -> list[Check]:
    settings = session.settings
    checks: list[Check] = []

    def check(name: str, work: Callable[[], str], advice: str) -> bool:
        try:
            checks.append(Check(name, True, work()))
        except BrinkError as error:
            checks.append(Check(name, False, f"{str(error).rstrip('.')}. {advice}".strip()))
        return checks[-1].ok

    check("settings", lambda: _settings(session), "")
    is_local = not settings.workspace.startswith("s3://")
    root = Path(settings.workspace)
    new_folders = [path for path in (root, *root.parents) if is_local and not path.exists()]
    try:
        can_write = check(
            "workspace",
            lambda: _workspace(session),
            "Allow listing, reading, writing and deleting there, or change `workspace`.",
        )
        if can_write:
            check(
                "copy preconditions",
                lambda: _preconditions(session),
                "Use storage that enforces x-amz-copy-source-if-match, such as AWS S3 or MinIO.",
            )
        for source in (source for source in settings.sources if not source.is_api):
            check(
                f"source {source.folder}",
                lambda: _source(session, source, can_write),  # noqa: B023
                "Check the source's url, folder and patterns, and the right to list and read it.",
            )
        checks += _stores(settings)
        if settings.names:
            check("names", lambda: _names(settings), "")
        if isinstance(session.target, DuckDBTarget):
            check("warehouse", lambda: _duckdb(session), "Check BRINK_ELT_DUCKDB_PATH.")
        elif check("warehouse", lambda: _connection(session), ""):
            check("schema rights", lambda: _rights(session), "docs/redshift.md lists the grants.")
            check(
                "COPY role",
                lambda: _copy_role(session),
                "Check BRINK_ELT_REDSHIFT_COPY_ROLE, its policy on the workspace, and "
                "BRINK_ELT_REDSHIFT_BUCKET_REGION.",
            )
        if checks[-1].ok and can_write:
            check("ledger", lambda: _pair(session), "")
        if settings.queue_url:
            check("queue", lambda: _queue(settings.queue_url or ""), "Check `queue_url`.")
    finally:
        session.ledger.warehouse.close()
        for path in new_folders:
            with suppress(OSError):
                path.rmdir()
    return checks


def _settings(session: Session) -> str:
    session.treatment()
    if not session.settings.sources:
        raise BrinkError("There is no source. Add a [[sources]] section")
    return f"company {session.settings.company_id}, target {session.ledger.warehouse.name}"


def _workspace(session: Session) -> str:
    workspace = session.workspace
    with session.scratch() as scratch:
        scratch.write("probe", b"probe")
        probe, copy = f"{scratch.prefix}probe", f"{scratch.prefix}copy"
        [listed] = workspace.list(scratch.prefix)
        workspace.read(copy, workspace.copy(workspace, probe, listed.mark, 5, copy).etag)
        workspace.delete([probe, copy])
    return f"wrote, copied, read and deleted in {workspace.url}"


def _preconditions(session: Session) -> str:
    workspace = session.workspace
    with session.scratch() as scratch, suppress(Changed):
        scratch.write("probe", b"probe")
        workspace.copy(workspace, f"{scratch.prefix}probe", "0" * 32, 5, f"{scratch.prefix}copy")
        raise BrinkError(
            "The storage copied an object despite a wrong ETag, so a file that changes during a "
            "snapshot would go unnoticed"
        )
    return "a copy with a wrong ETag is refused"


def _source(session: Session, source: Source, can_write: bool) -> str:
    store = session.store(source)
    listed = _first_eligible(source, store)
    if can_write:
        with session.scratch() as scratch:
            scratch.uri("probe")
            session.workspace.copy(
                store, listed.key, listed.mark, listed.size, f"{scratch.prefix}probe"
            )
    return printable(f"listed{' and copied' * can_write} {store.uri(listed.key)}")


def _stores(settings: Settings) -> list[Check]:
    def try_tokens(client: Client) -> Check:
        name, url = f"store {client.tenant_id}", client.source.url
        try:
            client.try_tokens()
        except BrinkError as error:
            return Check(name, False, f"{url}: {error}.")
        advice = ". Set time_zone, or its days end by this machine's clock"
        has_zone = settings.tenant(client.tenant_id).time_zone is not None
        return Check(name, True, f"{url} accepts its tokens{advice * (not has_zone)}")

    return for_stores(settings, [*settings.api_stores], try_tokens)


def _names(settings: Settings) -> str:
    sheet = read_sheet(settings.names or "", settings.company_id)
    return printable(f"read {len(sheet.names):,} names from {settings.names}")


def _first_eligible(source: Source, store: Store) -> Listed:
    cause = f"{store.uri(source.prefix)} has no eligible .{source.format} file"
    for listed in store.list(source.prefix):
        place = locate(source, listed.key)
        if isinstance(place, Stray):
            cause = f"{store.uri(place.key)} {place.cause}"
        elif place and 0 < listed.size <= source.size_limit and not store.is_archived(listed):
            return listed
    raise BrinkError(printable(cause))


def _pair(session: Session) -> str:
    ledger, workspace = session.ledger, session.workspace
    version = 0 if session.target.is_absent else schema.version(ledger)
    if version == FORMAT_VERSION:
        pairing.check(ledger, workspace)
        return "matches the workspace"
    if version:
        return f"has format {version}, which the next command upgrades"
    if pairing.is_in_use(workspace, ledger.company_id):
        raise pairing.empty_ledger(workspace)
    return "will be created"


def _duckdb(session: Session) -> str:
    assert isinstance(session.target, DuckDBTarget)
    path = session.target.path
    if not session.target.is_absent:
        schema.version(session.ledger)
        return f"opened {path}"
    folder = next(parent for parent in path.parents if parent.exists())
    if not folder.is_dir() or not os.access(folder, os.W_OK):
        raise BrinkError(f"{path} cannot be created")
    return f"{path} will be created"


def _connection(session: Session) -> str:
    schema.version(session.ledger)
    warehouse = session.ledger.warehouse
    [(user,)] = warehouse.query("select current_user")
    return printable(f"connected to Redshift as {user.strip()}, the user to name in the grants")


def _rights(session: Session) -> str:
    """Where another user runs dbt, the loader only reads staging and presentation."""
    from ..warehouse.redshift import Redshift

    warehouse, schemas = session.ledger.warehouse, session.settings.schemas
    assert isinstance(warehouse, Redshift)
    existing = warehouse.schemas()
    is_current = schema.version(session.ledger) == FORMAT_VERSION
    builds = not (session.other_dbt_project if is_current else session.settings.dbt == "elsewhere")
    own = astuple(schemas) if builds else (schemas.landing,)
    needs = {"temp on the database": "has_database_privilege(current_database(), 'temp')"}
    for name in (*own, schemas.staging, schemas.presentation):
        for right in ("usage", "create") if name in own else ("usage",):
            if name in existing:
                test = f"has_schema_privilege({warehouse.literal(name)}, '{right}')"
                needs[f"{right} on schema {name}"] = test
            elif name in own:
                test = "has_database_privilege(current_database(), 'create')"
                needs["create on the database"] = test
    lacking = [need for need, test in needs.items() if not warehouse.query(f"select {test}")[0][0]]
    if lacking:
        advice = '. If another user runs dbt, set dbt = "elsewhere"' * builds
        raise BrinkError(f"This user needs more rights: {', '.join(lacking)}{advice}")
    return "every schema can be used or created"


def _copy_role(session: Session) -> str:
    warehouse = session.ledger.warehouse
    with session.scratch() as scratch:
        warehouse.stage_orders([Incoming("0", 0, 0, None, None, "probe", b"{}")], scratch)
        if session.settings.export:
            warehouse.fetch("select order_id from brink_incoming", None, scratch)
    return f"COPY{' and UNLOAD' * session.settings.export} reach the workspace"


def _queue(url: str) -> str:
    from ..storage.queue import Queue

    queue = Queue(url)
    return f"reached {url}" + ("" if queue.dead_letter_arn else ", which has no dead-letter queue")
