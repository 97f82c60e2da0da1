"""Runs, sweeps and searches, and their ways in and out of Python."""

import concurrent.futures
import json
import os
import signal
import threading

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from epidemic import Epidemic
from forest_fire import ForestFire
from wolf_sheep import WolfSheep

import floe


def test_a_run_is_the_commands(python, tmp_path):
    run = floe.run("sea", seed=1, ticks=50, params={"whales": 3}, series=True)
    words = "run sea --seed 1 --ticks 50 --set whales=3 --json --series series.csv --actors actors.csv"
    said = json.loads(python("-m", "floe", *words.split()).stdout)
    assert said == {name: getattr(run, name) for name in said}
    pd.testing.assert_frame_equal(run.series, pd.read_csv(tmp_path / "series.csv"))
    assert list(run.actors) == list(pd.read_csv(tmp_path / "actors.csv"))


def test_a_simulation_goes_on_from_its_save(tmp_path):
    sea = floe.Simulation("sea", seed=1)
    sea.run(20)
    sea.set(fish_spawn_rate=16)
    sea.save(tmp_path / "sea.save")
    sea.step()
    assert floe.run(tmp_path / "sea.save", ticks=1).digest == sea.digest
    assert sea.metrics["penguins"] == (sea.actors.species == "penguin").sum()


def test_errors_have_floes_messages():
    with pytest.raises(floe.FloeError, match="`whales`"):
        floe.run("sea", params={"whale": 3})
    with pytest.raises(TypeError, match="params="):
        floe.run("sea", whales=3)


def test_a_sweep_is_as_its_files(tmp_path):
    design = {"vary": {"whales": [1, 2]}, "runs": 3, "ticks": 30}
    done, stored = floe.sweep("sea", **design), floe.sweep("sea", out=tmp_path / "whales", **design)
    pd.testing.assert_frame_equal(done.runs, stored.runs)
    for table in ("runs", "summary"):
        frame = getattr(done, table)
        frame = frame.astype(dict.fromkeys(frame.select_dtypes("category"), str))
        pd.testing.assert_frame_equal(
            frame, pd.read_csv(tmp_path / f"whales/{table}.csv"), check_dtype=False, rtol=1e-4
        )


def test_rows_are_the_only_combinations():
    rows = pd.DataFrame({"whales": [1, 3], "fish_spawn_rate": [10, 12.5]})
    runs = floe.sweep("sea", rows=rows, runs=2, ticks=5).runs
    assert list(zip(runs.param_whales, runs.param_fish_spawn_rate, strict=True)) == [(1, 10), (3, 12.5)] * 2


def counter(stride):
    class Counter(floe.Model):
        total_steps: int

        def step(self):
            self.total_steps += stride

        @floe.metric
        def steps(self):
            return self.total_steps

    return Counter


def test_a_sweep_resumes_only_with_the_same_rules(tmp_path):
    design = {"ticks": 2, "out": tmp_path / "counts", "compile": False}
    floe.sweep(counter(1), runs=2, **design)
    assert list(floe.sweep(counter(1), runs=3, **design).runs.steps) == [2, 2, 2]
    with pytest.raises(floe.FloeError, match="rules"):
        floe.sweep(counter(2), runs=4, **design)


def test_tune_finds_the_percolation_threshold():
    found = floe.tune(ForestFire, vary={"density": (0.4, 0.8)}, goal="crossed>=0.5", params={"size": 30}, runs=600)
    assert found.lowest["value"] == pytest.approx(0.5927, abs=0.03)


def test_a_landscape_is_an_array():
    grass = np.arange(12).reshape(3, 4)
    meadow = floe.Simulation(WolfSheep, layers={"grass": np.tile(grass, (4, 3))}, params={"sheep": 0})
    meadow.step()
    assert (meadow.layers["grass"][:3, :4] == np.maximum(grass - 1, 0)).all()
    assert meadow.field("energy", "wolf").shape == (meadow.metrics["wolves"],)


