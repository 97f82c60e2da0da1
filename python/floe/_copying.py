"""A private copy of a model's classes, of the functions that they call and of the values that those read.

In the copy `math` is portable and the globals are as they were when it was made. Both the compiler and the interpreter
run it, so both give one run, and its hash tells one version of the rules from another.
"""

import builtins
import collections
import copy
import dataclasses
import dis
import enum
import hashlib
import math
import sys
import sysconfig
import types
import typing
from collections.abc import Iterator
from typing import Any

import numpy as np

from floe import _idioms, _rewriting
from floe import math as portable
from floe._faults import Line, ModelError
from floe.actor import Actor
from floe.layers import Layer
from floe.model import Links, Model, Param
from floe.values import Grid, Plane

_PORTABLE = {name: function for name, function in vars(portable).items() if hasattr(math, name) and name[0] != "_"}
_MATH = types.ModuleType("math")
vars(_MATH).update(vars(math) | _PORTABLE)
_UNREPEATABLE = ("random", "_random", "numpy.random", "secrets", "uuid")
_CHANGING = {
    "append",
    "extend",
    "insert",
    "pop",
    "remove",
    "clear",
    "sort",
    "reverse",
    "add",
    "update",
    "discard",
    "setdefault",
    "popitem",
    "fill",
}
_LIBRARIES = tuple(sysconfig.get_path(name) for name in ("stdlib", "purelib", "platlib"))
_UNCOPIED = {"__dict__", "__weakref__", "__module__", "__slots__", "_word"}
STATE_ADVICE = "which a save would lose and a sweep would share: make it an annotated attribute of the model"


class Sealed(type):
    """The class of the copied classes."""

    def __setattr__(cls, name: str, value: object) -> None:
        raise AttributeError(f"a rule changes `{cls.__name__}.{name}`, {STATE_ADVICE}")


