"""The quick readers take the orders that they should, and never differ from the general parsers."""

import random
import re
from decimal import Decimal

import pytest

from brink_elt.reader import (
    Treatment,
    Unreadable,
    document,
    limits,
    numbers,
    read_orders,
    structs,
    wire_json,
    wire_xml,
)
from brink_elt.reader.layouts import Layout
from brink_elt.samples import to_json, to_xml
from support import spellings
from support.project import orders

TREATMENTS = [Treatment(), Treatment("hash", b"key"), Treatment("drop")]

JSON_VALUES = [
    *(
        "null",
        "true",
        "false",
        "0",
        "-0",
        "-0.0",
        "1",
        "1.0",
        "1.50",
        "1e2",
        "5E-7",
        "1e999",
        "NaN",
    ),
    *("01", "0." + "1234567890" * 5, "999999999999.9999995", "4111111111111111"),
    *map(str, (2**31 - 1, 2**31, -(2**31), -(2**31) - 1, 2**63)),
    *('""', '"7"', '"1.5"', '"true"', '"a:b"', r'"a\u003ab"', r'"\u0000"', r'"\ud800"', '"é🌮"'),
    *('"CardToken"', '"cvv:737"', '"4111-1111-1111-1111"', '"' + "x" * 300 + '"'),
    *('"OrderGiftCard"', '"b:OrderItem"', '"OrderThing"', '"2025-11-01"', '"/Date(1000)/"'),
    *('"2025-02-30T00:00:00"', '"2025-11-01T10:00:00-05:00"', '"0001-01-01T00:00:00"'),
    *("[]", "[null]", "[1,1]", "[{}]", "[[]]", "{}", '{"Id":1}', '[{"Id":1}]', '{"b":[1.10,{}]}'),
    *('{"@i:nil":"true"}', '{"a":1,"a":2}', '{"Name":"token","Value":"x:y"}'),
    '{"DateTime":"2025-11-01T10:00:00Z","OffsetMinutes":900}',
    '{"DateTime":"2025-11-01T10:00:00Z"}',
    '{"DateTime":"0001-01-01T00:00:00Z","OffsetMinutes":0}',
    '{"$values":[{"Id":3}]}',
]
KEYS = [
    *("Extra", "Other", "a:Extra", "auth_token", "Pan4111111111111111", "Id", "id", "net_sales"),
    *("Price", "Name", "Value", "Key", "Taxes", "Void", "__type", "i:type", "xmlns", "i:nil"),
    *("Order", "Orders", "Body", "ResultCode", "DateTime", "OrderTax"),
]
XML_CONTENT = [
    *(value.strip('"') for value in JSON_VALUES),
    *(" ", "\n", " 1 ", "a\r\nb", "a>\nb", "]]>", "&amp;", "&#65;", "&#x1;", "&b;", "&", "\x01"),
    *("<![CDATA[<a><b>]]>", "<![CDATA[</Order><Order>]]>", "1<!-- x -->2", "<?a b?>", "<a/>"),
    *("<Id>1</Id>", "<a><b>1</b><b>2</b></a>", "<a>" * 14 + "</a>" * 14, "<a>" * 70 + "</a>" * 70),
]
ATTRIBUTES = [
    *(' i:nil="true"', " nil='1'", ' i:nil="false"', ' i:type="OrderItem"', ' type="b:Other"'),
    *(' xmlns="x"', ' Id="1"', ' a="><"', ' a="1" a="1"', " a", " ", "\n"),
]
DAMAGE = [*'"{}[]<>,:/x \n', "", "><", "</Order>", "<Order>", "<!--", "-->", "<!DOCTYPE a>"]


def changed_json(text, pick):
    members = re.finditer(r'"([^"]+)":\s*("[^"]*"|[-\w.]+|\[\]|\{[^{}]*\})', text)
    member, value, key = pick(list(members)), pick(JSON_VALUES), pick([*KEYS, "$id", "@i:nil"])
    return member, pick(
        [
            *[f'"{member[1]}":{value}'] * 4,
            f'"{key}":{member[2]}',
            f'"{member[1].lower()}":{member[2]}',
            f'{member[0]},"{key}":{value}',
            f'"{key}":{value},"{pick(KEYS)}":1,{member[0]}',
            f'"{member[1]}":{value},{member[0]}',
            f"{member[0]},{member[0]}",
        ]
    )


