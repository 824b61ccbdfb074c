"""Why listed files may not enter a snapshot."""

from collections.abc import Sequence

from ..ledger import Ledger
from ..ledger.records import Day, File
from ..selection import DayKey
from ..settings import Source
from ..storage import Listed, Store

_URIS_IN_ONE_QUERY = 5000


def some(causes: Sequence[str], most: int = 5) -> str:
    rest = f"; and {len(causes) - most:,} more" if len(causes) > most else ""
    return "; ".join(causes[:most]) + rest


def object_fault(source: Source, store: Store, files: list[Listed]) -> list[str]:
    faults = []
    keys = set()
    for listed in files:
        if listed.key in keys:
            cause = "is a duplicate key in the listing"
        elif listed.size == 0:
            cause = "has zero bytes"
        elif listed.size > source.size_limit:
            cause = f"has {listed.size:,} bytes, and the limit is {_size(source.size_limit)}"
        elif store.is_archived(listed):
            cause = f"is archived ({listed.storage_class}) and must be restored first"
        else:
            cause = None
        keys.add(listed.key)
        if cause:
            faults.append(f"{store.uri(listed.key)} {cause}")
    return faults


def moved_files(
    ledger: Ledger, store: Store, days: dict[DayKey, list[Listed]]
) -> dict[DayKey, str]:
    """Days with a file that the ledger has under another company, tenant or date."""
    places = {store.uri(listed.key): key for key, files in days.items() for listed in files}
    uris = list(places)
    # One prefix is cheaper to send than a backfill's every URI.
    if len(uris) > _URIS_IN_ONE_QUERY:
        prefix = ledger.warehouse.literal(store.uri(""))
        wanted = f"left(files.source_uri, length({prefix})) = {prefix}"
    else:
        wanted = f"files.source_uri in {ledger.warehouse.literals(uris)}"
    known = uris and ledger.warehouse.query(f"""
        select files.source_uri, files.company_id, files.tenant_id, files.business_date
        from {ledger.table(File)} as files
        inner join {ledger.table(Day)} as days
            on files.batch_id = days.seen_batch_id and files.business_date = days.business_date
        where days.state <> 'withdrawn' and {wanted}
    """)
    return {
        places[uri]: (
            f"{uri} is already loaded as company {company_id}, tenant {tenant_id}, {day}, so it "
            f'would count twice. First withdraw that day, with company_id = "{company_id}": '
            f"brink-elt withdraw --tenant {tenant_id} --business-date {day} --reason ..."
        )
        for uri, company_id, tenant_id, day in known or ()
        if uri in places and (company_id, (tenant_id, day)) != (ledger.company_id, places[uri])
    }


def _size(limit: int) -> str:
    return f"under {(limit + 1) // 2**20} MiB" if (limit + 1) % 2**20 == 0 else f"{limit:,} bytes"
