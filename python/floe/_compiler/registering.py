"""Tells numba's type inference of Floe's types. For any other code in the process, numba stays as it was."""

import operator
from types import FunctionType
from typing import Any

from numba.core import cgutils, types
from numba.core.imputils import lower_constant
from numba.core.typing import signature
from numba.core.typing.templates import AbstractTemplate, AttributeTemplate, infer_getattr, infer_global
from numba.core.typing.typeof import typeof_impl
from numba.extending import lower_builtin, lower_cast, overload, type_callable

from floe import _idioms, _native
from floe._compiler import lists, storage
from floe._compiler.emitting import WORD
from floe._compiler.kinds import CELL, VECTOR, ActorType, CallType, GroupType, WorldType, inner
from floe._compiler.plans import OPERATORS, Planner, is_a_table
from floe.layers import Layer

__all__ = ["active", "is_a_layer", "lists"]

active: list[Planner] = []
"""That of the model that is being compiled, under numba's lock."""


def _type_globals(cls: type) -> None:
    usual = typeof_impl.dispatch(cls)
    typeof_impl.register(cls)(
        lambda value, how: (active[0].type_of_global(value) if active else None) or usual(value, how)
    )


_cls: type
for _cls in (type, FunctionType, _native.Function, _idioms.Table):
    _type_globals(_cls)


def _attribute(_: Any, owner: Any, name: str) -> Any:
    is_own = not isinstance(owner, types.NamedUniTuple) or owner in (CELL, VECTOR) and name not in owner.fields
    return active[0].attribute(owner, name).result if active and is_own else None


for _cls in (ActorType, GroupType, WorldType, types.NamedUniTuple):
    infer_getattr(type("Attributes", (AttributeTemplate,), {"key": _cls, "generic_resolve": _attribute}))


def is_a_layer(kind: Any) -> bool:
    return isinstance(kind, WorldType) and isinstance(kind.thing, Layer)


def _operator(template: Any, operands: Any, _: Any) -> Any:
    plan = active[0].operator(template.key, operands) if active else None
    return plan and signature(plan.result, *operands)


def _item(template: Any, operands: Any, _: Any) -> Any:
    owner, is_read = operands[0], template.key is operator.getitem
    if is_a_layer(owner) or is_a_table(owner) and is_read:
        plan = owner.planner.item(*operands) if is_read else storage.store_cell(owner.planner, *operands)
        return signature(plan.result, *operands)
    return None


@overload(list, strict=False)
def _members(cls: Any) -> Any:
    if active and isinstance(cls, types.EnumClass):
        members = tuple(cls.instance_class)
        return lambda cls: list(members)
    return None


for _function in [*OPERATORS, operator.getitem, operator.setitem]:
    infer_global(_function)(
        type(
            "Operator",
            (AbstractTemplate,),
            {"key": _function, "generic": _operator if _function in OPERATORS else _item, "prefer_literal": True},
        )
    )

for _cls in (CallType, WorldType):
    lower_constant(_cls)(lambda context, *_: context.get_dummy_value())
lower_constant(GroupType)(lambda _, __, kind, cls: WORD(getattr(cls, "_word", 0)))
lower_cast(ActorType, ActorType)(lambda _, __, ___, ____, value: value)
lower_cast(GroupType, GroupType)(lambda _, __, ___, ____, value: value)
for _function in (bool, operator.not_):
    type_callable(_function)(
        lambda _: lambda value: types.boolean if active and isinstance(value, ActorType | types.Optional) else None
    )
lower_builtin(bool, ActorType)(lambda *_: cgutils.true_bit)
lower_builtin(operator.not_, ActorType)(lambda *_: cgutils.false_bit)


def identity(context: Any, builder: Any, kind: Any, value: Any) -> Any:
    """A word that is the same only for the same actor, the same class, or None."""
    if isinstance(kind, types.Optional):
        optional = context.make_helper(builder, kind, value)
        return builder.select(
            cgutils.as_bool_bit(builder, optional.valid), identity(context, builder, kind.type, optional.data), WORD(-1)
        )
    return (
        WORD(-1)
        if kind == types.none
        else builder.lshr(builder.extract_value(value, 1), WORD(32))
        if isinstance(kind, ActorType)
        else value
    )


def are_compared_by_identity(*kinds: Any) -> bool:
    present = [inner(kind) for kind in kinds if kind != types.none]
    return bool(present) and any(all(isinstance(kind, cls) for kind in present) for cls in (ActorType, GroupType))


COMPARISONS = {operator.eq: "==", operator.is_: "==", operator.ne: "!=", operator.is_not: "!="}

for _function in (operator.eq, operator.ne):
    type_callable(_function)(
        lambda _: lambda one, other: types.boolean if are_compared_by_identity(one, other) else None
    )
    lower_builtin(_function, ActorType, ActorType)(
        lambda context, builder, call, values, sign=COMPARISONS[_function]: builder.icmp_unsigned(
            sign, *(identity(context, builder, *it) for it in zip(call.args, values, strict=True))
        )
    )
