//! The standard models against their published figures, each within half a standard deviation.

use crate::{
    ants::Colony, epidemic::Epidemic, flocking::Flock, forest_fire::ForestFire, schelling::Schelling, wealth::Wealth,
    wolf_sheep::WolfSheep,
};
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

#[test]
fn birds_flock_as_published() {
    assert_figures(Flock::default(), 100, 100, &[("order", 0.205, 0.104), ("neighbours", 4.10, 0.51)]);
    let large = Flock { size: 150, birds: 400, sight: 15.0 };
    assert_figures(large, 40, 100, &[("order", 0.137, 0.068), ("neighbours", 50.6, 9.2)]);
}

#[test]
fn an_epidemic_reaches_as_many_as_theory_says() {
    assert_figures(Epidemic::default(), 50, 10_000, &[("reached", 0.818, 0.007)]);
    for (contacts, spread, recovery) in [(10.0, 0.01, 0.2), (6.0, 0.08, 0.25), (4.0, 0.5, 0.5), (20.0, 0.1, 0.4)] {
        let r: f64 = contacts * spread / (spread + recovery - spread * recovery);
        let theory = (0..1000).fold(1.0, |z: f64, _| 1.0 - 0.99 * (-r * z).exp());
        let epidemic = Epidemic { first_cases: 100, contacts, spread, recovery, ..Epidemic::default() };
        assert_figures(epidemic, 20, 10_000, &[("reached", theory, 0.02)]);
    }
}

#[test]
fn wealth_becomes_as_unequal_as_published() {
    assert_figures(Wealth::default(), 100, 200, &[("gini", 0.629, 0.011), ("broke", 0.462, 0.011)]);
}

#[test]
fn ants_bring_home_more_with_trails_than_without() {
    let stored = |evaporation| {
        let run = |seed| {
            let mut colony = Simulation::new(Colony { evaporation, ..Colony::default() }, seed).unwrap();
            colony.run(200);
            colony.metric("stored").unwrap()
        };
        (0..5).map(run).sum::<f64>()
    };
    assert!(stored(0.08) > 1.3 * stored(1.0), "{} against {}", stored(0.08), stored(1.0));
}
