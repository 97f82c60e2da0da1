"""One run: whole, a tick at a time, or from the command line."""

from __future__ import annotations

import base64
import functools
import html
import os
import pathlib
import signal
import sys
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, NoReturn, Unpack

import numpy as np
from numpy.typing import NDArray

from floe import _native
from floe._building import build, is_compiling
from floe._native import FloeError
from floe._starting import Options, Path, World, path_of, setting, start
from floe._tables import frame
from floe._waiting import Interrupted, watching
from floe.model import Model

if TYPE_CHECKING:
    import networkx as nx
    import pandas as pd


@dataclass(frozen=True)
class Picture:
    """A GIF, which a notebook shows."""

    gif: bytes = field(repr=False)

    def save(self, path: Path) -> None:
        """Writes it to a file."""
        pathlib.Path(path_of(path)).write_bytes(self.gif)

    def _repr_html_(self) -> str:
        return f'<img alt="The world" src="data:image/gif;base64,{base64.b64encode(self.gif).decode()}">'


def _seeded_start(world: World, options: Options, is_saved: bool) -> _native.Start:
    begun = start(world, options, is_saved)
    begun.fall_back_on(int.from_bytes(os.urandom(4)))
    return begun


class Simulation:
    """A run to step through, change and look into. A notebook shows it as a picture, and `print` as a map.

    `world` is a model's class, a built-in model's name, or the path of a scenario or a save. The keywords are `run`'s.
    """

    def __init__(self, world: World, **options: Unpack[Options]) -> None:
        begun = _seeded_start(world, options, True)
        self._adopt(begun.simulation(), begun, options)

    def _adopt(self, native: _native.Simulation, begun: _native.Start, options: Options) -> Simulation:
        self._native, self._progress = native, options.get("progress")
        self._limit = None if (ticks := options.get("ticks")) is None else native.tick() + ticks
        nodes = {str(node): node for graph in (options.get("links") or {}).values() for node in graph}
        self._names = {number: nodes.get(name, name) for name, number in begun.names()}
        return self

    def step(self) -> None:
        """Runs one tick, even if the run has ended."""
        with watching("ticks", False) as watch:
            self._native.run(1, True, watch)
        if watch.is_interrupted:
            raise Interrupted(self)

    def run(self, ticks: int | None = None) -> str:
        """Runs so many more ticks, or to its limit, unless it ends sooner, and returns the outcome."""
        ticks = max(self._limit - self.tick, 0) if ticks is None and self._limit is not None else ticks
        with watching("ticks", self._progress) as watch:
            outcome = self._native.run(ticks, False, watch)
        if watch.is_interrupted or outcome == "interrupted":
            raise Interrupted(self)
        return outcome

    def set(self, **params: Any) -> None:
        """Changes parameters that are live."""
        for name, value in params.items():
            self._native.set(name, setting(value))

    def save(self, path: Path) -> None:
        """Writes the whole run, to be opened as a world."""
        self._native.save(path_of(path))

    @property
    def tick(self) -> int:
        """How many ticks have run."""
        return self._native.tick()

    @property
    def seed(self) -> int:
        """The seed of its dice."""
        return self._native.seed()

    @property
    def params(self) -> dict[str, Any]:
        """The parameters as they are now."""
        return self._native.params()

    @property
    def ending(self) -> str | None:
        """The model's ending that holds now, if one does."""
        return self._native.ending()

    @property
    def digest(self) -> str:
        """A hash of its living state, its dice and its tick."""
        return self._native.digest()

    @property
    def metrics(self) -> dict[str, float]:
        """Each metric now."""
        return {name: int(now) if now.is_integer() else now for name, (now, _) in self._native.metrics()}

    @property
    def mean(self) -> dict[str, float]:
        """Each metric's mean over the ticks."""
        return {name: mean for name, (_, mean) in self._native.metrics()}

    @property
    def actors(self) -> pd.DataFrame:
        """A row for each of the living."""
        return frame(self._native.actors())

    @property
    def links(self) -> pd.DataFrame:
        """A row for each link, between ids."""
        return frame(self._native.links())

    @property
    def layers(self) -> dict[str, NDArray[Any]]:
        """A copy of each layer, in which the cell (1, 1) is at [0, 0]. An enum's value is its place from 0."""
        layers = {name: self._native.layer(name) for name in self._native.layer_names()}
        return {name: numbers.astype(np.int64) if is_whole else numbers for name, (numbers, is_whole) in layers.items()}

    def field(self, name: str, species: str | None = None) -> NDArray[Any]:
        """A column of `actors`, for everyone or for one species. A vector or a cell is a row of two."""
        columns = self._native.actors()
        places, known = columns["species"]
        if name not in columns or species not in (None, *known):
            raise FloeError(
                f"there is no field `{name}` of {species or 'anyone'}; "
                f"the fields are {', '.join(columns)}, and the species {', '.join(known)}"
            )
        values = [known[place] for place in places] if name == "species" else columns[name]
        chosen = np.flatnonzero(places == known.index(species)) if species else np.arange(len(places))
        return (
            values[chosen]
            if isinstance(values, np.ndarray)
            else np.array([np.nan if values[it] is None else values[it] for it in chosen])
        )

    def network(self, kind: str | None = None) -> nx.Graph[Any]:
        """The links of a kind as a networkx graph, with the actors' fields. A node is a name, or else an id."""
        import networkx as nx

        kinds = dict(self._native.link_kinds())
        kind = next(iter(kinds)) if kind is None and len(kinds) == 1 else kind
        if kind not in kinds:
            raise FloeError(f"name a kind of link; the model has {', '.join(kinds) or 'none'}")
        actors, links = self.actors.drop(columns="tick").to_dict("records"), self.links.query("kind == @kind")
        taken = set(self._names.values())
        nodes = {
            it["id"]: self._names.get(it["id"], f"#{it['id']}" if it["id"] in taken else it["id"]) for it in actors
        }
        graph: nx.Graph[Any] = nx.DiGraph() if kinds[kind] else nx.Graph()
        graph.add_nodes_from((nodes[it["id"]], it) for it in actors)
        graph.add_weighted_edges_from(
            zip(links["from"].map(nodes), links["to"].map(nodes), links["weight"], strict=True)
        )
        return graph

    def picture(self) -> Picture:
        """The world as it is now."""
        return Picture(self._native.gif())

    def __str__(self) -> str:
        return self._native.text()

    def __repr__(self) -> str:
        return f"<Simulation of {self._native.name()} at tick {self.tick}, seed {self.seed}>"

    def _repr_html_(self) -> str:
        return self.picture()._repr_html_()


