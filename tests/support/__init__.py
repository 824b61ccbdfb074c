"""What the tests share: a user's project folder, sample orders, and an S3 server on loopback."""

import pytest

pytest.register_assert_rewrite("support.project", "support.scenario")
