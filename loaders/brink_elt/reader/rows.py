"""The catalog, indexed by kind of row and by each spelling of a member."""

from typing import Any

from . import catalog
from .catalog import Member, fold


class Row:
    """The catalog's members for one kind of row, grouped for the walk."""

    def __init__(self, members: tuple[Member, ...]) -> None:
        def named(*kinds: str) -> list[str]:
            return [member.name for member in members if member.kind in kinds]

        self.path = members[0].path.removesuffix(members[0].name)
        # In XML every value is text, and the same few recur, so each member remembers its own.
        self.by_name: dict[str, tuple[Member, dict[str, Any] | None]] = {
            member.name: (member, None if member.kind == "text" else {}) for member in members
        }
        self.by_fold = {fold(member.name): member.name for member in members}
        self.absent: dict[str, Any] = {m.name: [] if m.kind == "list" else None for m in members}
        self.names = self.absent.keys()
        self.subtype_only = [member.name for member in members if member.subtype]
        self.decimals = named("decimal")
        self.integers = named("integer")
        self.booleans = named("boolean")
        self.lists = [(member.name, member) for member in members if member.kind == "list"]
        self.others = named("bigint", "date", "timestamp", "instant", "text", "object")

    def find(self, key: str) -> Member | None:
        """The member that a key spells, if any."""
        name = self.by_fold.get(fold(key))
        return self.by_name[name][0] if name else None


ROWS = {name: Row(members) for name, members in catalog.members().items()}
ORDER_MEMBERS = ROWS["order"].by_fold.keys()
# The kind of row in which one member's value decides what becomes of another.
NAME_AND_VALUE = "order_payment_additional_data"
