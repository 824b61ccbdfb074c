"""Bytes in, orders out: every spelling gives one payload, and every bad input its own message."""

import gzip
import json
import subprocess
import sys
from datetime import datetime
from decimal import Decimal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from brink_elt.reader import Treatment, Unreadable, read_orders
from brink_elt.samples import to_json, to_xml
from support import spellings
from support.project import orders


def payloads(data, format="json", **options):
    found = read_orders(data, format, **options)
    assert [order.faults for order in found if order.faults] == []
    return [json.loads(order.payload, parse_float=Decimal) for order in found]


def as_json(members):
    return f'{{"ResultCode":0,"Orders":[{{"Id":1,{members}}}]}}'.encode()


def as_xml(members):
    return f"<Orders><Order><Id>1</Id>{members}</Order></Orders>".encode()


def read_one(members, **options):
    data, format = (as_xml(members), "xml") if members[0] == "<" else (as_json(members), "json")
    [order] = read_orders(data, format, **options)
    return order


def to_the_millisecond(offset):
    """.NET's form stops there, so the comparison does too."""

    def value(item):
        if isinstance(item, dict) and "DateTime" in item:
            moment = datetime.fromisoformat(item["DateTime"])
            text = moment.isoformat(timespec="milliseconds").replace("+00:00", "Z")
            return {"DateTime": text, "OffsetMinutes": item["OffsetMinutes"] + offset}
        return item

    return value


TEXT = st.sampled_from(["", "007", "true", "null", " a  b ", '"\\', "🌮", "<&>", "1.50"]) | st.text(
    st.characters(min_codepoint=32, exclude_categories=("Cs", "Cc", "Cn")), max_size=12
)


@settings(max_examples=12)
@given(st.integers(0, 10**6), st.sampled_from([0, -300, 330]), TEXT)
def test_every_spelling_gives_the_same_payload(seed, offset, text):
    wire = spellings.rewrite(orders(count=11, seed=seed), value=to_the_millisecond(offset))
    wire[0]["Name"] = text
    expected = spellings.rewrite(wire)
    for order in expected:
        for payment in order["Payments"]:
            if payment["CreditCardTransactionInformation"]:
                payment["CreditCardTransactionInformation"]["CardToken"] = None
    for name, (format, write) in spellings.ALL.items():
        found = spellings.rewrite(payloads(write(wire), format), value=to_the_millisecond(0))
        # A gift card has no members of an item, which the payload says with nulls.
        for order in found:
            for entry in order["Entries"]:
                if entry["$type"] == "OrderGiftCard":
                    for member in list(entry)[7:]:
                        assert entry.pop(member) in (None, [])
        assert found == expected, name


@pytest.mark.parametrize(
    ("members", "member", "expected"),
    [
        ('"Total":12345678901.234567', "Total", "12345678901.234567"),
        ('"Total":3.70', "Total", "3.70"),
        ('"Total":0.3333333333333333333333333333', "Total", "0.3333333333333333333333333333"),
        ('"Total":1e2', "Total", "100"),
        ('"Total":5E-7', "Total", "0.0000005"),
        ('"Total":" +.5 "', "Total", "0.5"),
        ('"Total":1.5,"total":"1.50"', "Total", "1.5"),
        ('"Count":2.0', "Count", "2"),
        ('"TillNumber":""', "TillNumber", "null"),
        ('"IsClosed":"True"', "IsClosed", "true"),
        ('"Taxes":[null]', "Taxes", "[]"),
        ('"Taxes":{"Id":3}', "Taxes", '[{"Amount":null,"Id":3,"TaxId":null}]'),
        ('"Taxes":{"$values":[{"Id":3}]}', "Taxes", '[{"Amount":null,"Id":3,"TaxId":null}]'),
        ('"ClosedTime":"0001-01-01T00:00:00"', "ClosedTime", "null"),
        ('"ClosedTime":"/Date(-62135596800000)/"', "ClosedTime", "null"),
        (
            '"ClosedTime":"2024-10-06T23:59:59.9999999-05:00"',
            "ClosedTime",
            '{"DateTime":"2024-10-07T04:59:59.9999999Z","OffsetMinutes":-300}',
        ),
        (
            '"ClosedTime":{"DateTime":"/Date(1000)/","OffsetMinutes":-360}',
            "ClosedTime",
            '{"DateTime":"1970-01-01T00:00:01Z","OffsetMinutes":-360}',
        ),
        ('"BusinessDate":"2025/11/01"', "BusinessDate", '"2025-11-01T00:00:00"'),
        ('"BusinessDate":"2025-11-01"', "BusinessDate", '"2025-11-01T00:00:00"'),
        ('"BusinessDate":"2025-11-01T00:00:00+09:00"', "BusinessDate", '"2025-11-01T00:00:00"'),
        ('"BusinessDate":"/Date(1761922800000+0900)/"', "BusinessDate", '"2025-11-01T00:00:00"'),
        ("<Taxes/>", "Taxes", "[]"),
        ("<Taxes><OrderTax/></Taxes>", "Taxes", "[]"),
        ('<Taxes i:nil="true"/>', "Taxes", "[]"),
        ('<ClosedTime i:nil="true"/>', "ClosedTime", "null"),
        ('<Name xml:space="preserve"> A </Name>', "Name", '" A "'),
        ('<Name i:nil="false">A</Name>', "Name", '"A"'),
        ("<Name/>", "Name", '""'),
        ('<Name i:nil="1"/>', "Name", "null"),
    ],
)
def test_a_value_arrives_exactly(members, member, expected):
    order = read_one(members)
    assert order.faults == ()
    assert f'"{member}":{expected},'.encode() in order.payload[:-1] + b","


