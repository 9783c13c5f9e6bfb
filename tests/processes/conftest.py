from contextlib import ExitStack

import pytest
from tests.live import Site
from tests.services import Postgres, Redis


@pytest.fixture(scope="session")
def postgres():
    with Postgres() as server:
        yield server


@pytest.fixture(scope="module", params=["sqlite", "postgres and redis"])
def site(request, tmp_path_factory):
    """A running site in each of its two modes. `site.redis` is None without a broker."""
    with ExitStack() as stack:
        redis, variables = None, {}
        if request.param != "sqlite":
            redis = stack.enter_context(Redis())
            database = request.getfixturevalue("postgres").new_database()
            variables = {"REDIS_URL": redis.url, "DATABASE_URL": database}
        site = stack.enter_context(Site(tmp_path_factory.mktemp("site"), **variables))
        site.redis = redis
        yield site.serve()
