#!/usr/bin/env python3
"""Times Floe beside its baselines on one core, and prints how many times as fast it is.

Usage: compare.py [sea]

The two programs take turns, and each ratio is the median over the rounds, because a machine's speed drifts.
"""

import os
import sys
from statistics import median

from common import baseline, floe, run

ROUNDS = 5


def report(case, unit, rounds):
    theirs, ours = (median(times) for times in zip(*rounds))
    ratio = median(theirs / ours for theirs, ours in rounds)
    print(f"{case:18} baseline {theirs:9.3f} {unit}   floe {ours:8.3f} {unit}   {ratio:5.1f} times as fast")


def sea():
    theirs, ours = baseline("sea"), floe()

    def one_round(seed):
        [result], seconds = run(theirs, "runs=10", f"seed={seed}")
        their_tick = seconds / (10 * result["ticks"])
        [result], seconds = run(ours, "run", "sea", "--json", "--ticks", 100_000, "--seed", seed)
        return 1e6 * their_tick, 1e6 * seconds / result["ticks"]

    return lambda: report("sea", "µs a tick", [one_round(seed) for seed in range(1, ROUNDS + 1)])


CASES = {"sea": sea}

if __name__ == "__main__":
    if not set(sys.argv[1:]) <= set(CASES):
        sys.exit(__doc__)
    built = [CASES[name]() for name in sys.argv[1:] or CASES]
    if hasattr(os, "sched_setaffinity"):
        os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
    for timing in built:
        timing()
