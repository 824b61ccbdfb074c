"""The operations that may be sent to Brink, their requests, and the tokens that go in them.

The same tokens allow operations that change a store's set-up, so a request is only ever made for
a member of `Operation`.
"""

import os
from dataclasses import dataclass, field
from datetime import date
from enum import Enum
from typing import NamedTuple
from xml.sax.saxutils import escape

from ..errors import BrinkError

_ENVELOPE = (
    '<s:Envelope xmlns:s="http://schemas.xmlsoap.org/soap/envelope/">'
    '<s:Body><{0} xmlns="{1}">{2}</{0}></s:Body></s:Envelope>'
)
# The server skips a member that is out of order, and refuses a date that has no time. The reply
# does not say how combos were priced, so the default is spelled out.
_ORDERS = (
    "<request><BusinessDate>{}T00:00:00</BusinessDate><ExcludeOpenOrders>false</ExcludeOpenOrders>"
    "<PriceRollUp>RollUp</PriceRollUp></request>"
)
# Anything shorter could be in a reply by chance. Brink's tokens have 24 characters.
_SHORTEST_TO_LOOK_FOR = 16


class Service(NamedTuple):
    path: str
    namespace: str
    contract: str


_BRINK = "http://www.brinksoftware.com/webservices"
SALES = Service("Sales2.svc", f"{_BRINK}/sales/v2", "/ISalesWebService2/")
SETTINGS = Service("Settings.svc", "http://tempuri.org/", "ISettingsWebService/")
SETTINGS2 = Service("Settings2.svc", f"{_BRINK}/settings/v2", "/ISettingsWebService2/")


class Operation(Enum):
    """Each has its service, and the element of its reply that holds one row."""

    GetOrders = SALES, "Order"
    GetCurrentBusinessDate = SALES, ""
    GetItems = SETTINGS, "Item"
    GetRevenueCenters = SETTINGS, "RevenueCenter"
    GetTenders = SETTINGS, "Tender"
    GetDestinations = SETTINGS, "Destination"
    GetDiscounts = SETTINGS, "Discount"
    GetPromotions = SETTINGS, "Promotion"
    GetTaxes = SETTINGS, "Tax"
    GetSurcharges = SETTINGS, "Surcharge"
    GetVoidReasons = SETTINGS, "VoidReason"
    GetDayParts = SETTINGS, "DayPart"
    GetEmployees = SETTINGS2, "Employee"

    def __init__(self, service: Service, row: str) -> None:
        self.service, self.row = service, row


@dataclass(frozen=True)
class Tokens:
    access: str = field(repr=False)
    location: str = field(repr=False)

    def are_in(self, data: bytes) -> bool:
        secrets = (t for t in (self.access, self.location) if len(t) >= _SHORTEST_TO_LOOK_FOR)
        return any(form.encode() in data for t in secrets for form in {t, escape(t)})


@dataclass(frozen=True)
class Request:
    path: str
    headers: dict[str, str] = field(repr=False)
    body: bytes = field(repr=False)


def read_token(variable: str) -> str:
    """A token that was put in a file often ends in a line break, which is no part of it."""
    token = os.environ.get(variable, "").strip()
    if not token:
        raise BrinkError(f"The environment variable {variable} is not set. Put the token in it")
    if not (token.isascii() and token.isprintable()):
        raise BrinkError(
            f"The token in {variable} holds a line break or another character that HTTP cannot "
            "carry. Copy it again"
        )
    return token


def request(operation: Operation, tokens: Tokens, day: date | None = None) -> Request:
    service = operation.service
    headers = {
        "Content-Type": "text/xml; charset=utf-8",
        "SOAPAction": f'"{service.namespace}{service.contract}{operation.name}"',
    }
    members = _ORDERS.format(day) if operation is Operation.GetOrders else ""
    if service is SETTINGS:
        members = (
            f"<accessToken>{escape(tokens.access)}</accessToken>"
            f"<locationToken>{escape(tokens.location)}</locationToken>"
        )
    else:
        headers |= {"AccessToken": tokens.access, "LocationToken": tokens.location}
    body = _ENVELOPE.format(operation.name, service.namespace, members)
    return Request(service.path, headers, body.encode())
