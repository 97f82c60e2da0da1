"""Agent-based models in plain Python, at the speed of Rust, and exactly reproducible.

Write a model with `Model` and `Actor`. Run it, or a built-in one, with `run`, `Simulation`, `sweep` and `tune`, or give
its script every command with `main`.
"""

from floe import math
from floe._faults import CompileError, ModelError
from floe._native import VERSION as __version__
from floe._native import FloeError
from floe._waiting import Interrupted
from floe.actor import Actor, look
from floe.dice import Dice
from floe.experiments import Sweep, Tuning, sweep, tune
from floe.layers import Layer, layer
from floe.model import Links, Model, Share, ending, metric, param
from floe.running import Picture, Run, Simulation, main, run
from floe.values import EIGHT, FOUR, Cell, Grid, Neighbourhood, Plane, Vector

__all__ = [
    "EIGHT",
    "FOUR",
    "Actor",
    "Cell",
    "CompileError",
    "Dice",
    "FloeError",
    "Grid",
    "Interrupted",
    "Layer",
    "Links",
    "Model",
    "ModelError",
    "Neighbourhood",
    "Picture",
    "Plane",
    "Run",
    "Share",
    "Simulation",
    "Sweep",
    "Tuning",
    "Vector",
    "__version__",
    "ending",
    "layer",
    "look",
    "main",
    "math",
    "metric",
    "param",
    "run",
    "sweep",
    "tune",
]
