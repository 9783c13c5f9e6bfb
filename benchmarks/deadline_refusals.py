"""How soon the site answers: to huge files under a memory cap, and while its broker is down.

python -m benchmarks.deadline_refusals [sqlite] [postgres]
"""

import io
import resource
import signal
import statistics
import time
import zipfile
from concurrent.futures import ThreadPoolExecutor
from itertools import count

from benchmarks.deadline_site import in_each_mode, memory, run_of

HEADROOM = 300  # MB that the web server and its checker may each take beyond their warm size
AT_ONCE = 8


def zipped(piece, megabytes):
    archive = io.BytesIO()
    with (
        zipfile.ZipFile(archive, "w", zipfile.ZIP_DEFLATED) as writer,
        writer.open("submission.txt", "w", force_zip64=True) as member,
    ):
        for _ in range(megabytes):
            member.write(piece * (10**6 // len(piece)))
    return archive.getvalue()


def refusals(site):
    teams = count()

    def timed(content):
        token, began = site.tokens[next(teams)], time.monotonic()
        status = site.upload(token, "night", "final", content).status_code
        return status, time.monotonic() - began

    def report(what, answers):
        statuses, longest = {status for status, _ in answers}, max(took for _, took in answers)
        print(f"{what}: {statuses}, longest {longest / usual:.1f} usual uploads ({longest:.2f} s)")

    runs = [run_of(n) for n in range(3 * AT_ONCE)]
    with ThreadPoolExecutor(AT_ONCE) as pool:
        list(pool.map(timed, runs[:AT_ONCE]))
        usual = statistics.median(timed(run)[1] for run in runs[AT_ONCE : 2 * AT_ONCE])
        pids = site.server.pid, site.checker()
        warm = sum(map(memory, pids))
        for pid in pids:
            cap = int((memory(pid, "VmData") + HEADROOM) * 2**20)
            resource.prlimit(pid, resource.RLIMIT_DATA, (cap, cap))
        for what, content in {
            "a file of 60 MB": b"a" * 60 * 10**6,
            "a zip that unpacks to 2 GB": zipped(b"0", 2000),
            "a zip of 49 MB of blank lines": zipped(b"\n", 49),
            "a zip of 18 MB of wide rows": zipped("😀".encode() + b"\t12" * 300 + b"\n", 18),
        }.items():
            report(f"{what}, {AT_ONCE} at once", list(pool.map(timed, [content] * AT_ONCE)))
    peak = sum(memory(pid, "VmHWM") for pid in pids)
    print(f"their peak memory / warm: {peak / warm:.1f} ({warm:.0f} MB warm)")

    if site.redis:
        site.redis.process.send_signal(signal.SIGSTOP)
        report("uploads while Redis is frozen", [timed(run) for run in runs[2 * AT_ONCE :]])
        site.redis.stop()
        time.sleep(6)  # until the site tries the broker again
        report("uploads while Redis is stopped", [timed(run) for run in runs[2 * AT_ONCE :]])


if __name__ == "__main__":
    in_each_mode(refusals)
