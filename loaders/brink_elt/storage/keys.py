"""Every key in the workspace is made here."""

import hashlib
import re
from dataclasses import dataclass
from datetime import date, datetime

TMP = "tmp/"
INVENTORY, INDEX = "inventory.json", "manifest-index.json"
TREATED = ".treated.json"
ENTITIES = {"json": "fleet_s3_import", "xml": "sales2_get_orders"}

_SNAPSHOT = re.compile(r"raw/[^/]+/tenant_id=[^/]+/entity=[^/]+/batch_id=([0-9a-f]+)/")
_EXPORT = re.compile(
    r"load/[^/]+/tenant_id=([^/]+)/(?:_current|entity=[^/]+)/dt=(\d{4}-\d\d-\d\d)[./]"
)
_UNFINISHED = ".unfinished.xml"
_REPLY = re.compile(r"raw/[^/]+/inbox/tenant_id=([^/]+)/(\d{4}-\d\d-\d\d)(?:\.unfinished)?\.xml")
_RECORD = re.compile(r"\w+/company_id=[^/]+/tenant_id=([^/]+)/dt=(\d{4}-\d\d-\d\d)/([^/]+)")


def ledger(company_id: str) -> str:
    return records("ledger", company_id)


def pair(company_id: str) -> str:
    return f"{ledger(company_id)}pair.json"


def journal(company_id: str) -> str:
    return f"{ledger(company_id)}journal/"


def journal_entry(company_id: str, change_seq: int) -> str:
    return f"{journal(company_id)}{change_seq:012}.json.gz"


def names(company_id: str) -> str:
    return f"{records('names', company_id)}names.json.gz"


def raw(company_id: str) -> str:
    return records("raw", company_id)


def inbox(company_id: str) -> str:
    """Under raw/, since a reply holds card data."""
    return f"{raw(company_id)}inbox/"


def reply(company_id: str, tenant_id: str, day: date, has_ended: bool) -> str:
    return f"{inbox(company_id)}tenant_id={tenant_id}/{day}{'.xml' if has_ended else _UNFINISHED}"


def day_of_reply(key: str) -> tuple[str, date] | None:
    match = _REPLY.fullmatch(key)
    return (match[1], date.fromisoformat(match[2])) if match else None


def is_unfinished(key: str) -> bool:
    """True for a reply that was asked for before its business date had ended."""
    return key.endswith(_UNFINISHED) and day_of_reply(key) is not None


def batch_of(key: str) -> str | None:
    """The snapshot that a key under raw/ belongs to."""
    match = _SNAPSHOT.match(key)
    return match[1] if match else None


def batch_prefix(company_id: str, tenant_id: str, entity: str, batch_id: str) -> str:
    return f"{raw(company_id)}tenant_id={tenant_id}/entity={entity}/batch_id={batch_id}/"


@dataclass(frozen=True)
class SnapshotKeys:
    batch_prefix: str
    source_id: str

    @property
    def root(self) -> str:
        return f"{self.batch_prefix}source_id={_safe(self.source_id)}/"

    @property
    def inventory(self) -> str:
        return f"{self.root}{INVENTORY}"

    @property
    def index(self) -> str:
        return f"{self.root}{INDEX}"

    def manifest(self, day: date) -> str:
        return f"{self.root}manifests/dt={day}.manifest.json"

    def object(self, day: date, source_key: str) -> str:
        return f"{self.root}objects/dt={day}/{_hash(source_key)}-{_file_name(source_key)}"


def parquet(company_id: str, tenant_id: str, table: str, day: date, batch_id: str) -> str:
    return (
        f"load/company_id={company_id}/tenant_id={tenant_id}/entity={table}"
        f"/dt={day}/batch_id={batch_id}/part-0.parquet"
    )


def pointer(company_id: str, tenant_id: str, day: date) -> str:
    """Dataset readers skip a folder whose name starts with an underscore."""
    return f"load/company_id={company_id}/tenant_id={tenant_id}/_current/dt={day}.json"


def is_pointer(key: str) -> bool:
    return "/_current/dt=" in key and key.endswith(".json")


def day_of_export(key: str) -> tuple[str, date] | None:
    match = _EXPORT.match(key)
    return (match[1], date.fromisoformat(match[2])) if match else None


def records(area: str, company_id: str) -> str:
    """A company's part of a top-level folder, such as summary or failed."""
    return f"{area}/company_id={company_id}/"


def record(
    area: str,
    company_id: str,
    tenant_id: str,
    day: date,
    at: datetime,
    source_key: str,
    ending: str,
) -> str:
    name = f"{at:%Y%m%dT%H%M%S%f}Z_{_file_name(source_key)}.{_hash(source_key)[:8]}.{ending}"
    return f"{records(area, company_id)}tenant_id={tenant_id}/dt={day}/{name}"


def day_of_record(key: str) -> tuple[str, date] | None:
    match = _RECORD.fullmatch(key)
    return (match[1], date.fromisoformat(match[2])) if match else None


def _hash(source_key: str) -> str:
    return hashlib.sha256(source_key.encode()).hexdigest()[:32]


def _file_name(source_key: str) -> str:
    return _safe(source_key.rpartition("/")[2][-100:])


def _safe(text: str) -> str:
    """Redshift documents no escaping for manifests, so keys keep to characters known to work."""
    return re.sub(r"[^A-Za-z0-9._-]|\.(?=\.)", "_", text)