def changed_xml(text, pick):
    if pick([True, False, False, False]):
        tag = pick(list(re.finditer(r"<(/?[\w:]+)[^<>/]*>", text)))
        return tag, pick([f"<{tag[1]}{pick(ATTRIBUTES)}>", tag[0] + pick(XML_CONTENT)])
    leaf = pick(list(re.finditer(r"<([\w:]+)(?:[^<>]*/>|>([^<]*)</\1>)", text)))
    name, content, key = leaf[1], pick(XML_CONTENT), pick(KEYS)
    return leaf, pick(
        [
            *[f"<{name}>{content}</{name}>"] * 4,
            f"<{name}{pick(ATTRIBUTES)}>{leaf[2] or ''}</{name}>",
            f"<{name}{pick(ATTRIBUTES)}/>",
            f"<{name.lower()}>{leaf[2] or ''}</{name.lower()}>",
            f"<{key}>{content}</{key}>{leaf[0]}",
            f"{leaf[0]}<{key}{pick(ATTRIBUTES)}/>",
            leaf[0] * 2,
            "",
        ]
    )


def a_changed_file(format, seed):
    chance = random.Random(seed)
    pick = chance.choice
    dropped = pick([0, 0, 0.1, 0.6])
    wire = spellings.rewrite(
        orders(count=pick([1, 2, 4]), seed=seed),
        keep=lambda name, _: (
            name in ("Id", "DateTime", "OffsetMinutes") or chance.random() >= dropped
        ),
    )
    if format == "xml":
        text = spellings.XML[pick(["envelope", "result", "prefixes", "pretty"])](wire).decode()
    else:
        names = ["wire", "envelope", "bare array", "one on each line", "camelCase", "pretty"]
        text = spellings.JSON[pick(names)](wire).decode()
    for _ in range(pick([1, 1, 2, 3])):
        old, new = (changed_xml if format == "xml" else changed_json)(text, pick)
        text = text[: old.start()] + new + text[old.end() :]
    if chance.random() < 0.2:
        at = chance.randrange(len(text))
        text = text[:at] + pick(DAMAGE) + text[at + pick([0, 1]) :]
    return text.encode(), pick(TREATMENTS)


def outcome(read, data, format, treatment=TREATMENTS[0]):
    try:
        return read(data, format=format, treatment=treatment)
    except Unreadable as error:
        return str(error)


def assert_same(*file):
    assert outcome(read_orders, *file) == outcome(document.read_generally, *file)


@pytest.fixture(autouse=True)
def layout(monkeypatch):
    """Each test starts as a new process does, but may learn as many keys as it meets."""
    for reader in (wire_json, wire_xml):
        monkeypatch.setattr(reader, "_layout", Layout())
        reader._layout.credit = 10**9


@pytest.fixture
def read_slowly(monkeypatch):
    """The orders that a general parser has read, other than stubs."""
    found, shape_order = [], document.shape_order

    def record(*arguments, **options):
        order = shape_order(*arguments, **options)
        found.extend([order] * (order.business_date is not None))
        return order

    monkeypatch.setattr(document, "shape_order", record)
    return found


@pytest.mark.parametrize("format", ["json", "xml"])
def test_a_quick_reader_agrees_with_the_general_parser(format):
    for seed in range(300):
        data, treatment = a_changed_file(format, seed)
        assert_same(data, format, treatment)


def with_unknown_members(item):
    if isinstance(item, dict) and "Id" in item:
        extra = {"Channel": "a:b", "Fee": {"Amount": Decimal("1.50")}, "auth_token": "x"}
        return item | dict(sorted(extra.items(), reverse=item["Id"] % 2))
    return item


SHAPES = {
    "whole": {},
    "absent members": {"keep": lambda _, item: item is not None and item != []},
    "null lists": {"value": lambda item: None if item == [] else item},
    "unknown members": {"value": with_unknown_members},
}
SLOW = ("all text", "xmltodict", "xml2js", "json: UTF-16", "CDATA")


@pytest.mark.parametrize("shape", SHAPES)
def test_ordinary_orders_need_no_general_parser(shape, read_slowly, monkeypatch):
    # Without this, JSON that the Structs refuse would still pass, as dicts.
    monkeypatch.delattr(wire_json, "_as_dict")
    wire = spellings.rewrite(orders(count=12), **SHAPES[shape])
    for name, (format, write) in spellings.ALL.items():
        if not any(slow in name for slow in SLOW):
            read_slowly.clear()
            assert len(read_orders(write(wire), format)) == len(wire)
            assert read_slowly == [], name
            assert_same(write(wire), format)


