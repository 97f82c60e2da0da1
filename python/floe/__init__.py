"""Agent-based models in plain Python, at the speed of Rust, and exactly reproducible.

Write a model with `Model` and `Actor`. Run it, or a built-in one, with `run` and `Simulation`, or give its
script every command with `main`. The experiments are `sweep`, `compare`, `sensitivity`, `tune` and `calibrate`.
"""

from floe import math
from floe._faults import CompileError, ModelError
from floe._native import VERSION as __version__
from floe._native import FloeError
from floe._waiting import Interrupted
from floe.actor import Actor, look
from floe.dice import Dice
from floe.layers import Layer, layer
from floe.model import Links, Model, RunningTotal, Share, ending, metric, param
from floe.running import Picture, Run, Simulation, main, run
from floe.studies import Calibration, Comparison, Sensitivity, Tuning, calibrate, compare, sensitivity, tune
from floe.sweeps import Sweep, sweep
from floe.values import EIGHT, FOUR, Cell, Grid, Neighbourhood, Plane, Vector

__all__ = [
    "EIGHT",
    "FOUR",
    "Actor",
    "Calibration",
    "Cell",
    "Comparison",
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
    "Sensitivity",
    "RunningTotal",
    "Share",
    "Simulation",
    "Sweep",
    "Tuning",
    "Vector",
    "__version__",
    "calibrate",
    "compare",
    "ending",
    "layer",
    "look",
    "main",
    "math",
    "metric",
    "param",
    "run",
    "sensitivity",
    "sweep",
    "tune",
]
