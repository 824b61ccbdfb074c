"""Fetch each store's names from Brink's lookups."""

import re
from collections.abc import Iterator

from ..errors import BrinkError, some
from ..ledger.records import Name
from ..progress import progress
from ..session import Session
from ..sources.client import Client, for_stores
from ..sources.replies import Row
from ..sources.soap import Operation
from ..sources.transport import Stopped
from .kinds import API, EMPLOYEE, ITEM, NAME_BYTES, tidy

_SECONDS, _SECONDS_FOR_EACH_STORE = 300, 10
_LOOKUPS = {
    ITEM: Operation.GetItems,
    "tender": Operation.GetTenders,
    "destination": Operation.GetDestinations,
    "discount": Operation.GetDiscounts,
    "promotion": Operation.GetPromotions,
    "tax": Operation.GetTaxes,
    "surcharge": Operation.GetSurcharges,
    "void_reason": Operation.GetVoidReasons,
    "day_part": Operation.GetDayParts,
    EMPLOYEE: Operation.GetEmployees,
}
# The only members that are copied out of a reply. An employee's row also has pay, a PIN and more.
_PLAIN = ("Id", "Name")
_MEMBERS = {
    Operation.GetItems: (*_PLAIN, "RevenueCenterId"),
    Operation.GetEmployees: ("Id", "DisplayName", "FirstName", "LastName"),
}


def look_up(session: Session, tenant_ids: list[str]) -> list[Name]:
    """A lookup that fails gives no row, and a warning. No figure depends on it."""
    failures: dict[str, list[str]] = {}

    def ask(client: Client) -> list[Name]:
        found: dict[Operation, dict[int, Row]] = {}
        for operation in (Operation.GetRevenueCenters, *_LOOKUPS.values()):
            try:
                found[operation] = _by_id(client.rows(operation, _MEMBERS.get(operation, _PLAIN)))
            except Stopped:
                failures.setdefault("The lookups ran out of time", []).append(client.tenant_id)
                break
            except BrinkError as error:
                is_hopeless = client.is_hopeless(error)
                cause = f"{error}{'. No later lookup was tried' * is_hopeless}"
                failures.setdefault(cause, []).append(client.tenant_id)
                if is_hopeless:
                    break
        advance(1)
        return list(_names(session.settings.company_id, client.tenant_id, found))

    # The build waits for this, so a service that hangs must not hold it up for long.
    seconds = _SECONDS + _SECONDS_FOR_EACH_STORE * len(tenant_ids)
    with progress("Looking up stores' names", len(tenant_ids)) as advance:
        names = for_stores(session.settings, tenant_ids, ask, seconds)
    session.result.notes += (
        f"Warning: {some(sorted(stores))}: {cause}. The old names are kept."
        for cause, stores in sorted(failures.items())
    )
    return [name for of_store in names for name in of_store]


def _names(
    company_id: str, tenant_id: str, found: dict[Operation, dict[int, Row]]
) -> Iterator[Name]:
    centers = found.get(Operation.GetRevenueCenters, {})
    for kind, operation in _LOOKUPS.items():
        for id, row in found.get(operation, {}).items():
            # "" is no category. None is one whose name is not known tonight.
            category: str | None = ""
            if (center := _number(row.get("RevenueCenterId"))) or center in centers:
                category = _name(centers.get(center or 0, {}))
            yield Name(company_id, tenant_id, kind, id, API, _name(row), category)


def _by_id(rows: list[Row]) -> dict[int, Row]:
    """Of two rows with one id, one that has a name wins."""
    rows = sorted(rows, key=lambda row: _name(row) is not None)
    return {id: row for row in rows if (id := _number(row.get("Id"))) is not None}


def _number(text: str | None) -> int | None:
    return int(text) if text and re.fullmatch(r"\s*-?[0-9]{1,18}\s*", text, re.ASCII) else None


def _name(row: Row) -> str | None:
    name = tidy(row.get("Name") or row.get("DisplayName", ""))
    name = name or tidy(f"{row.get('FirstName', '')} {row.get('LastName', '')}")
    return name.encode()[:NAME_BYTES].decode(errors="ignore") or None