class Copy:
    def __init__(self, model: type[Model], is_compiled: bool) -> None:
        self.is_compiled, self.package = is_compiled, model.__module__.partition(".")[0]
        self.functions: set[types.FunctionType] = set()
        self.classes: dict[type, type] = {}
        """The copy of each original."""
        self.facts: list[object] = []
        self.accidents: list[object] = []
        """What the copy hangs on besides, and no run does."""
        self._copies: dict[int, tuple[Any, Any]] = {}
        self._unfilled: list[type] = []
        self.model: Any = self.value(model)
        self.finish()

    def finish(self) -> None:
        """Copies the bodies of the classes that have been met."""
        while self._unfilled:
            original = self._unfilled.pop(0)
            for name, value in vars(original).items():
                if (
                    name not in _UNCOPIED
                    and not (name.startswith("__") and not isinstance(value, types.FunctionType))
                    and name != "_rank"
                ):
                    self.facts.append(name)
                    type.__setattr__(self.classes[original], name, self.value(value, original))

    def revision(self) -> str:
        return hashlib.sha256(repr(self.facts).encode()).hexdigest()[:16]

    def value(self, value: Any, owner: type | None = None) -> Any:
        """`owner` is the class in whose body it is."""
        if isinstance(value, np.generic):
            value = value.item()
        if value is None or type(value) in (bool, int, float, str, bytes, range):
            self.facts.append(value)
            return value
        if id(value) not in self._copies:
            self._copies[id(value)] = (value, self._copied(value, owner))
        self.facts.append(
            getattr(value, "__qualname__", None) or (value.name if isinstance(value, enum.Enum) else None)
        )
        return self._copies[id(value)][1]

    def _copied(self, value: Any, owner: type | None) -> Any:
        match value:
            case enum.Enum():
                return self.value(type(value))[value.name]
            case enum.EnumType():
                members: Any = value
                self.facts += [(member.name, repr(member.value)) for member in members]
                # numba knows a member by its value.
                is_plain = all(type(member.value) in (int, float) for member in members) or not self.is_compiled
                names, make = [member.name for member in members], typing.cast(Any, enum.Enum)
                return value if is_plain else make(value.__name__, names, module=_rewriting.PREFIX)
            case type() if self._is_copied(value):
                return self._class(value)
            case types.FunctionType() if self._is_the_users(value.__module__, value.__code__.co_filename):
                return self._function(value, owner)
            case property() | staticmethod() | classmethod():
                return type(value)(self.value(value.fget if isinstance(value, property) else value.__func__, owner))
            case types.BuiltinFunctionType() if value.__module__ == "math":
                return _PORTABLE.get(value.__name__, value)
            case np.ndarray():
                frozen = np.array(
                    value, np.float64 if value.dtype.kind == "f" else np.int64 if value.dtype.kind in "iu" else None
                )
                frozen.flags.writeable = False
                self.facts.append((value.shape, hashlib.sha256(frozen.tobytes()).hexdigest()))
                return frozen
            case list() | tuple() if len(value) > 64 and all(type(item) in (int, float) for item in value):
                return self.value(np.array(value))
            case list() | tuple():
                items = [self.value(item) for item in value]
                return _alike(items) if isinstance(value, list) else getattr(type(value), "_make", tuple)(items)
            case dict():
                entries = types.MappingProxyType({self.value(key): self.value(item) for key, item in value.items()})
                body = {"entries": entries, "_keys": tuple(entries), "_values": _alike(list(entries.values()))}
                return type("dict", (_idioms.Table,), body)() if self.is_compiled else entries
            case set() | frozenset():
                return tuple(self.value(item) for item in sorted(value, key=repr))
            case Grid() | Plane():
                self.facts.append(value)
                return value
            case Param():
                self.facts.append((value.range, value.live))
                self.accidents.append(value.about)
                return dataclasses.replace(value, default=self.value(value.default))
            case Layer() | Links():
                copied = copy.copy(value)
                vars(copied).update({name: self.value(part, owner) for name, part in vars(value).items()})
                return copied
        if (
            isinstance(value, types.SimpleNamespace)
            or dataclasses.is_dataclass(value)
            and hasattr(value, "__dict__")
            and not isinstance(value, type)
        ):
            parts = {name: self.value(part) for name, part in vars(value).items()}
            return collections.namedtuple(type(value).__name__, parts, rename=True)(*parts.values())
        self.accidents.append(id(value))
        return value

    def _is_the_users(self, module: str | None, file: str | None) -> bool:
        package = (module or "").partition(".")[0]
        return package != "floe" and (
            package == self.package or bool(file) and not str(file).startswith((*_LIBRARIES, "<frozen"))
        )

    def _is_copied(self, cls: type) -> bool:
        return issubclass(cls, Actor | Model) and cls not in (Actor, Model)

    def _class(self, original: type) -> type:
        if original not in self.classes:
            # A mixin is copied too, and `ABC` and `Generic` do nothing for a rule.
            bases = [base for base in original.__bases__ if base.__module__ not in ("abc", "typing")]
            bases = [base if base in (Actor, Model, object) else self._class(base) for base in bases]
            body = {
                "__slots__": (),
                "__module__": original.__module__,
                "__doc__": original.__doc__,
                "_rank": getattr(original, "_rank", 0),
            }
            self.classes[original] = Sealed(original.__name__, tuple(bases), body)
            self.accidents.append(original.__doc__)
            self._unfilled.append(original)
        return self.classes[original]

    def _function(self, original: types.FunctionType, owner: type | None) -> types.FunctionType:
        code = _rewriting.rewritten(original, self.is_compiled)
        cells = dict(zip(original.__code__.co_freevars, original.__closure__ or (), strict=True))
        closure = {name: types.CellType() for name in code.co_freevars}
        names: dict[str, Any] = {"__builtins__": builtins, "__name__": original.__module__}
        function = types.FunctionType(code, names, original.__name__, None, tuple(closure.values()))
        self._copies[id(original)] = (original, function)
        self.functions.add(function)
        self.facts += [_outline(inner) for inner in _codes(original.__code__)]
        self.facts += [(name, value) for name, value in vars(original).items() if name != "source"]
        self.accidents.append((code.co_filename, code))
        vars(function).update(vars(original), original=original)
        function.__doc__ = original.__doc__
        function.__defaults__ = original.__defaults__ and tuple(self.value(value) for value in original.__defaults__)
        function.__kwdefaults__ = {name: self.value(value) for name, value in (original.__kwdefaults__ or {}).items()}
        attributes = [name for inner in _codes(code) for name in inner.co_names]
        outer = collections.ChainMap({name: cell.cell_contents for name, cell in cells.items()}, original.__globals__)
        for line, name, following in _outer_names(original.__code__, set(cells)):
            if name in outer:
                _check_use(line, name, outer[name], following)
                found = outer[name]
                found = self._module(found, attributes) if isinstance(found, types.ModuleType) else self.value(found)
                closure[name].__setattr__("cell_contents", found) if name in closure else names.update({name: found})
        if "__class__" in closure:
            closure["__class__"].cell_contents = self.value(outer["__class__"])
        stand_ins: dict[str, Any] = {"sum": _idioms.total, "pow": _idioms.power, **_rewriting.HELPERS}
        if self.is_compiled:
            stand_ins |= {"isinstance": _idioms.is_instance, "type": _idioms.class_of, "reversed": _idioms.backward}
        names.update({name: stand_in for name, stand_in in stand_ins.items() if name not in names})
        for name in (name for name in attributes if name.startswith(_rewriting.SUPER)):
            names[name] = self._inherited(
                outer["__class__"], name.removeprefix(_rewriting.SUPER), Line(code.co_filename, code.co_firstlineno)
            )
        return function

    def _inherited(self, cls: Any, name: str, line: Line) -> Any:
        owners = [base for base in cls.__mro__[1:] if name in vars(base)]
        if not owners or any(
            len(heir.__bases__) > 1 and heir.__mro__[heir.__mro__.index(cls) + 1 :] != cls.__mro__[1:]
            for heir in cls.__subclasses__()
        ):
            raise line.refusal(
                f"`super().{name}` leads to no one method here: name the class, as in `Animal.{name}(self)`"
            )
        return self.value(vars(owners[0])[name])

    def _module(self, module: types.ModuleType, attributes: list[str]) -> types.ModuleType:
        if module is math or not self._is_the_users(module.__name__, getattr(module, "__file__", None)):
            return _MATH if module is math else module
        copied = types.ModuleType(module.__name__)
        for name in (name for name in attributes if name in vars(module)):
            found, others = vars(module)[name], [other for other in attributes if other != name]
            _check_use(Line(module.__file__ or "", 1), f"{module.__name__}.{name}", found, [])
            setattr(
                copied, name, self._module(found, others) if isinstance(found, types.ModuleType) else self.value(found)
            )
        return copied

    def annotations(self, original: Any) -> dict[str, Any]:
        """Those of a class or a function, with any text in them looked up."""
        known = {cls.__name__: cls for cls in self.classes}
        functions = (
            [original]
            if isinstance(original, types.FunctionType)
            else [it for it in vars(original).values() if isinstance(it, types.FunctionType)]
        )
        # A class that came from another process has its names only in its methods' globals.
        scopes = [
            known,
            *(function.__globals__ for function in functions),
            vars(sys.modules.get(original.__module__, builtins)),
        ]
        scopes += [{type(it).__name__: type(it) for it, _ in self._copies.values() if isinstance(it, enum.Enum)}]
        scopes += [
            {it.__name__: it for it, _ in self._copies.values() if isinstance(it, enum.EnumType)},
            {"floe": sys.modules["floe"]},
        ]
        found = dict(original.__annotations__)
        for name in found if isinstance(original, type) else found.keys() & {"return"}:
            try:
                while isinstance(found[name], str):
                    found[name] = eval(found[name], {}, collections.ChainMap(*scopes))
            except NameError as error:
                raise ModelError(
                    f"the annotation of `{original.__qualname__}.{name}` cannot be read: {error}"
                ) from None
        return found


