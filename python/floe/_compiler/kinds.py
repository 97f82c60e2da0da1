"""numba's types for actors, the model and the lists that verbs return."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple

from numba.core import types
from numba.core.datamodel import models, register_default
from numba.core.typeconv import Conversion
from numba.core.typing import signature

from floe.values import Cell, Vector

if TYPE_CHECKING:
    from floe._compiler.emitting import Emitter
    from floe._compiler.plans import Planner

CELL = types.NamedUniTuple(types.int64, 2, Cell)
VECTOR = types.NamedUniTuple(types.float64, 2, Vector)


def inner(kind: Any) -> Any:
    """What a type is when it is not None."""
    return kind.type if isinstance(kind, types.Optional) else kind


class Value(NamedTuple):
    type: Any
    ir: Any


@dataclass
class Plan:
    """The type that an operation gives, and what writes its code from its operands."""

    result: Any
    emit: Callable[[Emitter, list[Value]], Any]


class Own(types.Type):
    """A type of one model's."""

    def __init__(self, planner: Planner, name: str, detail: object = None) -> None:
        self.planner, self.detail = planner, detail
        super().__init__(name)

    @property
    def key(self) -> object:
        return self.planner, self.name, self.detail


class WorldType(Own):
    """The model, its dice, a layer, a kind of link or a constant dict. At run time each is at most the context."""

    def __init__(self, planner: Planner, name: str, thing: Any) -> None:
        self.thing = thing
        super().__init__(planner, name, id(thing))


class ActorType(Own):
    """An actor of one of some species, a bit for each."""

    def __init__(self, planner: Planner, species: int) -> None:
        self.species = species
        super().__init__(planner, planner.name_of(species), species)

    def unify(self, context: Any, other: Any) -> Any:
        return ActorType(self.planner, self.species | other.species) if isinstance(other, ActorType) else None

    def can_convert_to(self, context: Any, other: Any) -> Any:
        return Conversion.safe if isinstance(other, ActorType) and self.species & ~other.species == 0 else None


class GroupType(Own):
    """A class as a value, which at run time is its word. `cls` is None where only the run can tell which it is."""

    def __init__(self, planner: Planner, species: int, cls: type | None) -> None:
        self.species, self.cls = species, cls
        super().__init__(planner, f"type[{planner.name_of(species)}]", cls)

    def unify(self, context: Any, other: Any) -> Any:
        return GroupType(self.planner, self.species | other.species, None) if isinstance(other, GroupType) else None


class ListType(Own, types.IterableType):
    """What a verb has found. A list of turns passes over the dead."""

    def __init__(self, planner: Planner, kind: str, item: Any) -> None:
        self.kind, self.dtype = kind, item
        super().__init__(planner, f"{'turns' if kind == 'Turns' else 'a sequence'} of {item}", (kind, item))

    @property
    def iterator_type(self) -> Any:
        return ListIteratorType(self)


class ListIteratorType(types.SimpleIteratorType):
    def __init__(self, listed: ListType) -> None:
        self.listed = listed
        super().__init__(f"iter({listed})", listed.dtype)

    @property
    def key(self) -> object:
        return self.listed


class CallType(Own, types.Callable):
    """A function, or a method with what it is bound to. `target` is what the planner is to look up or call."""

    def __init__(self, planner: Planner, target: Any, owner: Any = None) -> None:
        self.target, self.owner = target, owner
        super().__init__(planner, f"the function {getattr(target, '__name__', target)}", (target, owner))

    def get_call_type(self, context: Any, arguments: Any, keywords: Any) -> Any:
        return signature(self.planner.call(self, arguments, dict(keywords)).result, *arguments)

    def get_call_signatures(self) -> Any:
        return (), True

    def get_impl_key(self, signature: Any) -> Any:
        raise NotImplementedError


def _struct(cls: type, members: Callable[[Any], list[tuple[str, Any]]]) -> None:
    register_default(cls)(lambda manager, kind: models.StructModel(manager, kind, members(kind)))


register_default(WorldType)(models.OpaqueModel)
register_default(GroupType)(
    lambda manager, kind: models.PrimitiveModel(manager, kind, manager[types.int64].get_value_type())
)
register_default(CallType)(lambda manager, kind: manager[kind.owner or types.none])
_struct(ActorType, lambda _: [("context", types.voidptr), ("handle", types.int64)])
_struct(
    ListType,
    lambda _: [("list", types.MemInfoPointer(types.int64)), ("context", types.voidptr), ("group", types.int64)],
)
_struct(
    ListIteratorType,
    lambda kind: [
        ("listed", kind.listed),
        ("next", types.EphemeralPointer(types.int64)),
        ("first", types.CPointer(types.int64)),
        ("length", types.int64),
    ],
)
