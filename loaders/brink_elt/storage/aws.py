"""boto3 clients, and their errors as ours. Only an error's code is kept, never its text."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from typing import Any

import boto3
import botocore.session
from botocore import exceptions
from botocore.config import Config
from botocore.utils import parse_timestamp

from ..errors import BrinkError, ConnectionFault, SettingsError, printable
from .base import Changed, Missing

_PASSING = {"SlowDown", "RequestTimeout", "Throttling", "ThrottlingException", "RequestThrottled"}


class Forbidden(BrinkError):
    """The server answered 403."""


def client(service: str, connections: int = 10, region: str | None = None) -> Any:
    attempts = os.environ.get("AWS_MAX_ATTEMPTS", "").strip() or "6"
    if not attempts.isdecimal() or int(attempts) < 1:
        raise SettingsError("AWS_MAX_ATTEMPTS must be a whole number from 1.")
    retries = {"mode": "standard", "total_max_attempts": int(attempts)}
    config = Config(retries=retries, max_pool_connections=connections, parameter_validation=False)
    with translated(service):
        session = botocore.session.get_session()
        session.get_component("response_parser_factory").set_parser_defaults(timestamp_parser=_time)
        return boto3.session.Session(botocore_session=session).client(
            service, region_name=region, config=config
        )


def _time(value: Any) -> datetime:
    """botocore's parser, which reads any spelling, would take most of the time of a listing."""
    is_iso = isinstance(value, str) and value.endswith("Z")
    return datetime.fromisoformat(value) if is_iso else parse_timestamp(value)


@contextmanager
def translated(subject: str) -> Iterator[None]:
    try:
        yield
    except exceptions.ClientError as error:
        code = error.response.get("Error", {}).get("Code")
        status = error.response.get("ResponseMetadata", {}).get("HTTPStatusCode", 0)
        subject = printable(subject)
        if status == 412:
            raise Changed(f"{subject} has changed") from None
        if code in ("NoSuchKey", "404"):
            raise Missing(f"{subject} does not exist") from None
        if status >= 500 or code in _PASSING:
            raise ConnectionFault(f"{subject}: the server kept answering {code}") from None
        answer = f"{subject}: the server answered {code}"
        if status == 403:
            raise Forbidden(f"{answer}. Check the AWS credentials and their policy") from None
        raise BrinkError(answer) from None
    except (
        exceptions.ConnectionError,
        exceptions.HTTPClientError,
        exceptions.IncompleteReadError,
    ) as error:
        cause = type(error).__name__
        raise ConnectionFault(f"{printable(subject)}: the connection failed ({cause})") from None
    except ValueError, exceptions.EndpointResolutionError:
        raise SettingsError(
            "boto3 cannot use one of its settings. Check that AWS_ENDPOINT_URL looks like "
            "https://host:port, and then the other AWS_* variables."
        ) from None
    except exceptions.BotoCoreError as error:
        raise BrinkError(
            f"{printable(subject)}: {type(error).__name__}. Check the AWS credentials and region"
        ) from None
