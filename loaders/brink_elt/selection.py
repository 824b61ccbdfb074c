"""Which tenant-days a command works on."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from datetime import date

from .errors import SettingsError
from .settings import ID, ID_RULE

DayKey = tuple[str, date]


@dataclass(frozen=True)
class Selection:
    """Empty fields select everything. `start` and `end` are both included."""

    tenants: tuple[str, ...] = ()
    start: date | None = None
    end: date | None = None
    days: frozenset[DayKey] | None = None

    def __post_init__(self) -> None:
        for tenant in self.tenants:
            if not ID.fullmatch(tenant):
                raise SettingsError(f"The tenant {tenant!r} {ID_RULE}.")
        if self.start and self.end and self.start > self.end:
            raise SettingsError(f"--from {self.start} is after --to {self.end}.")

    @classmethod
    def of(cls, days: Iterable[DayKey]) -> Selection:
        chosen = frozenset(days)
        return replace(cls.spanning(day for _, day in chosen), days=chosen)

    @classmethod
    def spanning(cls, dates: Iterable[date]) -> Selection:
        chosen = set(dates)
        return cls(start=min(chosen, default=None), end=max(chosen, default=None))

    @property
    def is_dated(self) -> bool:
        return self.start is not None or self.end is not None or self.days is not None

    @property
    def is_one_day(self) -> bool:
        return len(self.tenants) == 1 and self.start is not None and self.start == self.end

    def touches(self, tenant: str | None, day: date | None) -> bool:
        """For a file whose store or date may be unknown."""
        return self.has(tenant, day) if day else self.has_tenant(tenant)

    def has_tenant(self, tenant: str | None) -> bool:
        if self.days is not None:
            return any(tenant == chosen for chosen, _ in self.days)
        return not self.tenants or tenant in self.tenants

    def has(self, tenant: str | None, day: date) -> bool:
        if self.days is not None:
            return (tenant, day) in self.days
        return self.has_tenant(tenant) and (self.start or day) <= day <= (self.end or day)


EVERYTHING = Selection()
