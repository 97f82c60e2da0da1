#!/usr/bin/env python3
"""Measures the program on large and awkward work: time, threads and memory.

Usage: scale.py [large] [outputs] [cliffs] [saves] [sweeps] [tiles]
"""

import csv
import subprocess
import tempfile
import time
from pathlib import Path

from common import floe, main, run, sweep


def sets(params):
    return [f"--set={param}" for param in params.split()]


def turns(program, world, params, first, last, threads=1):
    """The wall seconds and the living actors of a mean tick from `first` to `last`, and the longer run itself."""
    command = [program, "run", world, "--json", "--seed", 1, "--keep-going", "--threads", threads, *sets(params)]
    short, long = run(*command, "--ticks", first), run(*command, "--ticks", last, "--burn-in", first)
    mean, given = long.lines[0]["mean"], long.lines[0]["params"]
    actors = mean["penguins"] + mean.get("fish", 0) + given.get("whales", 0) * given.get("scale", 1) ** 2
    return (long.wall - short.wall) / (last - first), actors, long


def large(program):
    for scale, first, last, is_exact, threads in [
        (1, 100, 500_000, "true", 1),
        (30, 20, 300, "true", 1),
        (240, 2, 10, "true", 1),
        (240, 2, 10, "false", 1),
        (240, 2, 10, "false", 2),
    ]:
        seconds, actors, ran = turns(program, "sea", f"scale={scale} fish_spawn_rate=15 exact_order={is_exact}", first, last, threads)
        print(f"scale {scale}, exact_order={is_exact}, {threads} thread(s): {1e9 * seconds / actors:.0f} ns a turn, peak {ran.bytes >> 20} MiB")


def outputs(program):
    with tempfile.TemporaryDirectory() as folder:
        file, sea = Path(folder) / "file", [program, "run", "sea", "--json", "--seed", 1, "--keep-going", "--ticks", 100_000]
        for flags in [["--series", file], ["--lives", file], ["--record", file], ["--actors", file, "--every", 1]]:
            ratios = []
            for _ in range(5):
                ratios.append(run(*sea, *flags).wall / run(*sea).wall)
                file.unlink()
            print(f"{flags[0]}: {sorted(ratios)[2]:.1f} times a plain run")
        run(*sea[:-1], 2000, "--record", file)
        for kind in ["gif", "html"]:
            start, drawn = time.perf_counter(), file.with_suffix(f".{kind}")
            subprocess.run([program, "replay", file, f"--{kind}", drawn], check=True, stdout=subprocess.DEVNULL)
            print(f"2,000 ticks as {kind}: {time.perf_counter() - start:.2f} s, {drawn.stat().st_size / 1e6:.1f} MB")


def cliffs(program):
    wide = "rows=2040 cols=2040 max_fish=9000000 max_penguins=720000"
    for name, world, params, ticks in [
        ("usual", "sea", "scale=120", 12),
        ("many whales, few penguins", "sea", f"{wide} whales=100000 penguins=5 fish=0 fish_spawn_rate=0", 12),
        ("nearly full", "sea", f"{wide} whales=28800 penguins=288000 fish=3800000 fish_spawn_rate=3000000", 8),
        ("no fish", "sea", "scale=120 fish=0 fish_spawn_rate=0", 12),
        ("very long sight", "sea", "scale=120 sight=100000", 12),
        ("very long sight, no fish", "sea", "scale=120 sight=100000 fish=0 fish_spawn_rate=0", 12),
        ("strip", "sea", "rows=1 cols=16384 fish=2000 penguins=1100 whales=110 max_fish=11000 max_penguins=2800 fish_spawn_rate=800", 2000),
        ("a million penguins", "valley", "rows=3000 cols=3000 penguins=1000000", 22),
    ]:
        seconds, actors, _ = turns(program, world, params + (" exact_order=false" if world == "sea" else ""), 2, ticks)
        print(f"{name}: {1e9 * seconds / actors:.0f} ns a turn")


def saves(program):
    for scale in [42, 132]:
        with tempfile.TemporaryDirectory() as folder:
            save, sea = Path(folder) / "sea", [program, "run", "sea", "--json", "--seed", 1, f"--set=scale={scale}"]
            plain, saving = run(*sea, "--ticks", 0), run(*sea, "--ticks", 0, "--save", save)
            loading, ticking = run(program, "run", save, "--json", "--ticks", 0), run(*sea, "--ticks", 10)
            print(
                f"{57 * scale**2} actors: saving {saving.wall - plain.wall:.2f} s, a whole process that loads {loading.wall:.2f} s",
                f"and {loading.bytes >> 20} MiB, ten ticks {ticking.wall - plain.wall:.2f} s",
            )


def sweeps(program):
    one, two = (sweep(program, "sea", "--runs", 300, "--threads", threads).wall for threads in [1, 2])
    print(f"two threads are {one / two:.2f} times as fast as one")
    for runs in [10_000, 10_000_000]:
        ran = sweep(program, "valley", *sets("player=idle rows=2 cols=2 penguins=2"), "--runs", runs)
        print(f"{runs} runs: peak {ran.bytes >> 20} MiB")


def tiles(program):
    with tempfile.TemporaryDirectory() as folder:
        for exact in ["true", "false"]:
            actors, side = Path(folder) / "actors.csv", 17 * 45
            flags = ["--ticks", 2000, "--actors", actors, "--every", 100, *sets(f"scale=45 exact_order={exact}")]
            mean = run(program, "run", "sea", "--json", "--seed", 1, *flags).lines[0]["mean"]
            on_row = [0] * (side + 1)
            for actor in csv.DictReader(actors.open()):
                on_row[int(actor["row"])] += actor["species"] == "penguin"
            inland = on_row[20:-20]
            level = sum(inland) / len(inland)
            print(
                f"exact_order={exact}: penguins {mean['penguins']:.0f}, fish {mean['fish']:.0f};",
                f"penguins on a row from {min(inland) / level:.3f} to {max(inland) / level:.3f} of the mean",
            )


if __name__ == "__main__":
    program = floe()
    main({case.__name__: lambda case=case: lambda: case(program) for case in [large, outputs, cliffs, saves, sweeps, tiles]}, __doc__)
