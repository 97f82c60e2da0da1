#!/usr/bin/env python3
"""Checks that Floe's sea and the plain C++ one have the same statistics, over many sizes and parameters.

A figure may differ by 2%, by three standard errors of the difference, or by the baseline's last digit.
"""

import sys
from concurrent.futures import ThreadPoolExecutor
from math import sqrt

from common import baseline, floe, run

# Runs, ticks, and the parameters that differ from the defaults.
CASES = [
    (2000, 10_000, "fish_spawn_rate=0"),
    (2000, 10_000, "fish_spawn_rate=10"),
    (400, 10_000, "fish_spawn_rate=13"),
    (300, 10_000, "fish_spawn_rate=13.5"),
    (200, 10_000, "fish_spawn_rate=14"),
    (100, 10_000, "fish_spawn_rate=14.5"),
    (40, 10_000, "fish_spawn_rate=16"),
    (20, 10_000, "fish_spawn_rate=20"),
    (200, 10_000, "turn_order=shuffled"),
    (40, 10_000, "flee_within=4"),
    (40, 10_000, "spawn_above=69"),
    (40, 10_000, "newborns_breed=true"),
    (10, 10_000, "fish_spawn_rate=60"),
    (10, 10_000, "fish_spawn_rate=60 whales_eat_out=true"),
    (20, 1000, "rows=51 cols=51 fish=315 penguins=180 whales=18 max_fish=1800 max_penguins=450 fish_spawn_rate=130.5"),
    (1000, 1000, "rows=1 cols=200 fish_spawn_rate=6"),
    (200, 1000, "rows=5 cols=90 whales=1 whale_speed=6 fish_spawn_rate=8"),
    (1000, 1000, "rows=8 cols=8 fish_spawn_rate=30 whales_eat_out=true"),
    (100, 1000, "sight=2.5 fish_spawn_rate=18"),
    (50, 1000, "rows=70 cols=40 sight=25 flee_within=6 max_penguins=300 whales=5 fish_spawn_rate=90"),
    (50, 1000, "whales=0 spawn_above=40 max_penguins=250 fish_spawn_rate=5"),
]

DIGITS = {"survived": 0.001, "ticks": 0.1, "penguins": 0.01, "fish": 0.01, "kills_per_tick": 0.001, "crowded": 0.001}


def shares(result):
    """What one run adds to the top and the bottom of each figure."""
    ticks, last, mean = result["ticks"], result["final"], result["mean"]
    # The baseline's means cover the ticks run, so the final values held up to the limit are taken out again.
    limit = result["tick_limit"]
    by_tick = {name: (mean[name] * limit - last[name] * (limit - ticks), ticks) for name in ["penguins", "fish", "crowded"]}
    return {"survived": (last["survived"], 1), "ticks": (ticks, 1), "kills_per_tick": (last["kills"], ticks), **by_tick}


def check(theirs, ours, runs, ticks, params):
    in_numbers = params.replace("turn_order=shuffled", "shuffled=1").replace("true", "1").split()
    [expected] = run(theirs, f"runs={runs}", f"ticks={ticks}", *in_numbers).lines
    command = [ours, "run", "sea", "--json", "--ticks", ticks, *(f"--set={param}" for param in params.split())]
    results = [shares(run(*command, "--seed", seed).lines[0]) for seed in range(runs)]
    line, agrees = "", True
    for name, digit in DIGITS.items():
        pairs = [result[name] for result in results]
        weight = sum(bottom for _, bottom in pairs)
        mean = sum(top for top, _ in pairs) / weight
        error = sqrt(2 * sum((top - mean * bottom) ** 2 for top, bottom in pairs)) / weight
        is_close = abs(mean - expected[name]) <= max(0.02 * expected[name], 3 * error, digit)
        line += f"  {name} {mean:.4g}/{expected[name]:.4g}{'' if is_close else ' DIFFERS'}"
        agrees &= is_close
    return f"{params}\n{line}", agrees


if __name__ == "__main__":
    programs = baseline("sea"), floe()
    print("Each figure is Floe's/the baseline's.")
    with ThreadPoolExecutor() as pool:
        lines, agreements = zip(*pool.map(lambda case: check(*programs, *case), CASES))
    print(*lines, sep="\n")
    sys.exit(not all(agreements))
