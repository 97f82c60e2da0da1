"""The LLVM for calling a verb, and for reaching fields and layers in place. Every index is checked here."""

import operator
from collections.abc import Callable, Sequence
from enum import IntEnum
from typing import Any

from llvmlite import ir
from numba.core import cgutils, types

from floe import _native
from floe._compiler.kinds import CELL, VECTOR, ActorType, Value
from floe._holds import Holds
from floe._schema import Field

WORD, REAL, BYTES = ir.IntType(64), ir.DoubleType(), ir.IntType(8).as_pointer()
BOUNDARY = _native.boundary()


class Note(IntEnum):
    """What compiled code can say on its way out with an exception."""

    LINE = 0
    ACTOR = 1
    INT = 2
    FLOAT = 3
    BOOL = 4
    TEXT = 5


class Emitter:
    """`world` is always the pointer to the engine's context."""

    def __init__(self, context: Any, builder: Any) -> None:
        self.context, self.builder = context, builder

    def cast(self, value: Value, to: Any) -> Any:
        return self.context.cast(self.builder, value.ir, value.type, to)

    def parts(self, value: Value) -> list[Value]:
        return [Value(kind, self.builder.extract_value(value.ir, place)) for place, kind in enumerate(value.type)]

    def pack(self, kind: Any, parts: Sequence[Any]) -> Any:
        packed = self.context.get_value_type(kind)(ir.Undefined)
        for place, part in enumerate(parts):
            packed = self.builder.insert_value(packed, part, place)
        return packed

    def world_of(self, value: Value) -> Any:
        return self.builder.extract_value(value.ir, 0) if isinstance(value.type, ActorType) else value.ir

    def handle(self, actor: Value) -> Any:
        return self.builder.extract_value(actor.ir, 1)

    def species_of(self, actor: Value) -> Any:
        return self.builder.and_(self.handle(actor), WORD(31))

    def load(self, base: Any, name: str, kind: Any = WORD, place: int = 0) -> Any:
        """A field of the context or of a list."""
        address = self.builder.gep(self.builder.bitcast(base, BYTES), [WORD(BOUNDARY[name] + 8 * place)])
        return self.builder.load(self.builder.bitcast(address, kind.as_pointer()))

    def raise_if(self, condition: Any, cls: type[BaseException], message: str) -> None:
        with cgutils.if_unlikely(self.builder, condition):
            self.context.call_conv.return_user_exc(self.builder, cls, (message,))

    def call_address(self, address: int, result: Any, arguments: Sequence[Any]) -> Any:
        kind = ir.FunctionType(result, [argument.type for argument in arguments])
        return self.builder.call(self.builder.inttoptr(WORD(address), kind.as_pointer()), arguments)

    def note(self, what: Note, word: Any) -> None:
        self.call_address(BOUNDARY["note"], ir.VoidType(), [WORD(int(what)), word])

    def verb(self, verb: _native.Verb | str, world: Any, words: Sequence[Any]) -> Any:
        verb, unused = (
            _native.Verb(verb) if isinstance(verb, str) else verb,
            [WORD(ir.Undefined)] * (BOUNDARY["words"] - len(words)),
        )
        result = self.call_address(verb.address, WORD, [world, *words, *unused])
        self.raise_if(cgutils.is_not_null(self.builder, self.load(world, "has_failed")), RuntimeError, "a verb failed")
        return result

    def unless(self, is_usual: Any, usual: Any, otherwise: Callable[[], Any]) -> Any:
        """The usual value, or what a rare way gives."""
        before = self.builder.block
        with cgutils.if_unlikely(self.builder, self.builder.not_(is_usual)):
            other, after = otherwise(), self.builder.block
        merged = self.builder.phi(usual.type)
        merged.add_incoming(usual, before)
        merged.add_incoming(other, after)
        return merged

    def optional(self, kind: Any, is_there: Any, value: Any) -> Any:
        optional = self.context.make_helper(self.builder, types.Optional(kind))
        optional.data, optional.valid = value, is_there
        return optional._getvalue()

    def row(self, world: Any, handle: Any, width: int) -> Any:
        record = self.builder.lshr(self.builder.and_(handle, WORD(2**32 - 1)), WORD(5))
        return self.builder.gep(self.load(world, "rows", WORD.as_pointer()), [self.builder.mul(record, WORD(width))])

    def is_current(self, world: Any, handle: Any, width: int) -> Any:
        """A row begins with the handle of its actor for as long as that lives and keeps its species."""
        return self.builder.icmp_unsigned("==", self.builder.load(self.row(world, handle, width)), handle)

    def address(self, owner: Value, field: Field, width: int) -> Any:
        world = self.world_of(owner)
        if field.home != "row":
            return self.builder.gep(self.load(world, field.home, WORD.as_pointer()), [WORD(field.word)])
        handle = self.handle(owner)
        usual = self.row(world, handle, width)
        row = self.unless(
            self.is_current(world, handle, width),
            usual,
            lambda: self.row(world, self.verb("current_actor", world, [handle]), width),
        )
        return self.builder.gep(row, [WORD(1 + field.word)])

    def expect_to_change(self, world: Any) -> None:
        with cgutils.if_unlikely(self.builder, cgutils.is_null(self.builder, self.load(world, "can_change"))):
            self.verb("expect_to_change", world, [])

    def index(self, world: Any, where: Value) -> Any:
        """The place in a layer of a cell, or of the one under a point."""

        def place_of(row: Any, col: Any) -> Any:
            return self.builder.add(
                self.builder.mul(self.builder.sub(row, WORD(1)), cols), self.builder.sub(col, WORD(1))
            )

        rows, cols = self.load(world, "grid_rows"), self.load(world, "grid_cols")
        if where.type == VECTOR:
            return place_of(
                self.verb("cell_under", world, self.words(where, Holds("Vector"))), self.load(world, "second")
            )
        row, col = self.words(where, Holds("Cell"))
        are_within = [
            self.builder.icmp_unsigned("<", self.builder.sub(at, WORD(1)), side)
            for at, side in [(row, rows), (col, cols)]
        ]
        return self.unless(
            self.builder.and_(*are_within),
            place_of(row, col),
            lambda: place_of(self.verb("locate_cell", world, [row, col]), self.load(world, "second")),
        )

    def words(self, value: Value, holds: Holds) -> list[Any]:
        """For a value of any kind but an actor."""
        if isinstance(value.type, types.Optional):
            return self.words(self.present(value, TypeError, f"a {holds} is needed here, and this is None"), holds)
        if holds.width == 2:
            return [
                word
                for part in self.parts(value)
                for word in self.words(part, Holds("Int" if holds.kind == "Cell" else "Float"))
            ]
        if holds.kind == "Float":
            return [self.builder.bitcast(self.cast(value, types.float64), WORD)]
        place = WORD(0)
        for number, member in enumerate(holds.members):
            is_it = self.context.generic_compare(
                self.builder, operator.eq, (value.type.dtype,) * 2, (value.ir, value.ir.type(member.value))
            )
            place = self.builder.select(is_it, WORD(number), place)
        return [place if holds.members else self.cast(value, types.int64)]

    def value(self, words: Sequence[Any], holds: Holds, kind: Any) -> Any:
        """The other way."""
        if holds.width == 2:
            return self.pack(kind, words if kind == CELL else [self.builder.bitcast(word, REAL) for word in words])
        value = words[0]
        for number, member in enumerate(holds.members):
            own = self.context.get_constant(kind.dtype, member.value)
            value = (
                self.builder.select(self.builder.icmp_unsigned("==", words[0], WORD(number)), own, value)
                if number
                else own
            )
        return (
            self.builder.bitcast(value, REAL)
            if holds.kind == "Float"
            else cgutils.is_not_null(self.builder, value)
            if holds.kind == "Bool"
            else value
        )

    def truth(self, value: Value) -> Any:
        """That of an optional value."""
        optional = self.context.make_helper(self.builder, value.type, value.ir)
        return self.unless(
            cgutils.is_null(self.builder, optional.valid),
            cgutils.false_bit,
            lambda: self.context.is_true(self.builder, value.type.type, optional.data),
        )

    def present(self, value: Value, cls: type[BaseException], message: str) -> Value:
        """What an optional value holds."""
        if not isinstance(value.type, types.Optional):
            return value
        optional = self.context.make_helper(self.builder, value.type, value.ir)
        self.raise_if(self.builder.not_(cgutils.as_bool_bit(self.builder, optional.valid)), cls, message)
        return Value(value.type.type, optional.data)
