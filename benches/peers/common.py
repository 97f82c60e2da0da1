"""Building and timing Floe and its baselines."""

import json
import os
import subprocess
from pathlib import Path

PEERS = Path(__file__).resolve().parent
ROOT = PEERS.parent.parent
BUILT = ROOT / "target" / "peers"


def floe():
    """The program as `cargo install` builds it."""
    subprocess.run(["cargo", "build", "--release", "--quiet"], cwd=ROOT, check=True)
    return ROOT / "target" / "release" / "floe"


def baseline(name):
    BUILT.mkdir(parents=True, exist_ok=True)
    subprocess.run(["g++", "-O2", "-o", BUILT / name, PEERS / f"{name}.cpp"], check=True)
    return BUILT / name


def run(*command):
    """The JSON lines that a command prints, and the CPU seconds of its whole process."""
    with subprocess.Popen([str(word) for word in command], stdout=subprocess.PIPE, cwd=ROOT) as process:
        output = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode != 0:
        raise subprocess.CalledProcessError(process.returncode, command)
    return [json.loads(line) for line in output.splitlines()], usage.ru_utime + usage.ru_stime
