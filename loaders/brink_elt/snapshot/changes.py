"""Tell whether a day's listed files have the bytes that its last snapshot took.

Names, times and ETags all change when a source is moved or uploaded again, so they can only show
that a file is the same. A file that they cannot vouch for is read and compared.
"""

from collections.abc import Sequence
from typing import NamedTuple

from ..errors import BrinkError
from ..ledger import inventory
from ..ledger.queries import Seen
from ..ledger.records import Day, File
from ..parallel import in_threads
from ..session import Session
from ..storage import Listed, Store, threads_for


class Comparison(NamedTuple):
    """`vanished` has the keys of the files that were seen, and whose bytes are no longer listed.

    `restamped` has the files that were written again with the same bytes, each with the stamp that
    will save the next run from reading it.
    """

    is_changed: bool = False
    vanished: Sequence[str] = ()
    restamped: Sequence[File] = ()
    error: str | None = None


class Pair(NamedTuple):
    day: Day
    listed: list[Listed]
    seen: list[Seen]

    def strangers(self) -> list[Listed]:
        known = {mark for old in self.seen for mark in (old.etag, old.stamp)}
        return [listed for listed in self.listed if listed.mark not in known]

    def vanished(self, also_there: Sequence[File] = ()) -> list[str]:
        marks = {listed.mark for listed in self.listed}
        there = {old.etag for old in self.seen if old.etag in marks or old.stamp in marks}
        there |= {file.etag for file in also_there}
        return [old.source_key for old in self.seen if old.etag not in there]


def compare(session: Session, store: Store, pairs: Sequence[Pair]) -> list[Comparison]:
    doubtful = [
        pair
        for pair in pairs
        if (sizes := {listed.size for listed in pair.strangers()})
        and sizes <= {old.size_bytes for old in pair.seen}
    ]
    files = session.ledger.files(pair.day.seen for pair in doubtful)

    def read_and_compare(pair: Pair) -> Comparison:
        twins: dict[str, File] = {}
        marks = {listed.mark for listed in pair.listed}
        try:
            for listed in pair.strangers():
                data = store.read(listed.key, listed.etag or None, listed.size)
                candidates = sorted(files[pair.day.seen], key=lambda f: f.source_key != listed.key)
                same = (f for f in candidates if inventory.has_bytes(session.workspace, f, data))
                if not (twin := next(same, None)):
                    return Comparison(is_changed=True)
                if twin.stamp not in marks:
                    twins[twin.snapshot_key] = twin._replace(stamp=listed.mark)
        except BrinkError as error:
            return Comparison(error=f"{error}. The next run tries again.")
        return Comparison(False, pair.vanished([*twins.values()]), [*twins.values()])

    threads = threads_for([one for pair in doubtful for one in pair.listed], [store])
    compared = in_threads(read_and_compare, doubtful, threads)
    by_bytes = {pair.day.key: found for pair, found in zip(doubtful, compared, strict=True)}
    return [
        by_bytes.get(pair.day.key) or Comparison(bool(pair.strangers()), pair.vanished())
        for pair in pairs
    ]
