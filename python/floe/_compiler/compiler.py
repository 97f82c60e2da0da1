"""Compiles each function that the rules call, for the types that it is called with, and says why where it cannot."""

import dis
import re
import struct
import warnings
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numba.core import compiler, errors, types
from numba.core.compiler_lock import global_compiler_lock
from numba.core.compiler_machinery import register_pass
from numba.core.registry import cpu_target
from numba.core.typed_passes import NativeLowering
from numba.core.untyped_passes import MakeFunctionToJitFunction

from floe._compiler import registering
from floe._compiler.emitting import WORD, Emitter, Note
from floe._compiler.kinds import ActorType, Plan, Value
from floe._compiler.lowering import RuleLowering
from floe._compiler.plans import Planner
from floe._faults import CompileError, Line, ModelError
from floe._rewriting import PREFIX
from floe._schema import Schema

_INTERPRET = "FLOE_COMPILE=0, or compile=False, runs any Python in the interpreter."
_EXACT = {
    "abs", "arange", "argmax", "argmin", "array", "ceil", "clip", "copy", "dtype", "e", "fill", "float64", "floor",
    "full", "inf", "int64", "max", "maximum", "min", "minimum", "nan", "ndim", "ones", "pi", "searchsorted", "shape",
    "size", "sqrt", "where", "zeros",
}  # fmt: skip
"""What NumPy and numba do alike to the last bit."""
_UNSUPPORTED = {
    **dict.fromkeys(
        ["PUSH_EXC_INFO", "YIELD_VALUE", "IMPORT_NAME"],
        "`try`, `with`, `yield` and `import` cannot be compiled in a rule",
    ),
    **dict.fromkeys(
        ["FORMAT_VALUE", "FORMAT_SIMPLE", "FORMAT_WITH_SPEC"], "an f-string can be compiled only in a `raise`"
    ),
    "UNPACK_EX": "`*rest` cannot be compiled: take a slice",
}
"""By the name of the bytecode."""
_CAUSES = [
    (r"Invalid use of getiter with parameters \(\w*Enum class<\w+>\((\w+)", r"to loop over an enum, write `list(\1)`"),
    (r"Invalid use of getiter with parameters \(a dict", "to loop over a dict, ask for its `.keys()` or `.items()`"),
    (r"Untyped global name '(\w+)'", r"`\1` is not something that a compiled rule can use"),
    (
        r"Cannot unify (.*?) and (.*?) for '([^'.$]+)",
        r"`\3` is \1 in one place and \2 in another: give each its own name",
    ),
    (r"Can't unify return type", "this function returns values of different types"),
    (
        r"No implementation of function [^\n]*?(?:function|class) '?([\w.]+).*?>>> \w+(\([^\n]*\))",
        r"`\1` cannot be applied to \2",
    ),
    (
        r"Unknown attribute '(\w+)' of type Module\(<module '([\w.]+)'",
        r"`\2.\1` is not something that a compiled rule can use",
    ),
    (r"Unknown attribute '(\w+)' of type ([^\n]*)", r"a compiled rule cannot ask `\1` of \2"),
    (r"imprecise type|Cannot infer the type of variable", "the type of this list cannot be told: put something in it"),
    (
        r"yield in a closure",
        "a generator can be compiled only inside sum, min, max, any, all, list or sorted: make it a list",
    ),
    (
        r"make_function|non-constant value",
        "a lambda can be compiled only as the key of min, max or sorted: write a `def` outside",
    ),
]


@register_pass(mutates_CFG=True, analysis_only=False)
class _LowerRule(NativeLowering):
    _name = "floe_lowering"
    lowering_class = RuleLowering


class _Pipeline(compiler.CompilerBase):
    def define_pipelines(self) -> list[Any]:
        manager = compiler.DefaultPassBuilder.define_nopython_pipeline(self.state)
        # A function that numba compiled by itself would have none of the checks.
        passes = [(step, about) for step, about in manager.passes if step is not MakeFunctionToJitFunction]
        manager.passes = [(_LowerRule if step is NativeLowering else step, about) for step, about in passes]
        manager.finalize()
        return [manager]


