"""The ledger's rows. macros/landing/landing_ddl.sql defines their tables. Times are naive UTC."""

import secrets
import time
from datetime import UTC, date, datetime
from decimal import Decimal
from typing import Any, NamedTuple

from ..storage.keys import ENTITIES

FORMAT_VERSION = 2
CONTRACT_VERSION = 1

EXTRACT_RAW = "extract_raw"
NORMALIZE_LOAD = "normalize_load"


def now() -> datetime:
    return datetime.now(UTC).replace(tzinfo=None)


def new_batch_id() -> str:
    """The time comes first, so that a warehouse can skip old blocks when it filters on the id."""
    return f"{time.time_ns() * 2**16 // 10**9:012x}{secrets.token_hex(10)}"


class State(NamedTuple):
    """Each commit that changes what is current takes the next `load_seq`. dbt sets what follows it.

    `dbt_project` is the root project that last built the loader's tables. `dbt_fingerprint` tells
    which files and vars made the views and seeds, if the loader's own dbt made them.
    """

    format_version: int
    staging_schema: str
    load_seq: int
    built_seq: int
    tested_seq: int
    dbt_project: str | None
    dbt_fingerprint: str | None


class Batch(NamedTuple):
    batch_id: str
    pipeline_stage: str
    company_id: str
    tenant_id: str
    business_date: date | None
    source_id: str
    source_type: str
    status: str
    checkpoint: str
    started_at: datetime
    trigger_type: str
    requested_by: str
    parser_version: int
    ended_at: datetime | None = None
    is_current: bool = False
    load_seq: int | None = None
    superseded_seq: int | None = None
    rerun_of_batch_id: str | None = None
    upstream_batch_id: str | None = None
    replaces_batch_id: str | None = None
    stream_name: str = "sales2_orders"
    operation_name: str = "Sales2.GetOrders"
    contract_group: str = "brink_sales2"
    contract_version: int = CONTRACT_VERSION
    order_count: int | None = None
    net_sales: Decimal | None = None
    index_uri: str | None = None
    summary: str | None = None
    message: str | None = None
    is_accounted: bool = True
    export_status: str | None = None
    reader_signature: str | None = None
    landing_mode: str | None = None
    closed_count: int | None = None

    @property
    def key(self) -> tuple[str, date]:
        assert self.business_date is not None, "a snapshot spans dates"
        return self.tenant_id, self.business_date

    @property
    def format(self) -> str:
        return "json" if self.source_type == ENTITIES["json"] else "xml"

    @property
    def origin(self) -> tuple[str | None, date]:
        """The snapshot and the date that this batch read."""
        return self.upstream_batch_id, self.key[1]


class Day(NamedTuple):
    """A tenant-day. Only the functions of `life` change one.

    `seen_batch_id` is the last snapshot of the source, which change detection compares with.
    `snapshot_batch_id` is the one to land; a restore or a retention makes it another.
    `cause` is the reason of a hold, and `rival_batch_id` the other batch of a duplicate.
    `answered_on` is the store's business date when Brink's API last gave this day's orders.
    """

    company_id: str
    tenant_id: str
    business_date: date
    source_id: str
    source_format: str
    source_url: str
    state: str
    seen_batch_id: str = ""
    snapshot_batch_id: str = ""
    message: str | None = None
    cause: str | None = None
    rival_batch_id: str | None = None
    decision: str | None = None
    refusal: str | None = None
    refused_files: str | None = None
    current_batch_id: str | None = None
    last_batch_id: str | None = None
    reader_signature: str | None = None
    answered_on: date | None = None
    revision: int = 0

    @property
    def key(self) -> tuple[str, date]:
        return self.tenant_id, self.business_date

    @property
    def seen(self) -> tuple[str, date]:
        return self.seen_batch_id, self.business_date


class File(NamedTuple):
    """One object of a snapshot.

    `retention` is treated or purged once `retain` has acted, and lost if `recover` did not find it.
    `stamp` is the source's mark for the same bytes when they were last listed. `sha256` is filled
    in when the object is purged or moved, since an ETag may then no longer tell its bytes.
    """

    batch_id: str
    company_id: str
    tenant_id: str
    business_date: date
    source_key: str
    source_uri: str
    etag: str
    size_bytes: int
    last_modified: datetime
    stamp: str | None
    snapshot_key: str
    snapshot_etag: str = ""
    version_id: str | None = None
    retention: str | None = None
    sha256: str | None = None

    @property
    def key(self) -> tuple[str, date]:
        return self.tenant_id, self.business_date

    @property
    def is_stored(self) -> bool:
        return self.retention in (None, "treated")

    @property
    def is_gzip(self) -> bool:
        return self.source_key.lower().endswith(".gz") and self.retention != "treated"


class FileResult(NamedTuple):
    batch_id: str
    source_key: str
    read_started_at: datetime
    read_ended_at: datetime
    orders_read: int | None = None
    orders_loaded: int | None = None
    orders_failed: int | None = None
    orders_superseded: int | None = None
    failed_rows_key: str | None = None
    reasons_key: str | None = None


class Contract(NamedTuple):
    batch_id: str
    contract_name: str
    schema_version: int
    row_count: int
    uri: str | None


class UnknownMember(NamedTuple):
    batch_id: str
    member_path: str
    occurrences: int


class Problem(NamedTuple):
    """An error that the last listing or copy met. The next one that covers it replaces it."""

    company_id: str
    source_id: str
    source_format: str
    source_url: str
    tenant_id: str | None
    business_date: date | None
    fingerprint: str
    message: str
    is_dismissed: bool = False


class Tenant(NamedTuple):
    company_id: str
    tenant_id: str
    time_zone: str | None
    opened: date | None
    closed: date | None
    closed_dates: str
    tenant_name: str | None
    region: str | None


class Name(NamedTuple):
    """What an id is called. `origin` is api or file, and a file's row with no store serves all."""

    company_id: str
    tenant_id: str | None
    kind: str
    id: int
    origin: str
    name: str | None
    category: str | None = None
    is_hashed: bool | None = False

    @property
    def key(self) -> tuple[str, str, int, str]:
        return self.tenant_id or "", self.kind, self.id, self.origin


class Pair(NamedTuple):
    """The workspace that this company's rows belong with. The journal has them up to `recorded_seq`."""

    company_id: str
    pair_id: str
    workspace_url: str
    change_seq: int
    recorded_seq: int
    is_recovering: bool = False


class Cutoff(NamedTuple):
    company_id: str
    cutoff_date: date
    applied_at: datetime
    requested_by: str


# Nothing reads this table, so its lock makes only writers wait.
LOCK = "brink_lock"
ORDERS = "brink_getorders"
CURRENT_ORDERS = "brink_current_orders"
TABLES: dict[type | str, str] = {
    State: "brink_state",
    Batch: "brink_batches",
    Day: "brink_days",
    File: "brink_files",
    FileResult: "brink_file_results",
    Contract: "brink_batch_contracts",
    UnknownMember: "brink_unknown_members",
    Problem: "brink_problems",
    Tenant: "brink_tenants",
    Name: "brink_names",
    Cutoff: "brink_retention",
    Pair: "brink_workspaces",
}
# The records that the workspace keeps a copy of. Their tables have the further column change_seq.
JOURNALLED: tuple[Any, ...] = (Batch, Day, File, Cutoff)
