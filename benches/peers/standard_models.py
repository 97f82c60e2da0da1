#!/usr/bin/env python3
"""Times the standard models in Rust and in Python beside their peers, and prints a table.

Usage: standard_models.py [CASE]...

It needs Floe's package and Mesa, and g++. A time is that of a whole run with its set-up. The programs take turns, and
each ratio is the median over the rounds, because a machine's speed drifts.
"""

import importlib
import sys
import time
from collections.abc import Callable
from functools import partial
from statistics import median
from typing import Any

import mesa_models
from common import ROOT, baseline, bench, krabmaga, run

import floe

sys.path.insert(0, str(ROOT / "python" / "examples"))

ROUNDS = 7
CASES: dict[str, dict[str, float]] = {
    "wolf_sheep small": {},
    "wolf_sheep large": dict(size=100, sheep=1000, wolves=500, sheep_breed=0.4, wolf_breed=0.2, regrowth=10),
    "schelling small": {},
    "schelling large": dict(size=100, agents=8000, radius=2, needs=8),
    "forest_fire small": {},
    "flocking small": {},
    "flocking large": dict(size=150, birds=400, sight=15),
    "epidemic small": {},
    "epidemic huge": dict(people=1_000_000),
    "wealth small": {},
}


def milliseconds(one_run: Callable[[int], object]) -> float:
    """The median of up to 100 runs, or of as many as begin in half a second."""
    times: list[float] = []
    while len(times) < 100 and sum(times) < 0.5:
        start = time.perf_counter()
        one_run(len(times))
        times.append(time.perf_counter() - start)
    return 1000 * median(times)


def in_floe(model: type[floe.Model], params: dict[str, float], is_compiled: bool) -> float:
    """By a sweep on one thread, which pays for each run what a user's experiment does."""

    def sweep(runs: int) -> float:
        start = time.perf_counter()
        floe.sweep(model, params=params, runs=runs, threads=1, compile=is_compiled, progress=False)
        return 1000 * (time.perf_counter() - start) / runs

    floe.Simulation(model, compile=is_compiled)
    runs = min(int(500 / (once := sweep(1))), 200)
    return sweep(runs) if runs > 1 else once


def in_mesa(model: Any, params: dict[str, float], seed: int) -> None:
    world = model(seed, **params)
    for _ in range(model.ticks):
        world.step()


def printed(case: str, *command: object) -> float:
    return next(line["ms"] for line in run(*command).lines if line.get("case", case) == case)


def timers(case: str) -> dict[str, Callable[[], float]]:
    params, name = CASES[case], case.split()[0]
    title = name.title().replace("_", "")
    model = getattr(importlib.import_module(name), title)
    found = {"Rust": partial(printed, case, bench("classics"), case), "Python": partial(in_floe, model, params, True)}
    if name in ("flocking", "epidemic"):
        words = [f"{key}={value}" for key, value in (params | {"runs": 1 if "huge" in case else 30}).items()]
        found["peer"] = partial(printed, case, baseline(name), *words)
    elif hasattr(mesa_models, title):
        found["peer"] = partial(printed, case, krabmaga())
        found["interpreted"] = partial(in_floe, model, params, False)
        found["Mesa"] = partial(milliseconds, partial(in_mesa, getattr(mesa_models, title), params))
    return found


def main() -> None:
    chosen = {case: timers(case) for case in CASES if not sys.argv[1:] or any(it in case for it in sys.argv[1:])}
    ratios = [("peer", "Rust"), ("peer", "Python"), ("Python", "Rust"), ("Mesa", "Python"), ("Mesa", "interpreted")]
    print("| case | Rust, ms | Python, ms |", *(f"{over} ÷ {under} |" for over, under in ratios))
    print("| --- " * (3 + len(ratios)) + "|")
    for case, each in chosen.items():
        rounds = [{name: timer() for name, timer in each.items()} for _ in range(ROUNDS)]
        figures = [f"{median(it[name] for it in rounds):.3g}" for name in ("Rust", "Python")]
        for over, under in ratios:
            figures.append(f"{median(it[over] / it[under] for it in rounds):.3g}" if over in each else "")
        print("|", " | ".join([case, *figures]), "|", flush=True)


if __name__ == "__main__":
    main()
