"""What a model's classes declare, read off their copy and given to the engine."""

import string
import struct
import types
import typing
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from floe import _native
from floe._copying import Copy
from floe._faults import GENERATED, ModelError, snake_case
from floe._holds import Holds
from floe.actor import Actor
from floe.layers import Layer
from floe.model import Links, Model, Param

_FIELD_KINDS = "a float, an int, a bool, an enum, a floe.Cell, a floe.Vector or an actor"
_METRIC_KINDS = ("Share", "RunningTotal", "bool")
_SETTINGS = {"glyph", "colour", "name", "species", "ticks", "meant_to_end", "histograms"}
_OWN_NAMES = {
    Actor: {"cell", "point", "heading", "id", "is_alive", "setup"},
    Model: {
        "ticks",
        "tick",
        "name",
        "species",
        "dice",
        "shape",
        "setup",
        "prepare",
        "step",
        "meant_to_end",
        "histograms",
    },
}
"""Those that the package itself reads."""


@dataclass
class Field:
    """A field of actors, a global or a parameter."""

    name: str
    holds: Holds
    home: str
    word: int
    owners: int = 0
    """A bit for each species that has it."""


class Schema:
    def __init__(self, copy: Copy) -> None:
        self.copy, self.model = copy, copy.model
        self.fields: dict[str, Field] = {}
        self.globals: dict[str, Field] = {}
        self.params: dict[str, Field] = {}
        self.rules: list[str] = []
        """The expression of each metric, ending and look. Their numbers follow those of the hooks."""
        annotations = self._read_annotations()
        self.species = self._find_species()
        self.species_names = [snake_case(species.__name__) for species in self.species]
        members = _members(self.model, Model)
        self.layers = {name: it for name, it in members.items() if isinstance(it, Layer)}
        self.links = {name: it for name, it in members.items() if isinstance(it, Links)}
        for name in (name for name, it in members.items() if isinstance(it, Param | Layer | Links)):
            _check_name(self.model, name)
        if self.model.step is Model.step:
            raise ModelError(f"`{self.model.__name__}` needs a method `step`, which is one tick")
        own = {name: kind for cls in reversed(self.model.__mro__) for name, kind in annotations.get(cls, {}).items()}
        state = {name: kind for name, kind in own.items() if not isinstance(members.get(name), Param | Layer | Links)}
        self.declaration = types.SimpleNamespace(
            name=self.model.name or snake_case(self.model.__name__),
            about=_sentence(self.model),
            ticks=self.model.ticks,
            meant_to_end=self.model.meant_to_end,
            params=[self._param(name, it, own.get(name)) for name, it in members.items() if isinstance(it, Param)],
            global_defaults=[
                word
                for name, kind in state.items()
                for word in self._add(self.globals, "globals", self.model, name, kind)[1]
            ],
            layers=[self._layer(number, name, it) for number, (name, it) in enumerate(self.layers.items())],
            links=[(name, it._is_directed) for name, it in self.links.items()],
            species=self._declare_species(annotations),
            metrics=self._gauges(members, "metric"),
            endings=self._gauges(members, "ending"),
            fields=list(self.fields.values()),
            globals=list(self.globals.values()),
            histograms=[self._number_field(name) for name in self.model.histograms],
        )
        copy.facts.append(
            [
                (it.name, it.holds.kind, it.holds.names, it.owners)
                for it in [*self.fields.values(), *self.globals.values()]
            ]
        )
        self.declaration.revision = copy.revision()
        self._equip()

    def _read_annotations(self) -> dict[type, dict[str, Any]]:
        """Each may name more classes."""
        found: dict[type, dict[str, Any]] = {}
        while unread := [(original, cls) for original, cls in self.copy.classes.items() if cls not in found]:
            for original, cls in unread:
                given = self.copy.annotations(original).items()
                found[cls] = {
                    name: self._copied(kind)
                    for name, kind in given
                    if typing.get_origin(kind) is not typing.ClassVar and name not in _SETTINGS | {"model"}
                }
            self.copy.finish()
        return found

    def _copied(self, annotation: Any) -> Any:
        holds = Holds.of(annotation)
        return self.copy.value(annotation) if holds and holds.members else annotation

    def _find_species(self) -> list[Any]:
        named = sorted((cls for cls in self.copy.classes.values() if issubclass(cls, Actor)), key=lambda cls: cls._rank)
        species = list(self.model.species) or [
            cls for cls in named if not any(cls in other.__bases__ for other in named)
        ]
        if not all(cls in named for cls in species) or len(species) > 32:
            raise ModelError("a model's `species` are at most 32 classes that inherit from `floe.Actor`")
        for cls in [*named, self.model]:
            if "__init__" in vars(cls):
                raise ModelError(
                    f"`{cls.__name__}` has an `__init__`, which Floe never calls: "
                    "annotate its fields in the class, and set them in `setup`"
                )
        return species

    def _add(
        self, columns: dict[str, Field], home: str, cls: type, name: str, annotation: Any
    ) -> tuple[Field, list[int]]:
        """Returns the words of its default too."""
        holds, said = Holds.of(annotation), f"`{cls.__name__}.{name}`"
        if holds is None:
            raise ModelError(
                f"{said} is annotated as `{getattr(annotation, '__name__', annotation)}`, "
                f"and must be {_FIELD_KINDS}. "
                "For text use an enum, for many actors `floe.Links`, and for what may be missing a bool beside it. "
                "A constant has no annotation"
            )
        _check_name(cls, name)
        field = columns.setdefault(name, Field(name, holds, home, sum(it.holds.width for it in columns.values())))
        if field.holds != holds:
            raise ModelError(
                f"{said} is a {holds}, and another species has a `{name}` that is a {field.holds}: rename one"
            )
        default = _members(cls, Actor if home == "row" else Model).get(name)
        try:
            return field, holds.words(default)
        except (TypeError, struct.error):
            raise ModelError(f"{said} is a {holds}, and cannot start as {default!r}") from None

    def _param(self, name: str, param: Param, annotation: Any) -> Any:
        holds = Holds.of(annotation or type(param.default))
        if holds is None or holds.width > 1:
            raise ModelError(f"the parameter `{name}` must be a float, an int, a bool or an enum")
        self.params[name] = Field(name, holds, "params", len(self.params))
        try:
            default = param.default if holds.kind == "Bool" else holds.number(param.default)
        except TypeError:
            raise ModelError(f"the parameter `{name}` is a {holds}, and cannot be {param.default!r}") from None
        return types.SimpleNamespace(
            name=name, about=param.about, holds=holds, default=default, range=param.range, live=param.live
        )

    def _layer(self, number: int, name: str, layer: Layer[Any]) -> Any:
        given = (
            self._copied(self.copy.annotations(vars(layer._sow)["original"]).get("return", float))
            if layer._sow
            else layer._type
        )
        holds = Holds.of(given)
        if holds is None or holds.width > 1:
            raise ModelError(f"the layer `{name}` must hold a float, an int, a bool or an enum")
        layer._word, layer._holds = number, holds
        marks = [_glyph("", glyph, colour, int(holds.number(value))) for value, (glyph, colour) in layer._marks.items()]
        fill = 0 if layer._start is None else holds.number(layer._start)
        return types.SimpleNamespace(
            name=name,
            holds=holds,
            fill=fill,
            landscape=layer._landscape,
            colour=layer._colour,
            shades=layer._shades,
            marks=marks,
        )

    def _declare_species(self, annotations: Mapping[type, dict[str, Any]]) -> list[Any]:
        defaults: list[dict[str, list[int]]] = []
        for number, species in enumerate(self.species):
            own = {name: kind for cls in reversed(species.__mro__) for name, kind in annotations.get(cls, {}).items()}
            added = [self._add(self.fields, "row", species, name, kind) for name, kind in own.items()]
            for field, _ in added:
                field.owners |= 1 << number
            defaults.append({field.name: words for field, words in added})
        looks = [
            {name: it.look for name, it in _members(species, Actor).items() if hasattr(it, "look")}
            for species in self.species
        ]
        taken = {
            ".",
            *(glyph for own in looks for glyph, _ in own.values()),
            *(glyph for it in self.layers.values() for glyph, _ in it._marks.values()),
        }
        taken |= {vars(species).get("glyph") for species in self.species}
        declared = []
        for number, (species, name) in enumerate(zip(self.species, self.species_names, strict=True)):
            glyph = vars(species).get("glyph") or next(
                it
                for it in species.glyph + name[0].upper() + name.replace("_", "") + string.ascii_letters
                if it not in taken
            )
            taken.add(glyph)
            declared.append(
                types.SimpleNamespace(
                    shown=_glyph(name, glyph, species.colour, 0),
                    looks=[
                        _glyph(look, own, colour, self._rule(f"actor.{look}()"))
                        for look, (own, colour) in looks[number].items()
                    ],
                    defaults=[
                        word
                        for it in self.fields.values()
                        for word in defaults[number].get(it.name, [0] * it.holds.width)
                    ],
                )
            )
        return declared

    def _gauges(self, members: Mapping[str, Any], mark: str) -> list[Any]:
        marked = {name: it for name, it in members.items() if isinstance(it, types.FunctionType) and mark in vars(it)}
        returns = {name: str(vars(it)["original"].__annotations__.get("return")) for name, it in marked.items()}
        kinds = {
            name: next((it for it in _METRIC_KINDS if it in given), "").replace("bool", "Bool")
            for name, given in returns.items()
        }
        return [
            types.SimpleNamespace(
                name=vars(it)[mark], about=_sentence(it), kind=kinds[name], rule=self._rule(f"model.{name}()")
            )
            for name, it in marked.items()
        ]

    def _rule(self, expression: str) -> int:
        self.rules += [expression] * (expression not in self.rules)
        return 5 + self.rules.index(expression)

    def entry(self) -> Callable[..., float]:
        """One function for all the rules, by the numbers that the engine knows them by."""
        sown = {f"sow_{name}": it._sow for name, it in self.layers.items() if it._sow}
        sowing = [f"for cell in Model.cells(model): model.{name[4:]}[cell] = {name}(model, cell)" for name in sown]
        hooks = [
            ["model.step()"],
            sowing,
            ["model.setup()"],
            ["actor.setup(model)"] * bool(self.species),
            ["model.prepare()"],
        ]
        bodies = hooks + [[f"return 1.0 * {expression}"] for expression in self.rules]
        lines = [
            line
            for number, body in enumerate(bodies)
            if body
            for line in [f" if rule == {number}:", *(f"  {it}" for it in body)]
        ]
        names: dict[str, Any] = {"Model": Model, "__name__": "floe", **sown}
        exec(compile("\n".join(["def entry(model, rule, actor):", *lines, " return 0.0"]), GENERATED, "exec"), names)
        return typing.cast(Callable[..., float], names["entry"])

    def _equip(self) -> None:
        """Gives the copied classes their fields and their words."""

        def put(cls: type, name: str, value: object) -> None:
            type.__setattr__(cls, name, value)

        def put_slots(cls: type, fields: Iterable[Field]) -> None:
            for it in fields:
                put(cls, it.name, _native.Slot(it.name, it.home, it.word, it.holds.kind, it.holds.members or None))

        put_slots(self.model, [*self.globals.values(), *self.params.values()])
        put(self.model, "_schema", self)
        self.instance = self.model()
        for number, links in enumerate(self.links.values()):
            links._word = number
        for cls in (cls for cls in self.copy.classes.values() if issubclass(cls, Actor)):
            own = self.species.index(cls) + 1 if cls in self.species else 0
            put(
                cls,
                "_word",
                own << 32 | sum(1 << number for number, species in enumerate(self.species) if issubclass(species, cls)),
            )
            put(cls, "model", self.instance)
            put_slots(cls, (field for field in self.fields.values() if own and field.owners >> own - 1 & 1))
            if "setup" in vars(cls) and cls.setup.__code__.co_argcount != 2:
                raise ModelError(f"`{cls.__name__}.setup` takes the model too: write `def setup(self, model)`")

    def _number_field(self, name: str) -> Field:
        field = self.fields.get(name)
        if field is None or field.holds.width > 1:
            raise ModelError(
                f"no species has a field `{name}` that is a number; the fields are {', '.join(self.fields) or 'none'}"
            )
        return field

    def number_field(self, name: str) -> int:
        """As a verb takes it."""
        field = self._number_field(name)
        return 2 * field.word + (field.holds.kind == "Float")

    def filter_field(self, keywords: Iterable[str]) -> Field | None:
        fields = [self._number_field(name) for name in keywords]
        if len(fields) > 1 or fields and fields[0].holds.kind == "Float":
            raise ModelError("actors can be chosen by one int, bool or enum field: test any more in the loop")
        return fields[0] if fields else None


def _members(cls: type, base: type) -> dict[str, Any]:
    """Its own and those that it inherits from the user's classes, in order of definition."""
    return {
        name: value
        for owner in reversed(cls.__mro__)
        if owner not in base.__mro__
        for name, value in vars(owner).items()
    }


def _check_name(cls: type, name: str) -> None:
    base = Actor if issubclass(cls, Actor) else Model
    if name in _OWN_NAMES[base]:
        raise ModelError(f"`{cls.__name__}.{name}` would hide the `{name}` of `floe.{base.__name__}`: rename it")


def _sentence(documented: Any) -> str:
    return " ".join((documented.__doc__ or "").strip().split("\n\n")[0].split())


def _glyph(name: str, glyph: str, colour: str | None, number: int) -> Any:
    if len(glyph) != 1:
        raise ModelError(f"a glyph is one character, not {glyph!r}")
    return types.SimpleNamespace(
        name=name, glyph=glyph, colour={"gray": "grey"}.get(colour or "", colour), number=number
    )
