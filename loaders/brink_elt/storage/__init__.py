"""Object stores: a folder or an S3 prefix behind one interface."""

from functools import cache

from .base import Changed, Listed, Missing, Store, threads_for
from .folder import FolderStore

__all__ = ["Changed", "Listed", "Missing", "Store", "open_store", "threads_for"]


@cache
def open_store(url: str, connections: int = 16, requester_pays: bool = False) -> Store:
    if url.startswith("s3://"):
        from .s3 import S3Store

        return S3Store(url, connections, requester_pays)
    return FolderStore(url)
