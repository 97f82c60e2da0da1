"""What compiled rules can do with a list that a verb has made."""

import operator
from typing import Any

from llvmlite import ir
from numba.core import cgutils, types
from numba.core.imputils import RefType, iternext_impl
from numba.extending import lower_builtin, type_callable

from floe._compiler.emitting import BOUNDARY, WORD, Emitter
from floe._compiler.kinds import VECTOR, ListIteratorType, ListType
from floe._holds import Holds
from floe._verbs import NONE

_WIDTHS = {"Actors": 1, "Turns": 1, "Cells": 2, "Ways": 3}


def _is_a_sequence(kind: Any) -> bool:
    return isinstance(kind, ListType) and kind.kind != "Turns"


type_callable(len)(lambda _: lambda listed: types.int64 if _is_a_sequence(listed) else None)
type_callable(bool)(lambda _: lambda listed: types.boolean if _is_a_sequence(listed) else None)
type_callable(operator.not_)(lambda _: lambda listed: types.boolean if _is_a_sequence(listed) else None)
type_callable(operator.getitem)(
    lambda _: (
        lambda listed, place: listed.dtype if _is_a_sequence(listed) and isinstance(place, types.Integer) else None
    )
)


@lower_builtin(len, ListType)
def _length(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    return Emitter(context, builder).load(builder.extract_value(arguments[0], 0), "length")


lower_builtin(bool, ListType)(
    lambda context, builder, *call: cgutils.is_not_null(builder, _length(context, builder, *call))
)
lower_builtin(operator.not_, ListType)(
    lambda context, builder, *call: cgutils.is_null(builder, _length(context, builder, *call))
)


def _item(out: Emitter, kind: ListType, world: Any, words: list[Any]) -> Any:
    if kind.kind == "Ways":
        return out.pack(
            kind.dtype, [out.pack(kind.dtype[0], [world, words[0]]), out.value(words[1:], Holds("Vector"), VECTOR)]
        )
    return out.pack(kind.dtype, words if kind.kind == "Cells" else [world, *words])


def _words(builder: Any, kind: ListType, first: Any, place: Any) -> list[Any]:
    item = builder.gep(first, [builder.mul(place, WORD(_WIDTHS[kind.kind]))])
    return [builder.load(builder.gep(item, [WORD(word)])) for word in range(_WIDTHS[kind.kind])]


@lower_builtin(operator.getitem, ListType, types.Integer)
def _get_item(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    out, (kind, index_kind) = Emitter(context, builder), signature.args
    listed, length = context.make_helper(builder, kind, arguments[0]), _length(context, builder, signature, arguments)
    place = context.cast(builder, arguments[1], index_kind, types.int64)
    place = builder.select(builder.icmp_signed("<", place, WORD(0)), builder.add(place, length), place)
    out.raise_if(builder.icmp_unsigned(">=", place, length), IndexError, "list index out of range")
    return _item(
        out, kind, listed.context, _words(builder, kind, out.load(listed.list, "first", WORD.as_pointer()), place)
    )


@lower_builtin("getiter", ListType)
def _iterate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    out, iterator = Emitter(context, builder), context.make_helper(builder, signature.return_type)
    context.nrt.incref(builder, signature.args[0], arguments[0])
    iterator.listed, iterator.next = arguments[0], cgutils.alloca_once_value(builder, WORD(0))
    iterator.first, iterator.length = (
        out.load(builder.extract_value(arguments[0], 0), "first", WORD.as_pointer()),
        _length(context, builder, signature, arguments),
    )
    return iterator._getvalue()


@lower_builtin("iternext", ListIteratorType)
@iternext_impl(RefType.UNTRACKED)
def _next(context: Any, builder: Any, signature: Any, arguments: Any, result: Any) -> None:
    out, kind, iterator = (
        Emitter(context, builder),
        signature.args[0].listed,
        context.make_helper(builder, signature.args[0], arguments[0]),
    )
    listed, again = context.make_helper(builder, kind, iterator.listed), builder.append_basic_block("next")
    builder.branch(again)
    builder.position_at_end(again)
    place = builder.load(iterator.next)
    has_more = builder.icmp_signed("<", place, iterator.length)
    result.set_valid(has_more)
    with cgutils.if_likely(builder, has_more):
        builder.store(builder.add(place, WORD(1)), iterator.next)
        words, world = _words(builder, kind, iterator.first, place), listed.context
        if kind.kind == "Turns":
            with cgutils.if_unlikely(builder, cgutils.is_not_null(builder, out.load(world, "is_large"))):
                out.call_address(
                    BOUNDARY["look_ahead"],
                    ir.VoidType(),
                    [world, builder.gep(iterator.first, [place]), builder.sub(iterator.length, place)],
                )

            def changed() -> Any:
                handle = out.verb("next_turn", world, [words[0], listed.group])
                with builder.if_then(builder.icmp_unsigned("==", handle, WORD(NONE))):
                    builder.branch(again)
                return handle

            words = [out.unless(out.is_current(world, words[0], kind.planner.width), words[0], changed)]
        result.yield_(_item(out, kind, world, words))
