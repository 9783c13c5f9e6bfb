import os
import re
import subprocess
import sys

from tests.needs import REPOSITORY

# Of the slow walks over every address, that of the person who sees the most.
_ONE_WALK = "not test_nothing_depends or teammate"


def test_the_leak_and_quota_tests_pass_on_postgres_too(postgres):
    done = subprocess.run(
        [sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider", "-k", _ONE_WALK]
        + [f"tests/site/test_{name}.py" for name in ("leaks", "quota")],
        cwd=REPOSITORY,
        env=os.environ | {"EMPHASIS_TEST_DATABASE_URL": postgres().new_database()},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stdout
    assert re.match(r"\d+ passed", done.stdout.splitlines()[-1])