class Run:
    """A finished run, with all that `floe run --json` gives. A notebook shows it as a chart of its metrics."""

    outcome: str
    """The name of the model's ending, or `tick_limit`."""
    ticks: int
    seed: int
    digest: str
    params: dict[str, Any]
    """As they were at the start."""
    events: list[dict[str, Any]]
    final: dict[str, float]
    mean: dict[str, float]
    simulation: Simulation
    """The world at the end, which can go on."""

    def __init__(self, begun: _native.Start, options: Options, result: tuple[Any, ...]) -> None:
        facts, self._summary, chart, self._series, self._lives, native = result
        vars(self).update(
            facts,
            **{
                key: {name: np.nan if it is None else it for name, it in facts[key].items()}
                for key in ("final", "mean")
            },
        )
        self.simulation = object.__new__(Simulation)._adopt(native, begun, {**options, "ticks": None})
        self._start, self._chart = begun, chart

    @functools.cached_property
    def series(self) -> pd.DataFrame:
        """The metrics at each tick."""
        if self._series is None:
            raise FloeError("this run kept no series: pass `series=True`")
        ticks, *metrics = self._series.reshape(-1, 1 + len(self.final)).T
        return frame(
            {"tick": ticks.astype(np.int64)}
            | {name: narrowed(it) for name, it in zip(self.final, metrics, strict=True)}
        )

    @functools.cached_property
    def lives(self) -> pd.DataFrame:
        """A row for each life, with its parent, its birth, its death, and that one's cause and killer."""
        if self._lives is None:
            raise FloeError("this run kept no lives: pass `lives=True`")
        lives = frame(self._lives).astype(dict.fromkeys(["parent", "born", "died", "by"], "Int64"))
        return lives.mask(lives.eq(-1))

    @property
    def actors(self) -> pd.DataFrame:
        """A row for each of the living at the end."""
        return self.simulation.actors

    @property
    def links(self) -> pd.DataFrame:
        """A row for each link at the end."""
        return self.simulation.links

    @property
    def layers(self) -> dict[str, NDArray[Any]]:
        """Each layer at the end."""
        return self.simulation.layers

    def animation(self, frames: int = 200, frames_a_second: float = 15) -> Picture:
        """Makes the run again, and draws about so many of its ticks."""
        with tempfile.TemporaryDirectory() as folder, watching("steps", None) as watch:
            gif = pathlib.Path(folder, "run.gif")
            self._start.animate(os.path.join(folder, "run.rec"), str(gif), frames, frames_a_second, watch)
            if watch.is_interrupted:
                raise Interrupted(self)
            return Picture(gif.read_bytes())

    def __repr__(self) -> str:
        return str(self._summary).rstrip()

    def _repr_html_(self) -> str:
        chart = base64.b64encode(self._chart.svg(self.simulation._native).encode()).decode()
        image = f'<img alt="Each metric over time" src="data:image/svg+xml;base64,{chart}">'
        return f"<pre>{html.escape(repr(self))}</pre>{image}"


