"""What every object store offers."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime
from typing import NamedTuple

from ..errors import BrinkError


class Changed(BrinkError):
    """The object no longer has the ETag that was asked for."""


class Missing(BrinkError):
    """The object does not exist."""


class Listed(NamedTuple):
    """An object as a listing shows it. Times are naive UTC.

    A folder cannot list content hashes cheaply. It gives a `stamp`, which moves whenever the
    file is written, and leaves `etag` empty until `Store.etag` is asked.
    """

    key: str
    size: int
    modified: datetime
    etag: str = ""
    stamp: str | None = None
    storage_class: str = "STANDARD"

    @property
    def mark(self) -> str:
        """While this stays the same, so do the bytes."""
        return self.stamp or self.etag


class Copied(NamedTuple):
    etag: str
    source_etag: str
    source_version: str | None = None


class Store(ABC):
    """Keys are relative to the store's URL. `threads` is how many calls are worth overlapping."""

    url: str
    threads: int

    def uri(self, key: str) -> str:
        return f"{self.url}/{key}"

    @abstractmethod
    def list(self, prefix: str) -> Iterator[Listed]:
        """Objects under `prefix`, which ends in a slash or is empty. Some stores keep no order."""

    @abstractmethod
    def folders(self, prefix: str) -> Iterator[str]:
        """The names of the folders directly under `prefix`."""

    def require(self) -> None:
        """Raise if the store itself is not there. S3 says so when it is listed."""
        return

    def etag(self, listed: Listed) -> str:
        return listed.etag

    def etag_of(self, data: bytes, mark: str) -> str:
        """The ETag of bytes that were read under this mark."""
        return mark

    def is_archived(self, listed: Listed) -> bool:
        return False

    @abstractmethod
    def read(self, key: str, mark: str | None = None, size: int | None = None) -> bytes:
        """Raises Changed unless the object has this mark, an ETag or a stamp, and this size."""

    @abstractmethod
    def write(self, key: str, data: bytes) -> str:
        """Store the whole object or nothing, and return its ETag."""

    @abstractmethod
    def delete(self, keys: Iterable[str]) -> None:
        """A key that does not exist counts as deleted."""

    def copy(self, source: Store, source_key: str, mark: str, size: int, key: str) -> Copied:
        """Copy exactly the bytes that `mark` names, or raise Changed."""
        data = source.read(source_key, mark, size)
        return Copied(self.write(key, data), source.etag_of(data, mark))

    def delete_under(self, prefix: str) -> None:
        self.delete([listed.key for listed in self.list(prefix)])


def threads_for(files: Sequence[Listed], stores: Iterable[Store]) -> int:
    """A folder gains from threads only on files large enough to hash with the GIL released."""
    is_heavy = sum(listed.size for listed in files) > len(files) * 2**18
    remote = [store.threads for store in stores if store.url.startswith("s3://")]
    return max(remote, default=4 if is_heavy else 1)
