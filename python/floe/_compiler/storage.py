"""The plans for reading and writing fields and layers."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from llvmlite import ir
from numba.core import cgutils, types

from floe._compiler.emitting import REAL, WORD, Emitter
from floe._compiler.kinds import VECTOR, Plan, Value, WorldType
from floe._compiler.verbs import can_hold, type_of
from floe._holds import Holds
from floe._schema import Field
from floe._verbs import NONE

if TYPE_CHECKING:
    from floe._compiler.plans import Planner


def load_field(planner: Planner, field: Field) -> Plan:
    kind = type_of(field.holds, planner)

    def emit(out: Emitter, values: list[Value]) -> Any:
        address, world = out.address(values[0], field, planner.width), out.world_of(values[0])
        words = [out.builder.load(out.builder.gep(address, [WORD(word)])) for word in range(field.holds.width)]
        if field.holds.kind != "OptionalActor":
            return out.value(words, field.holds, kind)
        handle = out.verb("find", world, words)
        return out.optional(
            kind.type, out.builder.icmp_unsigned("!=", handle, WORD(NONE)), out.pack(kind.type, [world, handle])
        )

    return Plan(kind, emit)


def store_field(planner: Planner, field: Field, kind: Any) -> Plan:
    if field.home == "params":
        raise planner.refusal(
            f"a rule cannot change the parameter `{field.name}`: keep what changes in an annotated attribute"
        )
    if not can_hold(field.holds, kind):
        raise planner.refusal(f"the field `{field.name}` holds a {field.holds}, and this is {types.unliteral(kind)}")

    def emit(out: Emitter, values: list[Value]) -> None:
        (owner, value), world = values, out.world_of(values[0])
        out.expect_to_change(world)
        words = (
            _id_words(out, planner, world, value)
            if field.holds.kind == "OptionalActor"
            else out.words(value, field.holds)
        )
        address = out.address(owner, field, planner.width)
        for place, word in enumerate(words):
            out.builder.store(word, out.builder.gep(address, [WORD(place)]))

    return Plan(types.none, emit)


def _id_words(out: Emitter, planner: Planner, world: Any, value: Value) -> list[Any]:
    kind = types.Optional(planner.anyone)
    actor, words = (
        out.context.make_helper(out.builder, kind, out.cast(value, kind)),
        [cgutils.alloca_once_value(out.builder, WORD(0)) for _ in range(2)],
    )
    with out.builder.if_then(cgutils.as_bool_bit(out.builder, actor.valid)):
        for place, word in enumerate(words):
            out.builder.store(
                out.verb("id_word", world, [out.handle(Value(planner.anyone, actor.data)), WORD(place)]), word
            )
    return [out.builder.load(word) for word in words]


def _cell_address(out: Emitter, layer: Value, where: Value) -> Any:
    holds = layer.type.thing._holds
    stored = REAL if holds.kind == "Float" else ir.IntType(8 if holds.members or holds.kind == "Bool" else 32)
    index = out.index(layer.ir, out.present(where, TypeError, "a cell is needed here, and this is None"))
    return out.builder.gep(out.load(layer.ir, "layer_values", stored.as_pointer(), layer.type.thing._word), [index])


def _expect_a_place(planner: Planner, where: Any) -> None:
    if not can_hold(Holds("Cell"), where) and where != VECTOR:
        raise planner.refusal(f"a layer is indexed by a cell or a `floe.Vector`, and this is {types.unliteral(where)}")


def load_cell(planner: Planner, layer: WorldType, where: Any) -> Plan:
    _expect_a_place(planner, where)
    holds, kind = layer.thing._holds, type_of(layer.thing._holds, planner)

    def emit(out: Emitter, values: list[Value]) -> Any:
        stored = out.builder.load(_cell_address(out, *values))
        if holds.kind == "Float":
            return stored
        return out.value(
            [out.builder.zext(stored, WORD) if stored.type.width == 8 else out.builder.sext(stored, WORD)], holds, kind
        )

    return Plan(kind, emit)


def store_cell(planner: Planner, layer: WorldType, where: Any, kind: Any) -> Plan:
    _expect_a_place(planner, where)
    holds = layer.thing._holds
    if not can_hold(holds, kind):
        raise planner.refusal(f"this layer holds a {holds}, and this is {types.unliteral(kind)}")

    def emit(out: Emitter, values: list[Value]) -> None:
        out.expect_to_change(values[0].ir)
        [word], address = out.words(values[2], holds), _cell_address(out, values[0], values[1])
        stored = (
            out.builder.bitcast(word, REAL) if holds.kind == "Float" else out.builder.trunc(word, address.type.pointee)
        )
        if stored.type == ir.IntType(32):
            out.raise_if(
                out.builder.icmp_signed("!=", out.builder.sext(stored, WORD), word),
                OverflowError,
                "a layer of ints holds 32 bits",
            )
        out.builder.store(stored, address)

    return Plan(types.none, emit)
