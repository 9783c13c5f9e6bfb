import json
import socket
from concurrent.futures import ThreadPoolExecutor

import pytest
from tests import toy
from tests.live import until
from tests.needs import real_data


@pytest.fixture(scope="module")
def token(site):
    site.run("import", toy.write_task(site.folder))
    return site.add_team("toy", "owls")


def test_the_first_start_has_a_sample_with_computed_baselines(site):
    until(lambda: len(site.board("sample")) == 2)
    rows = site.board("sample")
    assert [(row["place"], row["baseline"]) for row in rows.values()] == [(None, True)] * 2
    assert rows["tfidf"]["score"]["rank"] > rows["random"]["score"]["rank"] > 0
    assert site.http.get(site.setup_link()).status_code == 200
    assert site.http.get("/api/v1/openapi.json").json()["info"]["title"] == "Emphasis API"


def test_a_cad21_upload_lands_on_the_board_with_the_commands_numbers(site):
    site.run("import", "cad21", "--from", real_data("cad21"))
    token = site.add_team("cad21", "elks")
    run = site.folder / "run.txt"
    run.write_bytes(site.http.get("/tasks/cad21/data/dev/sample-submission.txt").content)
    assert site.upload(token, "cad21", "practice", run.read_bytes()).status_code == 202

    score = until(lambda: site.board("cad21").get("elks"))["score"]

    expected = json.loads(site.run("score", real_data("cad21/dev.txt"), run, "--json"))
    assert score == {key: expected[key] for key in score}
    assert [part["instances"] for part in score["slices"]] == [78, 58, 44]
    assert until(lambda: site.board("cad21").get("tfidf"))["score"]["rank"] == pytest.approx(
        0.198, abs=0.02
    )
    assert "No message arrives" not in site.log.read_text()
    if site.redis:
        assert "cmdstat_brpop" in site.redis.client().info("commandstats")


def test_submit_and_leaderboard_work_against_the_site(site, token):
    where = ["--site", site.url, "--task", "toy", "--phase", "practice"]
    run = site.folder / "toy-run.txt"
    run.write_bytes(toy.predictions(2))
    assert "format is right" in site.run("submit", run, *where, "--check", EMPHASIS_TOKEN=token)
    assert "0.6667" in site.run("submit", run, *where, EMPHASIS_TOKEN=token)
    assert ["1", "owls", "0.6667"] in [
        line.split()[:3] for line in site.run("leaderboard", *where).splitlines()
    ]
    assert "EMPHASIS_TOKEN" in site.run("submit", run, *where, status=1)
    run.write_bytes(toy.predictions(2).replace(b"0.4", b"high", 1))
    assert "Line 1:" in site.run("submit", run, *where, status=1, EMPHASIS_TOKEN=token)


def test_twelve_simultaneous_uploads_against_three_slots_admit_three(site, token):
    def upload(variant):
        return site.upload(token, "toy", "evaluation", toy.predictions(1, toy.TEST, variant))

    with ThreadPoolExecutor(12) as pool:
        statuses = sorted(response.status_code for response in pool.map(upload, range(12)))
    assert statuses == [202] * 3 + [429] * 9


def test_simultaneous_repeats_are_one_run(site, token):
    with ThreadPoolExecutor(6) as pool:
        runs = pool.map(
            lambda _: site.upload(token, "toy", "practice", toy.predictions(1)), range(6)
        )
        assert len({run.json()["id"] for run in runs}) == 1


def test_a_huge_upload_is_refused_before_it_is_sent(site):
    with socket.create_connection(("127.0.0.1", site.port), timeout=30) as connection:
        connection.sendall(
            b"POST /api/v1/x HTTP/1.1\r\nHost: localhost\r\nContent-Length: 9000000000\r\n\r\n"
        )
        head, _, body = connection.makefile("rb").read().partition(b"\r\n\r\n")
    assert head.split()[1] == b"413"
    assert "50 MB" in json.loads(body)["detail"]


def test_commands_refuse_with_one_message(site, token):
    assert "already in use" in site.run("serve", "--port", site.port, status=1)
    assert "This site has:" in site.run(
        "team", "add", "x", "A", "--email", "a@example.org", status=1
    )
    assert "has that name" in site.run(
        "team", "add", "toy", "Owls", "--email", "a@example.org", status=1
    )
    assert "neither a preset" in site.run("import", "cad22", status=1)
