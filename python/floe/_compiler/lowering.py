"""numba's lowering, with Floe's plans, with Python's errors where numba would carry on, and with the line of each."""

import math
import operator
from collections.abc import Sequence
from typing import Any

from llvmlite import ir as llvm
from numba.core import cgutils, ir, types
from numba.core.lowering import Lower

from floe._compiler import registering, storage
from floe._compiler.emitting import REAL, WORD, Emitter, Note
from floe._compiler.kinds import CELL, VECTOR, ActorType, CallType, GroupType, Plan, Value, WorldType, inner
from floe._compiler.plans import OPERATORS, is_a_table
from floe._faults import Line

_OVERFLOW = "this int has outgrown the 64 bits that it has in a compiled rule"
_CHECKED = {
    "add": "sadd_with_overflow",
    "sub": "ssub_with_overflow",
    "mul": "smul_with_overflow",
    "neg": "ssub_with_overflow",
}
_NUMBERS = (types.Boolean, types.Integer, types.Float)
_NO_ORDER = "a set has no order that could be repeated: keep a list beside it"
_ADDING = ("list.append", "list.insert", "set.add")
_TO_WHOLE = (int, round, math.floor, math.ceil, math.trunc)


def _is_unset(value: Any) -> bool:
    return isinstance(value, ir.Expr) and value.op in ("null", "undef")


def _is_cut(item: Any, held: Any) -> bool:
    item, held = inner(item), inner(held)
    if isinstance(item, types.BaseTuple) and isinstance(held, types.BaseTuple):
        return any(map(_is_cut, item, held))
    ranks = [next((n for n, cls in enumerate(_NUMBERS) if isinstance(it, cls)), None) for it in (item, held)]
    return ranks[0] is not None and ranks[1] is not None and ranks[0] > ranks[1]


