"""Sweeps over parameters."""

from __future__ import annotations

import functools
import html
import os
import warnings
from concurrent.futures import Executor, Future, wait
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Unpack

import numpy as np

from floe import _native
from floe._design import Design, Rows, Vary, call_of
from floe._native import FloeError
from floe._starting import Options, Path, World, path_of, start
from floe._tables import frame
from floe._waiting import Interrupted, Watch, watching
from floe.running import narrowed

if TYPE_CHECKING:
    import pandas as pd

_PARTS = 64
"""An executor is given a sweep in so many parts at most."""


class Sweep:
    """A sweep's runs and their means. A notebook shows it as its summary."""

    def __init__(self, native: _native.Sweep, out: str | None) -> None:
        self._results, self.out = native.results(), out

    def _params(self, combinations: Any) -> dict[str, Any]:
        params = self._results["params"]
        return {f"param_{name}": np.array([it[name] for it in params])[combinations] for name in params[0]}

    @functools.cached_property
    def runs(self) -> pd.DataFrame:
        """A row for each run, as in `runs.csv`."""
        results, names = self._results, self._results["columns"]
        ticks, *numbers = map(narrowed, results["numbers"].reshape(-1, len(names)).T)
        seeds = results["seeds"].astype(np.int64) if np.all(results["seeds"] < 2**63) else results["seeds"]
        first = self._params(results["combinations"]) | {"seed": seeds, "ticks": ticks, "outcome": results["outcomes"]}
        return frame(first | dict(zip(names[1:], numbers, strict=True)))

    @functools.cached_property
    def summary(self) -> pd.DataFrame:
        """A row for each combination and metric, with the mean and its 95% interval, as in `summary.csv`."""
        names, count = self._results["columns"], len(self._results["params"])
        runs, *numbers = self._results["statistics"].reshape(-1, 5).T
        first = self._params(np.arange(count).repeat(len(names))) | {
            "metric": names * count,
            "runs": runs.astype(np.int64),
        }
        return frame(first | dict(zip(["mean", "sd", "low", "high"], numbers, strict=True)))

    def __repr__(self) -> str:
        return str(self._results["text"]).rstrip()

    def _repr_html_(self) -> str:
        said = "".join(f"<p>{html.escape(warning)}</p>" for warning in self._results["warnings"])
        return said + self.summary.query("metric != 'ticks' or sd > 0").to_html(
            index=False, max_rows=60, float_format="{:.4g}".format
        )


@dataclass(frozen=True)
class _Whole:
    """All that another process needs to make a part of a sweep."""

    world: World
    options: Options
    design: Design

    def native(self, **options: Unpack[Options]) -> _native.Sweep:
        return _native.Sweep(start(self.world, options | self.options), self.design)


def _make_part(whole: _Whole, part: int, parts: int, out: str | None) -> tuple[list[str], list[float]]:
    # The executor has the other cores.
    native, watch = whole.native(threads=1), Watch("runs", False)
    if out is None:
        native.run(part * native.total() // parts, (part + 1) * native.total() // parts, watch)
    else:
        native.run_into(out, f"{part + 1}/{parts}", watch)
    return native.rows()


def _spread(whole: _Whole, native: _native.Sweep, executor: Executor, out: str | None, watch: Watch) -> None:
    total = native.total()
    parts = _PARTS if out else min(_PARTS, total)
    futures: list[Future[Any]] = [executor.submit(_make_part, whole, part, parts, out) for part in range(parts)]
    try:
        for done, future in enumerate(futures):
            while wait([future], 0.05).not_done:
                if watch(done * total // parts, total):
                    raise KeyboardInterrupt
            native.add(future.result())
    finally:
        for future in futures:
            future.cancel()


def sweep(
    world: World,
    *,
    vary: Vary | None = None,
    rows: Rows | None = None,
    sample: int | None = None,
    runs: int | None = None,
    out: Path | None = None,
    series: bool = False,
    every: int = 1,
    actors: bool = False,
    executor: Executor | None = None,
    **options: Unpack[Options],
) -> Sweep:
    """Makes `runs` runs of each combination of the values in `vary` and the `rows` of a table, on all cores.

    With `sample`, so many combinations fill the ranges in `vary`, each a tuple `(low, high)`. Seeds count up from
    `seed`, or from 1. With `out` the tables and a report go to a folder, where the same call goes on from wherever it
    stopped; `series` adds the metrics of `every` Nth tick, and `actors` those at the end. An `executor` spreads the
    same runs over its workers. The other keywords are `run`'s.
    """
    if (series or actors) and out is None:
        raise FloeError("a sweep's series and actors are written to a folder: give `out` too")
    command = call_of("sweep", world, vary=vary, rows=rows, sample=sample, runs=runs, **options)
    design = Design.of(vary, rows, sample, runs, every if series else None, actors, command)
    whole, folder = _Whole(world, options, design), os.path.abspath(path_of(out)) if out else None
    native = whole.native()
    with watching("runs", options.get("progress")) as watch:
        try:
            if executor is not None:
                _spread(whole, native, executor, folder, watch)
            elif folder is None:
                native.run(0, native.total(), watch)
            else:
                native.run_into(folder, "1/1", watch)
        except KeyboardInterrupt:
            raise Interrupted(folder or Sweep(native, None)) from None
    if folder is not None:
        native.report(folder)
    done = Sweep(native, folder)
    if watch.is_interrupted:
        raise Interrupted(folder or done)
    for warning in done._results["warnings"]:
        warnings.warn(warning, stacklevel=2)
    return done
