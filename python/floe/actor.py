"""Actors, and what each can do."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Sequence
from math import inf
from typing import TYPE_CHECKING, Any, ClassVar, Self, TypeAlias, TypeVar

from floe import _native
from floe._verbs import F, verb, verb_named
from floe.values import Cell, Neighbourhood, Vector

if TYPE_CHECKING:
    from floe.layers import Layer
    from floe.model import Links

A = TypeVar("A", bound="Actor")
Group: TypeAlias = type[A] | tuple[type[A], ...]
"""A class with all the species that inherit from it, or a tuple of such. `Actor` is everyone."""

_definitions = itertools.count()


def look(glyph: str, colour: str = "red") -> Callable[[F], F]:
    """Marks an actor's method that returns a bool. Those for whom it is true show as this glyph, under its name."""

    def mark(method: F) -> F:
        vars(method)["look"] = (glyph, colour)
        return method

    return mark


class Actor(_native.Handle):
    """Inherit from it to make a species. Each annotated name is a field, which starts as its default or as zero.

    A field is a `float`, an `int`, a `bool`, an enum, a `Cell`, a `Vector`, or an actor, which is `None` at first and
    once that actor has died. A name with a value and no annotation is a constant. Actors are made by the model's
    `spawn` and `scatter`, never by calling the class.
    """

    __slots__ = ()

    glyph: ClassVar[str] = ""
    """What stands for it on a map. Without one, a letter of its name."""
    colour: ClassVar[str | None] = None
    """sky, orange, pink, green, red, blue, yellow or grey."""
    model: Any
    """The model that it lives in."""

    _word: ClassVar[int | None] = 2**32 - 1
    _rank: ClassVar[int]

    def __init_subclass__(cls) -> None:
        # The class of a copy refuses the usual way.
        type.__setattr__(cls, "_word", None)
        type.__setattr__(cls, "_rank", vars(cls).get("_rank", next(_definitions)))

    def __repr__(self) -> str:
        return f"{type(self).__name__}(id={self._handle >> 32})"

    def setup(self, model: Any) -> None:
        """Sets a new actor's fields, once it has its place. A copy has its parent's instead."""

    @property
    @verb
    def id(self) -> int:
        """Counts births from 1."""

    @property
    @verb
    def is_alive(self) -> bool:
        """Whether it lives. Anything else that is asked of the dead is an error."""

    @property
    @verb
    def cell(self) -> Cell:
        """Where it is."""

    @verb
    def shift(self, offset: tuple[int, int]) -> Cell:
        """Moves by rows and columns, as far as a bounded edge, unless that cell is taken. Returns where it then is."""

    @verb
    def walk(self, steps: int = 1) -> int:
        """Steps at random to open cells among the eight around it, and returns how many steps it took."""

    @verb
    def walk_toward(self, cell: tuple[int, int], steps: int = 1) -> int:
        """The same, each time to the open neighbour that is nearest to a cell, until it arrives."""

    @verb
    def walk_away(self, cell: tuple[int, int], steps: int = 1) -> int:
        """The same, to the one that is farthest."""

    @verb
    def move_to(self, cell: tuple[int, int]) -> bool:
        """Moves straight to a cell, unless that is taken."""

    @verb
    def jump(self) -> bool:
        """Moves to a random empty cell, unless there is none."""

    @verb
    def uphill(self, layer: Layer[Any]) -> bool:
        """Moves to the highest open neighbour, if that is higher than its own cell. Ties are drawn."""

    @verb
    def nearest(self, species: type[Actor], sight: float = inf) -> Cell | None:
        """The nearest cell that holds another of a species and is strictly closer than `sight`. Ties are drawn."""

    @verb
    def around(self, group: Group[A], radius: int = 1, kind: Neighbourhood = Neighbourhood.EIGHT) -> Sequence[A]:
        """Those on the cells around its own."""

    @verb
    def count_around(self, group: Group[Actor], radius: int = 1, kind: Neighbourhood = Neighbourhood.EIGHT) -> int:
        """How many those are."""

    @verb
    def random_other(self, group: Group[A]) -> A | None:
        """Anyone else, wherever they are."""

    @property
    @verb
    def point(self) -> Vector:
        """Where it is on a `Plane`. On a grid, the centre of its cell."""

    @property
    @verb
    def heading(self) -> Vector:
        """The way that it faces, of length 1."""

    @verb
    def near(self, group: Group[A], radius: float) -> Sequence[tuple[A, Vector]]:
        """The others at this distance or less on a `Plane`, each with the shortest way to it."""

    @verb
    def closest(self, group: Group[A], radius: float = inf) -> A | None:
        """The closest of those."""

    @verb
    def k_closest(self, group: Group[A], k: int, radius: float = inf) -> Sequence[tuple[A, Vector]]:
        """Up to k of those, from the closest on."""

    @verb
    def way_to(self, point: tuple[float, float]) -> Vector:
        """The shortest way to a point."""

    @verb
    def advance(self, offset: tuple[float, float]) -> bool:
        """Faces along an offset and moves by it. Returns False if a bounded edge stopped it."""

    @verb
    def forward(self, distance: float) -> bool:
        """The same along its heading."""

    @verb
    def turn(self, degrees: float) -> None:
        """Turns to its right, or to its left by an angle below 0."""

    @verb
    def face(self, way: tuple[float, float]) -> None:
        """Faces along a vector, unless that is zero."""

    @verb
    def move_to_point(self, point: tuple[float, float]) -> None:
        """Moves straight to a point, and keeps its heading."""

    @verb
    def link(self, other: Actor, links: Links[Any], weight: float = 1.0) -> bool:
        """Links it to another, or gives their link this weight. Returns whether the link is new."""

    @verb
    def unlink(self, other: Actor, links: Links[Any]) -> bool:
        """Cuts their link, and returns whether it was there."""

    @verb
    def is_linked(self, other: Actor, links: Links[Any]) -> bool:
        """Whether a link leads from it to another."""

    @verb_named("weight")
    def link_weight(self, other: Actor, links: Links[Any]) -> float | None:
        """The weight of that link, if it is there."""

    @verb
    def linked(self, links: Links[A]) -> Sequence[A]:
        """Those to whom its links lead, from the oldest to the youngest."""

    @verb
    def linked_to(self, links: Links[A]) -> Sequence[A]:
        """Those whose links lead to it."""

    @verb
    def degree(self, links: Links[Any]) -> int:
        """How many it has `linked`."""

    @verb
    def random_linked(self, links: Links[A]) -> A | None:
        """One of those."""

    @verb
    def die(self) -> None:
        """It leaves the world at once, and its links go."""

    @verb
    def die_of(self, cause: str) -> None:
        """The same, with a cause for the table of lives: `self.die_of("hunger")`."""

    @verb
    def kill(self, other: Actor) -> None:
        """The other dies, and the table of lives names this one as its killer."""

    @verb
    def eat(self, species: type[Actor]) -> bool:
        """Another of a species on its cell dies, drawn if there are several. Returns whether there was one."""

    @verb
    def spawn_copy(self) -> Self | None:
        """A copy is born where it is if cells are shared, or else on a random empty neighbour, if there is one."""

    @verb
    def change_species(self, species: type[A]) -> A:
        """It keeps its id, its place, its links and the fields that both species have. Returns it as one of the new."""