class RuleLowering(Lower):
    def init(self) -> None:
        super().init()
        self.planner = registering.active[0]
        self.set_flags: dict[str, Any] = {}
        """For each variable that may be read before it is set, whether it has been."""
        assignments = [it for block in self.blocks.values() for it in block.find_insts(ir.Assign)]
        while more := [
            it
            for it in assignments
            if it.target.name not in self.set_flags
            and (_is_unset(it.value) or isinstance(it.value, ir.Var) and it.value.name in self.set_flags)
        ]:
            self.set_flags |= dict.fromkeys(it.target.name for it in more)

    @property
    def out(self) -> Emitter:
        return Emitter(self.context, self.builder)

    def values(self, variables: Sequence[Any]) -> list[Value]:
        return [Value(self.typeof(it.name), self.loadvar(it.name)) for it in variables]

    def follow(self, plan: Plan, values: list[Value], kind: Any) -> Any:
        result = plan.emit(self.out, values)
        return self.context.get_dummy_value() if result is None else self.out.cast(Value(plan.result, result), kind)

    def lower_inst(self, inst: Any) -> None:
        self.planner.compiler.line = Line(inst.loc.filename, inst.loc.line)
        first, known = self.builder.block, len(self.function.blocks)
        self.check_set(inst)
        if isinstance(inst, ir.SetAttr) and isinstance(
            inner(self.typeof(inst.target.name)), ActorType | WorldType | GroupType
        ):
            owner, value = self.values([inst.target, inst.value])
            owner = self.out.present(owner, AttributeError, f"'NoneType' object has no attribute '{inst.attr}'")
            self.planner.assignment(owner.type, inst.attr, value.type).emit(self.out, [owner, value])
        elif isinstance(inst, ir.SetItem | ir.StaticSetItem) and registering.is_a_layer(self.typeof(inst.target.name)):
            values = self.values(
                [inst.target, inst.index if isinstance(inst, ir.SetItem) else inst.index_var, inst.value]
            )
            storage.store_cell(self.planner, *(it.type for it in values)).emit(self.out, values)
        else:
            if isinstance(inst, ir.SetItem | ir.StaticSetItem):
                self.check_kept_whole(self.typeof(inst.target.name), self.typeof(inst.value.name))
            super().lower_inst(inst)
        exits = [block for block in [first, *self.function.blocks[known:]] if isinstance(block.terminator, llvm.Ret)]
        for block in exits if not isinstance(inst, ir.Return) else ():
            self.note_the_way_out(block)

    def check_kept_whole(self, container: Any, item: Any) -> None:
        """numba would cut a number down to the type of those that are there."""
        if isinstance(container, types.List | types.DictType | types.Set):
            held = container.value_type if isinstance(container, types.DictType) else container.dtype
            if _is_cut(types.unliteral(item), held):
                raise self.planner.refusal(
                    f"what holds {held} would cut down this {types.unliteral(item)}: "
                    "start it with floats, as in `[0.0] * n`"
                )

    def note_the_way_out(self, block: Any) -> None:
        """Only a failure pays for knowing its line."""
        out = Emitter(self.context, llvm.IRBuilder(block))
        out.builder.position_before(block.terminator)
        out.note(Note.LINE, WORD(self.planner.compiler.remember(self.planner.compiler.line)))
        if self.fndesc.argtypes and isinstance(self.fndesc.argtypes[0], ActorType):
            out.note(Note.ACTOR, out.handle(Value(self.fndesc.argtypes[0], self.fnargs[0])))

    def check_set(self, inst: Any) -> None:
        """numba takes a variable that was never set for zero, which for an actor would be a wild pointer."""

        def flag(name: str) -> Any:
            self.set_flags[name] = self.set_flags[name] or cgutils.alloca_once(self.builder, cgutils.bool_t)
            return self.set_flags[name]

        is_assignment = isinstance(inst, ir.Assign)
        is_copy = is_assignment and isinstance(inst.value, ir.Var)
        whole = inst.value if is_assignment else inst
        is_reading = isinstance(whole, ir.Expr) or not is_assignment and not isinstance(inst, ir.Del)
        read = whole.list_vars() if is_reading else []
        for name in (it.name for it in read if it.name in self.set_flags):
            message = f"cannot access local variable '{name.partition('.')[0]}' where it is not associated with a value"
            self.out.raise_if(self.builder.not_(self.builder.load(flag(name))), UnboundLocalError, message)
        if is_assignment and inst.target.name in self.set_flags:
            is_set = (
                self.builder.load(flag(inst.value.name))
                if is_copy and inst.value.name in self.set_flags
                else cgutils.bool_t(not _is_unset(inst.value))
            )
            self.builder.store(is_set, flag(inst.target.name))

    def lower_expr(self, kind: Any, expr: Any) -> Any:
        if expr.op == "getattr":
            owner = inner(self.typeof(expr.value.name))
            if (
                isinstance(owner, ActorType | WorldType | GroupType)
                or owner in (CELL, VECTOR)
                and expr.attr not in owner.fields
            ):
                [value] = self.values([expr.value])
                value = self.out.present(value, AttributeError, f"'NoneType' object has no attribute '{expr.attr}'")
                return self.follow(self.planner.attribute(owner, expr.attr), [value], kind)
            self.planner.compiler.check_attribute(owner, expr.attr)
        elif expr.op in ("getitem", "static_getitem") and (
            registering.is_a_layer(owner := self.typeof(expr.value.name)) or is_a_table(owner)
        ):
            values = self.values([expr.value, expr.index if expr.op == "getitem" else expr.index_var])
            return self.follow(self.planner.item(*(it.type for it in values)), values, kind)
        elif expr.op in ("unary", "binop", "inplace_binop"):
            values = self.values([expr.value] if expr.op == "unary" else [expr.lhs, expr.rhs])
            if plan := self.plan_operator(
                getattr(expr, "immutable_fn", None) if expr.op == "inplace_binop" else expr.fn, values
            ):
                return self.follow(plan, values, kind)
        elif expr.op == "getiter" and isinstance(self.typeof(expr.value.name), types.Set):
            raise self.planner.refusal(_NO_ORDER)
        return super().lower_expr(kind, expr)

    def plan_operator(self, function: Any, values: list[Value]) -> Plan | None:
        """It may write a check, and leave the operation to numba."""
        kinds = [it.type for it in values]
        if function in OPERATORS and (plan := self.planner.operator(function, kinds)):
            return plan
        if function in registering.COMPARISONS and registering.are_compared_by_identity(*kinds):
            words = [registering.identity(self.context, self.builder, *it) for it in values]
            return Plan(
                types.boolean, lambda out, _: out.builder.icmp_unsigned(registering.COMPARISONS[function], *words)
            )
        if function is operator.not_ and isinstance(kinds[0], types.Optional):
            return Plan(types.boolean, lambda out, _: out.builder.not_(out.truth(values[0])))
        if function is operator.invert and kinds[0] == types.boolean:
            raise self.planner.refusal("`~` makes an int of a bool: write `not`")
        if function is operator.pow:
            raise self.planner.refusal("`**` can be compiled only in a `def` whose source can be read: use `math.pow`")
        if not all(isinstance(inner(kind), types.Integer | types.Boolean | types.IntEnumMember) for kind in kinds):
            return None
        if checked := _CHECKED.get(OPERATORS.get(function, "")):
            result = getattr(self.builder, checked)(*[WORD(0), *(self.out.cast(it, types.int64) for it in values)][-2:])
            self.out.raise_if(self.builder.extract_value(result, 1), OverflowError, _OVERFLOW)
            return Plan(types.int64, lambda out, _: out.builder.extract_value(result, 0))
        if function in (operator.lshift, operator.rshift):
            number, count = (self.out.cast(it, types.int64) for it in values)
            self.out.raise_if(self.builder.icmp_signed("<", count, WORD(0)), ValueError, "negative shift count")
            count = self.builder.select(self.builder.icmp_signed(">", count, WORD(63)), WORD(63), count)
            shifted = (
                self.builder.shl(number, count) if function is operator.lshift else self.builder.ashr(number, count)
            )
            if function is operator.lshift:
                self.out.raise_if(
                    self.builder.icmp_signed("!=", self.builder.ashr(shifted, count), number), OverflowError, _OVERFLOW
                )
            return Plan(types.int64, lambda *_: shifted)
        return None

    def lower_call(self, kind: Any, expr: Any) -> Any:
        callee, keywords = self.typeof(expr.func.name), dict(expr.kws)
        if isinstance(callee, CallType):
            if expr.vararg:
                raise self.planner.refusal("a call cannot be given `*` arguments: name each instead")
            values = self.values([*expr.args, *keywords.values()])
            plan = self.planner.call(
                callee,
                [it.type for it in values[: len(expr.args)]],
                {name: self.typeof(it.name) for name, it in keywords.items()},
            )
            return self.follow(
                plan, ([Value(callee.owner, self.loadvar(expr.func.name))] if callee.owner else []) + values, kind
            )
        function, only = getattr(callee, "typing_key", None), len(expr.args) == 1 and self.typeof(expr.args[0].name)
        if function in _ADDING:
            self.check_kept_whole(callee.this, self.typeof(expr.args[-1].name))
        if (
            function == "set.pop"
            or function not in (len, bool, set)
            and isinstance(only, types.Set)
            and "set." not in str(function)
        ):
            raise self.planner.refusal(_NO_ORDER)
        if function is bool and isinstance(only, types.Optional):
            return self.out.truth(*self.values(expr.args))
        if function in _TO_WHOLE and isinstance(inner(only), types.Float):
            real = self.out.cast(self.values(expr.args)[0], types.float64)
            self.out.raise_if(
                self.builder.fcmp_unordered("!=", real, real), ValueError, "cannot convert float NaN to integer"
            )
            is_huge = self.builder.or_(
                self.builder.fcmp_ordered(">=", real, REAL(2.0**63)),
                self.builder.fcmp_ordered("<", real, REAL(-(2.0**63))),
            )
            self.out.raise_if(is_huge, OverflowError, _OVERFLOW)
        return super().lower_call(kind, expr)
