"""Call Brink for several stores at once, within its limits, and try again when that may help."""

import threading
import time
from collections.abc import Callable, Collection, Iterator, Sequence
from concurrent.futures import FIRST_EXCEPTION, ThreadPoolExecutor, wait
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from pathlib import Path

from urllib3 import Retry
from urllib3.exceptions import MaxRetryError

from ..errors import BrinkError
from ..settings import Settings
from .replies import CallFailed, Denied, MayPass, Row, SoapFault, read_reply
from .soap import Operation, Tokens, read_token, request
from .transport import Response, Stopped, exchange

_FAILURES_IN_A_ROW = 3
_RETRIES = 2
_PASSING_STATUSES = (408, 429, 500, 502, 503, 504)
_LONGEST_RETRY_AFTER = 900
_SECONDS_FOR_A_LOOKUP = 60
_TOKENS = "the access token and the store's location token"
_ADVICE = {
    Denied: f". Check {_TOKENS}, and that Brink allows them this call",
    SoapFault: f". Check {_TOKENS}, and the source's url",
    CallFailed: ". Check the source's settings",
}


@dataclass
class _Limits:
    """What the stores of one source share. `not_before` is from the server's last Retry-After."""

    slots: threading.Semaphore
    not_before: float = 0


def for_stores[T](
    settings: Settings,
    tenant_ids: Sequence[str],
    work: Callable[[Client], T],
    seconds: float | None = None,
) -> list[T]:
    """Each store has a thread, which mostly waits.

    After an error, Ctrl-C or that many `seconds`, the stores' calls raise Stopped.
    """
    stop = threading.Event()
    limits = {s: _Limits(threading.Semaphore(s.concurrent_calls)) for s in settings.sources}
    sources = settings.api_stores
    clients = [Client(settings, name, limits[sources[name]], stop) for name in tenant_ids]
    with ThreadPoolExecutor(len(clients) or 1) as pool:
        try:
            futures = [pool.submit(work, client) for client in clients]
            for future in wait(futures, seconds, FIRST_EXCEPTION).done:
                future.result()
        finally:
            stop.set()
    return [future.result() for future in futures]


class Client:
    """One store's calls. A BrinkError that is not a CallFailed means that none can be made."""

    def __init__(
        self, settings: Settings, tenant_id: str, limits: _Limits, stop: threading.Event
    ) -> None:
        self.tenant_id, self.source = tenant_id, settings.api_stores[tenant_id]
        self._variables = (
            self.source.access_token_env or "",
            settings.tenants[tenant_id].location_token_env or "",
        )
        self._limits, self._stop = limits, stop
        self._failures = 0
        self._last_operation: Operation | None = None
        # This file's time is that of the store's last GetOrders, so the pause outlasts the run.
        self._mark = Path(settings.state_dir, "calls", settings.company_id, tenant_id)
        self._last_orders = -float("inf")
        with suppress(OSError):
            age = max(time.time() - self._mark.stat().st_mtime, 0)
            self._last_orders = time.monotonic() - age

    def orders(self, day: date) -> bytes:
        return self._call(Operation.GetOrders, day=day)[0]

    def rows(self, operation: Operation, members: Collection[str]) -> list[Row]:
        return self._call(operation, members)[1]

    def try_tokens(self) -> None:
        self._call(Operation.GetCurrentBusinessDate, retries=0)

    def is_hopeless(self, error: BrinkError) -> bool:
        """Whether to leave the store alone after this error. A lookup may be denied on its own."""
        is_shut_out = isinstance(error, Denied) and self._last_operation is Operation.GetOrders
        return (
            is_shut_out or not isinstance(error, CallFailed) or self._failures >= _FAILURES_IN_A_ROW
        )

    @cached_property
    def _tokens(self) -> Tokens:
        return Tokens(*map(read_token, self._variables))

    def _call(
        self,
        operation: Operation,
        members: Collection[str] = (),
        day: date | None = None,
        retries: int = _RETRIES,
    ) -> tuple[bytes, list[Row]]:
        """urllib3 alone would not wait its turn, nor see a failure that comes with HTTP 200."""
        source, sent = self.source, request(operation, self._tokens, day)
        self._failures, self._last_operation = self._failures + 1, operation
        seconds = source.timeout_seconds
        seconds = seconds if day else min(seconds, _SECONDS_FOR_A_LOOKUP)
        backoff = min(source.seconds_between_calls, 2)
        retry = Retry(retries, status_forcelist=_PASSING_STATUSES, backoff_factor=backoff)
        while True:
            try:
                with self._turn(is_paced=day is not None):
                    response = exchange(source, sent, seconds, self._stop)
                    if response.retry_after and response.status in retry.RETRY_AFTER_STATUS_CODES:
                        pause = min(response.retry_after, _LONGEST_RETRY_AFTER)
                        self._limits.not_before = time.monotonic() + pause
                rows = self._read(response, operation, members, retry)
                self._failures = 0
                return response.body, rows
            except MayPass as error:
                try:
                    retry = retry.increment()
                except MaxRetryError:
                    raise _worded(operation, error) from None
                self._wait_until(time.monotonic() + retry.get_backoff_time())
            except CallFailed as error:
                raise _worded(operation, error) from None

    def _read(
        self, response: Response, operation: Operation, members: Collection[str], retry: Retry
    ) -> list[Row]:
        status = response.status
        if status in (401, 403):
            raise Denied(f"got HTTP {status}")
        if 300 <= status < 400:
            raise CallFailed(f"got a redirect (HTTP {status}), which is never followed")
        if status != 200:
            # A fault comes with HTTP 500, and says more than the status does.
            with suppress(MayPass):
                read_reply(response.body, operation)
            raise (MayPass if status in retry.status_forcelist else CallFailed)(
                f"got HTTP {status}"
            )
        rows = read_reply(response.body, operation, members)
        if self._tokens.are_in(response.body):
            raise CallFailed("got a reply that repeats a token, so it is not kept")
        return rows

    @contextmanager
    def _turn(self, is_paced: bool) -> Iterator[None]:
        """The pause runs from the end of one GetOrders to the start of the store's next."""
        if is_paced:
            self._wait_until(self._last_orders + self.source.seconds_between_calls)
        with self._limits.slots:
            self._wait_until(self._limits.not_before)
            # Before the call too, in case the run is killed during it.
            self._note_call(is_paced)
            try:
                yield
            finally:
                self._note_call(is_paced)

    def _note_call(self, is_paced: bool) -> None:
        if is_paced:
            self._last_orders = time.monotonic()
            with suppress(OSError):
                self._mark.parent.mkdir(parents=True, exist_ok=True)
                self._mark.touch()

    def _wait_until(self, moment: float) -> None:
        if self._stop.wait(max(moment - time.monotonic(), 0)):
            raise Stopped


def _worded(operation: Operation, error: CallFailed) -> CallFailed:
    return type(error)(f"{operation.name} {error}{_ADVICE.get(type(error), '')}")
