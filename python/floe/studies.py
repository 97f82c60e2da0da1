"""Experiments that answer a question: `compare`, `sensitivity`, `tune` and `calibrate`."""

from __future__ import annotations

import functools
import html
import os
import pathlib
import re
import tempfile
import warnings
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, Literal, Self, Unpack

from floe import _native
from floe._design import Design, Vary, call_of, ranges_of
from floe._native import FloeError
from floe._starting import Options, Path, World, path_of, start
from floe._tables import frame
from floe._waiting import Interrupted, Watch, watching

if TYPE_CHECKING:
    import pandas as pd


class Study:
    """Its attributes are what its command's `--json` gives. It prints as that does, and a notebook adds its figure."""

    runs: int
    out: str | None
    """The folder with its tables and its report, if it was given one."""
    _text: str
    _figure: str

    @classmethod
    def _make(
        cls, out: Path | None, options: Options, work: Callable[[str, Watch], tuple[dict[str, Any], str, list[str]]]
    ) -> Self:
        study = cls()
        study.out = os.path.abspath(path_of(out)) if out else None
        with tempfile.TemporaryDirectory() as spare, watching("runs", options.get("progress")) as watch:
            try:
                facts, study._text, said = work(study.out or spare, watch)
            except KeyboardInterrupt:
                raise Interrupted(study.out) from None
            page = pathlib.Path(study.out or spare, "report.html").read_text("utf-8")
        study._figure = "".join(re.findall("<svg.*?</svg>", page, re.DOTALL)[:1])
        vars(study).update({f"_{name}" if hasattr(cls, name) else name: fact for name, fact in facts.items()})
        for warning in said:
            warnings.warn(warning, stacklevel=3)
        return study

    def __repr__(self) -> str:
        return self._text.rstrip()

    def _repr_html_(self) -> str:
        finding, _, rest = html.escape(repr(self)).partition("\n")
        return f"<p>{finding}</p>{self._figure}<pre>{rest.strip(chr(10))}</pre>"


def _frame_of(rows: list[dict[str, Any]]) -> pd.DataFrame:
    return frame({name: [row[name] for row in rows] for name in (rows[0] if rows else ())})


def _means(combinations: list[dict[str, Any]]) -> pd.DataFrame:
    return _frame_of(
        [
            {name if name == "treatment" else f"param_{name}": value for name, value in it["params"].items()}
            | {"metric": metric, **statistics}
            for it in combinations
            for metric, statistics in it["metrics"].items()
        ]
    )


class Comparison(Study):
    """Each treatment less the control, paired by seed."""

    control: str
    _summary: list[dict[str, Any]]
    _differences: list[dict[str, Any]]

    @functools.cached_property
    def differences(self) -> pd.DataFrame:
        """A row for each treatment, combination and metric, as in `differences.csv`."""
        return _means(self._differences)

    @functools.cached_property
    def summary(self) -> pd.DataFrame:
        """The means of each world by itself, as in `summary.csv`."""
        return _means(self._summary)


def compare(
    *worlds: World | Sequence[World] | Mapping[str, World],
    vary: Vary | None = None,
    runs: int | None = None,
    out: Path | None = None,
    **options: Unpack[Options],
) -> Comparison:
    """Runs worlds of one model on the same seeds, and gives each one's differences from the first.

    They are named by their files, or by their keys in a dict. A class among them is also the model of the files. The
    other keywords are `sweep`'s.
    """
    given: Any = worlds[0] if len(worlds) == 1 and isinstance(worlds[0], list | tuple | Mapping) else worlds
    named = given if isinstance(given, Mapping) else None
    listed = list(given.values() if named else given)
    own: Options = {"model": next((it for it in listed if isinstance(it, type)), None), **options}
    names = named or [getattr(it, "__name__", None) or path_of(it) for it in listed]
    starts = [(name, start(world, own)) for name, world in zip(names, listed, strict=True)]
    command = call_of("compare", *worlds, vary=vary, runs=runs, **options)
    design = Design.of(vary, None, None, runs, None, False, command)
    return Comparison._make(out, options, functools.partial(_native.compare, starts, bool(named), design))


class Sensitivity(Study):
    """How much each parameter matters to each metric."""

    metrics: dict[str, dict[str, Any]]
    """For each, its `noise` and its `parameters`' indices, each with a `value` and an `interval`."""

    @functools.cached_property
    def indices(self) -> pd.DataFrame:
        """A row for each metric, parameter and index, as in `indices.csv`."""
        rows = []
        for metric, found in self.metrics.items():
            noise = {None: {"noise": {"value": found["noise"], "interval": found["noise_interval"]}}}
            for parameter, indices in (found["parameters"] | noise).items():
                for index, it in indices.items():
                    numbers = zip(["value", "low", "high"], map(float, [it["value"], *it["interval"]]), strict=True)
                    rows.append({"metric": metric, "parameter": parameter, "index": index, **dict(numbers)})
        return _frame_of(rows)


