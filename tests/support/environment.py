"""Dummy credentials, a loopback endpoint and no telemetry, for the tests and the benchmarks."""

import os

# Only the live suite uses this, and only when it is asked for by name.
REAL_ENVIRONMENT = dict(os.environ)


def isolate():
    for name in [name for name in os.environ if name.startswith(("AWS_", "BRINK_ELT_", "DBT_"))]:
        del os.environ[name]
    os.environ.update(
        AWS_ACCESS_KEY_ID="ZZTESTACCESSKEY",
        AWS_SECRET_ACCESS_KEY="ZZ-test-secret-key",
        AWS_DEFAULT_REGION="us-east-1",
        AWS_ENDPOINT_URL="http://127.0.0.1:9",
        AWS_EC2_METADATA_DISABLED="true",
        AWS_CONFIG_FILE=os.devnull,
        AWS_SHARED_CREDENTIALS_FILE=os.devnull,
        DBT_SEND_ANONYMOUS_USAGE_STATS="false",
        DBT_USE_COLORS="false",
        DO_NOT_TRACK="1",
    )
