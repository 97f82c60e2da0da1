"""What a field, a parameter or a layer can hold, and its values as the engine's words."""

import enum
import operator
import struct
import types
import typing
from dataclasses import dataclass
from typing import Any

from floe.actor import Actor
from floe.values import Cell, Vector

_KINDS: dict[Any, str] = {float: "Float", int: "Int", bool: "Bool", Vector: "Vector", Cell: "Cell"}


@dataclass(frozen=True)
class Holds:
    kind: str
    members: tuple[enum.Enum, ...] = ()
    """Those of an enum, which is kept as its member's place."""

    @staticmethod
    def of(annotation: Any) -> "Holds | None":
        if typing.get_origin(annotation) in (typing.Union, types.UnionType):
            options = [option for option in typing.get_args(annotation) if option is not type(None)]
            return (
                Holds("OptionalActor")
                if all(Holds.of(option) == Holds("OptionalActor") for option in options)
                else None
            )
        if typing.get_origin(annotation) is typing.Annotated:
            return Holds.of(typing.get_args(annotation)[0])
        if not isinstance(annotation, type):
            return None
        if issubclass(annotation, enum.Enum) and not issubclass(annotation, enum.Flag) and 0 < len(annotation) <= 256:
            return Holds("Int", tuple(annotation))
        kind = "OptionalActor" if issubclass(annotation, Actor) else _KINDS.get(annotation)
        return Holds(kind) if kind else None

    @property
    def names(self) -> list[str]:
        return [member.name.lower() for member in self.members]

    @property
    def width(self) -> int:
        return 1 if self.kind in ("Float", "Int", "Bool") else 2

    def __str__(self) -> str:
        return type(self.members[0]).__name__ if self.members else self.kind.removeprefix("Optional").lower()

    def number(self, value: Any) -> Any:
        """Refuses a value of another kind."""
        if self.members:
            if value not in self.members:
                raise TypeError(f"{value!r} is no {self}")
            return self.members.index(value)
        if self.kind == "Bool" and not isinstance(value, bool):
            raise TypeError(f"{value!r} is no bool")
        return 1.0 * value if self.kind == "Float" else operator.index(value)

    def value(self, number: float) -> Any:
        if self.members:
            return self.members[int(number)]
        return number if self.kind == "Float" else bool(number) if self.kind == "Bool" else int(number)

    def words(self, value: Any) -> list[int]:
        """Zeros for `None`."""
        if value is None:
            return [0] * self.width
        parts = [self.number(value)] if self.width == 1 else value
        packed = struct.pack(("d" if self.kind in ("Float", "Vector") else "q") * self.width, *parts)
        return list(struct.unpack("Q" * self.width, packed))

    def of_word(self, word: int) -> Any:
        return self.value(struct.unpack("d" if self.kind == "Float" else "q", struct.pack("Q", word))[0])
