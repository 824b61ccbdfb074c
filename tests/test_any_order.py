"""Whatever happens in whatever order, each order counts once and exit status 0 tells the truth.

The model knows what each day's file holds and what the day should have. It leaves the loader to
choose between holding and landing, and checks that each choice was both safe and needed.
"""

import os
import shutil
from collections import Counter
from dataclasses import dataclass, field
from itertools import count
from typing import NamedTuple

import pytest
from hypothesis import HealthCheck, Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, precondition, rule, run_state_machine_as_test

from support.project import D1, D2, Project
from support.s3 import S3Project

PICK = st.integers(0, 59)
HOLLOW, BROKEN = b"", b"{"
FAULTS = st.sampled_from([(400, "ExpiredToken"), (503, "SlowDown")])


class Order(NamedTuple):
    """`opened` tells it from any other. Ids repeat between days and stores."""

    opened: int
    version: int = 1
    is_closed: bool = True

    @property
    def id(self):
        return self.opened % 3

    @property
    def net(self):
        return self.opened * 100 + self.version

    def wire(self):
        def time(hour, seconds):
            return f"2025-11-01T{hour}:{seconds // 60:02}:{seconds % 60:02}Z"

        times = {"OpenedTime": time(10, self.opened), "ModifiedTime": time(11, self.version)}
        return {"Id": self.id, "IsClosed": self.is_closed, "NetSales": self.net} | times


@dataclass(eq=False)
class Day:
    """`file`, `seen` and `wanted` are a set of orders, bad bytes, or None."""

    store: str
    date: object
    file: object = None
    seen: object = None
    wanted: object = None
    rows: frozenset = frozenset()
    is_refused: bool = False
    dismissed_as: str | None = None
    state: str | None = None
    snapshots: dict = field(default_factory=dict)

    @property
    def options(self):
        return "--tenant", self.store, "--business-date", self.date, "--no-build"

    def look_at_the_source(self):
        if self.file == HOLLOW:
            self.is_refused = self.dismissed_as != self.store
            self.dismissed_as = None if self.is_refused else self.store
        elif self.file is not None:
            if self.file != self.seen or (self.wanted is None and self.dismissed_as):
                self.seen = self.wanted = self.file
            self.is_refused, self.dismissed_as = False, None

    def decide(self, wanted):
        self.wanted = wanted
        if self.is_refused:
            self.is_refused, self.dismissed_as = False, self.store

    def would_double(self, orders, elsewhere):
        return any(
            one.opened == other.opened and (day.store != self.store or one.version == other.version)
            for day, other in elsewhere
            for one in orders
        )

    def would_go_back(self, orders, elsewhere):
        def is_worse(old, new):
            if new is None:
                here = (other for day, other in elsewhere if day.store == self.store)
                return old.is_closed and not any(
                    o.opened == old.opened and o[:2] >= old[:2] for o in here
                )
            return (new.version, new.is_closed) < (old.version, old.is_closed)

        by_id = {order.id: order for order in orders}
        return any(is_worse(old, by_id.get(old.id)) for old in self.rows)


