"""Expected failures. Each carries one message that is safe to show."""

from collections.abc import Sequence


class BrinkError(Exception):
    """The work could not be done. The command exits with status 1."""


class SettingsError(BrinkError):
    """The settings or the arguments are wrong. The command exits with status 2."""


class ConnectionFault(BrinkError):
    """A store or warehouse could not be reached, so the same work may succeed later."""


class Busy(BrinkError):
    """Another command has the warehouse, or the dbt folder."""


def printable(text: str) -> str:
    """Escape control characters, so that a file name cannot drive a terminal or forge a line."""
    if text.isprintable():
        return text
    return "".join(c if c.isprintable() else c.encode("unicode_escape").decode() for c in text)


def some(causes: Sequence[str], most: int = 5) -> str:
    rest = f"; and {len(causes) - most:,} more" if len(causes) > most else ""
    return "; ".join(causes[:most]) + rest
