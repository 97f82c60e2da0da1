"""A model: its parameters, its rules and what is measured."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated, Any, ClassVar, Generic, TypeAlias, TypeVar, cast, overload

from floe._verbs import F, verb, verb_named
from floe.actor import A, Actor, Group
from floe.dice import Dice
from floe.values import Cell, Grid, Neighbourhood, Plane, Vector

if TYPE_CHECKING:
    from floe._schema import Schema

T = TypeVar("T")

RunningTotal: TypeAlias = Annotated[float, "RunningTotal"]
"""What a metric returns that adds up what has happened so far. The viewer charts how fast it grows."""
Share: TypeAlias = Annotated[float, "Share"]
"""The return type of a metric that lies from 0 to 1, whose intervals then do too."""


@dataclass(frozen=True)
class Param:
    """What `param` says."""

    default: Any
    about: str
    range: tuple[float, float] | None
    live: bool


def param(default: T, about: str = "", range: tuple[float, float] | None = None, *, live: bool = False) -> T:
    """Declares a number, a `bool` or an enum. A range includes both ends. A `live` one can change in mid-run."""
    return cast(T, Param(default, about, range, live))


@overload
def metric(method: F, /) -> F: ...
@overload
def metric(name: str, /) -> Callable[[F], F]: ...
def metric(method_or_name: Any, /) -> Any:
    """Marks a model's method as a number that is measured after each tick, under its own name or another."""

    def mark(method: Any) -> Any:
        method.metric = method_or_name if isinstance(method_or_name, str) else method.__name__
        return method

    return mark if isinstance(method_or_name, str) else mark(method_or_name)


def ending(method: F) -> F:
    """Marks a model's method that returns a bool. Once that is true the run ends, with its name as the outcome."""
    vars(method)["ending"] = method.__name__
    return method


class Links(Generic[A]):
    """An attribute of a model that is one kind of link between its actors."""

    _word: int

    def __init__(self, between: type[A] | None = None, *, directed: bool = False) -> None:
        """`between` only tells an editor whom they join."""
        self._is_directed = directed

    @verb_named("count_links")
    def count(self) -> int:
        """How many there are."""

    @verb
    def connect_random(self, group: Group[Actor], links: int) -> None:
        """Links so many random pairs, no pair twice."""

    @verb
    def connect_small_world(self, group: Group[Actor], neighbours: int, rewire: float) -> None:
        """Links each with so many beside it on a ring, and then moves each link's far end with a chance."""

    @verb
    def connect_preferential(self, group: Group[Actor], links_each: int) -> None:
        """Links each in turn to so many before it, likelier to those with more links."""

    @verb
    def connect_lattice(self, group: Group[Actor], cols: int, wraps: bool = False) -> None:
        """Links each with the next in its row and with the one below it."""


