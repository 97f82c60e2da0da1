"""Building and timing Floe and its baselines."""

import json
import os
import subprocess
import sys
import tempfile
import time
from collections import namedtuple
from pathlib import Path

PEERS = Path(__file__).resolve().parent
ROOT = PEERS.parent.parent
BUILT = ROOT / "target" / "peers"


def floe():
    """The program as `cargo install` builds it."""
    subprocess.run(["cargo", "build", "--release", "--quiet"], cwd=ROOT, check=True)
    return ROOT / "target" / "release" / "floe"


def bench(name):
    """A bench's own program."""
    command = ["cargo", "build", "--release", "--quiet", "--bench", name, "--message-format=json"]
    lines = subprocess.run(command, cwd=ROOT, check=True, stdout=subprocess.PIPE).stdout.splitlines()
    return next(built["executable"] for built in map(json.loads, lines) if built.get("target", {}).get("name") == name)


def krabmaga():
    subprocess.run(["cargo", "build", "--release", "--quiet", "--target-dir", BUILT / "krabmaga"], cwd=PEERS / "krabmaga", check=True)
    return BUILT / "krabmaga" / "release" / "krabmaga-baseline"


def baseline(name):
    BUILT.mkdir(parents=True, exist_ok=True)
    subprocess.run(["g++", "-O2", "-o", BUILT / name, PEERS / f"{name}.cpp"], check=True)
    return BUILT / name


Ran = namedtuple("Ran", "lines cpu wall bytes")


def run(*command):
    """The JSON lines that a command prints, and the CPU seconds, wall seconds and peak memory of its whole process."""
    start = time.perf_counter()
    with subprocess.Popen([str(word) for word in command], stdout=subprocess.PIPE, cwd=ROOT) as process:
        output = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode != 0:
        raise subprocess.CalledProcessError(process.returncode, command)
    wall, lines = time.perf_counter() - start, [json.loads(line) for line in output.splitlines()]
    return Ran(lines, usage.ru_utime + usage.ru_stime, wall, 1024 * usage.ru_maxrss)


def sweep(program, *flags):
    with tempfile.TemporaryDirectory() as folder:
        return run(program, "sweep", *flags, "--out", folder, "--json")


def main(cases, usage):
    """Builds what the chosen cases need, and only then times any."""
    if not set(sys.argv[1:]) <= set(cases):
        sys.exit(usage)
    for timing in [cases[name]() for name in sys.argv[1:] or cases]:
        timing()
