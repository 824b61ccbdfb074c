"""Tell whether a day's listed files are the ones that its last snapshot took."""

from typing import NamedTuple

from ..errors import BrinkError
from ..ledger.queries import Seen
from ..ledger.records import Day, File
from ..parallel import in_threads
from ..selection import DayKey
from ..session import Session
from ..settings import Source
from ..storage import Listed, threads_for


class Comparison(NamedTuple):
    """`vanished` has the keys of the files that were seen and are no longer listed."""

    is_changed: bool
    vanished: list[str]


def compare(
    session: Session,
    source: Source,
    listing: dict[DayKey, list[Listed]],
    days: dict[DayKey, Day],
    seen: dict[DayKey, list[Seen]],
) -> tuple[dict[DayKey, Comparison], list[File]]:
    """Also fills in the ETags that a folder's listing lacks, and returns the files to restamp."""
    store = session.store(source)
    twins: dict[str, Seen] = {}
    unknown = []
    for key, files in listing.items():
        stamps = {old.stamp: old for old in seen.get(key, ())}
        for place, listed in enumerate(files):
            if not listed.etag and listed.stamp and listed.stamp in stamps:
                files[place] = listed._replace(etag=stamps[listed.stamp].etag)
            elif not listed.etag:
                unknown.append((files, place))

    def identify(listed: Listed) -> str:
        try:
            return store.etag(listed) if 0 < listed.size <= source.size_limit else "refused"
        except BrinkError:
            # The copy meets the same error, and reports it.
            return "unreadable"

    pending = [files[place] for files, place in unknown]
    etags = in_threads(identify, pending, threads_for(pending, [store]))
    for (files, place), etag in zip(unknown, etags, strict=True):
        files[place] = files[place]._replace(etag=etag)

    comparisons, stale = {}, {}
    for key in days.keys() & listing.keys():
        by_identity = {(old.source_key, old.etag): old for old in seen[key]}
        for listed in listing[key]:
            if old := by_identity.get((listed.key, listed.etag)):
                twins[listed.key] = old
                if old.stamp != listed.stamp:
                    stale[days[key].seen_batch_id, key[1], old.source_key] = listed.stamp
        found = [twins.get(f.key) for f in sorted(listing[key], key=lambda f: (f.modified, f.key))]
        vanished = [old.source_key for old in seen[key] if old not in found]
        is_overtaken = source.same_day == "latest_file" and found[-1:] != seen[key][-1:]
        comparisons[key] = Comparison(None in found or (is_overtaken and not vanished), vanished)

    return comparisons, [
        file._replace(stamp=stale[*key, file.source_key])
        for key, files in session.ledger.files(key[:2] for key in stale).items()
        for file in files
        if (*key, file.source_key) in stale
    ]