class Compiler:
    def __init__(self, schema: Schema) -> None:
        self.schema, self.typing, self.target = schema, cpu_target.typing_context, cpu_target.target_context
        self.planner = Planner(self)
        self.library = self.target.codegen().create_library("rules")
        self.line: Line | None = None
        """The one that is being lowered."""
        self._remembered: list[Any] = []
        self._results: dict[tuple[Any, ...], Any] = {}

    def remember(self, thing: object) -> int:
        """A number by which compiled code, or a message of numba's, can name it."""
        self._remembered.append(thing)
        return len(self._remembered) - 1

    def refusal(self, why: str, line: Line | None = None) -> Exception:
        """An error of numba's own kind, since it tries types that come to nothing on its way to the right ones."""
        error: Exception = errors.TypingError(f"<floe {self.remember((why, line))}>")
        return error

    def compile_entry(self, entry: Callable[..., float]) -> int:
        """Returns the address of its code."""
        with global_compiler_lock, warnings.catch_warnings():
            warnings.simplefilter("ignore", errors.NumbaWarning)
            registering.active.append(self.planner)
            try:
                self.function(entry, (self.planner.model, types.int64, self.planner.anyone))
            except errors.TypingError as error:
                why, line = self._cause(error)
                raise CompileError(
                    f"{f'{line}: ' if line else ''}{why}{line.quoted() if line else ''}\n{_INTERPRET}"
                ) from None
            finally:
                registering.active.clear()
            compiled = {
                result.fndesc.llvm_func_name: result
                for result in self._results.values()
                if not isinstance(result, Exception)
            }
            entry_name = next(result for key, result in self._results.items() if key[0] is entry).fndesc.llvm_func_name
            # LLVM drops each function that it has built into all its callers.
            for name in compiled.keys() - {entry_name}:
                self.library._final_module.get_function(name).linkage = "internal"
            address: int = self.library.get_pointer_to_function(entry_name)
            for result in compiled.values():
                self.library.codegen.set_env(self.target.get_env_name(result.fndesc), result.environment)
            return address

    def function(self, function: Any, given: tuple[Any, ...]) -> Plan:
        key = (function, *given)
        if key not in self._results:
            # This is what it finds if it meets itself. Its stack could overflow, which no check could catch.
            self._results[key] = self.refusal(
                f"`{function.__name__}` calls itself, which a compiled rule cannot: use a loop and a list"
            )
            self._results[key] = self._compile(function, given)
        result = self._results[key]
        if isinstance(result, Exception):
            raise errors.TypingError(str(result))

        def emit(out: Emitter, values: list[Value]) -> Any:
            return out.context.call_internal(
                out.builder, result.fndesc, result.signature, [out.cast(*it) for it in zip(values, given, strict=True)]
            )

        return Plan(result.signature.return_type, emit)

    def _compile(self, function: Any, given: tuple[Any, ...]) -> Any:
        flags, code, outer = compiler.Flags(), function.__code__, self.line
        flags.nrt = flags.boundscheck = flags.no_compile = flags.no_cpython_wrapper = flags.no_cfunc_wrapper = True
        flags.forceinline, self.line = len(code.co_code) < 600, None
        for step in dis.get_instructions(code):
            if why := _UNSUPPORTED.get(step.opname):
                return self.refusal(
                    why, Line(code.co_filename, step.positions and step.positions.lineno or code.co_firstlineno)
                )
        try:
            return compiler.compile_extra(
                self.typing, self.target, function, given, None, flags, {}, self.library, _Pipeline
            )
        except Exception as error:
            why, line = self._cause(error)
            location = re.findall(r"at (\S[^\n]*?) \((\d+)\)|File \"([^\"]+)\", line (\d+)", _plain(error))
            mentioned = [Line(a or c, int(b or d)) for a, b, c, d in location]
            here = getattr(error, "loc", None)
            lines = [
                line,
                self.line,
                Line(here.filename, here.line) if here else None,
                *(
                    Line(code.co_filename, it.number)
                    for it in mentioned
                    if code.co_filename.endswith(it.file.lstrip("./"))
                ),
            ]
            own = [
                it
                for it in lines
                if it is not None and (it is line or it.file == code.co_filename) and it.is_the_users()
            ]
            first = Line(code.co_filename, code.co_firstlineno)
            return self.refusal(why, own[0] if own else first if first.is_the_users() else None)
        finally:
            self.line = outer

    def _cause(self, error: Exception) -> tuple[str, Line | None]:
        text = _plain(error)
        if marked := re.search(r"<floe (\d+)>", text):
            why, line = self._remembered[int(marked[1])]
            return _in_plain_words(why), line
        if isinstance(error, ModelError):
            return text, None
        found = next(
            (match.expand(said) for pattern, said in _CAUSES if (match := re.search(pattern, text, re.DOTALL))), None
        )
        first = next(
            (line for line in text.splitlines() if line.strip() and not line.startswith("Failed in")),
            type(error).__name__,
        )
        plainly = found or f"this cannot be compiled ({first[:160]})"
        advice = ": make that a list with `list(...)`" * ("a sequence of" in plainly)
        return _in_plain_words(plainly) + advice, None

    def check_attribute(self, owner: Any, name: str) -> None:
        if (
            isinstance(owner, types.Array) or isinstance(owner, types.Module) and owner.pymod is np
        ) and name not in _EXACT:
            raise self.refusal(f"NumPy's `{name}` could give another result when it is compiled: use `math`, or a loop")
        if isinstance(owner, types.EnumMember) and name == "value" and owner.instance_class.__module__ == PREFIX:
            raise self.refusal("a compiled rule can ask the `value` of an enum only if that is a number")

    def show(self, out: Emitter, value: Value) -> None:
        kind = types.unliteral(value.type)
        if isinstance(kind, types.Float):
            out.note(Note.FLOAT, out.builder.bitcast(out.cast(value, types.float64), WORD))
        elif isinstance(kind, types.Integer | types.Boolean):
            out.note(Note.BOOL if kind == types.boolean else Note.INT, out.cast(value, types.int64))
        elif isinstance(kind, ActorType):
            out.note(Note.INT, out.builder.lshr(out.handle(value), WORD(32)))
        else:
            out.note(Note.TEXT, WORD(self.remember(getattr(value.type, "literal_value", "…"))))

    def read_notes(self, notes: Sequence[tuple[int, int]]) -> tuple[list[Line], list[int], list[str]]:
        """The lines and the actors from the outermost call in, and the values for the message."""
        lines, handles = (
            [word for what, word in reversed(notes) if what == wanted] for wanted in (Note.LINE, Note.ACTOR)
        )
        formats = {Note.INT: "q", Note.FLOAT: "d", Note.BOOL: "?7x"}
        values = [(Note(what), word) for what, word in notes if what > Note.ACTOR]
        shown = [
            self._remembered[word] if what == Note.TEXT else struct.unpack(formats[what], struct.pack("Q", word))[0]
            for what, word in values
        ]
        return [self._remembered[word] for word in lines], handles, list(map(str, shown))


def _plain(error: Exception) -> str:
    return re.sub(r"\x1b\[[0-9;]*m", "", str(error))


def _in_plain_words(text: str) -> str:
    text = re.sub(r"Literal\[(\w+)\]\([^)]*\)", r"\1", text).replace("unicode_type", "str")
    return re.sub(r"(?<=\bint)64|(?<=\bfloat)64|<iv=[^>]*>|(?<=`)(ol|impl)_", "", text).replace("a int", "an int")
