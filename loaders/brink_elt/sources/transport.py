"""One HTTP exchange, bounded in time and in size. No message quotes the server."""

import ssl
import threading
import time
import urllib.request
from concurrent.futures import Future, wait
from contextlib import closing, suppress
from typing import NamedTuple
from urllib.parse import unquote

import urllib3
from urllib3 import exceptions

from ..settings import Source
from .replies import CallFailed, MayPass
from .soap import Request

_CHUNK = 2**16
_SECONDS_TO_CONNECT = 20


class Stopped(Exception):
    """The step is ending, so the call was given up."""


class Response(NamedTuple):
    status: int
    retry_after: float | None
    body: bytes


def exchange(source: Source, request: Request, seconds: float, stop: threading.Event) -> Response:
    """A socket's timeout starts again with each byte, so another thread keeps the deadline."""
    outcome: Future[Response] = Future()
    deadline = time.monotonic() + seconds

    def work() -> None:
        try:
            outcome.set_result(_post(source, request, deadline))
        except (exceptions.HTTPError, OSError) as error:
            outcome.set_exception(_explained(error))
        except Exception as error:
            outcome.set_exception(error)

    threading.Thread(target=work, daemon=True).start()
    while not wait([outcome], 0.05).done:
        if stop.is_set():
            raise Stopped
        if time.monotonic() > deadline:
            raise _explained(TimeoutError())
    return outcome.result()


def _post(source: Source, request: Request, deadline: float) -> Response:
    seconds = max(deadline - time.monotonic(), 0.001)
    with _pool(source.url) as pool:
        response = pool.urlopen(
            "POST",
            f"{source.url}/{request.path}",
            body=request.body,
            headers=request.headers | {"Accept-Encoding": "gzip", "User-Agent": "brink-elt"},
            timeout=urllib3.Timeout(connect=min(seconds, _SECONDS_TO_CONNECT), read=seconds),
            # A redirect would take the tokens to another host.
            redirect=False,
            retries=False,
            preload_content=False,
        )
        with closing(response):
            body = bytearray()
            while chunk := response.read1(_CHUNK, decode_content=True):
                body += chunk
                if len(body) > source.size_limit:
                    raise CallFailed(
                        f"got a reply of more than {source.size_limit:,} bytes, the limit that "
                        "`max_object_bytes` sets"
                    )
                if time.monotonic() > deadline:
                    raise TimeoutError
    retry_after = None
    with suppress(exceptions.InvalidHeader, ValueError, OverflowError):
        retry_after = urllib3.Retry().get_retry_after(response)
    return Response(response.status, retry_after, bytes(body))


def _pool(url: str) -> urllib3.PoolManager:
    """Calls are minutes apart, so each has its own connection. Plain http is for loopback alone."""
    target, proxy = urllib3.util.parse_url(url), urllib.request.getproxies().get("https")
    if not proxy or target.scheme == "http" or urllib.request.proxy_bypass(target.netloc or ""):
        return urllib3.PoolManager()
    proxy = proxy if "://" in proxy else f"http://{proxy}"
    login = unquote(urllib3.util.parse_url(proxy).auth or "") or None
    return urllib3.ProxyManager(proxy, proxy_headers=urllib3.make_headers(proxy_basic_auth=login))


def _explained(error: Exception) -> CallFailed:
    cause = error.args[0] if error.args else None
    if isinstance(cause, ssl.SSLCertVerificationError):
        return CallFailed(f"met a certificate that cannot be trusted ({cause.verify_message})")
    words: dict[type | tuple[type, ...], str] = {
        exceptions.LocationValueError: "could not make sense of the source's url, or HTTPS_PROXY",
        exceptions.ProxyError: "could not get through the proxy in HTTPS_PROXY",
        exceptions.NameResolutionError: "could not find the host in the source's url",
        exceptions.ConnectTimeoutError: "could not connect to the source's url",
        exceptions.SSLError: "could not keep up a TLS connection",
        exceptions.DecodeError: "got a reply that cannot be decompressed",
        (exceptions.TimeoutError, TimeoutError): "got no whole reply within `timeout_seconds`",
    }
    said = (text for kind, text in words.items() if isinstance(error, kind))
    return MayPass(next(said, "lost the connection before the reply was whole"))
