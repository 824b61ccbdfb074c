"""COPY and UNLOAD, against the test's S3 server."""

import gzip
import io
import json
import re

import pyarrow.parquet

from .translate import NUMBER, Unsupported

_TEXT = r"'((?:[^'\\]|''|\\.)*)'"
_ACCESS = r"iam_role (?:default|'arn:[^']+')(?: region '[a-z0-9-]+')?"
COPY = re.compile(
    rf"copy (\w+) from {_TEXT} {_ACCESS} manifest format json 'noshred' (gzip)? ?"
    "compupdate off statupdate off"
)
UNLOAD = re.compile(
    rf"unload \({_TEXT}\) to {_TEXT} {_ACCESS} format parquet(?: kms_key_id '[^']+' encrypted)?",
    re.DOTALL,
)


class LoadError(Exception):
    """Its arguments are a row of SYS_LOAD_ERROR_DETAIL: file, line and message."""


def unquote(text):
    return re.sub(r"''|\\(.)", lambda match: match[1] or "'", text)


def _place(uri):
    bucket, _, key = uri.removeprefix("s3://").partition("/")
    return {"Bucket": bucket, "Key": key}


def copied_documents(s3, manifest_uri, is_gzip):
    documents = []
    for entry in json.load(s3.get_object(**_place(manifest_uri))["Body"])["entries"]:
        try:
            data = s3.get_object(**_place(entry["url"]))["Body"].read()
        except s3.exceptions.NoSuchKey:
            if entry.get("mandatory"):
                raise Unsupported(f"Mandatory url is not present: {entry['url']}") from None
            continue
        documents += _documents(entry["url"], gzip.decompress(data) if is_gzip else data)
    # COPY promises no row order.
    return documents[::-1]


def _documents(url, data):
    def marked(digits):
        return NUMBER + digits

    def checked(pairs):
        if any(isinstance(value, str) and len(value.encode()) > 65_535 for _, value in pairs):
            raise ValueError("String value exceeds the max size of 65535 bytes")
        return dict(pairs)

    decoder = json.JSONDecoder(parse_float=marked, parse_int=marked, object_pairs_hook=checked)
    text, at = data.decode(errors="replace"), 0
    while (at := re.compile(r"\s*").match(text, at).end()) < len(text):
        try:
            document, end = decoder.raw_decode(text, at)
            if len(text[at:end].encode()) > 4_000_000:
                raise ValueError("Total size of JSON object exceeds the max limit")
        except ValueError as error:
            cause = "Invalid JSON" if isinstance(error, json.JSONDecodeError) else error
            raise LoadError(
                url, text.count("\n", 0, at) + 1, f"{cause}: {text[at:][:200]}"
            ) from None
        yield json.dumps(document, separators=(",", ":"))
        at = end


def unload(s3, table, prefix):
    """Two slices, INT96 timestamps, and no file at all for no rows."""
    half = table.num_rows // 2
    for number, part in enumerate((table.slice(half), table.slice(0, half))):
        if part.num_rows:
            data = io.BytesIO()
            pyarrow.parquet.write_table(
                part, data, use_deprecated_int96_timestamps=True, store_schema=False
            )
            s3.put_object(**_place(f"{prefix}000{number}_part_00.parquet"), Body=data.getvalue())
