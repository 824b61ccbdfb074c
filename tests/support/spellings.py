"""The same orders as other tools would write them."""

import json
import re
from datetime import UTC, datetime, timedelta, timezone
from decimal import Decimal
from xml.dom import minidom

import msgspec
import xmltodict

from brink_elt.samples import to_json, to_xml

encode = msgspec.json.Encoder(decimal_format="number").encode


def rewrite(node, key=lambda name: name, value=lambda item: item, keep=lambda name, item: True):
    node = value(node)
    if isinstance(node, dict):
        return {key(k): rewrite(v, key, value, keep) for k, v in node.items() if keep(k, v)}
    return [rewrite(item, key, value, keep) for item in node] if isinstance(node, list) else node


def camel(name):
    return name[0].lower() + name[1:]


def snake(name):
    return re.sub("(?<=.)([A-Z])", r"_\1", name).lower()


def as_text(item):
    return str(item).lower() if isinstance(item, int | Decimal) else item


def _instants(write):
    def value(item):
        if not (isinstance(item, dict) and "DateTime" in item):
            return item
        zone = timezone(timedelta(minutes=item["OffsetMinutes"]))
        return write(datetime.fromisoformat(item["DateTime"]).astimezone(zone))

    return value


def _dotnet(moment):
    millis = (moment - datetime(1970, 1, 1, tzinfo=UTC)) // timedelta(milliseconds=1)
    return f"/Date({millis}{moment:%z})/"


def _subtype(key, template):
    def value(item):
        if isinstance(item, dict) and "$type" in item:
            item = dict(item)
            item[key] = template.format(item.pop("$type"))
        return item

    return value


def _reply(orders, **changes):
    return encode(rewrite({"Message": None, "ResultCode": 0, "Orders": orders}, **changes))


def _parsed(orders, **options):
    return json.dumps(xmltodict.parse(to_xml(orders), strip_whitespace=False, **options)).encode()


def _xml2js(orders):
    """What Node's xml2js gives at its defaults: attributes under $, text under _, and all in lists."""

    def element(node):
        if not isinstance(node, dict):
            return node or ""
        found = {
            "$": {k[1:]: v for k, v in node.items() if k[0] == "@"},
            "_": "".join(node.get("#text", "")),
        }
        children = {k: list(map(element, v)) for k, v in node.items() if k[0] not in "@#"}
        return {key: value for key, value in found.items() if value} | children

    [(name, [root])] = xmltodict.parse(
        to_xml(orders), strip_whitespace=False, force_list=True
    ).items()
    return json.dumps({name: element(root)}).encode()


def _between(data, tag):
    inner = data[data.index(b"<" + tag) : data.rindex(b"</" + tag + b">") + len(tag) + 3]
    return inner


def _prefixed(orders):
    text = re.sub(r"<(/?)([A-Z])", r"<\1ns2:\2", to_xml(orders).decode())
    for old, new in (
        ("i:nil", "xsi:nil"),
        ('i:type="', 'xsi:type="ns2:'),
        ("xmlns:i=", "xmlns:xsi="),
    ):
        text = text.replace(old, new)
    return text.replace(' xmlns="', ' xmlns:ns2="').encode()


JSON = {
    "wire": to_json,
    "envelope": lambda o: (
        b'{"Envelope":{"Body":{"GetOrdersResponse":{"GetOrdersResult":%b}}}}' % to_json(o)
    ),
    "response": lambda o: b'{"GetOrdersResponse":{"GetOrdersResult":%b}}' % to_json(o),
    "result": lambda o: b'{"GetOrdersResult":%b}' % to_json(o),
    "orders member": lambda o: encode({"StoreName": "x", "Orders": o}),
    "bare array": encode,
    "one on each line": lambda o: b"\r\n".join(map(encode, o)) + b"\r\n",
    "camelCase": lambda o: _reply(o, key=camel),
    "snake_case": lambda o: _reply(o, key=snake),
    "UPPER CASE": lambda o: _reply(o, key=str.upper),
    "nulls omitted": lambda o: _reply(o, keep=lambda _, item: item is not None and item != []),
    "null lists": lambda o: _reply(o, value=lambda item: None if item == [] else item),
    "all text": lambda o: _reply(o, value=as_text),
    "xmltodict": _parsed,
    "xmltodict with namespaces": lambda o: _parsed(o, process_namespaces=True),
    "xml2js": _xml2js,
    "i:type": lambda o: _reply(o, value=_subtype("i:type", "b:{}")),
    "Json.NET type": lambda o: _reply(o, value=_subtype("$type", "Brink.Sales2.{}, Extractor")),
    "__type": lambda o: _reply(o, value=_subtype("__type", "{}:#Pos.Web.Service")),
    "no subtype": lambda o: _reply(o, keep=lambda name, _: name != "$type"),
    "ISO with offset": lambda o: _reply(o, value=_instants(datetime.isoformat)),
    ".NET dates": lambda o: _reply(o, value=_instants(_dotnet)),
    "pretty": lambda o: msgspec.json.format(to_json(o)).replace(b"\n", b"\r\n"),
    "BOM": lambda o: to_json(o).decode().encode("utf-8-sig"),
    "UTF-16": lambda o: to_json(o).decode().encode("utf-16"),
}
XML = {
    "envelope": to_xml,
    "response": lambda o: _between(to_xml(o), b"GetOrdersResponse"),
    "result": lambda o: _between(to_xml(o), b"GetOrdersResult"),
    "prefixes": _prefixed,
    "pretty": lambda o: minidom.parseString(to_xml(o)).toprettyxml(newl="\r\n").encode(),
    "BOM": lambda o: to_xml(o).decode().encode("utf-8-sig"),
    "UTF-16": lambda o: f'<?xml version="1.0" encoding="UTF-16"?>{to_xml(o).decode()}'.encode(
        "utf-16"
    ),
    "CDATA and comments": lambda o: (
        to_xml(o)
        .replace(b"Fries &amp; Dip", b"<![CDATA[Fries & ]]><!-- x -->Dip")
        .replace(b"<Order>", b"<!-- next --><Order>")
    ),
}
ALL = {
    **{f"json: {name}": ("json", write) for name, write in JSON.items()},
    **{f"xml: {name}": ("xml", write) for name, write in XML.items()},
}
