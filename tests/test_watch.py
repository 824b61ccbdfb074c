"""`watch` against an SQS server on loopback."""

import json
import secrets
import signal
import threading
import time
from urllib.parse import quote_plus

import pytest

from support.project import D1, D2, D3, figures, fleet_key, net_sales, orders
from support.s3 import Proxy, client

WATCH = ("watch", "--window", 1, "--until-empty")


class Events:
    def __init__(self, bucket, endpoint, dead_letters=True):
        self.bucket, self.sqs = bucket, client("sqs", endpoint)
        attributes = {"VisibilityTimeout": "3"}
        if dead_letters:
            self.dead = self.sqs.create_queue(QueueName=secrets.token_hex(6))["QueueUrl"]
            arn = self.attributes(self.dead)["QueueArn"]
            attributes["RedrivePolicy"] = json.dumps(
                {"deadLetterTargetArn": arn, "maxReceiveCount": 2}
            )
        self.url = self.sqs.create_queue(QueueName=secrets.token_hex(6), Attributes=attributes)[
            "QueueUrl"
        ]
        bucket.environment["AWS_ENDPOINT_URL_SQS"] = endpoint
        bucket.configure(queue_url=self.url)

    def attributes(self, url):
        return self.sqs.get_queue_attributes(QueueUrl=url, AttributeNames=["All"])["Attributes"]

    def depth(self, url=None):
        found = self.attributes(url or self.url)
        return sum(int(found[f"ApproximateNumberOfMessages{s}"]) for s in ("", "NotVisible"))

    def send(self, body):
        self.sqs.send_message(QueueUrl=self.url, MessageBody=body)

    def event(self, key, bucket=None):
        place = {"bucket": {"name": bucket or self.bucket.source_bucket}}
        return json.dumps({"Records": [{"s3": place | {"object": {"key": quote_plus(key, "/")}}}]})

    def arrive(self, name, content, day=D1):
        self.bucket.put(name, content, day)
        self.send(self.event(fleet_key(name, day)))


@pytest.fixture
def events(bucket, moto):
    return Events(bucket, moto)


def test_events_load_and_build_only_the_days_that_they_name(bucket, events):
    events.arrive("s1_a+b é.json", orders())
    events.send(events.event(fleet_key("s1_a+b é.json")))
    bucket.put("s2.json", orders("s2", D3), D3)
    events.send(
        json.dumps({"Type": "Notification", "Message": events.event(fleet_key("s2.json", D3))})
    )
    bucket.put("unannounced.json", orders())
    bucket.put("s1.json", orders(day=D2), D2)
    events.send(json.dumps({"Service": "Amazon S3", "Event": "s3:TestEvent"}))
    events.send(events.event(fleet_key("s1.json", D2), bucket="someone-else"))
    events.send(events.event(fleet_key("s1.json", D2, folder="Other")))
    events.send(events.event(fleet_key("notes.txt", D2)))

    bucket.finish(bucket.start(*WATCH))
    assert bucket.daily_sales() == {
        ("s1", D1): net_sales(orders()),
        ("s2", D3): net_sales(orders("s2", D3)),
    }
    assert (events.depth(), events.depth(events.dead)) == (0, 0)
    listings = [
        r.path for r in bucket.proxy.requests if r.path.startswith(f"/{bucket.source_bucket}")
    ]
    assert ["prefix=fleet/Acme/year=2025/month=11/day=0" in path for path in listings] == [True] * 2

    events.send(events.event(fleet_key("s1_a+b é.json")))
    bucket.finish(bucket.start(*WATCH))
    assert bucket.one("select count(*) from landing.brink_getorders") == 24


@pytest.mark.parametrize("spell", [str, quote_plus], ids=["plain", "encoded"])
def test_events_may_come_through_eventbridge(bucket, events, spell):
    bucket.configure({"folder": "A+B c"}, queue_url=events.url)
    bucket.put("s1.json", orders(), folder="A+B c")
    detail = {
        "bucket": {"name": bucket.source_bucket},
        "object": {"key": spell(fleet_key("s1.json", folder="A+B c"))},
    }
    events.send(json.dumps({"source": "aws.s3", "detail-type": "Object Created", "detail": detail}))
    bucket.finish(bucket.start(*WATCH, "--no-build"))
    assert (bucket.landed(), events.depth()) == ({("s1", D1): figures(orders())}, 0)


def test_a_second_watch_fails_too_while_a_day_is_failed(bucket, events):
    events.arrive("s1.json", b"{")
    for _ in range(2):
        assert "truncated" in bucket.finish(bucket.start(*WATCH, "--no-build"), status=1).err
        assert events.depth() == 0


@pytest.mark.parametrize("is_our_fault", [False, True])
def test_a_refused_delete_is_repeated_or_logged(bucket, moto, events, is_our_fault):
    deletes, proxy = [], Proxy(moto)

    def refuse_the_first(request, body):
        if "DeleteMessageBatch" in request.headers.get("x-amz-target", ""):
            deletes.append(request)
            if len(deletes) == 1:
                return json.dumps(
                    {"Failed": [{"Id": "0", "Code": "ZZCode", "SenderFault": is_our_fault}]}
                ).encode()
        return body

    proxy.after = refuse_the_first
    bucket.environment["AWS_ENDPOINT_URL_SQS"] = proxy.url
    events.arrive("s1.json", orders())
    logged = bucket.finish(bucket.start(*WATCH, "--no-build")).err
    proxy.shutdown()
    assert (len(deletes), "ZZCode" in logged) == (2 - is_our_fault, is_our_fault)


def test_a_kill_in_the_middle_of_a_message_loses_nothing(bucket, events):
    events.arrive("s1.json", orders())
    reading, resume = threading.Event(), threading.Event()

    def stall(request):
        if request.method == "GET" and "/objects/" in request.path:
            reading.set()
            resume.wait(60)

    bucket.proxy.before = stall
    process = bucket.start(*WATCH, "--no-build")
    assert reading.wait(60)
    # Well past the queue's visibility timeout, the message is still hidden.
    time.sleep(4.5)
    assert events.attributes(events.url)["ApproximateNumberOfMessagesNotVisible"] == "1"
    process.kill()
    bucket.finish(process, status=-signal.SIGKILL)
    resume.set()

    bucket.finish(bucket.start(*WATCH, "--no-build"))
    assert bucket.landed() == {("s1", D1): figures(orders())}
    assert events.depth() == 0


@pytest.mark.parametrize("dead_letters", [True, False])
def test_poison_is_left_to_the_queue_and_the_rest_loads(bucket, moto, dead_letters):
    events = Events(bucket, moto, dead_letters)
    events.send("not an event")
    events.arrive("hollow.json", b"")
    events.arrive("broken.json", b"{")
    events.arrive("s1.json", orders())
    outcome = bucket.finish(bucket.start(*WATCH, "--no-build", "--json"), status=1)
    assert "dead-letter queue" in outcome.json["failures"][-1]["message"]
    assert set(bucket.landed()) == {("s1", D1)}
    # The broken file's failure is committed, so its message is done with.
    assert events.depth(events.dead if dead_letters else None) == 2
    assert "truncated" in bucket.cli("status").out


def test_sigterm_stops_it_cleanly(bucket, events):
    events.arrive("s1.json", orders())
    process = bucket.start("watch", "--window", 0, "--no-build")
    while events.depth() and process.poll() is None:
        time.sleep(0.1)
    process.terminate()
    bucket.finish(process)
    assert bucket.landed() == {("s1", D1): figures(orders())}
