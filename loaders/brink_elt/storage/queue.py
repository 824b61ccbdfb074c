"""An SQS queue of S3 event notifications."""

import json
import re
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import Any
from urllib.parse import unquote_plus

from ..errors import BrinkError
from ..progress import log
from . import aws

_BATCH = 10
_ATTEMPTS = 3


@dataclass(frozen=True)
class Message:
    """`objects` holds the s3:// URIs that it names, or None when it is not an S3 event."""

    id: str
    receipt: str
    objects: tuple[str, ...] | None


class Queue:
    def __init__(self, url: str) -> None:
        self.url = url
        region = re.match(r"https://sqs\.([a-z0-9-]+)\.", url)
        self.client = aws.client("sqs", region=region and region[1])
        attributes = self._attributes(url)
        self.visibility = max(int(attributes["VisibilityTimeout"]), 3)
        policy = json.loads(attributes.get("RedrivePolicy") or "{}")
        self.dead_letter_arn: str | None = policy.get("deadLetterTargetArn")

    def receive(self, wait_seconds: int) -> list[Message]:
        reply = self._call(
            "receive_message",
            MaxNumberOfMessages=_BATCH,
            WaitTimeSeconds=wait_seconds,
            VisibilityTimeout=self.visibility,
        )
        return [
            Message(found["MessageId"], found["ReceiptHandle"], _objects(found["Body"]))
            for found in reply.get("Messages", ())
        ]

    def delete(self, messages: list[Message]) -> None:
        self._for_each("delete_message_batch", messages)

    @contextmanager
    def holding(self, messages: list[Message]) -> Iterator[None]:
        """Keep the messages in the list, which may grow, hidden until the block ends."""
        done = threading.Event()

        def extend() -> None:
            while not done.wait(self.visibility / 3):
                with suppress(BrinkError):
                    self._for_each(
                        "change_message_visibility_batch",
                        list(messages),
                        VisibilityTimeout=self.visibility,
                    )

        thread = threading.Thread(target=extend, daemon=True)
        thread.start()
        try:
            yield
        finally:
            done.set()
            thread.join()

    def backlog(self) -> int:
        return self._depth(self.url)

    def dead_letters(self) -> int:
        if self.dead_letter_arn is None:
            return 0
        owner, name = self.dead_letter_arn.split(":")[-2:]
        with aws.translated(self.dead_letter_arn):
            found = self.client.get_queue_url(QueueName=name, QueueOwnerAWSAccountId=owner)
        return self._depth(found["QueueUrl"])

    def _depth(self, url: str) -> int:
        attributes = self._attributes(url)
        return sum(
            int(attributes.get(f"ApproximateNumberOfMessages{state}", 0))
            for state in ("", "NotVisible", "Delayed")
        )

    def _attributes(self, url: str) -> dict[str, str]:
        with aws.translated(url):
            reply = self.client.get_queue_attributes(QueueUrl=url, AttributeNames=["All"])
        return dict(reply["Attributes"])

    def _for_each(self, operation: str, messages: list[Message], **fields: int) -> None:
        for start in range(0, len(messages), _BATCH):
            entries = [
                {"Id": str(number), "ReceiptHandle": message.receipt, **fields}
                for number, message in enumerate(messages[start : start + _BATCH])
            ]
            # A batch call succeeds even when it refuses some of its entries.
            for attempts_left in reversed(range(_ATTEMPTS)):
                refused = self._call(operation, Entries=entries).get("Failed", ())
                again = {one["Id"] for one in refused if attempts_left and not one["SenderFault"]}
                for one in refused:
                    if one["Id"] not in again:
                        log.warning(
                            "SQS refused %s for a message (%a), so it may come again.",
                            operation,
                            one["Code"],
                        )
                if not (entries := [entry for entry in entries if entry["Id"] in again]):
                    break

    def _call(self, operation: str, **arguments: Any) -> Any:
        with aws.translated(self.url):
            return getattr(self.client, operation)(QueueUrl=self.url, **arguments)


def _objects(body: str) -> tuple[str, ...] | None:
    try:
        event = json.loads(body)
        if event.get("Type") == "Notification":
            event = json.loads(event["Message"])
        if event.get("Event") == "s3:TestEvent":
            return ()
        if event.get("source") == "aws.s3":
            # From EventBridge. Both spellings of the key are tried, since a wrong one matches no file.
            bucket, key = event["detail"]["bucket"]["name"], event["detail"]["object"]["key"]
            return tuple({f"s3://{bucket}/{spelling}" for spelling in (key, unquote_plus(key))})
        # S3 encodes a key as a form value: a space is +, and a plus is %2B.
        return tuple(
            f"s3://{record['s3']['bucket']['name']}/{unquote_plus(record['s3']['object']['key'])}"
            for record in event["Records"]
        )
    except ValueError, LookupError, TypeError, AttributeError, RecursionError:
        return None
