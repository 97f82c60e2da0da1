"""From an experiment's keywords to what the engine is to vary."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, TypeAlias

from floe._native import FloeError
from floe._starting import Path, path_of, setting

if TYPE_CHECKING:
    import pandas as pd

Vary: TypeAlias = Mapping[str, Iterable[Any] | str]
"""Each parameter's values. Where a range is asked for, that is a tuple `(low, high)`."""
Rows: TypeAlias = "pd.DataFrame | Sequence[Mapping[str, Any]] | Path"


def ranges_of(vary: Vary) -> list[str]:
    """As `--vary` is written."""

    def written(values: Iterable[Any] | str) -> str:
        mark = ".." if isinstance(values, tuple) and len(values) == 2 else ","
        return values if isinstance(values, str) else mark.join(str(setting(value)) for value in values)

    return [f"{name}={written(values)}" for name, values in vary.items()]


def call_of(function: str, *worlds: object, **keywords: object) -> str:
    """For a report: what repeats it."""

    def shown(value: object) -> str:
        text = getattr(value, "__name__", None) or repr(os.fspath(value) if isinstance(value, os.PathLike) else value)
        return text if len(text) < 500 and "\n" not in text else "..."

    local = ("threads", "progress", "compile")
    named = [f"{name}={shown(value)}" for name, value in keywords.items() if value is not None and name not in local]
    return f"floe.{function}({', '.join([*map(shown, worlds), *named])})"


@dataclass(frozen=True)
class Design:
    """The runs of a sweep or a comparison."""

    rows_file: str | None
    rows: list[tuple[str, list[Any]]]
    ranges: list[str]
    sample: int | None
    vary: list[tuple[str, Any]]
    runs: int | None
    every: int | None
    actors: bool
    command: str

    @staticmethod
    def of(
        vary: Vary | None,
        rows: Rows | None,
        sample: int | None,
        runs: int | None,
        every: int | None,
        actors: bool,
        command: str,
    ) -> Design:
        if rows is not None and sample is not None:
            raise FloeError("a sweep has `rows` or `sample`, not both")
        if 0 in (sample, runs, every):
            raise FloeError("`runs`, `sample` and `every` must be 1 or more")
        file, columns = None, []
        if isinstance(rows, str | os.PathLike):
            file = os.path.abspath(path_of(rows))
        elif rows is not None:
            import pandas as pd

            table = pd.DataFrame(rows).rename(columns=str)
            names = [name for name in table.columns if name.startswith("param_")] or list(table.columns)
            columns = [(name.removeprefix("param_"), list(map(setting, table[name].tolist()))) for name in names]
        ranges, listed = (ranges_of(vary or {}), {}) if sample else ([], vary or {})
        axes = [(name, it if isinstance(it, str) else list(map(setting, it))) for name, it in listed.items()]
        return Design(file, columns, ranges, sample, axes, runs, every, actors, command)