@pytest.mark.parametrize(
    ("members", "member", "cause"),
    [
        ('"Total":"N/A"', "Total", "is not a number ('N/A')"),
        ('"Total":"1,50"', "Total", "is not a number ('1,50')"),
        ('"Total":"1_0"', "Total", "is not a number"),
        ('"Total":NaN', "Total", "is not a number"),
        ('"Total":true', "Total", "is not a number"),
        ('"Total":[1]', "Total", "is not a number"),
        ('"Total":{}', "Total", "is an object"),
        ('"Total":""', "Total", "is not a number"),
        ('"Total":12345678901234.5678', "Total", "out of range"),
        ('"Total":999999999999.9999995', "Total", "out of range"),
        ('"Total":1e999999999999999999999', "Total", "out of range"),
        ('"Total":1,"Total":2', "Total", "different values"),
        ('"NetSales":1,"net_sales":2', "NetSales", "different values"),
        ("<Total>1</Total><Total>2</Total>", "Total", "different values"),
        ('"Count":2147483648', "Count", "out of range"),
        ('"Count":true', "Count", "not a whole number"),
        ('"IsClosed":"yes"', "IsClosed", "not true or false"),
        ('"Entries":[{"Id":1},{"Taxes":[{"Id":1.5}]}]', "Entries[1].Taxes[0].Id", "not a whole"),
        ('"Entries":"none"', "Entries", "a list is expected"),
        ('"Entries":[7]', "Entries[0]", "not an object"),
        ('"Entries":[{"$ref":"3"}]', "Entries[0]", "none of the members"),
        ("<Taxes><OrderTax><Id>1</Id></OrderTax></Taxes><Taxes/>", "Taxes[0]", "none of the"),
        ('"ClosedTime":"2025-11-01T10:00:00"', "ClosedTime", "ambiguous"),
        ('"ClosedTime":"01/02/2025"', "ClosedTime", "not an ISO 8601"),
        ('"BusinessDate":"2025-10-31T24:00:00"', "BusinessDate", "not an ISO 8601"),
        (
            '"ClosedTime":{"DateTime":"2025-02-30T10:00:00Z","OffsetMinutes":0}',
            "ClosedTime",
            "real",
        ),
        ('"Name":true', "Name", "is not text"),
        ('"Name":"a\\u0000b"', "Name", "NUL"),
        ('"Name":"\\ud800"', "Name", "surrogate"),
        ('"Entries":[{"Note":"' + "x" * 65_536 + '"}]', "Entries[0].Note", "65,536 bytes"),
        ('"Entries":[{"Note":"' + "€" * 22_000 + '"}]', "Entries[0].Note", "66,000 bytes"),
        ('"Extra":"' + "x" * 65_536 + '"', "Extra", "65,536 bytes"),
        ('"Extra":' + "[" * 70 + "]" * 70, "Extra", "nested more than 64"),
        (
            '"Entries":[' + ",".join(['{"Note":"' + "|" * 50_000 + '"}'] * 41) + "]",
            "Order",
            "bytes",
        ),
    ],
    ids=lambda value: value[:40],
)
def test_a_bad_value_is_refused_by_name(members, member, cause):
    [fault] = read_one(members).faults
    assert (fault.member, cause in fault.reason) == (member, True), fault


