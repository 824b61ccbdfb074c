"""A local folder as an object store. An ETag is the SHA-256 of the content."""

import hashlib
import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from datetime import datetime, timedelta

from ..errors import BrinkError, printable
from .base import Changed, Copied, Listed, Missing, Store

_EPOCH = datetime(1970, 1, 1)


class FolderStore(Store):
    threads = 1

    def __init__(self, url: str) -> None:
        self.url = url.rstrip("/")

    def list(self, prefix: str) -> Iterator[Listed]:
        for name, is_folder, entry in self._entries(prefix):
            if is_folder:
                yield from self.list(f"{prefix}{name}/")
            else:
                yield self._describe(prefix + name, entry)

    def folders(self, prefix: str) -> Iterator[str]:
        return (name for name, is_folder, _ in self._entries(prefix) if is_folder)

    def require(self) -> None:
        if not os.path.isdir(self.uri("")):
            raise Missing(
                printable(f"The folder {self.url} does not exist. Check the source's url.")
            )

    def etag(self, listed: Listed) -> str:
        return _sha256(self.read(listed.key))

    def etag_of(self, data: bytes, mark: str) -> str:
        return _sha256(data)

    def read(self, key: str, mark: str | None = None, size: int | None = None) -> bytes:
        try:
            with open(self.uri(key), "rb", buffering=0) as file:
                data = file.read()
                # Asked afterwards, so that it also shows a write during the read.
                is_as_stamped = mark and mark.startswith(_written(os.fstat(file.fileno())))
        except OSError as error:
            raise self._failure(key, error) from None
        if size not in (None, len(data)) or not (
            mark is None or is_as_stamped or mark == _sha256(data)
        ):
            raise Changed(printable(f"{self.uri(key)} has changed"))
        return data

    def write(self, key: str, data: bytes) -> str:
        self._put(key, data)
        return _sha256(data)

    def copy(self, source: Store, source_key: str, mark: str, size: int, key: str) -> Copied:
        if not isinstance(source, FolderStore):
            return super().copy(source, source_key, mark, size, key)
        etag = self.write(key, source.read(source_key, mark, size))
        return Copied(etag, etag)

    def delete(self, keys: Iterable[str]) -> None:
        for key in keys:
            try:
                with suppress(FileNotFoundError, NotADirectoryError):
                    os.remove(self.uri(key))
            except OSError as error:
                raise self._failure(key, error) from None
            # An object store has no empty folders.
            with suppress(OSError):
                while key := key.rpartition("/")[0]:
                    os.rmdir(self.uri(key))

    def _entries(self, prefix: str) -> Iterable[tuple[str, bool, os.DirEntry[str]]]:
        try:
            with os.scandir(self.uri(prefix)) as scan:
                return sorted((entry.name, entry.is_dir(), entry) for entry in scan)
        except FileNotFoundError:
            return ()
        except OSError as error:
            raise self._failure(prefix, error) from None

    def _put(self, key: str, data: bytes) -> None:
        path = self.uri(key)
        partial = f"{path}.partial"
        try:
            if not os.path.isdir(folder := path.rpartition("/")[0]):
                os.makedirs(folder, exist_ok=True)
            with open(partial, "wb") as file:
                file.write(data)
            os.replace(partial, path)
        except OSError as error:
            with suppress(OSError):
                os.remove(partial)
            raise self._failure(key, error) from None

    def _describe(self, key: str, entry: os.DirEntry[str]) -> Listed:
        try:
            status = entry.stat()
        except FileNotFoundError:
            # A broken link, or a file that has just gone. Zero bytes gets it refused by name.
            return Listed(key, 0, _EPOCH)
        except OSError as error:
            raise self._failure(key, error) from None
        # No tool can set ctime back, so a rewrite that keeps size and mtime still moves the stamp.
        stamp = f"{_written(status)}{status.st_ctime_ns}-{status.st_ino}"
        modified = _EPOCH + timedelta(microseconds=status.st_mtime_ns // 1000)
        return Listed(key, status.st_size, modified, "", stamp)

    def _failure(self, key: str, error: OSError) -> BrinkError:
        kind = Missing if isinstance(error, FileNotFoundError) else BrinkError
        return kind(printable(f"{self.uri(key)}: {error.strerror}"))


def _written(status: os.stat_result) -> str:
    """The start of a stamp. On some file systems, the rest differs between a listing and an open file."""
    return f"{status.st_size}-{status.st_mtime_ns}-"


def _sha256(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()
