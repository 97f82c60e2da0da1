//! The sea's statistics and invariants.

use crate::support::{assert_grid_matches_components, seeded};
use floe::{ActorId, prelude::*, sea::*};
use proptest::prelude::*;
use std::collections::BTreeMap;

/// Checks the share of runs that survive, their mean length, and the penguins, fish, kills and crowding of a mean tick
/// against figures from the plain C++ sea. Each may be off by 2%, three standard errors or its last digit.
#[track_caller]
fn assert_figures(sea: Sea, runs: u64, figures: [&str; 6]) {
    let results: Vec<[(f64, f64); 6]> = (0..runs)
        .map(|seed| {
            let mut run = Simulation::new(sea.clone(), seed).unwrap();
            // With no limit to hold their final values to, the means cover the ticks run, as the figures do.
            while run.tick() < 10_000 && run.ending().is_none() {
                run.step();
            }
            let (ticks, last) = (run.tick() as f64, |name| run.metric(name).unwrap());
            let total = |name| (run.mean(name).unwrap() * ticks, ticks);
            [
                (last("survived"), 1.0),
                (ticks, 1.0),
                total("penguins"),
                total("fish"),
                (last("kills"), ticks),
                total("crowded"),
            ]
        })
        .collect();
    for (column, figure) in figures.into_iter().enumerate() {
        let pairs = || results.iter().map(|run| run[column]);
        let weight: f64 = pairs().map(|(_, weight)| weight).sum();
        let mean = pairs().map(|(total, _)| total).sum::<f64>() / weight;
        let error = pairs().map(|(total, weight)| (total - mean * weight).powi(2)).sum::<f64>().sqrt() / weight;
        let last_digit = figure.split_once('.').map_or(0.0, |(_, decimals)| 0.1f64.powi(decimals.len() as i32));
        let expected: f64 = figure.parse().unwrap();
        assert!(
            (mean - expected).abs() <= (0.02 * expected).max(3.0 * error).max(last_digit),
            "{mean} is not {figure}"
        );
    }
}

fn at_rate(fish_spawn_rate: f64) -> Sea {
    Sea { fish_spawn_rate, ..Sea::default() }
}

#[test]
fn starved_penguins_die_out_as_published() {
    assert_figures(at_rate(0.0), 2000, ["0", "38.0", "21.4", "0.53", "1.276", "0.03"]);
    assert_figures(at_rate(10.0), 1000, ["0", "186", "18.4", "42.6", "1.617", "0.04"]);
}

#[test]
fn fed_penguins_settle_as_published() {
    assert_figures(at_rate(14.5), 20, ["1.00", "9998", "34.0", "20.1", "1.944", "0.07"]);
    assert_figures(at_rate(20.0), 4, ["1", "10000", "47.9", "23.4", "1.982", "0.99"]);
}

#[test]
fn each_variant_of_the_rules_moves_the_figures_as_published() {
    let sea = Sea::default;
    assert_figures(
        Sea { turn_order: Order::Shuffled, ..sea() },
        100,
        ["0.79", "9112", "25.6", "24.4", "1.899", "0.01"],
    );
    assert_figures(Sea { flee_within: 4.0, ..sea() }, 10, ["1", "10000", "28.1", "31.6", "1.806", "0.01"]);
    assert_figures(Sea { newborns_breed: true, ..sea() }, 10, ["1", "10000", "38.5", "19.0", "1.955", "0.22"]);
    assert_figures(Sea { whales_eat_out: true, ..at_rate(60.0) }, 2, ["1", "10000", "48.5", "200", "1.529", "1"]);
}

prop_compose! {
    /// Any sea that can start: single cells, strips, full grids, and seas with no whales or no fish.
    pub fn seas()(
        (rows, cols) in (prop_oneof![Just(1), 1..24u32], prop_oneof![Just(1), 1..24u32]),
        shares in prop::array::uniform3(prop_oneof![Just(0.0), Just(1.0), 0.0..0.3, 0.0..1.0]),
        spare in (0..80u32, 0..80u32),
        (fish_spawn_rate, sight, flee_within) in (0.0..40.0, 0.0..30.0, prop_oneof![Just(0.0), 0.0..10.0]),
        (spawn_above, whale_speed) in (0..=100u32, 0..6u32),
        (newborns_breed, whales_eat_out, shuffled) in any::<(bool, bool, bool)>(),
    ) -> Sea {
        let mut room = rows * cols;
        let [penguins, fish, whales] = shares.map(|share: f64| {
            let count = (f64::from(room) * share) as u32;
            room -= count;
            count
        });
        let (max_fish, max_penguins) = (fish + spare.0, penguins + spare.1);
        let turn_order = if shuffled { Order::Shuffled } else { Order::Fixed };
        Sea {
            rows, cols, fish, penguins, whales, max_fish, max_penguins, fish_spawn_rate, spawn_above, newborns_breed,
            sight, flee_within, whale_speed, whales_eat_out, turn_order, exact_order: false, scale: 1,
        }
    }
}

fn everyone(sea: &Simulation<Sea>) -> BTreeMap<ActorId, (Species, Cell, u32)> {
    let view = sea.view();
    let describe = |actor| (view.id(actor), (view.species(actor), view.cell(actor), view.get::<Health>(actor).get()));
    view.actors(Group::ALL).map(describe).collect()
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn every_sea_keeps_its_invariants(params in seas(), seed: u64) {
        let mut sea = Simulation::new(params.clone(), seed).unwrap();
        for _ in 0..25 {
            let before = everyone(&sea);
            sea.step();
            assert_grid_matches_components(&sea);
            prop_assert!(sea.grid().count(FISH) <= params.max_fish && sea.grid().count(PENGUIN) <= params.max_penguins);
            prop_assert_eq!(sea.grid().count(WHALE), params.whales);
            for (id, (species, cell, health)) in everyone(&sea) {
                prop_assert!(if species == FISH { (1..=10).contains(&health) } else { health <= 100 }, "{health}");
                let Some(&(_, from, had)) = before.get(&id) else { continue };
                let speed = match species {
                    FISH => 1,
                    PENGUIN => had.div_ceil(20),
                    _ => params.whale_speed,
                };
                prop_assert!((cell - from).rows.unsigned_abs().max((cell - from).cols.unsigned_abs()) <= speed);
            }
        }
    }
}

#[test]
fn a_tick_of_a_settled_sea_allocates_nothing() {
    for params in [at_rate(20.0), Sea { turn_order: Order::Shuffled, ..at_rate(60.0) }] {
        let mut sea = Simulation::new(params, 1).unwrap();
        sea.run(20_000);
        assert_eq!(allocation_counter::measure(|| (0..2000).for_each(|_| sea.step())).count_total, 0);
    }
}
