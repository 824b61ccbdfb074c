"""An S3 bucket, or a prefix of one, as an object store."""

from collections.abc import Iterable, Iterator
from datetime import UTC
from itertools import islice
from typing import Any

from botocore.handlers import add_expect_header

from ..errors import BrinkError, ConnectionFault, printable
from . import aws
from .base import Copied, Listed, Store

_ARCHIVE_CLASSES = ("GLACIER", "DEEP_ARCHIVE")


class S3Store(Store):
    def __init__(self, url: str, connections: int, requester_pays: bool) -> None:
        self.url = url.rstrip("/")
        self.threads = connections
        self.bucket, _, root = self.url.removeprefix("s3://").partition("/")
        self.root = f"{root}/" if root else ""
        self.payer = {"RequestPayer": "requester"} if requester_pays else {}
        self.client = aws.client("s3", connections * 2)
        # Most writes are a few hundred bytes, and asking leave to send them doubles the round trips.
        self.client.meta.events.unregister("before-call.s3", add_expect_header)

    def list(self, prefix: str) -> Iterator[Listed]:
        for found in self._listing(prefix, "Contents"):
            yield Listed(
                found["Key"].removeprefix(self.root),
                found["Size"],
                found["LastModified"].astimezone(UTC).replace(tzinfo=None),
                found["ETag"].strip('"'),
                storage_class=found.get("StorageClass", "STANDARD"),
            )

    def folders(self, prefix: str) -> Iterator[str]:
        for found in self._listing(prefix, "CommonPrefixes", Delimiter="/"):
            yield found["Prefix"].removeprefix(self.root + prefix).rstrip("/")

    def is_archived(self, listed: Listed) -> bool:
        """A listing shows neither a finished restore nor Intelligent-Tiering's archive tiers."""
        if listed.storage_class not in (*_ARCHIVE_CLASSES, "INTELLIGENT_TIERING"):
            return False
        with aws.translated(self.uri(listed.key)):
            head = self.client.head_object(
                Bucket=self.bucket, Key=self.root + listed.key, **self.payer
            )
        if listed.storage_class in _ARCHIVE_CLASSES:
            return 'ongoing-request="false"' not in head.get("Restore", "")
        return "ArchiveStatus" in head

    def read(self, key: str, mark: str | None = None, size: int | None = None) -> bytes:
        options = self.payer | ({} if mark is None else {"IfMatch": f'"{mark}"'})
        with aws.translated(self.uri(key)):
            reply = self.client.get_object(Bucket=self.bucket, Key=self.root + key, **options)
            data = bytes(reply["Body"].read())
        if size not in (None, len(data)):
            raise ConnectionFault(
                printable(f"{self.uri(key)}: read {len(data):,} of {size:,} bytes")
            )
        return data

    def write(self, key: str, data: bytes) -> str:
        with aws.translated(self.uri(key)):
            reply = self.client.put_object(Bucket=self.bucket, Key=self.root + key, Body=data)
        return str(reply["ETag"].strip('"'))

    def copy(self, source: Store, source_key: str, mark: str, size: int, key: str) -> Copied:
        if not isinstance(source, S3Store):
            return super().copy(source, source_key, mark, size, key)
        try:
            with aws.translated(source.uri(source_key)):
                reply = self.client.copy_object(
                    Bucket=self.bucket,
                    Key=self.root + key,
                    CopySource={"Bucket": source.bucket, "Key": source.root + source_key},
                    CopySourceIfMatch=f'"{mark}"',
                    # The source's tags could put the snapshot under its owner's expiry rules.
                    TaggingDirective="REPLACE",
                    **source.payer,
                )
        except aws.Forbidden:
            # A VPC endpoint carries no copy between regions, though it may carry a read.
            return super().copy(source, source_key, mark, size, key)
        return Copied(
            reply["CopyObjectResult"]["ETag"].strip('"'), mark, reply.get("CopySourceVersionId")
        )

    def delete(self, keys: Iterable[str]) -> None:
        remaining = iter(keys)
        while chunk := [{"Key": self.root + key} for key in islice(remaining, 1000)]:
            with aws.translated(self.url):
                reply = self.client.delete_objects(
                    Bucket=self.bucket, Delete={"Objects": chunk, "Quiet": True}
                )
            for refusal in reply.get("Errors", ()):
                uri = f"s3://{self.bucket}/{refusal['Key']}"
                raise BrinkError(printable(f"{uri} could not be deleted: {refusal['Code']}"))

    def _listing(self, prefix: str, part: str, **options: str) -> Iterator[Any]:
        pages = self.client.get_paginator("list_objects_v2").paginate(
            Bucket=self.bucket, Prefix=self.root + prefix, **options, **self.payer
        )
        with aws.translated(self.uri(prefix)):
            for page in pages:
                yield from page.get(part, ())
