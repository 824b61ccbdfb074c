"""Whatever a server or a gateway answers, a bad reply is never a day, and no token is kept."""

import gzip
import time

import pytest

from brink_elt.samples import to_xml
from support.api_project import ago, everything_written, serving
from support.brink_server import BrinkServer, Reply, envelope, fault, result
from support.project import orders

GOOD = to_xml(orders("s1", ago(1)))
TOKEN = "ZZaccess+Token/0000000=="
GZIP = [("Content-Encoding", "gzip")]
PAGE = b"<!DOCTYPE html><html><body>Sign in<br></body></html>"
NO_CODE = b"".join(GOOD.split(b">0</ResultCode>")[:1]) + b"/>" + GOOD.split(b"</ResultCode>")[1]

# Each reply, the words for it, and how many times it is tried.
BAD = {
    "code 1": (result("GetOrders", 1, "<Orders/>", TOKEN), "ResultCode 1", 3),
    "code 2": (result("GetOrders", 2, "<Orders/>"), "ResultCode 2", 1),
    "code 117": (result("GetOrders", 117, "<Orders/>"), "not a documented code", 1),
    "no code": (Reply(NO_CODE), "no ResultCode", 3),
    "no Orders": (result("GetOrders"), "no Orders", 3),
    "nil Orders": (result("GetOrders", 0, '<Orders i:nil="true"/>'), "no Orders", 3),
    "another operation": (result("GetTills", 0, "<Orders/>"), "no GetOrdersResult", 3),
    "empty envelope": (Reply(envelope("")), "no GetOrdersResult", 3),
    "fault": (fault(f"Bad token {TOKEN}"), "SOAP fault", 1),
    "fault with 200": (Reply(fault(TOKEN).body), "SOAP fault", 1),
    "401": (Reply(PAGE, 401), "HTTP 401. Check the access token", 1),
    "404": (Reply(PAGE, 404), "HTTP 404", 1),
    "502": (Reply(PAGE, 502), "HTTP 502", 3),
    "orders with 500": (Reply(GOOD, 500), "HTTP 500", 3),
    "page": (Reply(PAGE), "web page", 3),
    "no body": (Reply(), "not XML", 3),
    "half a body": (Reply(GOOD, sent=len(GOOD) // 2), "lost the connection", 3),
    "half, unmeasured": (Reply(GOOD, 200, [("Content-Length", None)], 9000), "breaks off", 3),
    "bad gzip": (Reply(GOOD, headers=GZIP), "cannot be decompressed", 3),
    "too large": (Reply(GOOD + b" " * 2**20), "more than 500,000 bytes", 1),
    "gzip bomb": (Reply(gzip.compress(GOOD + b" " * 2**25), 200, GZIP), "500,000 bytes", 1),
    "not HTTP": (Reply(status=TOKEN), "lost the connection", 3),
    "token echoed": (result("GetOrders", 0, "<Orders/>", TOKEN), "repeats a token", 1),
}


@pytest.fixture
def api(project):
    with serving(project, "s1") as server:
        server.configure(source={"lookback_days": 1, "max_object_bytes": 500_000})
        yield server


def test_a_bad_reply_is_an_error_and_leaves_the_day_as_it_was(project, api):
    project.cli("load")
    before, said = project.objects(), ""
    for name, (reply, words, attempts) in BAD.items():
        api.calls.clear()
        api.on("GetOrders", reply)
        outcome = project.cli("snapshot", "--json", status=1)
        [failure] = outcome.json["failures"]
        assert (name, failure["status"], len(api.asked())) == (name, "error", attempts)
        assert words in failure["message"], name
        said += outcome.text
    assert (project.objects(), project.landed()) == (before, api.expected([1]))
    assert TOKEN not in said + everything_written(project)


def test_an_empty_day_a_gzipped_reply_and_a_control_character_load(project, api):
    odd = GOOD.replace(b'<Name i:nil="true"/>', b"<Name>a&#x1F;b</Name>", 1)
    assert odd != GOOD
    api.days["s1", ago(2)] = []
    api.on("GetOrders", Reply(gzip.compress(odd), headers=GZIP), days_ago=1)
    project.cli("load", "--from", ago(2))
    assert project.landed() == api.expected((1, 2))
    assert odd in project.objects("raw/").values()


@pytest.mark.parametrize("status", [302, 307])
def test_no_redirect_is_followed(project, api, status):
    with BrinkServer(["s1"]) as elsewhere:
        moved = Reply(status=status, headers=[("Location", f"{elsewhere.url}/Sales2.svc")])
        api.before = lambda call: moved
        assert "redirect" in project.cli("load", status=1).err
    assert (elsewhere.calls, elsewhere.violations, project.landed()) == ([], [], {})


@pytest.mark.parametrize(
    "reply", [Reply(GOOD, delay=4), Reply(GOOD, drip=0.1), Reply(GOOD, drip=0.001)]
)
def test_a_slow_reply_meets_a_deadline(project, api, reply):
    api.configure(source={"lookback_days": 1, "timeout_seconds": 0.3})
    api.on("GetOrders", reply)
    assert "timeout_seconds" in project.cli("snapshot", status=1).err
    assert time.monotonic() - api.calls[0].started < 3.9


def test_a_server_that_is_down_gets_a_few_calls_and_not_one_for_each_date(project, api):
    api.before = lambda call: Reply(PAGE, 503)
    outcome = project.cli("load", "--json", "--from", ago(30), status=1)
    assert (len(outcome.json["failures"]), len(api.asked()), len(api.calls)) == (30, 9, 9)
    api.shutdown()
    api.socket.close()
    assert "could not connect" in project.cli("doctor", status=1).out


def test_lookups_that_hang_do_not_hold_up_the_orders(project, api, monkeypatch):
    monkeypatch.setattr("brink_elt.names.lookups._SECONDS", 0.5)
    monkeypatch.setattr("brink_elt.names.lookups._SECONDS_FOR_EACH_STORE", 0)
    api.on("GetTenders", Reply(delay=5))
    assert "The lookups ran out of time" in project.cli("load").err
    assert project.sql("select distinct kind from landing.brink_names") == [("item",)]
    assert project.landed() == api.expected([1])


def test_a_token_stays_text(project, api):
    api.location_tokens["s1"] = token = "ZZ</locationToken><x>&amp;'\"]]>"
    project.environment["BRINK_LOCATION_S1"] = f"{token}\n"
    assert "Warning" not in project.cli("load").err
    assert {call.tenant for call in api.calls} == {"s1"}

    api.calls.clear()
    project.environment["BRINK_LOCATION_S1"] = "ZZfirst\r\nSOAPAction: other"
    said = project.cli("load", status=1).text + project.cli("doctor", status=1).text
    assert "BRINK_LOCATION_S1 holds a line break" in said
    assert (api.calls, "ZZfirst" in said + everything_written(project)) == ([], False)
