"""Ties a method that has a signature and no body to one of the engine's verbs."""

import functools
import inspect
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, TypeVar, cast

from floe import _native

F = TypeVar("F", bound=Callable[..., Any])

NONE = 2**64 - 1
"""The word for `None`."""

_next_turn = _native.Verb("next_turn")


@dataclass(frozen=True)
class Binding:
    """A verb as a method has it."""

    native: _native.Verb
    signature: inspect.Signature
    kinds: tuple[str, ...]
    """That of each parameter. It is empty for a `self` that only stands for the world, and a filter is the keywords."""


def verb(method: F, name: str = "") -> F:
    """Makes a method call the verb of its name in the interpreter, and tells the compiler which that is."""
    native, signature = _native.Verb(name or method.__name__.lstrip("_")), inspect.signature(method)
    kinds = tuple(kind for kind in native.inputs for _ in range(1 + (kind == "Reach")))
    skipped, arity = len(signature.parameters) - len(kinds), len(signature.parameters)
    defaults = method.__defaults__ or ()

    def plain(*arguments: Any, **keywords: Any) -> Any:
        if keywords or not arity - len(defaults) <= len(arguments) <= arity:
            bound = signature.bind(*arguments, **keywords)
            bound.apply_defaults()
            arguments = bound.args
        return native(*arguments[skipped:], *defaults[len(defaults) - arity + len(arguments) :])

    def converting(*arguments: Any, **keywords: Any) -> Any:
        bound = signature.bind(*arguments, **keywords)
        bound.apply_defaults()
        owner, given = arguments[0], list(bound.arguments.values())[skipped:]
        result = native(*(_converted(owner, kind, value) for kind, value in zip(kinds, given, strict=True)))
        return _turns(result, given[0]) if native.output == "Turns" else result

    call: Any = functools.wraps(method)(converting if {"Field", "Filter", "Value"} & set(kinds) else plain)
    call.binding = Binding(native, signature, ("",) * skipped + kinds)
    return cast(F, call)


def verb_named(name: str) -> Callable[[F], F]:
    """The same for a method whose name is another."""
    return lambda method: verb(method, name)


def _converted(owner: Any, kind: str, value: Any) -> Any:
    if kind == "Value":
        return owner._holds.number(value)
    if kind == "Field":
        return owner._schema.number_field(value)
    if kind == "Filter":
        field = owner._schema.filter_field(value)
        return (field.word, field.holds.number(value[field.name])) if field else (-1, 0)
    return value


def _turns(actors: list[Any], group: Any) -> Iterator[Any]:
    for listed in actors:
        if (actor := _next_turn(listed, group)) is not None:
            yield actor