@pytest.mark.parametrize(("format", "write"), [("json", to_json), ("xml", to_xml)])
def test_an_unusual_order_is_read_slowly_and_alone(format, write, read_slowly):
    wire = orders(count=9)
    wire[4]["Total"] = "N/A"
    assert [order.id for order in read_orders(write(wire), format)] == [o["Id"] for o in wire]
    assert [order.id for order in read_slowly] == [wire[4]["Id"]]


@pytest.mark.parametrize(
    "template",
    [
        "<Orders>@<!-- @ -->@</Orders>",
        "<Orders>@@@<Order/>@<Other/>@</Orders>",
        "<Orders>@@@text@@</Orders>",
        "<Orders><Order><Id>1</Id><Name><![CDATA[</Order>@]]></Name></Order>@</Orders>",
        "<Other>@@@</Other>",
        "@",
        "@@@",
        "<!DOCTYPE a><Orders>@</Orders>",
        "<Body>" * 60 + "<Orders>@</Orders>" + "</Body>" * 60,
        "<Body><ResultCode>4</ResultCode><Orders>@@@</Orders></Body>",
        "<Orders>@@@@",
        '{"Orders":[@,@,@],"ResultCode":4}',
        '{"Orders":[@,@,@],"Orders":null}',
        '{"Data":[@,@,@]}',
        '{"Id":1,"Earlier":[@,@,@]}',
        '{"Orders":[\n@\n@\n@\n]}',
        '{"Orders":[@,null,@,[@],@]}',
        '[@,{"Id":1,"a":1,"b":2},@]',
        "@\n@\n@\n,\n@\n",
    ],
)
def test_the_general_parser_judges_what_surrounds_the_orders(template):
    [order] = orders(count=1)
    if "<" in template or ("\n" not in template and template[0] == "@"):
        source, format = re.search(b"<Order>.*</Order>", to_xml([order]), re.DOTALL)[0], "xml"
    else:
        source, format = spellings.encode(order), "json"
    assert_same(template.encode().replace(b"@", source), format)


@pytest.mark.parametrize(("format", "write"), [("json", to_json), ("xml", to_xml)])
def test_the_limits_hold_for_ordinary_orders(format, write, monkeypatch):
    wire = orders(count=8)
    entry = next(entry for order in wire for entry in order["Entries"] if "Modifiers" in entry)
    for _ in range(limits.MODIFIER_DEPTH + 1):
        entry["Modifiers"] = [{"Id": 1, "ItemId": 2, "Price": 3}]
        [entry] = entry["Modifiers"]
        assert_same(write(wire), format)
    assert sum(len(order.faults) for order in read_orders(write(wire), format)) == 1
    monkeypatch.setattr(limits, "DAY_PAYLOAD_BYTES", 10_000)
    assert "over the limit" in outcome(read_orders, write(wire), format)


def test_an_integer_written_as_text_needs_no_general_parser(read_slowly):
    data = to_json([order | {"TerminalId": "4"} for order in orders(count=3)])
    assert (len(read_orders(data, "json")), read_slowly) == (3, [])


def test_an_escaped_colon_cannot_hide_a_repeated_key():
    data = to_json(orders(count=1)).replace(b'"Total":', rb'"Note":"\u003a","Total":1,"Total":')
    [order] = read_orders(data, "json")
    assert [fault.member for fault in order.faults] == ["Total"]


def test_a_new_key_in_each_order_does_not_keep_generating_structs(monkeypatch):
    generated, shaper = [], structs.Shaper
    monkeypatch.setattr(wire_json, "_layout", Layout())
    monkeypatch.setattr(structs, "Shaper", lambda keys: generated.append(keys) or shaper(keys))
    assert_same(to_json([o | {f"Key{o['Id']}": 1} for o in orders(count=60)]), "json")
    assert len(generated) <= 20


def test_a_plain_number_is_what_the_full_rule_would_make_of_it():
    chance = random.Random(0)
    for _ in range(3000):
        whole, part = ("".join(chance.choices("0019", k=chance.randrange(n))) for n in (14, 32))
        text = chance.choice(["", "-"]) + (whole or "0") + f".{part}" * bool(part)
        # A space in front is allowed, but is not plain.
        assert numbers.parse_number(text) == numbers.parse_number(f" {text}")
