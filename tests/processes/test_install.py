"""The wheel holds all that the site needs, and the site needs no torch."""

import subprocess
import sys
import zipfile

from tests.live import Site, until
from tests.needs import REPOSITORY


def test_the_wheel_serves_the_sample_without_torch(tmp_path):
    build = [sys.executable, "-m", "build", "--wheel", "--no-isolation", "--outdir", tmp_path]
    subprocess.run([*build, REPOSITORY], check=True, capture_output=True)
    packages = tmp_path / "packages"
    zipfile.ZipFile(next(tmp_path.glob("*.whl"))).extractall(packages)
    for absent in ("torch", "transformers", "spacy"):
        (packages / f"{absent}.py").write_text(f"raise ModuleNotFoundError(name={absent!r})")
    with Site(tmp_path, PYTHONPATH=str(packages)) as site:
        site.serve()
        assert until(lambda: site.board("sample").get("tfidf"))["score"]["rank"] > 0
        assert "model-labelled" in site.http.get("/tasks/sample/").text
        assert site.http.get("/static/emphasis/base.css").is_success


def test_manage_py_finds_nothing_amiss(tmp_path):
    with Site(tmp_path, command=[sys.executable, str(REPOSITORY / "manage.py")]) as site:
        assert "no issues" in site.run("check")
        assert "No changes" in site.run("makemigrations", "--check", "--dry-run")
        site.run("migrate")
        created = site.run("createsuperuser", "--no-input", "--email", "a@example.org")
        assert "Superuser created" in created
