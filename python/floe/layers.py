"""A value for each cell: grass, fire, scent."""

from __future__ import annotations

import os
from collections.abc import Callable, Mapping, Sequence
from math import inf
from typing import TYPE_CHECKING, Any, Generic, TypeVar

from floe import _native
from floe._verbs import verb, verb_named
from floe.values import Cell, Neighbourhood, Vector

if TYPE_CHECKING:
    from floe._holds import Holds

T = TypeVar("T")

_value_at, _set_value, _cell_under = map(_native.Verb, ["value_at", "set_value", "cell_under"])


class Layer(Generic[T]):
    """An attribute of a model that holds a `float`, an `int` of 32 bits, a `bool` or an enum for each cell.

    Index it by a cell, or by a `Vector` for the cell under that.
    """

    _word: int
    _holds: Holds

    def __init__(
        self,
        holds: type[T],
        start: T | None = None,
        *,
        landscape: str | os.PathLike[str] | None = None,
        colour: str | None = None,
        shades: tuple[float, float] | None = None,
        marks: Mapping[T, tuple[str, str]] | None = None,
    ) -> None:
        """Each cell starts as `start` or as zero, or as a `landscape` file has it, stretched over the grid.

        It tints the ground in `colour`, from none to full over the two `shades` or else over its own range. Values that
        `marks` gives a glyph and a colour are shown as those, and can be drawn on a scenario's map.
        """
        self._type: Any = holds
        self._start, self._landscape, self._colour, self._shades = start, landscape, colour, shades
        self._marks = dict(marks or {})
        self._sow: Callable[..., Any] | None = None

    def __getitem__(self, where: tuple[int, int] | Vector) -> T:
        value: T = self._holds.value(_value_at(self, _cell_under(where) if type(where) is Vector else where))
        return value

    def __setitem__(self, where: tuple[int, int] | Vector, value: T) -> None:
        _set_value(self, _cell_under(where) if type(where) is Vector else where, self._holds.number(value))

    @verb_named("count_value")
    def count(self, value: T) -> int:
        """How many cells hold a value."""

    @verb_named("count_value_around")
    def count_around(
        self, cell: tuple[int, int], value: T, radius: int = 1, kind: Neighbourhood = Neighbourhood.EIGHT
    ) -> int:
        """How many of those are around a cell."""

    @verb
    def cells_with(self, value: T) -> Sequence[Cell]:
        """Those cells, in reading order."""

    @verb_named("total_value")
    def total(self) -> float:
        """The sum over all cells."""

    @verb
    def best_cell(
        self, centre: tuple[int, int], radius: int = 1, kind: Neighbourhood = Neighbourhood.EIGHT, empty: bool = False
    ) -> Cell:
        """The highest of a cell and those around it, or the `empty` ones. The nearest wins a tie, or is drawn."""

    @verb
    def fill(self, value: T) -> None:
        """Gives every cell a value."""

    @verb
    def add(self, amount: float, least: float = -inf, most: float = inf) -> None:
        """Adds to every cell, and keeps it within bounds."""

    @verb
    def diffuse(self, share: float) -> None:
        """Each cell gives an eighth of this share to each of its eight neighbours. The total stays the same."""

    @verb
    def decay(self, share: float) -> None:
        """Each cell loses this share."""


def layer(
    *,
    colour: str | None = None,
    shades: tuple[float, float] | None = None,
    marks: Mapping[Any, tuple[str, str]] | None = None,
) -> Callable[[Callable[[Any, Cell], T]], Layer[T]]:
    """Makes a `Layer` of a method that says what a cell starts with. It holds what that is annotated to return."""

    def make(start: Callable[[Any, Cell], T]) -> Layer[T]:
        made: Layer[T] = Layer(start.__annotations__.get("return", float), colour=colour, shades=shades, marks=marks)
        made._sow = start
        return made

    return make