class Model:
    """Inherit from it to make a model, and give it a `step`.

    Its attributes are its `param`s, `Layer`s and `Links`. Any other annotated name is state of the whole world, of the
    kinds that an actor's field can be. Floe makes the instance itself.
    """

    __slots__ = ()

    name: ClassVar[str] = ""
    """What saves and scenarios call it. Without one, its class's name in snake_case."""
    species: ClassVar[tuple[type[Actor], ...]] = ()
    """Without this, each class that its rules name and that no other such class inherits from."""
    ticks: ClassVar[int] = 10_000
    """Its tick limit where a user sets none."""
    meant_to_end: ClassVar[bool] = False
    """Whether its runs are meant to reach an ending, so that their means cover only the ticks run."""
    histograms: ClassVar[tuple[str, ...]] = ()
    """The fields whose distributions the viewer and the pictures show."""
    dice: ClassVar[Dice] = Dice()

    _schema: ClassVar[Schema]

    def shape(self) -> Grid | Plane | None:
        """Its space, from its parameters alone. Without this it has none."""
        return None

    def setup(self) -> None:
        """Places and links the actors that a run starts with, unless a map or a network gives them."""

    def prepare(self) -> None:
        """The last of the set-up, whoever gave the actors."""

    def step(self) -> None:
        """One tick."""

    @verb
    def each(self, group: Group[A], shuffled: bool = True, **having: Any) -> Iterable[A]:
        """Gives turns: `for sheep in self.each(Sheep)`. Whoever dies before its turn has none, and nor has a newborn.

        One keyword, such as `state=State.SICK`, keeps to those whose int, bool or enum field has that value at first.
        """

    @verb
    def actors(self, group: Group[A], **having: Any) -> Sequence[A]:
        """The living, in a fixed order."""

    @verb
    def count(self, group: Group[Actor], **having: Any) -> int:
        """How many those are."""

    @verb
    def random_actor(self, group: Group[A]) -> A:
        """One of the living. There must be one."""

    @verb
    def random_actors(self, group: Group[A], count: int) -> Sequence[A]:
        """So many of the living, none twice; or all, if they are fewer."""

    def scatter(self, species: type[Actor], count: int) -> None:
        """Spawns so many at random places. There must be room."""
        for _ in range(count):
            if self.spawn(species) is None:
                raise ValueError("there is no room for all those actors: a cell holds one, unless the grid is `shared`")

    def spawn(self, species: type[A]) -> A | None:
        """A new actor at a random place, if there is room."""
        return _set_up(self._spawn_anywhere(species), self)

    def spawn_on(self, species: type[A], cell: tuple[int, int]) -> A | None:
        """A new actor on a cell, unless that is taken."""
        return _set_up(self._spawn_on(species, cell), self)

    def spawn_at(self, species: type[A], point: tuple[float, float]) -> A:
        """A new actor at a point of a `Plane`, facing east."""
        actor = self._spawn_at(species, point)
        actor.setup(self)
        return actor

    @verb
    def _spawn_anywhere(self, species: type[A]) -> A | None: ...

    @verb
    def _spawn_on(self, species: type[A], cell: tuple[int, int]) -> A | None: ...

    @verb
    def _spawn_at(self, species: type[A], point: tuple[float, float]) -> A: ...

    @property
    @verb
    def tick(self) -> int:
        """How many ticks have ended."""

    @verb
    def cells(self) -> Sequence[Cell]:
        """Every cell, in reading order."""

    @verb
    def neighbours(
        self, cell: tuple[int, int], radius: int = 1, kind: Neighbourhood = Neighbourhood.EIGHT
    ) -> Sequence[Cell]:
        """The cells around a cell."""

    @verb
    def on(self, cell: tuple[int, int], group: Group[A]) -> Sequence[A]:
        """Those on a cell."""

    @verb
    def count_on(self, cell: tuple[int, int], group: Group[Actor]) -> int:
        """How many those are."""

    @verb
    def is_empty(self, cell: tuple[int, int]) -> bool:
        """Whether a cell is on the grid and has nobody on it."""

    @verb
    def distance(self, one: tuple[int, int], other: tuple[int, int]) -> float:
        """The Euclidean distance between two cells, the short way round."""

    @verb
    def random_cell(self) -> Cell:
        """Any cell."""

    @verb
    def random_empty_cell(self) -> Cell | None:
        """Any cell with nobody on it."""

    @verb
    def random_empty_near(
        self, cell: tuple[int, int], radius: int = 1, kind: Neighbourhood = Neighbourhood.EIGHT
    ) -> Cell | None:
        """Any such cell around a cell."""

    @verb
    def random_point(self) -> Vector:
        """Any point."""

    @verb
    def cell_under(self, point: tuple[float, float]) -> Cell:
        """The cell under a point, or under the nearest within a bounded edge."""

    @verb
    def near_point(self, point: tuple[float, float], group: Group[A], radius: float) -> Sequence[tuple[A, Vector]]:
        """Those at this distance from a point or less, each with the shortest way to it."""

    @verb
    def total(self, group: Group[Actor], field: str) -> float:
        """The sum of a field: `self.total(Sheep, "energy")`."""

    @verb
    def mean(self, group: Group[Actor], field: str) -> float:
        """Its mean. This and those that follow are NaN if there is nobody."""

    @verb
    def sd(self, group: Group[Actor], field: str) -> float:
        """Its standard deviation."""

    @verb
    def quantile(self, group: Group[Actor], field: str, share: float) -> float:
        """The value that this share of them is below."""

    @verb
    def gini(self, group: Group[Actor], field: str) -> float:
        """Its Gini coefficient."""


def _set_up(actor: A | None, model: Model) -> A | None:
    if actor is not None:
        actor.setup(model)
    return actor