def _alike(items: list[Any]) -> tuple[Any, ...]:
    """With ints among floats as floats, in rows too: only a tuple of one type can be indexed by a variable."""
    rows = [item if type(item) is tuple else (item,) for item in items]
    if {type(number) for row in rows for number in row} != {int, float}:
        return tuple(items)
    are_alike = len({tuple(map(type, row)) for row in rows}) == 1
    return tuple(it if are_alike else tuple(map(float, it)) if type(it) is tuple else float(it) for it in items)


def _codes(code: types.CodeType) -> Iterator[types.CodeType]:
    yield code
    for constant in code.co_consts:
        yield from _codes(constant) if isinstance(constant, types.CodeType) else ()


def _outline(code: types.CodeType) -> object:
    constants = [
        sorted(map(repr, it)) if isinstance(it, frozenset) else it
        for it in code.co_consts
        if not isinstance(it, types.CodeType)
    ]
    return code.co_code, code.co_names, constants


def _outer_names(code: types.CodeType, free: set[str]) -> Iterator[tuple[Line, str, list[dis.Instruction]]]:
    """Each global or free variable that it reads, with the attributes that it then reads or sets."""
    for inner in _codes(code):
        steps = list(dis.get_instructions(inner))
        for place, step in enumerate(steps):
            line = Line(code.co_filename, step.positions and step.positions.lineno or code.co_firstlineno)
            is_outer = step.opname.endswith("_GLOBAL") or step.opname.endswith("_DEREF") and step.argval in free
            if is_outer and not step.opname.startswith("LOAD"):
                raise line.refusal(f"a rule changes the global `{step.argval}`, {STATE_ADVICE}")
            if step.opname == "IMPORT_NAME" and step.argval in _UNREPEATABLE:
                _check_use(line, step.argval, types.ModuleType(step.argval), [])
            if is_outer:
                following = steps[place + 1 : place + 4]
                length = next(
                    (
                        n
                        for n, it in enumerate(following)
                        if it.opname not in ("LOAD_ATTR", "LOAD_METHOD", "STORE_ATTR")
                    ),
                    3,
                )
                yield line, step.argval, following[:length]


def _check_use(line: Line, name: str, value: Any, following: list[dis.Instruction]) -> None:
    source = getattr(value, "__self__", None) or value
    home = (
        source.__name__
        if isinstance(source, types.ModuleType)
        else getattr(source, "__module__", None) or type(source).__module__
    )
    attribute = following[0].argval if following else ""
    if any(f"{home}.".startswith(f"{module}.") for module in _UNREPEATABLE):
        named = f"{name}.{attribute}".rstrip(".")
        raise line.refusal(
            f"`{named}` is from `{home.partition('._')[0]}`, whose draws no seed of Floe's would repeat: "
            "use the model's `dice`"
        )
    if (
        isinstance(value, Iterator)
        and not hasattr(value, "write")
        or following
        and (
            following[0].opname == "STORE_ATTR"
            or isinstance(value, list | dict | set | np.ndarray | collections.deque)
            and attribute in _CHANGING
        )
    ):
        raise line.refusal(f"a rule changes the global `{name}`, {STATE_ADVICE}")
    if isinstance(value, types.ModuleType) and following:
        _check_use(line, f"{name}.{attribute}", getattr(value, attribute, None), following[1:])
