"""Card data is found by its value, and gets no further than the snapshot."""

import json
from decimal import Decimal

import pytest
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st

from brink_elt.reader import catalog, read_orders
from brink_elt.samples import to_json, to_xml
from support import released, spellings
from support.personal import marked, places
from support.project import D1, D2, Project, figures, orders

DIRECT = {"landing": "direct", "land_card_data": True}
VISA = "4111111111111111"
IDS = ("CustomerId", "IdEncoded", "TaxExemptId", "AuthorizationCode", "ClientTransactionIdentifier")
TEXTS = {m.name for row in catalog.members().values() for m in row if m.kind == "text"} - {*IDS}


def read(**members):
    [order] = read_orders(to_json([{"Id": 1} | members]), "json")
    assert order.faults == ()
    return json.loads(order.payload, parse_float=Decimal)


@pytest.mark.parametrize(
    ("text", "kept"),
    [
        (VISA, "****1111"),
        ("phone order 5555 5555 5555 4444, thanks", "phone order ****4444, thanks"),
        ("amex3782-822463-10005", "amex****0005"),
        ("table 12 4111 1111 1111 1111 12/27", "table 12 ****1111 12/27"),
        ("4222222222222 or 2223003122003222", "****2222 or ****3222"),
        ("6011\u00a01111\u00a01111\u00a01117", "****1117"),
        (f"card number {VISA} exp 12/27 cvv 737", "card number ****1111 exp *** cvv ***"),
        (f"swiped ;{VISA}=30011010000? twice", "swiped *** twice"),
        (f"%B{VISA}^DOE/JANE Q^3001101000 00?", "***"),
        (f"{VISA}D3001101000F", "***"),
        ("result=ok&card_token=tok_1&PIN=1234", "result=ok&card_token=***&PIN=***"),
        ("exp. 12/27, CVV#737, pin is 1234", "exp. ***, CVV#***, pin is ***"),
        ("<Auth>1</Auth><CVC2>737</CVC2>", "<Auth>1</Auth><CVC2>***</CVC2>"),
        ('{"CardToken":"a \\"b\\" c","Ok":true}', '{"CardToken":"***","Ok":true}'),
        (
            'Reply: {"cvv": 737, "expiry": {"m": [1], "y": 30}, "n": 1',
            'Reply: {"cvv": "***", "expiry": "***", "n": 1',
        ),
        ('{"body":"{\\"pinBlock\\":\\"AB 12\\"}"}', '{"body":"{\\"pinBlock\\":\\"***\\"}"}'),
        (
            '[{"Value":"737","Name":"CVV"},{"Name":"a","Value":"b"}]',
            '[{"Value":"***","Name":"CVV"},{"Name":"a","Value":"b"}]',
        ),
    ],
)
def test_card_data_goes_from_a_text_and_the_rest_stays(text, kept):
    assert read(Name=text)["Name"] == kept
    assert read(Name=kept)["Name"] == kept


@pytest.mark.parametrize(
    "text",
    [
        "4111111111111112",
        "4111 1111 1111 1112",
        "9007199254740992",
        "1700000000004",
        "41111111111111110000",
        "call 555-010-4477 or 555-010-4478",
        "abcdef12-3456-4111-9111-11116abcdef0",
        '{"lat": 41.4111111111111111}',
        "Topping: spinach, shipping=5, tracking: 12, expo 12, Pan 12 inch",
    ],
)
def test_other_numbers_and_words_are_left_alone(text):
    assert read(Name=text, Extra=text).items() >= {"Name": text, "Extra": text}.items()


def test_ids_amounts_and_authorization_codes_in_their_own_members_are_never_touched():
    transaction = dict.fromkeys(IDS[3:], VISA)
    members = dict.fromkeys(IDS[:3], VISA) | {
        "Id": int(VISA),
        "Total": Decimal("4111111111.111111"),
    }
    found = read(**members, Payments=[{"CreditCardTransactionInformation": transaction}])
    assert found.items() >= members.items()
    assert found["Payments"][0]["CreditCardTransactionInformation"].items() >= transaction.items()


@pytest.mark.parametrize(
    ("names", "is_kept"),
    [
        (
            "CardToken Track2Data track_1 TRACKDATA CVV cvc2 PIN pinBlock ExpiryDate exp_month",
            False,
        ),
        ("CardNumber card-no AccountNumber AcctNum ccNumber PAN", False),
        (
            "Shipping Topping TrackingNumber Spinach Expo ExpectedTime Company CardType Accountant",
            True,
        ),
    ],
)
def test_a_value_goes_if_its_name_says_that_it_is_secret(names, is_kept):
    for name in names.split():
        pair = {"Name": name, "Value": "ZZVALUE"}
        found = read(**{name: "ZZVALUE"}, Extra=[pair], Payments=[{"AdditionalData": [pair]}])
        assert str(found).count("ZZVALUE") == 3 * is_kept, name


@st.composite
def card_numbers(draw):
    lengths = {"4": 13, "41": 16, "42": 19, "51": 16, "2221": 16, "37": 15, "36": 14, "6011": 16}
    start, length = draw(st.sampled_from(list(lengths.items())))
    body = start + draw(st.text("0123456789", min_size=18, max_size=18))[: length - len(start) - 1]
    doubled = sum(sum(divmod(int(d) * (2 - n % 2), 10)) for n, d in enumerate(reversed(body)))
    digits, gap = body + str(-doubled % 10), draw(st.sampled_from(["", " ", "-"]))
    return gap.join(digits[at : at + 4] for at in range(0, length, 4))


