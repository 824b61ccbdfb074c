"""Text, and what is taken out of it: card secrets always, personal data on request."""

import hmac
import re
from dataclasses import dataclass, field
from decimal import Decimal
from functools import lru_cache
from typing import Any, Literal

from msgspec import Raw

from . import limits, nodes
from .cards import is_secret_name, without_card_data
from .catalog import fold, local_name
from .faults import TOO_DEEP, BadValue
from .numbers import exact

_NOT_A_DIGIT = re.compile("[^0-9]")


@dataclass(frozen=True)
class Treatment:
    """What happens to guest, card and free-text values."""

    mode: Literal["keep", "hash", "drop"] = "keep"
    key: bytes = field(default=b"", repr=False)

    def apply(self, text: str) -> str | None:
        if self.mode == "drop":
            return None
        if self.mode == "hash" and text:
            return hmac.digest(self.key, text.encode(), "sha256").hex()
        return text


def names_a_secret(name: Any) -> bool:
    """`name` is as it was parsed, so it may be an element with attributes, or repeated."""
    return name is not None and is_secret_name(name if type(name) is str else str(name)[:4096])


def value_beside(name: Any, value: Any) -> Any:
    """In additional data, a secret's name is itself a value, and the one beside it goes."""
    return None if names_a_secret(name) else value


@lru_cache(maxsize=4096)
def member_name(key: str, max_bytes: int = limits.STRING_BYTES) -> str:
    return read_text(without_card_data(local_name(key)), max_bytes)


def last_four(card_number: str) -> str:
    return _NOT_A_DIGIT.sub("", card_number)[-4:]


def read_text(value: Any, max_bytes: int = limits.STRING_BYTES) -> str:
    if type(value) is not str and type(value) in (int, Raw, Decimal):
        value = str(exact(value))
    if type(value) is not str:
        raise BadValue("is not text")
    try:
        size = len(value.encode())
    except UnicodeEncodeError:
        raise BadValue("holds half of a Unicode surrogate pair") from None
    if size > max_bytes:
        raise BadValue(f"is {size:,} bytes long, over the limit of {max_bytes:,}")
    if "\0" in value:
        raise BadValue("holds a NUL character")
    return value


def read_free_text(value: Any, max_bytes: int = limits.STRING_BYTES) -> str:
    text = read_text(value, max_bytes)
    cleaned = without_card_data(text)
    return text if cleaned is text else read_text(cleaned, max_bytes)


def read_unknown(node: Any, treatment: Treatment, depth: int = 1) -> Any:
    """A member outside the catalog. Nothing says that it is harmless, so it counts as personal."""
    if depth > limits.NESTING:
        raise BadValue(TOO_DEEP)
    if type(node) is bool:
        return node
    if type(node) is list:
        return [read_unknown(item, treatment, depth + 1) for item in node]
    if nodes.is_object(node):
        node = nodes.unwrap(node) if node else ()
    if type(node) is tuple:
        is_secret_pair = any(fold(k) in ("name", "key") and names_a_secret(v) for k, v in node)
        return {
            member_name(key): read_unknown(value, treatment, depth + 1)
            for key, value in node
            if not is_secret_name(key) and not (is_secret_pair and fold(key) == "value")
        }
    if node is None:
        return node
    if type(node) is Decimal and not node.is_finite():
        raise BadValue("is out of range")
    text = read_free_text(node)
    is_whole = treatment.mode == "keep" and type(node) is not str and text == read_text(node)
    return node if is_whole else treatment.apply(text)
