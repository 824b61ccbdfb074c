import shutil
import signal

import pytest
from hypothesis import settings

from standin import StandIn
from support import s3
from support.environment import isolate
from support.project import D1, D2, Project, orders

isolate()
# A shell starts a background job with Ctrl-C ignored, and the commands under test would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)

settings.register_profile("quick", derandomize=True, database=None, deadline=None, max_examples=60)
settings.load_profile("quick")


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path)


@pytest.fixture(scope="session")
def moto(tmp_path_factory):
    with s3.serve("moto", tmp_path_factory.mktemp("moto")) as endpoint:
        yield endpoint


@pytest.fixture(scope="session")
def s3_endpoint(request, tmp_path_factory):
    if s3.MINIO:
        with s3.serve("minio", tmp_path_factory.mktemp("minio")) as endpoint:
            yield endpoint
    else:
        yield request.getfixturevalue("moto")


@pytest.fixture
def bucket(tmp_path, s3_endpoint):
    project = s3.S3Project(tmp_path, s3_endpoint)
    yield project
    project.proxy.shutdown()


@pytest.fixture(params=["project", pytest.param("bucket", marks=pytest.mark.s3)])
def anywhere(request):
    """A folder and S3 follow the same rules."""
    return request.getfixturevalue(request.param)


@pytest.fixture
def redshift(tmp_path, s3_endpoint):
    project = s3.S3Project(tmp_path / "redshift", s3_endpoint)
    project.standin = StandIn(project.s3)
    project.environment |= project.standin.environment
    project.sql = project.standin.sql
    project.lose_warehouse = project.standin.drop_schemas
    yield project
    project.standin.close()
    project.proxy.shutdown()


@pytest.fixture(scope="session")
def _built_once(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("built"))
    for tenant in ("s1", "s2"):
        for day in (D1, D2):
            project.put(f"{tenant}.json", orders(tenant, day), day)
    project.cli("run")
    saved = tmp_path_factory.mktemp("saved") / "project"
    shutil.copytree(project.root, saved)
    return project, saved


@pytest.fixture
def built(_built_once):
    """Two stores and two days, run to the end. It is put back in place, since the ledger has URIs."""
    project, saved = _built_once
    caches = (".brink-elt", "target")
    for path in project.root.iterdir():
        if path.name not in caches:
            shutil.rmtree(path) if path.is_dir() else path.unlink()
    shutil.copytree(saved, project.root, dirs_exist_ok=True, ignore=shutil.ignore_patterns(*caches))
    return Project(project.root)
