"""Unpack a compressed file. Its first bytes say whether it is one, since names often do not."""

import bz2
import gzip
import io
import lzma
import zlib
from typing import Any

from .faults import Unreadable

_OPENERS: dict[bytes, tuple[str, Any]] = {
    b"\x1f\x8b": ("gzip", gzip.open),
    b"BZh": ("bzip2", bz2.open),
    b"\xfd7zXZ": ("xz", lzma.open),
    b"PK\x03\x04": ("zip", None),
    b"\x28\xb5\x2f\xfd": ("zstd", None),
}


def unpacked(data: bytes, size_limit: int) -> bytes:
    for magic, (kind, opener) in _OPENERS.items():
        if not data.startswith(magic):
            continue
        if opener is None:
            raise Unreadable(f"is a {kind} file. Unpack it, or compress it with gzip")
        try:
            with opener(io.BytesIO(data)) as file:
                # Measure first, so that a refusal costs no memory.
                if file.seek(size_limit + 1) > size_limit:
                    raise Unreadable(f"passes the limit of {size_limit:,} bytes when decompressed")
                file.seek(0)
                return bytes(file.read())
        except EOFError:
            raise Unreadable(f"is truncated: the {kind} stream breaks off") from None
        except OSError, zlib.error, lzma.LZMAError:
            raise Unreadable(f"is not valid {kind} data") from None
    return data
