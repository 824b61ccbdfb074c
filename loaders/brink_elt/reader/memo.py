"""A cache for the reader's hot loops, where the call that lru_cache costs is too much."""

from collections.abc import Callable
from operator import length_hint

_LONGEST_KEY = 200


class Memo[Key, Value](dict[Key, Value]):
    """`memo[key]` is `work_out(key)`. It starts afresh when it holds `most` keys."""

    __slots__ = ("most", "work_out")

    def __init__(self, work_out: Callable[[Key], Value], most: int) -> None:
        self.work_out = work_out
        self.most = most

    def __missing__(self, key: Key) -> Value:
        if len(self) >= self.most:
            self.clear()
        value = self[key] = self.work_out(key)
        return value


class ShortMemo[Key, Value](Memo[Key, Value]):
    """For keys of any length. Only short ones are kept, since they outlive their file."""

    __slots__ = ()

    def __missing__(self, key: Key) -> Value:
        if len(self) >= self.most:
            self.clear()
        value = self.work_out(key)
        if length_hint(key) <= _LONGEST_KEY:
            self[key] = value
        return value
