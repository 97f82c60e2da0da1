//! The standard models against their published figures, each within half a standard deviation.

use crate::{forest_fire::ForestFire, schelling::Schelling, wolf_sheep::WolfSheep};
use floe::prelude::*;

#[track_caller]
fn assert_figures<M: Model>(params: M, runs: u64, ticks: u64, figures: &[(&str, f64, f64)]) {
    let mut sums = vec![0.0; figures.len()];
    for seed in 0..runs {
        let mut run = Simulation::new(params.clone(), seed).unwrap();
        run.run(ticks);
        sums.iter_mut().zip(figures).for_each(|(sum, (name, ..))| *sum += run.metric(name).unwrap());
    }
    for (sum, (name, mean, sd)) in sums.into_iter().zip(figures) {
        assert!((sum / runs as f64 - mean).abs() <= sd / 2.0, "{name} is {}, not {mean}", sum / runs as f64);
    }
}

#[test]
fn wolves_and_sheep_come_to_the_published_numbers() {
    assert_figures(
        WolfSheep::default(),
        200,
        100,
        &[("sheep", 90.6, 16.9), ("wolves", 32.5, 10.8), ("grass", 242.0, 40.0)],
    );
    let large = WolfSheep { size: 100, sheep: 1000, wolves: 500, sheep_breed: 0.4, wolf_breed: 0.2, regrowth: 10 };
    assert_figures(large, 50, 100, &[("sheep", 1401.0, 138.0), ("wolves", 2612.0, 239.0), ("grass", 6076.0, 257.0)]);
}

#[test]
fn schellings_agents_become_as_happy_as_published() {
    let large = Schelling { size: 100, agents: 8000, radius: 2, needs: 8 };
    assert_figures(Schelling::default(), 100, 1, &[("happy", 0.697, 0.016)]);
    assert_figures(Schelling::default(), 100, 20, &[("happy", 0.9987, 0.0013)]);
    assert_figures(large.clone(), 100, 1, &[("happy", 0.865, 0.004)]);
    assert_figures(large, 50, 20, &[("happy", 0.9997, 0.0004)]);
}

#[test]
fn the_fire_crosses_half_the_forests_at_the_percolation_threshold() {
    for (density, crossed) in [(0.55, 0.0), (0.5927, 0.5), (0.64, 1.0)] {
        assert_figures(ForestFire { size: 60, density }, 100, 100_000, &[("crossed", crossed, 0.3)]);
    }
}
