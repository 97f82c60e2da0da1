"""Many runs: sweeps over parameters, and the search for the values of one that meet goals."""

from __future__ import annotations

import functools
import html
import os
import warnings
from collections.abc import Iterable, Mapping, Sequence
from concurrent.futures import Executor, Future, wait
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Unpack

import numpy as np

from floe import _native
from floe._native import FloeError
from floe._starting import Options, Path, World, path_of, setting, start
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
class _Design:
    """All that another process needs to make a part of a sweep."""

    world: World
    options: Options
    vary: list[tuple[str, Any]]
    is_table: bool
    runs: int | None
    every: int | None

    def native(self, **options: Unpack[Options]) -> _native.Sweep:
        call = f"floe.sweep({getattr(self.world, '__name__', None) or repr(os.fspath(self.world))}, ...)"  # type: ignore[arg-type]
        return _native.Sweep(
            start(self.world, options | self.options), self.vary, self.is_table, self.runs, self.every, call
        )


def _make_part(design: _Design, part: int, parts: int, out: str | None) -> tuple[list[str], list[float]]:
    # The executor has the other cores.
    native, watch = design.native(threads=1), Watch("runs", False)
    if out is None:
        native.run(part * native.total() // parts, (part + 1) * native.total() // parts, watch)
    else:
        native.run_into(out, f"{part + 1}/{parts}", watch)
    return native.rows()


def _spread(design: _Design, native: _native.Sweep, executor: Executor, out: str | None, watch: Watch) -> None:
    total = native.total()
    parts = _PARTS if out else min(_PARTS, total)
    futures: list[Future[Any]] = [executor.submit(_make_part, design, part, parts, out) for part in range(parts)]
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
    vary: Mapping[str, Iterable[Any] | str] | None = None,
    rows: pd.DataFrame | Sequence[Mapping[str, Any]] | None = None,
    runs: int | None = None,
    out: Path | None = None,
    series: bool = False,
    every: int = 1,
    executor: Executor | None = None,
    **options: Unpack[Options],
) -> Sweep:
    """Makes `runs` runs of each combination of the values in `vary`, or of each of the `rows` of a table, on all cores.

    Seeds count up from `seed`, or from 1. With `out` the tables and a report go to a folder, where the same call goes
    on from wherever it stopped, and `series` adds the metrics of `every` Nth tick. An `executor` spreads the same runs
    over its workers. The other keywords are `run`'s.
    """
    if rows is not None and vary is not None:
        raise FloeError("a sweep has `vary` or `rows`, not both")
    if series and out is None:
        raise FloeError("a sweep's series is written to a folder: give `out` too")
    if rows is not None:
        import pandas as pd

        vary = {str(name).removeprefix("param_"): column.tolist() for name, column in pd.DataFrame(rows).items()}
    axes = [
        (name, it if isinstance(it, str) else [setting(value) for value in it]) for name, it in (vary or {}).items()
    ]
    design, folder = (
        _Design(world, options, axes, rows is not None, runs, every if series else None),
        out and os.path.abspath(path_of(out)) or None,
    )
    native = design.native()
    with watching("runs", options.get("progress")) as watch:
        try:
            if executor is not None:
                _spread(design, native, executor, folder, watch)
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


class Tuning:
    """Which values of a parameter meet the goals, with all that `floe tune --json` gives."""

    verdict: str
    parameter: str
    goals: list[str]
    runs: int
    lowest: dict[str, Any] | None
    """The `value` and `interval` of the lowest edge, and the `goal` that sets it, if the range has one."""
    highest: dict[str, Any] | None
    ranges: list[dict[str, Any]]

    def __init__(self, facts: dict[str, Any], text: str) -> None:
        vars(self).update(facts)
        self._text = text

    def __repr__(self) -> str:
        return self._text.rstrip()


def tune(
    world: World,
    *,
    vary: Mapping[str, tuple[float, float]] | str | None = None,
    goal: str | Iterable[str] = (),
    runs: int = 2000,
    within: float | None = None,
    out: Path | None = None,
    **options: Unpack[Options],
) -> Tuning:
    """Searches one parameter's range, as in `vary={"density": (0.4, 0.8)}`, for the values that meet each `goal`.

    A goal is what a mean over runs must be, such as `"crossed>=0.5"`. What is left out is the model's own question. It
    makes at most `runs` runs, and stops once each edge is known to `within` so much.
    """
    if isinstance(vary, Mapping):
        if len(vary) != 1 or any(len(ends) != 2 for ends in vary.values()):
            raise FloeError("`tune` searches one parameter between two ends, as in `vary={'density': (0.4, 0.8)}`")
        [vary] = (f"{name}={setting(low)}..{setting(high)}" for name, (low, high) in vary.items())
    goals, folder = [goal] if isinstance(goal, str) else list(goal), out and path_of(out)
    question = {
        "vary": vary,
        "goals": goals,
        "runs": runs,
        "within": within,
        "out": folder,
        "command": "floe.tune(...)",
    }
    begun = start(world, options)
    with watching("runs", options.get("progress")) as watch:
        facts, text, said = _native.tune(begun, question, watch)
    for warning in said:
        warnings.warn(warning, stacklevel=2)
    return Tuning(facts, text)