@pytest.mark.parametrize(
    ("written", "cause"),
    [
        ("null", "is missing"),
        ("1.5", "not a whole number"),
        ("9223372036854775808", "out of range"),
        ("9.007199254740993e15", "lost digits"),
    ],
)
def test_an_order_needs_an_exact_id(written, cause):
    [order] = read_orders(b'{"Orders":[{"Total":1,"Id":%b}]}' % written.encode(), "json")
    assert [(fault.member, cause in fault.reason) for fault in order.faults] == [("Id", True)]


@pytest.mark.parametrize(("depth", "is_refused"), [(8, False), (9, True)])
def test_modifiers_nest_to_the_limit_and_are_never_cut_short(depth, is_refused):
    chain = '"Modifiers":[{"Id":1,' * depth + '"Price":1' + "}]" * depth
    faults = read_one(f'"Entries":[{{{chain}}}]').faults
    assert ["more than 8 deep" in fault.reason for fault in faults] == [True] * is_refused


@pytest.mark.parametrize(
    ("data", "format"),
    [
        (to_json([]), "json"),
        (b'{"ResultCode":0,"Orders":null}', "json"),
        (b'{"resultCode":"0"}', "json"),
        (b'{"Orders":[]}', "json"),
        (b"[]", "json"),
        (to_xml([]), "xml"),
        (to_xml([]).replace(b"<Orders></Orders>", b'<Orders i:nil="true"/>'), "xml"),
    ],
)
def test_a_successful_reply_may_be_empty(data, format):
    assert read_orders(data, format) == []


FAULT = b"""<s:Envelope xmlns:s="x"><s:Body><s:Fault><faultcode>s:Client</faultcode>
<faultstring>ZZTEXT</faultstring></s:Fault></s:Body></s:Envelope>"""


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (FAULT, "SOAP fault"),
        (to_xml([]).replace(b">0<", b">4<"), "ResultCode 4 (access denied)"),
        (to_xml(orders())[:-200], "truncated"),
        (b"<html><body>502</body></html>", "not a GetOrders document"),
        (b'<GetOrdersResponse><GetOrdersResult i:nil="true"/></GetOrdersResponse>', "not a Get"),
        (b"<Envelope><Body/></Envelope>", "not a GetOrders document"),
        (b'<!DOCTYPE a [<!ENTITY b "c">]><Orders/>', "DTD"),
        (b'<!DOCTYPE a SYSTEM "a.dtd"><Orders/>', "DTD"),
        (b"<a>" * 100 + b"</a>" * 100, "nested more than 64"),
        (b'{"Orders":[{"Id":1}],"Message":"ZZTEXT","ResultCode":1}', "ResultCode 1"),
        (to_json(orders())[:-200], "truncated"),
        (to_json(orders())[:-1], "truncated"),
        (to_json([]) + b"x", "JSON"),
        (b'{"ResultCode":0,"Orders":[{"Id":1}],"Orders":[]}', "repeats a member"),
        (b'{"ResultCode":0,"Data":[{"Id":1}]}', "not a GetOrders document"),
        (b'{"ResultCode":0,"Orders":"none"}', "a list is expected"),
        (b'{"ResultCode":"OK","Orders":[]}', "ResultCode"),
        (b'{"Message":"ZZTEXT","Orders":[]}', "no ResultCode of 0"),
        (b'{"Orders":null}', "no ResultCode of 0"),
        (b'{"error":"ZZTEXT","id":5}', "not a GetOrders document"),
        (b'"{\\"Id\\":1}"', "not a GetOrders document"),
        (b"{}", "not a GetOrders document"),
        (b"null", "not a GetOrders document"),
        (b"[null]", "not a GetOrders document"),
        (b" \r\n", "only white space"),
        (b'{"Id":1,"Name":"\xe9"}', "not UTF-8"),
        (b"[" * 100_000, "nested more than 64"),
    ],
    ids=lambda value: str(value)[:40],
)
def test_anything_else_is_an_error_and_never_an_empty_day(data, cause):
    with pytest.raises(Unreadable) as refusal:
        read_orders(data, "xml" if data.startswith(b"<") else "json")
    assert cause in str(refusal.value)
    assert "ZZTEXT" not in str(refusal.value)


def test_one_order_is_a_document():
    assert payloads(b'\xef\xbb\xbf{"Id":1}')[0]["Id"] == 1
    assert payloads(b"<Order><Id>9007199254740993</Id></Order>", "xml")[0]["Id"] == 2**53 + 1


