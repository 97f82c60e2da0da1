"""The six examples: their published figures, and one run however it is made."""

import json
import math

import pandas as pd
import pytest
from epidemic import Epidemic
from flocking import Flocking
from forest_fire import ForestFire
from schelling import Schelling
from wealth import Wealth
from wolf_sheep import WolfSheep

import floe

SMALL = {
    WolfSheep: {},
    Schelling: {},
    ForestFire: {"size": 40, "density": 0.7},
    Flocking: {"birds": 60, "sight": 12},
    Epidemic: {"people": 500},
    Wealth: {"people": 200},
}


@pytest.mark.parametrize(
    ("model", "options", "figures"),
    [
        (WolfSheep, {}, {"sheep": (90.6, 16.9), "wolves": (32.5, 10.8), "grass": (242, 40)}),
        (Schelling, {"ticks": 1}, {"happy": (0.697, 0.016)}),
        (Schelling, {}, {"happy": (0.9987, 0.0013)}),
        (Flocking, {}, {"order": (0.205, 0.104), "neighbours": (4.10, 0.51)}),
        (Epidemic, {}, {"reached": (0.818, 0.007)}),
        (Wealth, {}, {"gini": (0.629, 0.011), "broke": (0.462, 0.011)}),
    ],
)
def test_the_means_are_within_half_a_deviation_of_the_published(model, options, figures):
    runs = floe.sweep(model, runs=100, **options).runs
    for metric, (mean, sd) in figures.items():
        assert runs[metric].mean() == pytest.approx(mean, abs=sd / 2)


def test_half_the_fires_cross_at_the_percolation_threshold():
    runs = floe.sweep(ForestFire, vary={"density": [0.5, 0.5927, 0.7]}, params={"size": 60}, runs=100).runs
    assert list(runs.groupby("param_density").crossed.mean()) == pytest.approx([0, 0.5, 1], abs=0.15)


def test_the_epidemic_reaches_as_many_as_theory_says():
    spread, reached = 0.1, 1.0
    for _ in range(100):
        reached = 1 - 0.998 * math.exp(-reached * 10 * spread / (spread + 0.2 - spread * 0.2))
    assert floe.sweep(Epidemic, params={"spread": spread}, runs=5).runs.reached.mean() == pytest.approx(
        reached, abs=0.01
    )


@pytest.mark.parametrize("model", SMALL)
def test_a_run_is_the_same_interpreted_and_across_a_save(model, tmp_path):
    start, save = {"seed": 3, "params": SMALL[model]}, tmp_path / "half.save"
    whole = floe.run(model, ticks=20, series=True, **start)
    interpreted = floe.run(model, ticks=20, series=True, compile=False, **start)
    floe.run(model, ticks=10, save=save, **start)
    assert whole.digest == interpreted.digest == floe.run(save, model=model, ticks=10, compile=False).digest
    assert whole.digest == floe.run(save, model=model, ticks=10).digest
    assert whole.digest != floe.run(model, ticks=20, seed=4, params=SMALL[model]).digest
    pd.testing.assert_frame_equal(whole.series, interpreted.series, check_exact=True)


@pytest.mark.parametrize("model", SMALL)
def test_a_sweep_is_the_same_on_any_number_of_threads(model):
    one, three = (floe.sweep(model, params=SMALL[model], ticks=20, runs=12, threads=threads).runs for threads in (1, 3))
    pd.testing.assert_frame_equal(one, three, check_exact=True)


def test_a_script_has_the_commands(python, tmp_path):
    ran = json.loads(python("schelling.py", "run", "--seed", "5", "--json", "--record", "town.rec").stdout)
    assert ran["digest"] == floe.run(Schelling, seed=5).digest
    python("schelling.py", "replay", "town.rec", "--gif", "town.gif")
    assert (tmp_path / "town.gif").read_bytes().startswith(b"GIF89a")
    assert "neighbours of its own group" in python("schelling.py", "params").stdout
    assert "`needs`" in python("schelling.py", "run", "--set", "need=2", status=2, FLOE_COMPILE="0").stderr


def test_shards_of_a_script_make_the_same_sweep(python, tmp_path):
    for shard, compiled in [("1/2", "1"), ("2/2", "0")]:
        python("schelling.py", "sweep", "--runs=4", "--ticks=2", "--out=town", "--shard", shard, FLOE_COMPILE=compiled)
    python("schelling.py", "report", "town")
    stored = pd.read_csv(tmp_path / "town/runs.csv")
    assert list(stored.happy) == list(floe.sweep(Schelling, runs=4, ticks=2).runs.happy)


def test_a_scenario_tests_a_script(python, tmp_path):
    (tmp_path / "lone.toml").write_text(
        'model = "schelling"\nseed = 1\nmap = """\nOO\nOO\n"""\n[[steps]]\nticks = 1\nexpect = { happy = 1 }\n'
    )
    assert "1 passed" in python("schelling.py", "test", "lone.toml").stdout
