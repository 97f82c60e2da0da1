"""What each attribute, call and operator of Floe's types means. Where species differ in one, the actor's decides."""

from __future__ import annotations

import difflib
import inspect
import operator
from collections.abc import Callable, Mapping, Sequence
from types import FunctionType
from typing import TYPE_CHECKING, Any

from numba.core import cgutils, types
from numba.core.typing.typeof import Purpose, typeof

from floe import _idioms, _native
from floe import math as portable
from floe._compiler import storage, verbs
from floe._compiler.emitting import REAL, WORD, Emitter
from floe._compiler.kinds import CELL, VECTOR, ActorType, CallType, GroupType, ListType, Plan, Value, WorldType, inner
from floe._faults import Line
from floe._holds import Holds
from floe._schema import Field
from floe.actor import Actor
from floe.dice import Dice
from floe.layers import Layer
from floe.model import Links, Model
from floe.values import Cell, Vector

if TYPE_CHECKING:
    from floe._compiler.compiler import Compiler

OPERATORS: dict[Any, str] = {
    **dict.fromkeys([operator.add, operator.iadd], "add"),
    **dict.fromkeys([operator.sub, operator.isub], "sub"),
    **dict.fromkeys([operator.mul, operator.imul], "mul"),
    **dict.fromkeys([operator.truediv, operator.itruediv], "truediv"),
    operator.neg: "neg",
    operator.contains: "contains",
}
_MISSING = object()
_ELSEWHERE = {
    "random": "fraction", "choice": "pick", "choices": "weighted", "randint": "between", "randrange": "below",
    "gauss": "normal", "pos": "cell", "unique_id": "id", "remove": "die", "steps": "tick", "agents": "actors",
}  # fmt: skip
"""What `random` and Mesa call some of the verbs."""