def narrowed(numbers: NDArray[np.float64]) -> NDArray[Any]:
    """As ints if all are whole, which is how pandas reads them from a file of Floe's."""
    return numbers.astype(np.int64) if np.all((numbers == np.floor(numbers)) & (np.abs(numbers) <= 2**53)) else numbers


def run(
    world: World,
    *,
    series: bool = False,
    every: int = 1,
    lives: bool = False,
    save: Path | None = None,
    record: Path | None = None,
    **options: Unpack[Options],
) -> Run:
    """Runs a world to its end.

    `world` is a model's class, a built-in model's name, or the path of a scenario or a save, with `model=` if that is
    of a class. The keywords are `seed`, `ticks`, `params`, `burn_in`, `keep_going`, `layers`, `links`, `compile`,
    `threads` and `progress`. Without a seed it draws one. `series` keeps the metrics of `every` Nth tick.
    """
    begun = _seeded_start(world, options, save is not None)
    with watching("ticks", options.get("progress")) as watch:
        done = Run(
            begun,
            options,
            begun.run(
                every if series else None,
                lives,
                save and path_of(save) or None,
                record and path_of(record) or None,
                watch,
            ),
        )
    if watch.is_interrupted or done.outcome == "interrupted":
        raise Interrupted(done)
    return done


def main(model: type[Model], arguments: Sequence[str] | None = None) -> NoReturn:
    """Makes a script the whole command line for a model, as in `python model.py watch`, and then exits."""
    command_line(model, [sys.argv[0], *(sys.argv[1:] if arguments is None else arguments)])


def command_line(model: type[Model] | None, words: list[str]) -> NoReturn:
    wants_help = bool({"-h", "--help"} & set(words))
    runs_rules = not wants_help and words[1:2] not in (
        [],
        ["params"],
        ["replay"],
        ["report"],
        ["completions"],
        ["help"],
    )
    try:
        native = None if model is None else build(model, runs_rules and is_compiling(None))
    except FloeError as error:
        print(f"error: {error}", file=sys.stderr)
        sys.exit(2)
    # The engine handles Ctrl-C itself, and would pass it on to Python's handler too.
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    sys.stdout.flush()
    sys.exit(_native.command_line(native, words))
