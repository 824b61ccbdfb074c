"""Check that a reply is a whole, successful answer, and copy out the members that may be kept.

No message quotes a reply. A server may echo the tokens, and an employee's row is a personnel file.
"""

import re
from collections.abc import Collection
from xml.parsers import expat

from ..errors import BrinkError
from ..reader.catalog import result_codes
from .soap import SETTINGS, Operation

Row = dict[str, str]

# Envelope, Body, the response, and the result.
_RESULT_DEPTH = 4
_DEEPEST = 256
_MOST_ROWS = 100_000
# .NET writes a control character as a reference, which XML forbids.
_CONTROL = re.compile(rb"&#(?:x0{0,8}1?[0-9A-Fa-f]|0{0,8}(?:[12]?[0-9]|3[01]));")
_NIL = "http://www.w3.org/2001/XMLSchema-instance nil"
_PASSING_CODES, _ACCESS_DENIED = (1, 3), 4


class CallFailed(BrinkError):
    """The message completes a sentence that starts with the operation."""


class MayPass(CallFailed):
    """The same call may succeed later."""


class Denied(CallFailed):
    """Brink refused the tokens."""


class SoapFault(CallFailed):
    """Brink declares no faults, so one may mean anything from a bad token to a bad request."""


def read_reply(data: bytes, operation: Operation, members: Collection[str] = ()) -> list[Row]:
    """These members of each row. Nothing else of the reply outlives this call."""
    reply = _Reply(operation, members)
    parser = expat.ParserCreate(namespace_separator=" ")
    parser.buffer_text = True
    parser.StartElementHandler, parser.EndElementHandler = reply.start, reply.end
    parser.CharacterDataHandler = reply.text
    parser.StartDoctypeDeclHandler = _refuse_page
    try:
        parser.Parse(_CONTROL.sub(b" ", data), True)
    except expat.ExpatError, ValueError, LookupError:
        raise MayPass("got a reply that is not XML, or that breaks off") from None
    reply.check()
    return reply.rows


def _refuse_page(*_: object) -> None:
    raise MayPass("got a web page or another document that is not SOAP")


class _Reply:
    """Elements match by local name, and a row's members are its direct children."""

    def __init__(self, operation: Operation, members: Collection[str]) -> None:
        self.operation, self.members = operation, members
        self.result = ["Envelope", "Body", f"{operation.name}Response", f"{operation.name}Result"]
        self.path: list[str] = []
        self.rows: list[Row] = []
        self.parts: set[str] = set()
        self.status: Row = {}
        self.has_result = self.has_strangers = False
        self.row_depth = 0
        # The row and the member that the open element's text belongs to.
        self.into: tuple[Row, str] | None = None

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        path, name = self.path, tag.rpartition(" ")[2]
        path.append(name.removeprefix("Settings_"))
        depth, self.into = len(path), None
        if depth > _DEEPEST:
            raise CallFailed(f"got a reply that is nested more than {_DEEPEST} levels deep")
        if self.row_depth:
            if depth == self.row_depth + 1 and name in self.members:
                self.into = self.rows[-1], name
        elif depth == 1 and name != "Envelope":
            _refuse_page()
        elif path == ["Envelope", "Body", "Fault"]:
            raise SoapFault("got a SOAP fault")
        elif path[:_RESULT_DEPTH] == self.result and attributes.get(_NIL) not in ("true", "1"):
            self._start_in_result(name, depth - _RESULT_DEPTH)

    def _start_in_result(self, name: str, level: int) -> None:
        if level == 0:
            self.has_result = True
        # Rows are directly in the result, or in one wrapper such as Collection.
        elif level <= 2 and name == self.operation.row:
            if len(self.rows) == _MOST_ROWS:
                raise CallFailed(f"got more than the limit of {_MOST_ROWS:,} rows")
            if self.members:
                self.rows.append({})
            self.row_depth = len(self.path)
        elif level == 1:
            self.parts.add(name)
            self.into = (self.status, name) if name == "ResultCode" else None
        else:
            self.has_strangers = True

    def text(self, text: str) -> None:
        if self.into:
            row, member = self.into
            row[member] = (row.get(member, "") + text)[:4096]

    def end(self, _: str) -> None:
        if len(self.path) == self.row_depth:
            self.row_depth = 0
        self.path.pop()
        self.into = None

    def check(self) -> None:
        operation, code = self.operation, self.status.get("ResultCode", "").strip()
        if not self.has_result:
            raise MayPass(f"got a reply with no {operation.name}Result")
        # The first Settings service answers with a bare list.
        if code or operation.service is not SETTINGS:
            _check_code(code)
        if operation is Operation.GetOrders and "Orders" not in self.parts:
            raise MayPass("got a reply with no Orders, which is not the same as an empty day")
        if self.members and self.has_strangers and not self.rows:
            raise CallFailed(f"got a list with no {operation.row} in it")


def _check_code(code: str) -> None:
    if not re.fullmatch("-?[0-9]{1,9}", code):
        raise MayPass("got a reply with no ResultCode")
    if number := int(code):
        kinds = {_ACCESS_DENIED: Denied, **dict.fromkeys(_PASSING_CODES, MayPass)}
        meaning = result_codes().get(number, "not a documented code")
        raise kinds.get(number, CallFailed)(f"got ResultCode {number} ({meaning})")
