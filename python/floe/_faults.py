"""Errors that name the user's line."""

import linecache
import os
import re
from collections.abc import Sequence
from typing import NamedTuple

from floe._native import FloeError

_PACKAGE = os.path.dirname(__file__) + os.sep
GENERATED = "<floe>"
"""The file name of the code that the package writes."""


class ModelError(FloeError):
    """A model cannot be run as it is written."""

    __module__ = "floe"


class CompileError(ModelError):
    """A rule uses what cannot be compiled."""

    __module__ = "floe"


class Line(NamedTuple):
    file: str
    number: int

    def __str__(self) -> str:
        return f"{os.path.basename(self.file)}, line {self.number}"

    def is_the_users(self) -> bool:
        return self.file != GENERATED and not self.file.startswith(_PACKAGE)

    def quoted(self) -> str:
        text = linecache.getline(self.file, self.number).strip()
        return f"\n    {text}" if text else ""

    def refusal(self, why: str) -> ModelError:
        return ModelError(f"{self}: {why}{self.quoted()}")


def snake_case(name: str) -> str:
    return re.sub(r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])", "_", name).lower().strip("_")


def placed(error: BaseException, lines: Sequence[Line], tick: int, actor: str | None) -> BaseException:
    """Adds to a rule's exception where and when it came. `lines` run from the outermost call to the innermost."""
    lines = [line for line in lines if line.is_the_users()]
    when = f"in tick {tick}" if tick else "at tick 0"
    place = ", ".join([*map(str, lines[-1:]), when, *([f"for {actor}"] if actor else [])])
    cause = str(error.args[0]) if len(error.args) == 1 else str(error)
    error.args = (f"{cause or type(error).__name__} ({place}){''.join(line.quoted() for line in lines[-1:])}",)
    for line in reversed(lines[:-1]):
        error.add_note(f"called from {line}{line.quoted()}")
    return error