def test_gzip_is_read_up_to_its_limit():
    data = to_json(orders())
    assert payloads(gzip.compress(data), size_limit=len(data)) == payloads(data)
    for packed, limit, cause in (
        (gzip.compress(data), len(data) - 1, "when decompressed"),
        (gzip.compress(data)[:-9], 10**6, "truncated"),
        (gzip.compress(data)[:20] + data, 10**6, "not valid gzip"),
    ):
        with pytest.raises(Unreadable, match=cause):
            read_orders(packed, "json", size_limit=limit)


SECRETS = """
"Total":"ZZSECRET Jane Doe","Count":"4111111111111111","auth_token":"ZZSECRET",
"Wallet":{"a":[{"Token":"ZZSECRET"},{"Name":"token","Value":"ZZSECRET"}],"CardNumber":"4111111111111111"},
"Payments":[
  {"card_number":"4111 1111 1111 1234","CardToken":"ZZSECRET",
   "CreditCardTransactionInformation":{"cardToken":"ZZSECRET","Result":"OK"},
   "AdditionalData":[{"Value":"ZZSECRET","Name":"PayTOKEN"},{"Key":"token","Value":"ZZSECRET"}]},
  {"Id":2,"CreditCardTransactionInformation":"ZZSECRET","AdditionalData":{"CardToken":"ZZSECRET","b":1}}
]"""


def test_card_secrets_are_in_no_payload_and_no_reason_even_of_a_failed_order():
    order = read_one(SECRETS)
    assert len(order.faults) == 4
    assert b'"CardNumber":"1234"' in order.payload
    for secret in ("ZZSECRET", "4111"):
        assert secret not in f"{order}"


def test_unknown_members_are_kept_and_counted():
    order = read_one('"Entries":[{"Id":1,"NonRevenueItem":true},{"Id":2,"NonRevenueItem":1.10}]')
    assert order.unknown == {"Entries.NonRevenueItem": 2}
    assert b'"NonRevenueItem":true' in order.payload
    assert b'"NonRevenueItem":1.10' in order.payload


def test_personal_data_is_hashed_with_a_key_or_dropped():
    members = '"Name":"Jane","Phone":"555","IdEncoded":"A1","Payments":[{"CardNumber":"1234"}]'

    def treated(*treatment):
        found = json.loads(read_one(members, treatment=Treatment(*treatment)).payload)
        return found["Name"], found["Phone"], found["Payments"][0]["CardNumber"], found["IdEncoded"]

    assert treated("keep") == ("Jane", "555", "1234", "A1")
    assert treated("drop") == (None, None, None, "A1")
    name, phone, *rest = treated("hash", b"one")
    assert (len(name), len(phone), rest) == (64, 64, [None, "A1"])
    assert treated("hash", b"one")[0] == name != treated("hash", b"two")[0]


PIECES = [
    b'"',
    b"{",
    b"}",
    b"[",
    b"]",
    b"<",
    b"</",
    b">",
    b"null",
    b"1e9",
    b"-",
    b"\xff",
    b":",
    b",",
]


@settings(max_examples=400)
@given(
    st.sampled_from(list(spellings.ALL)),
    st.lists(st.tuples(st.floats(0, 1), st.integers(0, 30), st.sampled_from(PIECES)), max_size=3),
)
def test_damaged_files_give_orders_or_the_readers_own_error(spelling, edits):
    format, write = spellings.ALL[spelling]
    data = write(orders(count=1))
    for place, length, piece in edits:
        at = int(place * len(data))
        data = data[:at] + piece + data[at + length :]
    try:
        found = read_orders(data, format)
    except Unreadable as error:
        assert edits, error
    else:
        assert found
        assert all(isinstance(json.loads(order.payload), dict) for order in found)


@pytest.mark.skipif(sys.platform != "linux", reason="RLIMIT_AS is enforced on Linux")
@pytest.mark.parametrize(
    "call",
    [
        "b'<a>' * 30_000_000, 'xml'",
        "b'<Orders><Order>' + b'<a b=\"\"/>' * 10_000_000, 'xml'",
        "b'[' * 90_000_000, 'json'",
        "b'[{\"Id\":1,\"a\":[' + b'[],' * 30_000_000, 'json'",
        "b'{\"Orders\":[' + b'{},' * 30_000_000, 'json'",
        "gzip.compress(b' ' * 2**24) * 200, 'json', size_limit=2**28",
    ],
)
def test_a_hostile_file_is_refused_under_a_memory_cap(call):
    program = f"""
import gzip, resource
from brink_elt.reader import Unreadable, read_orders
resource.setrlimit(resource.RLIMIT_AS, (2**30, 2**30))
try:
    read_orders({call})
except Unreadable:
    print("refused")
"""
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert done.stdout == "refused\n", done.stderr
