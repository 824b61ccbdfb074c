"""Decide which staged tenant-days are held, and say why. The queries are in holds.sql."""

from collections.abc import Collection, Mapping, Sequence
from datetime import date
from decimal import Decimal
from typing import NamedTuple

from . import landing
from .macros import macros
from .tables import Ledger

DUPLICATE, LOSES_ORDERS, TOO_SMALL = "duplicate", "loses_orders", "too_small"

# What each hold says. A day with several is held for the first, and its message has them all.
_FINDINGS = {
    DUPLICATE: "{orders} with net sales of {net_sales} would count twice, since {rival} has the same",
    "goes_backwards": (
        "it has an older version of {orders}, which would take net sales of {net_sales} to {other}"
    ),
    LOSES_ORDERS: "it lacks {closed} with net sales of {net_sales}",
    "does_not_add_up": (
        "it states net sales of {net_sales} for {closed}, but their live lines and surcharges come "
        "to {other}. The extractor may be dropping lines or their members"
    ),
    TOO_SMALL: "it has {closed} with net sales of {net_sales}, and {usual} are usual on that weekday",
}
REASONS = tuple(_FINDINGS)
ACCEPTABLE = tuple(reason for reason in REASONS if reason != DUPLICATE)

_BEFORE_ADVICE = " Next: "
_CANDIDATES = (
    "batch_id varchar(64), company_id varchar(128), tenant_id varchar(128), business_date date, "
    "current_batch_id varchar(64), closed_count integer, is_known boolean"
)


class Candidate(NamedTuple):
    """A batch about to land. `is_known` says that its store had rows before this run."""

    batch_id: str
    company_id: str
    tenant_id: str
    business_date: date
    current_batch_id: str | None
    closed_count: int
    is_known: bool


class Finding(NamedTuple):
    orders: int
    net_sales: Decimal
    other_sales: Decimal
    detail: str
    first_ids: list[int]


class Hold(NamedTuple):
    candidate: Candidate
    findings: dict[str, Finding]

    @property
    def reason(self) -> str:
        return min(self.findings, key=REASONS.index)

    @property
    def rival(self) -> Sequence[str]:
        """The batch, company, tenant and date that have the same orders."""
        return self.findings[DUPLICATE].detail.split()[1:] if DUPLICATE in self.findings else ()

    def of_rival(self, rival: Candidate) -> Hold:
        """The same duplicate, seen from the other side."""
        detail = " ".join(map(str, (0, *self.candidate[:4])))
        return Hold(rival, {DUPLICATE: self.findings[DUPLICATE]._replace(detail=detail)})

    def message(self) -> str:
        _, company_id, tenant_id, when, *_ = self.candidate
        day = f'--tenant {tenant_id} --business-date {when} --reason "..."'
        advice = f"Have the day extracted again. If it is right as it is: brink-elt accept {day}"
        rival = ""
        if self.rival:
            _, company, tenant, its_date = self.rival
            rival = f"{tenant} {its_date}" + f" of the company {company}" * (company != company_id)
            advice = f"Withdraw one of the two, as in: brink-elt withdraw {day}"
            if company == company_id and tenant != tenant_id:
                rename = f"brink-elt rename --tenant {tenant} --to {tenant_id}"
                advice = f"If the store has a new id: {rename}. Otherwise w{advice[1:]}"
        said = (_say(r, self.findings[r], rival) for r in REASONS if r in self.findings)
        return f"{' '.join(said)}{_BEFORE_ADVICE}{advice}"


def judge(
    ledger: Ledger, candidates: Sequence[Candidate], waived: Mapping[str, Collection[str]], seq: int
) -> dict[str, Hold]:
    """Call this inside `commit`. `seq` is the last load of earlier runs.

    A day that is held keeps its old orders, which can change the case of the others. So the rest
    are judged again until none is held.
    """
    warehouse, held = ledger.warehouse, dict[str, Hold]()
    while left := {one.batch_id: one for one in candidates if one.batch_id not in held}:
        if all(set(REASONS) <= set(waived[batch_id]) for batch_id in left):
            break
        warehouse.temporary("brink_candidates", _CANDIDATES, Candidate._fields, [*left.values()])
        replaced = warehouse.literals({one.current_batch_id or "" for one in left.values()})
        query = macros().holds(
            warehouse.schema(ledger.schema),
            replaced,
            landing.opened_span(ledger, replaced),
            seq,
            warehouse.literal(min(one.business_date for one in left.values())),
        )
        for batch_id, reason, orders, net_sales, other, detail, order_id in warehouse.query(query):
            if reason not in waived[batch_id]:
                findings = held.setdefault(batch_id, Hold(left[batch_id], {})).findings
                finding = findings.setdefault(reason, Finding(orders, net_sales, other, detail, []))
                finding.first_ids.append(order_id)
        if held.keys().isdisjoint(left):
            break
    return held


def without_advice(message: str) -> str:
    return message.partition(_BEFORE_ADVICE)[0]


def _say(reason: str, found: Finding, rival: str) -> str:
    ids = ", ".join(map(str, found.first_ids)) + ", ..." * (found.orders > 5)
    orders = f"order{'s' * (found.orders != 1)}" + f" ({ids})" * (found.orders > 0)
    text = _FINDINGS[reason].format(
        orders=f"{found.orders:,} {orders}",
        closed=f"{found.orders:,} closed {orders}",
        net_sales=f"{found.net_sales:,.2f}",
        other=f"{found.other_sales:,.2f}",
        usual=found.detail.partition(".")[0],
        rival=rival,
    )
    return f"{reason}: {text}."
