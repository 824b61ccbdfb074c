"""A strict stand-in for Brink's SOAP API on loopback, written from the public description of it.

    with BrinkServer(["s1", "s2"], orders_per_day=300) as server:
        environment = server.environment   # the tokens
        settings = server.settings()       # the [[sources]] and [tenants.*] sections

It shares no code with the client. A request that the real service would misread gets a fault, and
is listed in `violations`.
"""

import re
import threading
import time
from contextlib import suppress
from dataclasses import dataclass
from datetime import date
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from xml.etree import ElementTree
from xml.sax.saxutils import escape

from brink_elt.samples import generate_day, to_xml

SOAP = "http://schemas.xmlsoap.org/soap/envelope/"
SALES = "http://www.brinksoftware.com/webservices/sales/v2"
SETTINGS = "http://tempuri.org/"
SETTINGS2 = "http://www.brinksoftware.com/webservices/settings/v2"
_CONTRACT = "http://schemas.datacontract.org/2004/07/Pos.Web.Service"
_XSI = 'xmlns:i="http://www.w3.org/2001/XMLSchema-instance"'

ROWS = {
    "GetItems": "Item",
    "GetRevenueCenters": "RevenueCenter",
    "GetTenders": "Tender",
    "GetDestinations": "Destination",
    "GetDiscounts": "Discount",
    "GetPromotions": "Promotion",
    "GetTaxes": "Tax",
    "GetSurcharges": "Surcharge",
    "GetVoidReasons": "VoidReason",
    "GetDayParts": "DayPart",
}
_SERVICES = {
    "/Sales2.svc": (SALES, f"{SALES}/ISalesWebService2/", {"GetOrders", "GetCurrentBusinessDate"}),
    "/Settings.svc": (SETTINGS, f"{SETTINGS}ISettingsWebService/", set(ROWS)),
    "/Settings2.svc": (SETTINGS2, f"{SETTINGS2}/ISettingsWebService2/", {"GetEmployees"}),
}
_REQUEST_MEMBERS = ["BusinessDate", "ExcludeOpenOrders", "ModifiedTime", "PriceRollUp"]

# What an employee's row holds besides a name. None of it may reach a file.
PERSONNEL = {"Pin": "ZZ-pin-4821", "Ssn": "ZZ-ssn-000-12", "HomePhone": "ZZ-phone-0199"}
PAY_RATE = "7319.4477"


@dataclass
class Call:
    """`tenant` is None for tokens that the server does not know. Times are monotonic."""

    operation: str
    tenant: str | None
    day: date | None
    started: float
    ended: float | None = None


@dataclass
class Reply:
    """`sent` cuts the body short. `drip` is the pause after each byte, headers included."""

    body: bytes = b""
    status: int = 200
    headers: tuple = ()
    sent: int | None = None
    delay: float = 0
    drip: float = 0


class Violation(Exception):
    pass


def envelope(content):
    return f'<s:Envelope xmlns:s="{SOAP}"><s:Body>{content}</s:Body></s:Envelope>'.encode()


def fault(text):
    parts = f"<faultcode>s:Client</faultcode><faultstring>{escape(text)}</faultstring>"
    return Reply(envelope(f"<s:Fault>{parts}</s:Fault>"), 500)


def result(operation, code=0, content="", message=""):
    """A reply of Sales2 or Settings2."""
    namespace = SETTINGS2 if operation == "GetEmployees" else SALES
    status = _members({"Message": message, "ResultCode": code}, f' xmlns="{_CONTRACT}"')
    inner = f"<{operation}Result {_XSI}>{status}{content}</{operation}Result>"
    return Reply(
        envelope(f'<{operation}Response xmlns="{namespace}">{inner}</{operation}Response>')
    )


def _members(row, attributes="", prefix=""):
    return "".join(
        f"<{prefix}{name}{attributes}>"
        + (_members(value, "", prefix) if isinstance(value, dict) else escape(str(value)))
        + f"</{prefix}{name}>"
        for name, value in row.items()
    )


def _usual_rows(operation):
    if operation == "GetEmployees":
        return [{"Id": n, "DisplayName": f"Worker {n}"} for n in (1, 2)]
    extra = {"RevenueCenterId": 1} if operation == "GetItems" else {}
    return [{"Id": n, "Name": f"{ROWS[operation]} {n}"} | extra for n in (1, 2)]


