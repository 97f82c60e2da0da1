"""From a world and its keywords to the start of a run."""

import enum
import os
import warnings
from collections.abc import Mapping
from typing import Any, TypeAlias, TypedDict

import numpy as np
from numpy.typing import ArrayLike

from floe import _native
from floe._building import build, is_compiling
from floe._native import FloeError
from floe.model import Model

Path: TypeAlias = str | os.PathLike[str]
World: TypeAlias = Path | type[Model]


class Options(TypedDict, total=False):
    """How a run starts. What is left out is as the scenario, the save or the model has it."""

    seed: int | None
    ticks: int | None
    """The tick limit; from a save, this many more."""
    params: Mapping[str, Any] | None
    burn_in: int | None
    """The first ticks to leave out of the means."""
    keep_going: bool | None
    """Whether to run past the model's endings."""
    layers: Mapping[str, ArrayLike] | None
    """Landscapes, which set the size of the grid."""
    links: Mapping[str, Any] | None
    """A networkx graph for a kind of link. Its nodes are the population, of their `species` or else the first."""
    model: type[Model] | None
    """The class that a scenario or a save is of."""
    compile: bool | None
    """False runs the rules in the interpreter, as FLOE_COMPILE=0 does."""
    threads: int | None
    progress: bool | None


def setting(value: Any) -> Any:
    """A parameter's value as the engine takes it."""
    value = value.name if isinstance(value, enum.Enum) else value.item() if isinstance(value, np.generic) else value
    return value if isinstance(value, int | float | str) else repr(value)


def path_of(path: Path) -> str:
    return os.path.expanduser(path)


def start(world: World, options: Options, is_saved: bool = False) -> _native.Start:
    if unknown := options.keys() - Options.__annotations__.keys():
        raise TypeError(f"there is no keyword `{min(unknown)}`: a model's parameters go in `params={{...}}`")
    for name in ("seed", "ticks", "burn_in", "threads"):
        if (number := options.get(name)) is not None and not (
            isinstance(number, int | np.integer) and (name == "threads") <= number < 2**64
        ):
            raise FloeError(f"`{name}` cannot be {number!r}: it must be a whole number from {int(name == 'threads')}")
    path = path_of(world) if isinstance(world, str | os.PathLike) else None
    model, is_compiled = options.get("model") if path is not None else world, is_compiling(options.get("compile"))
    begun = _native.Start(path, None if model is None else build(model, is_compiled))  # type: ignore[arg-type]
    # Interpreted rules would only take turns at the GIL.
    threads = options.get("threads") or (1 if model and not is_compiled else None)
    begun.limit(options.get("seed"), options.get("ticks"), options.get("burn_in"), options.get("keep_going"), threads)
    for name, value in (options.get("params") or {}).items():
        begun.set(name, setting(value))
    for name, values in (options.get("layers") or {}).items():
        if (numbers := np.ma.filled(np.ma.asarray(values, np.float64), np.nan)).ndim != 2:
            raise FloeError(f"the layer `{name}` needs rows and columns, and this has the shape {numbers.shape}")
        begun.set_layer(name, numbers)
    for name, graph in (options.get("links") or {}).items():
        _set_network(begun, name, graph)
    for warning in begun.warnings(is_saved):
        warnings.warn(warning, stacklevel=3)
    return begun


def _set_network(begun: _native.Start, kind: str, graph: Any) -> None:
    places, names = {node: place for place, node in enumerate(graph)}, [str(node) for node in graph]
    links = [((places[one], places[other]), weight) for one, other, weight in graph.edges(data="weight")]
    if len(set(names)) < len(names):
        raise FloeError(f"two nodes of the graph for `{kind}` print alike, so they cannot name two actors")
    if graph.is_directed() and not begun.is_directed(kind):
        raise FloeError(f"`{kind}` links have no direction, and this graph's do: pass `graph.to_undirected()`")
    if begun.is_directed(kind) and not graph.is_directed():
        links += [((other, one), weight) for (one, other), weight in links]
    by_species: dict[str | None, list[str]] = {}
    for node, species in graph.nodes(data="species"):
        by_species.setdefault(species, []).append(str(node))
    for species, nodes in by_species.items():
        begun.set_network(kind, species, nodes, [])
    begun.set_network(kind, None, names, links)
