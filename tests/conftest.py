from contextlib import ExitStack
from functools import cache

import pytest


@pytest.fixture(scope="session")
def postgres():
    """Call it for the run's one PostgreSQL server, which starts only if a test needs it."""
    from tests.services import Postgres

    with ExitStack() as stack:
        yield cache(lambda: stack.enter_context(Postgres()))
