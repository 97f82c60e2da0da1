"""Plain values: cells, vectors and the shapes of worlds."""

import math
from dataclasses import dataclass
from enum import IntEnum
from typing import NamedTuple

from floe.math import atan2, cos, sin


class Cell(NamedTuple):
    """A row and a column, counted from (1, 1) at the top left. Any pair of ints serves where a cell is asked for."""

    row: int
    col: int

    def __add__(self, offset: tuple[int, int]) -> "Cell":  # type: ignore[override]
        return Cell(self.row + offset[0], self.col + offset[1])

    def __sub__(self, other: tuple[int, int]) -> tuple[int, int]:
        return (self.row - other[0], self.col - other[1])

    @property
    def centre(self) -> "Vector":
        """The point in its middle."""
        return Vector(self.col - 0.5, self.row - 0.5)


class Vector(NamedTuple):
    """A point, an offset or a velocity: x eastward and y southward, from the world's corner. A cell is 1 wide."""

    x: float = 0.0
    y: float = 0.0

    def __add__(self, other: tuple[float, float]) -> "Vector":  # type: ignore[override]
        return Vector(self.x + other[0], self.y + other[1])

    def __sub__(self, other: tuple[float, float]) -> "Vector":
        return Vector(self.x - other[0], self.y - other[1])

    def __mul__(self, factor: float) -> "Vector":  # type: ignore[override]
        return Vector(self.x * factor, self.y * factor)

    def __rmul__(self, factor: float) -> "Vector":  # type: ignore[override]
        return Vector(self.x * factor, self.y * factor)

    def __truediv__(self, divisor: float) -> "Vector":
        return Vector(self.x / divisor, self.y / divisor)

    def __neg__(self) -> "Vector":
        return Vector(-self.x, -self.y)

    def dot(self, other: tuple[float, float]) -> float:
        """The dot product."""
        return self.x * other[0] + self.y * other[1]

    def length_squared(self) -> float:
        """The square of the length."""
        return self.x * self.x + self.y * self.y

    def length(self) -> float:
        """The Euclidean length."""
        return math.sqrt(self.x * self.x + self.y * self.y)

    def unit(self) -> "Vector":
        """Scaled to length 1. Zero stays zero."""
        length = math.sqrt(self.x * self.x + self.y * self.y)
        return Vector(self.x / length, self.y / length) if length else self

    def angle(self) -> float:
        """Degrees clockwise from east, from 0 up to 360."""
        return (atan2(self.y, self.x) * (180 / math.pi) + 360) % 360

    def turned(self, degrees: float) -> "Vector":
        """Turned clockwise."""
        x, y = cos(degrees * (math.pi / 180)), sin(degrees * (math.pi / 180))
        return Vector(self.x * x - self.y * y, self.x * y + self.y * x)


FOUR = ((-1, 0), (0, 1), (1, 0), (0, -1))
"""The steps north, east, south and west, as rows and columns."""

EIGHT = ((-1, -1), (-1, 0), (-1, 1), (0, -1), (0, 1), (1, -1), (1, 0), (1, 1))
"""The eight single steps, in reading order."""


class Neighbourhood(IntEnum):
    """Which cells are within a radius of a cell, which is not itself among them."""

    EIGHT = 0
    """Moore's square."""
    FOUR = 1
    """Von Neumann's diamond."""
    ROUND = 2
    """By Euclidean distance."""
    AXES = 3
    """Along its row and its column."""


@dataclass(frozen=True)
class Grid:
    """A world of cells, with at most one actor on each unless they are shared."""

    rows: int
    cols: int
    wraps: bool = False
    shared: bool = False


@dataclass(frozen=True)
class Plane:
    """A world in which each actor has a point and a heading. An actor's cell is the one under its point."""

    width: int
    height: int
    wraps: bool = False
