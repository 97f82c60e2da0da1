"""From a model's class to one that the engine can run, compiled or interpreted."""

import functools
import os
import pickle
import traceback
import types
from collections.abc import Sequence
from typing import Any

from floe import _native
from floe._copying import Copy
from floe._faults import Line, ModelError, placed
from floe._rewriting import HOLE
from floe._schema import Schema
from floe.actor import Actor
from floe.model import Model
from floe.values import Cell, Grid, Plane, Vector

_built: dict[object, _native.Model] = {}


def is_compiling(asked: bool | None) -> bool:
    return os.environ.get("FLOE_COMPILE", "").lower() not in ("0", "false", "no", "off") if asked is None else asked


def build(model: type[Model], is_compiled: bool) -> _native.Model:
    """It is built again only if its rules, or the globals that they read, have changed."""
    if not (isinstance(model, type) and issubclass(model, Model)):
        raise TypeError(f"a model is a class that inherits from `floe.Model`, not {model!r}")
    schema = Schema(Copy(model, is_compiled))
    key = (is_compiled, schema.declaration.revision, *schema.copy.accidents)
    if key not in _built:
        rules, entry = Rules(schema), None
        if is_compiled:
            # numba takes most of a second to import.
            from floe._compiler import Compiler

            rules.compiler = Compiler(schema)
            entry = rules.compiler.compile_entry(rules.entry)
        makers = {name: functools.partial(tuple.__new__, cls) for name, cls in [("cell", Cell), ("vector", Vector)]}
        _built[key] = _native.Model(
            schema.declaration, rules, types.SimpleNamespace(species=schema.species, **makers), entry
        )
    return _built[key]


class Rules:
    """What the engine calls. It keeps the compiled code alive."""

    compiler: Any

    def __init__(self, schema: Schema) -> None:
        self.schema, self.entry = schema, schema.entry()

    def shape(self, words: Sequence[int]) -> tuple[int, int, bool, bool, bool] | None:
        values = {name: field.holds.of_word(words[field.word]) for name, field in self.schema.params.items()}
        shape = type(self.schema.model)("Parameters", (self.schema.model,), values)().shape()
        match shape:
            case Grid(int(rows), int(cols), wraps, shared):
                return rows, cols, bool(wraps), bool(shared), False
            case Plane(width, height, wraps) if width % 1 == height % 1 == 0:
                return int(height), int(width), bool(wraps), True, True
            case None:
                return None
        raise ModelError(
            f"`shape` returns a `floe.Grid` or a `floe.Plane` whose sides are whole numbers, or None, and not {shape!r}"
        )

    def interpret(self, rule: int, handle: int | None, tick: int) -> float:
        actor = None if handle is None else self.schema.species[handle % 32](handle)
        try:
            return self.entry(self.schema.instance, rule, actor)
        except Exception as error:
            frames = [
                (frame, number)
                for frame, number in traceback.walk_tb(error.__traceback__)
                if frame.f_globals.get("__name__") != __name__
            ]
            own = [
                (frame, number)
                for frame, number in frames
                if any(frame.f_globals is it.__globals__ for it in self.schema.copy.functions)
            ]
            firsts = [frame.f_locals.get(name) for frame, _ in frames for name in frame.f_code.co_varnames[:1]]
            handles = [it._handle for it in firsts if isinstance(it, Actor)]
            placed(
                error, [Line(frame.f_code.co_filename, number) for frame, number in own], tick, self._named(handles[:1])
            )
            # The traceback has the calls already.
            vars(error).pop("__notes__", None)
            raise

    def explain(
        self, failure: BaseException | None, raised: bytes, notes: list[tuple[int, int]], tick: int
    ) -> BaseException:
        """The exception of a compiled rule, from a verb's failure or from numba's record of a `raise`."""
        lines, handles, shown = self.compiler.read_notes(notes)
        if failure is None:
            cls, arguments, _ = pickle.loads(raised)
            failure = cls.__new__(cls)
            arguments = [it for it in arguments or () if isinstance(it, str | int | float)]
            for value in shown:
                arguments[0] = arguments[0].replace(HOLE, value, 1)
            failure.args = tuple(arguments)
        return placed(failure, lines, tick, self._named(handles[:1]))

    def _named(self, handles: Sequence[int]) -> str | None:
        return next((f"{self.schema.species_names[handle % 32]} {handle >> 32}" for handle in handles), None)
