"""The replies that have arrived from Brink and wait in the workspace for their snapshot.

Each is written as it arrives, without the ledger, so a run that is killed has lost none. The
survey then reads them as it reads the files of any source.
"""

from collections.abc import Collection

from ..selection import DayKey, Selection
from ..storage import Listed, Store, keys


def waiting(
    workspace: Store, company_id: str, tenant_ids: Collection[str], selection: Selection
) -> dict[DayKey, list[Listed]]:
    """Each day's replies, the one that counts last. An earlier one is from before the day's end."""
    found: dict[DayKey, list[Listed]] = {}
    listing = workspace.list(keys.inbox(company_id))
    for listed in sorted(listing, key=lambda listed: not keys.is_unfinished(listed.key)):
        if (day := keys.day_of_reply(listed.key)) and day[0] in tenant_ids and selection.has(*day):
            found.setdefault(day, []).append(listed)
    return found