def _listed(names: str | Iterable[str]) -> list[str]:
    return [names] if isinstance(names, str) else list(names)


def sensitivity(
    world: World,
    *,
    vary: Vary,
    metric: str | Iterable[str] = (),
    method: Literal["sobol", "morris"] = "sobol",
    runs: int | None = None,
    out: Path | None = None,
    **options: Unpack[Options],
) -> Sensitivity:
    """Finds which parameters matter to each `metric`, or to all, in at most `runs` runs.

    Each in `vary` has a tuple `(low, high)`, or a list of choices. The other keywords are `sweep`'s.
    """
    command = call_of("sensitivity", world, vary=vary, metric=metric or None, method=method, runs=runs, **options)
    study = {"vary": ranges_of(vary), "metrics": _listed(metric), "method": method, "runs": runs, "command": command}
    return Sensitivity._make(out, options, functools.partial(_native.sensitivity, start(world, options), study))


class Tuning(Study):
    """Which values of a parameter meet the goals."""

    verdict: str
    parameter: str
    goals: list[str]
    lowest: dict[str, Any] | None
    """The `value` and `interval` of the lowest edge, and the `goal` that sets it, if the range has one."""
    highest: dict[str, Any] | None
    ranges: list[dict[str, Any]]


def _ends(vary: Vary) -> Vary:
    return {name: ends if isinstance(ends, str) else tuple(ends) for name, ends in vary.items()}


def tune(
    world: World,
    *,
    vary: Vary | str | None = None,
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
    command = call_of("tune", world, vary=vary, goal=goal or None, runs=runs, within=within, **options)
    if isinstance(vary, Mapping):
        if len(vary) != 1:
            raise FloeError("`tune` searches one parameter between two ends, as in `vary={'density': (0.4, 0.8)}`")
        [vary] = ranges_of(_ends(vary))
    question = {"vary": vary, "goals": _listed(goal), "runs": runs, "within": within, "command": command}
    begun = start(world, options)
    return Tuning._make(out, options, lambda folder, watch: _native.tune(begun, question | {"out": folder}, watch))


class Calibration(Study):
    """The values that fit the data."""

    verdict: str
    """`fits` or `no_fit`."""
    parameters: dict[str, dict[str, Any]]
    """For each, its best `value` and its 95% `interval`."""
    undetermined: list[str]
    trade_offs: list[dict[str, Any]]
    fit: dict[str, dict[str, Any]]
    _posterior: list[list[float]]

    @functools.cached_property
    def posterior(self) -> pd.DataFrame:
        """Values of the parameters with their weights, as in `posterior.csv`."""
        names = [*(f"param_{name}" for name in self.parameters), "weight"]
        return _frame_of([dict(zip(names, row, strict=True)) for row in self._posterior])


def _series_in(observed: pd.DataFrame | Mapping[str, Any]) -> list[tuple[str, list[tuple[int, float]]]]:
    import pandas as pd

    table = pd.DataFrame(observed)
    if "tick" not in (*table.columns, table.index.name):
        raise FloeError("`observed` needs a column `tick`, and one for each metric that was seen")
    table = table.set_index("tick") if "tick" in table.columns else table
    ticks = pd.to_numeric(table.index.to_series(), errors="coerce")
    if not ((ticks >= 0) & (ticks % 1 == 0)).all():
        raise FloeError("each `tick` in `observed` must be a whole number from 0")
    seen = {str(name): column.astype(float).dropna() for name, column in table.items()}
    return [(name, list(zip(map(int, column.index), column, strict=True))) for name, column in seen.items()]


def calibrate(
    world: World,
    *,
    vary: Vary,
    target: Mapping[str, float | tuple[float, float] | str] | str | Iterable[str] = (),
    observed: pd.DataFrame | Mapping[str, Any] | Path | None = None,
    runs: int = 4000,
    out: Path | None = None,
    **options: Unpack[Options],
) -> Calibration:
    """Finds the values within the ranges of `vary` at which a run is like the data, in at most `runs` runs.

    A `target` is a value for a column of a run, or a pair of a value and a tolerance: `{"mean_fish": (25, 2)}`.
    `observed` has a column `tick`, and one for each metric that was seen. The other keywords are `sweep`'s.
    """
    command = call_of("calibrate", world, vary=vary, target=target or None, observed=observed, runs=runs, **options)
    if isinstance(target, Mapping):
        target = [
            f"{name}={it[0]}+-{it[1]}" if isinstance(it, tuple) else f"{name}={it}" for name, it in target.items()
        ]
    data = {
        "vary": ranges_of(_ends(vary)),
        "targets": _listed(target),
        "observed_file": path_of(observed) if isinstance(observed, str | os.PathLike) else None,
        "observed": [] if observed is None or isinstance(observed, str | os.PathLike) else _series_in(observed),
        "runs": runs,
        "command": command,
    }
    return Calibration._make(out, options, functools.partial(_native.calibrate, start(world, options), data))