class Fleet(RuleBasedStateMachine):
    def __init__(self, project, outcomes):
        super().__init__()
        self.project, self.outcomes, self.numbers = project, outcomes, count(0, 3)
        self.days = [Day(store, date) for store in "abc" for date in (D1, D2)]
        project.environment["AWS_MAX_ATTEMPTS"] = "1"
        project.configure(export=False)
        project.put("keeper.json", [])
        self.orders_arrive([0, 1, 2])
        self.take_a_backup()

    def pick(self, number, wanted=lambda day: True):
        days = [day for day in self.days if wanted(day)] or self.days
        return days[number % len(days)]

    def send(self, day, content):
        day.file = content if isinstance(content, bytes) else frozenset(content)
        data = (
            content if isinstance(content, bytes) else [order.wire() for order in sorted(content)]
        )
        self.project.put(f"{day.store}.json", data, day.date)

    def orders_in_file(self, day):
        return sorted(day.file) if isinstance(day.file, frozenset) else []

    def elsewhere(self, day, what=lambda other: other.rows):
        return [(other, order) for other in self.days if other is not day for order in what(other)]

    @rule(numbers=st.lists(PICK, min_size=1, max_size=3))
    def orders_arrive(self, numbers):
        for number in numbers:
            first = next(self.numbers)
            self.send(
                self.pick(number), [Order(first), Order(first + 1), Order(first + 2, 1, False)]
            )
        self.load()

    @rule(
        number=PICK, step=st.sampled_from([-1, 0, 1, 1]), is_closed=st.booleans(), now=st.booleans()
    )
    def resend(self, number, step, is_closed, now):
        day = self.pick(number, self.orders_in_file)
        if orders := self.orders_in_file(day):
            self.send(
                day,
                [Order(orders[0].opened, max(orders[0].version + step, 0), is_closed), *orders[1:]],
            )
        if now:
            self.load()

    @rule(number=PICK, to=PICK, now=st.booleans())
    def copy(self, number, to, now):
        self.send(self.pick(to), self.orders_in_file(self.pick(number, self.orders_in_file)))
        if now:
            self.load()

    @rule(number=PICK, leaves=st.booleans(), arrives=st.booleans())
    def move_an_order(self, number, leaves, arrives):
        day = self.pick(number, self.orders_in_file)
        [to] = [other for other in self.days if other.store == day.store and other is not day]
        for order in (orders := self.orders_in_file(day))[:1]:
            if leaves:
                self.send(day, orders[1:])
            if arrives:
                there = [other for other in self.orders_in_file(to) if other.id != order.id]
                self.send(to, [*there, order._replace(version=order.version + 1)])
        self.load()

    @rule(number=PICK, content=st.sampled_from([HOLLOW, BROKEN, None]))
    def a_file_goes_bad_or_vanishes(self, number, content):
        day = self.pick(number, lambda day: day.file is not None)
        if content is not None:
            self.send(day, content)
        elif day.file is not None:
            day.file = None
            self.project.remove(f"{day.store}.json", day.date)
        self.load()

    @precondition(lambda self: isinstance(self.project, S3Project))
    @rule(number=PICK, nth=st.integers(0, 20), fault=FAULTS)
    def s3_fails_for_a_moment(self, number, nth, fault):
        self.load()
        self.send(self.pick(number), [Order(next(self.numbers))])
        requests = count()
        self.project.proxy.before = lambda request: next(requests) == nth and fault
        status = self.project.cli("load", status=None).status
        assert status == 1 or next(requests) <= nth
        self.project.proxy.before = lambda request: None
        self.load()

    @precondition(lambda self: any(day.state == "held" for day in self.days))
    @rule(number=PICK)
    def accept(self, number):
        day = self.pick(number, lambda day: day.state == "held")
        self.command(("accept", *day.options, "--reason", "Right"), [day], decided=day)

    @rule(number=PICK, which=PICK)
    def restore(self, number, which):
        day = self.pick(number, lambda day: day.snapshots)
        for snapshot_id in sorted(day.snapshots)[which % max(len(day.snapshots), 1) :][:1]:
            content = day.snapshots[snapshot_id]
            outcome = self.project.cli(
                "restore", *day.options, "--extract-batch-id", snapshot_id, status=None
            )
            if outcome.status == 0:
                day.decide(content)
            else:
                assert content == BROKEN or "duplicate" in outcome.err
            self.check(decided=day)

    @rule(number=PICK)
    def withdraw(self, number):
        day = self.pick(number, lambda day: day.state)
        day.decide(None)
        self.command(("withdraw", *day.options, "--reason", "Wrong"), [day])

    @rule(number=PICK)
    def rename(self, number):
        self.load()
        old, new = self.pick(number, lambda day: day.state).store, f"s{next(self.numbers)}"
        days = [day for day in self.days if day.store == old]
        for day in days:
            day.store, day.snapshots = new, {}
            if day.file is not None:
                self.project.remove(f"{old}.json", day.date)
                self.send(day, day.file)
        self.command(("rename", "--tenant", old, "--to", new, "--no-build"), days)

    @rule()
    def take_a_backup(self):
        self.backup = shutil.copy(self.project.database, self.project.root / "backup")
        self.change_seq = self.project.one("select change_seq from landing.brink_workspaces")

    @rule(has_backup=st.booleans())
    def lose_the_warehouse(self, has_backup):
        is_behind = self.change_seq < self.project.one(
            "select change_seq from landing.brink_workspaces"
        )
        self.project.lose_warehouse()
        if has_backup:
            shutil.copy(self.backup, self.project.database)
        if is_behind or not has_backup:
            self.project.cli("load", status=2)
        before = [(day.state, day.rows) for day in self.days]
        self.command(("recover", "--no-build"), self.days)
        assert [(day.state, day.rows) for day in self.days] == before

    def load(self):
        for day in self.days:
            day.look_at_the_source()
        self.command(("load",), self.days)
        seen = self.project.sql(
            "select tenant_id, business_date, seen_batch_id from landing.brink_days"
        )
        for day in self.days:
            day.snapshots |= {
                row[2]: day.seen for row in seen if row[:2] == (day.store, day.date) and row[2]
            }
            if day.state == "held":
                sent = self.elsewhere(
                    day, lambda o: o.rows | (o.wanted if isinstance(o.wanted, frozenset) else set())
                )
                assert day.would_double(day.wanted, sent) or day.would_go_back(
                    day.wanted, self.elsewhere(day)
                )

    def command(self, words, selected, decided=None):
        outcome = self.project.cli(*words, status=None)
        self.check(decided)
        assert outcome.status == any(day.state in ("failed", "held") for day in selected), (
            outcome.text
        )
        self.outcomes.update((words[0], day.state) for day in selected)

    def check(self, decided):
        shown = self.project.cli("status", "--json").json["days"]
        states = {(one["tenant_id"], one["business_date"]): one["state"] for one in shown}
        landed = self.project.sql("""
            select b.tenant_id, b.business_date, o.net_sales::int, o.is_closed
            from landing.brink_batches as b inner join landing.brink_getorders as o using (batch_id)
            where b.is_current
        """)
        rows = {
            day: frozenset(
                Order(*divmod(row[2], 100), row[3])
                for row in landed
                if row[:2] == (day.store, day.date)
            )
            for day in self.days
        }
        assert sum(map(len, rows.values())) == len(landed)
        for day in self.days:
            state = states.get((day.store, str(day.date)), "missing")
            day.state = {"missing": None, "waiting": "loaded"}.get(state, state)
            elsewhere = self.elsewhere(day, rows.get)
            assert (day.state == "failed") == (day.is_refused or day.wanted == BROKEN)
            assert not day.would_double(rows[day], elsewhere)
            if day.wanted is None:
                assert not rows[day] and day.state in (None, "withdrawn", "failed")
            elif day.state == "loaded":
                assert rows[day] == day.wanted
            else:
                assert rows[day] == day.rows or (day.is_refused and rows[day] == day.wanted)
            if day.wanted is not None and day is not decided:
                assert not day.would_go_back(rows[day], elsewhere)
        for day in self.days:
            day.rows = rows[day]

    def check_presentation(self):
        self.load()
        self.project.cli("run", status=None)
        latest = {
            order.opened: (day, order)
            for day, order in sorted(self.elsewhere(None), key=lambda p: p[1])
        }
        expected = Counter()
        for day, order in latest.values():
            expected[day.store, day.date] += order.net * order.is_closed
        assert +Counter(self.project.daily_sales()) == +expected


@pytest.mark.parametrize("where", ["folder", pytest.param("s3", marks=pytest.mark.s3)])
def test_the_loader_agrees_with_the_model(request, tmp_path_factory, where):
    fleets, outcomes = [], Counter()

    def new_fleet():
        root = tmp_path_factory.mktemp("fleet")
        project = (
            Project(root)
            if where == "folder"
            else S3Project(root, request.getfixturevalue("s3_endpoint"))
        )
        fleets.append(Fleet(project, outcomes))
        return fleets[-1]

    # A step is a whole command, so there is no shrinking. BRINK_TEST_EXAMPLES asks for a longer search.
    examples = int(os.environ.get("BRINK_TEST_EXAMPLES", 4))
    quick = {"phases": [Phase.generate], "suppress_health_check": list(HealthCheck)}
    run_state_machine_as_test(
        new_fleet, settings=settings(max_examples=examples, stateful_step_count=30, **quick)
    )
    for fleet in fleets[-2:]:
        fleet.check_presentation()
    assert {state for _, state in outcomes} >= {"loaded", "held", "failed", "withdrawn"}
