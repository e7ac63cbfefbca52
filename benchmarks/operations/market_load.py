"""Many scripted workers label at once while the market is killed and restarted under them.

The market is a real `crowdveil market` on a loopback port, and the requester is the real boto3
client. Workers answer without a pause, sometimes give a set back, and repeat any request that
fails, as the worker's page asks people to. Each notes what it was shown and what the market
acknowledged, and at the end those notes are compared with the votes that the requester collects.

    python -m benchmarks.operations.market_load --workers 100 --kills 3
"""

import argparse
import http.client
import random
import re
import subprocess
import sys
import tempfile
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from statistics import quantiles
from urllib.parse import urlencode, urlsplit

from crowd import Batch, Item, MTurkBackend, Service, Task

TASK = Task("Which label?", ("a", "b", "c"))
GIVE_BACK = 0.05
PATIENCE_SECONDS = 120


class Server:
    def __init__(self, folder: Path) -> None:
        self.folder, self.port = folder, 0
        self.start()

    def start(self) -> None:
        command = [sys.executable, "-u", "-c", "from flows.cli import main; main()", "market"]
        options = ["--dir", str(self.folder), "--port", str(self.port)]
        self.process = subprocess.Popen(command + options, stdout=subprocess.PIPE, text=True)
        line = next(line for line in self.process.stdout if "/join/" in line)
        link = urlsplit(line.split()[-1])
        self.port, self.invitation = link.port, link.path

    def kill(self) -> None:
        self.process.kill()
        self.process.communicate()


class Worker:
    def __init__(self, server: Server, number: int) -> None:
        self.server, self.cookie, self.rng = server, "", random.Random(number)
        self.shown: dict[str, list[str]] = {}  # assignment -> items
        self.acknowledged: dict[str, str] = {}  # item -> label
        self.failures = 0
        # Joins from one address are limited, so each worker comes as if through a proxy.
        self.origin = {"X-Forwarded-For": f"198.18.{number // 256}.{number % 256}"}
        self.waits: list[float] = []
        self.request(server.invitation, {"name": f"worker {number}"})
        self.id = re.search("=(A[0-9A-F]+)", self.cookie)[1]

    def request(self, path: str, form: dict[str, str] | None = None) -> str:
        deadline = time.monotonic() + PATIENCE_SECONDS
        while (start := time.monotonic()) < deadline:
            connection = http.client.HTTPConnection("127.0.0.1", self.server.port, timeout=60)
            try:
                method, body = ("POST", urlencode(form)) if form else ("GET", None)
                connection.request(method, path, body, {"Cookie": self.cookie} | self.origin)
                reply = connection.getresponse()
                page = reply.read().decode()
            except (OSError, http.client.HTTPException):
                self.failures += 1
                time.sleep(0.5)
                continue
            finally:
                connection.close()
            if reply.status != (303 if form else 200):
                raise RuntimeError(f"{method} {path} gave {reply.status}")
            self.waits.append(time.monotonic() - start)
            self.cookie = reply.getheader("Set-Cookie", self.cookie).split(";")[0]
            return page
        raise TimeoutError("the market did not come back")

    def work(self) -> None:
        while 'name="csrf"' in (page := self.request("/")):
            form = dict(re.findall(r'name="(csrf|assignment)" value="(\w+)"', page))
            items = re.findall(r">text of (\w+)<", page)
            if items:
                self.shown[form["assignment"]] = items
            if items and self.rng.random() < GIVE_BACK:
                self.request("/work", {"csrf": form["csrf"], "stop": "1"})
                continue
            choices = [self.rng.randrange(len(TASK.labels)) for _ in items]
            self.request("/work", form | {f"text-{n}": str(c) for n, c in enumerate(choices)})
            self.acknowledged.update(zip(items, (TASK.labels[c] for c in choices), strict=True))


def run(args: argparse.Namespace, folder: Path, server: Server) -> bool:
    names = [f"r{record}v{version}" for record in range(args.records) for version in (1, 2)]
    items = tuple(Item(name, f"text of {name}", name.split("v")[0]) for name in names)
    service = Service.market(f"http://127.0.0.1:{server.port}", key_file=server.folder / "key")
    requester = MTurkBackend(TASK, service, journal=folder / "run.sqlite")
    requester.publish(Batch("load", items, args.votes))
    workers = [Worker(server, number) for number in range(args.workers)]
    wanted, kills, down, start = len(items) * args.votes, 0, 0.0, time.monotonic()
    with ThreadPoolExecutor(len(workers)) as pool:
        jobs = [pool.submit(worker.work) for worker in workers]
        while not all(job.done() for job in jobs):
            done = sum(len(worker.acknowledged) for worker in workers)
            if kills < args.kills and done >= wanted * (kills + 1) / (args.kills + 1):
                kills, killed = kills + 1, time.monotonic()
                server.kill()
                server.start()
                down += time.monotonic() - killed
            time.sleep(0.05)
        for job in jobs:
            job.result()
    seconds = time.monotonic() - start - down

    votes = requester.collect()
    collected = {(vote.worker, vote.item, vote.label) for vote in votes}
    told = {(w.id, item, label) for w in workers for item, label in w.acknowledged.items()}
    per_item = Counter(vote.item for vote in votes)
    seen = Counter(
        (w.id, item.split("v")[0]) for w in workers for shown in w.shown.values() for item in shown
    )
    faults = {
        "acknowledged votes lost": len(told - collected),
        "votes that nobody cast": len(collected - told),
        "texts with too many votes": sum(per_item[name] > args.votes for name in names),
        "texts with too few votes": sum(per_item[name] < args.votes for name in names),
        "records shown to a worker in two sets": sum(times > 1 for times in seen.values()),
    }
    waits = quantiles((wait for worker in workers for wait in worker.waits), n=100)
    print(f"{len(workers)} workers, {len(told)} acknowledged votes, {kills} kills (SIGKILL)")
    print(f"{sum(worker.failures for worker in workers)} requests failed and were repeated")
    print(f"{len(told) / seconds:.0f} votes a second while the market was up")
    print(
        f"a request took {waits[49]:.2f} s at the median, {waits[98]:.2f} s at the 99th percentile"
    )
    for fault, count in faults.items():
        print(f"{fault}: {count}")
    return kills == args.kills and not any(faults.values())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--workers", type=int, default=100)
    parser.add_argument("--records", type=int, default=2000, help="each in two versions")
    parser.add_argument("--votes", type=int, default=5)
    parser.add_argument("--kills", type=int, default=3)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        server = Server(Path(name) / "market")
        try:
            sys.exit(not run(args, Path(name), server))
        finally:
            server.kill()


if __name__ == "__main__":
    main()