def planted(number, tenant="s1", wrap="{}"):
    """The number in every text member, in unknown members of every row, and in their names."""

    def plant(node):
        if isinstance(node, dict) and "DateTime" not in node:
            node = node | {name: wrap.format(number) for name in node.keys() & TEXTS - {"$type"}}
            node |= {"Extra": {"Deep": wrap.format(number)}, f"n{number.replace(' ', '-')}": "1"}
        return node

    def walk(node):
        if isinstance(node, list):
            return list(map(walk, node))
        return plant({k: walk(v) for k, v in node.items()}) if isinstance(node, dict) else node

    return walk(spellings.rewrite(orders(tenant)))


def telltale(number):
    """All but the last four digits, which may stay."""
    return number[:-5]


@given(
    card_numbers(),
    st.sampled_from(["{}", "call {} today", "#12 {}", '{{"ref":"{}"}}', "({}) 05/29"]),
)
@settings(max_examples=25)
def test_no_generated_card_number_gets_past_the_reader(number, wrap):
    found = planted(number, wrap=wrap)
    found[0]["Entries"][0]["$type"] = number
    for data, format in ((to_json(found), "json"), (to_xml(found), "xml")):
        text = str(read_orders(data, format))
        assert telltale(number) not in text and telltale(number).replace(" ", "-") not in text
        assert "Fault(" not in text


@given(card_numbers())
@settings(max_examples=1, phases=[Phase.generate], suppress_health_check=list(HealthCheck))
def test_no_table_file_or_message_has_one(tmp_path_factory, number):
    project = Project(tmp_path_factory.mktemp("cards"))
    project.put("s1.json", planted(number))
    project.put(
        "bad.json", [order | {"Total": number, number: "\0"} for order in planted(number, "bad")]
    )
    outcome = project.cli("run", status=1)
    assert telltale(number) not in outcome.text + project.cli("status", "--json").out
    assert {key.split("/")[0] for key in places(project, telltale(number))} == {"raw"}
    assert project.landed() == {("s1", D1): figures(orders())}


@pytest.mark.parametrize("where", ["project", pytest.param("redshift", marks=pytest.mark.redshift)])
def test_direct_landing_keeps_the_payload_whole_and_staging_gets_the_same_treatment(
    request, tmp_path, where
):
    direct, prepared = request.getfixturevalue(where), Project(tmp_path / "prepared")
    direct.configure(export=False, **DIRECT)
    prepared.configure(export=False)
    by_name, in_a_note = orders("s2"), orders("s3")
    by_name[0]["Payments"][0]["AdditionalData"].append({"Name": "CVV", "Value": "ZZSECRET"})
    in_a_note[3]["Entries"][0]["Note"] = '{"token": "ZZSECRET"}'
    for project in (direct, prepared):
        for tenant, found in (
            ("s1", planted(VISA)),
            ("s2", by_name),
            ("s3", in_a_note),
            ("s4", orders("s4")),
        ):
            project.put(f"{tenant}.json", found)
        project.cli("run")
    assert direct.staging() == prepared.staging()
    assert not [secret for secret in (VISA, "ZZSECRET") if secret in str(direct.staging())]
    assert VISA in str(direct.sql("select payload from landing.brink_getorders"))
    cleaned = (
        "select distinct tenant_id from landing.brink_getorders where clean_payload is not null"
    )
    assert sorted(direct.sql(cleaned)) == [("s1",), ("s2",), ("s3",)]


def test_scrub_cleans_what_the_first_release_loaded(project, tmp_path_factory):
    checkout = released.check_out(tmp_path_factory.mktemp("format-1"))
    project.put("s1.json", planted(VISA))
    project.put("gone.json", planted(VISA, "gone"))
    project.put("bad.json", [order | {VISA: "\0"} for order in planted(VISA, "bad")])
    released.run_released(checkout, project, "load", status=1)
    project.put("s1.json", [*planted(VISA), {"Id": 1}])
    released.run_released(
        checkout, project, "withdraw", "--tenant", "gone", "--reason", "x", "--no-build"
    )
    released.run_released(checkout, project, "run", status=1)
    sales = project.daily_sales()
    assert {"load", "failed", "summary", "landing.brink_getorders"} <= {
        k.split("/")[0] for k in places(project, VISA)
    }

    project.configure(export=False)
    project.cli("scrub")
    assert {key.split("/")[0] for key in places(project, VISA)} == {"raw"}
    assert project.daily_sales() == sales
    assert project.cli("scrub").out == "Nothing new.\n"


def test_retain_reaches_the_staging_schema_of_another_company(project):
    def become(company):
        tables = {"schemas": {"staging": f"staging_{company}", "base": f"base_{company}"}}
        project.configure({"folder": company}, company_id=company, tables=tables, export=False)

    project.put("s1.json", marked(D1), folder="a")
    project.put("s2.json", marked(D2, "ZZOTHER", tenant="s2"), D2, folder="b")
    for company in "ab":
        become(company)
        project.cli("run")
    sales = project.sql("select sum(net_sales) from staging_b.brink_sales2_orders")

    become("a")
    project.cli("retain", "--older-than-days", 30, "--apply")
    assert places(project, "ZZPERSON") == set()
    assert "staging_b.brink_sales2_orders" in places(project, "ZZOTHER")
    assert project.sql("select sum(net_sales) from staging_b.brink_sales2_orders") == sales
    become("b")
    assert project.cli("run", "--json").json["dbt"] == "passed"
