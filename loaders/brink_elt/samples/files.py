"""Write wire-shaped orders as Brink's XML or as JSON, in the Fleet layout."""

from collections.abc import Iterable
from datetime import date
from pathlib import Path
from typing import Any
from xml.sax.saxutils import escape

import msgspec

from ..reader.catalog import SUBTYPE, members
from .orders import Row, generate_day

_SERVICE = 'xmlns="http://schemas.datacontract.org/2004/07/Pos.Web.Service"'
_SYSTEM = 'xmlns:a="http://schemas.datacontract.org/2004/07/System"'
_ENVELOPE = (
    '<s:Envelope xmlns:s="http://schemas.xmlsoap.org/soap/envelope/"><s:Body>'
    '<GetOrdersResponse xmlns="http://www.brinksoftware.com/webservices/sales/v2">'
    '<GetOrdersResult xmlns:i="http://www.w3.org/2001/XMLSchema-instance">'
    f'<Message i:nil="true" {_SERVICE}/><ResultCode {_SERVICE}>0</ResultCode>'
    "<Orders>{}</Orders></GetOrdersResult></GetOrdersResponse></s:Body></s:Envelope>"
)
_MEMBERS = {row: {member.name: member for member in found} for row, found in members().items()}


def to_json(orders: list[Row]) -> bytes:
    reply = {"Message": None, "ResultCode": 0, "Orders": orders}
    return msgspec.json.Encoder(decimal_format="number").encode(reply)


def to_xml(orders: list[Row]) -> bytes:
    return _ENVELOPE.format("".join(_row("Order", "order", order) for order in orders)).encode()


def write_fleet(
    root: Path,
    folder: str,
    tenant_ids: Iterable[str],
    days: Iterable[date],
    orders_per_day: int,
    format: str = "json",
    seed: int = 0,
) -> None:
    """Write one file for each tenant-day under `root/fleet/<folder>/`."""
    write = to_xml if format == "xml" else to_json
    tenant_ids = list(tenant_ids)
    for day in days:
        directory = root / "fleet" / folder / f"{day:year=%Y/month=%m/day=%d}"
        directory.mkdir(parents=True, exist_ok=True)
        for tenant_id in tenant_ids:
            orders = generate_day(tenant_id, day, orders_per_day, seed)
            (directory / f"{tenant_id}.{format}").write_bytes(write(orders))


def _row(element: str, kind: str, row: Row) -> str:
    subtype = f' i:type="{row[SUBTYPE]}"' if SUBTYPE in row else ""
    body = "".join(_member(kind, name, value) for name, value in row.items() if name != SUBTYPE)
    return f"<{element}{subtype}>{body}</{element}>"


def _member(kind: str, name: str, value: Any) -> str:
    member = _MEMBERS[kind].get(name)
    if value is None:
        return f'<{name} i:nil="true"/>'
    if member and member.kind == "object":
        return _row(name, member.child, value)
    if isinstance(value, dict):
        parts = "".join(f"<a:{key}>{part}</a:{key}>" for key, part in value.items())
        return f"<{name} {_SYSTEM}>{parts}</{name}>"
    if member and isinstance(value, list):
        body = "".join(_row(member.element, member.child, item) for item in value)
    elif isinstance(value, bool):
        body = str(value).lower()
    else:
        body = escape(str(value), {"\r": "&#13;"})
    return f"<{name}>{body}</{name}>" if body else f"<{name}/>"
