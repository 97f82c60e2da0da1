#!/usr/bin/env python3
"""Times Floe beside its baselines, and prints how many times as fast it is.

Usage: compare.py [sea] [valley]

The two programs take turns, and each ratio is the median over the rounds, because a machine's speed drifts.
"""

import os
from statistics import median

from common import baseline, floe, main, run, sweep

ROUNDS = range(1, 6)


def report(case, unit, rounds):
    theirs, ours = (median(times) for times in zip(*rounds))
    ratio = median(theirs / ours for theirs, ours in rounds)
    print(f"{case:22} baseline {theirs:8.3f} {unit}   floe {ours:7.3f} {unit}   {ratio:5.2f} times as fast")


def sea():
    theirs, ours = baseline("sea"), floe()

    def one_round(seed):
        plain = run(theirs, "runs=10", f"seed={seed}")
        own = run(ours, "run", "sea", "--json", "--ticks", 100_000, "--seed", seed)
        return 1e6 * plain.cpu / (10 * plain.lines[0]["ticks"]), 1e6 * own.cpu / own.lines[0]["ticks"]

    return lambda: report("sea", "µs a tick", [one_round(seed) for seed in ROUNDS])


def valley():
    theirs, ours, games = baseline("valley"), floe(), 200_000

    def one_round(threads):
        plain = run(theirs, "classic", games).lines[0]["ns_per_tick"] / 1000
        own = sweep(ours, "valley", "--set", "player=classic", "--runs", games, "--threads", threads)
        return plain, 1e6 * own.wall / (games * own.lines[0]["summary"][0]["metrics"]["ticks"]["mean"])

    def timing():
        for threads in sorted({1, os.cpu_count()}):
            report(f"valley, {threads} thread(s)", "µs a tick", [one_round(threads) for _ in ROUNDS])

    return timing


if __name__ == "__main__":
    main({"sea": sea, "valley": valley}, __doc__)