def test_a_network_comes_from_and_goes_to_networkx():
    graph = nx.les_miserables_graph()
    back = floe.Simulation(Epidemic, links={"contact": graph}, params={"first_cases": 3}).network()
    assert nx.utils.edges_equal(back.edges(data="weight"), graph.edges(data="weight"))
    assert [state for _, state in back.nodes(data="state")].count("infected") == 3


@pytest.mark.parametrize(("call", "options"), [(floe.run, {"ticks": 10**9}), (floe.sweep, {"runs": 10**6, "ticks": 9})])
def test_ctrl_c_keeps_what_was_finished(call, options):
    # The timer can fire only if the call has released the GIL.
    threading.Timer(0.7, os.kill, (os.getpid(), signal.SIGINT)).start()
    with pytest.raises(floe.Interrupted) as caught:
        call("sea", seed=1, keep_going=True, **options)
    partial = caught.value.partial
    if call is floe.run:
        assert partial.digest == floe.run("sea", seed=1, keep_going=True, ticks=partial.ticks).digest
    else:
        assert list(partial.runs.seed) == list(range(1, len(partial.runs) + 1)) != []


def test_executors_give_the_same_rows():
    from distributed import Client

    model, design = counter(3), {"runs": 4, "ticks": 4, "compile": False}
    with concurrent.futures.ThreadPoolExecutor(2) as threads:
        spread = floe.sweep("sea", vary={"whales": [1, 2]}, executor=threads, **design).runs
    pd.testing.assert_frame_equal(spread, floe.sweep("sea", vary={"whales": [1, 2]}, **design).runs)
    with Client(n_workers=2, threads_per_worker=1, dashboard_address=None, host="127.0.0.1") as cluster:
        for world in (model, WolfSheep):
            spread = floe.sweep(world, executor=cluster.get_executor(), **design | {"compile": world is WolfSheep}).runs
            pd.testing.assert_frame_equal(spread, floe.sweep(world, **design).runs)


def test_lives_name_their_causes_and_their_killers(compile):
    class Hare(floe.Actor):
        pass

    class Lynx(floe.Actor):
        def step(self, model):
            if model.tick == 0:
                self.spawn_copy()
                self.kill(model.actors(Hare)[0])
                model.actors(Hare)[0].die_of("cold")

    class Wood(floe.Model):
        def setup(self):
            self.scatter(Hare, 2)
            self.scatter(Lynx, 1)

        def step(self):
            for lynx in self.each(Lynx):
                lynx.step(self)

    lives = floe.run(Wood, ticks=2, lives=True, compile=compile).lives.set_index("id")
    assert list(lives.cause[:2]) == ["killed", "cold"] and lives.by[1] == 3 and lives.parent[4] == 3
    assert list(lives.died.isna()) == [False, False, True, True]


def test_studies_give_frames(tmp_path):
    (tmp_path / "none.toml").write_text("model = 'sea'\nparams.whales = 0")
    differences = floe.compare("sea", tmp_path / "none.toml", runs=5, ticks=30).differences.set_index("metric")
    assert differences.treatment["kills"] == "none" and differences.high["kills"] < 0
    ranges = {"whales": (0, 4), "flee_within": (0, 1)}
    with pytest.warns(UserWarning, match="`flee_within` changed no run"):
        indices = floe.sensitivity("sea", vary=ranges, metric="kills", runs=200, ticks=30).indices
    assert indices.query("parameter == 'whales' and index == 'first'").value.item() > 0.9
    seen = floe.run("sea", seed=9, ticks=60, params={"fish_spawn_rate": 20}, series=True).series[["tick", "fish_eaten"]]
    fit = floe.calibrate("sea", vary={"fish_spawn_rate": (5, 30)}, observed=seen, runs=600)
    assert fit.verdict == "fits" and fit.parameters["fish_spawn_rate"]["value"] == pytest.approx(20, abs=1)
    assert fit.posterior.weight.sum() == pytest.approx(1)
