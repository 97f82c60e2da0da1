"""The plan of a call to a verb, from the kinds of its arguments and of its result."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from numba.core import types

from floe import _native
from floe._compiler.emitting import REAL, WORD, Emitter
from floe._compiler.kinds import CELL, VECTOR, ActorType, GroupType, ListType, Plan, Value, WorldType, inner
from floe._holds import Holds
from floe._verbs import NONE, Binding
from floe.layers import Layer
from floe.model import Links

if TYPE_CHECKING:
    from floe._compiler.plans import Planner

_PLAIN = {"Int": types.int64, "Float": types.float64, "Bool": types.boolean, "Cell": CELL, "Vector": VECTOR}


def type_of(holds: Holds, planner: Planner) -> Any:
    if holds.members:
        return planner.typeof(holds.members[0])
    return _PLAIN.get(holds.kind) or types.Optional(planner.anyone)


def can_hold(holds: Holds, kind: Any) -> bool:
    kind = types.unliteral(inner(kind))
    if holds.members:
        return isinstance(kind, types.EnumMember) and kind.instance_class is type(holds.members[0])
    if holds.kind == "OptionalActor":
        return isinstance(kind, ActorType | types.NoneType)
    if holds.width == 2:
        return (
            isinstance(kind, types.BaseTuple)
            and len(kind) == 2
            and all(can_hold(Holds("Int" if holds.kind == "Cell" else "Float"), part) for part in kind)
        )
    wholes = (types.Boolean,) if holds.kind == "Bool" else (types.Boolean, types.Integer, types.IntEnumMember)
    return isinstance(kind, wholes) or holds.kind == "Float" and isinstance(kind, types.Float)


def species_in(kind: Any) -> int | None:
    """Those that a class, or a tuple of classes, may stand for."""
    parts = list(kind) if isinstance(kind, types.BaseTuple) else [kind]
    species = 0
    for part in parts:
        if not isinstance(part, GroupType):
            return None
        species |= part.species
    return species


def group_word(out: Emitter, group: Value) -> Any:
    word = WORD(0)
    for part in out.parts(group) if isinstance(group.type, types.BaseTuple) else [group]:
        word = out.builder.or_(word, part.ir)
    return word


def plan(planner: Planner, binding: Binding, given: Sequence[Any], having: Mapping[str, Any]) -> Plan:
    """Its operands are one for each parameter, and then the value of a filter if it has one."""
    field, owner = planner.schema.filter_field(having), given[0]
    operands, kinds = (
        [*given, *having.values()],
        [kind for kind in binding.kinds if kind != "Filter"] + ["Filter"] * len(having),
    )
    held = owner.thing._holds if isinstance(owner, WorldType) and isinstance(owner.thing, Layer) else None
    special = {"Value": held, "Filter": field.holds if field else None, "Reach": Holds("Int")}
    holdings = [Holds(kind) if kind in _PLAIN else special.get(kind) for kind in kinds]
    for name, kind, holds, operand in zip(
        [*list(binding.signature.parameters)[: len(given)], *having], kinds, holdings, operands, strict=True
    ):
        if not (can_hold(holds, operand) if holds else _fits(kind, operand)):
            wanted = holds or {
                "Field": "field's name in quotes",
                "Cause": "word in quotes",
                "Group": "species",
                "Links": "`floe.Links` of the model",
            }.get(kind, kind.lower())
            raise planner.refusal(f"`{name}` must be a {wanted}, and this is {types.unliteral(operand)}")
    groups = [species for species in map(species_in, operands) if species is not None]
    found = (
        ActorType(planner, groups[0])
        if groups
        else owner
        if binding.signature.return_annotation == "Self | None"
        else planner.anyone
    )
    output = binding.native.output
    lists = {"Actors": found, "Turns": found, "Cells": CELL, "Ways": types.Tuple([found, VECTOR])}
    plain = output.removeprefix("Optional")
    present = (
        ListType(planner, output, lists[output])
        if output in lists
        else found
        if plain == "Actor"
        else _PLAIN.get(plain, types.none)
    )

    def words_of(out: Emitter, kind: str, holds: Holds | None, value: Value) -> list[Any]:
        if holds:
            words = out.words(value, holds)
            if kind == "Value" and holds.kind != "Float":
                return [out.builder.bitcast(out.builder.sitofp(words[0], REAL), WORD)]
            return [WORD(field.word), *words] if kind == "Filter" and field else words
        if kind == "Actor":
            return [out.handle(out.present(value, TypeError, "None is not an actor"))]
        if kind in ("Group", "Species"):
            return [group_word(out, value)]
        if kind in ("Field", "Cause"):
            word_of = planner.schema.number_field if kind == "Field" else _native.cause_word
            return [WORD(word_of(operands[kinds.index(kind)].literal_value))]
        return [WORD(value.type.thing._word)] if kind else []

    def emit(out: Emitter, values: list[Value]) -> Any:
        words = [word for operand in zip(kinds, holdings, values, strict=True) for word in words_of(out, *operand)]
        world = out.world_of(values[0])
        word = out.verb(
            binding.native, world, words + [WORD(NONE), WORD(0)] * ("Filter" in binding.kinds and not field)
        )
        if output in lists:
            address = out.builder.inttoptr(word, out.context.get_value_type(present).elements[0])
            return out.pack(present, [address, world, words[0] if output == "Turns" else WORD(0)])
        if plain == "Nothing":
            return out.context.get_dummy_value()
        value = (
            out.pack(present, [world, word])
            if plain == "Actor"
            else out.value([word, out.load(world, "second")], Holds(plain), present)
        )
        return (
            value
            if plain == output
            else out.optional(present, out.builder.icmp_unsigned("!=", word, WORD(NONE)), value)
        )

    return Plan(present if plain == output else types.Optional(present), emit)


def _fits(kind: str, given: Any) -> bool:
    match kind:
        case "Actor":
            return isinstance(inner(given), ActorType)
        case "Group" | "Species":
            return species_in(given) is not None and (kind == "Group" or isinstance(given, GroupType))
        case "Field" | "Cause":
            return isinstance(given, types.StringLiteral)
        case "Layer" | "Links":
            return isinstance(given, WorldType) and isinstance(given.thing, Layer if kind == "Layer" else Links)
    return True