class BrinkServer(ThreadingHTTPServer):
    """Set `days[tenant, date]` to orders, and `lookups[operation]` or `lookups[tenant, operation]`
    to rows. `before(call)` may return a Reply to send in place of the right one.
    """

    request_queue_size = 128

    def __init__(self, tenants, orders_per_day=12):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.orders_per_day = orders_per_day
        self.access_token = "ZZaccess+Token/0000000=="
        self.location_tokens = {name: f"ZZlocation+{name}/Token00==" for name in tenants}
        self.days, self.lookups = {}, {}
        self.before = lambda call: None
        self.calls, self.violations = [], []

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    @staticmethod
    def variable(tenant):
        return "BRINK_LOCATION_" + re.sub(r"\W", "_", tenant).upper()

    @property
    def environment(self):
        tokens = {self.variable(name): token for name, token in self.location_tokens.items()}
        return {"BRINK_ACCESS_TOKEN": self.access_token} | tokens

    @property
    def source(self):
        names = {"folder": "Brink", "access_token_env": "BRINK_ACCESS_TOKEN"}
        return {"url": self.url, **names, "seconds_between_calls": 0}

    def settings(self):
        source = "".join(f"{name} = {value!r}\n" for name, value in self.source.items())
        return f"[[sources]]\n{source}" + "".join(
            f'[tenants."{name}"]\nlocation_token_env = "{self.variable(name)}"\n'
            for name in self.location_tokens
        )

    def orders(self, tenant, day):
        if (tenant, day) in self.days:
            return self.days[tenant, day]
        return generate_day(tenant, day, self.orders_per_day)

    def answer(self, call):
        operation = call.operation
        if call.tenant is None:
            return fault("Access denied") if operation in ROWS else result(operation, 4)
        if operation == "GetOrders":
            return Reply(to_xml(self.orders(call.tenant, call.day)))
        if operation == "GetCurrentBusinessDate":
            return result(operation, 0, f"<BusinessDate>{date.today()}T00:00:00</BusinessDate>")
        rows = self.lookups.get(operation, _usual_rows(operation))
        rows = self.lookups.get((call.tenant, operation), rows)
        if operation == "GetEmployees":
            jobs = {"Jobs": {"EmployeeJob": {"Id": 99, "PayRate": PAY_RATE}}}
            found = "".join(_members({"Employee": jobs | row | PERSONNEL}) for row in rows)
            return result(operation, 0, f"<Collection>{found}</Collection>")
        found = "".join(_members({ROWS[operation]: row}, prefix="a:") for row in rows)
        inner = f'<{operation}Result xmlns:a="{_CONTRACT}.Data" {_XSI}>{found}</{operation}Result>'
        return Reply(
            envelope(f'<{operation}Response xmlns="{SETTINGS}">{inner}</{operation}Response>')
        )

    def understand(self, path, headers, body):
        _require(path in _SERVICES, f"no service at {path}")
        namespace, action, operations = _SERVICES[path]
        _require(headers["Content-Type"] == "text/xml; charset=utf-8", "wrong Content-Type")
        root = ElementTree.fromstring(body)
        _require(root.tag == f"{{{SOAP}}}Envelope", "not a SOAP 1.1 envelope")
        [element] = root.find(f"{{{SOAP}}}Body")
        operation = element.tag.removeprefix(f"{{{namespace}}}")
        _require(operation in operations, f"unknown operation {element.tag}")
        _require(headers["SOAPAction"] == f'"{action}{operation}"', "wrong SOAPAction")
        tokens, day = [headers["AccessToken"], headers["LocationToken"]], None
        if namespace == SETTINGS:
            _require(tokens == [None, None], "Settings takes no token in a header")
            _require(_names(element, namespace) == ["accessToken", "locationToken"], "wrong tokens")
            tokens = [child.text for child in element]
        elif operation == "GetOrders":
            day = _business_date(element)
        else:
            _require(len(element) == 0, f"{operation} takes no member")
        _require(None not in tokens, "a token is missing")
        known = {(self.access_token, token): name for name, token in self.location_tokens.items()}
        return Call(operation, known.get(tuple(tokens)), day, time.monotonic())


def _business_date(element):
    _require(_names(element, SALES) == ["request"], "GetOrders takes one request")
    names = _names(element[0], SALES)
    _require(names == [name for name in _REQUEST_MEMBERS if name in names], "members out of order")
    members = {name: child.text for name, child in zip(names, element[0], strict=True)}
    _require("ModifiedTime" not in members, "ModifiedTime asks for part of a day")
    _require(members.get("ExcludeOpenOrders", "false") == "false", "open orders are left out")
    _require(members.get("PriceRollUp", "RollUp") == "RollUp", "combos are priced another way")
    _require(members.get("BusinessDate", "").endswith("T00:00:00"), "a date needs its time")
    return date.fromisoformat(members["BusinessDate"].removesuffix("T00:00:00"))


def _names(element, namespace):
    _require(all(c.tag.startswith(f"{{{namespace}}}") for c in element), "wrong namespace")
    return [child.tag.partition("}")[2] for child in element]


def _require(condition, message):
    if not condition:
        raise Violation(message)


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.violations.append(f"GET {self.path}")
        self.send_error(405)

    def do_POST(self):
        server, body = self.server, self.rfile.read(int(self.headers["Content-Length"]))
        try:
            call = server.understand(self.path, self.headers, body)
        except (Violation, ElementTree.ParseError, ValueError, TypeError) as error:
            server.violations.append(str(error))
            return self.send(fault(str(error)))
        server.calls.append(call)
        reply = server.before(call) or server.answer(call)
        time.sleep(reply.delay)
        call.ended = time.monotonic()
        self.send(reply)

    def send(self, reply):
        headers = {"Content-Type": "text/xml; charset=utf-8", "Content-Length": len(reply.body)}
        headers |= {"Connection": "close", **dict(reply.headers)}
        lines = "".join(
            f"{name}: {value}\r\n" for name, value in headers.items() if value is not None
        )
        data = f"HTTP/1.1 {reply.status} -\r\n{lines}\r\n".encode() + reply.body[: reply.sent]
        step = 1 if reply.drip else len(data)
        # The client may hang up first.
        with suppress(OSError):
            for start in range(0, len(data), step):
                self.wfile.write(data[start : start + step])
                time.sleep(reply.drip)

    def log_message(self, *_):
        pass