class Planner:
    def __init__(self, compiler: Compiler) -> None:
        self.compiler, self.schema, self.refusal = compiler, compiler.schema, compiler.refusal
        self.width = 1 + sum(field.holds.width for field in self.schema.fields.values())
        self.anyone = ActorType(self, (1 << len(self.schema.species)) - 1)
        self.model = WorldType(self, self.schema.model.__name__, self.schema.instance)

    def name_of(self, species: int) -> str:
        return " | ".join(cls.__name__ for _, cls in self._among(species)) or "nobody"

    def _among(self, species: int) -> list[tuple[int, type]]:
        return [(number, cls) for number, cls in enumerate(self.schema.species) if species >> number & 1]

    def typeof(self, value: Any) -> Any:
        return typeof(value, Purpose.constant)

    def type_of_global(self, value: Any) -> Any:
        """None unless it is a dict, a function or a class of the rules' or of Floe's."""
        if isinstance(value, type) and issubclass(value, Actor):
            return GroupType(self, (value._word or 0) & self.anyone.species, value)
        if isinstance(value, _idioms.Table):
            return WorldType(self, "a dict", value)
        if value in (Model, *self.schema.model.__mro__[:-1]):
            return GroupType(self, 0, value)
        is_ours = isinstance(value, FunctionType) and (
            value in self.schema.copy.functions or value.__module__.partition(".")[0] == "floe"
        )
        return (
            CallType(self, value) if is_ours or value in (Cell, Vector) or isinstance(value, _native.Function) else None
        )

    def constant(self, value: Any) -> Plan:
        kind = self.typeof(value)
        return Plan(kind, lambda out, _: out.context.get_constant_generic(out.builder, kind, value))

    def _by_species(self, owner: Any, name: str, plan: Callable[[Any, Any], Plan]) -> Plan:
        """Plans with what the owner's class has under a name, once for each class that differs in that."""
        if not isinstance(owner, ActorType):
            cls: Any = (
                owner.cls
                if isinstance(owner, GroupType)
                else type(owner.thing)
                if isinstance(owner, WorldType)
                else owner.instance_class
            )
            if (member := self._member(cls, name)) is _MISSING:
                raise self._no_such(
                    str(owner if isinstance(owner, GroupType | WorldType) else cls.__name__), name, [cls]
                )
            return plan(owner, member)
        groups: dict[int, tuple[Any, int]] = {}
        for number, cls in self._among(owner.species):
            if (member := self._member(cls, name)) is not _MISSING:
                groups[id(member)] = (member, groups.get(id(member), (None, 0))[1] | 1 << number)
        plans = {species: plan(ActorType(self, species), member) for member, species in groups.values()}
        if not plans:
            raise self._no_such(str(owner), name, [cls for _, cls in self._among(owner.species)])
        return plans[owner.species] if owner.species in plans else self._switch(plans, name)

    def _member(self, cls: Any, name: str) -> Any:
        member = inspect.getattr_static(cls, name, _MISSING)
        if isinstance(member, _native.Slot):
            return (
                self.schema.fields[name] if issubclass(cls, Actor) else (self.schema.globals | self.schema.params)[name]
            )
        return member

    def _no_such(self, owner: str, name: str, classes: Sequence[Any]) -> Exception:
        likely = difflib.get_close_matches(
            name, [known for cls in classes for known in dir(cls) if known[0] != "_"], 1, 0.75
        )
        likely = likely or [known for cls in classes if hasattr(cls, known := _ELSEWHERE.get(name, "?"))]
        advice = f"a field is declared in its class, as in `{name}: float`"
        if not all(issubclass(cls, Actor | Model) for cls in classes):
            advice = "it has " + ", ".join(known for known in dir(classes[0]) if known[0] != "_")
        return self.refusal(f"{owner} has no `{name}`: {f'did you mean `{likely[0]}`?' if likely else advice}")

    def _switch(self, plans: Mapping[int, Plan], name: str) -> Plan:
        result = self.compiler.typing.unify_types(*(plan.result for plan in plans.values()))
        if result is None:
            raise self.refusal(f"`{name}` is of one type in some species and of another in others: make them alike")

        def emit(out: Emitter, values: list[Value]) -> Any:
            builder = out.builder
            merged, lacking, end = (
                cgutils.alloca_once(builder, out.context.get_value_type(result)),
                builder.append_basic_block(),
                builder.append_basic_block(),
            )
            switch = builder.switch(out.species_of(values[0]), lacking)
            for species, plan in plans.items():
                builder.position_at_end(builder.append_basic_block())
                for number, _ in self._among(species):
                    switch.add_case(WORD(number), builder.block)
                value = plan.emit(out, [Value(ActorType(self, species), values[0].ir), *values[1:]])
                builder.store(
                    out.context.get_dummy_value() if value is None else out.cast(Value(plan.result, value), result),
                    merged,
                )
                builder.branch(end)
            builder.position_at_end(lacking)
            out.context.call_conv.return_user_exc(builder, AttributeError, (f"this actor's species has no `{name}`",))
            builder.position_at_end(end)
            return builder.load(merged)

        return Plan(result, emit)

    def attribute(self, owner: Any, name: str) -> Plan:
        if name == "__call__" and isinstance(owner, GroupType):
            raise self.refusal("an actor is made by the model's `spawn` or `scatter`, not by calling its class")

        def plan(own: Any, member: Any) -> Plan:
            if isinstance(member, Field):
                return storage.load_field(self, member)
            if isinstance(member, property):
                return self._call(member.fget, [own], {})
            if isinstance(member, staticmethod) or isinstance(member, FunctionType) and isinstance(own, GroupType):
                return self.constant(getattr(member, "__func__", member))
            if isinstance(member, FunctionType):
                return Plan(CallType(self, name, owner), lambda _, values: values[0].ir)
            if isinstance(member, Model | Layer | Links | Dice):
                return Plan(
                    self.model if name == "model" else WorldType(self, name, member),
                    lambda out, values: out.world_of(values[0]),
                )
            return self.constant(member)

        return self._by_species(owner, name, plan)

    def assignment(self, owner: Any, name: str, kind: Any) -> Plan:
        def plan(own: Any, member: Any) -> Plan:
            if not isinstance(member, Field) or isinstance(own, GroupType):
                raise self.refusal(
                    f"`{name}` is no field of {own}, so it cannot be set: "
                    f"a field has an annotation in its class, as in `{name}: float`"
                )
            return storage.store_field(self, member, kind)

        return self._by_species(owner, name, plan)

    def call(self, callee: CallType, arguments: Sequence[Any], keywords: Mapping[str, Any]) -> Plan:
        """Its operands are what it is bound to, if it is, and then the arguments in the order written."""
        if callee.owner is None:
            return self._call(callee.target, arguments, keywords)
        return self._by_species(
            callee.owner, callee.target, lambda own, member: self._call(member, [own, *arguments], keywords)
        )

    def _call(self, target: Any, arguments: Sequence[Any], keywords: Mapping[str, Any]) -> Plan:
        if isinstance(target, _native.Function):
            return Plan(
                types.float64,
                lambda out, values: out.call_address(
                    target.address, REAL, [out.cast(it, types.float64) for it in values]
                ),
            )
        if target is _idioms.power:
            target = (
                _idioms.whole_power if all(verbs.can_hold(Holds("Int"), kind) for kind in arguments) else portable.pow
            )
        signature, operands = inspect.signature(target), [*arguments, *keywords.values()]
        try:
            bound = signature.bind(
                *range(len(arguments)), **dict(zip(keywords, range(len(arguments), len(operands)), strict=True))
            )
        except TypeError as error:
            raise self.refusal(f"`{target.__name__}` cannot be called like this: {error}") from None
        sources, having = [], {}
        for name, parameter in signature.parameters.items():
            if parameter.kind == parameter.VAR_KEYWORD and hasattr(target, "binding"):
                having = bound.arguments.get(name, {})
            elif parameter.kind in (parameter.VAR_KEYWORD, parameter.VAR_POSITIONAL):
                raise self.refusal(f"`{target.__name__}` takes `*` or `**` arguments: name each instead")
            else:
                sources.append(
                    _operand(operands, bound.arguments[name])
                    if name in bound.arguments
                    else self.constant(parameter.default)
                )
        given = [source.result for source in sources]
        sources += [_operand(operands, place) for place in having.values()]
        if hasattr(target, "binding"):
            plan = verbs.plan(self, target.binding, given, {name: operands[place] for name, place in having.items()})
        else:
            plan = self._built_in(target, given) or self.compiler.function(target, tuple(map(types.unliteral, given)))
        if plan.result == types.none and vars(target).keys() & {"metric", "ending", "look"}:
            line = Line(target.__code__.co_filename, target.__code__.co_firstlineno)
            raise self.refusal(f"`{target.__name__}` gives None: is a `return` missing?", line)
        return Plan(
            plan.result,
            lambda out, values: plan.emit(out, [Value(source.result, source.emit(out, values)) for source in sources]),
        )

    def _built_in(self, target: Any, given: Sequence[Any]) -> Plan | None:
        if target in (Cell, Vector):
            kind = CELL if target is Cell else VECTOR
            if not verbs.can_hold(Holds(target.__name__), types.Tuple(given)):
                raise self.refusal(f"a `{target.__name__}` is made of two {'ints' if target is Cell else 'numbers'}")
            return Plan(kind, lambda out, values: out.pack(kind, [out.cast(it, kind.dtype) for it in values]))
        if target is _idioms.show:
            return Plan(types.none, lambda out, values: self.compiler.show(out, values[0]))
        if target not in (_idioms.is_instance, _idioms.class_of):
            return None
        actor = inner(given[0])
        if not isinstance(actor, ActorType) or any(verbs.species_in(group) is None for group in given[1:]):
            raise self.refusal("a compiled rule can ask `isinstance` and `type` only of actors")
        if target is _idioms.is_instance:
            return Plan(types.boolean, lambda out, values: self._is_instance(out, *values))
        return Plan(
            GroupType(self, actor.species, None),
            lambda out, values: self._class_of(out, out.present(values[0], TypeError, "None is not an actor")),
        )

    def _is_instance(self, out: Emitter, actor: Value, group: Value) -> Any:
        kind = types.Optional(self.anyone)
        optional = out.context.make_helper(out.builder, kind, out.cast(actor, kind))
        bit = out.builder.lshr(verbs.group_word(out, group), out.species_of(Value(self.anyone, optional.data)))
        return out.builder.and_(
            cgutils.as_bool_bit(out.builder, optional.valid), out.builder.trunc(bit, cgutils.bool_t)
        )

    def _class_of(self, out: Emitter, actor: Value) -> Any:
        word = WORD(0)
        for number, cls in self._among(actor.type.species):
            word = out.builder.select(
                out.builder.icmp_unsigned("==", out.species_of(actor), WORD(number)), WORD(vars(cls)["_word"]), word
            )
        return word

    def item(self, owner: Any, key: Any) -> Plan:
        """Of a layer or a dict."""
        if not is_a_table(owner):
            return storage.load_cell(self, owner, key)
        if isinstance(key, types.Literal) and key.literal_value in owner.thing.entries:
            return self.constant(owner.thing.entries[key.literal_value])
        return self._call(_idioms.Table.__getitem__, [owner, key], {})

    def operator(self, function: Any, operands: Sequence[Any]) -> Plan | None:
        """None unless it looks in a dict or a verb's list, or an operand is a cell or a vector with such a method."""
        name, kinds = OPERATORS[function], [inner(kind) for kind in operands]
        if function is operator.contains:
            test = _idioms.Table.__contains__ if is_a_table(operands[0]) else _idioms.contains
            return self._call(test, operands, {}) if isinstance(operands[0], ListType | WorldType) else None
        for method, order in [(f"__{name}__", 1), (f"__r{name}__", -1)][: len(kinds)]:
            owner = kinds[::order][0]
            if owner in (CELL, VECTOR) and method in vars(owner.instance_class):
                return _arithmetic(self._call(getattr(owner.instance_class, method), kinds[::order], {}), order)
        return None


def is_a_table(kind: Any) -> bool:
    return isinstance(kind, WorldType) and isinstance(kind.thing, _idioms.Table)


def _arithmetic(method: Plan, order: int) -> Plan:
    def emit(out: Emitter, values: list[Value]) -> Any:
        return method.emit(out, [out.present(it, TypeError, "None has no arithmetic") for it in values[::order]])

    return Plan(method.result, emit)


def _operand(operands: Sequence[Any], place: int) -> Plan:
    return Plan(operands[place], lambda _, values: values[place].ir)
