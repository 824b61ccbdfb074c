"""An S3 server on loopback, and a proxy in front of it that records and disturbs requests."""

import http.client
import os
import secrets
import socket
import subprocess
import threading
import time
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple
from urllib.parse import unquote

import boto3

from .project import BIN, Project, fleet_key

MINIO = os.environ.get("BRINK_TEST_MINIO")


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


@contextmanager
def serve(kind, folder, binary=MINIO):
    """Yields the endpoint of `moto` or `minio`."""
    port = free_port()
    command = [BIN / "moto_server", "-H", "127.0.0.1", "-p", str(port)]
    if kind == "minio":
        addresses = [
            "--address",
            f"127.0.0.1:{port}",
            "--console-address",
            f"127.0.0.1:{free_port()}",
        ]
        command = [binary, "server", "--quiet", *addresses, folder]
    environment = os.environ | {
        "MINIO_ROOT_USER": os.environ["AWS_ACCESS_KEY_ID"],
        "MINIO_ROOT_PASSWORD": os.environ["AWS_SECRET_ACCESS_KEY"],
        "MINIO_UPDATE": "off",
        "MINIO_BROWSER": "off",
        "MINIO_CALLHOME_ENABLE": "off",
    }
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with subprocess.Popen(command, env=environment, **quiet) as server:
        try:
            for _ in range(600):
                with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
                    break
                time.sleep(0.1)
            endpoint = f"http://127.0.0.1:{port}"
            client("s3", endpoint).list_buckets()
            yield endpoint
        finally:
            server.kill()


def client(service, endpoint):
    return boto3.session.Session().client(service, endpoint_url=endpoint)


def read_objects(s3, bucket, root, prefix):
    pages = s3.get_paginator("list_objects_v2").paginate(Bucket=bucket, Prefix=root + prefix)
    return {
        key.removeprefix(root): s3.get_object(Bucket=bucket, Key=key)["Body"].read()
        for page in pages
        for key in (found["Key"] for found in page.get("Contents", ()))
    }


class Request(NamedTuple):
    method: str
    path: str
    headers: dict

    @property
    def is_copy(self):
        return "x-amz-copy-source" in self.headers


class Proxy(ThreadingHTTPServer):
    """`before` may act on a request first, or return (status, code) to answer it with an error."""

    def __init__(self, endpoint):
        super().__init__(("127.0.0.1", 0), _Relay)
        self.target = endpoint.removeprefix("http://")
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.requests = []
        self.before = lambda request: None
        self.after = lambda request, body: body
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()

    def handle_error(self, *_):
        """A client that a test kills hangs up in the middle of a request."""


class _Relay(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def relay(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        headers = {name.lower(): value for name, value in self.headers.items()}
        request = Request(self.command, unquote(self.path), headers)
        self.server.requests.append(request)
        if refusal := self.server.before(request):
            status, code = refusal
            reply_headers, data = [], f"<Error><Code>{code}</Code></Error>".encode()
        else:
            upstream = http.client.HTTPConnection(self.server.target)
            upstream.request(self.command, self.path, body, headers)
            reply = upstream.getresponse()
            status, reply_headers = reply.status, reply.getheaders()
            data = self.server.after(request, reply.read())
            upstream.close()
        self.send_response_only(status)
        for name, value in reply_headers:
            if name.lower() not in (
                "content-length",
                "transfer-encoding",
                "connection",
                "x-amz-crc32",
            ):
                self.send_header(name, value)
        self.send_header("Content-Length", str(len(data)))
        self.end_headers()
        self.wfile.write(data)

    do_GET = do_PUT = do_POST = do_HEAD = do_DELETE = relay

    def log_message(self, *_):
        pass


class S3Project(Project):
    """The source and the workspace are buckets. The loader reaches them through `proxy`."""

    def __init__(self, root, endpoint):
        super().__init__(root)
        self.s3 = client("s3", endpoint)
        self.proxy = Proxy(endpoint)
        self.source_bucket, self.bucket = (f"{n}-{secrets.token_hex(6)}" for n in ("drop", "data"))
        for bucket in (self.source_bucket, self.bucket):
            self.s3.create_bucket(Bucket=bucket)
        self.source_url, self.workspace_url = (
            f"s3://{self.source_bucket}",
            f"s3://{self.bucket}/brink",
        )
        self.environment["AWS_ENDPOINT_URL"] = self.proxy.url
        self.configure()

    def put_key(self, key, data, **extra):
        return self.s3.put_object(Bucket=self.source_bucket, Key=key, Body=data, **extra)

    def remove(self, name, day):
        self.s3.delete_object(Bucket=self.source_bucket, Key=fleet_key(name, day))

    def objects(self, prefix=""):
        return read_objects(self.s3, self.bucket, "brink/", prefix)

    def overwrite(self, key, data):
        if data is None:
            self.s3.delete_object(Bucket=self.bucket, Key=f"brink/{key}")
        else:
            self.s3.put_object(Bucket=self.bucket, Key=f"brink/{key}", Body=data)
